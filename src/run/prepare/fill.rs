//! Fills a draft's placeholders, and reports those that stay unfilled.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;

use serde::de::IgnoredAny;
use serde_json::Value;

use super::draft::FullDraft;
use super::encoding::{Encoding, content_type_of};
use super::query::QueryBreak;
use crate::error::{Code, Error, NextStep, Result};
use crate::model::{BodyMode, Draft, DraftBody, Entry, FormField};
use crate::variables::{Filler, Trace, placeholders};

pub fn fill(full: &mut FullDraft, filler: &mut Filler<'_>) -> Result<()> {
    let draft = &mut full.draft;
    let written_url = draft.url.clone();
    filler.fill(&mut draft.url)?;
    full.query_breaks = QueryBreak::find(&written_url, &draft.url, filler)?;
    fill_headers(&mut draft.headers, filler)?;
    for param in draft.path_params.iter_mut().filter(|param| param.enabled) {
        filler.fill(&mut param.value)?;
    }
    fill_body(draft, filler)?;
    if let Some(path) = &mut full.file {
        filler.fill(path)?;
    }
    for message in &mut full.messages {
        let is_json = draft.body_mode != BodyMode::Ws || serde_json::from_str::<IgnoredAny>(message).is_ok();
        if is_json {
            filler.fill_json(message)?;
        } else {
            filler.fill(message)?;
        }
    }
    full.auth.fill_texts(|text| filler.fill(text))
}

/// Fills the enabled headers. If filling gives two of them the same name, the later one replaces the earlier, which
/// keeps them from being sent as a list.
fn fill_headers(headers: &mut Vec<Entry>, filler: &mut Filler<'_>) -> Result<()> {
    let written_names: Vec<String> = headers.iter().map(|header| header.name.clone()).collect();
    let mut last_written = HashMap::new();
    for (header, written) in headers.iter_mut().zip(&written_names).filter(|(header, _)| header.enabled) {
        filler.fill(&mut header.name)?;
        filler.fill(&mut header.value)?;
        last_written.insert(header.name.clone(), written);
    }
    let with_names = std::mem::take(headers).into_iter().zip(&written_names);
    let kept = with_names.filter(|(header, written)| !header.enabled || last_written[&header.name] == *written);
    *headers = kept.map(|(header, _)| header).collect();
    Ok(())
}

/// Fills the body. Its content type, and not its saved mode, decides how.
fn fill_body(draft: &mut Draft, filler: &mut Filler<'_>) -> Result<()> {
    let encoding = Encoding::of(content_type_of(draft));
    match (&mut draft.body, encoding) {
        (DraftBody::Text(text), Encoding::Json) => filler.fill_json(text)?,
        (DraftBody::Text(text), _) => filler.fill(text)?,
        (DraftBody::Graphql(parts), _) => {
            for part in parts.values_mut() {
                match part {
                    Value::String(text) => filler.fill_json(text)?,
                    other => filler.fill_value(other)?,
                }
            }
        }
        (DraftBody::Fields(fields), Encoding::Form | Encoding::Multipart) => {
            for value in fields.iter_mut().filter_map(FormField::value_mut) {
                filler.fill_value(value)?;
            }
        }
        (DraftBody::Fields(_) | DraftBody::Json(_), Encoding::Json) => fill_as_json_text(draft, filler)?,
        _ => {}
    }
    Ok(())
}

/// Fills an object or a list through its JSON text, because collections escape their variables by hand for JSON text.
/// If the filled text is not valid JSON, each string is filled by itself instead.
fn fill_as_json_text(draft: &mut Draft, filler: &mut Filler<'_>) -> Result<()> {
    let mut text = draft.body.to_text().into_owned();
    if !text.contains("{{") {
        return Ok(());
    }
    filler.fill_json(&mut text)?;
    let filled = match serde_json::from_str(&text) {
        Ok(filled) => filled,
        Err(_) => {
            let mut value = draft.body.to_json();
            filler.fill_value(&mut value)?;
            value
        }
    };
    draft.body = DraftBody::from_json(filled, &draft.body_mode);
    Ok(())
}

/// Returns the names of the placeholders that the user's files put in a request.
pub fn placeholder_names(full: &FullDraft) -> HashSet<String> {
    let mut names = HashSet::new();
    let mut add_names = |text: &str| names.extend(placeholders(text).map(|found| found.name.to_owned()));
    let FullDraft { draft, auth, file, messages, .. } = full;
    let entries = draft.headers.iter().chain(&draft.path_params).flat_map(|entry| [&entry.name, &entry.value]);
    for text in entries.chain([&draft.url]).chain(file).chain(messages) {
        add_names(text);
    }
    add_names(&draft.body.to_text());
    let Ok(()) = auth.clone().fill_texts(|text| {
        add_names(text);
        Ok::<(), Infallible>(())
    });
    names
}

/// Warns of the placeholders that were left as text because a server sent them. A prompt with no answer is an error.
pub fn explain(trace: &Trace, warnings: &mut Vec<String>) -> Result<()> {
    let prompts = Vec::from_iter(trace.unresolved.iter().filter(|name| is_prompt(name)));
    if !trace.tainted.is_empty() {
        warnings.push(format!("left as text, because a server's response held it: {}", braced(&trace.tainted)));
    }
    let Some(first) = prompts.first() else { return Ok(()) };
    let answer = NextStep::AnswerPrompt(first[1..].to_owned());
    Err(Error::new(Code::InvalidRequest, format!("no answer was given to {}", braced(prompts))).next_step(answer))
}

/// Says whether a placeholder such as `{{?Name}}` asks the user for its value.
pub fn is_prompt(name: &str) -> bool {
    name.strip_prefix('?').is_some_and(|label| !label.is_empty() && label.trim() == label && !label.contains('{'))
}

/// Writes the first few names as placeholders.
pub fn braced<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    const MAX_SHOWN: usize = 20;
    let names = names.into_iter().take(MAX_SHOWN).map(|name| format!("{{{{{name:.100}}}}}"));
    names.collect::<Vec<_>>().join(", ")
}
