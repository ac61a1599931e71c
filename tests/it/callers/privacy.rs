//! Contexts, stored runs and calls belong to the caller that made them.

use std::sync::Arc;

use axum::Router;
use axum::routing::get;
use tokio::sync::Barrier;

use super::*;

#[tokio::test]
async fn a_context_serves_only_its_own_caller() {
    let team = Team::start().await;
    let login = bru("GET", &team.api.url("/login")).block("script:post-response", "bru.setVar('who', 'ann');");
    team.workspace.write("shop/login.bru", login);
    team.caller("ann").run("login.bru", json!({})).await;
    team.api.hits();

    for (name, fresh, is_logged_in) in [("bob", false, false), ("will", true, false), ("ann", false, true)] {
        team.caller(name).run("me.bru", json!({"fresh": fresh})).await;
        assert_eq!(team.api.only_hit().target == "/me?who=ann", is_logged_in, "{name}");
    }
}

#[tokio::test]
async fn a_run_is_not_found_by_another_caller_who_can_use_the_same_id() {
    let team = Team::start().await;
    let [rita, ann, will] = ["rita", "ann", "will"].map(|name| team.caller(name));
    ann.run("me.bru", json!({"run_id": "mine"})).await;

    for tool in ["bruno_get_request_run", "bruno_cancel_run"] {
        assert_eq!(will.call(tool, json!({"run_id": "mine"})).await["error"]["code"], "not_found");
    }
    let example = json!({"run_id": "mine", "name": "copied"});
    assert_eq!(will.call("bruno_save_example", example).await["error"]["code"], "not_found");
    for (caller, is_owner, report_status) in [(&ann, true, 200), (&will, false, 404), (&rita, false, 403)] {
        let listed = caller.rpc("resources/list", json!({})).await["result"]["resources"].as_array().unwrap().len();
        let read = caller.rpc("resources/read", json!({"uri": "bruno://request-run/mine"})).await;
        let report = caller.get("/runs/mine/report.json").await.status().as_u16();
        assert_eq!((listed, read["result"].is_object(), report), (usize::from(is_owner), is_owner, report_status));
    }
    assert_eq!(will.call("bruno_list_request_runs", json!({})).await["total"], 0);
    assert_eq!(will.run("me.bru", json!({"run_id": "mine"})).await["status"], "passed");
    assert_eq!(ann.run("me.bru", json!({"run_id": "mine"})).await["error"]["code"], "already_exists");
}

#[tokio::test]
async fn a_cancellation_stops_only_the_call_of_the_caller_that_sent_it() {
    let meeting = Arc::new(Barrier::new(2));
    let at_api = meeting.clone();
    let held = get(async move || {
        at_api.wait().await;
        at_api.wait().await;
    });
    let team = Team::with(Api::with(Router::new().route("/me", held)).await, &[]).await;
    let (ann, bob) = (team.caller("ann"), team.caller("bob"));

    let cancel_and_release = async {
        meeting.wait().await;
        bob.post(stdio::cancellation(1)).await;
        meeting.wait().await;
    };
    assert_eq!(tokio::join!(ann.run("me.bru", json!({})), cancel_and_release).0["status"], "passed");

    let cancel = async {
        meeting.wait().await;
        ann.post(stdio::cancellation(1)).await;
    };
    assert_eq!(tokio::join!(ann.run("me.bru", json!({})), cancel).0["status"], "cancelled");
}

#[tokio::test]
async fn saved_reports_are_kept_apart_for_callers_who_use_the_same_id() {
    let team = Team::start().await;
    let (ann, will) = (team.caller("ann"), team.caller("will"));
    let default = Caller { daemon: &team.daemon, token: TOKEN.to_owned() };
    let mut paths = Vec::new();
    for writer in [&default, &will] {
        let arguments = json!({"collection_path": "shop", "run_id": "nightly", "save_reports": ["json"]});
        let run = writer.call("bruno_run_collection", arguments).await;
        assert!(!run.to_string().contains("replaced"), "{run}");
        paths.push(run["report_paths"][0].as_str().unwrap().to_owned());
    }
    assert_eq!(paths[0], ".bruno-headless/reports/nightly.json");

    for (caller, expected) in [(&default, [true, false]), (&will, [false, true]), (&ann, [false, false])] {
        for (path, is_own) in paths.iter().zip(expected) {
            let compared = caller.call("bruno_compare_runs", json!({"before": path, "after": path})).await;
            assert_eq!(compared["error"]["code"], if is_own { Value::Null } else { "not_found".into() }, "{path}");
        }
    }
    let error = ann.call("bruno_compare_runs", json!({"before": "nightly", "after": "nightly"})).await["error"].take();
    assert!(error["code"] == "not_found" && !error.to_string().contains("reports/"), "{error}");
}
