//! The `sync` command.

use super::*;
use crate::cli::exits;

#[tokio::test]
async fn check_fails_until_the_collection_is_synced() {
    let version = |path: &str, status: &str| {
        describe(json!({path: {"get": {"operationId": "List", "responses": {status: {}}}}})).to_string()
    };
    let served = version("/animals", "201");
    let api = Api::with(axum::Router::new().route("/new.json", axum::routing::get(async move || served))).await;
    let workspace = Workspace::new().file("old.json", version("/pets", "200"));
    let imported = exits(0, &workspace, ".", "import -s old.json -o c").await.stdout;
    assert!(imported.ends_with("The description is kept at c/resources/spec/openapi.json\n"), "{imported}");
    let (before, new) = (files(&workspace), api.url("/new.json"));

    exits(0, &workspace, "c", "sync -s ../old.json --check").await;
    let checked = exits(1, &workspace, ".", &format!("sync c -s {new} --check")).await;
    assert_eq!(
        checked.stdout.lines().take(2).collect::<Vec<_>>(),
        ["changed GET /animals (List.yml)", "  breaking: the path moved from `/pets`"]
    );
    let tried = exits(0, &workspace, ".", &format!("sync c -s {new} --dry-run")).await;
    assert!(
        tried.stdout.contains("+  url: \"{{baseUrl}}/animals\"")
            && tried.stdout.contains("Would add 0 requests, update 1"),
        "{}",
        tried.stdout
    );
    assert_eq!(files(&workspace), before);

    let synced = exits(0, &workspace, ".", &format!("sync c -s {new}")).await;
    assert!(
        synced
            .stdout
            .lines()
            .any(|line| line.starts_with("c/List.yml:") && line.contains(": review: expects the status 200")),
        "{}",
        synced.stdout
    );
    exits(0, &workspace, ".", &format!("sync c -s {new} --check")).await;
    exits(4, &workspace, ".", "sync -s old.json").await;
}

#[tokio::test]
async fn the_last_line_counts_the_requests_of_removed_operations() {
    let workspace = Workspace::new()
        .file("old.json", gets(&["/toys", "/cats"]).to_string())
        .file("new.json", gets(&["/toys"]).to_string());
    exits(0, &workspace, ".", "import -s old.json -o c").await;
    let checked = exits(0, &workspace, ".", "sync c -s new.json --check").await.stdout;
    assert!(checked.ends_with("0 lines to review, 1 request left with no operation\n"), "{checked}");
    exits(1, &workspace, ".", "sync c -s new.json --check --delete-removed").await;
}

#[tokio::test]
async fn a_change_that_several_operations_share_is_printed_once() {
    let version = |properties: Value| {
        let get = |name: &str| json!({"get": {"summary": name, "responses": {"200": content(json!({"properties": properties}))}}});
        describe(json!({"/a": get("A"), "/b": get("B")})).to_string()
    };
    let workspace =
        Workspace::new().file("old.json", version(json!({"nick": {}}))).file("new.json", version(json!({})));
    exits(0, &workspace, ".", "import -s old.json -o c").await;
    let printed = exits(0, &workspace, ".", "sync c -s new.json").await.stdout;
    let expected =
        "changed GET /a (A.yml)\nchanged GET /b (B.yml)\n  breaking: the response lost the property `nick`\nNo";
    assert!(printed.starts_with(expected), "{printed}");
}
