//! `bruno_import`: what comes in runs, and what fails leaves nothing behind.

use crate::support::{Api, Daemon, Value, Workspace, bru, json};

const SHOP: &str = include_str!("import_samples/shop.yaml");
const ORDER: &str = include_str!("import_samples/order.yaml");
const NOTES: &str = include_str!("import_samples/notes.postman.json");

fn aimed_at(api: &Api, sample: &str) -> String {
    sample.replace("API_HOST", &api.address.to_string())
}

#[track_caller]
fn assert_warns(imported: &Value, expected: &[&str]) {
    let warnings = imported["warnings"].as_array().unwrap();
    for text in expected {
        assert!(warnings.iter().any(|warning| warning.as_str().unwrap().contains(text)), "{text} in {warnings:#?}");
    }
}

async fn run(daemon: &Daemon, imported: &Value, variables: Value) -> Value {
    let arguments = json!({"collection_path": imported["collection_path"], "runtime_variables": variables});
    let run = daemon.call("bruno_run_collection", arguments).await;
    assert_eq!(run["status"], "passed", "{run:#}");
    run
}

#[tokio::test]
async fn an_openapi_description_in_several_files_runs_in_both_formats() {
    let api = Api::start().await;
    let as_windows_saves_it = format!("\u{feff}{}", aimed_at(&api, SHOP).replace('\n', "\r\n"));
    let workspace = Workspace::new().file("specs/shop.yaml", as_windows_saves_it).file("specs/parts/order.yaml", ORDER);
    let daemon = Daemon::start(&workspace).await;
    for format in ["yml", "bru"] {
        let arguments = json!({"source_path": "specs/shop.yaml", "location": format, "format": format});
        let imported = daemon.call("bruno_import", arguments).await;
        assert_eq!((&imported["count"], &imported["environments"]), (&json!(3), &json!(["Local"])));
        assert_warns(&imported, &["https://schemas.invalid/remote.json", "outside the workspace", "`userPassword`"]);

        run(&daemon, &imported, json!({"key": "k", "userUsername": "ann", "userPassword": "pw"})).await;
        let [save, upload, login] = &api.hits()[..] else { panic!("three requests are sent") };
        assert_eq!((&*save.target, save.header("x-key")), ("/v1/orders/7?note=50%25%20off", Some("k")));
        assert_eq!(serde_json::from_slice::<Value>(&save.body).unwrap(), json!({"item": "tea"}));
        assert!(upload.header("x-key").is_none() && upload.text().contains("filename=\"sample-upload.txt\""));
        assert_eq!((login.header("authorization"), &*login.text()), (Some("Basic YW5uOnB3"), "remember=yes+please"));
    }
}

#[tokio::test]
async fn a_swagger_description_runs() {
    let (api, workspace) = (Api::start().await, Workspace::new());
    let daemon = Daemon::start(&workspace).await;
    let ids = json!({"name": "ids", "in": "query", "required": true, "type": "array", "default": [1, 2]});
    let source = json!({
        "swagger": "2.0", "host": api.address, "basePath": "/v2", "schemes": ["http"],
        "paths": {"/pets": {
            "put": {"parameters": [ids, {"name": "pet", "in": "body", "schema": {"$ref": "#/definitions/Pet"}}]},
            "post": {"parameters": [{"name": "age", "in": "formData", "type": "integer", "minimum": 3}]},
        }},
        "definitions": {"Pet": {"properties": {"name": {"type": "string"}}}},
    });
    let imported = daemon.call("bruno_import", json!({"source": source.to_string()})).await;
    run(&daemon, &imported, json!({})).await;
    let sent: Vec<_> = api.hits().iter().map(|hit| format!("{} {}", hit.target, hit.text())).collect();
    assert_eq!(sent, ["/v2/pets?ids=1,2 {\n  \"name\": \"string\"\n}", "/v2/pets age=3"]);
}

