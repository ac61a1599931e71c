//! Assertions, which Rust evaluates where it can and JavaScript where it cannot.

use axum::Router;
use axum::routing::get;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::support::*;

const BODY: &str = r#"{"n": 5, "f": 1.50, "z": -0.0, "e": 1e2, "s": "5", "t": "héllo, 😀", "empty": "", "yes": true, "no": false,
    "null": null, "list": [1, "a", null, 1.5], "none": [], "o": {"a b": 1, "length": 2}, "bare": {},
    "big": 9007199254740993, "big_text": "9007199254740993"}"#;

/// Runs each `[left, right]`, and gives the whole run.
async fn run(assertions: impl IntoIterator<Item = [String; 2]>) -> Value {
    let routes = Router::new().route("/", get(async || ([("set-cookie", "a=1"), ("x-n", "5")], BODY)));
    let api = Api::with(routes).await;
    let request = bru("GET", &api.url("/")).block("vars:pre-request", "greeting: héllo, 😀");
    let workspace = Workspace::new().bru_collection("c").file("c/r.bru", request);
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_MAX_REPLY_BYTES", "16000000")]).await;
    let assertions: Vec<_> =
        assertions.into_iter().map(|[name, value]| json!({"name": name, "value": value})).collect();
    let changes = json!({"request": {"assertions": assertions}});
    daemon
        .call("bruno_run_request", json!({"collection_path": "c", "item_pathname": "r.bru", "changes": changes}))
        .await
}

async fn assert_verdicts(cases: &[(&str, &str, bool)]) {
    let run = run(cases.iter().map(|(left, right, _)| [left.to_string(), right.to_string()])).await;
    for (index, (left, right, passes)) in cases.iter().enumerate() {
        let result = &run["assertions"][index];
        assert_eq!(result["status"], if *passes { "pass" } else { "fail" }, "{left}: {right} gave {result}");
    }
}

#[tokio::test]
async fn operators_and_operands_mean_what_they_do_in_bruno() {
    assert_verdicts(&[
        ("res.body.n", "5", true),
        ("res.body.s", "eq 5", false),
        ("res.body.s", "eq '5'", true),
        ("res.body.f", "eq 1.5", true),
        ("res.body.s", "gt 4", false),
        ("res.body.n", "between 5, 6", true),
        ("res.body.n", "in [4, 5]", true),
        ("res.body.t", "in a, {{greeting}}", true),
        ("(res.body.t)", "in a, {{greeting}}", true),
        ("res.body.list", "contains a", true),
        ("res.body.n", "notContains 1", false),
        ("res.body.t", "matches /^h.llo/", true),
        ("res.body.missing", "matches undefined", false),
        ("res.body.t", "length 9", true),
        ("res.body.n", "isNotEmpty", false),
        ("res.body.n", "isTruthy", false),
        ("res.body.o['a b']", "eq ${3 - 2}", false),
        ("res.headers['x-n']", "eq '5'", true),
        ("res.body.missing.deeper", "isUndefined", false),
        ("res('list[1]') + greeting.length", "eq a9", true),
    ])
    .await;
}

#[tokio::test]
async fn big_integers_are_exact() {
    assert_verdicts(&[
        ("res.body.big", "eq 9007199254740993", true),
        ("res.body.big", "eq 9007199254740992", false),
        ("res.body.big", "gt 9007199254740992", true),
        ("res.body.big", "notIn 9007199254740992, 9007199254740994", true),
        ("res.body.big_text", "eq 9007199254740993", true),
    ])
    .await;
}

#[tokio::test]
async fn a_body_too_large_for_a_script_can_still_be_asserted_on() {
    let body = format!(r#"{{"zeros": [{}7], "id": 1, "id": 9007199254740993}}"#, "0,".repeat(999_999));
    let api = Api::with(Router::new().route("/", get(async move || body))).await;
    let assertions = "res.body: isJson\nres.body.zeros: length 1000000\nres.body.zeros[999999]: eq 7\nres.body.id: gt 2\nres.body.zeros: length 1";
    let workspace =
        Workspace::new().bru_collection("c").file("c/r.bru", bru("GET", &api.url("/")).block("assert", assertions));
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_SCRIPT_MEMORY_MB", "16")]).await;
    let run = daemon.call("bruno_run_request", json!({"collection_path": "c", "item_pathname": "r.bru"})).await;
    let errors: Vec<_> = run["assertions"].as_array().unwrap().iter().map(|assertion| &assertion["error"]).collect();
    assert_eq!(
        json!(errors),
        json!([null, null, null, null, "expected [ Array(1000000) ] to have a length of 1 but got 1000000"])
    );
}

#[tokio::test]
async fn a_long_list_is_counted_or_searched_as_the_operator_needs() {
    let body = json!({"ids": Vec::from_iter(0..2000)}).to_string();
    let api = Api::with(Router::new().route("/", get(async move || body))).await;
    let operators = ["length 2000", "isArray", "isNotEmpty", "contains 1999", "length 1", "isEmpty"];
    let assertions = operators.map(|operator| format!("res.body.ids: {operator}")).join("\n");
    let workspace =
        Workspace::new().bru_collection("c").file("c/r.bru", bru("GET", &api.url("/")).block("assert", &assertions));
    let daemon = Daemon::start(&workspace).await;
    let run = daemon.call("bruno_run_request", json!({"collection_path": "c", "item_pathname": "r.bru"})).await;
    let errors: Vec<_> = run["assertions"].as_array().unwrap().iter().map(|assertion| &assertion["error"]).collect();
    let failures =
        ["to have a length of 1 but got 2000", "to be empty"].map(|end| format!("expected [ Array(2000) ] {end}"));
    assert_eq!(json!(errors), json!([null, null, null, null, failures[0], failures[1]]));
}

#[tokio::test]
async fn a_plain_path_has_the_verdict_that_javascript_gives() {
    let paths = "status statusText headers headers['x-n'] headers['set-cookie'] headers.missing body body.n body.f body.z body.e
        body.s body.t body.empty body.yes body.no body.null body.list body.list[1] body.list[9] body.list.length body.none
        body.o body.o.length body.bare body.t.length body.t[0] body.missing body.missing.x body.null.x body.toString body.n.x";
    let operators = "eq neq gt gte lt lte in notIn contains notContains length matches notMatches startsWith endsWith between isEmpty
        isNotEmpty isNull isUndefined isDefined isTruthy isFalsy isJson isNumber isString isBoolean isArray";
    let operands = "5|'5'|\"5\"|1.5|1.50|0|-0|100|1e2|0x5|4|9|200|OK|a|h|héllo|😀|true|false|null|undefined||''|'|1,5|[5, a]|null,undefined|Infinity|a\\n";
    let words = |text: &'static str| select(text.split_whitespace().collect::<Vec<_>>());
    let case = (words(paths), words(operators), select(operands.split('|').collect::<Vec<_>>()));
    let cases = prop::collection::vec(case, 3000).new_tree(&mut TestRunner::deterministic()).unwrap().current();

    // In parentheses a path is no longer plain.
    let both_ways = cases.iter().flat_map(|(path, operator, operand)| {
        [format!("res.{path}"), format!("(res.{path})")].map(|left| [left, format!("{operator} {operand}")])
    });
    let run = run(both_ways).await;
    let results = run["assertions"].as_array().unwrap();
    assert_eq!(results.len(), 6000);
    assert!(results.iter().filter(|result| result["status"] == "pass").count() > 1000);
    for pair in results.chunks(2) {
        assert_eq!(pair[0]["status"], pair[1]["status"], "{} and {}", pair[0], pair[1]);
    }
}
