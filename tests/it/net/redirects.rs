//! Redirects, and what goes along with them.

use super::*;

#[tokio::test]
async fn only_307_and_308_keep_the_method_and_the_body() {
    let (api, rig) = (redirecting_api().await, Rig::start(&[]).await);
    for (status, method, body) in
        [(301, "GET", ""), (302, "GET", ""), (303, "GET", ""), (307, "PUT", "x"), (308, "PUT", "x")]
    {
        let url = api.url(&format!("/to/{status}?../end"));
        let run = rig.run(json!({"method": "PUT", "url": url, "body": text_body("x")})).await;
        let landed = api.hits().pop().unwrap();
        assert_eq!(
            (&*landed.method, &*landed.text(), landed.header("content-type").is_some()),
            (method, body, body == "x")
        );
        assert_eq!(landed.header("cookie").unwrap(), format!("via={status}"));
        assert_eq!(run["response"]["redirects"], json!([{"status": status, "url": url, "location": api.url("/end")}]));
        assert_eq!(run["request"]["method"], "PUT");
    }
}

#[tokio::test]
async fn at_the_limit_the_redirect_is_the_response() {
    let (api, rig) = (redirecting_api().await, Rig::start(&[]).await);
    let run = rig.run_with(json!({"url": api.url("/loop")}), json!({"maxRedirects": 2})).await;
    assert_status(&run, 302);
    assert_warned(&run, "settings.maxRedirects");
    assert_eq!(api.hits().len(), 3);

    let run = rig.run_with(json!({"url": api.url("/loop")}), json!({"followRedirects": false})).await;
    assert_eq!((api.hits().len(), run["warnings"].to_string().contains("redirect")), (1, false));
    assert_fault(&rig.get(&api.url("/to/302?myapp://done")).await, "connection", &["settings.followRedirects"]);
}

#[tokio::test]
async fn credentials_stay_with_their_origin_unless_the_file_says_otherwise() {
    let (api, other) = (redirecting_api().await, Api::start().await);
    let rig = Rig::start(&[("BRUNO_STORE_COOKIES", "false")]).await;
    let names = ["authorization", "x-key", "cookie", "x-plain"];
    let written = headers(&[("Authorization", "Own 1"), ("Cookie", "sid=1"), ("X-Plain", "1")]);
    let key = auth("apikey", json!({"key": "X-Key", "value": "the-key", "placement": "header"}));
    for (landing, forwards, arrive, warning) in [
        (&api, false, [true, true, true, true], ""),
        (&other, false, [false, false, false, true], "settings.forwardAuthorizationHeader"),
        (&other, true, [true, true, false, true], "Cookie"),
    ] {
        let url = api.url(&format!("/to/307?{}", landing.url("/end")));
        let request = json!({"url": url, "headers": written, "auth": key});
        assert_warned(&rig.run_with(request, json!({"forwardAuthorizationHeader": forwards})).await, warning);
        let landed = landing.hits().pop().unwrap();
        assert_eq!(names.map(|name| landed.header(name).is_some()), arrive);
        assert_eq!(landed.header("host").unwrap(), landing.address.to_string());
    }
}

#[tokio::test]
async fn a_signature_is_made_anew_within_the_origin_and_stops_outside_it() {
    let (api, other, rig) = (redirecting_api().await, Api::start().await, Rig::start(&[]).await);
    let aws = json!({"accessKeyId": "id", "secretAccessKey": "secret", "sessionToken": "session", "service": "s3"});
    let edgegrid = json!({"clientToken": "client", "accessToken": "access", "clientSecret": "secret"});
    for (scheme, header) in [
        (auth("awsv4", aws), "authorization"),
        (auth("oauth1", json!({"consumerKey": "key", "consumerSecret": "secret"})), "authorization"),
        (json!({"mode": "akamai-edgegrid", "akamaiEdgegrid": edgegrid}), "authorization"),
        (auth("wsse", json!({"username": "ann", "password": "secret"})), "x-wsse"),
    ] {
        let url = api.url(&format!("/to/307?/to/302?{}", other.url("/end")));
        let run = rig.run(json!({"url": url, "auth": scheme})).await;
        let signatures: Vec<_> = api.hits().iter().map(|hit| hit.header(header).unwrap().to_owned()).collect();
        assert_ne!(signatures[0], signatures[1]);
        let landed = other.only_hit();
        assert_eq!([header, "x-amz-security-token", "x-amz-date"].map(|name| landed.header(name)), [None; 3]);
        assert_warned(&run, &other.url(""));
    }
}

#[tokio::test]
async fn a_written_cookie_displaces_only_the_stored_one_of_its_name() {
    let (api, rig) = (redirecting_api().await, Rig::start(&[]).await);
    rig.get(&api.url("/to/302?/end")).await;
    let with_cookie = |cookie| json!({"url": api.url("/"), "headers": headers(&[("Cookie", cookie)])});
    assert_eq!(rig.run(with_cookie("own=1;")).await["response"]["body"]["headers"]["cookie"], "own=1; via=302");
    let run = rig.run(with_cookie("via=mine")).await;
    assert_eq!(run["response"]["body"]["headers"]["cookie"], "via=mine");
    assert_warned(&run, "stored cookie `via`");
}

#[tokio::test]
async fn a_key_for_the_query_is_in_no_header() {
    let (api, rig) = (Api::start().await, Rig::start(&[]).await);
    rig.workspace
        .write("bru/request.bru", bru("GET", &api.url("/")).auth("apikey", "key: k\nvalue: v\nplacement: query"));
    rig.run(json!({})).await;
    let hit = api.only_hit();
    assert_eq!((&*hit.target, hit.header("k")), ("/?k=v", None));
}
