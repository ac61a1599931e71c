//! The four grants, and how tokens are kept.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::{Extension, Json};
use base64::prelude::*;
use futures_util::future::join_all;
use url::Url;

use super::*;
use crate::support::Hit;

/// A provider and the API behind it. Its tokens count up, and those from `/stale` have already expired.
struct Provider {
    tokens: Api,
    api: Api,
    rig: Rig,
}

impl Provider {
    async fn start() -> Self {
        let issued = Arc::<AtomicUsize>::default();
        let issue = async move |Extension(hit): Extension<Hit>| {
            let number = issued.fetch_add(1, Ordering::Relaxed) + 1;
            let life = if hit.target == "/stale" { -1 } else { 3600 };
            let (access, refresh) = (format!("access-{number}"), format!("refresh-{number}"));
            Json(json!({"access_token": access, "refresh_token": refresh, "expires_in": life}))
        };
        let refuse = async |Extension(hit): Extension<Hit>| {
            (::http::StatusCode::BAD_REQUEST, Json(json!({"error": "invalid_grant", "error_description": hit.text()})))
        };
        let routes = Router::new().route("/{any}", any(issue)).route("/refuse", any(refuse));
        let refuse_slowly = async || {
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
            ::http::StatusCode::BAD_REQUEST
        };
        let routes = routes
            .route("/refuse-slowly", any(refuse_slowly))
            .route("/form", any(async || "access_token=from%2Fform&expires_in=60"));
        Self { tokens: Api::with(routes).await, api: Api::start().await, rig: Rig::start(&[]).await }
    }

    async fn with_refusing_api() -> Self {
        let api = Api::with(Router::new().route("/me", any(async || ::http::StatusCode::UNAUTHORIZED))).await;
        Self { api, ..Self::start().await }
    }

    /// Saves a request whose OAuth2 block has these lines.
    fn save(&self, grant: &str, token_path: &str, more: &str) {
        let fields = format!(
            "grant_type: {grant}\naccess_token_url: {}\nauthorization_url: {}\ncallback_url: app://back\n\
             client_id: app\nclient_secret: app-secret\ntoken_header_prefix: Bearer\n{more}",
            self.tokens.url(token_path),
            self.tokens.url("/authorize"),
        );
        self.rig.workspace.write("bru/request.bru", bru("GET", &self.api.url("/me")).auth("oauth2", &fields));
    }

    async fn call(&self, tool: &str, mut arguments: Value) -> Result<Value, Value> {
        (arguments["collection_path"], arguments["item_pathname"]) = ("bru".into(), "request.bru".into());
        self.rig.daemon.try_call(tool, arguments).await
    }

    async fn run(&self) -> Value {
        self.call("bruno_run_request", json!({})).await.unwrap()
    }

    /// The parameters of a new authorization URL.
    async fn begin(&self) -> HashMap<String, String> {
        let begun = self.call("bruno_authorize", json!({})).await.unwrap();
        Url::parse(begun["authorization_url"].as_str().unwrap()).unwrap().query_pairs().into_owned().collect()
    }

    async fn finish(&self, redirect_url: String) -> Result<Value, Value> {
        self.call("bruno_authorize", json!({"redirect_url": redirect_url})).await
    }

    fn forms(&self) -> Vec<String> {
        self.tokens.hits().iter().map(Hit::text).collect()
    }

    fn presented(&self) -> Vec<String> {
        self.api.hits().iter().map(|hit| hit.header("authorization").unwrap_or("nothing").to_owned()).collect()
    }
}

#[tokio::test]
async fn runs_at_once_share_one_token_which_their_context_keeps() {
    let provider = Provider::start().await;
    provider.save("client_credentials", "/token", "scope: read write");
    let preview = provider.call("bruno_prepare_request", json!({})).await.unwrap();
    assert_warned(&preview, "OAuth2 token");
    assert!(provider.forms().is_empty());

    let runs = join_all((0..4).map(|_| provider.run())).await;
    assert_eq!(runs[0]["response"]["body"]["headers"]["authorization"], "Bearer ********");
    assert_eq!(
        provider.forms(),
        ["grant_type=client_credentials&scope=read+write&client_id=app&client_secret=app-secret"]
    );
    provider.call("bruno_run_request", json!({"context": "other"})).await.unwrap();
    assert_eq!(provider.presented(), [1, 1, 1, 1, 2].map(|number| format!("Bearer access-{number}")));
}

#[tokio::test]
async fn the_password_grant_can_put_the_client_in_a_header_and_the_token_in_the_url() {
    let provider = Provider::start().await;
    let placements = "credentials_placement: basic_auth_header\ntoken_placement: url\ntoken_query_key: t";
    provider.save("password", "/token", &format!("username: ann\npassword: a&b\n{placements}"));
    provider.run().await;
    let asked = provider.tokens.only_hit();
    assert_eq!(asked.text(), "grant_type=password&username=ann&password=a%26b");
    assert_eq!(asked.header("authorization"), Some("Basic YXBwOmFwcC1zZWNyZXQ="));
    assert_eq!(provider.api.only_hit().target, "/me?t=access-1");
}

