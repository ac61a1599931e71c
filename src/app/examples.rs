//! Saves the response of a stored run as an example of its request.

use std::sync::Arc;

use serde_json::{Value, json};

use super::files::Files;
use crate::error::{Code, Error, NextStep, Result, Wording};
use crate::model::json::{one_or_many, to_text};
use crate::model::{
    Entry, Example, ExampleBody, ExampleRequest, ExampleResponse, MediaType, Param, Request, RequestKind,
    names_a_secret,
};
use crate::run::{BodyWindow, ResponseView, RunView};
use crate::state::RunRecord;
use crate::workspace::operations::requests;
use crate::workspace::{Changed, Edit, EnvironmentChoice, RequestChoice, SavedRequest, Workspace, WriteOptions};

pub struct NewExample {
    /// A run with a single result needs no index.
    pub index: Option<usize>,
    /// The default name is the response's status.
    pub name: Option<String>,
}

/// A response that is ready to be saved, with its secrets masked.
struct Captured {
    request: RequestChoice,
    name: String,
    response: ExampleResponse,
    warnings: Vec<String>,
}

pub async fn save(
    files: &Files,
    record: Arc<RunRecord>,
    new: NewExample,
    options: WriteOptions,
    wording: Arc<dyn Wording>,
    runs_mask_secrets: bool,
) -> Result<Changed<SavedRequest>> {
    let capturing = files.read(move |workspace| {
        // The setting is about replies. A file is usually committed, so it gets no saved secret either way.
        let secrets = if runs_mask_secrets { Vec::new() } else { saved_secrets(workspace, &record)? };
        capture(&RunView::new(record, wording).masking(secrets), new)
    });
    let Captured { request, name, response, mut warnings } = capturing.await?;
    if !runs_mask_secrets {
        warnings.push("BRUNO_MASK_SECRETS is off, so only the secrets of environments and `.env` were masked".into());
    }
    let edit_for = move |saved: &Request| Ok(adding_example(saved, name, response));
    let mut changed =
        files.write(options, move |transaction| requests::update(transaction, &request, None, edit_for)).await?;
    changed.warnings.extend(warnings);
    Ok(changed)
}

/// Returns the secrets that the workspace holds, for a run that has collected none.
fn saved_secrets(workspace: &Workspace, record: &RunRecord) -> Result<Vec<String>> {
    let mut values = Vec::from_iter(workspace.stored_secrets()?.all_values().cloned());
    let collection = workspace.collection(&record.info.subject.collection_path)?;
    if let Some(name) = record.info.subject.environment.clone()
        && let Ok(active) = workspace.active_environment(Some(&collection), &EnvironmentChoice::Name(name))
    {
        values.extend(active.secrets.iter().filter_map(|name| active.variables.get(name)).cloned());
    }
    let dotenv = workspace.dotenv_variables(&collection)?.into_iter().filter(|(name, _)| names_a_secret(name));
    Ok(values.iter().map(|value| to_text(value).into_owned()).chain(dotenv.map(|(_, value)| value)).collect())
}

