//! Builds the request that scripts see, both before and after it is sent.

use std::collections::HashMap;

use serde_json::{Map, json};

use super::comments::without_comments;
use super::encoding::{Encoding, content_type_of};
use super::query::QueryBreak;
use crate::error::{Code, Error, Result};
use crate::model::{
    AuthMode, Body, BodyMode, Draft, DraftBody, Entry, FormField, RequestKind, SavedMessage, Scheme, Sent,
};
use crate::run::inherit::Lineage;

/// A draft, together with the parts of a request that scripts do not see.
#[derive(Clone)]
pub struct FullDraft {
    pub draft: Draft,
    pub auth: Scheme,
    /// The path of a body of mode `file`.
    pub file: Option<String>,
    /// The messages of a WebSocket or gRPC request.
    pub messages: Vec<String>,
    /// The variables whose values broke the query apart when the URL was filled.
    pub query_breaks: Vec<QueryBreak>,
}

/// Merges a saved request with what it inherits.
pub fn draft(lineage: Lineage<'_>) -> Result<FullDraft> {
    let (request, spec) = (&lineage.item.request.value, lineage.spec());
    let auth = lineage.auth();
    let scheme = auth.value.scheme().ok_or_else(|| {
        let message = format!("{} is not an auth mode", json!(auth.value.mode));
        Error::new(Code::Auth, message)
            .hint(format!("use one of {}", AuthMode::NAMES.join(", ")))
            .in_file(auth.file)
            .at_line(auth.line)
    })?;
    let path_params = spec.params.iter().filter(|param| param.is_path());
    let method = if spec.method.is_empty() && request.kind != RequestKind::Grpc { "GET" } else { &spec.method };
    let auth_mode = match &auth.value.mode {
        AuthMode::Inherit => AuthMode::default(),
        mode => mode.clone(),
    };
    let draft = Draft {
        name: request.name.clone(),
        tags: lineage.tags(),
        method: method.to_owned(),
        url: spec.url.clone(),
        path_params: path_params
            .map(|param| Entry { enabled: param.enabled, ..Entry::new(&param.name, &param.value) })
            .collect(),
        headers: lineage.headers(),
        omitted_headers: request.settings.omit_headers.clone(),
        body: DraftBody::None,
        body_mode: spec.body.mode.clone(),
        auth_mode,
        timeout_ms: None,
        max_redirects: None,
        parse_response_json: true,
    };
    let mut full = FullDraft { draft, auth: scheme, file: None, messages: Vec::new(), query_breaks: Vec::new() };
    let contents = |messages: &[SavedMessage]| messages.iter().map(|message| message.content.clone()).collect();
    match request.kind {
        RequestKind::Http | RequestKind::Graphql => full.set_body(&spec.body),
        RequestKind::WebSocket => full.messages = contents(&spec.body.ws),
        RequestKind::Grpc => full.messages = contents(&spec.body.grpc),
    }
    full.add_credential_header();
    Ok(full)
}

impl FullDraft {
    fn set_body(&mut self, body: &Body) {
        let text = |text: &Option<String>| DraftBody::Text(text.clone().unwrap_or_default());
        let (value, content_type) = match body.mode {
            BodyMode::Json => match body.json.as_deref() {
                None | Some("") => return,
                Some(json) => (DraftBody::Text(without_comments(json).into_owned()), "application/json"),
            },
            BodyMode::Text => (text(&body.text), "text/plain"),
            BodyMode::Xml => (text(&body.xml), "application/xml"),
            BodyMode::Sparql => (text(&body.sparql), "application/sparql-query"),
            BodyMode::FormUrlEncoded => {
                let fields = body.form_url_encoded.iter().filter(|field| field.enabled);
                (DraftBody::Fields(fields.map(FormField::from).collect()), "application/x-www-form-urlencoded")
            }
            BodyMode::MultipartForm => {
                let parts = body.multipart_form.iter().filter(|part| part.enabled);
                (DraftBody::Fields(parts.map(FormField::from).collect()), "multipart/form-data")
            }
            BodyMode::Graphql => {
                let graphql = body.graphql.clone().unwrap_or_default();
                let variables = if graphql.variables.is_empty() { "{}" } else { &graphql.variables };
                let parts = [("query", json!(graphql.query)), ("variables", json!(without_comments(variables)))];
                let parts: Map<_, _> = parts.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
                (DraftBody::Graphql(parts), "application/json")
            }
            BodyMode::File => {
                if let Some(file) = body.file.iter().find(|file| file.selected) {
                    self.file = Some(file.file_path.clone()).filter(|path| !path.trim().is_empty());
                    if !file.content_type.is_empty() {
                        self.overwrite_header("content-type", file.content_type.clone());
                    }
                }
                (DraftBody::None, "application/octet-stream")
            }
            BodyMode::None | BodyMode::Grpc | BodyMode::Ws | BodyMode::Unknown(_) => return,
        };
        self.draft.body = value;
        if content_type_of(&self.draft).is_none() {
            self.overwrite_header("content-type", content_type.to_owned());
        }
    }

    /// Adds a bearer token or an API key before the scripts run, so that they can read or replace it.
    fn add_credential_header(&mut self) {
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

/// Returns the request that `req` shows after it has been sent.
pub fn draft_as_sent(mut filled: Draft, sent: &Sent) -> Draft {
    let body = sent.body.as_deref().unwrap_or_default();
    if Encoding::of(content_type_of(&filled)) == Encoding::Form {
        filled.body = DraftBody::Text(String::from_utf8_lossy(body).into_owned());
    } else if filled.body_mode == BodyMode::Graphql {
        filled.body = match serde_json::from_slice(body) {
            Ok(json) => DraftBody::from_json(json, &filled.body_mode),
            Err(_) => DraftBody::Text(filled.body.to_text().into_owned()),
        };
    }
    // A written header keeps its spelling, because `req.getHeader` matches names exactly.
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
