//! A saved body. A file may keep the bodies of several modes; `mode` picks the one that is sent.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Annotation, Entry, yes};

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Body {
    pub mode: BodyMode,
    pub json: Option<String>,
    pub text: Option<String>,
    pub xml: Option<String>,
    pub sparql: Option<String>,
    pub graphql: Option<GraphqlBody>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub form_url_encoded: Vec<Entry>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub multipart_form: Vec<Part>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub file: Vec<BodyFile>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub grpc: Vec<SavedMessage>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ws: Vec<SavedMessage>,
}

impl Body {
    /// Returns a copy that has only the content which `mode` selects.
    pub fn without_unsent(&self) -> Self {
        let mut body = Self { mode: self.mode.clone(), ..Self::default() };
        match self.mode {
            BodyMode::Json => body.json = self.json.clone(),
            BodyMode::Text => body.text = self.text.clone(),
            BodyMode::Xml => body.xml = self.xml.clone(),
            BodyMode::Sparql => body.sparql = self.sparql.clone(),
            BodyMode::Graphql => body.graphql = self.graphql.clone(),
            BodyMode::FormUrlEncoded => body.form_url_encoded = self.form_url_encoded.clone(),
            BodyMode::MultipartForm => body.multipart_form = self.multipart_form.clone(),
            BodyMode::File => body.file = self.file.clone(),
            BodyMode::Grpc => body.grpc = self.grpc.clone(),
            BodyMode::Ws => body.ws = self.ws.clone(),
            BodyMode::None | BodyMode::Unknown(_) => {}
        }
        body
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum BodyMode {
    #[default]
    None,
    Json,
    Text,
    Xml,
    Sparql,
    Graphql,
    FormUrlEncoded,
    MultipartForm,
    File,
    Grpc,
    Ws,
    /// A `.bru` file may name a mode that Bruno does not have, and the name is kept.
    #[serde(untagged)]
    Unknown(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GraphqlBody {
    pub query: String,
    pub variables: String,
}

/// A field of a multipart form.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Part {
    pub name: String,
    #[serde(default)]
    pub value: PartValue,
    #[serde(default, rename = "type")]
    pub kind: PartKind,
    pub content_type: Option<String>,
    #[serde(default = "yes")]
    pub enabled: bool,
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub annotations: Vec<Annotation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "text, or a list of file paths")]
pub enum PartValue {
    Text(String),
    Paths(Vec<String>),
}

impl PartValue {
    pub fn texts(&self) -> &[String] {
        match self {
            Self::Text(text) => std::slice::from_ref(text),
            Self::Paths(paths) => paths,
        }
    }
}

impl Default for PartValue {
    fn default() -> Self {
        Self::Text(String::new())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PartKind {
    #[default]
    Text,
    File,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct BodyFile {
    #[serde(default)]
    pub file_path: String,
    #[serde(default)]
    pub content_type: String,
    #[serde(default = "yes")]
    pub selected: bool,
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub annotations: Vec<Annotation>,
}

/// A WebSocket or gRPC message. `kind` and `selected` only guide Bruno's WebSocket editor.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SavedMessage {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub content: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub selected: bool,
}
