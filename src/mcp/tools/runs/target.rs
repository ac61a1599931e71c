//! The arguments that say which request to run or prepare: a saved one, or a definition.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::error::{Code, Error, Result};
use crate::mcp::tools::address::RequestAddress;
use crate::run::{RequestSource, RequestTarget};

#[derive(Deserialize, JsonSchema)]
pub struct TargetArguments {
    /// Merged over the definition for this call
    changes: Option<Map<String, Value>>,
    /// Instead of a saved request; it inherits from `folder_path`
    definition: Option<Map<String, Value>>,
    folder_path: Option<String>,
}

impl TargetArguments {
    pub fn at(self, address: RequestAddress) -> Result<RequestTarget> {
        let request = match (self.definition, self.folder_path) {
            (Some(definition), folder_path) => {
                RequestSource::Unsaved { collection_path: address.collection_alone()?, folder_path, definition }
            }
            (None, None) => RequestSource::Saved(address.choice()?),
            (None, Some(_)) => {
                return Err(Error::new(Code::InvalidArgument, "`folder_path` goes only with `definition`")
                    .hint("the `item_pathname` of a saved request includes its folder"));
            }
        };
        Ok(RequestTarget { request, changes: self.changes })
    }
}
