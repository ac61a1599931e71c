//! `bruno_check_collection`.

use crate::support::*;

async fn findings(workspace: &Workspace, arguments: Value) -> Vec<String> {
    let reply = Daemon::start(workspace).await.call("bruno_check_collection", arguments).await;
    let shown = |finding: &Value| {
        let [file, rule, message] = ["file", "rule", "message"].map(|key| finding[key].as_str().unwrap());
        let line =
            workspace.read(file).lines().nth(finding["line"].as_u64().unwrap() as usize - 1).unwrap().trim().to_owned();
        format!("{file} `{line}` {rule}: {message}")
    };
    reply["findings"].as_array().unwrap().iter().map(shown).collect()
}

#[tokio::test]
async fn each_fault_is_found_on_its_line() {
    let post = || bru("POST", "{{base}}/a");
    let config = r#"{"version": "1", "name": "c", "clientCertificates": {"certs": [
        {"domain": "a", "type": "pfx", "pfxFilePath": "gone.pfx"}]}}"#;
    let scripts = "bru.setNextRequest('Reqest');\nawait bru.runRequest('nowhere');\nexpect(1).to.equal(1);";
    let workspace = Workspace::new()
        .file("c/bruno.json", config)
        .file("c/collection.bru", "headers {\n  x: {{inherited}}\n}\n")
        .file("c/environments/dev.bru", "vars {\n  base: http://{{host}}\n  api_key: plain-value\n}\n")
        .file("c/broken.bru", "meta {\n")
        .file(
            "c/auth.bru",
            post().auth("bearer", "token: plain-value").block("auth:oauth1", "private_key: @file(a.pem)"),
        )
        .file("c/settings.bru", bru("GET", "http://a").block("settings", "followRedirects: True\ntimeout: 5s"))
        .file("c/body.bru", post().body("json", "{\n  // {{unsent}}\n  \"a\": \"{{bsae}}\"\n}"))
        .file(
            "c/inert.bru",
            post().block("params:query", "q: 1").block("body:text", "a").block("settings", "timeuot: 1"),
        )
        .file("c/operator.bru", post().block("assert", "res.status: equals 200"))
        .file(
            "c/scripts.bru",
            post().block("script:pre-request", scripts).block("tests", "test('a', () => {\n  expect(1;\n});"),
        )
        .file("c/upload.bru", post().body("multipartForm", "a: 1\nf: @file(gone.png)"));
    let mut found = findings(&workspace, json!({"collection_path": "c"})).await;
    let through_base = found.iter().filter(|finding| finding.contains("{{host}}, inside {{base}},")).count();
    assert_eq!(through_base, 6);
    found.retain(|finding| !finding.contains("{{host}}"));
    insta::assert_snapshot!(found.join("\n"));
}

#[tokio::test]
async fn a_sound_collection_has_no_findings() {
    let url = "{{base}}/{{key}}/{{later.id}}/{{user_7}}/{{captured}}/{{from_module}}/{{$guid}}/{{?Ask}}/{{process.env.A}}/{{$oauth2.credentials.access_token}}";
    let tests =
        "const same = (a, b) => expect(a).to.equal(b);\ntest('a', () => same(1, 1));\nbru.setNextRequest(null);";
    let sets = "bru.setVar('later', {});\nbru.setEnvVar('session', 1);\nbru.setEnvVar(`user_${7}`, 1);\nrequire('./lib/a');\nawait bru.runRequest('uses');";
    let uses = bru("GET", url)
        .auth("bearer", "token: {{key}}")
        .block("assert", "res.body.state: In progress\nres.body.kind: eq exists")
        .block("tests", tests);
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/.env", "A=1")
        .file(
            "c/environments/dev.bru",
            "vars {\n  base: http://a\n  tokenUrl: http://a/token\n  key: {{process.env.A}}\n}\nvars:secret [\n  session\n]\n",
        )
        .file("c/environments/bare.bru", "vars {\n}\n")
        .file("c/lib/a.js", "require('./b.js'); require('./a');")
        .file("c/lib/b.js", "bru.setVar('from_module', 1);")
        .file(
            "c/sets.bru",
            bru("GET", "http://a")
                .block("vars:post-response", "captured: res.body")
                .block("script:post-response", sets),
        )
        .file("c/prompt.bru", bru("GET", "http://a/{{?Id}}?page=1").block("params:query", "page: 1"))
        .file("c/uses.bru", uses);
    assert_eq!(findings(&workspace, json!({"collection_path": "c"})).await, [""; 0]);
    let without = findings(&workspace, json!({"collection_path": "c", "environment_name": "bare"})).await;
    assert!(without.len() == 3 && without.iter().all(|finding| finding.contains("undefined_variable")), "{without:#?}");
}

