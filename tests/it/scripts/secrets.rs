//! What passes through a script shows no secret, and lets no server ask for one.

use super::*;

#[tokio::test]
async fn a_servers_placeholder_stays_text_however_it_came() {
    let bench = Bench::start(&[]).await;
    for (target, value) in [("/sly", "res.body.text.slice(1)"), ("/hop", "bru.cookies.get('c')")] {
        let code = format!("bru.setVar('stored', {value}); console.log(bru.getVar('stored'));");
        bench.workspace.write("c/r.bru", bru("GET", &bench.api.url(target)).block("tests", &code));
        let arguments =
            json!({"collection_path": "c", "item_pathname": "r.bru", "runtime_variables": {"api": "x"}, "fresh": true});
        let run = bench.daemon.call("bruno_run_request", arguments).await;
        assert_eq!(run["logs"][0]["message"], "{{api}}", "{run:#}");
    }
}

#[tokio::test]
async fn a_secret_is_masked_though_chai_cuts_it_short() {
    let bench = Bench::start(&[]).await;
    bench.workspace.write("c/.env", format!("API_KEY={}", "0123456789".repeat(6)));
    let run = bench.tests("test('t', () => expect(bru.getProcessEnv('API_KEY')).to.equal('b'));").await;
    assert_eq!(run["tests"][0]["error"], "expected '********…' to equal 'b'");
}

#[tokio::test]
async fn a_secret_is_masked_though_a_later_phase_overwrites_it() {
    let bench = Bench::start(&[]).await;
    bench.workspace.write("c/environments/e.bru", "vars:secret [\n  token\n]\n");
    let request = bru("GET", &bench.api.url("/order"))
        .block("headers", "x: {{token}}")
        .block("script:pre-request", "bru.setEnvVar('token', 'first-value');")
        .block("script:post-response", "bru.setEnvVar('token', 'second-value');");
    bench.workspace.write("c/r.bru", request);
    let arguments = json!({"collection_path": "c", "item_pathname": "r.bru", "environment_name": "e"});
    let run = bench.daemon.call("bruno_run_request", arguments).await;
    assert_eq!(bench.api.only_hit().header("x"), Some("first-value"));
    assert_eq!(run["request"]["headers"]["x"], "********");
}
