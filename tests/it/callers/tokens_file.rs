//! The tokens file: its changes, its faults, and keeping its tokens from callers.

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

    let headers = json!({"x-file": "{{process.env.BRUNO_MCP_TOKENS_FILE}}"});
    team.caller("ann").run("me.bru", json!({"changes": {"request": {"headers": headers}}})).await;
    assert_eq!(team.api.only_hit().header("x-file"), Some("{{process.env.BRUNO_MCP_TOKENS_FILE}}"));
}
