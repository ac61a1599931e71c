//! The warnings and messages that explain why a run may not have done what it seems to.

use super::*;

#[tokio::test]
async fn graphql_errors_are_quoted_but_those_of_other_responses_are_not() {
    let errors = json_route(r#"{"errors": [{"message": "no field nick"}, {"message": "no type Pet"}]}"#);
    let api = Api::with(Router::new().route("/bad", errors).route("/good", json_route(r#"{"errors": []}"#))).await;
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/bad.bru", bru("POST", &api.url("/bad")).named("bad", 1).body("graphql", "{ nick }"))
        .file("c/good.bru", bru("POST", &api.url("/good")).named("good", 2).body("graphql", "{ name }"))
        .file("c/rest.bru", bru("GET", &api.url("/bad")).named("rest", 3));
    let run = call(&Daemon::start(&workspace).await, "run_collection", json!({"detail": "full"})).await;
    let warning = "the GraphQL response has 2 errors, of which the first is: no field nick";
    assert_eq!((&run["status"], column(&run["results"], "warnings")), (&json!("passed"), json!([[warning], [], []])));
}

#[tokio::test]
async fn a_variable_that_hides_the_environments_is_warned_of_and_traced_to_its_file() {
    let api = Api::start().await;
    let request = bru("GET", &api.url("/{{region}}/{{zone}}/{{process.env.TIER}}"));
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/.env", "TIER=gold\n")
        .file("c/collection.bru", "vars:pre-request {\n  region: east\n}\n")
        .file("c/environments/dev.bru", "vars {\n  region: north\n  zone: one\n}\n")
        .file("c/f/folder.bru", "meta {\n  name: f\n}\n\nvars:pre-request {\n  region: south\n  zone: one\n}\n")
        .file("c/f/r.bru", &request)
        .file("c/top.bru", &request);
    let daemon = Daemon::start(&workspace).await;
    let of = |path| json!({"item_pathname": path, "environment_name": "dev"});

    let warning = "the variable `region` of `c/f/folder.bru` hides that of the environment `dev`";
    assert_eq!(call(&daemon, "run_request", of("f/r.bru")).await["warnings"], json!([warning]));
    assert_eq!(call(&daemon, "run_request", of("top.bru")).await["warnings"], json!([]));

    let inner = call(&daemon, "prepare_request", of("f/r.bru")).await;
    let region = json!({"value": "south", "source": "folder", "file": "c/f/folder.bru", "overrides": ["environment", "collection"]});
    assert_eq!((&inner["variables"]["region"], &inner["warnings"]), (&region, &json!([warning])));
    let top = call(&daemon, "prepare_request", of("top.bru")).await;
    assert_eq!(
        top["variables"]["zone"],
        json!({"value": "one", "source": "environment", "file": "c/environments/dev.bru"})
    );
    assert_eq!(top["variables"]["process.env.TIER"]["file"], "c/.env");
}

#[tokio::test]
async fn an_unresolved_variable_names_the_file_that_sets_it() {
    let api = Api::start().await;
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/auth/login.bru", bru("GET", &api.url("/")).block("vars:post-response", "user: res.body\n~off: 1"))
        .file(
            "c/auth/folder.bru",
            "meta {\n  name: auth\n}\n\ntests {\n  bru.setVar('user', 1); bru.setVar('at', 1);\n}\n",
        )
        .file(
            "c/renew.bru",
            bru("GET", &api.url("/")).block("tests", "bru.setEnvVar('pin', 1); // bru.setVar('off', 1)"),
        )
        .file("c/me.bru", bru("GET", &api.url("/{{user.id}}/{{off}}/{{pin}}/{{at}}")));
    let daemon = Daemon::start(&workspace).await;
    let warning = "unresolved, and left as written: {{user.id}}, {{off}}, {{pin}}, {{at}}; \
                   `auth/login.bru` sets {{user.id}}; `renew.bru` sets {{pin}}; `auth/folder.bru` sets {{at}}";
    for tool in ["run_request", "prepare_request"] {
        assert_eq!(call(&daemon, tool, json!({"item_pathname": "me.bru"})).await["warnings"][0], warning, "{tool}");
    }
}

#[tokio::test]
async fn a_schema_failure_reads_as_pointers_and_messages() {
    let api = Api::with(Router::new().route("/", json_route(r#"{"items": [{"id": "7"}], "extra": 1}"#))).await;
    let schema = json!({
        "additionalProperties": false,
        "properties": {"items": {"items": {"properties": {"id": {"type": "integer"}}}}},
    });
    let test = format!("test('t', () => expect(res.body).to.have.jsonSchema({schema}));");
    let workspace =
        Workspace::new().bru_collection("c").file("c/r.bru", bru("GET", &api.url("/")).block("tests", &test));
    let run = call(&Daemon::start(&workspace).await, "run_request", json!({"item_pathname": "r.bru"})).await;
    let message = run["tests"][0]["error"].as_str().unwrap();
    let errors = r#"/: must NOT have additional properties ("extra"); /items/0/id: must be integer"#;
    assert_eq!(message.split_once("to match JSON schema: ").map(|(_, rest)| rest), Some(errors), "{message}");
}

#[tokio::test]
async fn a_variable_that_a_module_sets_names_the_request_that_requires_it() {
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/lib/auth.js", "require('./keep');")
        .file("c/lib/keep.js", "bru.setVar('token', 1);")
        .file("c/login.bru", bru("GET", "http://127.0.0.1").block("tests", "require('./lib/auth');"))
        .file("c/me.bru", bru("GET", "http://127.0.0.1/{{token}}"));
    let prepared = call(&Daemon::start(&workspace).await, "prepare_request", json!({"item_pathname": "me.bru"})).await;
    assert_eq!(prepared["warnings"][0], "unresolved, and left as written: {{token}}; `login.bru` sets {{token}}");
}
