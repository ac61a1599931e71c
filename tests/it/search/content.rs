use super::*;

#[tokio::test]
async fn a_variable_is_found_on_exactly_its_lines() {
    for files in [bru_files(), yml_files()] {
        let workspace = workspace_with(&files);
        let daemon = Daemon::start(&workspace).await;
        let mut lines = found(&daemon, json!({"variable": "token"})).await;
        lines.iter_mut().for_each(|line| line.truncate(line.find(' ').unwrap()));
        lines.dedup();
        let mut expected = Vec::new();
        for (path, text) in &files {
            let marked = (1..).zip(text.lines()).filter(|(_, line)| line.contains("NAME"));
            expected.extend(marked.map(|(number, _)| format!("c/{path}:{number}")));
        }
        assert_eq!(lines, expected);
    }
}

#[tokio::test]
async fn each_role_on_a_line_is_one_match() {
    let request = bru("GET", "{{id}}/{{id}}").block("tests", "bru.setVar('id', bru.getVar('id'));");
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/r.bru", request)
        .file("c/broken.bru", "get {\n  url: {{id}}\n")
        .file("c/environments/dev.bru", "vars:externalsecrets:hashicorp-vault-server {\n  id: a/b\n}\n")
        .file("c/a.js", "bru.getSecretVar('id.key');\nbru.interpolate('{{$secrets.id.key}}');")
        .file("environments/all.yml", "variables:\n  - name: id\n");
    let daemon = Daemon::start(&workspace).await;
    let in_collection = [
        "c/a.js:1 uses",
        "c/a.js:2 uses",
        "c/environments/dev.bru:2 defines",
        "c/r.bru:8 uses",
        "c/r.bru:12 sets",
        "c/r.bru:12 uses",
    ];
    assert_eq!(found(&daemon, json!({"variable": "id", "collection_path": "c"})).await, in_collection);
    let reply = daemon.call("bruno_search_content", json!({"variable": "id", "offset": 6})).await;
    assert_eq!(
        reply["matches"],
        json!([{"file": "environments/all.yml", "line": 2, "text": "- name: id", "role": "defines"}])
    );
    assert_eq!(reply["parse_failures"][0]["file"], "c/broken.bru");
}

#[tokio::test]
async fn text_is_found_in_brunos_files_and_modules_only() {
    let long = format!("{} ÉTÉ.1 {}", "é".repeat(9000), "y".repeat(9000));
    let mut workspace = Workspace::new()
        .yml_collection("c")
        .file("c/r.yml", yml("GET", "http://a/été.1"))
        .file("c/broken.yml", "\u{feff}été.1\r\ninfo: [\r\n")
        .file("c/lib/a.cjs", format!("// étéx1\n// {long}"))
        .bru_collection("c/inner")
        .file("c/inner/r.bru", bru("GET", "http://a/été.1"));
    for other in [".env", ".hidden/a.js", "node_modules/m/a.js", "rows.csv", "compose.yml"] {
        workspace = workspace.file(&format!("c/{other}"), "a: été.1\n");
    }
    let daemon = Daemon::start(&workspace).await;
    for collection_path in [Some("c"), None] {
        let lines = found(&daemon, json!({"query": "Été.1", "collection_path": collection_path})).await;
        assert_eq!(lines, ["c/broken.yml:1", "c/inner/r.bru:8", "c/lib/a.cjs:2", "c/r.yml:8"]);
    }
    assert_eq!(
        found(&daemon, json!({"query": r"^été.\d$|x1$", "regex": true})).await,
        ["c/broken.yml:1", "c/lib/a.cjs:1"]
    );
    let reply = daemon.call("bruno_search_content", json!({"query": "1 y"})).await;
    let text = reply["matches"][0]["text"].as_str().unwrap();
    assert!(text.starts_with("…é") && text.contains(" ÉTÉ.1 ") && text.ends_with("y…") && text.len() < 220, "{text}");
}

