//! One request, from its file to its result.

use axum::Router;
use axum::routing::get;

use crate::support::*;

fn at(item_pathname: &str) -> Value {
    json!({"collection_path": "c", "item_pathname": item_pathname})
}

fn with(mut arguments: Value, more: Value) -> Value {
    arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    arguments
}

fn collection() -> Workspace {
    Workspace::new().bru_collection("c")
}

fn warnings(run: &Value) -> String {
    run["warnings"].to_string()
}

#[tokio::test]
async fn headers_variables_auth_and_scripts_are_inherited() {
    let api = Api::start().await;
    let log = |level: &str| {
        format!(
            "script:pre-request {{\n  console.log('pre {level}')\n}}\n\ntests {{\n  console.log('test {level}')\n}}\n"
        )
    };
    let root = "headers {\n  A: collection\n  B: collection\n}\n\nauth {\n  mode: bearer\n}\n\nauth:bearer {\n  token: {{t}}\n}\n\n";
    let folder = "headers {\n  b: folder\n  ~A: off\n}\n\nauth {\n  mode: none\n}\n\nvars:pre-request {\n  t: from-folder\n}\n\n";
    let request =
        bru("GET", &api.url("/")).auth("inherit", "").block("script:pre-request", "console.log('pre request')");
    let workspace = collection()
        .file("c/collection.bru", root.to_owned() + &log("collection"))
        .file("c/f/folder.bru", folder.to_owned() + &log("folder"))
        .file("c/f/r.bru", request);
    let run = Daemon::start(&workspace).await.call("bruno_run_request", at("f/r.bru")).await;

    let hit = api.only_hit();
    assert_eq!(
        ["a", "b", "authorization"].map(|name| hit.header(name).unwrap()),
        ["collection", "folder", "Bearer from-folder"]
    );
    let order: Vec<_> = run["logs"].as_array().unwrap().iter().map(|line| line["message"].as_str().unwrap()).collect();
    assert_eq!(order, ["pre collection", "pre folder", "pre request", "test folder", "test collection"]);
    assert_eq!(run["request"]["headers"]["authorization"], "Bearer ********");
}

#[tokio::test]
async fn a_disabled_header_replaces_an_inherited_disabled_one() {
    let api = Api::start().await;
    let script = "console.log(req.headerList.filter((header) => header.disabled).map((header) => header.value).join())";
    let request = bru("GET", &api.url("/")).block("headers", "~a: request").block("script:pre-request", script);
    let workspace = collection().file("c/collection.bru", "headers {\n  ~a: collection\n}\n").file("c/r.bru", request);
    let run = Daemon::start(&workspace).await.call("bruno_run_request", at("r.bru")).await;
    assert_eq!(run["logs"][0]["message"], "request");
}

