//! A definition spelled out as blocks. Printed, it is a new file; the outlines of two definitions
//! show an edit which blocks and lines to change.

use super::text::{indent, join};

/// Every place that a file has for blocks, in Bruno's order, filled or not.
pub type Outline = Vec<Section>;

/// The place of one block, or of several of a kind, such as examples.
#[derive(Debug, PartialEq)]
pub struct Section {
    /// What its blocks may be called in a file. A name that ends in a colon stands for all that start with it.
    pub names: Vec<&'static str>,
    pub drafts: Vec<Draft>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Draft {
    pub name: String,
    pub content: DraftContent,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DraftContent {
    /// Pairs that are known by their key.
    Fields(Vec<Item>),
    /// Pairs that are known by their position.
    Rows(Vec<Item>),
    /// The entries of a `[ … ]` block.
    Names(Vec<Item>),
    /// Already indented.
    Text(String),
    /// What follows `name: `.
    Line(String),
}

/// A pair, with each part as it is written.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Item {
    /// Lines, not yet indented.
    pub annotations: String,
    pub key: String,
    /// Its later lines are already indented, since Bruno cuts a fixed width off them.
    pub value: String,
}

pub const MARGIN: &str = "  ";

impl Section {
    pub fn of(name: &'static str, contents: impl IntoIterator<Item = DraftContent>) -> Self {
        let drafts = contents.into_iter().map(|content| Draft { name: name.to_owned(), content }).collect();
        Self { names: vec![name], drafts }
    }

    pub fn fields(name: &'static str, items: Vec<Item>) -> Self {
        Self::of(name, (!items.is_empty()).then_some(DraftContent::Fields(items)))
    }

    pub fn rows(name: &'static str, items: Vec<Item>) -> Self {
        Self::of(name, (!items.is_empty()).then_some(DraftContent::Rows(items)))
    }

    pub fn text(name: &'static str, text: &str) -> Self {
        Self::of(name, (!text.is_empty()).then(|| DraftContent::Text(indent(text, MARGIN))))
    }

    pub fn also_called(mut self, names: &[&'static str]) -> Self {
        self.names.extend(names);
        self
    }

    pub fn holds(&self, block: &str) -> bool {
        self.names.iter().any(|name| *name == block || (name.ends_with(':') && block.starts_with(name)))
    }
}

impl Draft {
    /// With no last line break. `margin` indents its pairs.
    pub fn print(&self, margin: &str) -> String {
        let name = &self.name;
        match &self.content {
            DraftContent::Fields(items) | DraftContent::Rows(items) => {
                let pairs: String = items.iter().map(|item| item.print(margin)).collect();
                // Bruno's writer leaves this blank line.
                let blank = if name == "auth:ntlm" { "\n" } else { "" };
                format!("{name} {{\n{pairs}{blank}}}")
            }
            DraftContent::Names(items) => {
                let names: Vec<_> = items.iter().map(|item| item.print_head(margin)).collect();
                format!("{name} [\n{}\n]", join(names.iter().map(String::as_str), ",\n"))
            }
            DraftContent::Text(text) => format!("{name} {{\n{text}\n}}"),
            DraftContent::Line(value) => format!("{name}: {value}"),
        }
    }
}

impl Item {
    pub fn new(key: impl Into<String>, value: impl Into<String>) -> Self {
        Self { key: key.into(), value: value.into(), annotations: String::new() }
    }

    /// Whole lines.
    pub fn print(&self, margin: &str) -> String {
        format!("{}: {}\n", self.print_head(margin), self.value)
    }

    fn print_head(&self, margin: &str) -> String {
        format!("{}{margin}{}", self.print_annotations(margin), self.key)
    }

    pub fn print_annotations(&self, margin: &str) -> String {
        self.annotations.split_inclusive('\n').flat_map(|line| [margin, line]).collect()
    }
}
