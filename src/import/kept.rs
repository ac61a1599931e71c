//! The text of the description that a collection keeps as the base of its next sync.
//!
//! It is the bundled description. The extension `x-bruno-headless` lists the operations that have been removed from
//! the API while requests of theirs remain.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Code, Error, Result};
use crate::model::lenient::LenientJson;
use crate::model::limits::FILE_BYTES;
use crate::openapi::{Description, Operation, Origin};

const EXTENSION: &str = "x-bruno-headless";
const VERSION: u32 = 1;

pub struct Kept {
    pub description: Arc<Description>,
    pub removed: Vec<RemovedOperation>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RemovedOperation {
    pub method: String,
    pub path: String,
}

impl RemovedOperation {
    pub fn of(operation: &Operation) -> Self {
        Self { method: operation.method.clone(), path: operation.path.clone() }
    }
}

impl Kept {
    pub fn parse(text: &str) -> Result<Self> {
        let description = Description::parse(text, Origin::Text)?;
        let removed = match description.root().get(EXTENSION) {
            None => Vec::new(),
            Some(extension) if extension["version"] == VERSION => Vec::deserialize(&extension["removed"])
                .map_err(|cause| Error::new(Code::ParseError, format!("`{EXTENSION}` cannot be read: {cause}")))?,
            Some(_) => {
                return Err(Error::new(Code::ParseError, format!("`{EXTENSION}` has a version that is not known"))
                    .hint("upgrade bruno-headless"));
            }
        };
        Ok(Self { description: Arc::new(description), removed })
    }

    /// Returns whether this is what [`text`] would keep, however the file is laid out.
    pub fn holds(&self, description: &Description, removed: &[RemovedOperation]) -> bool {
        self.removed == removed && own_fields(&self.description) == own_fields(description)
    }
}

/// Returns the text of the file. It is indented, unless that would make it too large to be read again.
pub fn text(description: &Description, removed: &[RemovedOperation]) -> Result<String> {
    let extension = json!({"version": VERSION, "removed": removed});
    let mut fields = own_fields(description);
    if !removed.is_empty() {
        fields.insert(EXTENSION, &extension);
    }
    let texts = [serde_json::to_string_pretty, serde_json::to_string].into_iter().flat_map(|write| write(&fields));
    texts.map(|text| text + "\n").find(|text| text.len() <= FILE_BYTES).ok_or_else(|| {
        Error::new(Code::TooLarge, format!("the description is over {} MiB as one JSON file", FILE_BYTES >> 20))
    })
}

fn own_fields(description: &Description) -> IndexMap<&str, &Value> {
    description.root().fields().filter(|(key, _)| *key != EXTENSION).collect()
}
