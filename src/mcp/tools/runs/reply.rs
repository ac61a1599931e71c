//! A stored run, or a part of it, as a reply.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::arguments::{Part, Selection};
use super::{fit, query};
use crate::error::{Code, Error, Result};
use crate::mcp::reply::{size_of, to_value};
use crate::mcp::{Call, Paging};
use crate::model::json::joined;
use crate::model::limits::JSON_VALUES;
use crate::report::Report;
use crate::run::{BodyWindow, Detail, RequestRun, Run, Snapshot, Status, Summary};

const PARSE_FAILURES_SHOWN: usize = 50;

/// What every reply about a run begins with.
#[serde_with::skip_serializing_none]
#[derive(Serialize)]
struct Head<'a> {
    run_id: &'a str,
    correlation_id: Option<&'a str>,
    status: Status,
    name: &'a str,
    collection_path: &'a str,
    item_pathname: Option<&'a str>,
}

impl<'a> Head<'a> {
    fn of(run: &'a Run, status: Status) -> Self {
        Self {
            run_id: &run.id,
            correlation_id: run.correlation_id.as_deref(),
            status,
            name: &run.subject.name,
            collection_path: &run.subject.collection_path,
            item_pathname: run.subject.item_pathname.as_deref(),
        }
    }
}

/// A run in a list.
#[serde_with::skip_serializing_none]
#[derive(Serialize)]
pub struct Listed<'a> {
    #[serde(flatten)]
    head: Head<'a>,
    started_at: String,
    duration_ms: f64,
    summary: Option<Summary>,
}

impl<'a> Listed<'a> {
    pub fn of(run: &'a Run) -> Self {
        let (status, summary) = run.status();
        Self {
            head: Head::of(run, status),
            started_at: iso(run.started_at),
            duration_ms: summary.duration_ms,
            summary: run.subject.item_pathname.is_none().then_some(summary),
        }
    }
}

fn iso(time: Timestamp) -> String {
    format!("{time:.3}")
}

pub fn started(run: &Run) -> Value {
    json!(Head::of(run, Status::Running))
}

/// The run as the call that made it answers.
pub fn first_reply(call: &Call, snapshot: &Snapshot) -> Result<Value> {
    selected(call, snapshot, &Selection::default())
}

pub fn selected(call: &Call, snapshot: &Snapshot, selection: &Selection) -> Result<Value> {
    if let Some(report) = selection.report {
        return document(call, snapshot, report);
    }
    let (run, results) = (&snapshot.run, &snapshot.state.results);
    let is_single = run.subject.item_pathname.is_some();
    let result = match selection.index {
        Some(index) => results.get(index).ok_or_else(|| {
            Error::new(
                Code::NotFound,
                format!("the run has {} results, and none with the index {index}", results.len()),
            )
            .hint("indexes count from 0")
        })?,
        None if is_single => match results.first().filter(|_| snapshot.state.status != Status::Running) {
            Some(only) => only,
            None => return Ok(joined(json!(Head::of(run, snapshot.state.status)), outcome(snapshot))),
        },
        None if selection.query.is_none() && selection.part.is_none() => {
            return collection_run(call, snapshot, selection);
        }
        None => {
            let error =
                Error::new(Code::InvalidArgument, "`query` and `part` read one request, and this is a collection run");
            return Err(error.hint("add the `index` of a result"));
        }
    };
    let paging = Paging { limit: selection.limit, offset: selection.offset };
    match (&selection.query, selection.part) {
        (Some(_), Some(_)) => Err(Error::new(Code::InvalidArgument, "give only one of `query` and `part`")),
        (Some(query), None) => matches(call, snapshot, result, query, paging),
        (None, Some(part)) => part_of(call, snapshot, result, part, paging),
        (None, None) => {
            let window =
                BodyWindow { offset: paging.offset.unwrap_or(0), length: paging.limit.unwrap_or(run.max_body_bytes) };
            request_run(call, snapshot, result, window)
        }
    }
}

fn document(call: &Call, snapshot: &Snapshot, report: Report) -> Result<Value> {
    let (id, limit) = (&snapshot.run.id, call.config.max_reply_bytes);
    let reply = json!({"run_id": id, "status": snapshot.state.status, "report": report.render(snapshot)?});
    let size = size_of(&reply);
    if size <= limit {
        return Ok(reply);
    }
    let message = format!("the report takes {size} bytes, and BRUNO_MAX_REPLY_BYTES is {limit}");
    let route = format!("GET /runs/{id}/report.{}", report.extension());
    Err(Error::new(Code::TooLarge, message).hint(format!("fetch `{route}` with the token, or run with `save_reports`")))
}

/// The warnings and the error of the run as a whole.
fn outcome(snapshot: &Snapshot) -> Value {
    let mut outcome = json!({"warnings": snapshot.warnings()});
    if let Some(error) = snapshot.error() {
        outcome["error"] = json!(error);
    }
    outcome
}

