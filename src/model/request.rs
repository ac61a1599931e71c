//! A request as it is saved.

use serde::{Deserialize, Serialize};
use serde_json::Number;
use serde_with::skip_serializing_none;

use super::{Auth, Body, Entry, Param, Vars};

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Request {
    #[serde(rename = "type")]
    pub kind: RequestKind,
    pub name: String,
    pub seq: Option<Number>,
    pub tags: Vec<String>,
    pub description: Option<String>,
    pub settings: Settings,
    pub request: RequestSpec,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Example>,
    pub app: Option<App>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum RequestKind {
    #[default]
    #[serde(rename = "http-request", alias = "http")]
    Http,
    #[serde(rename = "graphql-request", alias = "graphql")]
    Graphql,
    #[serde(rename = "ws-request", alias = "ws", alias = "websocket")]
    WebSocket,
    #[serde(rename = "grpc-request", alias = "grpc")]
    Grpc,
}

impl RequestKind {
    /// Returns whether the request is sent as plain HTTP, as a GraphQL request also is.
    pub fn is_http(self) -> bool {
        matches!(self, Self::Http | Self::Graphql)
    }
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct RequestSpec {
    /// A gRPC method is written as `/package.Service/Method`.
    pub method: String,
    pub url: String,
    pub method_type: Option<String>,
    pub proto_path: Option<String>,
    pub params: Vec<Param>,
    /// A gRPC request keeps its metadata here.
    pub headers: Vec<Entry>,
    pub auth: Auth,
    pub body: Body,
    pub vars: Vars,
    pub script: Scripts,
    pub assertions: Vec<Entry>,
    pub tests: String,
    pub docs: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Scripts {
    pub req: String,
    pub res: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub before_call_start: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub before_message_send: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub after_message_receive: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub after_call_end: String,
}

/// Which script
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum ScriptSlot {
    PreRequest,
    PostResponse,
    Tests,
    BeforeCallStart,
    BeforeMessageSend,
    AfterMessageReceive,
    AfterCallEnd,
}

impl ScriptSlot {
    pub const ALL: [Self; 7] = [
        Self::Tests,
        Self::PostResponse,
        Self::PreRequest,
        Self::BeforeCallStart,
        Self::BeforeMessageSend,
        Self::AfterMessageReceive,
        Self::AfterCallEnd,
    ];
}

impl RequestSpec {
    pub fn script_in(&self, slot: ScriptSlot) -> &str {
        match slot {
            ScriptSlot::PreRequest => &self.script.req,
            ScriptSlot::PostResponse => &self.script.res,
            ScriptSlot::Tests => &self.tests,
            ScriptSlot::BeforeCallStart => &self.script.before_call_start,
            ScriptSlot::BeforeMessageSend => &self.script.before_message_send,
            ScriptSlot::AfterMessageReceive => &self.script.after_message_receive,
            ScriptSlot::AfterCallEnd => &self.script.after_call_end,
        }
    }
}

/// The settings that the file states. Defaults are applied when the request is prepared.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub encode_url: Option<bool>,
    pub timeout: Option<Timeout>,
    pub follow_redirects: Option<bool>,
    pub max_redirects: Option<u64>,
    pub forward_authorization_header: Option<bool>,
    pub keep_alive_interval: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub omit_headers: Vec<String>,
    /// The proxy is a URL. Like `tls`, it is this project's own extension, which only `.yml` files can hold.
    pub proxy: Option<String>,
    pub tls: Option<TlsSettings>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", expecting = "milliseconds, or \"inherit\"")]
pub enum Timeout {
    Inherit,
    #[serde(untagged)]
    Millis(u64),
}

/// A request's own TLS settings. `ca`, `cert` and `key` are PEM text.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct TlsSettings {
    pub reject_unauthorized: Option<bool>,
    pub ca: Option<String>,
    pub cert: Option<String>,
    pub key: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct App {
    pub enabled: Option<bool>,
    pub code: Option<String>,
}

/// A saved pair of request and response, which documents a request and is never sent.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Example {
    pub name: String,
    pub description: Option<String>,
    #[serde(rename = "type")]
    pub kind: RequestKind,
    pub request: ExampleRequest,
    pub response: Option<ExampleResponse>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExampleRequest {
    pub method: String,
    /// Bruno writes an absent URL and an empty URL differently.
    pub url: Option<String>,
    pub params: Vec<Param>,
    pub headers: Vec<Entry>,
    pub body: Body,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ExampleResponse {
    pub status: Option<u64>,
    pub status_text: Option<String>,
    pub headers: Vec<Entry>,
    pub body: Option<ExampleBody>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExampleBody {
    #[serde(rename = "type")]
    pub kind: String,
    pub content: String,
}
