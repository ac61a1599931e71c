//! What each role is shown, and what it is refused.

use super::*;

async fn tools_of(caller: &Caller<'_>) -> Vec<String> {
    let reply = caller.rpc("tools/list", json!({})).await;
    reply["result"]["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_needs(reply: &Value, role: &str) {
    assert_eq!(reply["error"]["code"], "forbidden", "{reply}");
    assert!(reply["error"]["message"].as_str().unwrap().contains(&format!("needs the role `{role}`")), "{reply}");
}

/// A new tool shows up in this snapshot unless it needs `write`, so that its role is a decision.
#[tokio::test]
async fn each_role_is_shown_its_own_tools_and_refused_the_others() {
    let team = Team::with(Api::start().await, &[("BRUNO_TOOLSETS", "core,suites,assist,workbench,bruno-mcp")]).await;
    let [rita, ann, will] = ["rita", "ann", "will"].map(|name| team.caller(name));
    let (reading, running, all) = (tools_of(&rita).await, tools_of(&ann).await, tools_of(&will).await);
    assert_eq!(all, team.daemon.tool_names().await);

    let mut listing = Vec::new();
    for tool in &all {
        if reading.contains(tool) {
            assert!(running.contains(tool), "{tool}");
            listing.push(format!("read {tool}"));
        } else if running.contains(tool) {
            assert_needs(&rita.call(tool, json!({})).await, "run");
            listing.push(format!("run {tool}"));
        } else {
            assert_needs(&rita.call(tool, json!({})).await, "write");
            assert_needs(&ann.call(tool, json!({})).await, "write");
        }
    }
    listing.sort();
    insta::assert_snapshot!(listing.join("\n"));
}

#[tokio::test]
async fn instructions_and_hints_name_only_the_callers_own_tools() {
    let team = Team::start().await;
    for (name, may_run, may_write) in [("rita", false, false), ("ann", true, false), ("will", true, true)] {
        let caller = team.caller(name);
        let greeting = json_of(caller.post(stdio::initialize()).await).await.to_string();
        assert_eq!(["bruno_run_request", "bruno_import"].map(|tool| greeting.contains(tool)), [may_run, may_write]);
        let missing = json!({"collection_path": "shop", "environment_name": "dev"});
        let refusal = caller.call("bruno_get_environment", missing).await.to_string();
        assert_eq!(refusal.contains("bruno_create_environment"), may_write, "{refusal}");
    }
}

#[tokio::test]
async fn arguments_that_write_need_the_role_write() {
    let team = Team::start().await;
    let environment = "vars {\n  plain: old\n}\n";
    team.workspace.write("shop/environments/dev.bru", environment);
    let saving = bru("GET", &team.api.url("/")).block("script:post-response", "bru.setEnvVar('plain', 'new');");
    team.workspace.write("shop/save.bru", saving);
    let (ann, persist) = (team.caller("ann"), json!({"environment_name": "dev", "persist_variables": true}));

    assert_needs(&ann.run("save.bru", persist.clone()).await, "write");
    for (argument, value) in [("persist_variables", json!(true)), ("save_reports", json!(["json"]))] {
        assert_needs(
            &ann.call("bruno_run_collection", json!({"collection_path": "shop", argument: value})).await,
            "write",
        );
    }
    assert!(team.api.hits().is_empty() && !team.workspace.has(".bruno-headless/reports"));
    assert_eq!(ann.run("save.bru", json!({"environment_name": "dev"})).await["status"], "passed");
    assert_eq!(team.workspace.read("shop/environments/dev.bru"), environment);

    team.caller("will").run("save.bru", persist).await;
    assert!(team.workspace.read("shop/environments/dev.bru").contains("plain: new"));
}

#[tokio::test]
async fn a_dotenv_file_cannot_be_read_as_another_kind_of_file() {
    let team = Team::start().await;
    for file in ["shop/.env", "shop/.env.production"] {
        team.workspace.write(file, "HIDDEN=for_writers_alone\nMORE=for_writers_alone\n");
    }
    for link in ["shop/link.js", "shop/link.csv"] {
        std::os::unix::fs::symlink(".env", team.workspace.path(link)).unwrap();
    }
    let ann = team.caller("ann");
    let requiring = |path: &str| json!({"changes": {"request": {"script": {"req": format!("require('{path}');")}}}});
    for reply in [
        ann.call("bruno_run_collection", json!({"collection_path": "shop", "data_file": "link.csv"})).await,
        ann.run("me.bru", requiring("./link.js")).await,
        team.caller("will").call("bruno_import", json!({"source_path": "shop/.env.production"})).await,
    ] {
        assert!(reply["error"]["message"].as_str().unwrap().contains("is a dotenv file"), "{reply}");
    }
    assert!(team.api.hits().is_empty());

    team.workspace.write("shop/.env.json", "{}");
    assert_eq!(ann.run("me.bru", requiring("./.env.json")).await["status"], "passed");
}

#[tokio::test]
async fn the_log_and_the_status_name_the_caller() {
    let team = Team::with(Api::start().await, &[("BRUNO_LOG_LEVEL", "debug")]).await;
    assert_eq!(team.caller("ann").identity().await, json!({"name": "ann", "role": "run"}));
    assert_eq!(team.daemon.log_line("bruno_status").await["caller"], "ann");

    team.caller("rita").run("me.bru", json!({})).await;
    let refused = team.daemon.log_line("bruno_run_request").await;
    assert_eq!([&refused["caller"], &refused["outcome"]], ["rita", "forbidden"]);

    assert_eq!(
        team.daemon.call("bruno_status", json!({})).await["caller"],
        json!({"name": "default", "role": "write"})
    );
    assert!(!team.daemon.log().contains(&token_of("")));
}
