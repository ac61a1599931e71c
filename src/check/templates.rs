//! Lists the texts in which a run fills placeholders.

use std::collections::HashSet;
use std::convert::Infallible;

use super::file::enabled;
use crate::model::{Auth, BodyMode, Entry, Field, Lines, RequestSpec};
use crate::variables::placeholders;

pub(super) struct Template {
    /// The text starts on this line of its file.
    pub line: Option<u32>,
    pub text: String,
}

pub(super) fn header_templates(headers: &[Entry], lines: &Lines) -> Vec<Template> {
    let template = |(index, header): (usize, &Entry)| Template {
        line: lines.of(Field::Header(index)),
        text: format!("{} {}", header.name, header.value),
    };
    enabled(headers).map(template).collect()
}

pub(super) fn auth_templates(auth: &Auth, line: Option<u32>) -> Vec<Template> {
    let mut templates = Vec::new();
    let Ok(()) = auth.scheme().unwrap_or_default().fill_texts(|text| {
        templates.push(Template { line, text: text.replace('\n', " ") });
        Ok::<_, Infallible>(())
    });
    templates
}

pub(super) fn assertion_templates(spec: &RequestSpec, lines: &Lines) -> Vec<Template> {
    let template = |(index, assertion): (usize, &Entry)| Template {
        line: lines.of(Field::Assertion(index)),
        text: assertion.value.clone(),
    };
    enabled(&spec.assertions).map(template).collect()
}

/// Returns the texts that only a request sends: its URL, path params and body.
pub(super) fn request_templates(spec: &RequestSpec, lines: &Lines) -> Vec<Template> {
    let mut texts = vec![(Field::Url, spec.url.clone())];
    for (index, param) in spec.params.iter().enumerate() {
        if param.enabled && param.is_path() {
            texts.push((Field::Param(index), param.value.clone()));
        }
    }
    texts.extend(body_texts(spec));
    texts.into_iter().map(|(field, text)| Template { line: lines.of(field), text }).collect()
}

fn body_texts(spec: &RequestSpec) -> Vec<(Field, String)> {
    let body = &spec.body;
    let whole = |text: &Option<String>| vec![(Field::Body, text.clone().unwrap_or_default())];
    let entries = |texts: Vec<Option<String>>| {
        texts.into_iter().enumerate().filter_map(|(index, text)| Some((Field::BodyEntry(index), text?))).collect()
    };
    match body.mode {
        BodyMode::Json => {
            // A placeholder in a comment is never filled.
            let (text, sent) = (
                body.json.clone().unwrap_or_default(),
                crate::run::without_comments(body.json.as_deref().unwrap_or_default()),
            );
            let kept: HashSet<_> = placeholders(&sent).map(|found| found.name).collect();
            let lines = text
                .lines()
                .map(|line| if placeholders(line).all(|found| kept.contains(found.name)) { line } else { "" });
            vec![(Field::Body, lines.collect::<Vec<_>>().join("\n"))]
        }
        BodyMode::Text => whole(&body.text),
        BodyMode::Xml => whole(&body.xml),
        BodyMode::Sparql => whole(&body.sparql),
        BodyMode::Graphql => {
            let graphql = body.graphql.clone().unwrap_or_default();
            vec![(Field::Body, graphql.query), (Field::Body, graphql.variables.replace('\n', " "))]
        }
        BodyMode::FormUrlEncoded => {
            entries(body.form_url_encoded.iter().map(|field| field.enabled.then(|| field.value.clone())).collect())
        }
        BodyMode::MultipartForm => {
            entries(body.multipart_form.iter().map(|part| part.enabled.then(|| part.value.texts().join(" "))).collect())
        }
        BodyMode::File => entries(body.file.iter().map(|file| file.selected.then(|| file.file_path.clone())).collect()),
        BodyMode::Ws | BodyMode::Grpc => {
            entries(body.ws.iter().chain(&body.grpc).map(|message| Some(message.content.replace('\n', " "))).collect())
        }
        BodyMode::None | BodyMode::Unknown(_) => Vec::new(),
    }
}
