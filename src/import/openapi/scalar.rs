//! Makes a sample string, number or boolean that satisfies a schema's format and bounds.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::Value;

use crate::model::json::number_from;
use crate::openapi::Schema;

const MAX_CHARS: usize = 4096;
const PATTERN_BYTES: usize = 1024;

pub fn sample(schema: &Schema) -> Value {
    match schema.kind() {
        "integer" | "number" => number(schema),
        "boolean" => true.into(),
        "null" => Value::Null,
        _ => text(schema).into(),
    }
}

/// Returns a value other than `first` for the item at `index` of a list whose items must be unique.
pub fn varied(first: Value, schema: &Schema, index: u64) -> Value {
    let listed = usize::try_from(index).ok().and_then(|index| schema.get("enum").get(index));
    match (listed, first.as_u64(), first.as_str()) {
        (Some(listed), ..) => listed.clone(),
        (_, Some(number), _) => number.saturating_add(index).into(),
        (.., Some(text)) => format!("{text}{index}").into(),
        _ => first,
    }
}

/// Returns the allowed number that is nearest to 1.
fn number(schema: &Schema) -> Value {
    let multiple = schema.get("multipleOf").as_f64().filter(|step| *step > 0.0);
    let step = multiple.unwrap_or(1.0);
    // Before OpenAPI 3.1, the exclusive keyword is a boolean that modifies the inclusive one.
    let bound = |inclusive, exclusive| match schema.get(exclusive).as_f64() {
        Some(limit) => Some((limit, true)),
        None => Some((schema.get(inclusive).as_f64()?, schema.get(exclusive) == true)),
    };
    let (low, high) = (bound("minimum", "exclusiveMinimum"), bound("maximum", "exclusiveMaximum"));
    let least = low.map_or(f64::MIN, |(limit, open)| if open { (limit / step).floor() + 1.0 } else { limit / step });
    let most = high.map_or(f64::MAX, |(limit, open)| if open { (limit / step).ceil() - 1.0 } else { limit / step });
    let value = match (low, high) {
        (Some((low, _)), Some((high, _))) if least.ceil() > most.floor() => low.midpoint(high),
        _ => (1.0 / step).ceil().max(least.ceil()).min(most.floor()) * step,
    };
    number_from(&format!("{value:.12}")).map_or(1.into(), Value::Number)
}

fn text(schema: &Schema) -> String {
    let length = |key| schema.get(key).as_u64().and_then(|length| usize::try_from(length).ok());
    let least = length("minLength").unwrap_or(0).min(MAX_CHARS);
    let formatted = match schema.text("format") {
        "date" => "2024-01-15",
        "date-time" => "2024-01-15T09:30:00Z",
        "time" => "09:30:00Z",
        "duration" => "P1D",
        "email" | "idn-email" => "user@example.com",
        "uuid" => "3f2b8c1e-5d4a-4b6f-9c7e-1a2b3c4d5e6f",
        "uri" | "url" | "iri" | "uri-reference" => "https://example.com/",
        "hostname" | "idn-hostname" => "example.com",
        "ipv4" => "192.0.2.1",
        "ipv6" => "2001:db8::1",
        "byte" | "base64" => "c3RyaW5n",
        "int32" | "int64" | "decimal" => "1",
        _ => {
            let plain = || {
                format!("{:x<least$.most$}", "string", most = length("maxLength").unwrap_or(MAX_CHARS).min(MAX_CHARS))
            };
            return matching(schema.text("pattern"), least).unwrap_or_else(plain);
        }
    };
    formatted.to_owned()
}

/// Returns a short text that matches `pattern`, with at least `least` characters if the pattern allows that.
fn matching(pattern: &str, least: usize) -> Option<String> {
    if pattern.is_empty() || pattern.len() > PATTERN_BYTES {
        return None;
    }
    let tree = ParserBuilder::new().unicode(false).utf8(false).build().parse(pattern).ok()?;
    let shortest = tree.properties().minimum_len().filter(|length| *length <= MAX_CHARS)?;
    let mut bytes = Vec::new();
    generate(&tree, &mut least.max(1).saturating_sub(shortest), &mut bytes);
    String::from_utf8(bytes).ok().filter(|text| !text.is_empty())
}

/// Appends text that matches `tree`. `missing` is the number of characters still wanted beyond the minimum.
fn generate(tree: &Hir, missing: &mut usize, bytes: &mut Vec<u8>) {
    match tree.kind() {
        HirKind::Literal(literal) => bytes.extend(&literal.0),
        HirKind::Class(Class::Bytes(class)) => {
            let holds = |byte: &u8| class.iter().any(|range| (range.start()..=range.end()).contains(byte));
            bytes.extend(b"a1A".iter().copied().chain(b'!'..=b'~').chain([b' ']).find(holds));
        }
        HirKind::Class(Class::Unicode(class)) => {
            bytes.extend(class.iter().take(1).flat_map(|range| range.start().to_string().into_bytes()));
        }
        HirKind::Repetition(repeated) => {
            let Some(each) = repeated.sub.properties().minimum_len().filter(|length| *length > 0) else { return };
            let most_extra = repeated.max.map_or(usize::MAX, |most| most.saturating_sub(repeated.min) as usize);
            let extra = missing.div_ceil(each).min(most_extra);
            *missing = missing.saturating_sub(extra * each);
            for _ in 0..repeated.min as usize + extra {
                generate(&repeated.sub, missing, bytes);
            }
        }
        HirKind::Capture(group) => generate(&group.sub, missing, bytes),
        HirKind::Concat(parts) => {
            for part in parts {
                generate(part, missing, bytes);
            }
        }
        HirKind::Alternation(choices) => {
            let shortest = choices.iter().min_by_key(|choice| choice.properties().minimum_len().unwrap_or(usize::MAX));
            if let Some(choice) = shortest {
                generate(choice, missing, bytes);
            }
        }
        HirKind::Empty | HirKind::Look(_) => {}
    }
}
