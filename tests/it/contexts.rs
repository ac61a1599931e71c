//! A run works on its own copy of its context, and commits what it changed.

use std::sync::Arc;

use axum::routing::any;
use axum::{Extension, Router};
use tokio::sync::Barrier;

use crate::support::*;

const PRE: &str = "script:pre-request";

struct Shop {
    api: Api,
    workspace: Workspace,
    daemon: Daemon,
}

impl Shop {
    /// `/meet` answers once two requests are waiting. `/login` sets the cookie that the header `x-cookie` gives.
    async fn start() -> Self {
        let both = Arc::new(Barrier::new(2));
        let login = async |Extension(hit): Extension<Hit>| [("set-cookie", hit.header("x-cookie").unwrap().to_owned())];
        let routes = Router::new().route("/meet", any(async move || _ = both.wait().await)).route("/login", any(login));
        let workspace = Workspace::new()
            .bru_collection("c")
            .file("c/environments/dev.bru", "vars {\n  tenant: first\n}\nvars:secret [\n  key\n]\n")
            .file("c/environments/other.bru", "vars {\n  tenant: other\n}\n");
        Self { api: Api::with(routes).await, daemon: Daemon::start(&workspace).await, workspace }
    }

    fn save(&self, name: &str, target: &str, block: &str, content: &str) {
        self.workspace.write(&format!("c/{name}.bru"), bru("GET", &self.api.url(target)).block(block, content));
    }

    async fn call(&self, tool: &str, name: &str, more: Value) -> Value {
        let mut arguments =
            json!({"collection_path": "c", "item_pathname": format!("{name}.bru"), "environment_name": "dev"});
        arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        self.daemon.call(tool, arguments).await
    }

    async fn run(&self, name: &str) -> Value {
        self.call("bruno_run_request", name, json!({})).await
    }

    /// Returns what a template is filled with in the default context.
    async fn filled(&self, template: &str) -> String {
        self.save("show", "/", "headers", &format!("x-shown: {template}"));
        self.run("show").await;
        self.api.hits().pop().unwrap().header("x-shown").unwrap().to_owned()
    }

    async fn set_variables(&self, variables: Value) {
        let arguments = json!({"collection_path": "c", "environment_name": "dev", "variables": variables});
        self.daemon.call("bruno_set_environment_variables", arguments).await;
    }

    fn meet(&self) -> String {
        format!("await bru.sendRequest({{ url: '{}' }});", self.api.url("/meet"))
    }
}

#[tokio::test]
async fn two_calls_at_once_each_send_what_their_own_script_set() {
    let shop = Shop::start().await;
    shop.save("delete", "/orders/{{id}}", PRE, &format!("bru.setVar('id', bru.getVar('me')); {}", shop.meet()));
    let run = |me: u8| shop.call("bruno_run_request", "delete", json!({"runtime_variables": {"me": me}}));
    let (first, second) = tokio::join!(run(1), run(2));
    assert_eq!([first, second].map(|run| run["response"]["body"]["target"].clone()), ["/orders/1", "/orders/2"]);
}

#[tokio::test]
async fn calls_at_once_commit_only_the_variables_and_cookies_that_they_changed() {
    let shop = Shop::start().await;
    let set = |name: &str, value: &str| {
        let url = shop.api.url("/");
        format!("bru.setVar('{name}', '{value}'); await bru.cookies.jar().setCookie('{url}', '{name}', '{value}');")
    };
    shop.save("seed", "/", PRE, &["a", "b", "gone"].map(|name| set(name, "old")).concat());
    shop.save("a", "/", PRE, &format!("{} bru.deleteVar('gone'); {}", set("a", "new"), shop.meet()));
    shop.save("b", "/", PRE, &(set("b", "new") + &shop.meet()));
    shop.run("seed").await;
    tokio::join!(shop.run("a"), shop.run("b"));
    assert_eq!(shop.filled("{{a}} {{b}} {{gone}}").await, "new new {{gone}}");
    assert_eq!(shop.run("show").await["request"]["headers"]["cookie"], "a=new; b=new; gone=old");
}

#[tokio::test]
async fn a_collection_run_commits_after_each_request_and_sees_no_later_commit() {
    let shop = Shop::start().await;
    shop.save("suite/1", "/", PRE, "bru.setVar('who', 'suite');");
    shop.save("suite/2", "/", PRE, &shop.meet().repeat(2));
    shop.save("suite/3", "/last/{{who}}", "docs", "x");
    shop.save("meet", "/meet", "docs", "x");
    shop.save("change", "/", PRE, "bru.setVar('who', bru.getVar('who') + '-changed');");
    let arguments = json!({"collection_path": "c", "paths": ["suite"], "environment_name": "dev", "context": "default", "detail": "full"});
    let meanwhile = async {
        for name in ["meet", "change", "meet"] {
            shop.run(name).await;
        }
    };
    let (suite, ()) = tokio::join!(shop.daemon.call("bruno_run_collection", arguments), meanwhile);
    assert_eq!(suite["results"][2]["response"]["body"]["target"], "/last/suite");
    assert_eq!(shop.filled("{{who}}").await, "suite-changed");
}

