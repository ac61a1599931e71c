//! A request as scripts see it: merged with what it inherits, and still holding templates.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{AuthMode, BodyMode, Entry};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Draft {
    pub name: String,
    pub tags: Vec<String>,
    pub method: String,
    pub url: String,
    pub path_params: Vec<Entry>,
    /// Disabled ones too. No two enabled ones have the very same name.
    pub headers: Vec<Entry>,
    /// Default headers that are not to be sent: `settings.omitHeaders` and `req.deleteHeader`.
    pub omitted_headers: Vec<String>,
    /// Null for none. Text for the raw modes; a list of `{name, value, …}` for both kinds of form;
    /// `{query, variables}`, both text, for GraphQL; null for a file. A script may set anything.
    pub body: Value,
    pub body_mode: BodyMode,
    /// After inheritance.
    pub auth_mode: AuthMode,
    pub timeout_ms: Option<u64>,
    pub max_redirects: Option<u64>,
    /// False after `req.disableParsingResponseJson`.
    pub parse_response_json: bool,
}
