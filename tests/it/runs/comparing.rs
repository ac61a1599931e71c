//! Comparing two runs, each of which is stored or was saved as a report.

use super::*;

/// This report has version 1 of the format, which 0.1.0 saves. The body of `large.bru` is cut at 10 KB.
const REPORT_V1: &str = include_str!("report-v1.json");

async fn compare(daemon: &Daemon, before: &str, after: &str, ignore: &[&str]) -> Value {
    daemon.call("bruno_compare_runs", json!({"before": before, "after": after, "ignore": ignore})).await
}

/// Makes the environments `old` and `new`, whose `base` leads to the routes under those names.
fn with_environments(api: &Api) -> Workspace {
    let environment = |name| format!("vars {{\n  base: {}\n}}\n", api.url(name));
    let workspace = Workspace::new().bru_collection("c");
    workspace.file("c/environments/old.bru", environment("/old")).file("c/environments/new.bru", environment("/new"))
}

async fn run_in(daemon: &Daemon, environment: &str, mut arguments: Value) {
    (arguments["run_id"], arguments["environment_name"]) = (environment.into(), environment.into());
    call(daemon, "run_collection", arguments).await;
}

#[tokio::test]
async fn two_environments_differ_with_the_worst_news_first() {
    let mut routes = Router::new().route("/old/broken", in_turn(&[200])).route("/new/broken", in_turn(&[500]));
    for (name, old, new) in [
        ("same", r#"{"a":1,"b":2}"#, r#"{"b": 2.0, "a": 1}"#),
        ("price", r#"{"items":[{"price":10,"at":1}]}"#, r#"{"items":[{"price":12,"at":2}],"next page":null}"#),
        ("mended", r#"{"ok":false}"#, r#"{"ok":true}"#),
        ("page", "open", "closed"),
    ] {
        routes = routes.route(&format!("/old/{name}"), json_route(old)).route(&format!("/new/{name}"), json_route(new));
    }
    let api = Api::with(routes).await;
    let workspace = with_environments(&api);
    for (seq, name) in (1..).zip(["removed", "same", "price", "page", "mended", "broken"]) {
        let test = "test('is ok', () => expect(res.body?.ok).not.to.equal(false));";
        let request = expecting_200(&format!("{{{{base}}}}/{name}")).named(name, seq).block("tests", test);
        workspace.write(&format!("c/{name}.bru"), request);
    }
    let daemon = Daemon::start(&workspace).await;
    run_in(&daemon, "old", json!({})).await;
    std::fs::rename(workspace.path("c/removed.bru"), workspace.path("c/added.bru")).unwrap();
    run_in(&daemon, "new", json!({})).await;

    let compared = compare(&daemon, "old", "new", &["$..at"]).await;
    assert_eq!(compared["summary"], json!({"same": 1, "changed": 4, "added": 1, "removed": 1}));
    assert_eq!([&compared["before"]["environment"], &compared["after"]["environment"]], ["old", "new"]);
    let expected = json!([
        {"item_pathname": "broken.bru", "kind": "regressed", "failure": "expected 500 to equal 200", "changes": [
            {"path": "status", "before": "passed", "after": "failed"},
            {"path": "response.status", "before": 200, "after": 500},
            {"path": "assertions.res.status", "before": "pass", "after": "fail"},
        ]},
        {"item_pathname": "mended.bru", "kind": "fixed", "changes": [
            {"path": "status", "before": "failed", "after": "passed"},
            {"path": "tests.is ok", "before": "fail", "after": "pass"},
            {"path": "$.ok", "before": false, "after": true},
        ]},
        {"item_pathname": "price.bru", "kind": "changed", "changes": [
            {"path": "$.items[0].price", "before": 10, "after": 12},
            {"path": "$[\"next page\"]", "after": null},
        ]},
        {"item_pathname": "page.bru", "kind": "changed", "changes": [{"path": "$", "before": "open", "after": "closed"}]},
        {"item_pathname": "added.bru", "kind": "added", "changes": []},
        {"item_pathname": "removed.bru", "kind": "removed", "changes": []},
    ]);
    assert_eq!(compared["differences"], expected);
    let page =
        daemon.call("bruno_compare_runs", json!({"before": "old", "after": "new", "offset": 1, "limit": 1})).await;
    assert_eq!((column(&page["differences"], "kind"), &page["next_offset"]), (json!(["fixed"]), &json!(2)));
}

#[tokio::test]
async fn results_pair_by_iteration_and_a_long_text_is_shown_where_it_differs() {
    let long = |end: &str| json_route(&format!("{}{end}", "x".repeat(50_000)));
    let routes = Router::new().route("/old/b", long("old")).route("/new/b", long("new"));
    let api = Api::with(routes.route("/{base}/a", json_route("{}"))).await;
    let workspace = with_environments(&api).file("c/r.bru", bru("GET", "{{base}}/{{page}}"));
    let daemon = Daemon::start(&workspace).await;
    for environment in ["old", "new"] {
        run_in(&daemon, environment, json!({"data": [{"page": "a"}, {"page": "b"}]})).await;
    }
    let excerpt = |end| format!("…{}{end}", "x".repeat(80));
    let changes = json!([{"path": "$", "before": excerpt("old"), "after": excerpt("new")}]);
    let expected = json!([{"item_pathname": "r.bru", "iteration": 1, "kind": "changed", "changes": changes}]);
    assert_eq!(compare(&daemon, "old", "new", &[]).await["differences"], expected);
}

#[tokio::test]
async fn a_report_of_the_first_release_is_compared_and_its_cut_body_is_named() {
    let large = json!({"text": "x".repeat(11_000)}).to_string();
    let routes = Router::new().route("/plan", json_route(r#"{"plan":"basic"}"#)).route("/large", json_route(&large));
    let api = Api::with(routes).await;
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/plan.bru", expecting_200(&api.url("/plan")))
        .file("c/large.bru", expecting_200(&api.url("/large")).named("large", 2))
        .file(".bruno-headless/reports/old.json", REPORT_V1)
        .file("baselines/old.json", format!("\u{feff}{}\r\n", REPORT_V1.trim_end()));
    call(&Daemon::start(&workspace).await, "run_collection", json!({"run_id": "new", "save_reports": ["json"]})).await;

    let (daemon, new) = (Daemon::start(&workspace).await, ".bruno-headless/reports/new.json");
    for old in [".bruno-headless/reports/old.json", "baselines/old.json"] {
        let compared = compare(&daemon, old, new, &[]).await;
        assert_eq!(compared["summary"], json!({"same": 0, "changed": 1, "added": 0, "removed": 0, "not_compared": 1}));
        assert_eq!(
            compared["differences"][0]["changes"],
            json!([{"path": "$.plan", "before": "trial", "after": "basic"}])
        );
        let warning =
            "the body of `large.bru` was not compared: it was not kept whole (11011 bytes before, and 11011 after)";
        assert_eq!(compared["warnings"], json!([warning]));
    }
    assert_eq!(compare(&daemon, new, new, &[]).await["summary"]["same"], 2);
    let forgotten = daemon.error("bruno_compare_runs", json!({"before": "new", "after": new})).await;
    assert!(forgotten["hint"].as_str().unwrap().contains(new), "{forgotten}");
}

#[tokio::test]
async fn what_is_no_report_is_refused_without_being_quoted() {
    let workspace = Workspace::new()
        .file("good.json", REPORT_V1)
        .file("half.json", &REPORT_V1[..300])
        .file("later.json", r#"{"version": 99}"#)
        .file("other.json", r#"{"run_id": "a", "started_at": "b", "status": "private-text"}"#)
        .file(".bruno-headless/own.json", REPORT_V1);
    let daemon = Daemon::start(&workspace).await;
    for (arguments, code) in [
        (json!({"before": "absent", "after": "good.json"}), "not_found"),
        (json!({"before": "good.json", "after": "absent.json"}), "not_found"),
        (json!({"before": "half.json", "after": "good.json"}), "parse_error"),
        (json!({"before": "later.json", "after": "good.json"}), "parse_error"),
        (json!({"before": "other.json", "after": "good.json"}), "parse_error"),
        (json!({"before": "../good.json", "after": "good.json"}), "outside_workspace"),
        (json!({"before": ".bruno-headless/reports/../own.json", "after": "good.json"}), "outside_workspace"),
        (json!({"before": "good.json", "after": "good.json", "ignore": ["created_at"]}), "invalid_argument"),
    ] {
        let error = daemon.error("bruno_compare_runs", arguments.clone()).await;
        assert!(error["code"] == code && !error.to_string().contains("private-text"), "{arguments}: {error}");
    }
}
