use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;

fn converted(source: &str) -> (String, Vec<String>) {
    let mut export = json!({"item": [{"name": "Next", "request": "h"}], "variable": [{"key": "id", "type": "string"}]});
    let mut warnings = Warnings::default();
    let place = Place { event: Event::Test, owner: "r", is_alone: true };
    let survey = Survey::of(&mut export, false, &mut warnings);
    (Converter::new(&export, &survey, &mut warnings).convert(source, place, &mut warnings), warnings.into_lines())
}

#[test]
fn a_script_with_only_exact_forms_is_translated() {
    for (source, expected) in [
        ("pm.expect(pm.response.code).to.be.oneOf([1])", "expect(res.getStatus()).to.be.oneOf([1])"),
        ("pm.response\n  .to.have.status(200);", "expect(res.getStatus()).to.equal(200);"),
        ("pm.response.to.not.be.error", "expect(res.getStatus()).to.not.be.within(400, 599)"),
        ("pm.response.to.have.header('A')", "expect(res.getHeaders()).to.have.property(\"a\")"),
        ("pm.response.to.have.header('A', 'b')", "expect(res.getHeader(\"A\")).to.equal(\"b\")"),
        (
            "pm.globals.set('a', `${pm.info.requestName} pm.test`)",
            "bru.setGlobalEnvVar('a', `${req.getName()} pm.test`)",
        ),
        ("pm.environment.has('a') && pm.environment.unset('a')", "bru.hasEnvVar('a') && bru.deleteEnvVar('a')"),
        ("postman.setNextRequest('Next') /* pm.x */", "bru.runner.setNextRequest('Next') /* pm.x */"),
        ("const pm = { a: 1 }; console.log(pm.a)", "const pm = { a: 1 }; console.log(pm.a)"),
    ] {
        let (code, warnings) = converted(&format!("pm.test('t', () => {{ {source} }});"));
        assert_eq!((code, warnings), (format!("test('t', () => {{ {expected} }});"), Vec::new()));
    }
}

#[test]
fn any_other_script_stays_as_it_is_written() {
    for source in [
        "pm.response.json()",
        "pm.environment.get('a')",
        "pm.environment.set('a b', 'c')",
        "pm.environment.set('a', [1])",
        "pm.collectionVariables.set('id', 5)",
        "pm.response.code = 1",
        "pm.response.to.have.status(200)",
        "pm.test('t', () => pm.response.to.be.ok)",
        "pm.test('t', () => pm.response.to.have.status('200'))",
        "pm.test('t', () => pm.expect('a').to.startWith('a'))",
        "pm.test('t', (done) => done())",
        "pm.test('t', () => expect(1).to.equal(1))",
        "const res = pm.response.code",
        "pm.execution.setNextRequest('No such request')",
        "helper(pm)",
        "pm.collectionVariables.unset('id')",
        "pm.environment.set('a', '{{b c}}')",
        "const at = pm.response.headers.get('a'); pm.environment.set('id', '' + at.split('/').pop())",
        "JSON.parse('x'); pm.test('t', () => {})",
        "pm.test('t', () => console.table([1]))",
        "pm.test('t', () => (1).toLocaleString('en-US'))",
        "tools = { sum(list) { let all = 0; list.forEach((n) => (all += n)); return pm.expect(all); } }",
    ] {
        let expected = format!("await require(\"./postman.js\").run(async ({{ pm }}) => {{\n{source}\n}});");
        assert_eq!(converted(source), (expected, Vec::new()));
    }
}

#[test]
fn a_kept_script_takes_the_globals_that_it_does_not_declare() {
    let (code, _) = converted("const data = 1; var request = request.url; tests[data] = eval(responseBody)");
    assert!(code.contains("({ pm, tests, request, responseBody, setTimeout }) => {\n"), "{code}");
}

#[test]
fn what_cannot_run_everywhere_is_named() {
    for (source, named) in [
        ("_([]).sortBy('a')", "`lodash`, which runs here"),
        ("pm.require('npm:xml2js@1')", "`xml2js`, which runs here"),
        ("pm.require('npm:yaml@2')", "`yaml`, which is not fetched"),
        ("require('jsonwebtoken')", "`jsonwebtoken`, which an imported script cannot load"),
        ("const { vault } = pm", "`pm.vault`"),
        ("[1].unique()", "`.unique()`"),
        ("new Date().format('{yyyy}')", "`.format()`"),
        ("Date.create('today')", "`Date.create`"),
        ("pm.sendRequest({ auth: { type: 'digest', digest: [] } })", "`digest` auth"),
        ("pm.response.headers.has('Content-Encoding')", "decompressed"),
        ("new Date().toLocaleDateString('en-GB')", "`toLocaleDateString` a locale"),
        ("crypto.randomUUID()", "`crypto`, so it fails under newman"),
        ("await 1", "`await` at its top"),
        ("const data = 1", "the global `data` again"),
        ("let n = 0; next = () => ++n", "starts afresh"),
        ("[1].forEach(() => { continue; })", "does not parse"),
        ("import a from 'b'", "does not parse"),
        ("pm.vault.get('a')", "`pm.vault`"),
        ("pm.visualizer.set('')", "draws nothing"),
        ("let a; var a;", "does not parse"),
        ("f();\npm.test(", "a test script does not parse"),
    ] {
        let (code, warnings) = converted(source);
        assert!(code.contains(source) && warnings.len() == 1 && warnings[0].contains(named), "{source}: {warnings:?}");
    }
}

#[test]
fn a_script_need_not_be_strict_and_may_compute_outside_its_tests() {
    let source = "var public = 010; console.log(public + Date.now());";
    assert_eq!(converted(source), (source.to_owned(), Vec::new()));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_script_that_parses_still_parses_afterwards(
        source in r#"((pm\.response|pm\.test|pm\.expect|pm\.globals\.set|pm|res|'é')(\.code|\.to\.have\.status|\.to\.be\.error|\?\.a)?(\(\)|\(200\)|\('a', 'b'\)|\('t', \(\) => pm\.response\.to\.be\.error\))?(;|\n| = | \+ |//|\+\+;)){0,3}1"#,
    ) {
        let (code, _) = converted(&source);
        let parses = |text: &str| javascript::parse(text, |_| ()).is_ok();
        prop_assert_eq!(parses(&code), parses(&source), "{}", code);
    }
}