#[tokio::test]
async fn an_expired_token_is_refreshed_else_replaced_else_sent_with_a_warning() {
    let provider = Provider::start().await;
    let refreshing_at = |path| format!("auto_refresh_token: true\nrefresh_token_url: {}", provider.tokens.url(path));
    for (more, grants, token, warning) in [
        (String::new(), &["client_credentials"][..], 1, ""),
        (refreshing_at("/stale"), &["refresh_token&refresh_token=refresh-1"], 2, ""),
        (
            refreshing_at("/refuse"),
            &["refresh_token&refresh_token=refresh-2", "client_credentials"],
            3,
            "invalid_grant",
        ),
        ("auto_fetch_token: false".to_owned(), &[], 3, "an expired OAuth2 token"),
    ] {
        provider.save("client_credentials", "/stale", &more);
        assert_warned(&provider.run().await, warning);
        let forms = grants.iter().map(|grant| format!("grant_type={grant}&client_id=app&client_secret=app-secret"));
        assert_eq!(provider.forms(), Vec::from_iter(forms));
        assert_eq!(provider.presented(), [format!("Bearer access-{token}")]);
    }
}

#[tokio::test]
async fn a_refresh_is_kept_although_its_run_is_cancelled() {
    let (provider, meeting) = (Provider::start().await, Arc::new(tokio::sync::Barrier::new(2)));
    let at_provider = meeting.clone();
    let refresh = async move || {
        at_provider.wait().await;
        at_provider.wait().await;
        Json(json!({"access_token": "refreshed", "expires_in": 3600}))
    };
    let slow = Api::with(Router::new().route("/refresh", any(refresh))).await;
    let refreshing = format!("auto_refresh_token: true\nrefresh_token_url: {}", slow.url("/refresh"));
    provider.save("client_credentials", "/stale", &refreshing);
    provider.run().await;

    let cancel = async {
        meeting.wait().await;
        provider.rig.daemon.call("bruno_cancel_run", json!({"run_id": "refreshing"})).await;
        meeting.wait().await;
    };
    let (run, ()) = tokio::join!(provider.call("bruno_run_request", json!({"run_id": "refreshing"})), cancel);
    assert_eq!(run.unwrap()["status"], "cancelled");
    provider.run().await;
    assert_eq!(provider.presented(), ["Bearer access-1", "Bearer refreshed"]);
    assert_eq!(slow.hits().len(), 1);
}

#[tokio::test]
async fn a_refusal_is_quoted_without_the_secret_and_nothing_is_sent() {
    let provider = Provider::start().await;
    provider.save("client_credentials", "/refuse", "");
    assert_fault(&provider.run().await, "auth", &["HTTP 400", "invalid_grant", "client_secret=********"]);
    assert!(provider.presented().is_empty());
    assert_eq!(provider.call("bruno_authorize", json!({})).await.unwrap_err()["code"], "invalid_argument");
}

#[tokio::test]
async fn a_code_is_exchanged_once_with_its_verifier_and_only_under_its_state() {
    let provider = Provider::start().await;
    provider.save("authorization_code", "/token", "pkce: true");
    assert_fault(&provider.run().await, "auth", &["bruno_authorize"]);

    let (old, asked) = (provider.begin().await, provider.begin().await);
    let back = |state| format!("app://back?code=the-code&state={state}");
    let stale = provider.finish(back(&old["state"])).await.unwrap_err();
    assert!(stale["code"] == "invalid_argument" && stale["message"].to_string().contains("state"), "{stale}");
    let denied = provider.finish(format!("app://back?error=access_denied&state={}", asked["state"])).await.unwrap_err();
    assert!(denied["message"].to_string().contains("access_denied"), "{denied}");

    let done = provider.finish(back(&asked["state"])).await.unwrap();
    assert!(done["authorized"] == true && !done.to_string().contains("access-1"), "{done}");
    assert!(provider.finish(back(&asked["state"])).await.is_err());
    let form: HashMap<_, _> = url::form_urlencoded::parse(&provider.tokens.only_hit().body).into_owned().collect();
    let challenge = BASE64_URL_SAFE_NO_PAD.encode(openssl::sha::sha256(form["code_verifier"].as_bytes()));
    assert_eq!(
        [&form["code"], &form["redirect_uri"], &challenge],
        ["the-code", "app://back", &asked["code_challenge"]]
    );
    provider.run().await;
    assert_eq!(provider.presented(), ["Bearer access-1"]);
}

#[tokio::test]
async fn the_implicit_grant_takes_its_token_from_the_fragment() {
    let provider = Provider::start().await;
    provider.save("implicit", "/token", "state: fixed");
    let asked = provider.begin().await;
    assert_eq!([&asked["response_type"], &asked["state"]], ["token", "fixed"]);
    assert_eq!(provider.finish("app://back?state=fixed".into()).await.unwrap_err()["code"], "invalid_argument");
    provider.finish("app://back#access_token=in%2Ffragment&expires_in=60&state=fixed".into()).await.unwrap();
    provider.run().await;
    assert_eq!((provider.presented(), provider.forms().len()), (vec!["Bearer in/fragment".to_owned()], 0));
}

