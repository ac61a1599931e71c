//! The values of secrets stay out of Bruno's files and of replies, and follow their environments.

use super::*;

const KEY: (&str, &str) = ("BRUNO_SECRETS_KEY", "the key of the sample store");
const STORE: &str = ".bruno-headless/secrets.json";
/// Written by the first release. Every later one must open it.
const FIRST_STORE: &str = include_str!("secrets-v1.json");
const VALUE: &str = "very-secret-value";

fn sample() -> Workspace {
    (Workspace::new().bru_collection("c").file("c/r.bru", bru("GET", "http://localhost/{{key}}")))
        .file("c/environments/dev.bru", "vars:secret [\n  key\n]\n")
}

async fn unmasked(workspace: &Workspace) -> Daemon {
    Daemon::start_with(workspace, &[KEY, ("BRUNO_MASK_SECRETS", "false")]).await
}

/// What `{{key}}` becomes.
async fn key(daemon: &Daemon, collection: &str, environment: &str) -> String {
    let arguments = json!({"collection_path": collection, "item_pathname": "r", "environment_name": environment});
    let prepared = daemon.call("bruno_prepare_request", arguments).await;
    prepared["variables"]["key"]["value"].as_str().unwrap_or("unresolved").to_owned()
}

async fn set_key(daemon: &Daemon) -> Value {
    daemon
        .call("bruno_set_environment_variables", in_c(json!({"environment_name": "dev", "variables": {"key": VALUE}})))
        .await
}

#[tokio::test]
async fn without_a_key_a_value_lives_in_memory_and_says_so() {
    let workspace = sample();
    let before = contents(workspace.root());
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_MASK_SECRETS", "false")]).await;
    assert_eq!(key(&daemon, "c", "dev").await, "unresolved");
    assert!(set_key(&daemon).await["warnings"][0].as_str().unwrap().contains("will not survive a restart"));

    let got = daemon.call("bruno_get_environment", in_c(json!({"environment_name": "dev"}))).await;
    assert!(!got.to_string().contains(VALUE));
    daemon
        .call("bruno_update_environment", in_c(json!({"environment_name": "dev", "definition": got["definition"]})))
        .await;
    let rows = json!({"environment_name": "dev", "variables": got["definition"]["variables"]});
    daemon.call("bruno_set_environment_variables", in_c(rows)).await;
    assert_eq!(key(&daemon, "c", "dev").await, VALUE);
    assert_eq!(contents(workspace.root()), before);
}

#[tokio::test]
async fn a_stored_value_follows_its_environment_on_every_daemon() {
    let workspace = sample();
    let (writer, reader) = (unmasked(&workspace).await, unmasked(&workspace).await);
    assert_eq!(set_key(&writer).await["warnings"], Value::Null);
    assert!(contents(workspace.root()).values().all(|text| !text.contains(VALUE)));
    assert_eq!(workspace.read(".bruno-headless/.gitignore"), "*\n");

    for (daemon, renaming) in
        [(&reader, json!({"variables[0].name": "other"})), (&writer, json!({"variables.0.name": "key"}))]
    {
        daemon.call("bruno_update_environment", in_c(json!({"environment_name": "dev", "set": renaming}))).await;
    }
    writer.call("bruno_update_environment", in_c(json!({"environment_name": "dev", "new_filename": "test"}))).await;
    reader.call("bruno_clone_collection", in_c(json!({"folder_name": "clone"}))).await;
    writer.call("bruno_move_collection", in_c(json!({"folder_name": "moved"}))).await;
    assert_eq!([key(&reader, "clone", "test").await, key(&reader, "moved", "test").await], [VALUE; 2]);

    let text = workspace.read("clone/environments/test.bru");
    writer.call("bruno_delete_environment", json!({"collection_path": "clone", "environment_name": "test"})).await;
    workspace.write("clone/environments/test.bru", text);
    assert_eq!([key(&reader, "clone", "test").await, key(&reader, "moved", "test").await], ["unresolved", VALUE]);
}

