//! Collection runs: their order, their flow, their data, and their reports.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::routing::get;
use quick_xml::events::Event;
use rmcp::model::ReadResourceRequestParams;
use tokio::sync::{Barrier, Notify};

use crate::support::*;

/// A collection with a request for each path and pre-request script. It is named after its file, and asks for its path.
fn collection(api: &Api, requests: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::new().bru_collection("c");
    for (seq, (path, script)) in (1..).zip(requests) {
        let request = bru("GET", &api.url(&format!("/{path}"))).named(path.rsplit('/').next().unwrap(), seq);
        workspace.write(&format!("c/{path}.bru"), request.block("script:pre-request", &format!("{script};")));
    }
    workspace
}

async fn run(daemon: &Daemon, mut arguments: Value) -> Value {
    arguments["collection_path"] = "c".into();
    arguments.as_object_mut().unwrap().entry("detail").or_insert("full".into());
    daemon.call("bruno_run_collection", arguments).await
}

/// Such as `a:passed b:skipped`.
fn outcomes(run: &Value) -> String {
    let outcome =
        |result: &Value| format!("{}:{}", result["name"].as_str().unwrap(), result["status"].as_str().unwrap());
    run["results"].as_array().unwrap().iter().map(outcome).collect::<Vec<_>>().join(" ")
}

fn targets(api: &Api) -> Vec<String> {
    api.hits().into_iter().map(|hit| hit.target).collect()
}

const FAILS: &str = "test('no', () => expect(1).to.equal(2))";

#[tokio::test]
async fn scripts_skip_jump_and_stop() {
    let api = Api::start().await;
    let again = "bru.setVar('n', (bru.getVar('n') ?? 0) + 1); if (bru.getVar('n') < 2) bru.setNextRequest('b')";
    let requests = [
        ("a", "bru.runner.skipRequest()"),
        ("b", again),
        ("c", "bru.setNextRequest('e')"),
        ("d", ""),
        ("e", "bru.setNextRequest('ff')"),
        ("f", "bru.runner.stopExecution()"),
        ("g", ""),
    ];
    let workspace = collection(&api, &requests);
    let result = run(&Daemon::start(&workspace).await, json!({"iterations": 2})).await;
    assert_eq!(outcomes(&result), "a:skipped b:passed b:passed c:passed e:passed f:passed g:skipped");
    assert_eq!(targets(&api), ["/b", "/b", "/c", "/e", "/f"]);
    assert!(result["results"][4]["warnings"][0].as_str().unwrap().contains("`ff`, which is not in this run"));
}

#[tokio::test]
async fn filters_bail_and_detail_choose_what_runs_and_what_is_shown() {
    let api = Api::start().await;
    let workspace = collection(&api, &[("f/a", "// test('not one')"), ("b", FAILS), ("c", "test('yes', () => {})")])
        .file("c/f/folder.bru", "meta {\n  name: f\n  tags: [\n    smoke\n  ]\n}\n");
    let daemon = Daemon::start(&workspace).await;
    for (arguments, status, expected) in [
        (json!({}), "failed", "a:passed b:failed c:passed"),
        (json!({"detail": "failures"}), "failed", "b:failed"),
        (json!({"detail": "summary"}), "failed", ""),
        (json!({"bail": true, "iterations": 3}), "failed", "a:passed b:failed c:skipped"),
        (json!({"paths": ["c.bru", "f"]}), "passed", "c:passed a:passed"),
        (json!({"tags": ["smoke"]}), "passed", "a:passed"),
        (json!({"exclude_tags": ["smoke"]}), "failed", "b:failed c:passed"),
        (json!({"tests_only": true}), "failed", "b:failed c:passed"),
        (json!({"tags": ["none"]}), "error", ""),
    ] {
        let result = run(&daemon, arguments.clone()).await;
        assert_eq!((result["status"].as_str().unwrap(), outcomes(&result).as_str()), (status, expected), "{arguments}");
    }
}

