//! Interpolation: puts variables' values in place of placeholders.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::Value;

use super::layers::Author;
use super::placeholder::next_placeholder;
use super::{Layer, Scope, dynamic};
use crate::error::{Code, Error, Result};
use crate::model::json;
use crate::model::limits::INTERPOLATED_BYTES;

/// Fills texts from one scope, and keeps a [`Trace`] of what it met.
pub struct Filler<'a> {
    scope: &'a Scope,
    author: Author,
    /// Placeholders known to be the user's, though a script has had its hands on the text.
    vouched: HashSet<String>,
    /// By how much the texts have grown, together: a value may hold any number of them.
    growth: usize,
    pub trace: Trace,
}

#[derive(Debug, Default)]
pub struct Trace {
    /// Left as written: unknown, or part of a cycle.
    pub unresolved: IndexSet<String>,
    /// Left as written because a server sent them.
    pub foreign: IndexSet<String>,
    /// Kept only where it is `Some` to begin with.
    pub used: Option<IndexMap<String, Usage>>,
}

#[derive(Debug, Serialize)]
pub struct Usage {
    pub value: Value,
    pub source: Layer,
}

/// A text that is being copied to the output: the one asked for, or a variable's value inside it.
struct Frame<'t> {
    text: Cow<'t, str>,
    read: usize,
    author: Author,
    /// The variable that this is the value of, and where in the output it began.
    variable: Option<(String, usize)>,
}

/// Where a variable's value stands in the output; `None` while it is still being written.
type Written = HashMap<String, Option<Range<usize>>>;

impl<'a> Filler<'a> {
    pub(super) fn new(scope: &'a Scope, author: Author) -> Self {
        Self { scope, author, vouched: HashSet::new(), growth: 0, trace: Trace::default() }
    }

    /// For texts that a script may have changed. `original` names the placeholders that they had before.
    pub fn after_script(self, original: HashSet<String>) -> Self {
        Self { author: Author::Script, vouched: original, ..self }
    }

    pub fn fill(&mut self, text: &mut String) -> Result<()> {
        self.fill_in_place(text, false)
    }

    /// As [`Self::fill`], but dynamic values are escaped for a JSON string. Variables never are.
    pub fn fill_json(&mut self, text: &mut String) -> Result<()> {
        self.fill_in_place(text, true)
    }

    /// Fills every text inside a value.
    pub fn fill_value(&mut self, value: &mut Value) -> Result<()> {
        json::rewrite_texts(value, &mut |text| self.expand(text, false))
    }

    fn fill_in_place(&mut self, text: &mut String, escape_dynamic: bool) -> Result<()> {
        if let Some(filled) = self.expand(text, escape_dynamic)? {
            *text = filled;
        }
        Ok(())
    }

    /// Uses a stack of its own, because values nest to any depth. A variable that is met again is
    /// copied from the output, so values that double cost no more than their result.
    fn expand(&mut self, text: &str, escape_dynamic: bool) -> Result<Option<String>> {
        if !text.contains("{{") {
            return Ok(None);
        }
        let mut output = String::with_capacity(text.len());
        let mut written = Written::new();
        let mut frames = vec![Frame { text: text.into(), read: 0, author: self.author, variable: None }];
        while let Some(frame) = frames.last_mut() {
            let Some(found) = next_placeholder(&frame.text, frame.read) else {
                append(&mut output, &frame.text[frame.read..])?;
                if let Some((name, start)) = frame.variable.take() {
                    written.insert(name, Some(start..output.len()));
                }
                frames.pop();
                continue;
            };
            let (name, as_written) = (found.name, &frame.text[found.span.clone()]);
            append(&mut output, &frame.text[frame.read..found.span.start])?;
            frame.read = found.span.end;

            if self.is_foreign(name, frame) {
                self.trace.foreign.insert(name.to_owned());
                append(&mut output, as_written)?;
            } else if let Some(made) = dynamic::generate(name) {
                self.note_use(name, &made.as_str().into(), Layer::Dynamic);
                append(&mut output, &if escape_dynamic { json_escaped(made) } else { made })?;
            } else if let Some(Some(span)) = written.get(name) {
                check_size(output.len() + span.len())?;
                output.extend_from_within(span.clone());
            } else if let Some(found) = self.scope.look_up(name).filter(|_| !written.contains_key(name)) {
                self.note_use(name, &found.value, found.layer);
                written.insert(name.to_owned(), None);
                let variable = Some((name.to_owned(), output.len()));
                let text = match found.value {
                    Value::String(text) => text,
                    other => other.to_string(),
                };
                frames.push(Frame { text: text.into(), read: 0, author: found.author, variable });
            } else {
                self.trace.unresolved.insert(name.to_owned());
                append(&mut output, as_written)?;
            }
        }
        self.growth += output.len().saturating_sub(text.len());
        check_size(self.growth)?;
        Ok(Some(output))
    }

    fn is_foreign(&self, name: &str, within: &Frame<'_>) -> bool {
        match within.author {
            Author::User => false,
            Author::Script if within.variable.is_none() && self.vouched.contains(name) => false,
            Author::Script => self.scope.shared.memory().is_foreign(name),
            Author::Server => true,
        }
    }

    fn note_use(&mut self, name: &str, value: &Value, source: Layer) {
        if let Some(used) = &mut self.trace.used {
            used.entry(name.to_owned()).or_insert_with(|| Usage { value: value.clone(), source });
        }
    }
}

fn append(output: &mut String, text: &str) -> Result<()> {
    check_size(output.len() + text.len())?;
    output.push_str(text);
    Ok(())
}

fn check_size(bytes: usize) -> Result<()> {
    if bytes <= INTERPOLATED_BYTES {
        return Ok(());
    }
    let message = format!("with its variables filled, a value would pass {} MiB", INTERPOLATED_BYTES >> 20);
    Err(Error::new(Code::TooLarge, message).hint("look for variables that each hold another one several times"))
}

fn json_escaped(text: String) -> String {
    let quoted = Value::String(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}
