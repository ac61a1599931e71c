//! The server: access, settings, health, logs and shutdown.

use crate::support::*;

#[tokio::test]
async fn a_client_lists_and_calls_tools() {
    let workspace = Workspace::new();
    let daemon =
        Daemon::start_with(&workspace, &[("BRUNO_READ_ONLY", "TRUE"), ("BRUNO_MAX_REPLY_BYTES", "5000")]).await;
    assert_eq!(daemon.tool_names().await[0], "bruno_status");
    let status = daemon.call("bruno_status", json!({})).await;
    assert_eq!((&status["read_only"], &status["limits"]["max_reply_bytes"]), (&json!(true), &json!(5000)));
    assert_eq!(daemon.error("bruno_list_workspaces", json!({"limt": 1})).await["hint"], "did you mean `limit`?");
    assert!(daemon.stop().await.success());
}