#[tokio::test]
async fn the_store_of_the_first_release_opens() {
    let workspace = sample().file(STORE, FIRST_STORE);
    assert_eq!(key(&unmasked(&workspace).await, "c", "dev").await, VALUE);
}

#[tokio::test]
async fn a_store_that_does_not_open_stops_the_start_and_stays() {
    for (store, key, cause) in [
        (FIRST_STORE, "another key of some length", "BRUNO_SECRETS_KEY does not open"),
        (&FIRST_STORE.replace(r#""sealed": ""#, r#""sealed": "AAAA"#), KEY.1, "BRUNO_SECRETS_KEY does not open"),
        (&FIRST_STORE[..40], KEY.1, "is damaged"),
        (&FIRST_STORE.replace(r#""version": 1"#, r#""version": 2"#), KEY.1, "has version 2"),
    ] {
        let workspace = sample().file(STORE, store);
        let output = command(&workspace).env(KEY.0, key).output().await.unwrap();
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && complaint.contains(cause), "{complaint}");
        assert_eq!(workspace.read(STORE), store);
    }
}

#[tokio::test]
async fn a_diff_shows_no_value_that_is_or_becomes_secret() {
    let text = "name: dev\nvariables:\n  - secret: true\n    name: key\n    value: 'written''down'\n  - name: token\n    value: plain-until-now\n";
    let workspace = (Workspace::new().yml_collection("c").file("c/environments/dev.yml", text))
        .file("c/r.yml", yml("GET", "http://localhost/{{key}}/{{token}}"));
    let daemon = unmasked(&workspace).await;
    let change = json!({"environment_name": "dev", "set": {"variables[1].secret": true}});
    let diff = daemon.call("bruno_update_environment", in_c(change)).await["diff"].to_string();
    assert!(diff.contains("-    value: ********") && !diff.contains("written") && !diff.contains("plain"), "{diff}");
    assert!(!workspace.read("c/environments/dev.yml").contains("plain-until-now"));

    let prepared =
        daemon.call("bruno_prepare_request", in_c(json!({"item_pathname": "r", "environment_name": "dev"}))).await;
    assert_eq!(prepared["prepared_request"]["url"], "http://localhost/written'down/plain-until-now");
    assert!(prepared["warnings"].to_string().contains("c/environments/dev.yml"), "{prepared}");
}

#[tokio::test]
async fn a_replaced_list_writes_no_secret_and_a_dropped_flag_is_warned_of() {
    let workspace = sample();
    let daemon = unmasked(&workspace).await;
    let replacing = json!({"environment_name": "dev", "changes": {"variables": {"key": VALUE}}});
    daemon.call("bruno_update_environment", in_c(replacing)).await;
    assert_eq!(workspace.read("c/environments/dev.bru"), "vars:secret [\n  key\n]\n");
    assert_eq!(key(&daemon, "c", "dev").await, VALUE);

    let dropping = json!({"environment_name": "dev", "set": {"variables[0].secret": false}});
    let dropped = daemon.call("bruno_update_environment", in_c(dropping)).await;
    assert_eq!(dropped["warnings"], json!(["`key` is no longer a secret, and has lost its stored value"]));
}

#[tokio::test]
async fn the_daemons_own_settings_are_not_read_from_a_dotenv() {
    let url = "http://localhost/{{process.env.BRUNO_SECRETS_KEY}}/{{process.env.STAGE}}";
    let workspace = sample().file(".env", "BRUNO_SECRETS_KEY=own\nSTAGE=dev\n").file("c/r.bru", bru("GET", url));
    let daemon = Daemon::start(&workspace).await;
    let prepared = daemon.call("bruno_prepare_request", in_c(json!({"item_pathname": "r"}))).await;
    assert_eq!(prepared["unresolved_variables"], json!(["process.env.BRUNO_SECRETS_KEY"]));
    assert_eq!(daemon.error("bruno_get_dotenv", json!({})).await["code"], "outside_workspace");
}
