//! Imported Postman scripts. `tests/interop` compares many more of them with newman.

use axum::Router;
use axum::routing::get;

use crate::support::{Api, Daemon, Value, Workspace, json};

fn request(name: &str, url: String, before: &str, after: &str) -> Value {
    let event = |listen: &str, script: &str| json!({"listen": listen, "script": {"exec": script}});
    json!({"name": name, "request": url, "event": [event("prerequest", before), event("test", after)]})
}

async fn import(daemon: &Daemon, export: &Value, mut arguments: Value) -> Value {
    arguments["source"] = export.to_string().into();
    daemon.call("bruno_import", arguments).await
}

/// Runs a collection, and returns each test as its name and status.
async fn verdicts(daemon: &Daemon, mut arguments: Value) -> Vec<String> {
    arguments["detail"] = "full".into();
    let run = daemon.call("bruno_run_collection", arguments).await;
    let tests = run["results"].as_array().unwrap().iter().filter_map(|result| result["tests"].as_array()).flatten();
    tests
        .map(|test| format!("{}: {}", test["description"].as_str().unwrap(), test["status"].as_str().unwrap()))
        .collect()
}

fn targets(api: &Api) -> Vec<String> {
    api.hits().iter().map(|hit| hit.target.clone()).collect()
}

#[tokio::test]
async fn only_a_script_that_is_kept_brings_the_module() {
    let (api, workspace) = (Api::start().await, Workspace::new());
    let daemon = Daemon::start(&workspace).await;
    for (name, script, written) in [
        ("exact", "pm.test('t', () => pm.response.to.have.status(200));", "test('t', () => expect(res.getStatus())"),
        ("kept", "pm.test('t', () => pm.response.json());", "pm.test('t', () => pm.response.json());"),
    ] {
        let export = json!({"item": [request("a", api.url("/a"), "", script)]});
        import(&daemon, &export, json!({"name": name})).await;
        assert!(workspace.read(&format!("{name}/a.yml")).contains(written));
        assert_eq!(workspace.has(&format!("{name}/postman.js")), name == "kept");
        assert_eq!(verdicts(&daemon, json!({"collection_path": name})).await, ["t: pass"]);
    }
}

#[tokio::test]
async fn helpers_outlive_their_script_and_an_error_ends_only_its_own() {
    let (api, workspace) = (Api::start().await, Workspace::new());
    let daemon = Daemon::start(&workspace).await;
    let before = "const two = 2; double = (n) => n * two; pm.variables.set('ids', [3, 4]); missing();";
    let export = json!({"item": [
        request("a", api.url("/a?ids={{ids}}"), before, "tests.old = double(2) === 5;"),
        request("b", api.url("/b"), "", "pm.test(`${double(pm.variables.get('ids')[0])}`, () => {});"),
    ]});
    for format in ["yml", "bru"] {
        import(&daemon, &export, json!({"name": format, "format": format})).await;
        let tests = verdicts(&daemon, json!({"collection_path": format, "tests_only": true})).await;
        assert_eq!(tests, ["Pre-request script error: fail", "old: fail", "6: pass"]);
    }
    assert_eq!(targets(&api), ["/a?ids=3,4", "/b", "/a?ids=3,4", "/b"]);
}

