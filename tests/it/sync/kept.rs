//! Which file is the base of a sync, and what a sync saves beside it.

use super::*;

#[tokio::test]
async fn the_users_own_files_are_never_the_base() {
    let text = gets(&["/toys"]).to_string();
    for name in ["api", "openapi"] {
        let own = format!("c/resources/spec/{name}.json");
        let workspace = Workspace::new()
            .yml_collection("c")
            .file(&own, text.clone())
            .file("c/resources/spec/user.schema.json", "{}");
        let daemon = Daemon::start(&workspace).await;
        let arguments = json!({"collection_path": "c", "source_path": own});
        let synced = daemon.call("bruno_sync_openapi", arguments).await;
        assert_eq!(
            (&synced["added"][0]["item_pathname"], workspace.read(&own)),
            (&json!("pets/toys.yml"), text.clone())
        );

        let synced = sync(&daemon, &gets(&["/toys", "/cats"]), json!({})).await.unwrap();
        assert_eq!(
            (&synced["added"][0]["item_pathname"], workspace.read(&own)),
            (&json!("pets/cats.yml"), text.clone())
        );
    }
}

#[tokio::test]
async fn the_description_of_another_api_is_no_base() {
    let workspace = Workspace::new().yml_collection("c");
    let daemon = Daemon::start(&workspace).await;
    let mut bank = gets(&["/loans"]);
    bank["info"]["title"] = "Bank".into();
    daemon.call("bruno_import", json!({"collection_path": "c", "source": bank.to_string()})).await;
    let before = files(&workspace);

    let error = sync(&daemon, &gets(&["/toys"]), json!({"delete_removed": true})).await.unwrap_err();
    assert!(error.to_string().contains("`Shop` shares no operation with `Bank`"), "{error}");
    assert!(error.to_string().contains("own API has the path `resources/spec/openapi.json`"), "{error}");
    assert_eq!(files(&workspace), before);

    let arguments = json!({"openapi_path": "resources/spec/openapi.json", "delete_removed": true});
    let synced = sync(&daemon, &gets(&["/toys"]), arguments).await.unwrap();
    assert_eq!((&synced["added"][0]["item_pathname"], &synced["removed"]), (&json!("pets/toys.yml"), &json!([])));
    assert!(before.iter().all(|(file, text)| workspace.read(file) == *text));
}

#[tokio::test]
async fn a_review_that_is_cut_is_saved_whole_or_the_sync_fails() {
    let version = |properties: Value| {
        describe(json!({"/pet": {"get": {"responses": {"200": content(json!({"properties": properties}))}}}}))
    };
    let script = bru("GET", "{{baseUrl}}/pet").block("tests", &"res.body.nick;\n".repeat(200));
    let workspace = Workspace::new().bru_collection("c").file("c/own.bru", script);
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_MAX_REPLY_BYTES", "8000")]).await;
    sync(&daemon, &version(json!({"nick": {}})), json!({})).await.unwrap();

    // This write is the last of a sync, so the kept description has been replaced in the transaction when it fails.
    let result_file = workspace.path("c/resources/sync-result.json");
    std::fs::create_dir(&result_file).unwrap();
    let before = files(&workspace);
    sync(&daemon, &version(json!({})), json!({})).await.unwrap_err();
    assert_eq!(files(&workspace), before);
    std::fs::remove_dir(&result_file).unwrap();

    let synced = sync(&daemon, &version(json!({})), json!({})).await.unwrap();
    assert!(
        synced["omitted"]["review"].as_u64() > Some(100) && synced["hint"].to_string().contains("result_path"),
        "{synced}"
    );
    let whole: Value =
        serde_json::from_str(&workspace.read(&format!("c/{}", synced["result_path"].as_str().unwrap()))).unwrap();
    assert_eq!(whole["review"].as_array().unwrap().len(), 200);
    let read = json!({"collection_path": "c", "path": synced["result_path"]});
    assert!(daemon.call("bruno_get_file", read).await.to_string().contains("nick"));
}
