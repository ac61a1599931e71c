//! The daemon as an OAuth resource server.

use super::issuer::{Issuer, Key, PUBLIC_URL, now};
use super::*;

const METADATA: &str =
    r#"Bearer resource_metadata="https://bruno.example.test/.well-known/oauth-protected-resource/team/mcp""#;

impl Team {
    async fn trusting(issuer: &Issuer) -> Self {
        Self::with(Api::start().await, &issuer.settings()).await
    }

    fn holder(&self, token: String) -> Caller<'_> {
        Caller { daemon: &self.daemon, token }
    }
}

#[tokio::test]
async fn each_algorithm_is_accepted_and_the_highest_scope_gives_the_role() {
    let keys = [Key::rsa("RS256", "a", 2048), Key::rsa("PS256", "b", 2048), Key::p256("c")];
    let issuer = Issuer::start(&keys.each_ref()).await;
    let team = Team::trusting(&issuer).await;
    let unnamed = keys[2].with_header(json!({"alg": "ES256"}));
    for key in keys.iter().chain([&unnamed]) {
        let identity = team.holder(issuer.token(key, json!({}))).identity().await;
        assert_eq!(identity, json!({"name": "oidc:ann", "role": "run"}), "{}", key.header);
    }
    for (claims, role) in [
        (json!({"scope": "openid bruno:write bruno:read"}), "write"),
        (json!({"scope": null, "scp": ["email", "bruno:read"]}), "read"),
        (json!({"scope": ["bruno:read"], "scp": "bruno:run bruno:writer"}), "run"),
        (json!({"roles": [7, "bruno:write"]}), "write"),
        (json!({"aud": ["other", PUBLIC_URL], "exp": now() - 5, "nbf": now() as f64 + 30.5}), "run"),
    ] {
        assert_eq!(team.holder(issuer.token(&keys[0], claims.clone())).identity().await["role"], role, "{claims}");
    }
}

