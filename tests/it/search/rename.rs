use std::os::unix::fs::symlink;

use super::*;

const RENAME: &str = "bruno_rename_variable";

fn renaming(from: &str, to: &str) -> Value {
    json!({"collection_path": "c", "from": from, "to": to})
}

fn assert_holds(workspace: &Workspace, files: &[(&str, String)], name: &str) {
    for (path, text) in files {
        assert_eq!(workspace.read(&format!("c/{path}")), text.replace("NAME", name), "{path}");
    }
}

#[tokio::test]
async fn only_the_places_change_however_the_files_are_saved() {
    for (mark, line_break) in [("", "\n"), ("\u{feff}", "\r\n")] {
        for mut files in [bru_files(), yml_files()] {
            files.iter_mut().for_each(|(_, text)| *text = format!("{mark}{}", text.replace('\n', line_break)));
            let workspace = workspace_with(&files);
            let daemon = Daemon::start(&workspace).await;
            let mut dry_run = renaming("token", "accessKey");
            dry_run["dry_run"] = true.into();
            let planned = daemon.call(RENAME, dry_run).await;
            assert_holds(&workspace, &files, "token");

            let reply = daemon.call(RENAME, renaming("token", "accessKey")).await;
            assert_holds(&workspace, &files, "accessKey");
            let changed = Vec::from_iter(files.iter().filter(|(_, text)| text.contains("NAME")).map(|(path, _)| path));
            let count: usize = files.iter().map(|(_, text)| text.matches("NAME").count()).sum();
            assert_eq!((&reply["files"], &reply["count"]), (&json!(changed), &json!(count)));
            assert!(reply["diff"] == planned["diff"] && !reply["diff"].as_str().unwrap().contains("\n "), "{reply}");
        }
    }
}

#[tokio::test]
async fn a_secret_keeps_its_stored_value_and_a_number_stays_a_name() {
    let workspace = Workspace::new()
        .yml_collection("c")
        .file("c/environments/dev.yml", "variables:\n  - name: key\n    secret: true\n")
        .file("c/r.yml", yml("GET", "http://a/{{key}}"));
    let settings = [("BRUNO_SECRETS_KEY", "a-made-up-key-that-is-long-enough-1"), ("BRUNO_MASK_SECRETS", "false")];
    let daemon = Daemon::start_with(&workspace, &settings).await;
    let values = json!({"collection_path": "c", "environment_name": "dev", "variables": {"key": SECRET}});
    daemon.call("bruno_set_environment_variables", values).await;
    daemon.call(RENAME, renaming("key", "2024")).await;
    assert_eq!(workspace.read("c/environments/dev.yml"), "variables:\n  - name: \"2024\"\n    secret: true\n");

    let restarted = Daemon::start_with(&workspace, &settings).await;
    let request = json!({"collection_path": "c", "item_pathname": "r.yml", "environment_name": "dev"});
    let prepared = restarted.call("bruno_prepare_request", request).await;
    assert_eq!(prepared["prepared_request"]["url"], format!("http://a/{SECRET}"));
}

#[tokio::test]
async fn a_refused_rename_names_its_cause_and_changes_nothing() {
    let request = bru("GET", "{{NAME.id}}/{{used}}/{{short}}/{{damaged}}")
        .block("assert", "res.body.map((row) => NAME): isArray\nf({ short }): isJson");
    let files = [
        ("a.bru", String::from_utf8(bru("GET", "{{NAME}}").as_ref().to_vec()).unwrap()),
        ("b.bru", String::from_utf8(request.as_ref().to_vec()).unwrap()),
        ("z.bru", "get {\n  url: {{damaged}}\n".into()),
    ];
    let workspace = workspace_with(&files).bru_collection("c");
    let daemon = Daemon::start(&workspace).await;
    for (from, to, expected) in [
        ("token", "used", json!(["already_exists", "c/b.bru", 8])),
        ("token", "token", json!(["already_exists", "c/a.bru", 8])),
        ("absent", "other", json!(["not_found", null, null])),
        ("token", "a b", json!(["invalid_argument", null, null])),
        ("token", "a.b", json!(["invalid_argument", "c/b.bru", 8])),
        ("token", "a-b", json!(["invalid_argument", "c/b.bru", 12])),
        ("token", "row", json!(["invalid_argument", "c/b.bru", 12])),
        ("token", "res", json!(["invalid_argument", "c/b.bru", 12])),
        ("short", "other", json!(["invalid_argument", "c/b.bru", 13])),
        ("damaged", "other", json!(["parse_error", "c/z.bru", 1])),
    ] {
        let error = daemon.error(RENAME, renaming(from, to)).await;
        assert_eq!(json!([error["code"], error["file"], error["line"]]), expected, "{from} to {to}: {error}");
        assert_holds(&workspace, &files, "token");
    }
}

