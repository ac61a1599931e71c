//! What a run's reply and its reports say about causes, iterations, retries and the environment.

use super::*;

#[tokio::test]
async fn a_brief_reply_gives_each_cause_and_each_warning_once() {
    let api = Api::with(Router::new().route("/denied", in_turn(&[401])).route("/gone", in_turn(&[404]))).await;
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/a/fine.bru", expecting_200(&api.url("/fine")))
        .file("c/a/gone.bru", expecting_200(&api.url("/gone")).named("gone", 2));
    for number in 10..40 {
        let request = expecting_200(&api.url(&format!("/denied?n={number}"))).block("headers", "x-tenant: {{tenant}}");
        workspace.write(&format!("c/orders/{number}.bru"), request.named("order", number));
    }
    let daemon = Daemon::start(&workspace).await;
    let run = call(&daemon, "run_collection", json!({"detail": "brief"})).await;

    assert!(run.to_string().len() < 2048 && run.get("results").is_none(), "{run}");
    let gone = json!({
        "message": "expected 404 to equal 200", "status_code": 404, "count": 1,
        "requests": [{"index": 1, "item_pathname": "a/gone.bru"}],
    });
    assert_eq!((column(&run["failures"], "count"), &run["failures"][1]), (json!([30, 1]), &gone));
    assert_eq!(column(&run["failures"][0]["requests"], "index"), json!(Vec::from_iter(2..12)));
    let warning = "unresolved, and left as written: {{tenant}} (30 times, first in `orders/10.bru`)";
    assert_eq!(run["warnings"], json!([warning]));

    let rest = daemon.call("bruno_get_request_run", json!({"run_id": run["run_id"], "offset": 1})).await;
    assert_eq!(rest["failures"], json!([gone]));
    let html = report(&daemon, &call(&daemon, "run_collection", json!({"paths": ["a"]})).await, "html").await;
    assert!(html.contains("Failures by cause (1)") && html.contains("status 404"), "{html}");
}

#[tokio::test]
async fn requests_that_get_no_response_for_one_reason_are_one_cause() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let workspace = Workspace::new().bru_collection("c");
    for number in 0..3 {
        workspace.write(&format!("c/down/{number}.bru"), bru("GET", &format!("http://{closed}/{number}")));
        workspace.write(&format!("c/unset/{number}.bru"), bru("GET", &format!("{{{{base}}}}/{number}")));
        workspace.write(&format!("c/no-host/{number}.bru"), bru("GET", &format!("/{number}")));
        workspace.write(&format!("c/bad-host/{number}.bru"), bru("GET", &format!("http://a:port/{number}")));
        let throwing = bru("GET", &format!("http://{closed}/{number}")).block("script:pre-request", "missing();");
        workspace.write(&format!("c/throws/{number}.bru"), throwing);
    }
    let run = call(&Daemon::start(&workspace).await, "run_collection", json!({"detail": "brief"})).await;
    assert_eq!(column(&run["failures"], "count"), json!([3, 3, 3, 3, 3]), "{run:#}");
}

#[tokio::test]
async fn iterations_have_a_pass_rate_and_percentiles_at_every_detail() {
    let api = Api::with(Router::new().route("/uneven", in_turn(&[200, 200, 200, 503]))).await;
    let workspace = Workspace::new().bru_collection("c").file("c/r.bru", expecting_200(&api.url("/uneven")));
    let daemon = Daemon::start(&workspace).await;
    let run = call(&daemon, "run_collection", json!({"iterations": 4, "detail": "full"})).await;

    let results = run["results"].as_array().unwrap();
    let mut times = Vec::from_iter(results.iter().map(|result| result["response"]["duration_ms"].as_f64().unwrap()));
    times.sort_by(f64::total_cmp);
    let stats = json!([
        {"item_pathname": "r.bru", "runs": 4, "passed": 3, "p50_ms": times[1], "p95_ms": times[3], "max_ms": times[3]},
    ]);
    assert_eq!(run["stats"], stats);
    for detail in ["summary", "brief", "failures"] {
        let read = daemon.call("bruno_get_request_run", json!({"run_id": run["run_id"], "detail": detail})).await;
        assert_eq!(read["stats"], stats, "{detail}");
    }
    let html = report(&daemon, &run, "html").await;
    assert!(["Iterations by request (1)", "75%", "3 of 4"].iter().all(|text| html.contains(text)), "{html}");
    assert_eq!(call(&daemon, "run_collection", json!({})).await.get("stats"), None);
}

