//! Users' text as keys, values and annotations.
//!
//! Text that would break out of its place is never written. A stand-in is, so that the file still
//! parses, and reading it back finds the one field that the format cannot hold.

use crate::format::bru::text::{FENCE, indent, is_list_item, trim};
use crate::model::{Annotation, DataType};

const STAND_IN: &str = "_";
const BREAKS: [char; 2] = ['\n', '\r'];

fn or_stand_in(text: &str, is_safe: bool) -> String {
    if is_safe { text } else { STAND_IN }.to_owned()
}

/// A value that stays on its line.
pub fn line(text: &str) -> String {
    let text = if text.contains(BREAKS) { trim(text) } else { text };
    or_stand_in(text, !text.contains(BREAKS) && !trim(text).starts_with(FENCE))
}

pub fn value(text: &str) -> String {
    if text.contains(BREAKS) { fenced(text) } else { line(text) }
}

pub fn fenced(text: &str) -> String {
    or_stand_in(&fence(text), !text.contains(FENCE))
}

fn fence(text: &str) -> String {
    let lines = if text.is_empty() { "  ".to_owned() } else { indent(text, "    ") };
    format!("{FENCE}\n{lines}\n  {FENCE}")
}

/// Bruno closes a URL of several lines at the start of a line.
pub fn url(text: &str) -> String {
    value(text).replace("\n  '''", "\n'''")
}

/// In an environment, a fence counts only where it ends the first line or starts a later one.
pub fn environment_value(text: &str) -> String {
    if text.contains(BREAKS) {
        or_stand_in(&fence(text), !text.split(BREAKS).any(|line| line.trim_start().starts_with(FENCE)))
    } else {
        or_stand_in(text, !trim(text).ends_with(FENCE))
    }
}

pub fn list(items: &[String]) -> String {
    let lines = items.iter().map(|item| format!("    {}\n", or_stand_in(trim(item), is_list_item(trim(item)))));
    format!("[\n{}  ]", lines.collect::<String>())
}

/// Such a key would be taken for an annotation with an argument.
fn opens_annotation(key: &str) -> bool {
    key.starts_with('@') && key.contains('(')
}

fn key_without(key: &str, forbidden: &[char]) -> String {
    or_stand_in(key, !key.contains(forbidden) && !key.contains(BREAKS) && !opens_annotation(key))
}

/// Where Bruno writes no quotes. Its app would break a quoted key there on the next save.
pub fn bare_key(key: &str) -> String {
    or_stand_in(&key_without(key, &[' ', '\t', ':']), !key.starts_with('"'))
}

pub fn quotable_key(key: &str) -> String {
    if key.contains([' ', '\t', ':', '"', '{', '}']) || opens_annotation(key) {
        or_stand_in(&format!("\"{}\"", key.replace('"', "\\\"")), !key.contains(BREAKS) && !key.ends_with('\\'))
    } else {
        key_without(key, &[])
    }
}

pub fn assertion_key(key: &str) -> String {
    key_without(key, &[':'])
}

pub fn secret_name(name: &str) -> String {
    or_stand_in(&key_without(name, &[' ', '\t', '[', ']', ',']), !name.is_empty() && !name.starts_with('@'))
}

/// An entry of `extends [ … ]`.
pub fn environment_name(name: &str) -> String {
    if name.contains(['[', ']', ',']) || name.starts_with('@') { double_quoted(name) } else { name.to_owned() }
}

/// The lines before a pair: its type, its description, then the others.
pub fn annotations(data_type: Option<DataType>, description: Option<&str>, others: &[Annotation]) -> String {
    let data_type = data_type.map(|data_type| match data_type {
        DataType::Number => "@number\n".to_owned(),
        DataType::Boolean => "@boolean\n".to_owned(),
        DataType::Object => "@object\n".to_owned(),
    });
    let (described, others): (Vec<_>, Vec<_>) = others.iter().partition(|other| other.name == "description");
    let description = description.or_else(|| described.first()?.value.as_deref()).filter(|text| !text.is_empty());
    let description = description.map(|text| match text.contains('\n') {
        true => annotation("description", Some(&text.replace(r"\'", r"\\'").replace(FENCE, r"\'\'\'"))),
        false => annotation("description", Some(text)),
    });
    let others = others.iter().map(|other| annotation(&other.name, other.value.as_deref()));
    data_type.into_iter().chain(description).chain(others).collect()
}

fn annotation(name: &str, argument: Option<&str>) -> String {
    let name = or_stand_in(name, !name.is_empty() && !name.contains(['(', ')', ' ', '\t', '\r', '\n', ':']));
    let argument = match argument {
        None => return format!("@{name}\n"),
        Some(text) if text.contains('\n') && !text.contains(FENCE) => {
            format!("{FENCE}\n{}\n{FENCE}", indent(text, "  "))
        }
        Some(text) if text.contains(['\'', '\n', '\r']) => double_quoted(text),
        Some(text) => format!("'{text}'"),
    };
    format!("@{name}({argument})\n")
}

fn double_quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\r', r"\r"))
}