#[tokio::test]
async fn what_cannot_be_followed_is_named() {
    let script = "bru.setVar('city', 1);\nconst key = 'city';\nbru.getVar(key);\nbru.getVar(`user_${key}`);\nbru.runner.skipRequest();";
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/a.bru", bru("GET", "http://127.0.0.1").block("script:pre-request", script))
        .file("c/b.bru", bru("GET", "http://127.0.0.1").block("tests", "bru.getVar('city';"))
        .file("c/c.js", "exports.all = () => bru.getAllEnvVars();")
        .file("c/data/excel.CSV", "\u{feff}id;city\r\n1;Rome\r\n")
        .file("c/data/other.csv", "id,place\ncity,city\n")
        .file("c/data/rows.json", r#"[{"id": 1}, {"city": "Rome"}]"#)
        .bru_collection("c/inner")
        .file("environments/all.yml", "variables:\n  - name: city\n");
    let daemon = Daemon::start(&workspace).await;
    let reply = daemon.call(RENAME, renaming("city", "town")).await;
    assert_eq!(
        reply["warnings"],
        json!([
            "c/data/excel.CSV: the data file still has a column `city`",
            "c/data/rows.json: the data file still has a column `city`",
            "environments/all.yml:2: the global environment still has `city`, and other collections share it",
            "c/inner: this is a collection of its own, in which nothing was renamed",
            "a value that a run left in a context is still named `city`; run what sets it again",
            "c/a.bru:13: the string \"city\" was left as it is",
            "c/a.bru:14: a computed name may be `city`",
            "c/b.bru:12: `city` was left in a script that cannot be read: Expected `,` or `)` but found `;`",
            "c/c.js:1: a computed name may be `city`",
        ])
    );
}

#[tokio::test]
async fn what_runs_read_beyond_the_visible_files_is_named() {
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/r.bru", bru("GET", "http://a/{{token}}").block("vars:post-response", "token: res.body"))
        .file("c/.drafts/r.bru", bru("GET", "http://a/{{token}}"))
        .file("c/.env", "URL={{token}}/v1\n")
        .file("c/rows.csv", "key,path\n1,{{token.id}}/a\n")
        .file("c/environments/own.bru", "vars:secret [\n  auth\n]\n")
        .file("common/dev.bru", "vars {\n  token: 1\n}\n")
        .file("environments/all.yml", "variables:\n  - name: key\n");
    symlink("../../common/dev.bru", workspace.path("c/environments/dev.bru")).unwrap();
    let daemon = Daemon::start(&workspace).await;
    let values = json!({"collection_path": "c", "environment_name": "own", "variables": {"auth": "Bearer {{token}}"}});
    daemon.call("bruno_set_environment_variables", values).await;
    let reply = daemon.call(RENAME, renaming("token", "key")).await;
    let left = "this file, which runs read, still has `token`, and was left because it is hidden or lies outside the collection";
    assert_eq!(
        reply["warnings"],
        json!([
            "c/rows.csv: the data file already has a column `key`, which overrides the variable in a run with this data",
            "c/rows.csv: the data file still uses `token` in a cell",
            format!("c/.drafts/r.bru:8: {left}"),
            format!("c/environments/dev.bru:2: {left}"),
            "environments/all.yml:2: the global environment already has `key`, and other collections share it",
            "c/environments/own.bru: the value of `auth` still uses `token`",
            "c/.env: the value of `URL` still uses `token`",
            "a value that a run left in a context is still named `token`; run what sets it again",
        ])
    );
}

#[tokio::test]
async fn environments_behind_a_link_inside_the_collection_are_renamed() {
    let workspace = Workspace::new().bru_collection("c").file("c/mocks/dev.bru", "vars {\n  token: 1\n}\n");
    symlink("mocks", workspace.path("c/environments")).unwrap();
    let reply = Daemon::start(&workspace).await.call(RENAME, renaming("token", "key")).await;
    assert_eq!((&reply["files"], &reply["warnings"]), (&json!(["environments/dev.bru"]), &Value::Null));
    assert_eq!(workspace.read("c/mocks/dev.bru"), "vars {\n  key: 1\n}\n");
}
