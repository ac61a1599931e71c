//! What a run does with external secrets, whichever manager they come from.

use futures_util::future::join_all;

use super::vault::{KIND, PASSWORD, VAULT_TOKEN, Vault};
use super::{Bench, assert_mentions};
use crate::support::*;

const DB: &str = "db: secret/data/db";

#[tokio::test]
async fn every_spelling_beats_the_runtime_layer_and_is_masked() {
    let vault = Vault::start().await;
    let bench = vault.bench(&[VAULT_TOKEN, ("BRUNO_LOG_LEVEL", "debug")]).await;
    bench.save(DB, "");
    let text = "{{db.password}} {{$secrets.db.password}} {{copy}} {{db.port}} {{db.hosts.main[0]}} {{db}}";
    let script = "bru.setVar('copy', bru.getSecretVar('db.password')); console.log(bru.getVar('copy'));";
    bench.workspace.write("c/r.bru", bench.request(text).block("script:pre-request", script));
    let arguments = json!({"runtime_variables": {"db.password": "one", "$secrets.db.password": "two", "db": "own"}});

    let (run, sent) = bench.run(arguments.clone()).await;
    assert_eq!(sent, format!("{PASSWORD} {PASSWORD} {PASSWORD} 5432 first-host own"));
    let prepared = bench.call("bruno_prepare_request", arguments).await;
    assert_eq!(
        prepared["variables"]["db.password"],
        json!({"value": "********", "source": "secret_manager", "overrides": ["runtime"]})
    );
    for shown in [run.to_string(), prepared.to_string(), bench.daemon.log()] {
        assert!(![PASSWORD, "first-host", VAULT_TOKEN.1].iter().any(|secret| shown.contains(secret)), "{shown}");
    }
}

#[tokio::test]
async fn a_value_that_a_script_copies_is_not_saved_to_a_file() {
    let vault = Vault::start().await;
    let bench = vault.bench(&[VAULT_TOKEN]).await;
    bench.save(DB, "");
    let script = "bru.setEnvVar('copy', `Bearer ${bru.getSecretVar('db.password')}`); bru.setEnvVar('open', 'saved');";
    bench.workspace.write("c/r.bru", bench.request("text").block("script:pre-request", script));
    let (run, _) = bench.run(json!({"persist_variables": true})).await;
    assert_mentions(&run["warnings"], &["`copy` was not saved, because it holds an external secret"]);
    let saved = bench.workspace.read("c/environments/dev.bru");
    assert!(saved.contains("open: saved") && !saved.contains(PASSWORD), "{saved}");
}

#[tokio::test]
async fn concurrent_runs_share_one_fetch_and_fresh_fetches_again() {
    let vault = Vault::start().await;
    let bench = vault.bench(&[VAULT_TOKEN]).await;
    bench.save("db: secret/data/turning", "{{db.password}}");
    join_all((0..6).map(|_| bench.call("bruno_run_request", json!({})))).await;
    let hits = bench.api.hits();
    assert_eq!(Vec::from_iter(hits.iter().map(|hit| hit.header("x-value").unwrap())), ["version-0"; 6]);
    for (fresh, expected) in [(false, "version-0"), (true, "version-1"), (false, "version-1")] {
        assert_eq!(bench.run(json!({"fresh": fresh})).await.1, expected);
    }
}

#[tokio::test]
async fn after_a_failure_no_script_runs_and_the_next_call_tries_again() {
    let vault = Vault::start().await;
    let bench = vault.bench(&[VAULT_TOKEN]).await;
    bench.save("db: secret/data/nowhere", "");
    let script = format!("await bru.sendRequest({{url: '{}'}});", bench.api.url("/script"));
    bench.workspace.write("c/r.bru", bench.request("text").block("script:pre-request", &script));

    let run =
        bench.daemon.call("bruno_run_collection", json!({"collection_path": "c", "environment_name": "dev"})).await;
    assert_eq!((&run["status"], &run["error"]["code"]), (&json!("error"), &json!("auth")), "{run}");
    let prepared = bench.call("bruno_prepare_request", json!({})).await;
    assert_eq!((&prepared["ready"], &prepared["error"]), (&json!(false), &run["error"]));
    assert_eq!((bench.api.hits().len(), vault.api.hits().len()), (0, 2));
}

