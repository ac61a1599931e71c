//! Editing many requests at once, and the edits `append` and `replace`.

use super::*;

async fn update(daemon: &Daemon, arguments: Value) -> Result<Value, Value> {
    daemon.try_call("bruno_update_requests", in_c(arguments)).await
}

/// Returns a workspace for each format, with the requests `a` and `f/b`, and the extension of their files.
fn in_both_formats() -> [(Workspace, &'static str); 2] {
    let url = "http://localhost/v1?q=v1";
    let in_bru = bru("GET", url).block("params:query", "q: v1").block("tests", "old();");
    let in_yml = yml("GET", url)
        + "  params:\n    - name: q # v1\n      value: v1\n      type: query\n"
        + "runtime:\n  scripts:\n    - type: tests\n      code: |\n        old();\n";
    let bru_files =
        Workspace::new().bru_collection("c").file("c/f/folder.bru", "meta {\n  tags: [\n    smoke\n  ]\n}\n");
    let yml_files = Workspace::new().yml_collection("c").file("c/f/folder.yml", "info:\n  tags:\n    - smoke\n");
    [
        (bru_files.file("c/a.bru", &in_bru).file("c/f/b.bru", &in_bru), "bru"),
        (yml_files.file("c/a.yml", &in_yml).file("c/f/b.yml", &in_yml), "yml"),
    ]
}

#[tokio::test]
async fn appending_adds_only_lines_and_only_once() {
    for (workspace, extension) in in_both_formats() {
        let daemon = Daemon::start(&workspace).await;
        let append = json!({"append": {
            "request.assertions": [{"name": "res.status", "value": 200}],
            "request.headers": {"X-Team": "red"},
            "request.vars.req": {"name": "limit", "value": 5},
            "request.tests": "added();\n",
            "tags": "new",
        }});
        let first = update(&daemon, append.clone()).await.unwrap();
        assert_eq!(first["files"], json!([format!("f/b.{extension}"), format!("a.{extension}")]));
        let diff = first["diff"].as_str().unwrap();
        assert!(diff.lines().all(|line| line.starts_with(['+', '@']) || line.starts_with("--- ")), "{diff}");
        assert_eq!(
            update(&daemon, append).await.unwrap(),
            json!({"files": [], "count": 0, "changed": false, "diff": ""})
        );

        let saved = daemon.call("bruno_get_request", in_c(json!({"item_pathname": "a"}))).await["definition"].take();
        assert_eq!(saved["request"]["tests"].as_str().unwrap().trim_end(), "old();\nadded();");
        assert_eq!(saved["request"]["headers"], json!([{"name": "X-Team", "value": "red", "enabled": true}]));
        assert_eq!((&saved["tags"], &saved["request"]["vars"]["req"][0]["value"]), (&json!(["new"]), &json!(5)));
    }
}

#[tokio::test]
async fn replacing_changes_values_but_no_keyword_or_comment() {
    for (workspace, extension) in in_both_formats() {
        let daemon = Daemon::start(&workspace).await;
        let path = format!("c/a.{extension}");
        let before = workspace.read(&path);
        for (from, to) in [("http", "https"), ("v1", "v2"), ("query", "x"), ("url", "x")] {
            update(&daemon, json!({"replace": {"from": from, "to": to}})).await.unwrap();
        }
        assert_eq!(
            workspace.read(&path),
            before.replace("http://", "https://").replace("v1", "v2").replace("# v2", "# v1")
        );
    }
}

#[tokio::test]
async fn paths_and_inherited_tags_choose_the_requests() {
    for (workspace, extension) in in_both_formats() {
        let daemon = Daemon::start(&workspace).await;
        let before = contents(workspace.root());
        for (mut selection, names) in [
            (json!({"tags": ["smoke"]}), vec!["f/b"]),
            (json!({"exclude_tags": ["smoke"]}), vec!["a"]),
            (json!({"paths": ["a", ".", "f"]}), vec!["a", "f/b"]),
            (json!({"tags": ["unknown"]}), vec![]),
        ] {
            (selection["set"], selection["dry_run"]) = (json!({"request.method": "PUT"}), json!(true));
            let reply = update(&daemon, selection).await.unwrap();
            assert_eq!(reply["files"], names.iter().map(|name| format!("{name}.{extension}")).collect::<Value>());
            assert_eq!(reply["warnings"].is_array(), names.is_empty());
        }
        assert_eq!(contents(workspace.root()), before);
    }
}

#[tokio::test]
async fn one_file_that_cannot_take_the_change_stops_them_all() {
    let workspace = Workspace::new().bru_collection("c").file("c/z.bru", request("z", 2));
    workspace.write("c/a.bru", bru("GET", "/").block("headers", "a: 1"));
    let daemon = Daemon::start(&workspace).await;
    let before = contents(workspace.root());
    for (edit, file, cause) in [
        (json!({"unset": ["request.headers[0]"]}), "z.bru", "there is no `request.headers[0]`"),
        (json!({"append": {"tags": ["two words"]}}), "a.bru", "cannot be saved"),
        (json!({"append": {"request.url": "/x"}}), "a.bru", "neither a list nor a script"),
        (json!({"append": {"request.tests": ["x"]}}), "a.bru", "takes text to append, not a list"),
        (json!({"append": {"request.haeders": ["x"]}}), "a.bru", "is not a known field"),
        (json!({"set": {"description": "lost"}}), "a.bru", "`description` is not saved"),
    ] {
        let error = update(&daemon, edit).await.unwrap_err();
        let message = error["message"].as_str().unwrap();
        assert!(message.starts_with(&format!("`{file}` cannot take the change")) && message.contains(cause), "{error}");
    }
    assert_eq!(update(&daemon, json!({})).await.unwrap_err()["message"], "there is nothing to change");
    let error = update(&daemon, json!({"replace": {"from": "", "to": "x"}})).await.unwrap_err();
    assert_eq!(error["message"], "`replace.from` cannot be empty");
    assert_eq!(contents(workspace.root()), before);

    workspace.write("c/broken.bru", "haeders {\n}\n");
    let error = update(&daemon, json!({"set": {"request.method": "PUT"}})).await.unwrap_err();
    assert_eq!((&error["code"], &error["file"]), (&json!("parse_error"), &json!("c/broken.bru")));
}

#[tokio::test]
async fn the_reply_is_cut_and_the_count_is_not() {
    let workspace = Workspace::new().bru_collection("c");
    (1..=300).for_each(|seq| workspace.write(&format!("c/request-{seq}.bru"), request("r", seq)));
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_MAX_REPLY_BYTES", "2000")]).await;
    let reply = update(&daemon, json!({"set": {"request.method": "PUT", "request.docs": "a\r\nb"}})).await.unwrap();
    assert!(reply.to_string().len() <= 2000, "{reply}");
    let listed = reply["files"].as_array().unwrap().len();
    assert_eq!((&reply["count"], &reply["more_files"]), (&json!(300), &json!(300 - listed)));
    assert!(workspace.read("c/request-300.bru").contains("put {"));
}

#[tokio::test]
async fn folders_collections_and_environments_take_append() {
    let workspace = Workspace::new().yml_collection("c").file("c/f/r.yml", yml("GET", "/"));
    workspace.write("c/environments/dev.yml", "name: dev\n");
    let daemon = Daemon::start(&workspace).await;
    let secret = json!({"variables": [{"name": "key", "value": "hunter22", "secret": true}]});
    for (tool, arguments, file, added) in [
        ("folder", json!({"folder_path": "f", "append": {"request.script.req": "go();"}}), "f/folder.yml", "go();"),
        ("collection", json!({"append": {"brunoConfig.ignore": ["tmp"]}}), "opencollection.yml", "- tmp"),
        ("environment", json!({"environment_name": "dev", "append": secret}), "environments/dev.yml", "name: key"),
    ] {
        for changes in [true, false] {
            let reply = daemon.call(&format!("bruno_update_{tool}"), in_c(arguments.clone())).await;
            assert_eq!(reply["changed"], changes, "{reply}");
        }
        let text = workspace.read(&format!("c/{file}"));
        assert!(text.matches(added).count() == 1 && !text.contains("hunter22"), "{text}");
    }
}

#[tokio::test]
async fn a_limit_of_redirects_is_saved_and_removed_even_at_its_default() {
    for (workspace, extension) in in_both_formats() {
        let daemon = Daemon::start(&workspace).await;
        for (edit, is_stated) in [
            (json!({"set": {"settings.timeout": 9}}), false),
            (json!({"set": {"settings.maxRedirects": 5}}), true),
            (json!({"set": {"request.method": "PUT"}}), true),
            (json!({"unset": ["settings.maxRedirects"]}), false),
        ] {
            assert_eq!(update(&daemon, edit.clone()).await.unwrap()["count"], 2, "{edit}");
            assert_eq!(workspace.read(&format!("c/a.{extension}")).contains("maxRedirects: 5"), is_stated, "{edit}");
        }
    }
}

#[tokio::test]
async fn a_field_that_one_type_of_request_lacks_stops_the_edit_but_the_old_auth_does_not() {
    let workspace = Workspace::new()
        .yml_collection("c")
        .file("c/a.yml", yml("GET", "/") + "  auth:\n    type: bearer\n    token: t\n")
        .file("c/s.yml", "info:\n  name: s\n  type: websocket\nwebsocket:\n  url: ws://localhost\n");
    let daemon = Daemon::start(&workspace).await;
    let before = contents(workspace.root());
    let error = update(&daemon, json!({"append": {"request.assertions": {"res.status": "eq 200"}}})).await.unwrap_err();
    assert_eq!([&error["code"], &error["file"]], ["invalid_argument", "c/s.yml"]);
    assert_eq!(contents(workspace.root()), before);
    update(&daemon, json!({"set": {"request.auth.mode": "inherit"}})).await.unwrap();
    assert!(workspace.read("c/a.yml").contains("auth: inherit"));
}

#[tokio::test]
async fn replacing_adds_no_params_and_keeps_operators() {
    let request =
        bru("GET", "http://localhost/v1/x?t=1").block("assert", "res.body.length: length 3\nres.status: eq 200");
    let workspace = Workspace::new().bru_collection("c").file("c/a.bru", request);
    let (daemon, before) = (Daemon::start(&workspace).await, workspace.read("c/a.bru"));
    for (from, to) in [("/v1", "/v2"), ("length", "size"), ("eq 200", "lt 300")] {
        update(&daemon, json!({"replace": {"from": from, "to": to}})).await.unwrap();
    }
    let expected = before.replace("/v1", "/v2").replace(".length", ".size").replace("eq 200", "lt 300");
    assert_eq!(workspace.read("c/a.bru"), expected);
}

#[tokio::test]
async fn a_script_does_not_hold_what_it_has_only_in_a_comment_or_a_longer_name() {
    let workspace = Workspace::new().bru_collection("c");
    for (name, script) in [("a", "// login();"), ("b", "/*\nlogin();\n*/"), ("c", "relogin();"), ("d", "f(); login();")]
    {
        workspace.write(&format!("c/{name}.bru"), bru("GET", "/").block("tests", script));
    }
    let daemon = Daemon::start(&workspace).await;
    for files in [json!(["a.bru", "b.bru", "c.bru"]), json!([])] {
        assert_eq!(update(&daemon, json!({"append": {"request.tests": "login();"}})).await.unwrap()["files"], files);
    }
}

#[tokio::test]
async fn a_plain_mistake_is_warned_of_once() {
    let request = bru("GET", "http://localhost/:id").block("params:path", "id: 7");
    let workspace = Workspace::new().bru_collection("c").file("c/a.bru", &request).file("c/b.bru", &request);
    let daemon = Daemon::start(&workspace).await;
    for (mut edit, words) in [
        (json!({"append": {"request.tests": "test(("}}), "a script no longer parses"),
        (json!({"append": {"request.assertions": {"res.status": "equals 200"}}}), "`equals` is not an operator"),
        (json!({"replace": {"from": "/:id", "to": "/:userId"}}), "the path param `userId` has no value"),
    ] {
        edit["dry_run"] = true.into();
        let warnings = update(&daemon, edit).await.unwrap()["warnings"].take();
        let is_named = warnings[0].as_str().unwrap().starts_with(&format!("c/a.bru and 1 more: {words}"));
        assert!(is_named && warnings[1].is_null(), "{warnings}");
    }
}
