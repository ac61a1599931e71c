//! Violations and coverage in replies, in reports and on the console.

use super::*;
use crate::cli::{exits, read_json};

const VIOLATION: &str = r#"/weight: "<heavy>" is not an integer"#;
const WITHOUT_VALUE: &str = "/weight: the value is not an integer";
const ALL_REPORTS: &str = "--reporter-json r.json --reporter-junit r.xml --reporter-html r.html";

async fn report(daemon: &Daemon, run: &Value, kind: &str) -> String {
    let reply = daemon.call("bruno_get_request_run", json!({"run_id": run["run_id"], "report": kind})).await;
    reply["report"].as_str().map_or_else(|| reply["report"].to_string(), str::to_owned)
}

/// Returns the text of a page or of XML as a reader sees it, after checking that the server's `<heavy>` is no markup.
fn shown(markup: &str) -> String {
    assert!(!markup.contains("<heavy>"), "{markup}");
    html_escape::decode_html_entities(markup).into_owned()
}

#[tokio::test]
async fn every_detail_has_the_counts_and_the_coverage() {
    let (_api, workspace) = pet_shop().await;
    let daemon = Daemon::start(&workspace).await;
    let coverage = json!({
        "operations": {"total": 2, "covered": 1},
        "statuses": {"total": 4, "covered": 1},
        "missing": [
            {"operation": "DELETE /pets/{id}", "called": false, "statuses": ["204", "404"]},
            {"operation": "GET /pets/{id}", "called": true, "statuses": ["4XX"]},
        ],
    });
    for detail in ["summary", "brief", "failures", "full"] {
        let reply = run(&daemon, json!({"detail": detail, "iterations": 2})).await;
        assert_eq!((&reply["status"], &reply["summary"]["failed"]), (&json!("failed"), &json!(2)), "{detail}");
        assert_eq!(reply["summary"]["contract"], json!({"checked": 4, "violated": 2}), "{detail}");
        assert_eq!(reply["coverage"], coverage, "{detail}");
    }
    let brief = run(&daemon, json!({"detail": "brief"})).await;
    assert_eq!(brief["failures"][0]["message"], WITHOUT_VALUE);
    let unmatched = run(&daemon, json!({"paths": ["stray.bru"]})).await;
    assert_eq!(unmatched["summary"]["contract"], json!({"checked": 0, "violated": 0}));
    assert_eq!(warnings(&unmatched), ["no request matched an operation of the description, so nothing was checked"]);

    let plain = daemon.call("bruno_run_collection", json!({"collection_path": "c", "detail": "full"})).await;
    assert!(plain["status"] == "passed" && !plain.to_string().contains("contract") && plain.get("coverage").is_none());
    let comparison =
        daemon.call("bruno_compare_runs", json!({"before": plain["run_id"], "after": brief["run_id"]})).await;
    assert_eq!(comparison["differences"][0]["failure"], WITHOUT_VALUE);
}

#[tokio::test]
async fn missing_operations_are_cut_to_fit_a_reply_and_can_be_paged() {
    let (_api, workspace) = pet_shop().await;
    let mut description = pet_description("integer");
    for number in 0..2000 {
        description["paths"][format!("/things/{number}")] = json!({"get": {"responses": {"200": {}}}});
    }
    workspace.write("c/api.json", description.to_string());
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_MAX_REPLY_BYTES", "16000")]).await;
    let reply = run(&daemon, json!({"detail": "failures"})).await;
    let listed = reply["coverage"]["missing"].as_array().unwrap().len();
    assert!(listed > 0 && reply.to_string().len() <= 16_000 && reply["results"][0]["name"] == "bad", "{reply}");
    assert_eq!(
        (&reply["omitted"]["coverage"], &reply["coverage"]["operations"]["total"]),
        (&json!(2002 - listed), &json!(2002))
    );

    let last = json!({"run_id": reply["run_id"], "part": "coverage", "offset": 2001});
    let page = daemon.call("bruno_get_request_run", last).await;
    assert_eq!(page["missing"], json!([{"operation": "GET /pets/{id}", "called": true, "statuses": ["4XX"]}]));
}

#[tokio::test]
async fn violations_under_very_long_keys_fit_a_reply() {
    let body = Value::from_iter((0..20).map(|number| (format!("{number}{}", "k".repeat(20_000)), 1)));
    let api = Api::with(Router::new().route("/map", any(async move || axum::Json(body)))).await;
    let schema = content("application/json", json!({"additionalProperties": false}));
    let workspace = Workspace::new()
        .yml_collection("c")
        .file("c/map.yml", yml("GET", &api.url("/map")))
        .file("c/api.json", describe("3.1.0", json!({"/map": {"get": {"responses": {"200": schema}}}})).to_string());
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_MAX_REPLY_BYTES", "16000")]).await;
    let reply = run(&daemon, json!({})).await;
    assert!(reply.to_string().len() <= 16_000 && reply["results"][0]["omitted"]["contract"].as_u64() > Some(0));

    let last = json!({"run_id": reply["run_id"], "index": 0, "part": "contract", "offset": 19});
    let page = daemon.call("bruno_get_request_run", last).await;
    assert_eq!(page["violations"][0]["pointer"], format!("/19{}…", "k".repeat(997)));
}

