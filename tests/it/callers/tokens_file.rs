//! The tokens file: its changes, its faults, and keeping its tokens from callers.

use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::*;

#[tokio::test]
async fn a_change_takes_effect_and_a_bad_file_leaves_the_last_good_list() {
    let team = Team::start().await;
    let [ann, bob, cleo] = ["ann", "bob", "cleo"].map(|name| team.caller(name));
    assert_eq!([bob.http_status().await, cleo.http_status().await], [200, 401]);
    ann.run("me.bru", json!({"run_id": "before"})).await;

    team.workspace.write("shop/tokens.txt", [line("ann", "write"), line("cleo", "read")].concat());
    cleo.wait_for_status(200).await;
    assert_eq!(bob.http_status().await, 401);
    assert_eq!(ann.identity().await["role"], "write");
    assert_eq!(ann.call("bruno_get_request_run", json!({"run_id": "before"})).await["status"], "passed");

    team.workspace.write("shop/tokens.txt", [line("bob", "write"), token_of("eve")].concat());
    let logged = team.daemon.log_line("line 2 must have three words").await;
    assert_eq!(logged["level"], "ERROR");
    std::fs::remove_file(team.workspace.path("shop/tokens.txt")).unwrap();
    team.daemon.log_line("cannot read").await;
    assert_eq!([bob.http_status().await, cleo.http_status().await], [401, 200]);
    assert!(!team.daemon.log().contains(&token_of("")));
    let metrics = cleo.get("/metrics").await.text().await.unwrap();
    assert!(metrics.contains("bruno_tokens_file_valid 0") && !metrics.contains("refused_total 0"), "{metrics}");

    team.workspace.write("shop/tokens.txt", format!("{} write ann\n", token_of("ann")));
    assert_eq!(team.daemon.log_line("the token of line 1 has fewer than 16").await["level"], "WARN");
    assert!(!team.daemon.log().contains(&token_of("")));
    team.workspace.write("shop/tokens.txt", "");
    team.daemon.log_line("lists no caller").await;
}

#[tokio::test]
async fn a_bad_file_stops_the_start() {
    let folder = Workspace::new().file("tokens", format!("# team\n{}bob run {TOKEN}\n", line("ann", "run")));
    let said = refusal_to_start(&[("BRUNO_MCP_TOKENS_FILE", folder.path("tokens").to_str().unwrap())]).await;
    assert!(said.contains("BRUNO_MCP_TOKENS_FILE: line 3 repeats the token") && !said.contains(TOKEN), "{said}");
}

#[tokio::test]
async fn no_caller_can_read_or_upload_a_token() {
    let team = Team::start().await;
    team.workspace.write("shop/copy.csv", format!("token\n{}\n", token_of("will")));
    for caller in [team.caller("ann"), team.caller("will")] {
        for path in ["tokens.txt", "copy.csv"] {
            let body = json!({"mode": "file", "file": [{"filePath": path, "selected": true}]});
            let upload = caller.run("me.bru", json!({"changes": {"request": {"method": "POST", "body": body}}})).await;
            let data = caller.call("bruno_run_collection", json!({"collection_path": "shop", "data_file": path})).await;
            for reply in [upload, data] {
                assert!(reply["error"]["message"].as_str().unwrap().contains("the daemon's own token"), "{reply}");
            }
        }
    }
    assert!(team.api.hits().is_empty());
    for (name, tool) in [("rita", "bruno_get_file"), ("will", "bruno_delete_file")] {
        let reply = team.caller(name).call(tool, json!({"collection_path": "shop", "path": "tokens.txt"})).await;
        assert_eq!(reply["error"]["code"], "outside_workspace", "{reply}");
    }

    let headers = json!({"x-file": "{{process.env.BRUNO_MCP_TOKENS_FILE}}"});
    team.caller("ann").run("me.bru", json!({"changes": {"request": {"headers": headers}}})).await;
    assert_eq!(team.api.only_hit().header("x-file"), Some("{{process.env.BRUNO_MCP_TOKENS_FILE}}"));
}

