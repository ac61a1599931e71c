//! A row of one of the model's tables as a pair.

use super::spell;
use crate::format::bru::outline::Item;
use crate::format::text::variable_text;
use crate::model::{Annotation, BodyFile, DataType, Entry, Param, ParamKind, Part, PartKind, PartValue, Variable};

pub fn marked(enabled: bool, key: String) -> String {
    if enabled { key } else { format!("~{key}") }
}

/// `key` spells its name, since each block has its own rules for that.
pub fn entry(entry: &Entry, key: fn(&str) -> String) -> Item {
    Item {
        annotations: spell::annotations(None, entry.description.as_deref(), &entry.annotations),
        key: marked(entry.enabled, key(&entry.name)),
        value: spell::value(&entry.value),
    }
}

/// One with no kind is a query param.
pub fn params(params: &[Param], kind: ParamKind, key: fn(&str) -> String) -> impl Iterator<Item = Item> {
    params.iter().filter(move |param| param.kind.unwrap_or(ParamKind::Query) == kind).map(move |param| Item {
        annotations: spell::annotations(None, param.description.as_deref(), &param.annotations),
        key: marked(param.enabled, key(&param.name)),
        value: spell::value(&param.value),
    })
}

pub fn variable(variable: &Variable, data_type: Option<DataType>) -> Item {
    let local = if variable.local { "@" } else { "" };
    Item {
        annotations: variable_annotations(data_type, variable.description.as_deref(), &variable.annotations),
        key: marked(variable.enabled, spell::bare_key(&format!("{local}{}", variable.name))),
        value: spell::value(&variable_text(&variable.value)),
    }
}

/// A type among the other annotations would overrule `data_type`.
pub fn variable_annotations(data_type: Option<DataType>, description: Option<&str>, others: &[Annotation]) -> String {
    let is_type = |name: &str| matches!(name, "string" | "number" | "boolean" | "object");
    let others: Vec<_> = others.iter().filter(|other| !is_type(&other.name)).cloned().collect();
    spell::annotations(data_type, description, &others)
}

pub fn part(part: &Part) -> Item {
    let value = match (&part.value, part.kind) {
        (PartValue::Text(text), PartKind::Text) => spell::value(text),
        (PartValue::Text(path), PartKind::File) => file_reference(path),
        (PartValue::Paths(paths), _) => file_reference(&paths.join("|")),
    };
    Item {
        annotations: spell::annotations(None, part.description.as_deref(), &part.annotations),
        key: marked(part.enabled, spell::quotable_key(&part.name)),
        value: with_content_type(value, part.content_type.as_deref().unwrap_or_default()),
    }
}

pub fn file(file: &BodyFile) -> Item {
    Item {
        annotations: spell::annotations(None, file.description.as_deref(), &file.annotations),
        key: marked(file.selected, "file".to_owned()),
        value: with_content_type(file_reference(&file.file_path), &file.content_type),
    }
}

pub fn file_reference(path: &str) -> String {
    format!("@file({})", spell::line(path))
}

fn with_content_type(value: String, content_type: &str) -> String {
    // After a closing fence, the first `)` ends the annotation.
    let content_type = if value.contains('\n') { &content_type.replace(')', "") } else { content_type };
    if content_type.is_empty() { value } else { format!("{value} @contentType({})", spell::line(content_type)) }
}