#[tokio::test]
async fn a_postman_collection_runs_in_its_order_with_its_scripts() {
    let api = Api::start().await;
    let workspace = Workspace::new();
    let daemon = Daemon::start(&workspace).await;
    for format in ["yml", "bru"] {
        let arguments = json!({"source": aimed_at(&api, NOTES), "name": format, "format": format});
        let imported = daemon.call("bruno_import", arguments).await;
        assert_warns(&imported, &["`base url`", "`Log in`"]);
        assert_eq!(imported["warnings"].as_array().unwrap().len(), 2, "{imported:#}");

        run(&daemon, &imported, json!({})).await;
        let hits = api.hits();
        let targets: Vec<_> = hits.iter().map(|hit| hit.target.as_str()).collect();
        assert_eq!(targets, ["/login", "/side", "/second", "/notes/7?q=a%20b", "/upload", "/graphql"]);
        let sent = ["authorization", "x-side", "x-from", "x-off"].map(|name| hits[3].header(name));
        assert_eq!(sent, [Some("Bearer from-login"), Some("ping 200"), Some("Save: one/two"), None]);
        assert_eq!((&*hits[3].text(), hits[4].header("authorization")), (r#"{"text":"hi","colour":"teal"}"#, None));
    }
}

#[tokio::test]
async fn a_postman_script_edits_the_query_and_waits_for_its_own_request() {
    let (api, workspace) = (Api::start().await, Workspace::new());
    let daemon = Daemon::start(&workspace).await;
    let before = "pm.request.url.query.remove('old');
        pm.request.url.query.upsert({ key: 'a', value: pm.request.url.query.get('a') + '&' });
        pm.request.url.addQueryParams('b=2');";
    let after = "const side = { url: 'http://API_HOST/side', auth: { type: 'basic', basic: { username: 'ann', password: 'pw' } } };
        pm.test('answered', (done) => pm.sendRequest(side, (error, res) => { pm.expect(res).to.be.ok; done(); }));
        pm.test('refused', (done) => setTimeout(() => done(new Error('late')), 1));";
    let event = |listen: &str, script: &str| json!({"listen": listen, "script": {"exec": aimed_at(&api, script)}});
    let events = [event("prerequest", before), event("test", after)];
    let source = json!({"item": [{"name": "a", "request": api.url("/a?old=1&a=1"), "event": events}]});
    let imported = daemon.call("bruno_import", json!({"source": source.to_string()})).await;
    assert_eq!(imported["warnings"], json!([]));

    let address = json!({"collection_path": imported["collection_path"], "item_pathname": "a.yml"});
    let run = daemon.call("bruno_run_request", address).await;
    let outcome = |test: &Value| json!([test["description"], test["error"]]).to_string();
    let mut outcomes: Vec<_> = run["tests"].as_array().unwrap().iter().map(outcome).collect();
    outcomes.sort();
    assert_eq!(outcomes, [r#"["answered",null]"#, r#"["refused","late"]"#]);
    let hits = api.hits();
    assert_eq!((&*hits[0].target, hits[1].header("authorization")), ("/a?a=1%26&b=2", Some("Basic YW5uOnB3")));
}

#[tokio::test]
async fn adding_to_a_collection_replaces_nothing_and_borrows_no_auth() {
    let api = Api::start().await;
    let root = "auth {\n  mode: bearer\n}\n\nauth:bearer {\n  token: ours\n}\n";
    let (request, environment) = (bru("GET", &api.url("/old")), "vars {\n  a: 1\n}\n");
    let workspace = Workspace::new().bru_collection("c").file("c/collection.bru", root);
    let workspace = workspace.file("c/GET a.bru", &request).file("c/environments/Local.bru", environment);
    let daemon = Daemon::start(&workspace).await;
    let add = |source: String| daemon.call("bruno_import", json!({"source": source, "collection_path": "c"}));

    let commands = add(format!("curl '{0}' ;\ncurl '{0}?b=%20' -d x", api.url("/a"))).await;
    assert_eq!(json!([commands["count"], commands["item_pathnames"]]), json!([2, ["GET a 2.bru", "POST a.bru"]]));
    let servers = json!([{"url": api.url(""), "description": "local"}]);
    let description =
        json!({"openapi": "3.1.0", "info": {"title": "T"}, "servers": servers, "paths": {"/t": {"get": {}}}});
    let imported = add(description.to_string()).await;
    assert_eq!((&imported["folder_path"], &imported["environments"]), (&json!("T"), &json!(["local 2"])));
    let exported = json!({"name": "Exported", "values": [{"key": "s", "value": "hush-hush", "type": "secret"}]});
    assert_eq!(add(exported.to_string()).await["environments"], json!(["Exported"]));
    assert!(!workspace.read("c/environments/Exported.bru").contains("hush"));
    let globals = json!({"name": "Globals", "values": [], "_postman_variable_scope": "globals"});
    assert_warns(&add(globals.to_string()).await, &["`pm.globals`"]);

    assert_eq!([workspace.read("c/collection.bru"), workspace.read("c/environments/Local.bru")], [root, environment]);
    assert_eq!(workspace.read("c/GET a.bru").as_bytes(), request.as_ref());
    daemon.call("bruno_run_collection", json!({"collection_path": "c", "environment_name": "local 2"})).await;
    let hits = api.hits();
    assert_eq!(hits.iter().map(|hit| hit.target.as_str()).collect::<Vec<_>>(), ["/t", "/old", "/a", "/a?b=%20"]);
    assert!(hits.iter().all(|hit| hit.header("authorization").is_none()));
}

#[tokio::test]
async fn what_a_format_cannot_hold_is_left_out_with_a_warning() {
    let workspace = Workspace::new();
    let daemon = Daemon::start(&workspace).await;
    let header = json!([{"key": "A", "value": "x\n'''\ny"}, {"key": "B", "value": "kept"}]);
    let odd = json!({"name": "con\n", "request": {"url": "http://h", "header": header, "auth": {"type": "hawk"}}});
    let source = json!({"info": {"name": "Odd"}, "item": [{"name": "../..", "item": [odd, odd]}]});
    let imported = daemon.call("bruno_import", json!({"source": source.to_string(), "format": "bru"})).await;
    assert_warns(&imported, &["a header is left out", "`hawk`"]);
    assert!(workspace.read("Odd/untitled/untitled 2.bru").contains("B: kept"));
}

#[tokio::test]
async fn a_failed_import_names_its_cause_and_leaves_nothing() {
    let workspace = Workspace::new().yml_collection("taken");
    let daemon = Daemon::start(&workspace).await;
    let too_large = format!("curl h/a; curl h/b -d '{}'", "\n.".repeat(3 << 20));
    for (arguments, code) in [
        (json!({}), "invalid_argument"),
        (json!({"source": "a: 1"}), "invalid_argument"),
        (json!({"source": "{\"openapi\": "}), "parse_error"),
        (json!({"source": "openapi: 3.0.0"}), "invalid_argument"),
        (json!({"source": SHOP, "kind": "postman"}), "invalid_argument"),
        (json!({"source": "curl h/a\ncurl 'h/b"}), "parse_error"),
        (json!({"source": "curl h", "name": "taken"}), "already_exists"),
        (json!({"source": "curl h", "location": ".."}), "outside_workspace"),
        (json!({"source_path": "../shop.yaml"}), "outside_workspace"),
        (json!({"source_path": "shop.yaml"}), "not_found"),
        (json!({"source": too_large}), "too_large"),
    ] {
        assert_eq!(daemon.error("bruno_import", arguments).await["code"], code);
    }
    // Beside the collection there is only the folder of the write lock.
    assert!(workspace.has(".bruno-headless"));
    assert_eq!(std::fs::read_dir(workspace.root()).unwrap().count(), 2);
}

#[tokio::test]
async fn an_import_that_could_reach_the_wrong_server_says_so() {
    let workspace = Workspace::new().yml_collection(".");
    let daemon = Daemon::start(&workspace).await;
    let api = |name: &str| {
        let servers = json!([{"url": format!("http://{name}.test"), "description": name}]);
        json!({"openapi": "3.1.0", "info": {"title": name}, "servers": servers, "paths": {"/a": {"get": {}}}})
            .to_string()
    };
    let first = daemon.call("bruno_import", json!({"source": api("shop"), "collection_path": "."})).await;
    assert_eq!(first["warnings"], json!([]));
    let second = daemon.call("bruno_import", json!({"source": api("billing"), "collection_path": "."})).await;
    assert_warns(&second, &["run the new requests with the environment `billing`"]);
    let nested = daemon.call("bruno_import", json!({"source": api("stock")})).await;
    assert_warns(&nested, &["`stock` lies inside the collection `.`"]);
}
