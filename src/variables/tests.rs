use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::*;
use crate::error::Code;

fn variables(pairs: Value) -> Variables {
    serde_json::from_value(pairs).unwrap()
}

fn scope_of(sources: Sources) -> Scope {
    Scope::new(Arc::new(Layers::new(Arc::new(sources), ScriptValues::default())), Variables::new(), Variables::new())
}

fn scope_with(pairs: Value) -> Scope {
    scope_of(Sources { environment: variables(pairs), ..Sources::default() })
}

fn fill(scope: &Scope, text: &str) -> (String, Trace) {
    let (mut filler, mut text) = (scope.filler(), text.to_owned());
    filler.fill(&mut text).unwrap();
    (text, filler.trace)
}

#[test]
fn the_higher_layer_wins() {
    let from = |first: usize, name: &str| -> Variables { (first..8).map(|n| (format!("v{n}"), json!(name))).collect() };
    let sources = Sources {
        global: from(0, "global"),
        collection: from(1, "collection"),
        environment: from(2, "environment"),
        runtime: from(6, "runtime"),
        ..Sources::default()
    };
    let layers = Arc::new(Layers::new(Arc::new(sources), ScriptValues::default()));
    layers.begin_iteration(from(7, "iteration"));
    let scope = Scope::new(layers, from(3, "folder"), from(4, "request"));
    scope.set_oauth2(from(5, "oauth2"));
    let (text, _) = fill(&scope, "{{v0}} {{v1}} {{v2}} {{v3}} {{v4}} {{v5}} {{v6}} {{v7}}");
    assert_eq!(text, "global collection environment folder request oauth2 runtime iteration");
}