fn capture(run: &RunView, new: NewExample) -> Result<Captured> {
    let refusal = |message: String| Error::new(Code::InvalidArgument, message);
    if run.info().subject.is_unsaved {
        return Err(refusal("the request of this run has no file".into()).next_step(NextStep::SaveRequest));
    }
    if new.name.as_ref().is_some_and(|name| name.trim().is_empty()) {
        return Err(refusal("an example's name cannot be empty".into()));
    }
    let index = choose_result(run, new.index)?;
    let result = run.result(index, BodyWindow::whole());
    let pathname = result.item_pathname;
    if !result.kind.is_http() {
        return Err(refusal(format!("`{pathname}` is no HTTP request, and Bruno has examples only for those")));
    }
    if result.kind == RequestKind::Graphql && !pathname.ends_with(".bru") {
        return Err(refusal(format!("`{pathname}` is a GraphQL request, for which a .yml file cannot hold examples")));
    }
    let response = result.response.ok_or_else(|| refusal(format!("`{pathname}` got no response in this run")))?;
    if response.body.truncated {
        let error = Error::new(Code::TooLarge, format!("the run did not keep the whole response of `{pathname}`"));
        return Err(error.hint("run that request alone, and save the example from that run"));
    }

    let mut warnings = Vec::new();
    let body = example_body(&response, run.json_body(index));
    if body.is_none() {
        warnings.push("the response's body is binary, so the example is saved without it".to_owned());
    }
    let status = format!("{} {}", response.status, response.status_text);
    Ok(Captured {
        request: RequestChoice::Path { collection_path: result.collection_path, item_pathname: pathname, uid: None },
        name: new.name.unwrap_or(status).trim().to_owned(),
        response: ExampleResponse {
            status: Some(response.status.into()),
            headers: example_headers(&response),
            status_text: (!response.status_text.is_empty()).then_some(response.status_text),
            body,
        },
        warnings,
    })
}

fn choose_result(run: &RunView, index: Option<usize>) -> Result<usize> {
    let count = run.result_count();
    let error = match index {
        Some(index) if index < count => return Ok(index),
        None if count == 1 => return Ok(0),
        _ if count == 0 => return Err(Error::new(Code::NotFound, "the run has no result")),
        Some(index) => {
            Error::new(Code::NotFound, format!("the run has {count} results, and none with the index {index}"))
        }
        None => Error::new(Code::InvalidArgument, format!("the run has {count} results")),
    };
    Err(error.next_step(NextStep::ChooseResult))
}

/// Cookies are left out, because they are credentials and the file is usually committed.
fn example_headers(response: &ResponseView) -> Vec<Entry> {
    let mut headers = Vec::new();
    for (name, values) in response.headers.iter().filter(|(name, _)| *name != "set-cookie") {
        for value in one_or_many(values) {
            headers.push(Entry::new(name, to_text(value)));
        }
    }
    headers
}

/// Returns `None` for a binary body.
fn example_body(response: &ResponseView, json: Option<Value>) -> Option<ExampleBody> {
    if response.body.body_encoding.is_some() {
        return None;
    }
    if let Some(json) = json {
        // Three apostrophes would end the text in a .bru file. In JSON they can be written as escapes.
        let content = format!("{json:#}").replace("'''", r"\u0027\u0027\u0027");
        return Some(ExampleBody { kind: "json".into(), content });
    }
    let media_type = MediaType::parse(response.headers.get("content-type").and_then(Value::as_str).unwrap_or_default());
    let kind = match media_type.essence() {
        "text/html" => "html",
        _ if media_type.is_xml() => "xml",
        _ => "text",
    };
    Some(ExampleBody { kind: kind.into(), content: to_text(&response.body.body).into_owned() })
}

/// An example that has the same name is replaced, and keeps its place and its description.
fn adding_example(saved: &Request, name: String, response: ExampleResponse) -> Edit {
    let mut examples = saved.examples.clone();
    let example =
        Example { name, description: None, kind: saved.kind, request: as_saved(saved), response: Some(response) };
    match examples.iter_mut().find(|existing| existing.name == example.name) {
        Some(existing) => *existing = Example { description: existing.description.take(), ..example },
        None => examples.push(example),
    }
    Edit::default().setting("examples", Some(json!(examples)))
}

/// The rows of an example have no descriptions, and it holds only the body that is sent.
fn as_saved(saved: &Request) -> ExampleRequest {
    let spec = &saved.request;
    let params = spec.params.iter().map(|param| Param { description: None, annotations: Vec::new(), ..param.clone() });
    let headers =
        spec.headers.iter().map(|header| Entry { enabled: header.enabled, ..Entry::new(&header.name, &header.value) });
    ExampleRequest {
        method: spec.method.clone(),
        url: Some(spec.url.clone()),
        params: params.collect(),
        headers: headers.collect(),
        body: spec.body.without_unsent(),
    }
}
