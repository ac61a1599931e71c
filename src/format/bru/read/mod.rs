//! A syntax tree to the model.

mod auth;
mod body;
mod environment;
mod example;
mod request;
mod root;
mod rows;

pub use environment::environment;
pub use request::request;
pub use root::root;

use super::tree::{Block, Content, Pair, Value};
use crate::error::suggestion;
use crate::model::{Field, Lines, Note, Parsed, ScriptSlot, Scripts, Vars};

/// What reading finds out beside the value.
#[derive(Default)]
struct Findings {
    lines: Lines,
    notes: Vec<Note>,
}

impl Findings {
    fn about<T>(self, value: T) -> Parsed<T> {
        Parsed { value, lines: self.lines, notes: self.notes }
    }

    fn note(&mut self, line: u32, message: impl FnOnce() -> String) {
        const MOST_NOTES: usize = 100;
        if self.notes.len() < MOST_NOTES {
            self.notes.push(Note { line, message: message() });
        }
    }

    /// Notes that `word` is none of `known`, so it has no effect.
    fn unknown(&mut self, line: u32, word: &str, what: &str, known: &[&str]) {
        self.note(line, || {
            format!("`{word:.80}` is not {what}, so it has no effect; {}", suggestion(word, known).unwrap_or_default())
        });
    }

    /// A key behind `~` was turned off on purpose.
    fn check_keys(&mut self, block: &Block, known: &[&str]) {
        for pair in block.pairs().iter().filter(|pair| !known.contains(&&*pair.key) && !pair.key.starts_with('~')) {
            self.unknown(pair.line, &pair.key, &format!("a key of `{}`", block.name), known);
        }
    }

    /// In Bruno, the closing brace of an empty text block is taken for its first line.
    fn check_text(&mut self, block: &Block) {
        if matches!(block.content, Content::Text { raw, .. } if raw.starts_with('}')) {
            self.note(block.line, || {
                format!("the empty `{}` block swallows the next one, which has no effect; remove it", block.name)
            });
        }
    }

    fn list(&mut self, pair: &Pair) -> Vec<String> {
        if !matches!(pair.value, Value::List(_) | Value::Line("" | "[]")) {
            self.note(pair.line, || {
                format!(
                    "`{}` is not a list, so it has no effect; put `[`, each item and `]` on their own lines",
                    pair.key
                )
            });
        }
        pair.value.list()
    }

    /// Adds a block's rows to a list, and records their lines.
    fn rows<T>(&mut self, block: &Block, list: &mut Vec<T>, field: fn(usize) -> Field, row: impl Fn(&Pair) -> T) {
        list.reserve(block.pairs().len());
        for pair in block.pairs() {
            self.lines.record(field(list.len()), pair.line);
            list.push(row(pair));
        }
    }

    fn variables(&mut self, block: &Block, vars: &mut Vars) {
        match block.name {
            "vars:pre-request" => self.rows(block, &mut vars.req, Field::Variable, rows::typed_variable),
            _ => self.rows(block, &mut vars.res, Field::PostResponseVariable, rows::variable),
        }
    }

    fn script(&mut self, block: &Block, scripts: &mut Scripts, tests: &mut String) {
        let (slot, text) = match block.name {
            "script:pre-request" => (ScriptSlot::PreRequest, &mut scripts.req),
            "script:post-response" => (ScriptSlot::PostResponse, &mut scripts.res),
            "script:grpc:before-call-start" => (ScriptSlot::BeforeCallStart, &mut scripts.before_call_start),
            "script:grpc:before-message-send" => (ScriptSlot::BeforeMessageSend, &mut scripts.before_message_send),
            "script:grpc:after-message-receive" => {
                (ScriptSlot::AfterMessageReceive, &mut scripts.after_message_receive)
            }
            "script:grpc:after-call-end" => (ScriptSlot::AfterCallEnd, &mut scripts.after_call_end),
            _ => (ScriptSlot::Tests, tests),
        };
        if !text.is_empty() {
            self.note(block.line, || format!("this `{}` block replaces the one above, which never runs", block.name));
        }
        *text = block.text();
        self.lines.record(Field::Script(slot), block.content_line());
    }
}

/// The part of a block's name before its first colon.
fn family<'a>(block: &Block<'a>) -> &'a str {
    block.name.split_once(':').map_or(block.name, |(family, _)| family)
}

/// A mode by the word that a definition has for it. The modes keep a word that they do not know.
fn mode<T: serde::de::DeserializeOwned + Default>(word: &str) -> T {
    T::deserialize(serde::de::value::StrDeserializer::<serde::de::value::Error>::new(word)).unwrap_or_default()
}