#[tokio::test]
async fn a_broken_run_is_never_green() {
    let api = Api::start().await;
    let workspace = collection(&api, &[("good/a", ""), ("skips", "bru.runner.skipRequest()")])
        .file("c/good/broken.bru", "meta {\n");
    let daemon = Daemon::start(&workspace).await;
    let broken = run(&daemon, json!({"paths": ["good"]})).await;
    assert_eq!(
        json!([broken["status"], broken["summary"]["passed"], broken["parse_failures"][0]["file"]]),
        json!(["failed", 1, "c/good/broken.bru"])
    );
    assert_eq!(run(&daemon, json!({"paths": ["skips.bru"]})).await["status"], "skipped");
    let refused =
        daemon.error("bruno_run_collection", json!({"collection_path": "c", "iterations": 1_000_000_000})).await;
    assert_eq!(refused["code"], "too_large");
}

#[tokio::test]
async fn each_row_of_data_is_an_iteration() {
    let api = Api::start().await;
    let request = bru("GET", &api.url("/{{name}}/{{n}}"))
        .block("script:pre-request", "bru.setVar('n', bru.runner.iterationIndex)");
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/r.bru", request)
        .file("c/rows.CSV", "\u{feff}name;other\r\nann;1\r\n;\r\nbo;2\r\n")
        .file("c/rows.json", r#"[{"name": "ann"}, {"name": "bo"}]"#)
        .file("c/titled.csv", "Users\nname,other\nann,1\n");
    let daemon = Daemon::start(&workspace).await;
    for arguments in [
        json!({"data": [{"name": "ann"}, {"name": "bo"}]}),
        json!({"data_file": "rows.CSV"}),
        json!({"data_file": "rows.json", "iterations": 5}),
    ] {
        assert_eq!(run(&daemon, arguments).await["results"][1]["iteration"], 1);
        assert_eq!(targets(&api), ["/ann/0", "/bo/1"]);
    }
    let error = daemon.error("bruno_run_collection", json!({"collection_path": "c", "data_file": "titled.csv"})).await;
    assert_eq!(json!([error["code"], error["file"], error["line"]]), json!(["parse_error", "c/titled.csv", 2]));
}

#[tokio::test]
async fn parallel_folders_overlap_and_share_nothing() {
    // Neither first request is answered until both have come.
    let both = Arc::new(Barrier::new(2));
    let meet = get(async move || {
        both.wait().await;
        [("set-cookie", format!("id={}; Path=/", rand::random::<u32>()))]
    });
    let api = Api::with(Router::new().route("/{folder}/first", meet)).await;
    let report = "req.setHeader('x', bru.getVar('lane'))";
    let requests = [
        ("x/first", "bru.setVar('lane', 'x')"),
        ("x/second", report),
        ("y/first", "bru.setVar('lane', 'y')"),
        ("y/second", report),
    ];
    let workspace = collection(&api, &requests);
    let result = run(&Daemon::start(&workspace).await, json!({"parallel": true})).await;
    let [x, y] = [1, 3].map(|index| &result["results"][index]["response"]["body"]["headers"]);
    assert_eq!([&x["x"], &y["x"]], ["x", "y"]);
    assert!(x["cookie"].is_string() && y["cookie"].is_string() && x["cookie"] != y["cookie"]);
}

#[tokio::test]
async fn a_request_is_retried_until_it_passes_and_cookies_can_be_left_out() {
    let count = Arc::new(AtomicUsize::new(0));
    let job = get(async move || ([("set-cookie", "a=1")], (count.fetch_add(1, Ordering::Relaxed) + 1).to_string()));
    let api = Api::with(Router::new().route("/job", job)).await;
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/r.bru", bru("GET", &api.url("/job")).block("assert", "res.body: eq 5"));
    let daemon = Daemon::start(&workspace).await;
    for (retries, status, attempts) in [(1, "failed", 2), (9, "passed", 3)] {
        let result = run(&daemon, json!({"retries": retries, "retry_delay_ms": 1, "cookie_jar": false})).await;
        assert_eq!(json!([result["status"], result["results"][0]["attempts"]]), json!([status, attempts]));
    }
    assert!(api.hits().iter().all(|hit| hit.header("cookie").is_none()));
}

#[tokio::test]
async fn after_a_cancel_nothing_more_is_sent() {
    let arrived = Arc::new(Notify::new());
    let signal = arrived.clone();
    let never = get(async move || {
        signal.notify_one();
        std::future::pending::<()>().await
    });
    let api = Api::with(Router::new().route("/b", never)).await;
    let workspace = collection(&api, &[("a", ""), ("b", ""), ("c", "")]);
    let daemon = Daemon::start(&workspace).await;
    run(&daemon, json!({"run_id": "r", "wait_mode": "start", "retries": 3})).await;
    arrived.notified().await;
    assert_eq!(daemon.call("bruno_cancel_run", json!({"run_id": "r"})).await["status"], "cancelled");
    assert_eq!(
        outcomes(&daemon.call("bruno_get_request_run", json!({"run_id": "r"})).await),
        "a:passed b:cancelled c:skipped"
    );
    assert_eq!(targets(&api), ["/a", "/b"]);
    assert!(
        daemon
            .get("/runs/r/report.xml")
            .await
            .text()
            .await
            .unwrap()
            .contains(r#"<error message="the run was cancelled""#)
    );
}

#[tokio::test]
async fn a_long_run_is_cut_with_failures_first_and_is_a_resource() {
    let api = Api::start().await;
    let workspace = collection(&api, &[("warns", "req.setHeader('x', '{{nope}}')"), ("fails", FAILS)]);
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_MAX_REPLY_BYTES", "8192")]).await;
    let first = run(&daemon, json!({"run_id": "r", "iterations": 20, "detail": "failures"})).await;
    assert_eq!(first["results"][0]["run_id"], "r");
    let (mut page, mut indexes) = (first.clone(), Vec::new());
    loop {
        assert!(page.to_string().len() <= 8192);
        indexes.extend(page["results"].as_array().unwrap().iter().map(|result| result["index"].as_u64().unwrap()));
        let Some(offset) = page["next_offset"].as_u64() else { break };
        page = daemon.call("bruno_get_request_run", json!({"run_id": "r", "offset": offset})).await;
    }
    assert_eq!(indexes, (1..40).step_by(2).chain((0..40).step_by(2)).collect::<Vec<_>>());
    let picked = daemon.call("bruno_get_request_run", json!({"run_id": "r", "index": 3, "query": "$.target"})).await;
    assert_eq!(picked["matches"], json!(["/fails"]));

    let uri = &daemon.client.list_all_resources().await.unwrap()[0].uri;
    assert_eq!(uri, "bruno://request-run/r");
    let resource = json!(daemon.client.read_resource(ReadResourceRequestParams::new(uri)).await.unwrap());
    assert_eq!(resource["contents"][0]["text"], first.to_string());
    let too_large = daemon.error("bruno_get_request_run", json!({"run_id": "r", "report": "html"})).await;
    assert!(too_large["code"] == "too_large" && too_large["hint"].as_str().unwrap().contains("/runs/r/report.html"));
}

#[tokio::test]
async fn reports_hold_every_finding_and_keep_text_as_text() {
    let api = Api::start().await;
    let hostile = r#"test('</title>"]]><script>\u0001', () => { throw new Error('<img src=x>') })"#;
    let workspace = collection(
        &api,
        &[("plain", ""), ("hostile", hostile), ("throws", "nope()"), ("skips", "bru.runner.skipRequest()")],
    )
    .file("c/broken.bru", "meta {\n");
    let daemon = Daemon::start(&workspace).await;
    let result = run(&daemon, json!({"run_id": "r", "save_reports": ["junit", "html", "json"]})).await;
    let [xml, html, document] = [0, 1, 2].map(|index| workspace.read(result["report_paths"][index].as_str().unwrap()));

    assert!(xml.contains(r#"<testsuites name="c" tests="5" failures="1" errors="2" skipped="1""#), "{xml}");
    let mut reader = quick_xml::Reader::from_str(&xml);
    let mut cases = 0;
    while let Some(event) = Some(reader.read_event().unwrap()).filter(|event| *event != Event::Eof) {
        cases += usize::from(matches!(event, Event::Start(tag) | Event::Empty(tag) if tag.starts_with("testcase ")));
    }
    assert_eq!(cases, 5);
    for report in [&xml, &html] {
        assert!(report.contains("&lt;img src=x&gt;") && !report.contains("<script") && !report.contains("<img"));
    }
    assert!(!xml.contains('\u{1}') && html.find("Failures by cause (2)").unwrap() < html.find("plain.bru").unwrap());
    assert_eq!(serde_json::from_str::<Value>(&document).unwrap()["summary"], result["summary"]);

    assert_eq!(daemon.get("/runs/r/report.html").await.text().await.unwrap(), html);
    assert_eq!(http_client().get(daemon.url("/runs/r/report.html")).send().await.unwrap().status(), 401);
    let reader = Daemon::start_with(&workspace, &[("BRUNO_READ_ONLY", "true")]).await;
    for (name, value) in [("save_reports", json!(["html"])), ("persist_variables", json!(true))] {
        assert_eq!(
            reader.error("bruno_run_collection", json!({"collection_path": "c", name: value})).await["code"],
            "read_only"
        );
    }
}

#[tokio::test]
async fn variables_are_saved_only_when_that_is_asked() {
    let asks = get(async || r#"{"next": "{{process.env.HOME}}"}"#);
    let api = Api::with(Router::new().route("/", asks)).await;
    let script = "bru.setEnvVar('a', 'new'); bru.setEnvVar('count', 2); bru.deleteEnvVar('gone'); bru.setEnvVar('key', 'top-secret');
        bru.setEnvVar('next', res.body.next); bru.setCollectionVar('shared', 'x'); bru.setVar('runtime', 1)";
    let environment = "vars {\n  a: old\n  gone: 1\n  ~off: 1\n}\nvars:secret [\n  key\n]\n";
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/environments/dev.bru", environment)
        .file("c/r.bru", bru("GET", &api.url("/")).block("script:post-response", script));
    let daemon = Daemon::start(&workspace).await;
    run(&daemon, json!({"environment_name": "dev"})).await;
    assert_eq!(workspace.read("c/environments/dev.bru"), environment);

    let result = run(&daemon, json!({"environment_name": "dev", "persist_variables": true})).await;
    let saved = "vars {\n  a: new\n  ~off: 1\n  @number\n  count: 2\n}\nvars:secret [\n  key\n]\n";
    assert_eq!(workspace.read("c/environments/dev.bru"), saved);
    assert_eq!(workspace.read("c/collection.bru"), "vars:pre-request {\n  shared: x\n}\n");
    assert!(result["warnings"].to_string().contains("`next` was not saved"), "{result}");
}

#[tokio::test]
async fn a_request_that_stops_the_run_is_not_retried() {
    let api = Api::start().await;
    let workspace = collection(&api, &[("a", &format!("{FAILS}; bru.runner.stopExecution()")), ("b", "")]);
    let result = run(&Daemon::start(&workspace).await, json!({"retries": 3})).await;
    assert_eq!((outcomes(&result), targets(&api)), ("a:failed b:skipped".to_owned(), vec!["/a".to_owned()]));
}

#[tokio::test]
async fn a_value_that_its_file_cannot_take_stays_in_the_context() {
    let api = Api::start().await;
    let map = "name: team\nvariables:\n  city: Oslo\n";
    let workspace = Workspace::new()
        .file("environments/team.yml", map)
        .bru_collection("c")
        .file("c/set.bru", bru("GET", &api.url("/set")).block("tests", r#"bru.setGlobalEnvVar("id", "7");"#))
        .file("c/use.bru", bru("GET", &api.url("/{{id}}")));
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_GLOBAL_ENVIRONMENT", "team")]).await;
    for request in ["set.bru", "use.bru"] {
        let arguments = json!({"collection_path": "c", "item_pathname": request, "persist_variables": true});
        daemon.call("bruno_run_request", arguments).await;
    }
    assert_eq!(Vec::from_iter(api.hits().into_iter().map(|hit| hit.target)), ["/set", "/7"]);
    assert_eq!(workspace.read("environments/team.yml"), map);
}