#[tokio::test]
async fn a_token_in_a_dotenv_file_is_neither_shown_nor_sent() {
    let team = Team::start().await;
    team.workspace.write("shop/.env", format!("OPEN=open\nOF_WILL={}\n", token_of("will")));
    for (tool, arguments) in [
        ("bruno_get_dotenv", json!({"collection_path": "shop"})),
        ("bruno_delete_dotenv", json!({"collection_path": "shop", "dry_run": true})),
    ] {
        assert_eq!(team.daemon.error(tool, arguments).await["code"], "outside_workspace");
    }
    let headers = json!({"x-values": "{{process.env.OPEN}} {{process.env.OF_WILL}}"});
    team.caller("ann").run("me.bru", json!({"changes": {"request": {"headers": headers}}})).await;
    assert_eq!(team.api.only_hit().header("x-values"), Some("open {{process.env.OF_WILL}}"));
}

#[tokio::test]
async fn no_token_is_generated_beside_a_tokens_file() {
    let workspace = Workspace::new().file("tokens", line("ann", "run"));
    let mut daemon = command(&workspace);
    daemon.env_remove("BRUNO_MCP_TOKEN").env("BRUNO_MCP_TOKENS_FILE", workspace.path("tokens"));
    let mut process = daemon.spawn().unwrap();
    let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
    let listening: Value = serde_json::from_str(&lines.next_line().await.unwrap().unwrap()).unwrap();
    let refused = http_client().post(listening["url"].as_str().unwrap()).header("authorization", "Bearer ");
    assert_eq!(refused.send().await.unwrap().status(), 401);
    kill_process(Pid::from_raw(process.id().unwrap() as i32).unwrap(), Signal::TERM).unwrap();
    while let Some(line) = lines.next_line().await.unwrap() {
        assert!(!line.contains("token"), "{line}");
    }
}

#[tokio::test]
async fn the_daemons_secrets_are_hidden_under_any_name() {
    const KEY: &str = "a key that is long enough";
    let (of_will, of_cleo) = (token_of("will"), token_of("cleo"));
    let copies = [("A", TOKEN), ("B", &format!("key={KEY}")), ("C", &of_will), ("D", &of_cleo)];
    let team = Team::with(Api::start().await, &[&copies[..], &[("BRUNO_SECRETS_KEY", KEY)]].concat()).await;
    let sent = async |name: &str| {
        let headers = json!({"x-value": format!("{{{{process.env.{name}}}}}")});
        team.caller("ann").run("me.bru", json!({"changes": {"request": {"headers": headers}}})).await;
        !team.api.only_hit().header("x-value").unwrap().starts_with("{{")
    };
    assert_eq!([sent("A").await, sent("B").await, sent("C").await, sent("D").await], [false, false, false, true]);
    team.workspace.write("shop/tokens.txt", [line("ann", "run"), line("cleo", "read")].concat());
    team.caller("cleo").wait_for_status(200).await;
    assert!(!sent("D").await);

    for (dotenv, secret) in [(format!("E={TOKEN}\n"), TOKEN), (format!("# was {KEY}\n"), KEY)] {
        team.workspace.write("shop/.env", dotenv);
        assert!(!sent("E").await);
        let error = team.daemon.error("bruno_get_dotenv", json!({"collection_path": "shop"})).await;
        assert_eq!(error["code"], "outside_workspace");
        let deleted =
            team.daemon.call("bruno_delete_dotenv", json!({"collection_path": "shop", "dry_run": true})).await;
        assert!(!deleted.to_string().contains(secret), "{deleted}");
    }
    team.workspace.write("shop/short.txt", format!("\u{feff}{TOKEN}\r\n"));
    let error = team.daemon.error("bruno_get_file", json!({"collection_path": "shop", "path": "short.txt"})).await;
    assert_eq!(error["code"], "outside_workspace");
}
