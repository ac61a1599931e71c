//! The file tools show and write neither a secret's value nor a private key.

use std::os::unix::fs::PermissionsExt;

use super::files::{pages, set};
use super::*;

const YML: &str = "environments/dev.yml";
const KEY: &str = "-----BEGIN EC PRIVATE KEY-----\nhunter22\nhunter22\n-----END EC PRIVATE KEY-----\n";

fn environment(secret: &str) -> String {
    format!("name: dev\nvariables:\n  - name: region\n    value: north\n  - secret: true\n    name: key\n{secret}")
}

async fn read(daemon: &Daemon, path: &str) -> String {
    pages(daemon, json!({"path": path, "limit": 7}), "content").await.concat()
}

#[tokio::test]
async fn a_value_in_any_style_is_masked_and_kept() {
    let workspace = Workspace::new().yml_collection("c").bru_collection("c/b");
    let daemon = Daemon::start(&workspace).await;
    let bru = |value: &str| format!("vars {{\n  region: north\n  key: {value}\n}}\nvars:secret [\n  key\n]\n");
    for (path, text) in [
        (YML, environment("    value: hunter22 # rotated\n")),
        (YML, environment("    value: 'hunter22'\n")),
        (YML, environment("    value: |\n      hunter22\n\n      - name: hunter22\n")),
        (YML, environment("    value:\n      type: object\n      data: hunter22\n")),
        (YML, format!("x-shared: &a hunter22\n{}", environment("    value: *a\n"))),
        (YML, format!("\u{feff}{}", environment("    value: \"hunter22\n      hunter22\"\n").replace('\n', "\r\n"))),
        (YML, "variables: [{name: region, value: north}, {value: hunter22, name: key, secret: true}]".to_owned()),
        ("environments/dev.yml.orig", environment("    value: hunter22\n")),
        ("b/environments/dev.bru", bru("hunter22")),
        ("b/environments/dev.bru", bru("'''\n    hunter22\n  '''")),
        ("r.yml", yml("GET", "/north") + "docs: |\n  " + &KEY.replace('\n', "\n  ")),
    ] {
        workspace.write(&format!("c/{path}"), &text);
        let shown = read(&daemon, path).await;
        assert!(shown.contains("********") && !shown.contains("hunter"), "{shown}");
        assert_eq!(shown.lines().count(), text.lines().count());
        let saved =
            set(&daemon, path, &shown.replace("north", "south")).await.unwrap_or_else(|error| panic!("{text}{error}"));
        assert_eq!(workspace.read(&format!("c/{path}")), text.replace("north", "south"));
        let deleted = daemon.call("bruno_delete_file", in_c(json!({"path": path}))).await;
        for diff in [&saved, &deleted].map(|reply| reply["diff"].as_str().unwrap()) {
            assert!(diff.contains("south") && !diff.contains("hunter"), "{diff}");
        }
    }
}

#[tokio::test]
async fn a_file_that_does_not_parse_is_masked_and_can_be_repaired() {
    let workspace = Workspace::new().yml_collection("c").bru_collection("c/b");
    let daemon = Daemon::start(&workspace).await;
    let good = environment("    value: hunter22\n");
    for (broken, is_kept) in [
        (format!("{good}broken: [\n"), true),
        (good.replace("    name: key", "\tname: key"), true),
        (good.replace("  - secret", "    secret"), true),
        (good.replace("hunter22", "\"hunter22"), false),
        (good.replace("value: hunter22", "value hunter22"), false),
        (good.replace("\n    value: hunter22", " value: hunter22"), false),
        (environment("<<<<<<< ours\n    value: hunter22\n=======\n    value: hunter23\n>>>>>>> theirs\n"), false),
        ("variables: [{name: key, secret: true, value: hunter22}".to_owned(), false),
    ] {
        workspace.write("c/environments/dev.yml", &broken);
        assert!(!read(&daemon, YML).await.contains("hunter"), "{broken}");
        let repaired =
            set(&daemon, YML, &if is_kept { environment("    value: ********\n") } else { environment("") }).await;
        assert!(!repaired.unwrap().to_string().contains("hunter"), "{broken}");
        assert_eq!(workspace.read("c/environments/dev.yml") == good, is_kept, "{broken}");
    }
    workspace.write("c/environments/dev.yml", [b"# caf\xe9\n", good.as_bytes()].concat());
    assert_eq!(read(&daemon, YML).await, format!("# caf\u{fffd}\n{}", environment("    value: ********\n")));
    workspace.write("c/b/environments/dev.bru", "vars:secret [\n  key: hunter22\n]\n");
    assert_eq!(read(&daemon, "b/environments/dev.bru").await, "vars:secret [\n  key: ********\n]\n");
}