#[tokio::test]
async fn the_reports_of_a_tool_show_violations_and_coverage() {
    let (_api, workspace) = pet_shop().await;
    let daemon = Daemon::start(&workspace).await;
    let reply = run(&daemon, json!({})).await;

    let json: Value = serde_json::from_str(&report(&daemon, &reply, "json").await).unwrap();
    assert_eq!(
        (&json["coverage"], &json["results"][1]["contract"]),
        (&reply["coverage"], &reply["results"][1]["contract"])
    );
    let junit = shown(&report(&daemon, &reply, "junit").await);
    assert!(junit.contains(VIOLATION) && junit.contains(r#"tests="5" failures="1""#), "{junit}");
    assert_eq!(junit.matches(r#"<testcase name="conforms to GET /pets/{id}""#).count(), 2);
    let html = shown(&report(&daemon, &reply, "html").await);
    let table = html.split_once("<table").unwrap().1.split_once("</table>").unwrap().0;
    assert!(html.contains(VIOLATION) && table.contains("DELETE /pets/{id}") && table.contains(">200<"), "{html}");
}

#[tokio::test]
async fn the_console_and_its_reports_show_violations_and_coverage() {
    let (_api, workspace) = pet_shop().await;
    let console = exits(1, &workspace, "c", &format!("run --openapi api.json {ALL_REPORTS}")).await.stdout;
    assert_eq!(console.matches(VIOLATION).count(), 2, "{console}");
    let counts = "2 contract checks: 1 passed, 1 failed\n1 request not checked against the description\n\
        1 of 2 operations covered\n1 of 4 statuses covered\n";
    assert!(console.contains(counts), "{console}");

    let json = &read_json(&workspace, "c/r.json")[0];
    let test = &json["results"][1]["testResults"][0];
    assert_eq!(
        [&test["description"], &test["status"], &test["error"]],
        ["conforms to GET /pets/{id}", "fail", VIOLATION]
    );
    assert_eq!(json["results"][1]["contract"]["violations"][0]["pointer"], "/weight");
    assert_eq!([&json["summary"]["failedRequests"], &json["summary"]["passedRequests"]], [1, 2]);
    assert_eq!(json["coverage"]["operations"], json!({"total": 2, "covered": 1}));
    let junit = shown(&workspace.read("c/r.xml"));
    assert!(junit.contains(VIOLATION) && junit.matches("conforms to GET /pets/{id}").count() == 2, "{junit}");
    let html = shown(&workspace.read("c/r.html"));
    assert!(html.contains(VIOLATION) && html.contains("DELETE /pets/{id}"), "{html}");

    exits(1, &workspace, "c", &format!("run --openapi api.json --reporter-skip-response-body {ALL_REPORTS}")).await;
    for file in ["c/r.json", "c/r.xml", "c/r.html"] {
        let text = shown(&workspace.read(file));
        assert!(text.contains(WITHOUT_VALUE) && !text.contains("heavy"), "{text}");
    }
}

#[tokio::test]
async fn a_secret_is_masked_in_messages_and_pointers() {
    const SECRET: &str = "s3cr/et~\"k3y";
    let body =
        json!({"short": SECRET, "long": format!("{}{SECRET}", "x".repeat(75)), SECRET: 1, "x-api-key": "unknown-k3y"});
    let api = Api::with(Router::new().route("/me", any(async move || axum::Json(body)))).await;
    let schema = content("application/json", json!({"additionalProperties": {"type": "boolean"}}));
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/me.bru", bru("GET", &api.url("/me")))
        .file("c/api.json", describe("3.1.0", json!({"/me": {"get": {"responses": {"200": schema}}}})).to_string());

    let reply = run(&Daemon::start(&workspace).await, json!({"runtime_variables": {"token": SECRET}})).await;
    assert!(violations(&reply["results"][0]).len() == 4 && !reply.to_string().contains("s3cr"), "{reply}");
    let line = format!("run --openapi api.json --env-var token={SECRET} {ALL_REPORTS}");
    let console = exits(1, &workspace, "c", &line).await.stdout;
    assert!(console.contains("/short") && !console.contains("s3cr"), "{console}");
    for file in ["c/r.json", "c/r.xml", "c/r.html"] {
        let text = workspace.read(file);
        assert!(text.contains("is not a boolean") && !text.contains("k3y"), "{text}");
    }
}
