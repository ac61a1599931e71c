use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::places::in_text;
use crate::format::parse_data;
use crate::format::passage::FileKind;
use crate::model::Format;
use crate::workspace::SourceKind;

const REQUEST: SourceKind = SourceKind::Document(FileKind::Request);

/// Replaces the places of the variable `n`, which is also the letter of an escape.
fn renamed(format: Format, text: &str) -> Option<String> {
    let mut renamed = text.to_owned();
    for found in in_text(REQUEST, format, text, "n").ok()?.into_iter().rev().filter(|found| found.role().is_some()) {
        renamed.replace_range(found.span, "new");
    }
    Some(renamed)
}

fn text_of(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(select(pieces), 0..10).prop_map(|pieces| pieces.concat())
}

const SCALAR: &[&str] = &[
    "{{n}}",
    "{{n}}",
    "n",
    " ",
    "é",
    "\u{a0}",
    "''",
    "\\n",
    "\\\\",
    "\\\"",
    "\\x6e",
    "\\u00a0",
    "\\U0001F600",
    "\\_",
    "\n  ",
    "\r\n\r\n    ",
    "\\\n  ",
    "\t",
];
const CODE: &[&str] = &["n", "bru.setVar(", "'n'", ")", "`", "${", "}", "{", "{{n}}", "é", ";", "/*", ",", " ", "\\"];

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, cases: 2000, ..Config::default() })]

    #[test]
    fn a_place_is_found_in_every_style_of_scalar(
        content in text_of(SCALAR),
        (open, close) in select(&[("x", ""), ("'", "'"), ("\"", "\""), ("| # {{n}}\n  x", ""), (">-\n  x", "")][..]),
        mark in select(&["", "\u{feff}"][..]),
    ) {
        let text = format!("{mark}é: {open}{content}{close} \n# {{{{n}}}}\n");
        if let Ok(before) = parse_data(&text) {
            let after = parse_data(&renamed(Format::Yml, &text).unwrap()).unwrap();
            prop_assert_eq!(after["é"].as_str().unwrap(), before["é"].as_str().unwrap().replace("{{n}}", "{{new}}"));
        }
    }

    #[test]
    fn no_code_gives_a_span_outside_its_text(code in text_of(CODE)) {
        let text = format!("assert {{\n  {code}: eq {code}\n}}\nvars:post-response {{\n  a: {code}\n}}\ntests {{\n  {code}\n}}");
        for found in in_text(REQUEST, Format::Bru, &text, "n").unwrap_or_default() {
            prop_assert!(found.role().is_none() || text.get(found.span.clone()) == Some("n"), "{:?}", found);
        }
    }
}
