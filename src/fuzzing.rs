//! Entry points for the fuzzers in `fuzz/`. Each takes any text, and panics where a promise is broken.

use std::sync::Arc;

use serde_json::Value;

use crate::error::Code;
use crate::format::{self, Document, Written};
use crate::model::{CollectionDefinition, Environment, Format, Request, Root};
use crate::variables::Scope;

/// Splits an input in two.
const SEPARATOR: &str = "\n===\n";

pub fn bru(input: &str) {
    files(Format::Bru, input);
}

pub fn yml(input: &str) {
    files(Format::Yml, input);
}

fn files(format: Format, input: &str) {
    let (text, other) = input.split_once(SEPARATOR).unwrap_or((input, ""));
    file::<Request>(format, text, other);
    file::<Root>(format, text, other);
    file::<Environment>(format, text, other);
    file::<CollectionDefinition>(format, text, other);
}

/// Reads two files, writes the second anew, and edits the first until it holds the same.
fn file<T: Document>(format: Format, text: &str, other: &str) {
    let read = |text| T::read(format, text).ok().flatten().map(|parsed| parsed.value);
    let Some(own) = read(text) else { return };
    assert_eq!(own.edit(format, text).expect("what was read can be saved").text, text);
    let Some(wanted) = read(other) else { return };
    for outcome in [wanted.create(format), wanted.edit(format, text)] {
        match outcome {
            Ok(Written { text, .. }) => assert!(T::read(format, &text).is_ok_and(|parsed| parsed.is_some())),
            Err(error) => assert_eq!(error.code, Code::InvalidArgument, "{error:?}"),
        }
    }
}

/// Edits the first `bruno.json` until it holds the same as the second.
pub fn bruno_json(input: &str) {
    let (text, other) = input.split_once(SEPARATOR).unwrap_or((input, "{}"));
    if let (Ok(_), Ok(wanted)) = (format::bruno_json::read(text), format::bruno_json::read(other)) {
        let outcome = format::bruno_json::edit(text, &wanted.value);
        assert!(outcome.is_ok() || outcome.is_err_and(|error| error.code == Code::InvalidArgument));
    }
}

pub fn dotenv(input: &str) {
    let variables = format::dotenv::read(input);
    if let Ok(written) = format::dotenv::create(&variables) {
        assert_eq!(format::dotenv::read(&written), variables);
    }
}

/// Fills a template from lines of `name=value`, where a value may be JSON.
pub fn interpolation(input: &str) {
    let (template, lines) = input.split_once(SEPARATOR).unwrap_or((input, ""));
    let value = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
    let variables = lines.lines().filter_map(|line| line.split_once('='));
    let variables = variables.map(|(name, text)| (name.to_owned(), value(text))).collect();
    let scope = Scope::new(Arc::default(), Default::default(), variables);
    let filled = scope.interpolate(&template.into());
    assert!(template.contains("{{") || filled.is_ok_and(|filled| filled == template));
    let _ = scope.filler().fill_json(&mut template.to_owned());
}

pub fn curl(input: &str) {
    let outcome = crate::import::count_curl_requests(input);
    assert!(outcome.is_ok() || outcome.is_err_and(|error| matches!(error.code, Code::ParseError | Code::TooLarge)));
}
