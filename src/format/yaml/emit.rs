//! Writes values as YAML.

use serde_json::Value;

use super::scalar::{self, Room};
use super::{Kind, Node, Style, scan};

/// A file with no keys is still a map.
pub const EMPTY_FILE: &str = "{}\n";

/// The habits of one kind of file.
pub struct Dialect {
    /// The keys at the top that have a blank line before them.
    pub spaced_keys: &'static [&'static str],
    pub quotes_all_text: bool,
    /// What follows the colon of a list with no items.
    pub empty_list: &'static str,
}

/// A new file.
pub fn emit(document: &Value, dialect: &Dialect) -> String {
    let layout = Layout::new(dialect);
    let mut text = String::new();
    for (key, value) in fields(document) {
        let follows_blank = text.lines().next_back().is_none_or(|line| line.trim().is_empty());
        let gap = if dialect.spaced_keys.contains(&key) && !follows_blank { "\n" } else { "" };
        text.extend([gap, &layout.pair(key, value, 0), "\n"]);
    }
    if text.is_empty() { EMPTY_FILE.into() } else { text }
}

/// The fields of an object that are written.
pub fn fields(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let all = value.as_object().into_iter().flatten();
    all.filter(|(_, field)| !field.is_null()).map(|(key, field)| (key.as_str(), field))
}

/// None for anything but an array.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Which text may take several lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blocks {
    All,
    /// Only a block that leaves the blank lines after it alone, and nothing in quotes.
    Closed,
    None,
}

/// How values are laid out. Each piece starts at its column, with no indentation, and has no last line break.
#[derive(Clone, Copy)]
pub struct Layout<'d> {
    pub dialect: &'d Dialect,
    pub step: usize,
    pub quotes: Style,
    pub blocks: Blocks,
    /// How far a list's dashes stand from its key.
    list_step: usize,
}

impl<'d> Layout<'d> {
    fn new(dialect: &'d Dialect) -> Self {
        let quotes = if dialect.quotes_all_text { Style::DoubleQuoted } else { Style::Plain };
        Self { dialect, step: 2, quotes, blocks: Blocks::All, list_step: 2 }
    }

    /// The layout of an existing file, as its first nested map and its first list show it.
    pub fn of_file(text: &str, root: &Node, dialect: &'d Dialect) -> Self {
        let step = first_step(text, root, |kind| matches!(kind, Kind::Map(_))).unwrap_or(2).max(1);
        let list_step = first_step(text, root, |kind| matches!(kind, Kind::List(_))).unwrap_or(step);
        Self { step, list_step, blocks: Blocks::Closed, ..Self::new(dialect) }
    }

    pub fn pair(self, key: &str, value: &Value, column: usize) -> String {
        format!("{}:{}", scalar::on_one_line(key, Style::Plain, false), self.after_colon(value, column))
    }

    pub fn after_colon(self, value: &Value, column: usize) -> String {
        let deeper = column + if value.is_array() { self.list_step } else { self.step };
        match self.entries(value, deeper) {
            Some(entries) => format!("\n{}{entries}", " ".repeat(deeper)),
            None if value.is_array() => self.dialect.empty_list.to_owned(),
            None => format!(" {}", self.leaf(value, Room { column, step: self.step })),
        }
    }

    pub fn after_dash(self, value: &Value, column: usize) -> String {
        let room = Room { column, step: 2 };
        format!(" {}", self.entries(value, column + room.step).unwrap_or_else(|| self.leaf(value, room)))
    }

    /// None for a scalar, and for a list or map that is empty.
    fn entries(self, value: &Value, column: usize) -> Option<String> {
        let pairs = fields(value).map(|(key, field)| self.pair(key, field, column));
        let items = items(value).iter().map(|item| format!("-{}", self.after_dash(item, column)));
        let entries: Vec<_> = pairs.chain(items).collect();
        (!entries.is_empty()).then(|| entries.join(&format!("\n{}", " ".repeat(column))))
    }

    fn leaf(self, value: &Value, room: Room) -> String {
        let Value::String(text) = value else { return self.flow(value) };
        match (self.blocks, scalar::fits_block(text)) {
            (Blocks::All, true) => scalar::block(text, room),
            (Blocks::Closed, true) if !scalar::keeps_blanks(text) => scalar::block(text, room),
            (Blocks::All, false) if text.contains('\n') => scalar::double_quoted(text, Some(room)),
            _ => scalar::on_one_line(text, self.quotes, false),
        }
    }

    /// On one line, fit to stand between brackets.
    pub fn flow(self, value: &Value) -> String {
        match value {
            Value::String(text) => scalar::on_one_line(text, self.quotes, true),
            Value::Array(items) => {
                format!("[{}]", items.iter().map(|item| self.flow(item)).collect::<Vec<_>>().join(", "))
            }
            Value::Object(_) => {
                let pairs: Vec<_> = fields(value).map(|(key, field)| self.flow_pair(key, field)).collect();
                format!("{{{}}}", pairs.join(", "))
            }
            _ => value.to_string(),
        }
    }

    pub fn flow_pair(self, key: &str, value: &Value) -> String {
        format!("{}: {}", scalar::on_one_line(key, Style::Plain, true), self.flow(value))
    }
}

/// How much deeper than its key the first block of a kind stands.
fn first_step(text: &str, node: &Node, is_kind: fn(&Kind) -> bool) -> Option<usize> {
    let column = |at| scan::line_before(text, at).len();
    let mut blocks = node.entries().iter().filter(|entry| !entry.value.is_flow() && !entry.value.is_alias());
    blocks.find_map(|entry| match entry.value.entries().first() {
        Some(first) if entry.key.is_some() && is_kind(&entry.value.kind) => {
            column(first.start).checked_sub(column(entry.start))
        }
        _ => first_step(text, &entry.value, is_kind),
    })
}
