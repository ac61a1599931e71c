//! Paths into JSON, such as `request.headers[0].value`.

use std::fmt;

use serde_json::{Map, Value};

use super::errors::{invalid, kind_of};
use crate::error::{Error, Result};
use crate::model::limits::NESTING;

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct FieldPath(Vec<Segment>);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Segment {
    Key(String),
    Index(usize),
}

impl FieldPath {
    /// An index may be written as `a.b[0]` or as `a.b.0`.
    pub fn parse(text: &str) -> Result<Self> {
        let malformed = || {
            invalid(format!("`{text:.100}` is not a path to a field")).hint("write it like `request.headers[0].value`")
        };
        let mut segments = Vec::new();
        for part in text.split('.') {
            let mut pieces = part.split('[');
            let key = pieces.next().filter(|key| !key.is_empty()).ok_or_else(malformed)?;
            segments.push(key.parse().map_or_else(|_| Segment::Key(key.to_owned()), Segment::Index));
            for piece in pieces {
                segments.push(Segment::Index(
                    piece.strip_suffix(']').and_then(|index| index.parse().ok()).ok_or_else(malformed)?,
                ));
            }
        }
        if segments.len() > NESTING { Err(malformed()) } else { Ok(Self(segments)) }
    }

    /// Returns this path with `outer` put in front of it.
    pub fn within(mut self, outer: Segment) -> Self {
        self.0.insert(0, outer);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the name of the field, which is empty for an entry of a list.
    pub fn last_key(&self) -> &str {
        if let Some(Segment::Key(key)) = self.0.last() { key } else { "" }
    }

    pub fn get<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        let inner = |value, segment: &Segment| match segment {
            Segment::Key(key) => Value::get(value, key),
            Segment::Index(index) => Value::get(value, index),
        };
        self.0.iter().try_fold(root, inner)
    }

    /// Sets the field, and makes any parents that are missing. The index one past a list's end appends to it.
    pub fn set(&self, root: &mut Value, value: Value) -> Result<()> {
        *self.get_or_insert(root, true)? = value;
        Ok(())
    }

    /// Puts a null at this path, so that decoding checks each name in the path.
    pub fn insert_null(&self, root: &mut Value) -> Result<()> {
        self.get_or_insert(root, false).map(drop)
    }

    fn get_or_insert<'a>(&self, root: &'a mut Value, may_append: bool) -> Result<&'a mut Value> {
        self.0.iter().enumerate().try_fold(root, |parent, (depth, segment)| {
            if parent.is_null() {
                *parent = if matches!(segment, Segment::Key(_)) { Map::new().into() } else { Value::Array(Vec::new()) };
            }
            if let (Segment::Index(index), Value::Array(items)) = (segment, &mut *parent)
                && may_append
                && *index == items.len()
            {
                items.push(Value::Null);
            }
            match (segment, &*parent) {
                (Segment::Key(key), Value::Object(_)) => Ok(&mut parent[key]),
                (Segment::Index(index), Value::Array(items)) if *index < items.len() => Ok(&mut parent[index]),
                _ => Err(self.no_such_field(depth, parent)),
            }
        })
    }

    fn no_such_field(&self, depth: usize, parent: &Value) -> Error {
        let reached = Self(self.0.iter().take(depth).cloned().collect());
        match parent.as_array().map(Vec::len) {
            Some(length) => invalid(format!("there is no `{self}`: `{reached}` is a list of {length}"))
                .hint(format!("name an entry by its index from 0; setting `{reached}[{length}]` adds one")),
            None => invalid(format!("there is no `{self}`: `{reached}` is {}", kind_of(parent))),
        }
    }

    pub fn remove(&self, root: &mut Value) {
        let Some((last, parents)) = self.0.split_last() else { return };
        let inner = |value, segment: &Segment| match segment {
            Segment::Key(key) => Value::get_mut(value, key),
            Segment::Index(index) => Value::get_mut(value, index),
        };
        match (parents.iter().try_fold(root, inner), last) {
            (Some(Value::Object(fields)), Segment::Key(key)) => drop(fields.shift_remove(key)),
            (Some(Value::Array(items)), Segment::Index(index)) if *index < items.len() => drop(items.remove(*index)),
            _ => {}
        }
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (depth, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Key(key) => write!(formatter, "{}{key:.100}", if depth == 0 { "" } else { "." })?,
                Segment::Index(index) => write!(formatter, "[{index}]")?,
            }
        }
        Ok(())
    }
}
