//! Collects the changes of an operation, each once.

use indexmap::IndexSet;
use serde::Serialize;

use crate::model::shortened_to_chars;

const MAX_LISTED: usize = 30;
const MESSAGE_CHARS: usize = 300;

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Change {
    pub message: String,
    pub breaking: bool,
}

#[derive(Default)]
pub struct Changes(IndexSet<Change>);

impl Changes {
    pub fn add(&mut self, message: impl AsRef<str>, breaking: bool) {
        self.0.insert(Change { message: shortened_to_chars(message.as_ref(), MESSAGE_CHARS), breaking });
    }

    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_breaking(&self) -> bool {
        self.0.iter().any(|change| change.breaking)
    }

    /// Lists the breaking changes first. The last entry of a long list counts the rest.
    pub fn into_list(self) -> Vec<Change> {
        let mut list = Vec::from_iter(self.0);
        list.sort_by_key(|change| !change.breaking);
        if list.len() > MAX_LISTED + 1 {
            let rest = list.split_off(MAX_LISTED);
            list.push(Change {
                message: format!("{} or more further changes", rest.len()),
                breaking: rest[0].breaking,
            });
        }
        list
    }
}
