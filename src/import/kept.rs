//! The text of the description that a collection keeps as the base of its next sync.
//!
//! The text is the bundled description. The extension `x-bruno-headless` tells it from a user's file, and holds what
//! the next sync must know about the collection.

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
    pub history: History,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    /// These operations have been removed from the API, while requests of theirs remain.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<RemovedOperation>,
    /// The URLs of the requests still come after this base path, which the first server no longer has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_path: Option<String>,
    /// The collection was not imported, and a sync first kept the description.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_hand_made: bool,
}

#[derive(Serialize)]
struct Extension<'a> {
    version: u32,
    #[serde(flatten)]
    history: &'a History,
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
        let mut description = Description::parse(text, Origin::Text)?;
        let history = match description.root().get(EXTENSION) {
            None => History::default(),
            Some(extension) if extension["version"] == VERSION => History::deserialize(extension)
                .map_err(|cause| Error::new(Code::ParseError, format!("`{EXTENSION}` cannot be read: {cause}")))?,
            Some(_) => {
                return Err(Error::new(Code::ParseError, format!("`{EXTENSION}` has a version that is not known"))
                    .hint("upgrade bruno-headless"));
            }
        };
        if let Some(base_path) = &history.base_path {
            description.rebase(base_path);
        }
        Ok(Self { description: Arc::new(description), history })
    }

    /// Returns whether this is what [`text`] would keep, however the file is laid out.
    pub fn holds(&self, description: &Description, history: &History) -> bool {
        self.history == *history && own_fields(&self.description) == own_fields(description)
    }
}

/// Returns the text of the file. It is indented, unless that would make it too large to be read again.
pub fn text(description: &Description, history: &History) -> Result<String> {
    let extension = json!(Extension { version: VERSION, history });
    let mut fields = own_fields(description);
    fields.insert(EXTENSION, &extension);
    let texts = [serde_json::to_string_pretty, serde_json::to_string].into_iter().flat_map(|write| write(&fields));
    texts.map(|text| text + "\n").find(|text| text.len() <= FILE_BYTES).ok_or_else(|| {
        Error::new(Code::TooLarge, format!("the description is over {} MiB as one JSON file", FILE_BYTES >> 20))
    })
}

/// Returns whether [`text`] wrote a file, without parsing it.
pub fn is_marked(text: &str) -> bool {
    text.contains(&format!("\"{EXTENSION}\""))
}

fn own_fields(description: &Description) -> IndexMap<&str, &Value> {
    description.root().fields().filter(|(key, _)| *key != EXTENSION).collect()
}
