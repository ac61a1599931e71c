//! YAML 1.2 as a tree that knows where each part stands in its text. Nothing here knows Bruno's keys.
//!
//! What is written is a JSON value, in which a null field stands for a key that is left out.

mod editor;
mod emit;
mod json;
mod pairing;
mod parse;
mod scalar;
mod scan;
mod splice;
mod stand_in;
#[cfg(test)]
pub mod tests;

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

pub use emit::{Dialect, emit, items};
pub use json::to_json;
pub use parse::{only_document, parse, parse_all};
pub use splice::splice;

#[derive(Clone, Debug)]
pub struct Node<'t> {
    pub kind: Kind<'t>,
    /// Where the value begins: for a block of text, the line after its `|`.
    pub line: u32,
    /// Without an anchor or tag before the value, or a comment or line break after it.
    span: Range<usize>,
    link: Link,
}

#[derive(Clone, Debug)]
pub enum Kind<'t> {
    /// The text as written, so `1.10` is not `1.1`.
    Scalar(Cow<'t, str>, Style),
    List(Entries<'t>),
    Map(Entries<'t>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// The only style that can be a number, a boolean or null.
    Plain,
    /// Plain, but text by its tag.
    Tagged,
    /// A bare `{{name}}`, which to YAML is a map inside a map, and which nobody means so.
    Template,
    SingleQuoted,
    DoubleQuoted,
    /// `|` or `>`. With `+`, it keeps the blank lines that follow it.
    Block {
        keeps_blanks: bool,
    },
}

/// Shared, so that an alias costs nothing until it is read.
#[derive(Clone, Debug)]
pub struct Entries<'t> {
    all: Rc<[Entry<'t>]>,
    is_flow: bool,
}

/// An item of a list, or a key and its value.
#[derive(Debug)]
pub struct Entry<'t> {
    key: Option<Box<Node<'t>>>,
    pub value: Node<'t>,
    /// The line of the key or the dash.
    pub line: u32,
    /// The offset of the key or the dash.
    start: usize,
}

/// An alias holds what its anchor holds, and has only its own span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Link {
    None,
    Anchor(usize),
    Alias(usize),
}

impl<'t> Node<'t> {
    /// The text of any scalar but null.
    pub fn text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Scalar(text, _) if !self.is_null() => Some(text),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        self.plain().is_some_and(is_null)
    }

    pub fn boolean(&self) -> Option<bool> {
        self.plain().and_then(boolean)
    }

    pub fn number(&self) -> Option<serde_json::Number> {
        self.plain().filter(|text| is_number(text)).and_then(crate::model::json::number_from)
    }

    /// The value under a key, if this is a map.
    pub fn get(&self, key: &str) -> Option<&Node<'t>> {
        self.entries().iter().find(|entry| entry.key() == Some(key)).map(|entry| &entry.value)
    }

    /// The value under a path of keys, unless it is null.
    pub fn at(&self, path: &[&str]) -> Option<&Node<'t>> {
        path.iter().try_fold(self, |node, key| node.get(key)).filter(|node| !node.is_null())
    }

    /// None for a scalar.
    pub fn entries(&self) -> &[Entry<'t>] {
        match &self.kind {
            Kind::List(entries) | Kind::Map(entries) => &entries.all,
            Kind::Scalar(..) => &[],
        }
    }

    fn is_alias(&self) -> bool {
        matches!(self.link, Link::Alias(_))
    }

    fn is_flow(&self) -> bool {
        matches!(&self.kind, Kind::List(entries) | Kind::Map(entries) if entries.is_flow)
    }

    /// Whether there is an anchor or an alias anywhere in this value.
    fn holds_links(&self) -> bool {
        self.link != Link::None || self.entries().iter().any(|entry| entry.value.holds_links())
    }

    fn plain(&self) -> Option<&str> {
        match &self.kind {
            Kind::Scalar(text, Style::Plain) => Some(text),
            _ => None,
        }
    }
}

impl Entry<'_> {
    /// None in a list, and for a key that is itself a list or a map.
    pub fn key(&self) -> Option<&str> {
        match &self.key.as_ref()?.kind {
            Kind::Scalar(text, _) => Some(text),
            _ => None,
        }
    }
}

// How YAML's core schema reads plain text.

fn is_null(plain: &str) -> bool {
    matches!(plain, "" | "~" | "null" | "Null" | "NULL")
}

fn boolean(plain: &str) -> Option<bool> {
    match plain {
        "true" | "True" | "TRUE" => Some(true),
        "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

fn is_number(plain: &str) -> bool {
    let in_radix = |prefix, radix| {
        plain.strip_prefix(prefix).is_some_and(|rest: &str| !rest.is_empty() && rest.chars().all(|c| c.is_digit(radix)))
    };
    let unsigned = plain.strip_prefix(['+', '-']).unwrap_or(plain);
    let is_decimal = unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') && plain.parse::<f64>().is_ok();
    is_decimal
        || in_radix("0x", 16)
        || in_radix("0o", 8)
        || matches!(unsigned, ".inf" | ".Inf" | ".INF")
        || matches!(plain, ".nan" | ".NaN" | ".NAN")
}
