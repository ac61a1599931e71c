//! Builds the request that pre-request scripts see, and the one that later scripts do.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::comments::without_comments;
use crate::error::{Code, Error, Result};
use crate::model::{
    AuthMode, Body, BodyMode, Draft, Entry, ParamKind, RequestKind, SavedMessage, Scheme, Sent, json::to_text,
};
use crate::run::inherit::Lineage;

/// A draft, with the parts of a request that scripts do not see.
#[derive(Clone)]
pub struct Unsent {
    pub draft: Draft,
    pub auth: Scheme,
    /// The path of a body of mode `file`.
    pub file: Option<String>,
    /// For WebSocket and gRPC.
    pub messages: Vec<String>,
}

pub fn draft(lineage: Lineage<'_>) -> Result<Unsent> {
    let (request, spec) = (&lineage.item.request.value, lineage.spec());
    let auth = lineage.auth();
    let scheme = auth.value.scheme().ok_or_else(|| {
        let message = format!("{} is not an auth mode", json!(auth.value.mode));
        Error::new(Code::Auth, message)
            .hint(format!("use one of {}", AuthMode::NAMES.join(", ")))
            .in_file(auth.file)
            .at_line(auth.line)
    })?;
    let path_params = spec.params.iter().filter(|param| param.kind == Some(ParamKind::Path));
    let draft = Draft {
        name: request.name.clone(),
        tags: lineage.tags(),
        method: if spec.method.is_empty() && request.kind != RequestKind::Grpc { "GET" } else { &spec.method }
            .to_owned(),
        url: spec.url.clone(),
        path_params: path_params
            .map(|param| Entry { enabled: param.enabled, ..Entry::new(&param.name, &param.value) })
            .collect(),
        headers: lineage.headers(),
        omitted_headers: request.settings.omit_headers.clone(),
        body: Value::Null,
        body_mode: spec.body.mode.clone(),
        auth_mode: Some(auth.value.mode.clone()).filter(|mode| *mode != AuthMode::Inherit).unwrap_or_default(),
        timeout_ms: None,
        max_redirects: None,
        parse_response_json: true,
    };
    let mut unsent = Unsent { draft, auth: scheme, file: None, messages: Vec::new() };
    let contents = |messages: &[SavedMessage]| messages.iter().map(|message| message.content.clone()).collect();
    match request.kind {
        RequestKind::Http | RequestKind::Graphql => unsent.place_body(&spec.body),
        RequestKind::WebSocket => unsent.messages = contents(&spec.body.ws),
        RequestKind::Grpc => unsent.messages = contents(&spec.body.grpc),
    }
    unsent.place_credential();
    Ok(unsent)
}

impl Unsent {
    fn place_body(&mut self, body: &Body) {
        let text = |text: &Option<String>| Value::from(text.as_deref().unwrap_or_default());
        let (value, content_type) = match body.mode {
            BodyMode::Json => match body.json.as_deref() {
                None | Some("") => return,
                Some(json) => (without_comments(json).into(), "application/json"),
            },
            BodyMode::Text => (text(&body.text), "text/plain"),
            BodyMode::Xml => (text(&body.xml), "application/xml"),
            BodyMode::Sparql => (text(&body.sparql), "application/sparql-query"),
            BodyMode::FormUrlEncoded => {
                let fields = body.form_url_encoded.iter().filter(|field| field.enabled);
                (fields.map(|field| json!(field)).collect(), "application/x-www-form-urlencoded")
            }
            BodyMode::MultipartForm => {
                let parts = body.multipart_form.iter().filter(|part| part.enabled);
                (parts.map(|part| json!(part)).collect(), "multipart/form-data")
            }
            BodyMode::Graphql => {
                let graphql = body.graphql.clone().unwrap_or_default();
                let variables = if graphql.variables.is_empty() { "{}" } else { &graphql.variables };
                (json!({"query": graphql.query, "variables": without_comments(variables)}), "application/json")
            }
            BodyMode::File => {
                if let Some(file) = body.file.iter().find(|file| file.selected) {
                    self.file = Some(file.file_path.clone()).filter(|path| !path.trim().is_empty());
                    if !file.content_type.is_empty() {
                        self.overwrite_header("content-type", file.content_type.clone());
                    }
                }
                (Value::Null, "application/octet-stream")
            }
            BodyMode::None | BodyMode::Grpc | BodyMode::Ws | BodyMode::Unknown(_) => return,
        };
        self.draft.body = value;
        if content_type_of(&self.draft).is_none() {
            self.overwrite_header("content-type", content_type.to_owned());
        }
    }

    /// A bearer token and an API key go in before the scripts run, which may read or replace them.
    fn place_credential(&mut self) {
        let (name, value) = match &self.auth {
            Scheme::Bearer(bearer) => {
                ("Authorization".to_owned(), format!("Bearer {}", bearer.token.as_deref().unwrap_or_default()))
            }
            Scheme::ApiKey(key) if !key.is_in_query() => {
                (key.key.clone().unwrap_or_default(), key.value.clone().unwrap_or_default())
            }
            _ => return,
        };
        if !name.is_empty() {
            self.overwrite_header(&name, value);
        }
    }

    fn overwrite_header(&mut self, name: &str, value: String) {
        self.draft.headers.retain(|header| !(header.enabled && header.name.eq_ignore_ascii_case(name)));
        self.draft.headers.push(Entry::new(name, value));
    }
}

pub(super) fn content_type_of(draft: &Draft) -> Option<&str> {
    let mut enabled = draft.headers.iter().filter(|header| header.enabled);
    enabled.rfind(|header| header.name.eq_ignore_ascii_case("content-type")).map(|header| header.value.as_str())
}

/// What `req` shows once the request has gone out.
pub fn draft_as_sent(mut filled: Draft, sent: &Sent) -> Draft {
    let body = sent.body.as_deref().unwrap_or_default();
    match super::body::Encoding::of(content_type_of(&filled)) {
        super::body::Encoding::Form => filled.body = String::from_utf8_lossy(body).into(),
        _ if filled.body_mode == BodyMode::Graphql => {
            filled.body = serde_json::from_slice(body).unwrap_or_else(|_| to_text(&filled.body).into());
        }
        _ => {}
    }
    // A written header keeps its spelling, as `req.getHeader` matches names exactly.
    let enabled = filled.headers.iter().enumerate().filter(|(_, header)| header.enabled);
    let written: HashMap<_, _> = enabled.map(|(index, header)| (header.name.to_ascii_lowercase(), index)).collect();
    for (name, value) in &sent.headers {
        match written.get(&name.to_ascii_lowercase()) {
            Some(index) => filled.headers[*index].value.clone_from(value),
            None => filled.headers.push(Entry::new(name, value)),
        }
    }
    Draft { url: sent.url.clone(), ..filled }
}
