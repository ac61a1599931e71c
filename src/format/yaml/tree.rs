//! The tree of a YAML document, which records the position of each part in the text.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::core_schema::{boolean, is_null, is_number};

#[derive(Clone, Debug)]
pub struct Node<'t> {
    pub kind: Kind<'t>,
    /// The value begins on this line. A block scalar begins on the line after its `|`.
    pub line: u32,
    /// The span excludes an anchor or tag before the value, and a comment or line break after it.
    pub(super) span: Range<usize>,
    pub(super) link: Link,
}

#[derive(Clone, Debug)]
pub enum Kind<'t> {
    /// A scalar keeps its text as written, so `1.10` does not become `1.1`.
    Scalar(Cow<'t, str>, Style),
    List(Entries<'t>),
    Map(Entries<'t>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Only a plain scalar can be a number, a boolean or null.
    Plain,
    /// The scalar is unquoted, but its `!!str` tag makes it text.
    Tagged,
    /// An unquoted `{{name}}` is a nested map in YAML, but users always mean it as text.
    Template,
    SingleQuoted,
    DoubleQuoted,
    /// A block scalar starts with `|` or `>`. With `+`, it keeps the blank lines that follow it.
    Block {
        keeps_blanks: bool,
    },
}

/// The entries of a list or a map. They are shared, so that an alias costs nothing until it is read.
#[derive(Clone, Debug)]
pub struct Entries<'t> {
    pub(super) all: Rc<[Entry<'t>]>,
    pub(super) is_flow: bool,
}

/// An item of a list, or a key and its value.
#[derive(Debug)]
pub struct Entry<'t> {
    pub(super) key: Option<Box<Node<'t>>>,
    pub value: Node<'t>,
    /// This is the line of the key or the dash.
    pub line: u32,
    /// This is the offset of the key or the dash.
    pub(super) start: usize,
}

/// Whether a node has an anchor or is an alias. An alias has the content of its anchor and its own span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Link {
    None,
    Anchor(usize),
    Alias(usize),
}

/// The span of each value that has an anchor.
pub struct Anchors(HashMap<usize, Range<usize>>);

impl<'t> Node<'t> {
    /// Returns the text of any scalar except null.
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

    /// Returns the value of a key, if this is a map.
    pub fn get(&self, key: &str) -> Option<&Node<'t>> {
        self.entries().iter().find(|entry| entry.key() == Some(key)).map(|entry| &entry.value)
    }

    /// Returns the value at a path of keys, unless it is null.
    pub fn at(&self, path: &[&str]) -> Option<&Node<'t>> {
        path.iter().try_fold(self, |node, key| node.get(key)).filter(|node| !node.is_null())
    }

    /// Returns the entries of a list or a map. A scalar has none.
    pub fn entries(&self) -> &[Entry<'t>] {
        match &self.kind {
            Kind::List(entries) | Kind::Map(entries) => &entries.all,
            Kind::Scalar(..) => &[],
        }
    }

    pub fn anchors(&self) -> Anchors {
        let (mut spans, mut unvisited) = (HashMap::new(), vec![self]);
        while let Some(node) = unvisited.pop() {
            if let Link::Anchor(id) = node.link {
                spans.insert(id, node.span.clone());
            }
            unvisited.extend(node.entries().iter().map(|entry| &entry.value));
        }
        Anchors(spans)
    }

    /// Returns where the value is written, which for an alias is at its anchor.
    pub fn source(&self, anchors: &Anchors) -> Range<usize> {
        match self.link {
            Link::Alias(id) => anchors.0.get(&id).unwrap_or(&self.span).clone(),
            _ => self.span.clone(),
        }
    }

    pub(super) fn is_alias(&self) -> bool {
        matches!(self.link, Link::Alias(_))
    }

    pub(super) fn is_flow(&self) -> bool {
        matches!(&self.kind, Kind::List(entries) | Kind::Map(entries) if entries.is_flow)
    }

    /// Returns whether there is an anchor or an alias anywhere in this value.
    pub(super) fn holds_links(&self) -> bool {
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
    /// Returns the key's text, or `None` for a list item or a key that is itself a list or a map.
    pub fn key(&self) -> Option<&str> {
        match &self.key.as_ref()?.kind {
            Kind::Scalar(text, _) => Some(text),
            _ => None,
        }
    }
}