#[tokio::test]
async fn an_edit_beats_what_a_script_set_before_it() {
    let shop = Shop::start().await;
    shop.set_variables(json!({"key": "key-one"})).await;
    shop.save("set", "/", PRE, "bru.setEnvVar('tenant', 'script'); bru.setEnvVar('key', 'key-script');");
    shop.run("set").await;
    assert_eq!(shop.filled("{{tenant}} {{key}}").await, "script key-script");
    shop.set_variables(json!({"key": "key-two"})).await;
    assert_eq!(shop.filled("{{tenant}} {{key}}").await, "script key-two");
    shop.workspace.write("c/environments/dev.bru", "vars {\n  tenant: by-hand\n}\n");
    assert_eq!(shop.filled("{{tenant}}").await, "by-hand");
}

#[tokio::test]
async fn a_preview_marks_what_a_script_set_and_its_fresh_empties_nothing() {
    let shop = Shop::start().await;
    shop.save("set", "/{{tenant}}", PRE, "bru.setEnvVar('tenant', 'script');");
    shop.run("set").await;
    let tenant = async |fresh: bool| {
        shop.call("bruno_prepare_request", "set", json!({"fresh": fresh})).await["variables"]["tenant"].clone()
    };
    assert_eq!(
        tenant(true).await,
        json!({"value": "first", "source": "environment", "file": "c/environments/dev.bru"})
    );
    assert_eq!(tenant(false).await, json!({"value": "script", "source": "environment", "set_by_script": true}));
}

#[tokio::test]
async fn a_secret_in_the_context_stays_masked_under_another_environment_and_after_it_is_replaced() {
    let shop = Shop::start().await;
    shop.set_variables(json!({"key": "canary-cookie"})).await;
    shop.save("login", "/login", "headers", "x-cookie: key={{key}}");
    shop.run("login").await;
    shop.set_variables(json!({"key": "canary-variable"})).await;
    shop.save("copy", "/", PRE, "bru.setVar('copy', btoa(bru.getEnvVar('key')));");
    shop.run("copy").await;
    shop.set_variables(json!({"key": "replaced"})).await;

    shop.save("show", "/", "headers", "x-shown: {{copy}}");
    assert_eq!(shop.run("show").await["request"]["headers"]["x-shown"], "********");
    let elsewhere = shop.call("bruno_run_request", "show", json!({"environment_name": "other"})).await;
    assert_eq!(elsewhere["request"]["headers"]["cookie"], "key=********");
}

#[tokio::test]
async fn passwords_that_the_caller_passes_are_masked_by_their_names() {
    let shop = Shop::start().await;
    shop.save("login", "/", "headers", "x-login: {{user}} {{dbPassword}} {{rowToken}} {{tokenUrl}}");
    let arguments = json!({
        "collection_path": "c", "detail": "full", "data": [{"rowToken": "canary-row", "tokenUrl": "plain-url"}],
        "runtime_variables": {"user": "plain-name", "dbPassword": "canary-it's&more"},
    });
    let run = shop.daemon.call("bruno_run_collection", arguments).await;
    assert_eq!(run["results"][0]["request"]["headers"]["x-login"], "plain-name ******** ******** plain-url");
}

#[tokio::test]
async fn a_secret_variable_is_masked_when_it_holds_an_object_and_when_its_script_is_cancelled() {
    let shop = Shop::start().await;
    shop.save("object", "/", PRE, "bru.setEnvVar('key', { password: 'canary-inside' });");
    assert_eq!(shop.run("object").await["variables"]["environment"]["key"], json!({"password": "********"}));

    shop.save("meet", "/meet", "docs", "x");
    shop.save(
        "slow",
        "/",
        PRE,
        &format!("bru.setEnvVar('key', 'canary-late'); {} await bru.sleep(60000);", shop.meet()),
    );
    let run_id = shop.call("bruno_run_request", "slow", json!({"wait_mode": "start"})).await["run_id"].clone();
    shop.run("meet").await;
    shop.daemon.call("bruno_cancel_run", json!({"run_id": run_id})).await;
    let cancelled = shop.daemon.call("bruno_get_request_run", json!({"run_id": run_id})).await;
    assert_eq!(cancelled["variables"]["environment"]["key"], "********");
}
