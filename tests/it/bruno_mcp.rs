//! The toolset that stands in for the Node `bruno-mcp` server.

use crate::support::*;

async fn start(workspace: &Workspace) -> Daemon {
    Daemon::start_with(workspace, &[("BRUNO_TOOLSETS", "bruno-mcp"), ("BRUNO_SSRF_ALLOWLIST", "127.0.0.1")]).await
}

#[tokio::test]
async fn what_its_tools_build_runs_in_both_formats() {
    let (api, workspace) = (Api::start().await, Workspace::new());
    let daemon = start(&workspace).await;
    assert_eq!(daemon.tool_names().await.len(), 15);
    for format in ["yaml", "bru"] {
        let new = json!({"name": format, "outputPath": "all", "format": format, "baseUrl": api.url(""), "description": "Mine"});
        let path = daemon.call("create_collection", new).await["path"].clone();
        assert!(
            workspace.read(&format!("all/{format}/README.md")).contains("Mine")
                && workspace.has(&format!("all/{format}/environments"))
        );
        for variables in [json!({"old": "1"}), json!({"who": "env", "spare": 1})] {
            daemon
                .call("create_environment", json!({"collectionPath": path, "name": "dev", "variables": variables}))
                .await;
        }
        daemon
            .call("update_environment", json!({"collectionPath": path, "name": "dev", "variables": {"more": "2"}}))
            .await;
        let variable = |name: &str| json!({"collectionPath": path, "environment": "dev", "name": name});
        daemon.call("remove_environment_variable", variable("spare")).await;
        let mut secret = variable("key");
        (secret["value"], secret["secret"]) = ("never-on-disk".into(), true.into());
        let file = daemon.call("set_environment_variable", secret).await["path"].clone();
        assert!(!workspace.read(file.as_str().unwrap()).contains("never-on-disk"));

        let request = json!({
            "collectionPath": path, "folder": "f", "name": "Send", "method": "POST", "url": "{{baseUrl}}/old?a=1",
            "headers": {"X-A": "1", "X-B": "{{who}}"}, "query": {"b": 2}, "body": {"type": "form-urlencoded", "content": "k=a+b"},
            "auth": {"type": "api-key", "config": {"key": "k", "value": "{{key}}", "in": "query"}},
            "scripts": {"before-request": "req.setHeader('x-s', 's')", "tests": "test('one', () => {});"},
        });
        let file = daemon.call("create_request", request).await["path"].clone();
        daemon
            .call(
                "modify_request",
                json!({"filePath": file, "url": "{{baseUrl}}/new?a=1&c=0", "query": {"c": 3}, "headers": {"x-a": "2"}}),
            )
            .await;
        daemon.call("add_test_script", json!({"bruFilePath": file, "scriptType": "tests", "script": "test('two', () => expect(1).to.equal(2));"})).await;
        let nothing = daemon.call("remove_script", json!({"bruFilePath": file, "scriptType": "after-response"})).await;
        assert!(nothing["message"].as_str().unwrap().contains("nothing"));

        let folder = format!("{}/f", path.as_str().unwrap());
        let run = daemon
            .call(
                "run_collection",
                json!({"collectionPath": folder, "environment": "dev", "variables": {"who": "caller"}}),
            )
            .await;
        let hit = api.only_hit();
        assert_eq!((hit.target.as_str(), hit.text().as_str()), ("/new?a=1&c=3&k=never-on-disk", "k=a+b"));
        assert_eq!(["x-a", "x-b", "x-s"].map(|name| hit.header(name).unwrap()), ["2", "caller", "s"]);
        let tests = json!([{"description": "one", "status": "pass"}, {"description": "two", "status": "fail", "error": "expected 1 to equal 2"}]);
        assert_eq!(
            json!([run["summary"]["failed"], run["results"][0]["status"], run["results"][0]["tests"]]),
            json!([1, 200, tests])
        );

        assert_eq!(
            daemon.error("delete_request", json!({"filePath": file, "confirm": false})).await["code"],
            "invalid_argument"
        );
        daemon.call("delete_request", json!({"filePath": file, "confirm": true})).await;
        daemon
            .call(
                "create_crud_requests",
                json!({"collectionPath": path, "entityName": "Users", "baseUrl": "{{baseUrl}}"}),
            )
            .await;
        let requests =
            ["B", "A"].map(|name| json!({"name": name, "method": "GET", "url": "{{baseUrl}}", "query": {"n": 1.5}}));
        let suite = json!({"collectionPath": path, "suiteName": "Flow", "requests": requests, "dependencies": [{"from": "A", "to": "B"}]});
        daemon.call("create_test_suite", suite).await;
        let stats = daemon.call("get_collection_stats", json!({"collectionPath": path})).await;
        assert_eq!(stats["totalRequests"], 7);
        assert_eq!(stats["environmentDetails"], json!([{"name": "dev", "variables": ["who", "more", "key"]}]));
        assert_eq!(
            stats["requests"][0],
            json!({"name": "A", "method": "GET", "seq": 1, "folder": "Flow", "hasTests": false})
        );
    }
    let listed = daemon.call("list_collections", json!({})).await;
    assert_eq!(json!([listed["collections"][0]["name"], listed["collections"][1]["exists"]]), json!(["bru", true]));
}

