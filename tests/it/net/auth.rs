//! The schemes on the wire. Their arithmetic is tested beside the code, against published vectors.

use std::sync::Arc;

use axum::Extension;
use axum::response::IntoResponse;
use base64::prelude::*;
use parking_lot::Mutex;
use tokio::io::{AsyncWriteExt, BufReader};

use super::*;
use crate::support::{Hit, read_head, serve_sockets};

fn login(mode: &str) -> Value {
    auth(mode, json!({"username": "ann", "password": "open sesame"}))
}

#[tokio::test]
async fn fixed_credentials_are_sent_and_masked() {
    let (api, rig) = (Api::start().await, Rig::start(&[]).await);
    let in_url = format!("http://ann:open%20sesame@{}/", api.address);
    for request in [json!({"url": api.url("/"), "auth": login("basic")}), json!({"url": in_url})] {
        let run = rig.run(request).await;
        assert_eq!(api.only_hit().header("authorization"), Some("Basic YW5uOm9wZW4gc2VzYW1l"));
        assert_eq!(run["response"]["body"]["headers"]["authorization"], "Basic ********");
        assert_eq!(run["request"]["url"], api.url("/"));
    }
    let run = rig.run(json!({"url": api.url("/"), "auth": auth("bearer", json!({"token": "from-a-file\n"}))})).await;
    assert_eq!(api.only_hit().header("authorization"), Some("Bearer from-a-file"));
    assert!(!run.to_string().contains("from-a-file"), "{run:#}");

    let key = auth("apikey", json!({"key": "key", "value": "open sesame&~*", "placement": "queryparams"}));
    let run = rig.run(json!({"url": api.url("/?page=2"), "auth": key})).await;
    assert_eq!(api.only_hit().target, "/?page=2&key=open+sesame%26%7E*");
    assert_eq!(run["request"]["url"], api.url("/?page=2&key=********"));
}

#[tokio::test]
async fn digest_answers_one_challenge_with_the_body_and_its_cookie() {
    let challenge = async |Extension(hit): Extension<Hit>| match hit.header("authorization") {
        Some(_) if hit.target == "/open?x=1" => "welcome".into_response(),
        _ => {
            let offer = r#"Digest realm="api", nonce="n", qop="auth", opaque="o""#;
            (::http::StatusCode::UNAUTHORIZED, [("www-authenticate", offer), ("set-cookie", "sid=1")]).into_response()
        }
    };
    let (api, rig) = (Api::with(Router::new().route("/{any}", any(challenge))).await, Rig::start(&[]).await);
    for (target, status) in [("/open?x=1", 200), ("/shut", 401)] {
        let request =
            json!({"method": "POST", "url": api.url(target), "body": text_body("hi"), "auth": login("digest")});
        assert_status(&rig.run(request).await, status);
        let [bare, answered] = api.hits().try_into().unwrap();
        assert_eq!(
            (bare.header("authorization"), &*answered.text(), answered.header("cookie")),
            (None, "hi", Some("sid=1"))
        );
        let answer = answered.header("authorization").unwrap();
        assert!(
            [&format!(r#"uri="{target}""#), "nc=00000001", r#"opaque="o""#].iter().all(|part| answer.contains(part))
        );
    }
}

#[tokio::test]
async fn a_challenge_from_another_origin_gets_no_answer() {
    let offer = [("www-authenticate", r#"Digest realm="api", nonce="n", NTLM"#)];
    let other = Api::with(Router::new().route("/", any(async move || (::http::StatusCode::UNAUTHORIZED, offer)))).await;
    let (api, rig) = (redirecting_api().await, Rig::start(&[]).await);
    for mode in ["digest", "ntlm"] {
        let run = rig.run(json!({"url": api.url(&format!("/to/302?{}", other.url("/"))), "auth": login(mode)})).await;
        assert_status(&run, 401);
        assert_eq!(other.only_hit().header("authorization"), None);
    }
}

#[tokio::test]
async fn an_ntlm_handshake_has_a_connection_that_no_other_request_gets() {
    let challenge = BASE64_STANDARD.encode([&b"NTLMSSP\0\x02\0\0\0"[..], &[0; 8], &[1, 2, 8, 0], b"12345678"].concat());
    let seen = Arc::<Mutex<Vec<Vec<u8>>>>::default();
    let noted = seen.clone();
    let address = serve_sockets(move |socket| {
        let (mut client, noted, challenge) = (BufReader::new(socket), noted.clone(), challenge.clone());
        async move {
            let mut message_types = Vec::new();
            loop {
                let head = read_head(&mut client).await?;
                let token = head.lines().find_map(|line| line.strip_prefix("Authorization: NTLM "));
                message_types.extend(token.map(|token| BASE64_STANDARD.decode(token).unwrap()[8]));
                noted.lock().push(message_types.clone());
                let status = match message_types[..] {
                    [1] => format!("401 No\r\nWWW-Authenticate: NTLM {challenge}"),
                    [1, 3] => "200 OK".to_owned(),
                    _ => "401 No\r\nWWW-Authenticate: Negotiate, NTLM".to_owned(),
                };
                client.write_all(format!("HTTP/1.1 {status}\r\nContent-Length: 4\r\n\r\nbody").as_bytes()).await?;
            }
        }
    });
    let (url, rig) = (format!("http://{}/", address.await), Rig::start(&[]).await);
    assert_status(&rig.run(json!({"url": url, "auth": login("ntlm")})).await, 200);
    assert_status(&rig.get(&url).await, 401);
    assert_eq!(*seen.lock(), [vec![], vec![1], vec![1, 3], vec![]]);
}

#[tokio::test]
async fn an_aws_profile_comes_only_from_the_operators_file() {
    let keys = "[ci]\naws_access_key_id = FROMFILE\naws_secret_access_key = secret\n";
    let (api, home) = (Api::start().await, Workspace::new().file(".aws/credentials", keys));
    let aws = auth("awsv4", json!({"profileName": "ci", "service": "sqs", "region": "eu-west-1"}));
    let request = json!({"url": api.url("/"), "auth": aws});
    let unnamed = Rig::start(&[("HOME", home.root().to_str().unwrap())]).await;
    assert_fault(&unnamed.run(request.clone()).await, "auth", &["AWS_SHARED_CREDENTIALS_FILE"]);

    let named = Rig::start(&[("AWS_SHARED_CREDENTIALS_FILE", home.path(".aws/credentials").to_str().unwrap())]).await;
    named.run(request).await;
    let hit = api.only_hit();
    let scope = format!("Credential=FROMFILE/{}/eu-west-1/sqs/aws4_request,", &hit.header("x-amz-date").unwrap()[..8]);
    assert!(hit.header("authorization").unwrap().contains(&scope), "{hit:?}");
}