#[tokio::test]
async fn a_bad_token_is_told_its_fault() {
    let (key, weak, mut for_encryption) =
        (Key::rsa("RS256", "a", 2048), Key::rsa("RS256", "weak", 1024), Key::p256("e"));
    for_encryption.jwk["use"] = "enc".into();
    let issuer = Issuer::start(&[&weak, &for_encryption, &key]).await;
    let team = Team::trusting(&issuer).await;
    let claiming = |claims| issuer.token(&key, claims);
    let signed_by = |key: &Key| issuer.token(key, json!({}));
    for (token, fault) in [
        (claiming(json!({"exp": now() - 61})), "expired"),
        (claiming(json!({"exp": null})), "no `exp`"),
        (claiming(json!({"exp": "tomorrow"})), "malformed"),
        (claiming(json!({"nbf": now() + 600})), "`nbf`"),
        (claiming(json!({"sub": null})), "no `sub`"),
        (claiming(json!({"aud": null})), "`aud`"),
        (claiming(json!({"aud": "account"})), "account"),
        (claiming(json!({"aud": format!("{PUBLIC_URL}/other")})), "`aud`"),
        (claiming(json!({"iss": format!("{}2", issuer.url)})), "`iss`"),
        (signed_by(&key.with_header(json!({"alg": "none", "kid": "a"}))), "`alg`"),
        (signed_by(&key.with_header(json!({"alg": "HS256", "kid": "a"}))), "`alg`"),
        (signed_by(&key.with_header(json!({"alg": "RS256", "kid": "a", "crit": ["b64"]}))), "`crit`"),
        (signed_by(&Key::rsa("RS256", "a", 2048)), "signature"),
        (signed_by(&Key::p256("a")), "signature"),
        (signed_by(&weak), "no key"),
        (signed_by(&for_encryption), "no key"),
        ("a.b.c".to_owned(), "not a JWT"),
    ] {
        let response = team.holder(token).get("/metrics").await;
        assert_eq!(response.status(), 401, "{fault}");
        assert_eq!(response.headers()["www-authenticate"], format!(r#"{METADATA}, error="invalid_token""#));
        let answer = response.text().await.unwrap();
        assert!(answer.contains(fault), "{fault}: {answer}");
    }
    let response = team.holder(claiming(json!({"scope": "openid bruno:admin"}))).get("/metrics").await;
    assert_eq!(response.status(), 403);
    assert!(response.headers()["www-authenticate"].to_str().unwrap().contains(r#"error="insufficient_scope""#));
    assert!(team.daemon.log_line("account").await["cause"].as_str().unwrap().contains(PUBLIC_URL));
    let forbidden = team.holder(claiming(json!({}))).call("bruno_get_dotenv", json!({})).await;
    assert!(forbidden["error"]["hint"].as_str().unwrap().contains("`bruno:write`"), "{forbidden}");
}

#[tokio::test]
async fn a_subject_is_never_a_listed_caller() {
    let key = Key::p256("a");
    let issuer = Issuer::start(&[&key]).await;
    let team = Team::trusting(&issuer).await;
    team.caller("ann").run("me.bru", json!({})).await;
    team.holder(TOKEN.to_owned()).run("me.bru", json!({})).await;
    for subject in ["ann", "default"] {
        let caller = team.holder(issuer.token(&key, json!({"sub": subject})));
        assert_eq!(caller.call("bruno_list_request_runs", json!({})).await["total"], 0);
    }
}

#[tokio::test]
async fn the_metadata_needs_no_token_and_a_refusal_points_to_it() {
    let issuer = Issuer::start(&[]).await;
    let team = Team::trusting(&issuer).await;
    let refused = http_client().post(team.daemon.url("/mcp")).send().await.unwrap();
    assert_eq!(refused.status(), 401);
    assert_eq!(refused.headers()["www-authenticate"], METADATA);
    for suffix in ["", "/mcp", "/team/mcp"] {
        let url = team.daemon.url(&format!("/.well-known/oauth-protected-resource{suffix}"));
        let document = json_of(http_client().get(url).send().await.unwrap()).await;
        assert_eq!(document["resource"], PUBLIC_URL);
        assert_eq!(document["authorization_servers"], json!([issuer.url]));
        assert_eq!(document["scopes_supported"], json!(["bruno:read", "bruno:run", "bruno:write"]));
    }
}

#[tokio::test]
async fn a_new_key_is_fetched_at_once_and_unknown_keys_do_not_flood_the_issuer() {
    let (old, new) = (Key::p256("old"), Key::p256("new"));
    let issuer = Issuer::start(&[&old]).await;
    let team = Team::trusting(&issuer).await;
    let status = async |key: &Key| team.holder(issuer.token(key, json!({}))).http_status().await;
    assert_eq!(status(&old).await, 200);

    issuer.publish(&[&new]);
    issuer.api.hits();
    let began = std::time::Instant::now();
    assert_eq!([status(&new).await, status(&old).await], [200, 401]);
    for n in 0..20 {
        assert_eq!(status(&Key::p256(&n.to_string())).await, 401);
    }
    let fetches = issuer.api.hits().iter().filter(|hit| hit.target == "/keys").count() as u64;
    assert!(fetches <= 1 + began.elapsed().as_secs() / 10, "{fetches} fetches");
}

#[tokio::test]
async fn a_new_key_under_an_old_id_is_fetched_at_once() {
    let (old, new) = (Key::p256("same"), Key::p256("same"));
    let issuer = Issuer::start(&[&old]).await;
    let team = Team::trusting(&issuer).await;
    team.daemon.log_line("fetched the keys").await;
    issuer.publish(&[&new]);
    assert_eq!(team.holder(issuer.token(&new, json!({}))).http_status().await, 200);
    assert_eq!(team.holder(issuer.token(&old, json!({}))).http_status().await, 401);
}

#[tokio::test]
async fn a_failing_issuer_lets_in_only_the_keys_that_it_had_published() {
    let (known, unknown) = (Key::p256("known"), Key::p256("unknown"));
    let issuer = Issuer::start(&[]).await;
    issuer.documents.lock()["keys"] = Value::Null;
    let (early, holder) = (Team::trusting(&issuer).await, issuer.token(&known, json!({})));
    assert!(early.daemon.log_line("cannot fetch the keys").await["cause"].as_str().unwrap().contains("answered 500"));
    assert_eq!(
        [early.holder(holder.clone()).http_status().await, early.caller("rita").http_status().await],
        [503, 200]
    );

    issuer.publish(&[&known]);
    let late = Team::trusting(&issuer).await;
    early.holder(holder.clone()).wait_for_status(200).await;
    assert_eq!(late.holder(holder.clone()).http_status().await, 200);

    issuer.documents.lock()["keys"] = Value::Null;
    assert_eq!(late.holder(issuer.token(&unknown, json!({}))).http_status().await, 503);
    assert_eq!(late.holder(holder).http_status().await, 200);
}

#[tokio::test]
async fn an_issuer_that_never_answers_does_not_hold_a_caller() {
    let silent = serve_sockets(async |_socket| std::future::pending().await).await;
    let (key, url) = (Key::p256("a"), format!("http://{silent}"));
    let team = Team::with(Api::start().await, &[("BRUNO_OIDC_ISSUER", &url), ("BRUNO_PUBLIC_URL", PUBLIC_URL)]).await;
    let token = Issuer::start(&[]).await.token(&key, json!({"iss": url}));
    assert_eq!(team.holder(token).http_status().await, 503);
    team.daemon.log_line("no answer came within").await;
}

#[tokio::test]
async fn a_discovery_document_must_name_its_issuer_and_a_safe_address_for_the_keys() {
    let key = Key::p256("a");
    for (field, value, cause) in
        [("issuer", "https://other.test", "another issuer"), ("jwks_uri", "keys.json", "https")]
    {
        let issuer = Issuer::start(&[&key]).await;
        issuer.documents.lock()["discovery"][field] = value.into();
        let team = Team::trusting(&issuer).await;
        assert_eq!(team.holder(issuer.token(&key, json!({}))).http_status().await, 503);
        assert!(team.daemon.log_line("cannot fetch the keys").await["cause"].as_str().unwrap().contains(cause));
    }
}

#[tokio::test]
async fn an_issuer_may_use_a_private_authority_its_own_audience_and_the_document_of_rfc_8414() {
    let (key, authority) = (Key::p256("a"), Authority::new());
    let issuer = Issuer::with_discovery_at("/.well-known/oauth-authorization-server/realm", &[&key]).await;
    let front = TlsFront::start(issuer.api.address, &authority.issue("127.0.0.1"), None).await;
    let url = front.url("https", "/realm");
    issuer.documents.lock()["discovery"] =
        json!({"issuer": format!("{url}/"), "jwks_uri": front.url("https", "/keys")});
    let token = issuer.token(&key, json!({"iss": format!("{url}/"), "aud": "api://bruno"}));

    let settings =
        [("BRUNO_OIDC_ISSUER", &*url), ("BRUNO_PUBLIC_URL", PUBLIC_URL), ("BRUNO_OIDC_AUDIENCE", "api://bruno")];
    for (trust, status) in [(authority.trusted(), 200), (("BRUNO_SSL_VERIFY", "false"), 503)] {
        let team = Team::with(Api::start().await, &[&settings[..], &[trust]].concat()).await;
        assert_eq!(team.holder(token.clone()).http_status().await, status, "{trust:?}");
        let metadata = json_of(team.daemon.get("/.well-known/oauth-protected-resource").await).await;
        assert_eq!(metadata["authorization_servers"][0] == format!("{url}/"), status == 200);
        let metrics = team.daemon.get("/metrics").await.text().await.unwrap();
        assert_eq!(metrics.contains("bruno_issuer_available 1"), status == 200);
    }
}

#[tokio::test]
async fn an_issuer_needs_https_and_the_public_url() {
    let said = refusal_to_start(&[("BRUNO_OIDC_ISSUER", "http://login.invalid")]).await;
    assert!(said.contains("BRUNO_OIDC_ISSUER takes an https URL"), "{said}");
    let said = refusal_to_start(&[("BRUNO_OIDC_ISSUER", "http://127.0.0.1:1")]).await;
    assert!(said.contains("needs BRUNO_PUBLIC_URL"), "{said}");
}
