use super::outline::calls_test;
use super::*;

fn outline(code: &str) -> Outline {
    Outline::of(code, CodeOrigin::Script).unwrap()
}

fn set_names(code: &str, origin: CodeOrigin) -> Vec<String> {
    let calls = Outline::of(code, origin).unwrap().calls;
    let setters = calls.iter().filter(|call| call.sets_variable() && !call.is_guess);
    setters.filter_map(|call| call.first_argument.literal().map(String::from)).collect()
}

#[test]
fn a_setter_is_found_through_every_kind_of_alias() {
    for code in [
        "bru.setVar('a', 1)",
        "bru?.['setEnvVar']?.(`a`, 1)",
        "globalThis.bru.setVar('\\x61', 1)",
        "const b = bru; let c = b; c.setVar('a', 1)",
        "const { setVar: put } = bru; put('a', 1)",
        "const { runner: { iterationData } } = bru; iterationData.set('a', 1)",
        "const put = bru.setVar.bind(bru); put('a', 1)",
        "function keep(api) { api.setVar('a', 1) } keep(bru)",
        "(({ setVar }) => setVar('a', 1))(bru)",
        "log(`${bru.setVar('a', 1)}`)",
    ] {
        assert_eq!(set_names(code, CodeOrigin::Script), ["a"], "{code}");
    }
}

#[test]
fn what_only_looks_like_a_setter_is_none() {
    for code in [
        "// bru.setVar('a', 1)\nlog(\"bru.setVar('a', 1)\", /bru.setVar('a')/)",
        "const bru = { setVar() {} }; bru.setVar('a', 1)",
        "stores.forEach((bru) => bru.setVar('a', 1))",
        "function keep(bru) { bru.setVar('a', 1) } keep(store)",
        "let b = bru; b = store; b.setVar('a', 1)",
        "var b = c, c = b; b.setVar('a', 1)",
        "store.setVar('a', 1); setVar('a', 1)",
    ] {
        assert_eq!(set_names(code, CodeOrigin::Script), [""; 0], "{code}");
    }
}

#[test]
fn a_module_may_get_bru_from_its_caller() {
    let code = "exports.a = (bru) => bru.setVar('a', 1); exports.b = ({ bru }) => bru.setVar('b', 1);
        exports.c = class { m() { this.bru.setVar('c', 1) } }; { const bru = new Map(); bru.setVar('d', 1) }";
    assert_eq!(set_names(code, CodeOrigin::Module), ["a", "b", "c"]);
}

#[test]
fn a_computed_name_is_narrowed_to_what_it_can_be() {
    let exactly = |text: &str| Pattern::Exactly(text.into());
    let around = |prefix: &str, suffix: &str| Pattern::Around { prefix: prefix.into(), suffix: suffix.into() };
    for (code, patterns) in [
        ("bru.setVar(res.body.key)", vec![Pattern::ANY]),
        ("bru.setVar(`user_${id}_name`)", vec![around("user_", "_name")]),
        ("const p = 'a'; bru.setVar(p + '_' + id)", vec![around("a_", "")]),
        ("for (const key of ['a', 'b']) bru.setVar(key)", vec![exactly("a"), exactly("b")]),
        ("['a'].forEach((key) => bru.setVar(ok ? key : 'b'))", vec![exactly("a"), exactly("b")]),
        ("const put = (key) => bru.setVar(key); put('a'); put('b')", vec![exactly("a"), exactly("b")]),
        ("const put = (key) => bru.setVar(key); put('a'); keys.map(put)", vec![Pattern::ANY]),
        ("let key = 'a'; key += id; bru.setVar(key)", vec![Pattern::ANY]),
    ] {
        let setter = outline(code).calls.into_iter().find(Call::sets_variable).unwrap();
        assert_eq!(setter.first_argument, Text::Computed(patterns), "{code}");
    }
}

#[test]
fn a_call_is_top_level_only_where_no_test_can_hold_it() {
    let count = |code| outline(code).calls.iter().filter(|call| call.callee == "expect" && call.is_top_level).count();
    assert_eq!(count("expect(1); if (a) { expect(2) } rows.forEach((row) => { expect(row) })"), 3);
    assert_eq!(count("const { expect } = require('chai'); expect(1)"), 1);
    let held = "test('a', () => expect(1)); test('b', function () { if (a) { expect(1) } });
        function helper(x) { expect(x) } const check = () => expect(1); const o = { m() { expect(1) } };";
    assert_eq!(count(held), 0);
}

#[test]
fn strings_are_found_without_their_quotes() {
    let code = "f('a', \"b\", `c${d}e`, /f/) // 'g'";
    assert_eq!(outline(code).strings.into_iter().map(|span| &code[span]).collect::<Vec<_>>(), ["a", "b", "c", "e"]);
}

#[test]
fn globals_are_told_from_declared_and_guarded_names() {
    let found = outline(
        "const a = b; if (typeof c !== 'undefined') c(); try { d } catch { e }
        f = 1; globalThis.g = 1; Object.assign(global, { h: a });",
    );
    let unguarded: Vec<_> = found.free_names.iter().filter(|free| !free.is_guarded).map(|free| &free.name).collect();
    assert_eq!(unguarded, ["b", "e", "globalThis", "Object", "global"]);
    assert_eq!(found.created_globals, ["f", "g", "h"]);
}

#[test]
fn only_a_real_call_counts_as_a_test() {
    for code in ["test('a', f)", "const u = 'http://é'; await test ('a', f)", "/* a */ // it's\ntest('a', f)"] {
        assert!(calls_test(code), "{code}");
    }
    for code in ["// test('a')", "/* test('a') */", "/a/.test('a')", "latest('a')", "log(\"test('a')\")", "test"] {
        assert!(!calls_test(code), "{code}");
    }
}
