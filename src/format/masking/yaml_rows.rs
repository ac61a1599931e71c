//! Finds the variables in the text of a YAML environment.

use std::ops::Range;

use super::spans::{self, Line, Row};
use crate::format::yaml::{self, Kind, Node};

/// The keys of a variable that never hold its value.
const OTHER_KEYS: [&str; 5] = ["name", "secret", "type", "disabled", "description"];
const TOP_LEVEL_KEYS: [&str; 5] = ["name", "color", "extends", "variables", "externalSecrets"];
const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

pub fn find(text: &str) -> Vec<Row> {
    let Ok(documents) = yaml::parse_all(text) else { return guess(text) };
    let bom_bytes = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
    let mut rows = Vec::new();
    for document in &documents {
        collect(document, &document.anchors(), &mut rows);
    }
    for value in rows.iter_mut().filter_map(|row| row.value.as_mut()) {
        *value = value.start + bom_bytes..value.end + bom_bytes;
    }
    rows
}

/// Looks at every depth, because a variable in the wrong place has no effect but still shows its value.
fn collect(node: &Node, anchors: &yaml::Anchors, rows: &mut Vec<Row>) {
    let (flag, value) = (node.at(&["secret"]), node.at(&["value"]));
    let is_secret = flag.is_some_and(|flag| matches!(flag.kind, Kind::Scalar(..)) && flag.boolean() != Some(false));
    if is_secret || value.is_some() {
        rows.push(Row {
            name: node.get("name").and_then(Node::text).unwrap_or_default().to_owned(),
            is_secret,
            value: value.filter(|value| value.text() != Some("")).map(|value| value.source(anchors)),
        });
    }
    for entry in node.entries().iter().filter(|entry| entry.key() != Some("value")) {
        collect(&entry.value, anchors, rows);
    }
}

/// Reads text that does not parse line by line. Where the damage leaves a doubt, a value counts as secret.
fn guess(text: &str) -> Vec<Row> {
    let (mut rows, mut item) = (Vec::new(), Item::default());
    for mut line in spans::lines(text) {
        let is_conflict_marker = CONFLICT_MARKERS.iter().any(|marker| line.text.starts_with(marker));
        if is_conflict_marker || item.continue_value(line) || line.text.starts_with('#') {
            continue;
        }
        if let Some(rest) = line.text.strip_prefix('-').filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t']))
        {
            // A stray dash may have parted a secret's flag from its name and value.
            if !item.is_secret || !item.names.is_empty() {
                std::mem::take(&mut item).finish(&mut rows);
            }
            let text = rest.trim_start();
            line = Line { text, column: line.column + line.text.len() - text.len(), ..line };
        }
        match key_of(line) {
            Some((key, rest)) if line.column == 0 && TOP_LEVEL_KEYS.contains(&key) && !rest.contains("value") => {
                std::mem::take(&mut item).finish(&mut rows);
            }
            _ => item.add(line),
        }
    }
    item.finish(&mut rows);
    rows
}

/// The lines from one dash of a list to the next. If a dash is missing, they hold several variables.
#[derive(Default)]
struct Item {
    names: Vec<String>,
    values: Vec<Range<usize>>,
    /// These lines have no known key, so any of them may be a value.
    unknown: Vec<Range<usize>>,
    is_secret: bool,
    open_value: Option<OpenValue>,
}

/// A `value` key whose text may go on in the lines that are indented further.
#[derive(Clone, Copy)]
struct OpenValue {
    column: usize,
    is_block: bool,
    has_begun: bool,
}

impl Item {
    fn add(&mut self, line: Line) {
        self.open_value = None;
        self.is_secret |= line.text.contains("secret: true");
        match key_of(line) {
            Some(("value", rest)) => {
                self.values.extend(line.span_of(rest));
                let (is_block, has_begun) = (rest.starts_with(['|', '>']), !rest.is_empty());
                self.open_value = Some(OpenValue { column: line.column, is_block, has_begun });
            }
            // Keys that have slipped onto one line can include the value.
            Some((key, rest)) if OTHER_KEYS.contains(&key) && !rest.contains("value:") && !rest.contains("value\"") => {
                self.is_secret |= key == "secret" && !rest.starts_with("false");
                if key == "name" {
                    self.names.push(rest.split(" #").next().unwrap_or(rest).trim_matches([' ', '"', '\'']).to_owned());
                }
            }
            pair => {
                self.is_secret |= may_have_flag(line);
                self.unknown.extend(line.span_of(pair.map_or(line.text, |(_, rest)| rest)));
            }
        }
    }

    /// Adds `line` to the value before it, and returns true, if it is a part of that value.
    fn continue_value(&mut self, line: Line) -> bool {
        let Some(open) = self.open_value.as_mut().filter(|open| line.column > open.column) else { return false };
        if !open.is_block && key_of(line).is_some_and(|(key, _)| matches!(key, "name" | "secret")) {
            return false;
        }
        match self.values.last_mut() {
            Some(value) if open.has_begun => value.end = line.end,
            _ => self.values.extend(line.span_of(line.text)),
        }
        open.has_begun = true;
        // A value that has lost its indentation seems to hold the variables after it.
        self.is_secret |= may_have_flag(line);
        true
    }

    fn finish(self, rows: &mut Vec<Row>) {
        let is_secret = self.is_secret || self.names.is_empty();
        let name_of = |index: usize| match &self.names[..] {
            [name] => name.clone(),
            names if names.len() == self.values.len() => names[index].clone(),
            _ => String::new(),
        };
        let row = |name, value| Row { name, is_secret, value };
        rows.extend(self.names.iter().map(|name| row(name.clone(), None)));
        rows.extend(self.values.iter().enumerate().map(|(index, value)| row(name_of(index), Some(value.clone()))));
        rows.extend(self.unknown.iter().map(|text| row(String::new(), Some(text.clone()))));
    }
}

fn may_have_flag(line: Line<'_>) -> bool {
    ["secret:", "secret ", "secret\"", "secret'"].iter().any(|flag| line.text.contains(flag))
}

/// Splits a line that begins with one word, a colon and a blank into that word and the rest.
fn key_of(line: Line<'_>) -> Option<(&str, &str)> {
    let (key, rest) = line.text.split_once(':')?;
    let key = key.trim_matches([' ', '"', '\'']);
    let is_key = key == "value" || rest.is_empty() || rest.starts_with([' ', '\t']);
    (is_key && key.chars().all(char::is_alphabetic)).then(|| (key, rest.trim_start()))
}