#[tokio::test]
async fn a_401_for_a_token_with_no_prefix_names_the_field() {
    let provider = Provider::with_refusing_api().await;
    provider.save("client_credentials", "/token", "");
    assert!(!provider.run().await["warnings"].to_string().contains("tokenHeaderPrefix"));
    let run = provider.rig.run(json!({"auth": {"oauth2": {"tokenHeaderPrefix": ""}}})).await;
    assert_warned(&run, "auth.oauth2.tokenHeaderPrefix");
}

#[tokio::test]
async fn each_environment_and_each_user_has_a_token_of_its_own() {
    let provider = Provider::start().await;
    provider.save("password", "/token", "username: {{who}}\npassword: made-up");
    for name in ["first", "second"] {
        provider.rig.workspace.write(&format!("bru/environments/{name}.bru"), "vars {\n  who: ann\n}\n");
    }
    for (environment, who) in [("first", "ann"), ("second", "ann"), ("first", "bob"), ("first", "ann")] {
        let arguments = json!({"environment_name": environment, "runtime_variables": {"who": who}});
        provider.call("bruno_run_request", arguments).await.unwrap();
    }
    assert_eq!(provider.presented(), [1, 2, 3, 1].map(|number| format!("Bearer access-{number}")));
}

#[tokio::test]
async fn a_variable_and_a_borrower_get_the_token_that_the_run_last_used_or_else_the_newest() {
    let provider = Provider::start().await;
    provider.save("password", "/token", "username: {{who}}\npassword: made-up");
    let get = || bru("GET", &provider.api.url("/"));
    let borrower = "grant_type: client_credentials\nauto_fetch_token: false\ntoken_header_prefix: Bearer";
    provider.rig.workspace.write("bru/s.bru", get().auth("oauth2", borrower));
    provider.rig.workspace.write("bru/t.bru", get().auth("bearer", "token: {{$oauth2.credentials.access_token}}"));
    let run = |paths: Value, users: &[&str]| {
        let rows = Vec::from_iter(users.iter().map(|who| json!({"who": who})));
        let arguments = json!({"collection_path": "bru", "paths": paths, "data": rows, "context": "default"});
        provider.rig.daemon.call("bruno_run_collection", arguments)
    };
    run(json!(["request.bru", "s.bru", "t.bru"]), &["ann", "bob", "ann"]).await;
    run(json!(["t.bru", "s.bru"]), &["nobody"]).await;
    assert_eq!(provider.presented(), [1, 1, 1, 2, 2, 2, 1, 1, 1, 2, 2].map(|number| format!("Bearer access-{number}")));
}

#[tokio::test]
async fn a_401_drops_the_access_token_and_keeps_the_refresh_token() {
    let provider = Provider::with_refusing_api().await;
    provider.save("client_credentials", "/token", "auto_refresh_token: true");
    assert_warned(&provider.run().await, "it was dropped");
    provider.run().await;
    assert_eq!(provider.presented(), ["Bearer access-1", "Bearer access-2"]);
    assert!(provider.forms()[1].starts_with("grant_type=refresh_token&refresh_token=refresh-1&"));
}

#[tokio::test]
async fn a_401_keeps_a_token_that_only_a_person_can_replace() {
    let provider = Provider::with_refusing_api().await;
    provider.save("implicit", "/token", "state: fixed");
    provider.begin().await;
    provider.finish("app://back#access_token=by-hand&state=fixed".into()).await.unwrap();
    assert_warned(&provider.run().await, "it is kept");
    provider.run().await;
    assert_eq!(provider.presented(), ["Bearer by-hand"; 2]);
}

#[tokio::test]
async fn a_token_reply_may_be_a_form() {
    let provider = Provider::start().await;
    provider.save("client_credentials", "/form", "");
    provider.run().await;
    assert_eq!(provider.presented(), ["Bearer from/form"]);
}

#[tokio::test]
async fn lanes_that_wait_for_one_call_share_its_refusal() {
    let provider = Provider::start().await;
    provider.save("password", "/refuse-slowly", "username: ann\npassword: wrong-one");
    let arguments = json!({"collection_path": "bru", "paths": ["request.bru"], "iterations": 5, "parallel": true});
    let run = provider.rig.daemon.call("bruno_run_collection", arguments).await;
    assert_eq!((run["summary"]["errors"].clone(), provider.forms().len()), (json!(5), 1));
}

#[tokio::test]
async fn a_code_that_is_passed_twice_at_once_is_sent_once() {
    let provider = Provider::start().await;
    provider.save("authorization_code", "/token", "");
    let redirect_url = format!("app://back?code=once&state={}", provider.begin().await["state"]);
    let outcomes = join_all((0..4).map(|_| provider.finish(redirect_url.clone()))).await;
    assert_eq!((outcomes.iter().flatten().count(), provider.forms().len()), (1, 1), "{outcomes:?}");
}
