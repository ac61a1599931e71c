//! What `run` prints, and how it ends when it is interrupted or its reader goes away.

use std::io::Read;
use std::time::Duration;

use axum::Router;
use axum::routing::any;

use super::*;

#[tokio::test]
async fn a_failure_shows_its_place_url_and_response_without_control_characters() {
    let api = Api::with(Router::new().route("/gone", any(async || "moved\x1b[2J\n::error::away"))).await;
    let request = get(&api, "gone", 1).block("assert", "res.status: eq 404");
    let workspace = Workspace::new().bru_collection("c").file("c/f/gone.bru", request);
    let stdout = exits(1, &workspace, ".", "run c").await.stdout;
    let lines = Vec::from_iter(stdout.lines().map(str::trim));
    assert!(lines[0].starts_with("✗ f/gone (200 OK, "), "{stdout}");
    let request_line = format!("> GET {}", api.url("/gone"));
    let expected = [
        "✗ res.status eq 404",
        "expected 200 to equal 404",
        "at c/f/gone.bru:12",
        &request_line,
        "< moved\\u{1b}[2J",
        "< ::error::away",
    ];
    assert_eq!(lines[1..7], expected);
    assert!(stdout.contains("1 request: 1 failed") && !stdout.contains('\x1b'), "{stdout}");
}

#[tokio::test]
async fn an_interrupt_ends_the_run_with_its_variables_saved_and_its_reports_written() {
    let (arrived, mut arrivals) = tokio::sync::mpsc::unbounded_channel();
    let hang = any(async move || {
        arrived.send(()).unwrap();
        std::future::pending::<()>().await;
    });
    let api = Api::with(Router::new().route("/hang", hang)).await;
    let workspace = Workspace::new()
        .bru_collection(".")
        .file("set.bru", get(&api, "set", 1).block("tests", "bru.setCollectionVar('seen', 'yes');"))
        .file("hang.bru", get(&api, "hang", 2))
        .file("last.bru", get(&api, "last", 3));
    let mut child = cli(&workspace, ".", "run -o out.json --reporter-junit out.xml").spawn().unwrap();
    tokio::select! {
        _ = arrivals.recv() => {}
        status = child.wait() => panic!("the run ended early: {status:?}"),
    }
    assert!(workspace.read("collection.bru").contains("seen: yes"));

    interrupt(&child);
    assert_eq!(child.wait().await.unwrap().code(), Some(130));
    let summary = &read_json(&workspace, "out.json")[0]["summary"];
    assert_eq!([&summary["passedRequests"], &summary["skippedRequests"]], [1, 2]);
    assert!(workspace.read("out.xml").contains("the run was interrupted"));
}

#[tokio::test]
async fn a_run_finishes_when_its_reader_has_gone() {
    let api = Api::start().await;
    let workspace = Workspace::new().bru_collection(".").file("r.bru", get(&api, "r", 1));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = cli(&workspace, ".", "run --iteration-count 3 -o out.json").stdout(writer).status().await.unwrap();
    assert_eq!((status.code(), sent(&api).as_str()), (Some(0), "/r /r /r"));
    assert_eq!(read_json(&workspace, "out.json")[2]["summary"]["passedRequests"], 1);
}

#[tokio::test]
async fn an_interrupt_ends_the_run_and_writes_its_reports_while_the_reader_stalls() {
    let api = Api::with(Router::new().route("/hang", any(std::future::pending::<()>))).await;
    let fills_the_pipe = "for (let line = 0; line < 200; line += 1) console.log('x'.repeat(1000));";
    let workspace = Workspace::new()
        .bru_collection(".")
        .file("loud.bru", get(&api, "loud", 1).block("tests", fills_the_pipe))
        .file("hang.bru", get(&api, "hang", 2));
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut child = cli(&workspace, ".", "run -o out.json").stdout(writer).spawn().unwrap();
    let reading = tokio::task::spawn_blocking(move || reader.read_exact(&mut [0]).map(|()| reader));
    let reader = reading.await.unwrap().unwrap();

    interrupt(&child);
    let is_written = async {
        while !workspace.has("out.json") {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(PATIENCE, is_written).await.unwrap();
    drop(reader);
    assert_eq!(child.wait().await.unwrap().code(), Some(130));
    assert_eq!(read_json(&workspace, "out.json")[0]["results"][1]["skipReason"], "interrupted");
}

#[tokio::test]
async fn the_summary_and_the_reports_show_the_environment_iterations_and_flaky_requests() {
    let api = Api::with(Router::new().route("/wobbly", crate::runs::in_turn(&[200, 503, 200]))).await;
    let workspace = Workspace::new()
        .bru_collection(".")
        .file("environments/dev.bru", "vars {\n}\n")
        .file("wobbly.bru", get(&api, "wobbly", 1).block("assert", "res.status: eq 200"));
    let line = "run --env dev --iteration-count 2 --retries 1 --retry-delay 0 -o out.json --reporter-junit out.xml";
    let stdout = exits(0, &workspace, ".", line).await.stdout;
    let lines = Vec::from_iter(stdout.lines().skip(3));
    assert_eq!(lines[0], "     Passed      p50      p95  Slowest  Request");
    assert!(lines[1].starts_with("        2/2 ") && lines[1].ends_with("s  wobbly"), "{stdout}");
    let flaky = ["Flaky: passed only on a retry", "! wobbly #2 (expected 503 to equal 200)", "", "Environment: dev"];
    assert_eq!(lines[3..7], flaky);

    let json = read_json(&workspace, "out.json");
    let marks = json!([json[1]["environment"], json[0]["results"][0]["flaky"], json[1]["results"][0]["flaky"]]);
    assert_eq!(marks, json!(["dev", null, true]));
    let count = |property| workspace.read("out.xml").matches(property).count();
    assert_eq!([count(r#"name="environment" value="dev""#), count(r#"name="flaky" value="true""#)], [2, 1]);
}
