//! The parts of a request as `bruno-mcp` spells them, turned into changes to a definition.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use url::form_urlencoded;

use crate::error::{Code, Error, Result};
use crate::model::json::to_text;
use crate::model::{Entry, Param, ParamKind, Request, ScriptSlot};
use crate::workspace::{Edit, ScriptMode};

const SCRIPT_BYTES: usize = 50_000;

#[derive(Deserialize, JsonSchema)]
pub struct Parts {
    headers: Option<Map<String, Value>>,
    query: Option<Map<String, Value>>,
    body: Option<Body>,
    auth: Option<Auth>,
    /// By type: pre-request, post-response, tests
    #[schemars(with = "Option<BTreeMap<String, String>>")]
    scripts: Option<BTreeMap<ScriptType, String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Body {
    #[serde(rename = "type")]
    kind: BodyType,
    /// For `binary`, a file's path
    content: Option<String>,
    form_data: Option<Vec<FormField>>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum BodyType {
    None,
    Json,
    Text,
    Xml,
    FormUrlencoded,
    FormData,
    Binary,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FormField {
    name: String,
    /// Text, or one or more paths of files
    value: Value,
    /// `text` or `file`
    #[serde(rename = "type")]
    kind: Option<String>,
    content_type: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Auth {
    #[serde(rename = "type")]
    kind: AuthType,
    config: Option<Map<String, Value>>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum AuthType {
    None,
    Bearer,
    Basic,
    Digest,
    ApiKey,
    Oauth2,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ScriptType {
    PreRequest,
    BeforeRequest,
    PostResponse,
    AfterResponse,
    Tests,
}

impl ScriptType {
    pub fn slot(self) -> ScriptSlot {
        match self {
            Self::PreRequest | Self::BeforeRequest => ScriptSlot::PreRequest,
            Self::PostResponse | Self::AfterResponse => ScriptSlot::PostResponse,
            Self::Tests => ScriptSlot::Tests,
        }
    }

    pub fn edit(self, mode: ScriptMode, request: &Request, script: &str) -> Result<Edit> {
        if script.len() > SCRIPT_BYTES {
            return Err(Error::new(Code::TooLarge, "a script may have at most 50 KB")
                .hint("move code into a module, and require it"));
        }
        mode.edit(request, self.slot(), script)
    }
}

impl Parts {
    /// Headers and query params merge into those of `request`; a body and auth replace its own.
    pub fn edit(&self, request: &Request, script_mode: ScriptMode) -> Result<Edit> {
        let spec = &request.request;
        // Bruno's own encoding splits the query first, so these two get through only if encoded here.
        let is_encoded = self.query.iter().flatten().any(|(_, value)| to_text(value).contains(['&', '#']));
        let params = self.query.as_ref().map(|given| json!(merged_query(&spec.params, given, is_encoded)));
        let mut edit = Edit::default()
            .setting("request.headers", self.headers.as_ref().map(|given| json!(merged_headers(&spec.headers, given))))
            .setting("request.params", params)
            .setting("settings.encodeUrl", is_encoded.then_some(json!(false)))
            .setting("request.body", self.body.as_ref().map(Body::definition))
            .setting("request.auth", self.auth.as_ref().map(Auth::definition));
        for (kind, script) in self.scripts.iter().flatten() {
            edit.set.get_or_insert_default().extend(kind.edit(script_mode, request, script)?.set.into_iter().flatten());
        }
        Ok(edit)
    }
}

fn merged_headers(saved: &[Entry], given: &Map<String, Value>) -> Vec<Entry> {
    let mut headers = saved.to_vec();
    for (name, value) in given {
        match headers.iter_mut().rfind(|header| header.name.eq_ignore_ascii_case(name)) {
            Some(header) => (header.value, header.enabled) = (to_text(value).into_owned(), true),
            None => headers.push(Entry::new(name, to_text(value))),
        }
    }
    headers
}

fn merged_query(saved: &[Param], given: &Map<String, Value>, is_encoded: bool) -> Vec<Value> {
    let mut params: Vec<_> = saved.iter().map(|param| json!(param)).collect();
    for (name, value) in given {
        let mut value = to_text(value).into_owned();
        if is_encoded {
            value = value.replace('%', "%25").replace('&', "%26").replace('#', "%23").replace('+', "%2B");
        }
        let new = json!({"name": name, "value": value, "type": "query", "enabled": true});
        match saved.iter().position(|param| param.name == *name && param.kind != Some(ParamKind::Path)) {
            Some(index) => ["value", "enabled"].into_iter().for_each(|key| params[index][key] = new[key].clone()),
            None => params.push(new),
        }
    }
    params
}

impl Body {
    fn definition(&self) -> Value {
        let content = self.content.as_deref().unwrap_or_default();
        let (mode, value) = match self.kind {
            BodyType::None => return json!({"mode": "none"}),
            BodyType::Json => ("json", content.into()),
            BodyType::Text => ("text", content.into()),
            BodyType::Xml => ("xml", content.into()),
            BodyType::FormUrlencoded => {
                let encoded = form_urlencoded::parse(content.as_bytes())
                    .map(|(name, value)| json!({"name": name, "value": value}));
                let listed =
                    self.form_data.iter().flatten().map(|field| json!({"name": field.name, "value": field.value}));
                ("formUrlEncoded", encoded.chain(listed).collect())
            }
            BodyType::FormData => {
                ("multipartForm", self.form_data.iter().flatten().map(FormField::definition).collect())
            }
            BodyType::Binary => {
                let content_type = mime_guess::from_path(content).first_or_octet_stream();
                ("file", json!([{"filePath": content, "contentType": content_type.as_ref(), "selected": true}]))
            }
        };
        json!({"mode": mode, mode: value})
    }
}

impl FormField {
    fn definition(&self) -> Value {
        let is_one_file = self.kind.as_deref() == Some("file") && !self.value.is_array();
        let value = if is_one_file { json!([self.value]) } else { self.value.clone() };
        json!({"name": self.name, "value": value, "type": self.kind, "contentType": self.content_type})
    }
}

impl Auth {
    fn definition(&self) -> Value {
        let mut fields = self.config.clone().unwrap_or_default();
        let mode = match self.kind {
            AuthType::None => return json!({"mode": "none"}),
            AuthType::Bearer => "bearer",
            AuthType::Basic => "basic",
            AuthType::Digest => "digest",
            AuthType::Oauth2 => "oauth2",
            AuthType::ApiKey => {
                let place = fields.remove("in").unwrap_or_else(|| "header".into());
                fields.entry("placement").or_insert(if place == "query" { "queryparams".into() } else { place });
                "apikey"
            }
        };
        json!({"mode": mode, mode: fields})
    }
}