fn request_run(call: &Call, snapshot: &Snapshot, result: &RequestRun, window: BodyWindow) -> Result<Value> {
    let is_single = snapshot.run.subject.item_pathname.is_some();
    fit::request(window, call.config.max_reply_bytes, |window| {
        let mut view = snapshot.view(result, window);
        if is_single {
            view.status = snapshot.state.status;
            view.error = view.error.or(snapshot.error());
            view.warnings.extend(snapshot.warnings());
        }
        Ok((json!(Head::of(&snapshot.run, view.status)), view))
    })
}

fn collection_run(call: &Call, snapshot: &Snapshot, selection: &Selection) -> Result<Value> {
    let (run, state, budget) = (&snapshot.run, &snapshot.state, call.config.max_reply_bytes);
    let failures = &state.parse_failures[..state.parse_failures.len().min(PARSE_FAILURES_SHOWN)];
    let mut reply =
        joined(json!(Head::of(run, state.status)), json!({"summary": state.summary, "parse_failures": failures}));
    if !state.report_paths.is_empty() {
        reply["report_paths"] = json!(state.report_paths);
    }
    if failures.len() < state.parse_failures.len() {
        reply["parse_failures_total"] = state.parse_failures.len().into();
    }
    let mut reply = fit::lists(joined(reply, outcome(snapshot)), budget / 2);

    let detail = selection.detail().unwrap_or(run.subject.detail);
    let mut shown: Vec<_> = state.results.iter().enumerate().collect();
    shown.retain(|(_, result)| detail == Detail::Full || (detail == Detail::Failures && result.needs_attention()));
    if detail == Detail::Failures {
        // If the reply is cut, warnings and skips must not have taken the place of a failure.
        shown.sort_by_key(|(_, result)| !result.status.is_failure());
    }
    let offset = selection.offset.unwrap_or(0);
    let mut room = budget.saturating_sub(size_of(&reply) + fit::MARGIN);
    let mut page = Vec::new();
    for (index, result) in shown.iter().skip(offset).take(selection.limit.unwrap_or(usize::MAX)) {
        // Only the first is cut to fit; a later one opens the next page.
        let own_room = if page.is_empty() { room } else { budget };
        let view = |window| Ok((json!({"run_id": run.id, "index": index}), snapshot.view(result, window)));
        let value = fit::request(BodyWindow::first(run.max_body_bytes), own_room, view)?;
        match room.checked_sub(size_of(&value) + ",".len()) {
            None if !page.is_empty() => break,
            left => room = left.unwrap_or(0),
        }
        page.push(value);
    }
    let next = offset.saturating_add(page.len());
    reply["results"] = page.into();
    if next < shown.len() {
        reply["next_offset"] = next.into();
        reply["hint"] = format!("{} more: call bruno_get_request_run with `offset: {next}`", shown.len() - next).into();
    }
    Ok(reply)
}

fn matches(call: &Call, snapshot: &Snapshot, result: &RequestRun, query: &str, paging: Paging) -> Result<Value> {
    let path = query::parse(query)?;
    let body = snapshot.json_body(result).ok_or_else(|| {
        Error::new(Code::InvalidArgument, format!("`query` needs a JSON response body of at most {JSON_VALUES} values"))
            .hint("read the body with `offset` and `limit`")
    })?;
    let found = path.query(&body).all();
    let reply = paging.list_with(call, "matches", found, json!({"run_id": snapshot.run.id}))?;
    if size_of(&reply) > call.config.max_reply_bytes {
        let error = Error::new(Code::TooLarge, "a single match is larger than BRUNO_MAX_REPLY_BYTES");
        return Err(error.hint("narrow the query, or end it with `[*]` to page through the match's parts"));
    }
    Ok(reply)
}

fn part_of(call: &Call, snapshot: &Snapshot, result: &RequestRun, part: Part, paging: Paging) -> Result<Value> {
    let view = snapshot.view(result, BodyWindow::first(0));
    let (key, items) = match part {
        Part::Tests => ("tests", to_value(view.tests)?),
        Part::Assertions => ("assertions", to_value(view.assertions)?),
        Part::Logs => ("logs", to_value(view.logs)?),
        Part::Warnings => ("warnings", to_value([view.warnings, snapshot.warnings()].concat())?),
        Part::Messages => ("messages", to_value(view.response.and_then(|response| response.messages))?),
        Part::Headers => {
            let headers = view.response.into_iter().flat_map(|response| response.headers);
            ("headers", headers.map(|(name, value)| json!({"name": name, "value": value})).collect())
        }
        Part::Variables => {
            let layers = view.variables.iter().filter_map(|(layer, set)| Some((layer, set.as_object()?)));
            let all = layers.flat_map(|(layer, set)| {
                set.iter().map(move |(name, value)| json!({"layer": layer, "name": name, "value": value}))
            });
            ("variables", all.collect())
        }
    };
    paging.list_with(call, key, items.as_array().map_or(&[][..], Vec::as_slice), json!({"run_id": snapshot.run.id}))
}
