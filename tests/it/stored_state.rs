//! How much is kept of contexts and runs. With `TEST_STATE_URL`, these tests hold the shared store to the same rules.

use axum::Router;
use axum::extract::Path;
use axum::routing::get;
use futures_util::{StreamExt, stream};

use crate::support::*;

const MIB: usize = 1 << 20;

struct Shop {
    api: Api,
    workspace: Workspace,
    daemon: Daemon,
}

impl Shop {
    /// `/mib/N` answers with that many MiB.
    async fn start() -> Self {
        let routes = Router::new().route("/mib/{size}", get(async |Path(size): Path<usize>| "x".repeat(size * MIB)));
        let (api, workspace) = (Api::with(routes).await, Workspace::new().bru_collection("c"));
        Self { daemon: Daemon::start(&workspace).await, api, workspace }
    }

    fn save(&self, name: &str, script: &str) {
        let request = bru("GET", &self.api.url("/")).block("script:pre-request", script);
        self.workspace.write(&format!("c/{name}.bru"), request);
    }

    fn target(&self, name: &str, mut arguments: Value) -> Value {
        (arguments["collection_path"], arguments["item_pathname"]) = ("c".into(), format!("{name}.bru").into());
        arguments
    }

    async fn run(&self, name: &str, arguments: Value) -> Value {
        self.daemon.call("bruno_run_request", self.target(name, arguments)).await
    }

    /// Returns the text that a JavaScript expression has in a context.
    async fn evaluate(&self, context: &str, expression: &str) -> Value {
        self.save("evaluate", &format!("req.setHeader('x-value', String({expression}));"));
        self.run("evaluate", json!({"context": context})).await["response"]["body"]["headers"]["x-value"].take()
    }

    async fn find(&self, mut arguments: Value, run_id: &str) -> Result<Value, Value> {
        arguments["run_id"] = run_id.into();
        self.daemon.try_call("bruno_get_request_run", arguments).await
    }

    async fn has_body(&self, run_id: &str, index: usize) -> bool {
        let run = self.find(json!({"index": index}), run_id).await.unwrap();
        run.to_string().contains("xxxxxxxx")
    }
}

#[tokio::test]
async fn the_least_recently_used_of_more_than_256_contexts_is_forgotten() {
    let shop = Shop::start().await;
    shop.save("set", "bru.setVar('kept', 'yes');");
    for context in ["used", "idle"].map(String::from).into_iter().chain((0..254).map(|number| number.to_string())) {
        shop.run("set", json!({"context": context})).await;
    }
    assert_eq!(shop.evaluate("used", "bru.getVar('kept')").await, "yes");
    shop.run("set", json!({"context": "one too many"})).await;
    for (context, expected) in [("idle", "undefined"), ("used", "yes"), ("0", "yes")] {
        assert_eq!(shop.evaluate(context, "bru.getVar('kept')").await, expected, "{context}");
    }
}

#[tokio::test]
async fn many_commits_at_once_lose_no_name() {
    let shop = Shop::start().await;
    shop.save("set", "bru.setVar('v' + bru.getVar('n'), 1); bru.setVar('filler', bru.getVar('n') + 'x'.repeat(2000));");
    let runs = stream::iter(0..200).map(|n| shop.run("set", json!({"runtime_variables": {"n": n}})));
    runs.buffer_unordered(8).count().await;
    let count = "Array.from({ length: 200 }).filter((_, n) => bru.getVar('v' + n) === 1).length";
    assert_eq!(shop.evaluate("default", count).await, "200");
}

#[tokio::test]
async fn variables_keep_their_types_and_sizes() {
    let shop = Shop::start().await;
    let small = r#"[null,0.1,"ü\u0000",{"b":[true],"a":{}}]"#;
    shop.save("set", &format!("bru.setVar('small', {small}); bru.setVar('none', null);"));
    shop.save("large", "bru.setVar('large', 'x'.repeat(3 << 20) + bru.getVar('n'));");
    shop.run("set", json!({})).await;
    for n in 0..4 {
        shop.run("large", json!({"runtime_variables": {"n": n}})).await;
    }
    let facts = format!(
        "[JSON.stringify(bru.getVar('small')) === JSON.stringify({small}), bru.getVar('none') === null, \
         bru.getVar('large').length, bru.getVar('large').at(-1)]"
    );
    assert_eq!(shop.evaluate("default", &facts).await, format!("true,true,{},3", 3 * MIB + 1));
}

#[tokio::test]
async fn a_run_that_began_before_fresh_does_not_bring_its_variables_back() {
    let shop = Shop::start().await;
    shop.save("slow", "bru.setVar('old', 1); await bru.sleep(60000);");
    shop.save("new", "bru.setVar('new', 1);");
    shop.run("new", json!({"fresh": true})).await;
    shop.run("slow", json!({"wait_mode": "start", "run_id": "slow"})).await;
    shop.run("new", json!({"fresh": true})).await;
    shop.daemon.call("bruno_cancel_run", json!({"run_id": "slow"})).await;
    assert_eq!(shop.evaluate("default", "[bru.getVar('old'), bru.getVar('new')]").await, ",1");
}

