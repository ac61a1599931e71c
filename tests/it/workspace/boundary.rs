//! No argument leaves the workspace, or touches `.git`.

use std::os::unix::fs::symlink;

use super::*;

const CANARY: &str = "canary";

#[tokio::test]
async fn no_path_leads_out_or_into_git() {
    let outside = Workspace::new().bru_collection(".").file("r.bru", request(CANARY, 1)).file(".env", "A=canary");
    let workspace =
        (Workspace::new().bru_collection("c").bru_collection(".git").file(".git/r.bru", request(CANARY, 1)))
            .file("c/r.bru", request("r", 1));
    let up = format!("../{}", outside.root().file_name().unwrap().display());
    let links = [("c/out", format!("../{up}")), ("c/git", "../.git".into()), ("c/.env", format!("../{up}/.env"))];
    for (link, target) in links.into_iter().chain([("c/linked.bru", "../.git/r.bru".into())]) {
        symlink(target, workspace.path(link)).unwrap();
    }
    let before = [contents(outside.root()), contents(workspace.root())];
    let daemon = Daemon::start(&workspace).await;

    let absolute = outside.root().to_str().unwrap();
    let mut attempts = vec![
        ("bruno_get_dotenv", in_c(json!({}))),
        ("bruno_set_dotenv", in_c(json!({"content": "A=1"}))),
        ("bruno_get_request", in_c(json!({"item_pathname": "linked"}))),
    ];
    for path in [absolute, &up, "c/out", "c/git", ".git", ".GIT/x", ".bruno-headless"] {
        attempts.extend([
            ("bruno_get_collection", json!({"collection_path": path})),
            ("bruno_create_collection", json!({"name": "x", "location": path})),
            ("bruno_move_collection", in_c(json!({"target_location": path}))),
        ]);
    }
    for folder in [absolute, &format!("../{up}"), "out", "git", "../.git", ".git"] {
        attempts.extend([
            ("bruno_delete_request", in_c(json!({"item_pathname": format!("{folder}/r.bru")}))),
            ("bruno_create_request", in_c(json!({"name": "x", "folder_path": folder}))),
            ("bruno_move_item", in_c(json!({"source_path": "r", "target_folder": folder}))),
            ("bruno_delete_folder", in_c(json!({"folder_path": folder}))),
            ("bruno_get_environment", in_c(json!({"environment_filename": format!("../{folder}/r.bru")}))),
        ]);
    }
    for (tool, arguments) in attempts {
        let error = daemon.error(tool, arguments.clone()).await;
        assert_eq!(error["code"], "outside_workspace", "{tool} {arguments}: {error}");
    }
    assert!(!daemon.call("bruno_list_requests", json!({})).await.to_string().contains(CANARY));
    assert_eq!([contents(outside.root()), contents(workspace.root())], before);
}

#[tokio::test]
async fn a_repository_is_never_deleted_moved_or_copied() {
    let workspace = Workspace::new().bru_collection("c").file("c/f/.git/HEAD", "ref");
    let daemon = Daemon::start(&workspace).await;
    let before = contents(workspace.root());
    for (tool, arguments) in [
        ("bruno_delete_collection", json!({})),
        ("bruno_move_collection", json!({"folder_name": "d"})),
        ("bruno_delete_folder", json!({"folder_path": "f"})),
        ("bruno_move_item", json!({"source_path": "f", "new_filename": "g"})),
    ] {
        let error = daemon.error(tool, in_c(arguments)).await;
        assert!(error["message"].as_str().unwrap().contains("c/f/.git"), "{tool}: {error}");
    }
    assert_eq!(contents(workspace.root()), before);
    daemon.call("bruno_clone_collection", in_c(json!({"folder_name": "d"}))).await;
    assert!(workspace.has("d/f") && !workspace.has("d/f/.git"));
}

#[tokio::test]
async fn a_link_inside_is_written_through_and_deleted_alone() {
    let workspace = Workspace::new().bru_collection("c").file("common/r.bru", request("old", 1));
    symlink("../common/r.bru", workspace.path("c/r.bru")).unwrap();
    symlink("../common", workspace.path("c/f")).unwrap();
    let daemon = Daemon::start(&workspace).await;
    assert_eq!(daemon.call("bruno_list_requests", json!({})).await["total"], 1);
    daemon.call("bruno_update_request", in_c(json!({"item_pathname": "r", "name": "new"}))).await;
    daemon.call("bruno_delete_request", in_c(json!({"item_pathname": "r"}))).await;
    daemon.call("bruno_delete_folder", in_c(json!({"folder_path": "f"}))).await;
    assert_eq!(contents(&workspace.path("c")).len(), 1);
    assert!(workspace.read("common/r.bru").contains("name: new"));
}

#[tokio::test]
async fn an_upload_comes_from_a_trusted_folder_and_is_never_hidden() {
    let api = Api::start().await;
    let beside = Workspace::new().file("fine.txt", "fine").file(".hidden", CANARY);
    let workspace = Workspace::new().bru_collection("c").file("c/.env", CANARY);
    symlink(".env", workspace.path("c/innocent.txt")).unwrap();
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_UPLOAD_DIRS", beside.root().to_str().unwrap())]).await;
    let (fine, hidden) = (beside.path("fine.txt"), beside.path(".hidden"));
    for (file, status) in
        [(Path::new(".env"), "error"), (Path::new("innocent.txt"), "error"), (&hidden, "error"), (&fine, "passed")]
    {
        workspace
            .write("c/up.bru", bru("POST", &api.url("/")).body("file", &format!("file: @file({})", file.display())));
        assert_eq!(
            daemon.call("bruno_run_request", in_c(json!({"item_pathname": "up"}))).await["status"],
            status,
            "{file:?}"
        );
    }
    assert_eq!(api.only_hit().body, "fine");
    assert_eq!(
        daemon.error("bruno_get_collection", json!({"collection_path": beside.root()})).await["code"],
        "outside_workspace"
    );
}

#[tokio::test]
async fn an_absolute_path_may_be_spelled_through_the_link_that_the_operator_named() {
    let (workspace, beside) = (Workspace::new().bru_collection("c"), Workspace::new());
    let link = beside.path("link");
    std::os::unix::fs::symlink(workspace.root(), &link).unwrap();
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_WORKSPACE", link.to_str().unwrap())]).await;
    for top in [link, workspace.root().canonicalize().unwrap()] {
        let collection = daemon.call("bruno_get_collection", json!({"collection_path": top.join("c")})).await;
        assert_eq!(collection["collection_path"], "c");
    }
}
