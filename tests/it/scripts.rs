//! What scripts can do, and what a run says about them, in both sandboxes.

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod confinement;
mod libraries;
mod limits;
mod memory;
mod repeated;
mod requests;
mod secrets;

use axum::Router;
use axum::routing::get;
use http::StatusCode;

use crate::support::*;

const ORDER: &str =
    r#"{"id": 7, "name": "Ann", "note": null, "items": [{"sku": "a", "qty": 1}, {"sku": "b", "qty": 5}]}"#;
const SANDBOXES: [&str; 2] = ["safe", "developer"];
/// The line of its file on which the first block that [`Bench::run`] is given has its text.
const FIRST_LINE: u64 = 12;

/// A daemon with the collection `c`, and an API for it to call.
struct Bench {
    api: Api,
    workspace: Workspace,
    daemon: Daemon,
}

impl Bench {
    async fn start(settings: &[(&str, &str)]) -> Self {
        let routes = Router::new()
            .route("/order", get(([("content-type", "application/json")], ORDER)))
            .route("/big", get(r#"{"id": 9007199254740993}"#))
            .route("/long", get(json!({"text": "é".repeat(100_000)}).to_string()))
            .route("/sly", get(r#"{"text": "\ud800\u007b\u007bapi}}"}"#))
            .route("/hop", get((StatusCode::FOUND, [("location", "/order"), ("set-cookie", "c={{api}}")])))
            .route("/gone", get(StatusCode::NOT_FOUND));
        let api = Api::with(routes).await;
        let workspace = Workspace::new().bru_collection("c");
        let daemon = Daemon::start_with(&workspace, settings).await;
        Self { api, workspace, daemon }
    }

    async fn in_sandbox(sandbox: &str) -> Self {
        Self::start(&[("BRUNO_SANDBOX", sandbox)]).await
    }

    /// Runs a GET of `target` that has these blocks.
    async fn run(&self, target: &str, blocks: &[(&str, &str)]) -> Value {
        let request = bru("GET", &self.api.url(target));
        self.workspace.write("c/r.bru", blocks.iter().fold(request, |request, (name, text)| request.block(name, text)));
        self.run_saved("r.bru").await
    }

    async fn run_saved(&self, file: &str) -> Value {
        let variables = json!({"api": self.api.url("")});
        let arguments = json!({"collection_path": "c", "item_pathname": file, "runtime_variables": variables});
        self.daemon.call("bruno_run_request", arguments).await
    }

    async fn tests(&self, code: &str) -> Value {
        self.run("/order", &[("tests", code)]).await
    }
}

/// One field of each item of a list.
fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[track_caller]
fn assert_passed(run: &Value, tests: usize) {
    assert_eq!((&run["status"], run["tests"].as_array().map_or(0, Vec::len)), (&json!("passed"), tests), "{run:#}");
}

#[track_caller]
fn assert_says(text: &Value, part: &str) {
    assert!(text.to_string().contains(part), "{text} lacks {part:?}");
}

#[tokio::test]
async fn the_api_is_the_same_in_both_sandboxes() {
    for sandbox in SANDBOXES {
        let bench = Bench::in_sandbox(sandbox).await;
        let other = bru("GET", "{{api}}/other").block("script:pre-request", "bru.setVar('other', 'ran');");
        bench.workspace.write("c/other.bru", other);
        bench.workspace.write("c/lib/twice.js", "\u{feff}module.exports = (n) => n * require('./factor.json');");
        bench.workspace.write("c/lib/factor.json", "2");
        bench.workspace.write("outside.js", "");
        assert_passed(&bench.tests(include_str!("scripts/api.js")).await, 12);
    }
}

#[tokio::test]
async fn a_script_that_does_not_name_the_request_still_gets_it_and_its_settings() {
    for sandbox in SANDBOXES {
        let blocks = [
            ("script:pre-request", "req.disableParsingResponseJson();"),
            (
                "tests",
                "test('text', () => expect(res.body).to.be.a('string'));
                test('method', () => expect(globalThis['r' + 'eq'].method).to.equal('GET'));",
            ),
        ];
        assert_passed(&Bench::in_sandbox(sandbox).await.run("/order", &blocks).await, 2);
    }
}

#[tokio::test]
async fn a_script_changes_what_is_sent_and_what_tests_see() {
    for sandbox in SANDBOXES {
        let bench = Bench::in_sandbox(sandbox).await;
        let before = "req.setMethod('PUT'); req.setHeader('x-n', 1); req.deleteHeader('accept');
            req.setBody(Buffer.from([0, 255]));";
        let blocks = [
            ("script:pre-request", before),
            ("script:post-response", "res.setBody([undefined, 2]);"),
            ("tests", "test('replaced', () => expect(res.getBody()).to.eql([undefined, 2]));"),
            ("assert", "res.body[0]: isUndefined\nres.body[1]: eq 2"),
        ];
        assert_passed(&bench.run("/echo", &blocks).await, 1);
        let hit = bench.api.only_hit();
        assert_eq!((hit.method.as_str(), hit.header("x-n"), hit.header("accept")), ("PUT", Some("1"), None));
        assert_eq!(hit.body, [0, 255].as_slice());
    }
}

#[tokio::test]
async fn large_bodies_reach_a_script_whole() {
    let bench = Bench::start(&[]).await;
    let tests = "test('both', () => expect([res.body.text.length, req.getBody().length]).to.eql([100000, 50000]));";
    let run = bench.run("/long", &[("script:pre-request", "req.setBody('x'.repeat(50000));"), ("tests", tests)]).await;
    assert_passed(&run, 1);
}

#[tokio::test]
async fn a_syntax_error_in_a_module_names_the_module() {
    for sandbox in SANDBOXES {
        let bench = Bench::in_sandbox(sandbox).await;
        bench.workspace.write("c/lib/outer.js", "require('./inner.js');");
        bench.workspace.write("c/lib/inner.js", "\n\nlet count = (;\n");
        bench.workspace.write("c/lib/data.json", "{");
        for (module, place) in [("outer.js", " (in lib/inner.js:3)"), ("data.json", " (in lib/data.json)")] {
            let error = &bench.tests(&format!("require('./lib/{module}');")).await["error"];
            let message = error["message"].as_str().unwrap();
            assert!(message.starts_with("SyntaxError: ") && message.ends_with(place), "{sandbox}: {message}");
            assert_eq!(error["line"], FIRST_LINE, "{sandbox}");
        }
    }
}

#[tokio::test]
async fn a_failure_names_its_line_and_keeps_what_came_before() {
    for sandbox in SANDBOXES {
        let bench = Bench::in_sandbox(sandbox).await;
        let run = bench
            .tests("console.log('%s:', 'n', {a: 1});\ntest('t', () => {\n  expect(1).to.equal(2);\n});\nnope();")
            .await;
        let failed = json!({
            "description": "t", "status": "fail", "phase": "tests", "error": "expected 1 to equal 2",
            "expected": 2, "actual": 1, "file": "c/r.bru", "line": FIRST_LINE + 2,
        });
        assert_eq!(run["tests"][0], failed);
        assert_eq!(run["logs"], json!([{"level": "log", "message": r#"n: {"a":1}"#}]));
        let message = "ReferenceError: nope is not defined";
        assert_eq!(
            run["error"],
            json!({"code": "script", "message": message, "file": "c/r.bru", "line": FIRST_LINE + 4})
        );

        for code in [
            "1;\nlet a b;\n2;",
            "1;\nif (a) {",
            "setTimeout(() => {\n  throw new Error('x');\n});\nawait bru.sleep(50);",
        ] {
            assert_eq!(bench.tests(code).await["error"]["line"], FIRST_LINE + 1, "{sandbox}: {code}");
        }
        let refused = bench.tests("1;\nawait bru.sendRequest(bru.interpolate('{{api}}/gone'));").await;
        assert_eq!(refused["error"]["line"], FIRST_LINE + 1);
    }
}

#[tokio::test]
async fn what_could_look_green_is_warned_of() {
    let bench = Bench::start(&[]).await;
    for (target, code, warning) in [
        ("/order", "expect(1).to.equal(1); expect(2).to.equal(2);", "2 expect() calls ran outside test()"),
        ("/order", "try { JSON.parse(res.getBody()); } catch {}", "res.getBody() is an object"),
        ("/order", "test('t', () => { Promise.reject(new Error('lost')); });", "no script awaited it"),
        ("/order", "bru.getSecretVar('db');", "$secrets.db"),
        ("/order", "new Date().toLocaleDateString('sv-SE', {timeZone: 'Asia/Tokyo'});", "toLocaleDateString() ignored"),
        ("/order", "(1234.5).toLocaleString(undefined, {style: 'percent'});", "toLocaleString() ignored"),
        ("/order", "['b', 'a'].sort((a, b) => a.localeCompare(b, 'de'));", "localeCompare() ignored"),
        ("/order", "moment().locale('fr').format('MMMM');", "moment has no locale"),
        ("/big", "res.body.id;", "JavaScript rounds"),
    ] {
        assert_says(&bench.run(target, &[("tests", code)]).await["warnings"], warning);
    }
    let harmless = "test('t', async () => { await 0; expect(res.status).to.equal(200); });
        test('no locale', () => expect(['a'.localeCompare('b'), 5n.toLocaleString()]).to.eql([-1, '5']));
        new Date().toLocaleString(); moment().locale('en-US').format();";
    let quiet = bench.run("/big", &[("tests", harmless)]).await;
    assert_passed(&quiet, 2);
    assert!(quiet["warnings"].as_array().is_none_or(Vec::is_empty), "{quiet}");
}

#[tokio::test]
async fn assertions_are_expressions_over_variables() {
    let cases = [
        ("res.body.id + extra: eq 8", "pass"),
        ("String(res.body.id): eq 7", "fail"),
        ("String(res.body.id): eq '7'", "pass"),
        ("String(res.body.id): startsWith 7", "pass"),
        ("res('name'): eq A${'n'.repeat(2)}", "pass"),
        ("res('name'): in [Bob, 'Ann']", "pass"),
        ("res('name'): matches /^A/", "pass"),
        ("res('none'): matches undefined", "fail"),
        ("res('id'): between 7,9", "pass"),
        ("res('items.sku'): notContains a", "fail"),
        ("res('items'): length 2", "pass"),
        ("res('id'): isTruthy", "fail"),
        ("res.body.no.such: isDefined", "fail"),
    ];
    let lines = cases.map(|(line, _)| line).join("\n");
    for sandbox in SANDBOXES {
        let blocks = [("vars:post-response", "extra: res.body.items.length - 1"), ("assert", &lines)];
        let run = Bench::in_sandbox(sandbox).await.run("/order", &blocks).await;
        assert_eq!(each(&run["assertions"], "status"), json!(cases.map(|(_, status)| status)), "{run:#}");
        assert_eq!(run["assertions"][1]["error"], "expected '7' to equal 7");
    }
}

#[tokio::test]
async fn a_token_is_verified_with_any_form_of_the_public_key() {
    let key = openssl::pkey::PKey::from_rsa(openssl::rsa::Rsa::generate(2048).unwrap()).unwrap();
    let public = [key.public_key_to_pem(), key.rsa().unwrap().public_key_to_pem_pkcs1()];
    let [spki, pkcs1] = public.map(|pem| String::from_utf8(pem.unwrap()).unwrap());
    let owner = Authority::new().sign(Template { key, ..Template::of("ann") });
    let keys = json!([owner.key_pem(), spki, pkcs1, owner.pem()]);
    let code = format!(
        "const keys = {keys}, token = jwt.sign({{n: 1}}, keys[0], {{algorithm: 'RS256'}});
        keys.forEach((key, at) => test(`${{at}}`, () => expect(jwt.verify(token, key).n).to.equal(1)));"
    );
    assert_passed(&Bench::start(&[]).await.tests(&code).await, 4);
}

/// Node signs and the safe sandbox verifies, and the other way round.
#[tokio::test]
async fn both_sandboxes_accept_each_others_tokens() {
    let (safe, node) = (Bench::in_sandbox("safe").await, Bench::in_sandbox("developer").await);
    let make_keys = "const pair = (kind, options, type) => require('crypto').generateKeyPairSync(kind, {
          ...options, publicKeyEncoding: {type: 'spki', format: 'pem'}, privateKeyEncoding: {type, format: 'pem'}});
        console.log({
          HS384: {privateKey: 's', publicKey: 's'},
          RS256: pair('rsa', {modulusLength: 2048}, 'pkcs1'), PS512: pair('rsa', {modulusLength: 2048}, 'pkcs8'),
          ES256: pair('ec', {namedCurve: 'P-256'}, 'sec1'), ES384: pair('ec', {namedCurve: 'P-384'}, 'pkcs8'),
          ES512: pair('ec', {namedCurve: 'P-521'}, 'pkcs8'),
        });";
    let logged = |run: Value| run["logs"][0]["message"].as_str().unwrap_or_else(|| panic!("{run:#}")).to_owned();
    let keys = format!("const keys = Object.entries({});", logged(node.tests(make_keys).await));
    for (signer, verifier) in [(&safe, &node), (&node, &safe)] {
        let sign = "console.log(keys.map(([algorithm, key]) => jwt.sign({n: 1}, key.privateKey, {algorithm})));";
        let tokens = logged(signer.tests(&format!("{keys}{sign}")).await);
        let verify = "keys.forEach(([algorithm, key], at) => test(algorithm, () => {
              expect(jwt.verify(tokens[at], key.publicKey).n).to.equal(1);
              const forged = tokens[at].replace(/\\..*\\./, '.e30.');
              expect(() => jwt.verify(forged, key.publicKey)).to.throw('invalid signature');
            }));";
        assert_passed(&verifier.tests(&format!("{keys} const tokens = {tokens}; {verify}")).await, 6);
    }
}

#[tokio::test]
async fn the_developer_sandbox_has_node_and_the_collections_packages() {
    let bench = Bench::in_sandbox("developer").await;
    bench.workspace.write("c/node_modules/lodash/index.js", "exports.method = () => req.getMethod();");
    let tests = "test('built-in', () => expect(require('node:fs').existsSync(__filename)).to.be.true);
        test('installed', () => expect(require('lodash').method()).to.equal('GET'));
        test('shipped', () => expect(require('handlebars').compile('{{a}}')({a: 1})).to.equal('1'));
        test('fetch', async () => expect((await fetch(req.getUrl())).status).to.equal(200));
        test('axios', async () => expect((await require('axios').get(req.getUrl())).data.id).to.equal(7));";
    assert_passed(&bench.tests(tests).await, 5);
}

#[tokio::test]
async fn a_developer_script_cannot_read_the_daemons_token_from_its_environment() {
    let bench = Bench::start(&[("BRUNO_SANDBOX", "developer"), ("REGION", "north")]).await;
    let tests = "const { env } = require('node:process');
        test('an ordinary variable', () => expect(env.REGION).to.equal('north'));
        test('the token', () => expect(env).to.not.have.property('BRUNO_MCP_TOKEN'));";
    assert_passed(&bench.tests(tests).await, 2);
}

#[tokio::test]
async fn without_node_the_developer_sandbox_stops_the_start() {
    let workspace = Workspace::new();
    let output =
        command(&workspace).env("BRUNO_SANDBOX", "developer").env("PATH", workspace.root()).output().await.unwrap();
    assert!(!output.status.success());
    assert_says(&String::from_utf8_lossy(&output.stderr).into(), "no `node` on the PATH");
}
