//! Writes a collection run as a reply: its summary, and one page of its results or of the causes of its failures.

use serde_json::{Value, json};

use super::limit::{FRAME_BYTES, Limit, size_of, to_value};
use super::lists::Paging;
use super::run_head::{Head, outcome};
use super::selection::{Part, Selection};
use super::{brief, request_result};
use crate::error::{Code, Error, NextStep, Result};
use crate::model::json::joined;
use crate::run::{BodyWindow, RunView};
use crate::state::Detail;

const MAX_PARSE_FAILURES: usize = 50;

pub fn reply(limit: Limit, run: &RunView, selection: &Selection) -> Result<Value> {
    let detail = selection.detail.map_or(run.options().detail, Detail::from);
    let (paging, id) = (selection.paging(), run.info().id.as_str());
    match (&selection.query, selection.part) {
        (None, None) => overview(limit, run, detail, selection),
        (None, Some(Part::Stats)) => paging.page("stats", run.stats()).with("run_id", id).cut(limit, to_value),
        (None, Some(Part::Coverage)) => missing_operations(limit, run, paging),
        (None, Some(Part::Warnings)) => {
            paging.page("warnings", warnings(run, detail)).with("run_id", id).cut(limit, to_value)
        }
        _ => {
            let message = "`query` and this `part` read one request, and this is a collection run";
            Err(Error::new(Code::InvalidArgument, message).next_step(NextStep::ChooseResult))
        }
    }
}

pub fn missing_operations(limit: Limit, run: &RunView, paging: Paging) -> Result<Value> {
    let coverage = run.coverage().ok_or_else(|| {
        Error::new(Code::InvalidArgument, "only a collection run that was given `openapi` has coverage")
    })?;
    paging.page("missing", coverage.missing).with("run_id", run.info().id.as_str()).cut(limit, to_value)
}

fn overview(limit: Limit, run: &RunView, detail: Detail, selection: &Selection) -> Result<Value> {
    let mut reply = request_result::cut_lists(summary(run, detail), limit.bytes / 2);
    let room = limit.bytes.saturating_sub(size_of(&reply) + FRAME_BYTES);
    let (offset, length) = (selection.offset.unwrap_or(0), selection.limit.unwrap_or(usize::MAX));
    let (key, page, total) = if detail == Detail::Brief {
        let causes = run.causes();
        let entries = causes.iter().skip(offset).take(length);
        ("failures", fill(entries, room, limit, |cause, _| Ok(brief::failure(cause)))?, causes.len())
    } else {
        let shown = run.indexes(detail);
        let entries = shown.iter().skip(offset).take(length);
        ("results", fill(entries, room, limit, |index, room| result(run, *index, room))?, shown.len())
    };
    let next = offset.saturating_add(page.len());
    reply[key] = page.into();
    if next < total {
        reply["next_offset"] = next.into();
        reply["hint"] = format!("{} more: call bruno_get_request_run with `offset: {next}`", total - next).into();
    }
    Ok(reply)
}

/// Returns everything but the results.
fn summary(run: &RunView, detail: Detail) -> Value {
    let (info, parse_failures) = (run.info(), run.parse_failures());
    let failures = &parse_failures[..parse_failures.len().min(MAX_PARSE_FAILURES)];
    let mut reply =
        joined(json!(Head::of(info, info.status)), json!({"summary": info.summary(), "parse_failures": failures}));
    if !run.report_paths().is_empty() {
        reply["report_paths"] = json!(run.report_paths());
    }
    if failures.len() < parse_failures.len() {
        reply["parse_failures_total"] = parse_failures.len().into();
    }
    let mut reply = joined(reply, outcome(run));
    reply["warnings"] = warnings(run, detail).into();
    if let Some(coverage) = run.coverage() {
        reply["coverage"] = json!(coverage);
    }
    let mut stats = run.stats();
    if detail == Detail::Brief {
        // The requests that failed or needed a retry are the news, so they come first.
        stats.sort_by_key(|request| request.passed == request.runs && request.flaky == 0);
    }
    if !stats.is_empty() {
        reply["stats"] = json!(stats);
    }
    if detail == Detail::Brief && info.summary().flaky > 0 {
        reply["flaky"] = json!(brief::sample(&run.flaky()));
    }
    reply
}

fn warnings(run: &RunView, detail: Detail) -> Vec<String> {
    if detail == Detail::Brief { brief::warnings(run) } else { run.warnings() }
}

fn result(run: &RunView, index: usize, room: usize) -> Result<Value> {
    let view = |window| (json!({"run_id": run.info().id, "index": index}), run.result(index, window));
    request_result::cut(BodyWindow::first(run.options().max_body_bytes), room, view)
}

/// Writes as many of `entries` as fit in `room` bytes, and at least one. `write` is told how large an entry may be.
fn fill<T>(
    entries: impl Iterator<Item = T>,
    mut room: usize,
    limit: Limit,
    write: impl Fn(T, usize) -> Result<Value>,
) -> Result<Vec<Value>> {
    let mut page = Vec::new();
    for entry in entries {
        // Only the first entry is cut to the room that is left. A later one that does not fit opens the next page.
        let value = write(entry, if page.is_empty() { room } else { limit.bytes })?;
        let size = size_of(&value) + ",".len();
        if size > room && !page.is_empty() {
            break;
        }
        room = room.saturating_sub(size);
        page.push(value);
    }
    Ok(page)
}
