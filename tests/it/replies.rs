//! Results that are too large for a reply are cut, and say so.

use crate::support::*;

const LIMIT: [(&str, &str); 1] = [("BRUNO_MAX_REPLY_BYTES", "3200")];

#[tokio::test]
async fn a_long_diff_is_cut_and_the_whole_change_is_saved() {
    let workspace = Workspace::new().bru_collection("c").file("c/r.bru", bru("GET", "http://127.0.0.1/"));
    let daemon = Daemon::start_with(&workspace, &LIMIT).await;
    let at = json!({"collection_path": "c", "item_pathname": "r.bru"});
    let docs = ["é"; 2000].join("\n");
    let mut edit = at.clone();
    edit["set"] = json!({"request.docs": docs});
    let changed = daemon.call("bruno_update_request", edit).await;
    let shown = changed["diff"].as_str().unwrap().strip_suffix("\n[the diff is cut here]\n").unwrap();
    let escaped_bytes = json!(shown).to_string().len() - 2;
    assert!((1599..=1600).contains(&escaped_bytes), "{escaped_bytes}");
    assert_eq!(daemon.call("bruno_get_request", at).await["definition"]["request"]["docs"], docs);
}

#[tokio::test]
async fn a_large_collection_is_shown_in_part_and_counted_in_full() {
    let workspace = Workspace::new().bru_collection("c");
    for number in 0..120 {
        workspace.write(&format!("c/{number}.bru"), bru("GET", "http://127.0.0.1/"));
        workspace.write(&format!("c/big/{number}.bru"), bru("GET", "http://127.0.0.1/"));
    }
    let daemon = Daemon::start_with(&workspace, &LIMIT).await;
    let at = json!({"collection_path": "c"});

    let stats = daemon.call("bruno_get_collection_stats", at.clone()).await;
    assert_eq!(stats["total_without_tests"], 240);
    assert_eq!(stats["requests_without_tests"].as_array().unwrap().len(), 10);

    let folder = daemon.call("bruno_list_collection_items", at.clone()).await["items"][0].take();
    assert_eq!((&folder["folder_path"], &folder["items"]), (&json!("big"), &Value::Null));
    assert!(folder["hint"].as_str().unwrap().contains("`folder_path`"));

    let moved = json!({"collection_path": "c", "folder_name": "d"});
    for (tool, arguments) in [("bruno_get_collection", at), ("bruno_move_collection", moved)] {
        let collection = daemon.call(tool, arguments).await;
        assert_eq!(collection["items"].as_array().unwrap().len(), 100);
        assert_eq!(collection["warnings"], json!(["100 of 121 items are shown; bruno_list_collection_items has all"]));
    }
}

#[tokio::test]
async fn the_curl_command_reads_a_long_body_from_a_file() {
    let workspace = Workspace::new().bru_collection("c").file("c/r.bru", bru("POST", "http://127.0.0.1/"));
    let daemon = Daemon::start_with(&workspace, &LIMIT).await;
    for (length, option) in [(1600, " --data-raw 'xx"), (1601, " --data-binary '@body'")] {
        let changes = json!({"request": {"body": {"mode": "text", "text": "x".repeat(length)}}});
        let arguments = json!({"collection_path": "c", "item_pathname": "r.bru", "changes": changes});
        let curl = daemon.call("bruno_prepare_request", arguments).await["curl"].take();
        let curl = curl.as_str().unwrap();
        assert!(curl.contains(option) && curl.matches("--data").count() == 1, "{curl}");
    }
}