#[tokio::test]
async fn a_folder_in_no_collection_is_a_yaml_one_and_nothing_outside_is_reached() {
    let api = Api::start().await;
    let workspace = Workspace::new().file("loose/a.yaml", yml("GET", &api.url("/a"))).file("loose/notes.yml", "a: 1\n");
    let daemon = start(&workspace).await;
    daemon
        .call(
            "create_request",
            json!({"collectionPath": "loose", "name": "b", "method": "GET", "url": "http://127.0.0.1:1"}),
        )
        .await;
    let run = daemon.call("run_collection", json!({"collectionPath": "loose", "includeResponseBody": false})).await;
    let [answered, refused] = [&run["results"][0], &run["results"][1]];
    assert_eq!(
        json!([answered["status"], answered["response_body"], refused["status"], refused["error"].is_string()]),
        json!([200, null, 0, true])
    );
    assert!(run["warnings"][0].as_str().unwrap().contains("a.yaml"));

    daemon.error("delete_request", json!({"filePath": "loose/notes.yml", "confirm": true})).await;
    assert!(workspace.has("loose/notes.yml") && !workspace.has("loose/opencollection.yml"));
    assert_eq!(daemon.error("run_collection", json!({"collectionPath": ".."})).await["code"], "outside_workspace");
}

#[tokio::test]
async fn a_suite_is_made_in_the_folder_that_is_named() {
    let workspace = Workspace::new().yml_collection("c").file("c/f/a.yml", yml("GET", "{{baseUrl}}"));
    let daemon = start(&workspace).await;
    let requests = json!([{"name": "A", "method": "GET", "url": "{{baseUrl}}"}]);
    daemon.call("create_test_suite", json!({"collectionPath": "c/f", "suiteName": "Flow", "requests": requests})).await;
    assert!(workspace.has("c/f/Flow/A.yml"));
}

#[tokio::test]
async fn a_query_value_arrives_whole_and_a_skipped_request_says_so() {
    let (api, workspace) = (Api::start().await, Workspace::new().yml_collection("c"));
    let daemon = start(&workspace).await;
    for (name, script) in [("sent", ""), ("skipped", "bru.runner.skipRequest();")] {
        let request = json!({
            "collectionPath": "c", "name": name, "method": "GET", "url": api.url("/find"),
            "query": {"q": "R&D #1+"}, "scripts": {"pre-request": script},
        });
        daemon.call("create_request", request).await;
    }
    let run = daemon.call("run_collection", json!({"collectionPath": "c"})).await;
    assert_eq!(api.only_hit().target, "/find?q=R%26D%20%231%2B");
    assert_eq!(run["results"][1]["warnings"], json!(["the request was skipped"]));
}
