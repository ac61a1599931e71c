//! Checks the headers that a response is described to have.

use std::sync::Arc;

use serde_json::Value;

use super::findings::Findings;
use super::json_schema::{CompiledSchemas, Outcome, check_value};
use crate::model::{ContractRule, Headers};
use crate::openapi::operation::{Parameter, ResponseSpec, Style};
use crate::openapi::schema::{Direction, Schema};

/// OpenAPI ignores a described `Content-Type`, and `Content-Encoding` is removed when a body is decompressed.
const UNCHECKED: [&str; 2] = ["content-type", "content-encoding"];

/// A message never quotes a header's value, which may be a credential.
pub fn check(schemas: &Arc<CompiledSchemas>, described: &ResponseSpec, headers: &Headers, findings: &mut Findings) {
    for header in &described.headers {
        if UNCHECKED.iter().any(|unchecked| header.name.eq_ignore_ascii_case(unchecked)) {
            continue;
        }
        let subject = format!("the header `{}`", header.name);
        let lines = headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case(&header.name));
        let lines = Vec::from_iter(lines.map(|(_, value)| value.trim()));
        if lines.is_empty() {
            if header.is_required {
                findings.violate(ContractRule::Header, format!("{subject} is required, and is missing"));
            }
        } else {
            let outcome = check_lines(schemas, header, Direction::Response, &lines);
            findings.warnings.extend(outcome.warnings(&subject));
            if let Some(fault) = outcome.faults.first() {
                let part = if fault.pointer.is_empty() { "" } else { "a part of " };
                findings.violate(ContractRule::Header, format!("{part}{subject} {}", fault.predicate));
            }
        }
    }
}

/// Checks the lines of a header, or the values of another parameter. They are text, and so conform if any way of
/// reading them does. Otherwise the likeliest reading is reported.
pub fn check_lines(
    schemas: &Arc<CompiledSchemas>,
    parameter: &Parameter,
    direction: Direction,
    lines: &[&str],
) -> Outcome {
    let Some(place) = &parameter.schema else { return Outcome::default() };
    let schema = Schema::at(&schemas.description, Some(place));
    // A response sets several cookies, of which a description shows only one.
    let is_cookie = parameter.name.eq_ignore_ascii_case("set-cookie");
    if lines.len() > 1 && !matches!(schema.kind(), "array" | "object") && !is_cookie {
        let outcomes = lines.iter().map(|line| check_lines(schemas, parameter, direction, &[line]));
        return outcomes.min_by_key(|outcome| outcome.faults.is_empty()).unwrap_or_default();
    }
    let separator = if let Style::Joined(separator) = parameter.style { separator } else { "," };
    let items = || lines.iter().flat_map(|line| line.split(separator)).map(str::trim).filter(|item| !item.is_empty());
    let mut readings = Vec::new();
    let readers: [fn(&str) -> Value; 2] = [typed, |text| text.into()];
    for read in readers {
        match schema.kind() {
            "array" => readings.push(items().map(read).collect()),
            "object" => readings.push(object(&Vec::from_iter(items()), read)),
            _ => {}
        }
        readings.extend(lines.iter().copied().map(read));
    }
    if schema.kind() == "string" {
        readings.reverse();
    }
    let mut first = None;
    for reading in &readings {
        let outcome = check_value(schemas, place, direction, reading);
        if outcome.faults.is_empty() {
            return outcome;
        }
        first.get_or_insert(outcome);
    }
    first.unwrap_or_default()
}

/// Reads text as JSON, such as a number or a boolean, if it is that.
pub fn typed(text: &str) -> Value {
    match serde_json::from_str(text) {
        Ok(Value::String(_)) | Err(_) => text.into(),
        Ok(value) => value,
    }
}

/// Reads `a=1,b=2` or `a,1,b,2`.
fn object(items: &[&str], read: fn(&str) -> Value) -> Value {
    let exploded: Option<Vec<_>> = items.iter().map(|item| item.split_once('=')).collect();
    let pairs = exploded.unwrap_or_else(|| items.as_chunks().0.iter().map(|[name, value]| (*name, *value)).collect());
    pairs.into_iter().map(|(name, value)| (name, read(value))).collect()
}