#[tokio::test]
async fn no_search_shows_or_matches_a_secret_or_a_private_key() {
    let environment = format!("variables:\n  - {{secret: true, value: '{SECRET} {{{{inner}}}}', name: key}}\n");
    let key = format!("-----BEGIN PRIVATE KEY-----\\n{KEY_BODY}\\n-----END PRIVATE KEY-----");
    let workspace = Workspace::new()
        .yml_collection("c")
        .file("c/environments/dev.yml", &environment)
        .file("c/environments/broken.yml", format!("{environment}]"))
        .file("environments/all.yml", &environment)
        .file("c/r.yml", yml("GET", "http://a") + &format!("docs: \"{{{{key}}}} {key}\"\n"))
        .file("c/a.js", format!("bru.setVar('key', '{key}');"));
    let daemon = Daemon::start(&workspace).await;
    let probes = [json!({"query": "7f3a"}), json!({"query": "bWFk[A-Z]", "regex": true}), json!({"variable": "inner"})];
    for probe in probes.into_iter().chain([json!({"variable": "7f3a91"})]) {
        assert_eq!(daemon.call("bruno_search_content", probe).await, json!({"matches": [], "count": 0, "total": 0}));
    }
    workspace.write("c/environments/broken.yml", "");
    for (tool, arguments) in [
        ("bruno_search_content", json!({"query": "key"})),
        ("bruno_search_content", json!({"variable": "key"})),
        ("bruno_rename_variable", json!({"collection_path": "c", "from": "key", "to": "pass"})),
    ] {
        let reply = daemon.call(tool, arguments).await.to_string();
        assert!(reply.contains("********") && !reply.contains(SECRET) && !reply.contains(KEY_BODY), "{reply}");
    }
    assert_eq!(workspace.read("c/environments/dev.yml"), environment.replace("key", "pass"));
}

#[tokio::test]
async fn a_query_that_cannot_be_used_gets_its_own_error() {
    let workspace = Workspace::new().bru_collection("c");
    let daemon = Daemon::start(&workspace).await;
    for (arguments, code, words) in [
        (json!({}), "invalid_argument", "exactly one"),
        (json!({"variable": "a", "regex": true}), "invalid_argument", "exactly one"),
        (json!({"query": ""}), "invalid_argument", "not empty"),
        (json!({"variable": "{{a}}"}), "invalid_argument", "not the name"),
        (json!({"query": "(a", "regex": true}), "invalid_argument", "regular expression: unclosed group"),
        (json!({"query": "((a{100}){100}){100}", "regex": true}), "too_large", "too costly"),
        (json!({"query": "a".repeat(5000)}), "too_large", "longer than"),
        (json!({"query": "a", "collection_path": "../c"}), "outside_workspace", "../c"),
    ] {
        let error = daemon.error("bruno_search_content", arguments).await;
        assert!(error["code"] == code && error["message"].as_str().unwrap().contains(words), "{error}");
    }
}

#[tokio::test]
async fn no_file_is_left_out_of_a_search_in_silence() {
    let key = format!("-----BEGIN PRIVATE KEY-----\\n{KEY_BODY}\\n-----END PRIVATE KEY-----");
    let workspace = Workspace::new()
        .file("bruno.json", r#"{"version": "1", "name": "top"}"#)
        .file("environments/all.yml", "variables:\n  - name: needle\n")
        .file("latin.bru", b"docs {\n  caf\xe9 needle\n}\n")
        .file("sign.js", format!("const key = '{key}';\nneedle();"))
        .file("large.js", vec![b' '; 17 << 20]);
    let daemon = Daemon::start(&workspace).await;
    let query = json!({"query": "needle"});
    assert_eq!(found(&daemon, query.clone()).await, ["environments/all.yml:2", "latin.bru:2", "sign.js:2"]);
    let failure = daemon.call("bruno_search_content", query).await["parse_failures"][0].take();
    assert_eq!([&failure["file"], &failure["code"]], ["large.js", "too_large"]);
}
