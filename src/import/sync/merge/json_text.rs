//! Parses the JSON of a saved body, which may hold comments and placeholders, and keeps the place of each value.

use std::ops::Range;

use serde_json::Value;

use crate::model::limits::{JSON_VALUES, NESTING};
use crate::openapi::Pointer;
use crate::variables::placeholders;

pub struct JsonNode {
    pub span: Range<usize>,
    pub content: Content,
    pub has_comment: bool,
}

pub enum Content {
    Object(Vec<JsonMember>),
    List(Vec<JsonNode>),
    Scalar(Value),
    /// This is a placeholder outside quotes, which can stand for any value.
    Placeholder,
}

pub struct JsonMember {
    pub key: String,
    /// This is the offset of the key's opening quote.
    pub start: usize,
    pub value: JsonNode,
    /// This is the offset of the comma after the value.
    pub comma: Option<usize>,
}

/// Returns `None` if the text is not JSON, or if a placeholder stands for more than a value.
pub fn parse(text: &str) -> Option<JsonNode> {
    let mut parser = Parser { text, at: 0, values: 0, comments: 0 };
    let node = parser.value(0)?;
    parser.skip_blanks();
    if parser.at == text.len() { Some(node) } else { None }
}

impl JsonNode {
    /// A placeholder outside quotes becomes null.
    pub fn to_value(&self) -> Value {
        match &self.content {
            Content::Object(members) => members.iter().map(|member| (&member.key, member.value.to_value())).collect(),
            Content::List(items) => items.iter().map(Self::to_value).collect(),
            Content::Scalar(value) => value.clone(),
            Content::Placeholder => Value::Null,
        }
    }

    pub fn equals(&self, other: &Value) -> bool {
        match (&self.content, other) {
            (Content::Object(members), Value::Object(fields)) => {
                let is_same =
                    |member: &JsonMember| fields.get(&member.key).is_some_and(|field| member.value.equals(field));
                members.len() == fields.len() && members.iter().all(is_same)
            }
            (Content::List(items), Value::Array(others)) => {
                items.len() == others.len() && items.iter().zip(others).all(|(item, other)| item.equals(other))
            }
            (Content::Scalar(value), _) => value == other,
            _ => false,
        }
    }

    /// Returns whether the value is known only once a run has filled in its variables.
    pub fn is_variable(&self) -> bool {
        match &self.content {
            Content::Placeholder => true,
            Content::Scalar(Value::String(text)) => placeholders(text).next().is_some(),
            _ => false,
        }
    }

    pub fn member(&self, key: &str) -> Option<&JsonMember> {
        match &self.content {
            Content::Object(members) => members.iter().rfind(|member| member.key == key),
            _ => None,
        }
    }

    /// Follows a JSON Pointer as far as it leads. Returns the value there, and the offset of its key if it has one.
    pub fn nearest(&self, pointer: &Pointer) -> (&Self, usize) {
        let mut found = (self, self.span.start);
        for key in pointer.keys() {
            let inner = match &found.0.content {
                Content::List(items) => {
                    key.parse().ok().and_then(|at: usize| items.get(at)).map(|item| (item, item.span.start))
                }
                _ => found.0.member(&key).map(|member| (&member.value, member.start)),
            };
            let Some(inner) = inner else { break };
            found = inner;
        }
        found
    }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    values: usize,
    comments: usize,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Skips whitespace and comments.
    fn skip_blanks(&mut self) {
        loop {
            self.at = self.text.len() - self.rest().trim_start().len();
            let end = match self.rest().get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => return,
            };
            self.comments += 1;
            self.at = self.text.len() - self.rest()[2..].split_once(end).map_or(0, |(_, after)| after.len());
        }
    }

    /// Takes `symbol` if it comes next, and returns its offset.
    fn take(&mut self, symbol: char) -> Option<usize> {
        self.skip_blanks();
        if !self.rest().starts_with(symbol) {
            return None;
        }
        self.at += 1;
        Some(self.at - 1)
    }

    fn value(&mut self, depth: usize) -> Option<JsonNode> {
        self.skip_blanks();
        self.values += 1;
        if depth >= NESTING || self.values > JSON_VALUES {
            return None;
        }
        let (start, comments) = (self.at, self.comments);
        let content = if self.rest().starts_with('"') {
            Content::Scalar(self.string()?.into())
        } else if !self.rest().starts_with("{{") && self.take('{').is_some() {
            Content::Object(self.members(depth)?)
        } else if self.take('[').is_some() {
            Content::List(self.items(depth)?)
        } else {
            self.word()?
        };
        Some(JsonNode { span: start..self.at, content, has_comment: self.comments > comments })
    }

    fn members(&mut self, depth: usize) -> Option<Vec<JsonMember>> {
        let mut members = Vec::<JsonMember>::new();
        while self.take('}').is_none() {
            if members.last().is_some_and(|last| last.comma.is_none()) {
                return None;
            }
            let (start, key) = (self.at, self.string()?);
            self.take(':')?;
            members.push(JsonMember { key, start, value: self.value(depth + 1)?, comma: self.take(',') });
        }
        Some(members)
    }

    fn items(&mut self, depth: usize) -> Option<Vec<JsonNode>> {
        let (mut items, mut may_go_on) = (Vec::new(), true);
        while self.take(']').is_none() {
            if !may_go_on {
                return None;
            }
            items.push(self.value(depth + 1)?);
            may_go_on = self.take(',').is_some();
        }
        Some(items)
    }

    fn string(&mut self) -> Option<String> {
        let mut strings = serde_json::Deserializer::from_str(self.rest()).into_iter();
        let text = strings.next()?.ok()?;
        self.at += strings.byte_offset();
        Some(text)
    }

    /// Reads a number, a boolean or null, any part of which may be a placeholder.
    fn word(&mut self) -> Option<Content> {
        let (start, mut has_placeholder) = (self.at, false);
        loop {
            let is_part = |letter: char| letter.is_ascii_alphanumeric() || "+-.".contains(letter);
            self.at = self.text.len() - self.rest().trim_start_matches(is_part).len();
            if !self.rest().starts_with("{{") {
                break;
            }
            self.at += placeholders(self.rest()).next().filter(|found| found.span.start == 0)?.span.end;
            has_placeholder = true;
        }
        if has_placeholder {
            return Some(Content::Placeholder);
        }
        serde_json::from_str(&self.text[start..self.at]).ok().map(Content::Scalar)
    }
}
