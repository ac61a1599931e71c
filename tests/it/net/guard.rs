//! The outbound guard before each kind of connection. Only loopback is ever aimed at.

use super::*;

#[tokio::test]
async fn strict_refuses_loopback_however_it_is_written() {
    let (api, rig) = (Api::start().await, Rig::start(&[("BRUNO_SSRF_PROTECTION", "strict")]).await);
    for host in ["127.0.0.1", "localhost", "app.localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"] {
        // Without `Accept`, a request takes a connection of its own.
        for settings in [json!({}), json!({"omitHeaders": ["Accept"]})] {
            let run = rig.run_with(json!({"url": format!("http://{host}:{}/", api.address.port())}), settings).await;
            assert_fault(&run, "blocked", &["BRUNO_SSRF_ALLOWLIST"]);
            assert!(run["error"]["message"].as_str().unwrap().starts_with("SSRF blocked"));
        }
    }
    assert!(api.hits().is_empty());
}

#[tokio::test]
async fn a_listed_name_opens_no_other_way_to_its_address() {
    let (api, other) = (redirecting_api().await, Api::start().await);
    let rig = Rig::start(&[("BRUNO_SSRF_ALLOWLIST", "localhost, *.test")]).await;
    assert_eq!(rig.daemon.log_line("ignored an entry of BRUNO_SSRF_ALLOWLIST").await["entry"], "*.test");
    let listed = format!("http://localhost:{}", api.address.port());
    assert_status(&rig.get(&listed).await, 200);

    assert_fault(&rig.get(&format!("{listed}/to/302?{}", other.url("/"))).await, "blocked", &["127.0.0.1"]);
    let oauth2 = auth("oauth2", json!({"grantType": "client_credentials", "accessTokenUrl": other.url("/token")}));
    assert_fault(&rig.run(json!({"url": listed, "auth": oauth2})).await, "blocked", &["OAuth2"]);
    assert!(other.hits().is_empty());
}
