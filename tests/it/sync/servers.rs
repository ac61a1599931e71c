//! Servers and their base paths.

use super::*;

fn served_at(url: &str, paths: &[&str]) -> Value {
    let mut description = gets(paths);
    description["servers"][0]["url"] = url.into();
    description
}

#[tokio::test]
async fn a_base_path_that_moves_into_the_paths_or_out_of_them_changes_no_request() {
    let (in_server, in_paths) = (("http://shop.test/v1", ""), ("http://shop.test", "/v1"));
    for ((old_server, old_start), (new_server, new_start)) in [(in_server, in_paths), (in_paths, in_server)] {
        let shop = Imported::from(&served_at(old_server, &[&format!("{old_start}/toys")]), "yml").await;
        let (toys, cats) = (format!("{new_start}/toys"), format!("{new_start}/cats"));
        let synced = shop.sync(&served_at(new_server, &[&toys])).await;
        assert!(
            ["added", "removed", "changed"].iter().all(|key| synced[key] == json!([])) && synced["warnings"].is_null(),
            "{synced}"
        );

        let synced = shop.sync(&served_at(new_server, &[&toys, &cats])).await;
        assert_eq!((&synced["added"][0]["operation"], &synced["changed"]), (&json!(format!("GET {cats}")), &json!([])));
        for name in ["toys", "cats"] {
            assert_eq!(
                shop.request(&format!("pets/{name}")).await["url"],
                format!("{{{{baseUrl}}}}{old_start}/{name}")
            );
        }
    }
}

#[tokio::test]
async fn an_operation_outside_the_old_base_path_gets_its_own_base_url() {
    let shop = Imported::from(&gets(&["/toys"]), "yml").await;
    let new = served_at("http://shop.test", &["/v1/toys", "/health"]);
    shop.sync(&new).await;
    let request = shop.request("pets/health").await;
    assert_eq!([&request["url"], &request["vars"]["req"][0]["value"]], ["{{baseUrl}}/health", "http://shop.test"]);
    assert_eq!(shop.sync(&new).await["diff"], "");
}

#[tokio::test]
async fn a_path_that_begins_like_the_base_path_keeps_its_request() {
    let shop = Imported::from(&gets(&["/keys", "/v1/keys"]), "yml").await;
    let synced = sync(&shop.daemon, &gets(&["/v1/keys"]), json!({"delete_removed": true})).await.unwrap();
    assert_eq!(synced["removed"][0]["item_pathnames"], json!(["pets/keys.yml"]));
    assert_eq!(shop.request("pets/keys 2").await["url"], "{{baseUrl}}/v1/keys");
}

#[tokio::test]
async fn only_a_server_that_changed_is_a_warning() {
    let mut description = gets(&["/toys"]);
    description["servers"] = json!([]);
    let text = description.to_string();
    let api = Api::with(axum::Router::new().route("/api.json", axum::routing::get(async move || text))).await;
    let workspace = Workspace::new();
    let daemon = Daemon::start(&workspace).await;
    daemon.call("bruno_import", json!({"source_url": api.url("/api.json"), "name": "c"})).await;
    let synced =
        daemon.call("bruno_sync_openapi", json!({"source_url": api.url("/api.json"), "collection_path": "c"})).await;
    assert!(synced["warnings"].is_null(), "{synced}");

    description["paths"]["/toys"]["servers"] = json!([{"url": "http://toys.test"}]);
    let warnings = sync(&daemon, &description, json!({})).await.unwrap()["warnings"].take();
    assert_eq!(
        warnings,
        json!(["an operation has another server; a sync does not change its `baseUrl` (`GET /toys`)"])
    );
}