#[tokio::test]
async fn the_default_environment_is_fetched_and_a_parent_is_not() {
    let vault = Vault::start().await;
    let bench = vault.bench(&[VAULT_TOKEN]).await;
    bench.save(DB, "{{db.password}} {{region}}");
    let config = json!({"version": "1", "name": "c", "type": "collection", "presets": {"defaultEnvironment": "dev"}});
    bench.workspace.write("c/bruno.json", config.to_string());
    bench.workspace.write("c/environments/child.bru", "extends: dev\nvars {\n  own: 1\n}\n");
    for (environment, expected) in [(None, "kv2-password north"), (Some("child"), "{{db.password}} north")] {
        let arguments = json!({"collection_path": "c", "environment_name": environment});
        bench.daemon.call("bruno_run_collection", arguments).await;
        assert_eq!(bench.api.only_hit().header("x-value"), Some(expected));
    }
}

#[tokio::test]
async fn nothing_in_the_workspace_reads_the_credentials_or_uses_their_way_past_the_guard() {
    let vault = Vault::start().await;
    let bench = vault.bench(&[VAULT_TOKEN]).await;
    bench.save(DB, "");
    let placeholder = format!("{{{{process.env.{}}}}}", VAULT_TOKEN.0);
    let script = format!("bru.setVar('seen', typeof bru.getProcessEnv('{}'));", VAULT_TOKEN.0);
    let request = bench.request(&format!("{placeholder} {{{{seen}}}}")).block("script:pre-request", &script);
    bench.workspace.write("c/r.bru", request);
    assert_eq!(bench.run(json!({})).await.1, format!("{placeholder} undefined"));

    let strict = vault.bench(&[VAULT_TOKEN, ("BRUNO_SSRF_PROTECTION", "strict")]).await;
    strict.save(DB, "{{db.password}}");
    vault.api.hits();
    let run = strict.call("bruno_run_request", json!({"changes": {"request": {"url": vault.api.url("/own")}}})).await;
    assert_eq!(run["error"]["code"], "blocked", "{run}");
    assert_eq!(vault.api.only_hit().target, "/v1/secret/data/db");
}

#[tokio::test]
async fn without_credentials_the_caller_gives_the_values_or_is_told_the_settings() {
    let (vault, bench) = (Vault::start().await, Bench::start(KIND, &[]).await);
    let dotenv = format!("{}={}\n{}={}\n", super::vault::URL, vault.api.url(""), VAULT_TOKEN.0, VAULT_TOKEN.1);
    bench.workspace.write(".env", dotenv);
    bench.save(DB, "{{$secrets.db.password}}");

    let (run, sent) = bench.run(json!({"runtime_variables": {"$secrets.db.password": "by-hand"}})).await;
    assert_eq!((sent.as_str(), run["warnings"].as_array().map_or(0, Vec::len)), ("by-hand", 0));
    for tool in ["bruno_run_request", "bruno_prepare_request"] {
        let reply = bench.call(tool, json!({})).await;
        assert_mentions(&reply["warnings"], &["`db` was not fetched from HashiCorp Vault", VAULT_TOKEN.0]);
    }
    assert!(vault.api.hits().is_empty());
}

#[tokio::test]
async fn vault_cloud_is_named_as_unsupported() {
    let said = ["`hashicorp-vault-cloud` is not supported"];
    let bench = Bench::start("hashicorp-vault-cloud", &[]).await;
    bench.save("db: shop", "text");
    assert_mentions(&bench.run(json!({})).await.0["warnings"], &said);
    let bench = Bench::start("hashicorp-vault-cloud", &[("BRUNO_HASHICORP_VAULT_CLOUD_CLIENT_ID", "id")]).await;
    assert_mentions(bench.failure("db: shop").await, &said);
}

#[tokio::test]
async fn the_checker_takes_an_enabled_row_as_defined() {
    let bench = Bench::start(KIND, &[]).await;
    bench.save("db: secret/data/db\n~off: secret/data/off", "{{db.password}} {{$secrets.db.user}} {{off.password}}");
    for environment in [None, Some("dev")] {
        let arguments = json!({"collection_path": "c", "environment_name": environment});
        let findings = bench.daemon.call("bruno_check_collection", arguments).await["findings"].take();
        assert_eq!(findings.as_array().unwrap().len(), 1, "{findings}");
        assert_mentions(findings, &["{{off.password}}"]);
    }
}