#[tokio::test]
async fn a_script_that_does_not_parse_is_kept_and_named() {
    let workspace = Workspace::new();
    let daemon = Daemon::start(&workspace).await;
    let export = json!({"item": [request("Broken", "h".into(), "", "f();\npm.test('t', () => {")]});
    let imported = import(&daemon, &export, json!({"name": "c"})).await;
    let warning = imported["warnings"][0].as_str().unwrap();
    assert!(warning.contains("does not parse") && warning.contains("line 2 (`Broken`)"), "{warning}");
    let saved = daemon.call("bruno_get_request", json!({"collection_path": "c", "item_pathname": "Broken.yml"})).await;
    assert!(saved.to_string().contains(r#""f();\npm.test('t', () => {""#), "{saved}");
}

#[tokio::test]
async fn exports_that_share_a_collection_keep_their_own_variables_and_leave_its_scripts_alone() {
    let api = Api::start().await;
    let own_test = "tests {\n  test('own', () => expect(res.getBody()).to.be.json);\n}\n";
    let workspace =
        Workspace::new().bru_collection("c").file("c/collection.bru", own_test).file("c/postman.js", "mine");
    let daemon = Daemon::start(&workspace).await;
    for name in ["one", "two", "two"] {
        let after = "res = 1; pm.test(pm.collectionVariables.get('who'));";
        let variable = json!([{"key": "who", "value": name}]);
        let export =
            json!({"info": {"name": name}, "variable": variable, "item": [request("a", api.url("/a"), "", after)]});
        import(&daemon, &export, json!({"collection_path": "c"})).await;
    }
    let tests = verdicts(&daemon, json!({"collection_path": "c"})).await;
    assert_eq!(tests, ["one: pass", "own: pass", "two: pass", "own: pass", "two: pass", "own: pass"]);
    assert_eq!(workspace.read("c/postman.js"), "mine");
}

#[tokio::test]
async fn the_check_sees_what_a_kept_script_sets() {
    let workspace = Workspace::new();
    let daemon = Daemon::start(&workspace).await;
    let before = "pm.environment.set('user id', [1]); postman.setGlobalVariable('page', 2);";
    let export = json!({"item": [request("a", "http://h/{{user id}}/{{page}}/{{unset}}".into(), before, "")]});
    import(&daemon, &export, json!({"name": "c"})).await;
    let checked = daemon.call("bruno_check_collection", json!({"collection_path": "c"})).await;
    let findings = checked["findings"].as_array().unwrap();
    assert!(findings.len() == 1 && findings[0].to_string().contains("unset"), "{checked:#}");
}

#[tokio::test]
async fn a_server_cannot_ask_for_a_variable_and_nobody_can_plant_code() {
    let api = Api::with(Router::new().route("/asks", get(async || "{{key}} {{my@key}} {{größe}}"))).await;
    let workspace = Workspace::new();
    let daemon = Daemon::start(&workspace).await;
    let after = "pm.environment.set('größe', 'hush');
        pm.test(pm.variables.replaceIn('{{open}} ' + pm.response.text()));
        pm.test('reserved', () => pm.variables.set('postman-api.globals', '{}'));";
    let variable =
        json!([{"key": "key", "value": "hush"}, {"key": "my_key", "value": "hush"}, {"key": "open", "value": "shown"}]);
    let export = json!({"variable": variable, "item": [request("a", api.url("/asks"), "", after)]});
    import(&daemon, &export, json!({"name": "c"})).await;
    assert_eq!(
        verdicts(&daemon, json!({"collection_path": "c"})).await,
        ["shown {{key}} {{my@key}} {{größe}}: pass", "reserved: fail"]
    );

    let with_code = json!({"collection_path": "c", "runtime_variables": {"postman-api.globals": "{}"}});
    assert_eq!(daemon.error("bruno_run_collection", with_code).await["code"], "invalid_argument");
}

#[tokio::test]
async fn a_token_call_has_its_extra_parameters() {
    let workspace = Workspace::new();
    let daemon = Daemon::start(&workspace).await;
    let extra =
        |key: &str, place: &str, enabled| json!({"key": key, "value": "1", "send_as": place, "enabled": enabled});
    let extras =
        [extra("a", "request_header", true), extra("b", "request_url", true), extra("off", "request_body", false)];
    let oauth2 = json!({"grant_type": "client_credentials", "accessTokenUrl": "h", "audience": "shop", "tokenRequestParams": extras});
    let export =
        json!({"item": [{"name": "a", "request": {"url": "h", "auth": {"type": "oauth2", "oauth2": oauth2}}}]});
    for format in ["yml", "bru"] {
        import(&daemon, &export, json!({"name": format, "format": format})).await;
        let address = json!({"collection_path": format, "item_pathname": format!("a.{format}")});
        let saved = daemon.call("bruno_get_request", address).await;
        let rows =
            saved["definition"]["request"]["auth"]["oauth2"]["additionalParameters"]["token"].as_array().unwrap();
        let places: Vec<_> = rows.iter().map(|row| json!([row["name"], row["sendIn"]])).collect();
        assert_eq!(json!(places), json!([["a", "headers"], ["b", "queryparams"], ["audience", "body"]]), "{format}");
    }
}

#[tokio::test]
async fn a_content_type_that_is_turned_off_is_not_sent() {
    let (api, workspace) = (Api::start().await, Workspace::new());
    let daemon = Daemon::start(&workspace).await;
    let body = json!({"mode": "urlencoded", "urlencoded": [{"key": "a", "value": "1"}]});
    let item = json!({"name": "a", "request": {"method": "POST", "url": api.url("/a"), "body": body}});
    let export = json!({"item": [item], "protocolProfileBehavior": {"disabledSystemHeaders": {"content-type": true}}});
    import(&daemon, &export, json!({"name": "c"})).await;
    verdicts(&daemon, json!({"collection_path": "c"})).await;
    let hit = api.only_hit();
    assert_eq!((hit.header("content-type"), &*hit.text()), (None, "a=1"));
}

#[tokio::test]
async fn what_the_import_changes_or_leaves_out_is_named() {
    let workspace = Workspace::new();
    let daemon = Daemon::start(&workspace).await;
    let with = |given: Value| json!({"name": "r", "request": given});
    let oauth2 = |token: &str| {
        let fields = json!({"grant_type": "client_credentials", "accessTokenUrl": "h", "accessToken": token});
        with(json!({"url": "h", "auth": {"type": "oauth2", "oauth2": fields}}))
    };
    let jumping = request("same", "h".into(), "", "postman.setNextRequest('same'); eval(pm.variables.get('code'));");
    let items = json!([
        {"name": "folder", "variable": [{"key": "id", "value": "1"}], "item": [jumping, jumping]},
        with(json!("h/{{a b}}/{{a_b}}")),
        with(json!({"method": "POST", "url": "h", "body": {"mode": "graphql", "graphql": {"operationName": "A"}}})),
        with(json!({"url": {"host": ["h"], "query": [{"key": null, "value": "x"}]}})),
        oauth2("expired"),
        oauth2("{{token}}"),
    ]);
    let export = json!({"variable": [{"key": "code", "value": "require('backbone')"}], "item": items});
    let warnings = import(&daemon, &export, json!({"name": "c"})).await["warnings"].to_string();
    for named in [
        "variables of a folder",
        "got a number",
        "become one",
        "`operationName`",
        "a query param without a name",
        "fetches a new token",
        "stored token is sent",
        "`backbone`",
    ] {
        assert!(warnings.contains(named), "{named} in {warnings}");
    }
}

#[tokio::test]
async fn a_script_that_is_run_again_for_its_helpers_sets_nothing_through_bru() {
    let (api, workspace) = (Api::start().await, Workspace::new());
    let daemon = Daemon::start(&workspace).await;
    let before = "runs = () => bru.getVar('runs'); bru.setVar('runs', (bru.getVar('runs') ?? 0) + 1);";
    let export = json!({"item": [request("a", api.url("/a"), before, "pm.test(`${runs()}`);")]});
    import(&daemon, &export, json!({"name": "c"})).await;
    assert_eq!(verdicts(&daemon, json!({"collection_path": "c"})).await, ["1: pass"]);
}

/// An earlier version pasted its helpers into each script. An export that is added later shares the collection with them.
#[tokio::test]
async fn a_collection_that_an_earlier_version_imported_runs_as_it_did() {
    let api = Api::start().await;
    let saved = include_str!("import_samples/pasted-helpers.bru").replace("http://API_HOST", &api.url(""));
    let workspace = Workspace::new().bru_collection("c").file("c/old.bru", &saved);
    let daemon = Daemon::start(&workspace).await;
    let expected = ["status: pass", "text: pass", "wrong: fail", "side: pass"];
    assert_eq!(verdicts(&daemon, json!({"collection_path": "c"})).await, expected);
    assert_eq!(targets(&api), ["/old?keep=1&who=ann", "/side"]);

    let export = json!({"item": [request("new", api.url("/new"), "shared = () => 1;", "tests.new = shared();")]});
    import(&daemon, &export, json!({"collection_path": "c"})).await;
    let tests = verdicts(&daemon, json!({"collection_path": "c"})).await;
    assert_eq!((&*tests[0], &tests[1..]), ("new: pass", &expected.map(String::from)[..]));
}
