use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::*;
use crate::model::json::to_text;
use crate::variables::Scope;

const NAMES: [&str; 7] = ["a", "b", "c", "d", "a.b", "c.x", "own"];

fn variables() -> impl Strategy<Value = Variables> {
    let text = prop::collection::vec(select(&NAMES[..6]), 0..3)
        .prop_map(|names| names.iter().map(|name| format!("{{{{{name}}}}} ")).collect::<String>());
    let value = (text, 0..4).prop_map(|(text, shape)| if shape == 0 { json!({"x": text}) } else { json!(text) });
    prop::collection::vec((select(&NAMES[..]).prop_map(String::from), value), 0..4).prop_map(Variables::from_iter)
}

fn resolver<'a>(outermost: &Variables, inner: &'a [Variables]) -> Resolver<'a> {
    let scope = Scope::new(Arc::default(), outermost.clone(), Variables::new());
    let texts = inner.iter().chain([outermost]).flat_map(Variables::values).map(to_text);
    let overridable = inner.iter().flat_map(Variables::keys).map(String::as_str).collect();
    Resolver::new(Levels::new(scope, outermost.keys().cloned().collect()), texts, overridable, inner.len(), &|_| false)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, cases: 1000, ..Config::default() })]

    #[test]
    fn it_finds_what_filling_leaves_unfilled(
        outermost in variables(),
        requests in prop::collection::vec(variables(), 1..6),
    ) {
        let mut resolver = resolver(&outermost, &requests);
        for request in &requests {
            let level = resolver.add_level(LevelId::OUTERMOST, request.clone());
            let scope = Scope::new(Arc::default(), outermost.clone(), request.clone());
            for name in NAMES {
                let mut filler = scope.filler();
                filler.fill(&mut format!("{{{{{name}}}}}")).unwrap();
                let faults = resolver.resolve(level, name).faults;
                // Which name of a cycle is reported depends on where the first search entered it.
                if faults.iter().any(|fault| fault.is_cycle) {
                    prop_assert!(!filler.trace.unresolved.is_empty(), "{}", name);
                } else {
                    let found: IndexSet<_> = faults.iter().map(|fault| fault.name.to_string()).collect();
                    prop_assert_eq!(found, filler.trace.unresolved, "{}", name);
                }
            }
        }
    }
}

const LENGTH: usize = 2000;

/// Returns the variables from `v0` on, each of which holds the next. The last one holds `end`.
fn chain(end: &str) -> Variables {
    let links = (0..LENGTH).map(|n| (format!("v{n}"), json!(format!("{{{{v{}}}}}", n + 1))));
    links.chain([(format!("v{LENGTH}"), json!(end))]).collect()
}

/// Returns how many requests find a fault behind `{{v0}}`, or `None` if the resolver meets its limit.
fn faulty_requests(outermost: &Variables, overrides: impl Fn(usize) -> Vec<(String, &'static str)>) -> Option<usize> {
    let as_variables = |n| overrides(n).into_iter().map(|(name, value)| (name, json!(value))).collect();
    let requests: Vec<Variables> = (0..LENGTH).map(as_variables).collect();
    let mut resolver = resolver(outermost, &requests);
    let is_faulty = |request: &&Variables| {
        let level = resolver.add_level(LevelId::OUTERMOST, (*request).clone());
        !resolver.resolve(level, "v0").faults.is_empty()
    };
    let count = requests.iter().filter(is_faulty).count();
    (!resolver.is_past_limit()).then_some(count)
}

#[test]
fn a_long_cycle_is_searched_once() {
    let ring = chain("{{v0}}");
    let mut resolver = resolver(&ring, &[]);
    assert!(ring.keys().all(|name| resolver.resolve(LevelId::OUTERMOST, name).faults[0].is_cycle));
    assert!(!resolver.is_past_limit());
}

#[test]
fn overrides_that_change_no_fault_share_their_work() {
    assert_eq!(faulty_requests(&chain("end"), |n| vec![(format!("v{n}"), "own")]), Some(0));
    assert_eq!(faulty_requests(&chain("{{id}}"), |n| vec![("id".into(), "7"), (format!("own{n}"), "{{id}}")]), Some(0));
    assert_eq!(faulty_requests(&chain("{{id}}"), |n| vec![(format!("own{n}"), "{{id}}")]), Some(LENGTH));
}

#[test]
fn overrides_that_share_nothing_meet_the_limit() {
    assert_eq!(faulty_requests(&chain("{{gone}}"), |n| vec![(format!("v{n}"), "own")]), None);
}