#[tokio::test]
async fn another_value_is_refused_and_a_mask_reveals_nothing() {
    let saved = environment("    value: hunter22\n");
    let workspace = Workspace::new().yml_collection("c").file("c/environments/dev.yml", &saved);
    let daemon = Daemon::start(&workspace).await;
    let masked = environment("    value: \"********\"\n");
    for (path, text) in [
        (YML, environment("    value: another\n")),
        (YML, masked.replace("secret: true", "secret: false")),
        (YML, masked.replace("name: key", "name: renamed")),
        ("environments/new.yml", saved.clone()),
    ] {
        let error = set(&daemon, path, &text).await.unwrap_err();
        assert_eq!((&error["code"], &error["line"]), (&json!("invalid_argument"), &json!(7)), "{text}");
    }
    assert_eq!(set(&daemon, YML, &masked).await.unwrap()["changed"], false);
    assert_eq!(workspace.read("c/environments/dev.yml"), saved);
}

#[tokio::test]
async fn a_stored_value_lasts_as_long_as_its_secret() {
    let workspace = Workspace::new().yml_collection("c").file("c/environments/dev.yml", environment(""));
    workspace.write("c/r.yml", yml("GET", "http://localhost/{{key}}"));
    let daemon = Daemon::start(&workspace).await;
    let value = in_c(json!({"environment_name": "dev", "variables": {"key": "hunter22"}}));
    daemon.call("bruno_set_environment_variables", value).await;
    let prepare =
        || daemon.call("bruno_prepare_request", in_c(json!({"item_pathname": "r", "environment_name": "dev"})));

    set(&daemon, YML, &environment("    value: ********\n")).await.unwrap();
    assert_eq!(
        (workspace.read("c/environments/dev.yml"), prepare().await["ready"].take()),
        (environment(""), json!(true))
    );
    set(&daemon, YML, "name: dev\n").await.unwrap();
    set(&daemon, YML, &environment("")).await.unwrap();
    assert_eq!(prepare().await["unresolved_variables"], json!(["key"]));
}

#[tokio::test]
async fn a_private_key_is_written_but_never_shown() {
    let workspace = Workspace::new().bru_collection("c");
    let daemon = Daemon::start(&workspace).await;
    let in_json = json!({"private_key": KEY}).to_string();
    for (path, content) in [("tls/key.txt", KEY), ("account.json", &in_json), ("store.P12", "hunter22")] {
        assert_eq!(set(&daemon, path, content).await.unwrap()["diff"], "");
        assert_eq!(workspace.read(&format!("c/{path}")), content);
        assert_eq!(fs::metadata(workspace.path(&format!("c/{path}"))).unwrap().permissions().mode() & 0o777, 0o600);
        let error = daemon.try_call("bruno_get_file", in_c(json!({"path": path, "offset": 3}))).await.unwrap_err();
        assert_eq!(error["message"], format!("`{path}` holds a private key, which can be written but not read"));
        let deleted = daemon.call("bruno_delete_file", in_c(json!({"path": path, "dry_run": true}))).await;
        let replaced = set(&daemon, path, "other").await.unwrap();
        assert!(!format!("{deleted}{replaced}").contains("hunter"), "{deleted}{replaced}");
    }
    let script = "pem.replace('-----BEGIN PRIVATE KEY-----', '').replace('-----END PRIVATE KEY-----', '');";
    set(&daemon, "strip.js", script).await.unwrap();
    assert_eq!(read(&daemon, "strip.js").await, script);
}
