//! Scripts around the sending of a request: their own, or another that they run.

use super::*;

#[tokio::test]
async fn a_fail_handler_is_called_only_when_no_response_comes() {
    let bench = Bench::in_sandbox("developer").await;
    let hangs_up = serve_sockets(|_| async { Ok(()) }).await;
    let code =
        "const name = 'seen'; req.onFail(async (error) => { await bru.sleep(1); bru.setVar(name, error.message); });";
    let answered = bench.run("/gone", &[("script:pre-request", code)]).await;
    assert_eq!((&answered["status"], &answered["variables"]["runtime"]), (&json!("passed"), &json!({})));

    bench.workspace.write("c/r.bru", bru("GET", &format!("http://{hangs_up}")).block("script:pre-request", code));
    let run = bench.run_saved("r.bru").await;
    assert_eq!(run["error"]["code"], "connection");
    assert_eq!(run["variables"]["runtime"]["seen"], run["error"]["message"]);
}

#[tokio::test]
async fn a_prompt_with_no_answer_stops_a_request_before_anything_is_sent() {
    let bench = Bench::start(&[]).await;
    for (target, block) in [
        ("/{{?Name}}", ("script:pre-request", "await bru.sendRequest(bru.getVar('api'));")),
        ("/order", ("assert", "res.body.name: eq {{?Name}}")),
    ] {
        let run = bench.run(target, &[block]).await;
        assert_eq!(run["error"]["message"], "no answer was given to {{?Name}}");
        assert!(bench.api.hits().is_empty());
    }
}

#[tokio::test]
async fn a_request_that_runs_itself_ends_in_an_error() {
    let bench = Bench::start(&[]).await;
    for (code, message) in [
        ("await bru.runRequest('r');", "10 levels deep"),
        ("await Promise.all(Array.from({ length: 30 }, () => bru.runRequest('r')));", "100 requests under way"),
    ] {
        let error = &bench.run("/order", &[("script:pre-request", code)]).await["error"];
        assert_eq!(error["code"], "too_large", "{error}");
        assert_says(&error["message"], message);
    }
}

#[tokio::test]
async fn the_warnings_of_a_request_that_a_script_ran_are_kept() {
    let bench = Bench::start(&[]).await;
    bench.workspace.write("c/inner.bru", bru("GET", "{{api}}/{{unknown}}"));
    let run = bench.tests("await bru.runRequest('inner');").await;
    assert_eq!(run["warnings"], json!(["in `inner.bru`: unresolved, and left as written: {{unknown}}"]));
}

#[tokio::test]
async fn a_script_that_reads_a_big_integer_from_the_request_is_warned_of() {
    let bench = Bench::start(&[]).await;
    let request = bru("POST", "{{api}}/").body("json", r#"{"id": 9007199254740993}"#);
    bench.workspace.write("c/r.bru", request.block("script:pre-request", "req.setBody(req.getBody());"));
    assert_says(&bench.run_saved("r.bru").await["warnings"], "past 2^53");
}