#[test]
fn placeholders_follow_brunos_rules() {
    let scope = scope_with(json!({
        "a": "A", "a.b": "whole", "zero": 0, "none": null, "money": "$&", "outer": "<{{a}}>",
        "user": {"homes": [{"city": "Oslo"}, {"city": "Riga"}], "x.y": 1},
    }));
    for (template, expected) in [
        ("{{a.b}} {{zero}} {{none}} {{money}} {{outer}}", "whole 0 null $& <A>"),
        ("{{user.homes[1].city}} {{user.homes.0.city}} {{user.homes.length}} {{user['x.y']}}", "Riga Oslo 2 1"),
        ("{{user.homes[0]}}", r#"{"city":"Oslo"}"#),
        (r#"{"k":{{zero}}}"#, r#"{"k":0}"#),
        ("{{ a }} {{{a}}} {{}} {{a} {{user.no}} {{$nothing}}", "{{ a }} {{{a}}} {{}} {{a} {{user.no}} {{$nothing}}"),
    ] {
        assert_eq!(fill(&scope, template).0, expected);
    }
}

#[test]
fn a_cycle_is_left_and_named() {
    let (text, trace) = fill(&scope_with(json!({"a": "1{{b}}", "b": "2{{a}}"})), "{{a}} {{c}}");
    assert_eq!(text, "12{{a}} {{c}}");
    assert_eq!(Vec::from_iter(trace.unresolved), ["a", "c"]);
}

#[test]
fn dotenv_beats_the_process() {
    let pair = |name: &str, value: &str| (name.to_owned(), value.to_owned());
    let process = Arc::new([pair("A", "process"), pair("B", "process")].into());
    let scope = scope_of(Sources { dotenv: [pair("A", "dotenv")].into(), process, ..Sources::default() });
    assert_eq!(fill(&scope, "{{process.env.A}} {{process.env.B}} {{A}}").0, "dotenv process {{A}}");
}

#[test]
fn a_dynamic_value_is_fresh_at_each_use_but_once_inside_a_variable() {
    let (text, _) = fill(&scope_with(json!({"id": "{{$guid}}"})), "{{id}} {{id}} {{$guid}} {{$guid}}");
    let ids: Vec<_> = text.split(' ').collect();
    assert!(ids[0] == ids[1] && ids[1] != ids[2] && ids[2] != ids[3], "{text}");
}

#[test]
fn only_dynamic_values_are_escaped_for_json() {
    let scope = scope_with(json!({"quote": "\""}));
    let mut text = "{{$randomLoremParagraphs}}{{quote}}".to_owned();
    scope.filler().fill_json(&mut text).unwrap();
    assert!(text.contains("\\n") && !text.contains('\n') && text.ends_with(".\""), "{text}");
}

#[test]
fn long_chains_fill_and_doubling_is_refused() {
    let chain = |length: usize, times: usize| {
        let links = (0..length).map(|n| (format!("v{n}"), json!(format!("{{{{v{}}}}}", n + 1).repeat(times))));
        scope_with(links.chain([(format!("v{length}"), json!("x"))]).collect())
    };
    assert_eq!(fill(&chain(20_000, 1), "{{v0}}").0, "x");
    assert_eq!(chain(40, 2).filler().fill(&mut "{{v0}}".to_owned()).unwrap_err().code, Code::TooLarge);
}

#[test]
fn a_servers_placeholder_stays_text_in_what_a_script_set() {
    let scope = scope_with(json!({"key": "secret", "region": "north", "saved": "{{key}}"}));
    scope.shared.taint("key");
    scope.set(Layer::Runtime, "next", json!("{{key}} {{region}}")).unwrap();
    let (text, trace) = fill(&scope, "{{key}} {{next}} {{saved}}");
    assert_eq!(text, "secret {{key}} north secret");
    assert_eq!(Vec::from_iter(trace.tainted), ["key"]);
    assert_eq!(scope.get_filled(Layer::Runtime, "next").unwrap(), Some(json!("{{key}} north")));
    assert_eq!(scope.interpolate(&json!(["{{key}}"])).unwrap(), json!(["{{key}}"]));
}

/// Starts a run on a copy of `context`.
fn run_on(context: &ScriptValues, given: Value, environment: Value) -> Scope {
    let sources = Sources { runtime: variables(given), environment: variables(environment), ..Sources::default() };
    Scope::new(Arc::new(Layers::new(Arc::new(sources), context.clone())), Variables::new(), Variables::new())
}

fn commit(run: &Scope, context: &mut ScriptValues) {
    let uncommitted = run.shared.take_uncommitted();
    for (layer, name, _) in uncommitted.outdated {
        context.remove(layer, &name);
    }
    for (layer, name, value) in uncommitted.values {
        match value {
            Some(value) => context.insert(layer, &name, value),
            None => context.remove(layer, &name),
        }
    }
}

#[test]
fn a_callers_variable_beats_the_context_until_a_script_sets_it() {
    let mut context = ScriptValues::default();
    let first = run_on(&context, json!({"a": "given", "once": 1}), json!({"e": 1}));
    first.set(Layer::Runtime, "a", json!("set")).unwrap();
    first.clear(Layer::Environment);
    assert_eq!(fill(&first, "{{a}} {{e}}").0, "set {{e}}");
    commit(&first, &mut context);
    assert_eq!(fill(&run_on(&context, json!({"a": "again"}), json!({"e": 1})), "{{a}}").0, "again");
    assert_eq!(fill(&run_on(&context, json!({}), json!({"e": 1})), "{{a}} {{once}} {{e}}").0, "set {{once}} {{e}}");
}

#[test]
fn a_scripts_value_is_dropped_for_good_once_the_file_has_another() {
    let (mut context, original) = (ScriptValues::default(), json!({"edited": 1, "same": 1, "removed": 1}));
    let first = run_on(&context, json!({}), original.clone());
    for name in ["edited", "same", "removed", "added"] {
        first.set(Layer::Environment, name, json!("script")).unwrap();
    }
    commit(&first, &mut context);

    let template = "{{edited}} {{same}} {{removed}} {{added}}";
    let second = run_on(&context, json!({}), json!({"edited": 2, "same": 1, "added": 2}));
    assert_eq!(fill(&second, template).0, "2 script {{removed}} 2");
    commit(&second, &mut context);
    assert_eq!(fill(&run_on(&context, json!({}), original), template).0, "1 script 1 {{added}}");
}

#[test]
fn a_result_does_not_keep_a_second_copy_of_huge_values() {
    let (scope, huge) = (Scope::default(), json!("x".repeat(9 << 20)));
    scope.set(Layer::Runtime, "huge", huge.clone()).unwrap();
    scope.set(Layer::Runtime, "small", json!(1)).unwrap();
    assert_eq!(
        json!(scope.shared.take_recent()),
        json!({"runtime": {"huge": "(set, but too large to show)", "small": 1}})
    );
    assert!(scope.get(Layer::Runtime, "huge") == Some(huge));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn with_no_variables_any_text_stays_as_it_is(text in r#"[{}a.\[\]'"é ]{0,24}"#) {
        let (filled, trace) = fill(&Scope::default(), &text);
        prop_assert_eq!(filled, text.as_str());
        prop_assert!(trace.unresolved.iter().all(|name| text.contains(&["{{", name, "}}"].concat())), "{:?}", trace);
    }

    #[test]
    fn a_placeholder_among_plain_text_is_filled(before in "[a-z}é ]{0,8}", after in "[a-z}é ]{0,8}", value in "[^{]{0,8}") {
        let (filled, _) = fill(&scope_with(json!({"v": value})), &[&before, "{{v}}", &after].concat());
        prop_assert_eq!(filled, [before, value, after].concat());
    }
}

#[test]
fn many_texts_in_one_value_share_its_limit() {
    let scope = scope_with(json!({"large": "x".repeat(1 << 20)}));
    assert_eq!(scope.interpolate(&json!(vec!["{{large}}"; 65])).unwrap_err().code, Code::TooLarge);
}

#[test]
fn a_script_cannot_grow_an_iterations_row_without_end() {
    let (scope, large) = (Scope::default(), || Value::from("x".repeat(50 << 20)));
    let outcomes = ["a", "a", "b", "c"].map(|name| scope.set(Layer::Iteration, name, large()).is_ok());
    assert_eq!(outcomes, [true, true, true, false]);
}