#[tokio::test]
async fn every_body_mode_sends_its_bytes() {
    let api = Api::start().await;
    let post = || bru("POST", &api.url("/")).block("vars:pre-request", "v: a b");
    let multipart = post()
        .block("headers", "content-type: multipart/mixed; boundary=B")
        .body("multipartForm", "\"t\\\"\": {{v}}\n~off: 1\nf: @file(up.txt)");
    let parts = "--B\r\nContent-Disposition: form-data; name=\"t%22\"\r\n\r\na b\r\n--B\r\nContent-Disposition: form-data; \
                 name=\"f\"; filename=\"up.txt\"\r\nContent-Type: text/plain\r\n\r\n{{v}}\r\n--B--\r\n";
    let graphql = post().body("graphql", "{ a }").block("body:graphql:vars", "{\"v\": \"{{v}}\"} // note");
    let cases = [
        (
            post().body("json", "{\"v\": \"{{v}}\", \"n\": 1.10} // note"),
            "application/json",
            "{\"v\": \"a b\", \"n\": 1.10}",
        ),
        (post().body("text", "{{v}}"), "text/plain", "a b"),
        (post().body("xml", "<a>{{v}}</a>"), "application/xml", "<a>a b</a>"),
        (post().body("sparql", "ASK {}"), "application/sparql-query", "ASK {}"),
        (
            post().body("formUrlEncoded", "k: {{v}}\n~off: 1\nk: é"),
            "application/x-www-form-urlencoded",
            "k=a+b&k=%C3%A9",
        ),
        (multipart, "multipart/mixed; boundary=B", parts),
        (post().body("file", "file: @file(up.txt) @contentType(image/png)"), "image/png", "{{v}}"),
        (graphql, "application/json", r#"{"query":"{ a }","variables":{"v":"a b"}}"#),
        (
            post().block("script:pre-request", "req.setBody({v: '{{v}}'})").body("json", "{}"),
            "application/json",
            r#"{"v":"a b"}"#,
        ),
    ];
    let workspace = collection().file("c/up.txt", "{{v}}");
    let daemon = Daemon::start(&workspace).await;
    for (request, content_type, body) in cases {
        workspace.write("c/r.bru", request);
        let run = daemon.call("bruno_run_request", at("r.bru")).await;
        assert_eq!((&run["status"], &run["warnings"]), (&json!("passed"), &json!([])), "{run}");
        let hit = api.only_hit();
        assert_eq!((hit.header("content-type").unwrap(), hit.text().as_str()), (content_type, body));
    }
}

#[tokio::test]
async fn a_request_that_cannot_be_made_sends_nothing_and_says_why() {
    let api = Api::start().await;
    let post = || bru("POST", &api.url("/"));
    let cases = [
        (bru("GET", &api.url("/{{?Name}}")), "invalid_request", "no answer was given to {{?Name}}"),
        (bru("GET", "{{host}}/a"), "invalid_request", "host holds {{host}}"),
        (post().body("file", "file: @file(gone.bin)"), "invalid_request", "gone.bin"),
        (post().body("graphql", "{ a }").block("body:graphql:vars", "{a}"), "invalid_request", "GraphQL variables"),
        (post().auth("kerberos", ""), "auth", "\"kerberos\" is not an auth mode"),
        (post().block("script:pre-request", "throw new Error('no')"), "script", "no"),
    ];
    let workspace = collection();
    let daemon = Daemon::start(&workspace).await;
    for (request, code, cause) in cases {
        workspace.write("c/r.bru", request);
        let run = daemon.call("bruno_run_request", at("r.bru")).await;
        assert_eq!((&run["status"], &run["error"]["code"]), (&json!("error"), &json!(code)), "{run}");
        assert!(run["error"]["message"].as_str().unwrap().contains(cause), "{run}");
    }
    assert!(api.hits().is_empty());
}

#[tokio::test]
async fn changes_and_prompts_serve_one_call() {
    let api = Api::start().await;
    let workspace = collection().file("c/r.bru", bru("GET", &api.url("/{{?Who}}")));
    let (daemon, saved) = (Daemon::start(&workspace).await, workspace.read("c/r.bru"));
    let more =
        json!({"prompt_variables": {"Who": "ann"}, "changes": {"request": {"method": "put", "headers": {"x": "1"}}}});
    daemon.call("bruno_run_request", with(at("r.bru"), more)).await;
    let hit = api.only_hit();
    assert_eq!((hit.method.as_str(), hit.target.as_str(), hit.header("x")), ("PUT", "/ann", Some("1")));
    assert_eq!(workspace.read("c/r.bru"), saved);
    let error =
        daemon.error("bruno_run_request", with(at("r.bru"), json!({"changes": {"request": {"hedaers": []}}}))).await;
    assert_eq!(error["code"], "invalid_argument");
}

#[tokio::test]
async fn a_context_carries_a_login_to_its_own_next_call() {
    let login = get(async || ([("set-cookie", "sid=1")], r#"{"token": "t"}"#));
    let api = Api::with(Router::new().route("/login", login)).await;
    let workspace = collection()
        .file("c/login.bru", bru("GET", &api.url("/login")).block("vars:post-response", "token: res.body.token"))
        .file("c/me.bru", bru("GET", &api.url("/me")).block("headers", "x: {{token}}"));
    let daemon = Daemon::start(&workspace).await;
    let run = daemon.call("bruno_run_request", at("login.bru")).await;
    assert_eq!(run["variables"], json!({"runtime": {"token": "t"}, "environment": {}}));
    for (more, expected) in [
        (json!({}), json!(["t", "sid=1"])),
        (json!({"runtime_variables": {"token": "given"}}), json!(["given", "sid=1"])),
        (json!({"context": "other"}), json!(["{{token}}", null])),
        (json!({}), json!(["t", "sid=1"])),
        (json!({"fresh": true}), json!(["{{token}}", null])),
    ] {
        let run = daemon.call("bruno_run_request", with(at("me.bru"), more)).await;
        let headers = &run["response"]["body"]["headers"];
        assert_eq!(json!([headers["x"], headers["cookie"]]), expected);
    }
}

#[tokio::test]
async fn what_has_no_effect_is_warned_of_with_its_line() {
    let api = Api::start().await;
    let request = bru("POST", &api.url("/?a=1&b={{nope}}"))
        .block("params:query", "a: 1\nstale: 2")
        .block("headers", "x: 1\nX: 2")
        .block("body:json", "[1]")
        .block("vars:post-response", "v: res.body.no.such");
    let workspace = collection().file("c/r.bru", request);
    let run = Daemon::start(&workspace).await.call("bruno_run_request", at("r.bru")).await;
    assert_eq!((&run["status"], &run["unresolved_variables"]), (&json!("passed"), &json!(["nope"])));
    for expected in [
        "c/r.bru:13: the query param `stale`",
        "c/r.bru:18: the header `X`",
        "c/r.bru:22: a body",
        "{{nope}}",
        "c/r.bru:26: the post-response variable `v`",
    ] {
        assert!(warnings(&run).contains(expected), "{expected} in {}", warnings(&run));
    }
    assert_eq!(api.only_hit().header("x"), Some("2"));
}

#[tokio::test]
async fn a_param_that_is_cut_short_and_a_secret_with_no_value_are_named() {
    let api = Api::start().await;
    let workspace = collection()
        .file("c/environments/dev.bru", "vars:secret [\n  key\n]\n")
        .file("c/r.bru", bru("GET", &api.url("/")).block("headers", "x: {{key}}"));
    let more =
        json!({"environment_name": "dev", "changes": {"request": {"params": {"q": "R&D", "c": "#1", "z": "9"}}}});
    let run = Daemon::start(&workspace).await.call("bruno_run_request", with(at("r.bru"), more)).await;
    for expected in
        ["`q` ends at its `&`", "`c` ends at its `#`", "`z` is not in the URL", "the secret `key` has no value"]
    {
        assert!(warnings(&run).contains(expected), "{expected} in {}", warnings(&run));
    }
}

#[tokio::test]
async fn a_later_script_that_throws_is_an_error_and_the_other_steps_go_on() {
    let api = Api::start().await;
    let request = bru("GET", &api.url("/"))
        .block("assert", "res.status: eq 201")
        .block("script:post-response", "bru.setVar('before', 1);\nthrow new Error('first');")
        .block("tests", "test('ran', () => {});\nthrow new Error('second');");
    let workspace = collection().file("c/r.bru", request);
    let run = Daemon::start(&workspace).await.call("bruno_run_request", at("r.bru")).await;
    assert_eq!(json!([run["status"], run["response"]["status"], run["error"]["line"]]), json!(["error", 200, 17]));
    assert_eq!(json!([run["tests"][0]["status"], run["variables"]["runtime"]["before"]]), json!(["pass", 1]));
    let failed = json!({"name": "res.status", "value": "eq 201", "status": "fail", "error": "expected 200 to equal 201", "file": "c/r.bru", "line": 12});
    assert_eq!(run["assertions"], json!([failed]));
    assert!(warnings(&run).contains("second"));
}

#[tokio::test]
async fn a_server_cannot_ask_for_a_variable_or_run_code() {
    let body = r#"{"next": "\u007b{process.env.DB_PASSWORD}}", "code": "${bru.setVar('ran', 1)}"}"#;
    let api = Api::with(Router::new().route("/asks", get(async move || body))).await;
    let asks = bru("GET", &api.url("/asks"))
        .block("vars:post-response", "next: res.body.next\ncode: res.body.code")
        .block("assert", "res.body.code: eq {{code}}\n(res.body.code): eq {{code}}\n(res.body.code): in a,{{code}}");
    let uses = bru("GET", &api.url("/uses"))
        .block("headers", "a: {{next}}\nown: {{process.env.DB_PASSWORD}}")
        .block("script:pre-request", "req.setHeader('b', bru.interpolate(bru.getVar('next')))");
    let copies = bru("GET", &api.url("/copies")).block("script:pre-request", "req.setHeader('a', bru.getVar('next'))");
    let workspace = collection()
        .file("c/.env", "DB_PASSWORD=hunter2")
        .file("c/asks.bru", asks)
        .file("c/uses.bru", uses)
        .file("c/copies.bru", copies);
    let daemon = Daemon::start(&workspace).await;

    let run = daemon.call("bruno_run_request", at("asks.bru")).await;
    assert_eq!((&run["status"], &run["variables"]["runtime"]["ran"]), (&json!("passed"), &Value::Null), "{run}");
    for path in ["uses.bru", "copies.bru"] {
        let run = daemon.call("bruno_run_request", at(path)).await;
        assert!(warnings(&run).contains("a server's response held it"), "{run}");
    }
    let hits = api.hits();
    let kept = Some("{{process.env.DB_PASSWORD}}");
    assert_eq!([hits[1].header("a"), hits[1].header("own"), hits[2].header("a")], [kept, Some("hunter2"), kept]);
}

#[tokio::test]
async fn secrets_are_masked_wherever_a_result_holds_them() {
    let api = Api::start().await;
    let request = bru("POST", &api.url("/?k={{process.env.API_KEY}}"))
        .auth("basic", "username: ann\npassword: pass-in-auth")
        .body("json", r#"{"k": "{{process.env.API_KEY}}"}"#)
        .block("assert", "res.body.body: eq x")
        .block("tests", "const key = bru.getProcessEnv('API_KEY');\nconsole.log(key);\nbru.setVar('copy', key);\ntest('t', () => expect(key).to.equal(1));\nthrow new Error(key);");
    let workspace = collection().file("c/.env", "API_KEY=very secret/key").file("c/r.bru", request);
    let daemon = Daemon::start(&workspace).await;
    let run = daemon.call("bruno_run_request", with(at("r.bru"), json!({"run_id": "r"}))).await;
    assert_eq!(api.only_hit().target, "/?k=very%20secret/key");

    let mut shown = vec![run.to_string(), daemon.call("bruno_prepare_request", at("r.bru")).await.to_string()];
    for selection in [
        json!({"query": "$.*"}),
        json!({"offset": 1}),
        json!({"report": "html"}),
        json!({"report": "junit"}),
        json!({"report": "json"}),
    ] {
        shown.push(daemon.call("bruno_get_request_run", with(json!({"run_id": "r"}), selection)).await.to_string());
    }
    for text in shown {
        assert!(
            text.contains("********")
                && !text.contains("secret")
                && !text.contains("pass-in-auth")
                && !text.contains("YW5uOnBhc3M"),
            "{text}"
        );
    }
    let open = Daemon::start_with(&workspace, &[("BRUNO_MASK_SECRETS", "false")]).await;
    assert_eq!(open.call("bruno_run_request", at("r.bru")).await["logs"][0]["message"], "very secret/key");
}

#[tokio::test]
async fn a_token_file_left_in_the_workspace_cannot_be_sent_or_required() {
    let api = Api::start().await;
    let workspace = collection()
        .file("c/token.js", format!("{TOKEN}\n"))
        .file("c/upload.bru", bru("POST", &api.url("/")).body("file", "file: @file(token.js)"))
        .file("c/require.bru", bru("GET", &api.url("/")).block("script:pre-request", "require('./token.js')"));
    let daemon = Daemon::start(&workspace).await;
    for path in ["upload.bru", "require.bru"] {
        let run = daemon.call("bruno_run_request", at(path)).await;
        assert!(run["error"]["message"].as_str().unwrap().contains("the daemon's own token"), "{run}");
    }
    assert!(api.hits().is_empty());
}

#[tokio::test]
async fn preparing_names_each_source_and_gives_a_command_for_a_shell() {
    let api = Api::start().await;
    let request = bru("POST", "{{base}}/a?n={{n}}")
        .block("headers", "x: it's $(x)")
        .body("text", "@{{later}}")
        .block("script:pre-request", "throw 1");
    let workspace = collection()
        .file("c/environments/dev.bru", format!("vars {{\n  base: {}\n}}\n", api.url("")))
        .file("c/r.bru", request);
    let daemon = Daemon::start(&workspace).await;
    let more = json!({"environment_name": "dev", "runtime_variables": {"n": 7}});
    let preview = daemon.call("bruno_prepare_request", with(at("r.bru"), more)).await;
    assert_eq!((&preview["ready"], &preview["unresolved_variables"]), (&json!(false), &json!(["later"])));
    let base = json!({"value": api.url(""), "source": "environment", "file": "c/environments/dev.bru"});
    assert_eq!(preview["variables"], json!({"base": base, "n": {"value": 7, "source": "runtime"}}));
    assert!(api.hits().is_empty());

    let script = format!("curl() {{ printf '%s\\n' \"$@\"; }}; {}", preview["curl"].as_str().unwrap());
    let words =
        String::from_utf8(std::process::Command::new("sh").args(["-c", &script]).output().unwrap().stdout).unwrap();
    for expected in [
        &format!("--url\n{}\n--request\nPOST\n", api.url("/a?n=7")),
        "--header\nx: it's $(x)\n",
        "--data-raw\n@{{later}}\n",
    ] {
        assert!(words.contains(expected), "{expected} in {words}");
    }
    let unfinished = daemon.call("bruno_prepare_request", at("r.bru")).await;
    assert_eq!(
        (&unfinished["ready"], &unfinished["prepared_request"]["url"]),
        (&json!(false), &json!("{{base}}/a?n={{n}}"))
    );
}

#[tokio::test]
async fn what_a_reply_cuts_can_be_read_afterwards() {
    let body = json!({"rows": (0..400).map(|n| format!("é\"{n}")).collect::<Vec<_>>()}).to_string();
    let served = body.clone();
    let routes =
        Router::new().route("/rows", get(async move || served)).route("/bytes", get(async || vec![0xff_u8, 0, 1, 2]));
    let api = Api::with(routes).await;
    let tests =
        "for (let n = 0; n < 300; n++) { console.log('line', n); test('t' + n, () => expect(n).to.not.equal(299)); }";
    let workspace = collection()
        .file("c/r.bru", bru("GET", &api.url("/rows")).block("tests", tests))
        .file("c/bytes.bru", bru("GET", &api.url("/bytes")));
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_MAX_REPLY_BYTES", "4096")]).await;
    let stored = async |selection| daemon.call("bruno_get_request_run", with(json!({"run_id": "r"}), selection)).await;

    let mut page = daemon.call("bruno_run_request", with(at("r.bru"), json!({"run_id": "r"}))).await;
    assert_eq!((&page["response"]["truncated"], &page["tests"][0]["description"]), (&json!(true), &json!("t299")));
    assert_eq!(page["omitted"]["logs"].as_u64().unwrap() as usize + page["logs"].as_array().unwrap().len(), 300);
    let mut read = String::new();
    loop {
        assert!(page.to_string().len() <= 4096);
        read += page["response"]["body"].as_str().unwrap();
        let Some(offset) = page["next_offset"].as_u64() else { break };
        page = stored(json!({"offset": offset})).await;
    }
    assert_eq!(read, body);
    assert_eq!(stored(json!({"query": "$.rows[399]"})).await["matches"], json!(["é\"399"]));
    assert_eq!(
        stored(json!({"part": "logs", "offset": 299})).await["logs"],
        json!([{"level": "log", "message": "line 299"}])
    );

    let binary = &daemon.call("bruno_run_request", at("bytes.bru")).await["response"];
    assert_eq!((&binary["body"], &binary["body_encoding"]), (&json!("/wABAg=="), &json!("base64")));
}

#[tokio::test]
async fn a_servers_headers_cannot_swell_a_reply() {
    let api = Api::with(Router::new().route("/", get(async || [("x-large", "a".repeat(50_000))]))).await;
    let workspace = collection().file("c/r.bru", bru("GET", &api.url("/")));
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_MAX_REPLY_BYTES", "4096")]).await;
    let run = daemon.call("bruno_run_request", at("r.bru")).await;
    assert!(run.to_string().len() <= 4096 && run["omitted"]["headers"].as_u64() > Some(0), "{run}");
    let first = daemon.call("bruno_get_request_run", json!({"run_id": run["run_id"], "part": "headers"})).await;
    assert_eq!(first["headers"][0]["name"], "x-large");
}

#[tokio::test]
async fn a_run_can_be_started_now_and_read_later() {
    let (release, released) = tokio::sync::watch::channel(false);
    let slow = get(async move || released.clone().wait_for(|released| *released).await.map(drop).unwrap());
    let api = Api::with(Router::new().route("/slow", slow)).await;
    let workspace = collection().file("c/r.bru", bru("GET", &api.url("/slow")));
    let daemon = Daemon::start_with(&workspace, &[("BRUNO_MAX_CONCURRENT_RUNS", "1")]).await;
    let start = with(at("r.bru"), json!({"run_id": "a", "correlation_id": "mine", "wait_mode": "start"}));
    let started = daemon.call("bruno_run_request", start.clone()).await;
    assert_eq!((&started["status"], &started["correlation_id"]), (&json!("running"), &json!("mine")));
    assert_eq!(daemon.error("bruno_run_request", at("r.bru")).await["code"], "busy");
    assert_eq!(daemon.call("bruno_list_request_runs", json!({})).await["runs"][0]["status"], "running");

    release.send_replace(true);
    // There is one slot, so this waits for the first run.
    daemon.call("bruno_run_request", at("r.bru")).await;
    assert_eq!(daemon.call("bruno_get_request_run", json!({"run_id": "a"})).await["response"]["status"], 200);
    assert_eq!(daemon.error("bruno_run_request", start).await["code"], "already_exists");
    let hint = daemon.error("bruno_get_request_run", json!({"run_id": "b"})).await["hint"].to_string();
    let is_shared = daemon.call("bruno_status", json!({})).await["shared_state"] == true;
    assert!(hint.contains(if is_shared { "runs expire" } else { "sticky" }), "{hint}");
}

#[tokio::test]
async fn a_header_repeated_in_a_folder_is_warned_of_and_found() {
    let api = Api::start().await;
    let workspace = collection()
        .file("c/f/folder.bru", "headers {\n  a: 1\n  A: 2\n}\n")
        .file("c/f/r.bru", bru("GET", &api.url("/")));
    let daemon = Daemon::start(&workspace).await;
    let run = daemon.call("bruno_run_request", at("f/r.bru")).await;
    assert!(warnings(&run).contains("c/f/folder.bru:3: the header `A` is repeated"), "{run:#}");
    let check = daemon.call("bruno_check_collection", json!({"collection_path": "c"})).await;
    assert_eq!(check["findings"][0]["rule"], "repeated_header");
}

#[tokio::test]
async fn what_a_caller_can_make_large_is_cut_or_refused() {
    let api = Api::start().await;
    let parts = format!("f: @file({})", ["big.bin"; 17].join("|"));
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/big.bin", vec![0; 16 << 20])
        .file("c/parts.bru", bru("POST", &api.url("/")).body("multipartForm", &parts))
        .file("c/r.bru", bru("POST", &api.url("/")).body("text", "{{blob}}"));
    let daemon = Daemon::start(&workspace).await;
    let blob = json!({"runtime_variables": {"blob": "x".repeat(1 << 20)}});
    let prepared = daemon.call("bruno_prepare_request", with(at("r.bru"), blob)).await;
    assert_eq!(prepared["variables"]["blob"]["value"], "x".repeat(10_240) + "…");
    let labelled = with(at("r.bru"), json!({"correlation_id": "x".repeat(1025)}));
    assert_eq!(daemon.error("bruno_run_request", labelled).await["code"], "invalid_argument");
    let run = daemon.call("bruno_run_request", at("parts.bru")).await;
    assert_eq!(run["error"]["message"], "with the part \"f\", the body is over the limit of 256 MiB");
    assert!(api.hits().is_empty());
}

#[tokio::test]
async fn a_relative_path_in_a_script_begins_at_the_collection() {
    let api = Api::start().await;
    let tests = "test('path', () => expect(path.resolve('a', '../b')).to.equal(`${bru.cwd()}/b`));";
    let workspace =
        Workspace::new().bru_collection("c").file("c/r.bru", bru("GET", &api.url("/")).block("tests", tests));
    let run = Daemon::start(&workspace).await.call("bruno_run_request", at("r.bru")).await;
    assert_eq!(run["tests"][0]["status"], "pass", "{run:#}");
}