#[tokio::test]
async fn statistics_that_do_not_fit_keep_the_failing_requests_and_can_be_paged() {
    let api = Api::with(Router::new().route("/bad", in_turn(&[500]))).await;
    let workspace =
        Workspace::new().bru_collection("c").file("c/z.bru", expecting_200(&api.url("/bad")).named("z", 99));
    for number in 1..60 {
        workspace.write(&format!("c/{number}.bru"), bru("GET", &api.url("/")).named("r", number));
    }
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_MAX_REPLY_BYTES", "4096")]).await;
    let run = call(&daemon, "run_collection", json!({"iterations": 2, "detail": "summary"})).await;
    assert!(run.to_string().len() <= 4096 && run["omitted"]["stats"].is_u64(), "{run}");
    assert_eq!(run["stats"][0]["item_pathname"], "z.bru");
    let page =
        daemon.call("bruno_get_request_run", json!({"run_id": run["run_id"], "part": "stats", "offset": 58})).await;
    assert_eq!(column(&page["stats"], "item_pathname"), json!(["59.bru", "z.bru"]));
}

#[tokio::test]
async fn a_request_that_passes_only_on_a_retry_is_flaky() {
    let api = Api::with(Router::new().route("/wobbly", in_turn(&[503, 200])).route("/bad", in_turn(&[500]))).await;
    let workspace = Workspace::new().bru_collection("c");
    for (seq, name) in (1..).zip(["steady", "wobbly", "bad"]) {
        workspace.write(&format!("c/{name}.bru"), expecting_200(&api.url(&format!("/{name}"))).named(name, seq));
    }
    let daemon = Daemon::start(&workspace).await;
    let run = call(&daemon, "run_collection", json!({"retries": 2, "retry_delay_ms": 0})).await;

    assert_eq!([&run["summary"]["passed"], &run["summary"]["flaky"]], [2, 1]);
    assert_eq!(column(&run["results"], "name"), json!(["bad", "wobbly"]));
    assert_eq!(column(&run["results"], "flaky"), json!([null, true]));
    assert_eq!(column(&run["results"], "earlier_failure"), json!([null, "expected 503 to equal 200"]));
    let brief = daemon.call("bruno_get_request_run", json!({"run_id": run["run_id"], "detail": "brief"})).await;
    assert_eq!(brief["flaky"], json!([{"index": 1, "item_pathname": "wobbly.bru"}]));
    for (kind, mark) in [
        ("junit", r#"<property name="flaky" value="true"/>"#),
        ("json", r#""flaky":true"#),
        ("html", "Passed only on a retry (1)"),
    ] {
        assert_eq!(report(&daemon, &run, kind).await.matches(mark).count(), 1, "{kind}");
    }
    let repeated = call(&daemon, "run_collection", json!({"iterations": 2, "retries": 1, "retry_delay_ms": 0})).await;
    assert_eq!(column(&repeated["stats"], "flaky"), json!([null, 2, null]));
}

#[tokio::test]
async fn runs_and_reports_name_their_environment() {
    let api = Api::start().await;
    let workspace = Workspace::new()
        .yml_collection("c")
        .file("c/r.yml", yml("GET", &api.url("/")))
        .file("c/environments/R&D.yml", "name: R&D\nvariables: []\n");
    let daemon = Daemon::start(&workspace).await;
    let run = call(&daemon, "run_collection", json!({"environment_name": "R&D"})).await;
    let single = call(&daemon, "run_request", json!({"item_pathname": "r.yml", "environment_name": "R&D"})).await;
    assert_eq!([&run["environment"], &single["environment"]], ["R&D", "R&D"]);
    call(&daemon, "run_collection", json!({})).await;
    let listed = daemon.call("bruno_list_request_runs", json!({})).await;
    assert_eq!(column(&listed["runs"], "environment"), json!([null, "R&D", "R&D"]));
    for (kind, text) in [
        ("junit", r#"<property name="environment" value="R&amp;D"/>"#),
        ("json", r#""environment":"R&D""#),
        ("html", "Environment: <b>R&amp;D</b>"),
    ] {
        assert!(report(&daemon, &run, kind).await.contains(text), "{kind}");
    }
}

#[tokio::test]
async fn a_saved_report_keeps_whole_bodies_and_is_not_replaced_in_silence() {
    let body = json!({"text": "x".repeat(50_000)});
    let api = Api::with(Router::new().route("/", json_route(&body.to_string()))).await;
    let workspace = Workspace::new().bru_collection("c").file("c/r.bru", bru("GET", &api.url("/")));
    let arguments = json!({"run_id": "nightly", "save_reports": ["json"]});
    let first = call(&Daemon::start(&workspace).await, "run_collection", arguments.clone()).await;
    let saved: Value = serde_json::from_str(&workspace.read(".bruno-headless/reports/nightly.json")).unwrap();
    assert_eq!((&first["warnings"], &saved["results"][0]["response"]["body"]), (&json!([]), &body));

    let second = call(&Daemon::start(&workspace).await, "run_collection", arguments).await;
    let warning = "the reports of an earlier run with this id were replaced: `.bruno-headless/reports/nightly.json`; \
                   choose another `run_id`, or leave it out";
    assert_eq!(second["warnings"], json!([warning]));
}

#[tokio::test]
async fn unresolved_variables_can_be_paged() {
    let api = Api::start().await;
    let body = String::from_iter((0..2000).map(|number| format!("{{{{missing{number}}}}}")));
    let workspace =
        Workspace::new().bru_collection("c").file("c/r.bru", bru("POST", &api.url("/")).body("text", &body));
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_MAX_REPLY_BYTES", "8192")]).await;
    let run = call(&daemon, "run_request", json!({"item_pathname": "r.bru"})).await;
    assert!(run["omitted"]["unresolved_variables"].is_u64(), "{run}");
    let last = json!({"run_id": run["run_id"], "part": "unresolved_variables", "offset": 1998});
    let page = daemon.call("bruno_get_request_run", last).await;
    assert_eq!((&page["unresolved_variables"], &page["total"]), (&json!(["missing1998", "missing1999"]), &json!(2000)));
}

#[tokio::test]
async fn a_check_whose_message_differs_in_each_iteration_is_one_cause() {
    let hits = Arc::new(AtomicUsize::new(0));
    let counting = any(async move || format!("at {}", hits.fetch_add(1, Ordering::SeqCst)));
    let api = Api::with(Router::new().route("/count", counting)).await;
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/a.bru", bru("GET", &api.url("/?{{token}}&{{a}}")).named("a", 1))
        .file("c/b.bru", bru("GET", &api.url("/count?{{token}}")).named("b", 2).block("assert", "res.body: isNumber"));
    let run =
        call(&Daemon::start(&workspace).await, "run_collection", json!({"iterations": 12, "detail": "brief"})).await;
    let message = "`res.body` fails with 12 different messages, such as: expected 'at 0' to be a number";
    assert_eq!((column(&run["failures"], "message"), &run["failures"][0]["count"]), (json!([message]), &json!(12)));
    assert_eq!(column(&run["stats"], "item_pathname"), json!(["b.bru", "a.bru"]));
    let warnings = ["{{token}} (24 times, first in `a.bru`)", "{{a}} (12 times, first in `a.bru`)"];
    assert_eq!(run["warnings"], json!(warnings.map(|rest| format!("unresolved, and left as written: {rest}"))));
}

#[tokio::test]
async fn a_bar_of_several_responses_has_the_colour_of_its_slowest() {
    let api = Api::with(Router::new().route("/", in_turn(&[200, 500]))).await;
    let workspace = Workspace::new().bru_collection("c").file("c/r.bru", expecting_200(&api.url("/")));
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_MAX_REPLY_BYTES", "4000000")]).await;
    let run = call(&daemon, "run_collection", json!({"iterations": 102, "detail": "summary"})).await;
    let html = report(&daemon, &run, "html").await;
    // Each bar has one failure, which is either its slowest response or marked below it.
    assert_eq!(html.matches(r#"<i class="failed""#).count() + html.matches(r#"class="marked""#).count(), 51);
    assert!(html.contains("iteration 102") && !html.contains("iteration 0"));
}
