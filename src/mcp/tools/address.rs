//! The groups of arguments that name a collection, a folder, a request or an environment.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Code, Error, Result};
use crate::workspace::{EnvironmentChoice, RequestChoice};

#[derive(Deserialize, JsonSchema)]
pub struct InCollection {
    pub collection_path: String,
}

/// Leaving the collection out means the whole workspace.
#[derive(Deserialize, JsonSchema)]
pub struct MaybeInCollection {
    pub collection_path: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct FolderAddress {
    pub collection_path: String,
    pub folder_path: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct RequestAddress {
    collection_path: Option<String>,
    item_pathname: Option<String>,
    /// Instead of both paths
    request_uid: Option<String>,
}

impl RequestAddress {
    /// A caller may repeat the paths beside a uid, as a list gave them.
    pub fn choice(self) -> Result<RequestChoice> {
        match (self.collection_path, self.item_pathname, self.request_uid) {
            (Some(collection_path), Some(item_pathname), uid) => {
                Ok(RequestChoice::Path { collection_path, item_pathname, uid })
            }
            (_, None, Some(uid)) => Ok(RequestChoice::Uid(uid)),
            _ => Err(Error::new(Code::InvalidArgument, "the request is not named in full")
                .hint("give `collection_path` and `item_pathname`, or `request_uid`")),
        }
    }

    /// Returns the collection of a request that the caller gives as a `definition`.
    pub fn collection_alone(self) -> Result<String> {
        if self.item_pathname.is_some() || self.request_uid.is_some() {
            return Err(Error::new(Code::InvalidArgument, "give either `definition` or a saved request, not both")
                .hint("`changes` alters a saved request for one call"));
        }
        self.collection_path.ok_or_else(|| Error::new(Code::InvalidArgument, "`definition` needs a `collection_path`"))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct EnvironmentAddress {
    environment_name: Option<String>,
    environment_uid: Option<String>,
    environment_filename: Option<String>,
}

impl EnvironmentAddress {
    pub fn choice(self) -> Result<EnvironmentChoice> {
        match (self.environment_name, self.environment_uid, self.environment_filename) {
            (Some(name), None, None) => Ok(EnvironmentChoice::Name(name)),
            (None, Some(uid), None) => Ok(EnvironmentChoice::Uid(uid)),
            (None, None, Some(filename)) => Ok(EnvironmentChoice::Filename(filename)),
            _ => Err(Error::new(Code::InvalidArgument, "exactly one argument must name the environment")
                .hint("give `environment_name`, `environment_uid` or `environment_filename`")),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct DotenvName {
    /// .env (default) or .env.NAME
    pub filename: Option<String>,
}
