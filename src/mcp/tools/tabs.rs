//! The tabs of Bruno's app, each as an edit of the field that it shows.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::{Code, Error, Result};
use crate::model::RequestKind;
use crate::workspace::Edit;

#[derive(Deserialize, JsonSchema)]
pub struct Tab<Name> {
    tab: Name,
    /// The definition's field for that tab
    value: Value,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RequestTab {
    Params,
    Body,
    Headers,
    Metadata,
    Auth,
    Vars,
    Script,
    Assert,
    Tests,
    Docs,
    Query,
    Message,
    Examples,
    Settings,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FolderTab {
    Headers,
    Vars,
    Auth,
    Script,
    Tests,
    Docs,
    Settings,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CollectionTab {
    Overview,
    Headers,
    Vars,
    Auth,
    Script,
    Tests,
    Docs,
    Presets,
    Proxy,
    ClientCertificates,
    Protobuf,
}

impl Tab<RequestTab> {
    pub fn edit(self, kind: RequestKind) -> Result<Edit> {
        use RequestTab::*;
        let value = if matches!(self.tab, Tests | Docs) { self.value } else { structured(self.value) };
        let is_whole_body = value.get("mode").is_some();
        let (field, mode) = match (self.tab, kind) {
            (Params, _) => ("request.params", None),
            (Body, _) => ("request.body", None),
            (Headers | Metadata, _) => ("request.headers", None),
            (Auth, _) => ("request.auth", None),
            (Vars, _) => ("request.vars", None),
            (Script, _) => ("request.script", None),
            (Assert, _) => ("request.assertions", None),
            (Tests, _) => ("request.tests", None),
            (Docs, _) => ("request.docs", None),
            (Examples, _) => ("examples", None),
            (Settings, _) => ("settings", None),
            (Query | Message, _) if is_whole_body => ("request.body", None),
            (Query, RequestKind::Graphql | RequestKind::Http) => {
                (if value.is_string() { "request.body.graphql.query" } else { "request.body.graphql" }, Some("graphql"))
            }
            (Message, RequestKind::WebSocket) => ("request.body.ws", Some("ws")),
            (Message, RequestKind::Grpc) => ("request.body.grpc", Some("grpc")),
            (Query | Message, _) => {
                return Err(Error::new(Code::InvalidArgument, "a request of this type has no such tab")
                    .hint("`query` is for GraphQL, `message` for WebSocket and gRPC, and `body` for HTTP"));
            }
        };
        Ok(replacing(field, value).setting("request.body.mode", mode))
    }
}

impl Tab<FolderTab> {
    pub fn edit(self) -> Edit {
        use FolderTab::*;
        match self.tab {
            Headers => replacing("request.headers", structured(self.value)),
            Vars => replacing("request.vars", structured(self.value)),
            Auth => replacing("request.auth", structured(self.value)),
            Script => replacing("request.script", structured(self.value)),
            Tests => replacing("request.tests", self.value),
            Docs => replacing("docs", self.value),
            Settings => Edit::merging([("meta".to_owned(), structured(self.value))].into_iter().collect()),
        }
    }
}

impl Tab<CollectionTab> {
    pub fn edit(self) -> Edit {
        use CollectionTab::*;
        let value = if matches!(self.tab, Tests | Docs) { self.value } else { structured(self.value) };
        match (self.tab, value) {
            // The overview shows the docs, beside fields of the config such as the name.
            (Overview, Value::Object(fields)) => fields.into_iter().fold(Edit::default(), |edit, (key, value)| {
                edit.setting(&format!("{}.{key}", if key == "docs" { "root" } else { "brunoConfig" }), Some(value))
            }),
            (Overview | Docs, value) => replacing("root.docs", value),
            (Headers, value) => replacing("root.request.headers", value),
            (Vars, value) => replacing("root.request.vars", value),
            (Auth, value) => replacing("root.request.auth", value),
            (Script, value) => replacing("root.request.script", value),
            (Tests, value) => replacing("root.request.tests", value),
            (Presets, value) => replacing("brunoConfig.presets", value),
            (Proxy, value) => replacing("brunoConfig.proxy", value),
            (ClientCertificates, Value::Array(certs)) => {
                replacing("brunoConfig.clientCertificates.certs", json!(certs))
            }
            (ClientCertificates, value) => replacing("brunoConfig.clientCertificates", value),
            (Protobuf, value) => replacing("brunoConfig.protobuf", value),
        }
    }
}

fn replacing(field: &str, value: Value) -> Edit {
    Edit::default().setting(field, Some(value))
}

/// Some clients send an object or a list as JSON text.
fn structured(value: Value) -> Value {
    let parsed = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    parsed.filter(|parsed| parsed.is_object() || parsed.is_array()).unwrap_or(value)
}
