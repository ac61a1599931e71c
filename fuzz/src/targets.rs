//! The fuzz targets. Each takes any text, and panics if the code under test misbehaves.

use std::sync::Arc;

use serde_json::Value;

use crate::error::Code;
use crate::format::{self, Document};
use crate::import::warnings::Warnings;
use crate::model::{CollectionDefinition, Environment, Format, Request, Root};
use crate::variables::Scope;

/// This line splits an input into two parts.
const SEPARATOR: &str = "\n===\n";

pub fn named(name: &str) -> Option<fn(&str)> {
    Some(match name {
        "bru" => |input| any_file(Format::Bru, input),
        "yml" => |input| any_file(Format::Yml, input),
        "bruno_json" => bruno_json,
        "dotenv" => dotenv,
        "interpolation" => interpolation,
        "curl" => curl,
        _ => return None,
    })
}

/// The first letter chooses the kind of file, so that each run parses its input as one kind and not as all four.
fn any_file(format: Format, input: &str) {
    match input.split_at_checked(1) {
        Some(("r", files)) => file::<Request>(format, files),
        Some(("f", files)) => file::<Root>(format, files),
        Some(("e", files)) => file::<Environment>(format, files),
        Some(("c", files)) => file::<CollectionDefinition>(format, files),
        _ => {}
    }
}

/// Reads one file and writes it anew, or reads two files and edits the first until it holds the same as the second.
fn file<T: Document>(format: Format, input: &str) {
    let read = |text| match T::read(format, text) {
        Ok(parsed) => parsed.map(|parsed| parsed.value),
        Err(error) => {
            assert_eq!(error.code, Code::ParseError, "{error:?}");
            None
        }
    };
    let outcome = match input.split_once(SEPARATOR) {
        None => read(input).map(|value| value.create(format)),
        Some((text, other)) => read(text).and_then(|_| read(other)).map(|wanted| wanted.edit(format, text)),
    };
    // Writing reads its own text back and compares it, so the only failure allowed is a refusal that names a field.
    if let Some(Err(error)) = outcome {
        assert_eq!(error.code, Code::InvalidArgument, "{error:?}");
    }
}

/// Edits the first `bruno.json` until it holds the same as the second.
fn bruno_json(input: &str) {
    let (text, other) = input.split_once(SEPARATOR).unwrap_or((input, "{}"));
    if let (Ok(_), Ok(wanted)) = (format::bruno_json::read(text), format::bruno_json::read(other)) {
        let outcome = format::bruno_json::edit(text, &wanted.value);
        assert!(outcome.is_ok() || outcome.is_err_and(|error| error.code == Code::InvalidArgument));
    }
}

fn dotenv(input: &str) {
    let variables = format::dotenv::read(input);
    if let Ok(written) = format::dotenv::create(&variables) {
        assert_eq!(format::dotenv::read(&written), variables);
    }
}

/// Fills a template from lines of `name=value`, where a value may be JSON.
fn interpolation(input: &str) {
    let (template, lines) = input.split_once(SEPARATOR).unwrap_or((input, ""));
    let value = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
    let variables = lines.lines().filter_map(|line| line.split_once('='));
    let variables = variables.map(|(name, text)| (name.to_owned(), value(text))).collect();
    let scope = Scope::new(Arc::default(), Default::default(), variables);
    let filled = scope.interpolate(&template.into());
    assert!(template.contains("{{") || filled.is_ok_and(|filled| filled == template));
    let _ = scope.filler().fill_json(&mut template.to_owned());
}

fn curl(input: &str) {
    let files = crate::import::curl::Files(&|path| Ok(path.to_owned()));
    let outcome = crate::import::curl::read(input, files, &mut Warnings::default());
    assert!(outcome.is_ok() || outcome.is_err_and(|error| matches!(error.code, Code::ParseError | Code::TooLarge)));
}