#[tokio::test]
async fn the_oldest_of_more_than_1000_runs_is_dropped_and_frees_its_id() {
    let shop = Shop::start().await;
    shop.workspace.write("c/ping.bru", bru("GET", &shop.api.url("/")));
    for run_id in ["oldest", "second"] {
        shop.run("ping", json!({"run_id": run_id})).await;
    }
    stream::iter(0..999).map(|_| shop.run("ping", json!({}))).buffer_unordered(8).count().await;
    assert_eq!(shop.find(json!({}), "oldest").await.unwrap_err()["code"], "not_found");
    let again = json!({"collection_path": "c", "item_pathname": "ping.bru", "run_id": "second"});
    assert_eq!(shop.daemon.error("bruno_run_request", again).await["code"], "already_exists");
    assert_eq!(shop.run("ping", json!({"run_id": "oldest"})).await["status"], "passed");
}

#[tokio::test]
async fn large_runs_give_up_bodies_and_push_out_no_other_run() {
    let shop = Shop::start().await;
    shop.workspace.write("c/small.bru", bru("GET", &shop.api.url("/mib/1")));
    shop.workspace.write("c/large.bru", bru("GET", &shop.api.url("/mib/8")));
    shop.run("small", json!({"run_id": "small"})).await;
    for run_id in ["first", "second"] {
        let arguments = json!({"collection_path": "c", "paths": ["large.bru"], "iterations": 9, "run_id": run_id});
        assert_eq!(shop.daemon.call("bruno_run_collection", arguments).await["summary"]["passed"], 9);
    }
    let mut kept = Vec::new();
    for (run_id, index) in [("small", 0), ("first", 8), ("second", 0), ("second", 8)] {
        kept.push(shop.has_body(run_id, index).await);
    }
    assert_eq!(kept, [true, true, true, false]);
}

#[tokio::test]
async fn a_run_that_gives_up_bodies_while_it_is_under_way_is_stored_as_it_ended() {
    let shop = Shop::start().await;
    shop.workspace.write("c/large.bru", bru("GET", &shop.api.url("/mib/10")));
    let arguments = json!({"collection_path": "c", "iterations": 11, "run_id": "large"});
    let ended = shop.daemon.call("bruno_run_collection", arguments).await;
    assert_eq!(shop.find(json!({}), "large").await.unwrap(), ended);
    let mut kept = Vec::new();
    for index in [6, 7, 9, 10] {
        kept.push(shop.has_body("large", index).await);
    }
    assert_eq!(kept, [true, false, false, true]);
}

#[tokio::test]
async fn a_deeply_nested_variable_is_kept_with_its_run_and_the_rest_of_its_context() {
    let shop = Shop::start().await;
    // The filler makes the shared store compact the context.
    let nest = "let v = 1; for (let i = 0; i < bru.getVar('depth'); i++) v = [v];";
    shop.save(
        "set",
        &format!("{nest} bru.setVar('deep', v); bru.setVar('filler', 'x'.repeat(40000 + bru.getVar('depth')));"),
    );
    for depth in 115..=123 {
        let run_id = depth.to_string();
        let arguments = json!({
            "collection_path": "c", "paths": ["set.bru"], "detail": "summary",
            "runtime_variables": {"depth": depth}, "run_id": run_id, "context": run_id,
        });
        assert_eq!(shop.daemon.call("bruno_run_collection", arguments).await["status"], "passed");
        let report = format!("/runs/{run_id}/report.xml");
        let facts = "[JSON.stringify(bru.getVar('deep')).length, bru.getVar('filler').length]";
        for _ in 0..2 {
            assert_eq!(shop.evaluate(&run_id, facts).await, format!("{},{}", 2 * depth + 1, 40000 + depth));
        }
        assert_eq!(shop.daemon.get(&report).await.status(), 200);
    }
}

#[tokio::test]
async fn a_fresh_call_that_is_refused_leaves_its_context_alone() {
    let shop = Shop::start().await;
    shop.save("set", "bru.setVar('kept', 'yes');");
    shop.run("set", json!({"run_id": "first", "fresh": true})).await;
    for (arguments, code) in [
        (json!({"run_id": "first", "fresh": true}), "already_exists"),
        (json!({"openapi": "missing.yml", "fresh": true}), "not_found"),
    ] {
        assert_eq!(shop.daemon.error("bruno_run_request", shop.target("set", arguments)).await["code"], code);
        assert_eq!(shop.evaluate("default", "bru.getVar('kept')").await, "yes");
    }
}