#[tokio::test]
async fn an_inherited_placeholder_is_judged_by_each_request_that_inherits_it() {
    let with_variables = |variables: &str| bru("GET", "http://a").block("vars:pre-request", variables);
    let workspace = Workspace::new()
        .file("c/bruno.json", r#"{"version": "1", "name": "c"}"#)
        .file("c/collection.bru", "headers {\n  x: {{id}}\n}\n")
        .file("c/a.bru", with_variables("id: 1"))
        .file("c/b.bru", with_variables("id: {{first}}"))
        .file("c/f/folder.bru", "vars:pre-request {\n  id: {{second}}\n}\n")
        .file("c/f/a.bru", with_variables("second: 2"))
        .file("c/f/b.bru", with_variables("other: 2"));
    let found = findings(&workspace, json!({"collection_path": "c"})).await;
    let mut names: Vec<_> = found.iter().map(|finding| finding.split(' ').nth(4).unwrap()).collect();
    names.sort_unstable();
    assert_eq!(names, ["{{first}},", "{{second}},"], "{found:#?}");
}

#[tokio::test]
async fn every_fault_is_reported_after_the_suggestions_run_out() {
    let each = |line: &dyn Fn(usize) -> String| (0..120).map(line).collect::<Vec<_>>().join("\n");
    let variables: String = (0..1000).map(|n| format!("  variable{n}: x\n")).collect();
    let request = bru("POST", "http://a")
        .block("headers", &each(&|n| format!("h{n}: {{{{variabl{n}}}}}")))
        .body("multipartForm", &(each(&|n| format!("f: @file(gone{n}.png)")) + "\nf: @file(bruno.json)"))
        .block("tests", &(each(&|n| format!("bru.runRequest('gone{n}');")) + "\nbru.runRequest('./a');"));
    let workspace = Workspace::new()
        .file("c/bruno.json", r#"{"version": "1", "name": "c"}"#)
        .file("c/environments/dev.bru", format!("vars {{\n{variables}}}\n"))
        .file("c/a.bru", request);
    let daemon = Daemon::start(&workspace).await;
    let page =
        |offset| daemon.call("bruno_check_collection", json!({"collection_path": "c", "offset": offset, "limit": 1}));
    let message = |reply: Value| reply["findings"][0]["message"].as_str().unwrap().to_owned();
    assert_eq!(page(0).await["total"], 360);
    assert!(message(page(240).await).contains("; did you mean `variable0`"));
    assert_eq!(message(page(359).await), "{{variabl119}} is defined by no layer and no script");
}

#[tokio::test]
async fn a_global_that_no_sandbox_has_is_found_in_scripts_and_modules() {
    let tests = "const pm = { test };\npm.test('a', () => helper(shared, process, moment));\nif (typeof window === 'object') window.close();";
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/collection.bru", "tests {\n  globalThis.helper = require('./lib');\n  shared = 1;\n}\n")
        .file("c/lib/index.js", "module.exports = () => {\n  _.noop();\n};")
        .file("c/fine.bru", bru("GET", "http://a").block("tests", tests))
        .file("c/left.bru", bru("GET", "http://a").block("tests", "// pm\npm.test('a', () => pm.expect(1));"));
    let found = findings(&workspace, json!({"collection_path": "c"})).await;
    assert_eq!(
        found.iter().map(|finding| finding.split(" is not declared").next().unwrap()).collect::<Vec<_>>(),
        [
            "c/left.bru `pm.test('a', () => pm.expect(1));` unknown_global: `pm`",
            "c/lib/index.js `_.noop();` unknown_global: `_`"
        ]
    );
}

#[tokio::test]
async fn a_computed_name_hides_only_what_it_could_set_before_the_use() {
    let sets = "for (const key of ['known']) bru.setVar(key, 1);\nrequire('./keep')(bru, res.body);";
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/keep.js", "module.exports = (api, body) => api.setVar(`user_${body.id}`, 1);")
        .file(
            "c/a.bru",
            bru("GET", "http://a/{{user_1}}")
                .block("script:post-response", sets)
                .block("assert", "res.body: eq {{user_2}}"),
        )
        .file("c/b.bru", bru("GET", "http://a/{{user_3.id}}/{{known}}/{{other}}"))
        .file("c/c.bru", bru("GET", "http://a/{{early}}").block("script:pre-request", "await bru.runRequest('d');"))
        .file("c/d.bru", bru("GET", "http://a").block("tests", "bru.setVar(res.body.key, 1);"));
    let reply = Daemon::start(&workspace).await.call("bruno_check_collection", json!({"collection_path": "c"})).await;
    let messages = reply["findings"].as_array().unwrap().iter().map(|finding| finding["message"].as_str().unwrap());
    assert_eq!(
        messages.map(|message| message.split(' ').next().unwrap()).collect::<Vec<_>>(),
        ["{{user_1}}", "{{other}}"]
    );
    let warnings = reply["warnings"].as_array().unwrap();
    assert_eq!(
        warnings[0],
        "c/keep.js:1: the script computes a name, so the check cannot tell whether it sets {{user_2}}, {{user_3.id}}"
    );
    assert!(warnings.len() == 2 && warnings[1].as_str().unwrap().ends_with("it sets {{early}}"), "{reply}");
}

#[tokio::test]
async fn a_secret_is_a_finding_until_it_has_a_value() {
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/environments/base.bru", "vars:secret [\n  inherited,\n  replaced,\n  ~off\n]\n")
        .file("c/environments/dev.bru", "extends: base\nvars {\n  replaced: 1\n}\nvars:secret [\n  own\n]\n");
    let daemon = Daemon::start(&workspace).await;
    let places = async |environment: Option<&str>| {
        let reply = daemon
            .call("bruno_check_collection", json!({"collection_path": "c", "environment_name": environment}))
            .await;
        let place = |finding: &Value| format!("{}:{}", finding["file"].as_str().unwrap(), finding["line"]);
        reply["findings"].as_array().unwrap().iter().map(place).collect::<Vec<_>>()
    };
    assert_eq!(places(Some("dev")).await, ["c/environments/base.bru:2", "c/environments/dev.bru:6"]);
    let values = json!({"collection_path": "c", "environment_name": "dev", "variables": {"own": "made-up-value"}});
    daemon.call("bruno_set_environment_variables", values).await;
    assert_eq!(places(None).await, ["c/environments/base.bru:2", "c/environments/base.bru:3"]);
}

#[tokio::test]
async fn a_cycle_of_variables_is_named_as_one() {
    let request = bru("GET", "http://a/{{a}}").block("vars:pre-request", "a: {{b}}\nb: {{a}}");
    let workspace = Workspace::new().bru_collection("c").file("c/r.bru", request);
    assert_eq!(
        findings(&workspace, json!({"collection_path": "c"})).await,
        ["c/r.bru `url: http://a/{{a}}` undefined_variable: {{a}} has a value that leads back to itself"]
    );
}

#[tokio::test]
async fn a_module_is_read_however_its_path_is_put_together() {
    let script = "require(bru.cwd() + '/lib/a.js');\nrequire(`${__dirname}/lib/b`);\nrequire('./lib/typo');";
    let workspace = Workspace::new()
        .bru_collection("c")
        .file("c/lib/a.js", "bru.setVar('a', 1);")
        .file("c/lib/b.js", "for (const key of ['b', 'token']) bru.setEnvVar(key, 1);")
        .file("c/lib/typo.js", "\nconst = 1;")
        .file("c/environments/dev.bru", "vars:secret [\n  token\n]\n")
        .file("c/r.bru", bru("GET", "http://a/{{a}}/{{b}}/{{c}}").block("script:pre-request", script));
    let found = findings(&workspace, json!({"collection_path": "c"})).await;
    assert!(found.len() == 2 && found[0].starts_with("c/lib/typo.js `const = 1;` script_syntax"), "{found:#?}");
    assert!(found[1].contains("undefined_variable: {{c}}"), "{found:#?}");

    let script = "require(path.join(bru.cwd(), 'lib/a'));";
    workspace.write("c/r.bru", bru("GET", "http://a/{{a}}").block("script:pre-request", script));
    let reply = Daemon::start(&workspace).await.call("bruno_check_collection", json!({"collection_path": "c"})).await;
    assert!(reply["warnings"][0].as_str().unwrap().ends_with("whether it sets {{a}}"), "{reply}");
}

#[tokio::test]
async fn every_global_of_the_safe_sandbox_is_known() {
    let api = Api::start().await;
    let listing = "console.log(Object.getOwnPropertyNames(globalThis).join(';\\n'));";
    let workspace =
        Workspace::new().bru_collection("c").file("c/r.bru", bru("GET", &api.url("/")).block("tests", listing));
    let request = json!({"collection_path": "c", "item_pathname": "r.bru"});
    let run = Daemon::start(&workspace).await.call("bruno_run_request", request).await;
    let reading_each = run["logs"][0]["message"].as_str().unwrap();
    assert!(reading_each.contains("\nbru"), "{reading_each}");
    workspace.write("c/r.bru", bru("GET", &api.url("/")).block("tests", reading_each));
    assert_eq!(findings(&workspace, json!({"collection_path": "c"})).await, [""; 0]);
}
