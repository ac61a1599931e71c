//! Writes a stored run, or a part of it, as a reply.

use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::limit::{Limit, Reply, size_of, to_value};
use super::lists::Paging;
use super::run_head::{Head, outcome};
use super::selection::{Part, Selection};
use super::{collection_run, query, request_result};
use crate::error::{Code, Error, Result};
use crate::mcp::wording::ToolWording;
use crate::model::json::joined;
use crate::model::limits::JSON_VALUES;
use crate::report::Report;
use crate::run::{BodyWindow, RunView};
use crate::state::{RunInfo, RunRecord, Status, Summary};

const SMALL_RUN_BYTES: usize = 16 << 10;

pub enum RunReply {
    /// The caller does not wait for the run, and gets only what it needs to poll.
    Started(RunInfo),
    Selected(Arc<RunRecord>, Selection),
}

impl RunReply {
    /// Shows the run as the call that started it does.
    pub fn first(record: Arc<RunRecord>) -> Self {
        Self::Selected(record, Selection::default())
    }
}

impl Reply for RunReply {
    fn into_json(self, limit: Limit) -> Result<Value> {
        match self {
            Self::Started(run) => to_value(Head::of(&run, Status::Running)),
            Self::Selected(record, selection) => selected(limit, &view(record), &selection),
        }
    }

    fn is_small(&self) -> bool {
        match self {
            Self::Started(_) => true,
            Self::Selected(record, selection) => {
                record.bytes() <= SMALL_RUN_BYTES && selection.query.is_none() && selection.report.is_none()
            }
        }
    }
}

/// A whole run, for a caller that cannot ask for a next page. Its bodies are halved until the reply fits.
pub struct WithShortenedBodies {
    pub record: Arc<RunRecord>,
    /// Writes the run with at most this many bytes of each body.
    pub render: fn(&RunView, usize) -> Value,
}

impl Reply for WithShortenedBodies {
    fn into_json(self, limit: Limit) -> Result<Value> {
        let run = view(self.record);
        let mut body_bytes = run.options().max_body_bytes.min(limit.bytes);
        loop {
            let reply = (self.render)(&run, body_bytes);
            if body_bytes == 0 || size_of(&reply) <= limit.bytes {
                return Ok(reply);
            }
            body_bytes /= 2;
        }
    }
}

fn view(record: Arc<RunRecord>) -> RunView {
    RunView::new(record, Arc::new(ToolWording))
}

/// A run as an entry of a list.
pub struct ListedRun(pub RunInfo);

impl Serialize for ListedRun {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[serde_with::skip_serializing_none]
        #[derive(Serialize)]
        struct Fields<'a> {
            #[serde(flatten)]
            head: Head<'a>,
            started_at: String,
            duration_ms: f64,
            summary: Option<Summary>,
        }
        let (run, summary) = (&self.0, self.0.summary());
        let fields = Fields {
            head: Head::of(run, run.status),
            started_at: format!("{:.3}", run.started_at()),
            duration_ms: summary.duration_ms,
            summary: if run.subject.is_single_request() { None } else { Some(summary) },
        };
        fields.serialize(serializer)
    }
}

fn selected(limit: Limit, run: &RunView, selection: &Selection) -> Result<Value> {
    if let Some(report) = selection.report {
        return report_reply(limit, run, report);
    }
    let (info, count) = (run.info(), run.result_count());
    let index = match selection.index {
        Some(index) if index < count => index,
        Some(index) => {
            let message = format!("the run has {count} results, and none with the index {index}");
            return Err(Error::new(Code::NotFound, message).hint("indexes count from 0"));
        }
        None if info.subject.is_single_request() => {
            if count == 0 || info.status == Status::Running {
                return Ok(joined(json!(Head::of(info, info.status)), outcome(run)));
            }
            0
        }
        None => return collection_run::reply(limit, run, selection),
    };
    let paging = selection.paging();
    match (&selection.query, selection.part) {
        (Some(_), Some(_)) => Err(Error::new(Code::InvalidArgument, "give only one of `query` and `part`")),
        (Some(query), None) => matches(limit, run, index, query, paging),
        (None, Some(part)) => part_of(limit, run, index, part, paging),
        (None, None) => {
            let window = BodyWindow {
                offset: paging.offset.unwrap_or(0),
                length: paging.limit.unwrap_or(run.options().max_body_bytes),
            };
            request_run(limit, run, index, window)
        }
    }
}

fn report_reply(limit: Limit, run: &RunView, report: Report) -> Result<Value> {
    let (id, limit) = (&run.info().id, limit.bytes);
    let reply = json!({"run_id": id, "status": run.info().status, "report": report.render(run)?});
    let size = size_of(&reply);
    if size <= limit {
        return Ok(reply);
    }
    let message = format!("the report takes {size} bytes, and BRUNO_MAX_REPLY_BYTES is {limit}");
    let route = format!("GET /runs/{id}/report.{}", report.extension());
    Err(Error::new(Code::TooLarge, message).hint(format!("fetch `{route}` with the token, or run with `save_reports`")))
}

fn request_run(limit: Limit, run: &RunView, index: usize, window: BodyWindow) -> Result<Value> {
    let is_single = run.info().subject.is_single_request();
    request_result::cut(window, limit.bytes, |window| {
        let mut view = run.result(index, window);
        if is_single {
            view.status = run.info().status;
            view.error = view.error.or(run.error());
            view.warnings.extend(run.warnings());
        }
        (json!(Head::of(run.info(), view.status)), view)
    })
}

fn matches(limit: Limit, run: &RunView, index: usize, query: &str, paging: Paging) -> Result<Value> {
    let path = query::parse("query", query)?;
    let body = run.json_body(index).ok_or_else(|| {
        Error::new(Code::InvalidArgument, format!("`query` needs a JSON response body of at most {JSON_VALUES} values"))
            .hint("read the body with `offset` and `limit`")
    })?;
    let found = path.query(&body).all();
    let reply = paging.page("matches", found).with("run_id", run.info().id.as_str()).cut(limit, to_value)?;
    if size_of(&reply) > limit.bytes {
        let error = Error::new(Code::TooLarge, "a single match is larger than BRUNO_MAX_REPLY_BYTES");
        return Err(error.hint("narrow the query, or end it with `[*]` to page through the match's parts"));
    }
    Ok(reply)
}

fn part_of(limit: Limit, run: &RunView, index: usize, part: Part, paging: Paging) -> Result<Value> {
    let view = run.result(index, BodyWindow::first(0));
    let (key, items) = match part {
        Part::Tests => ("tests", to_value(view.tests)?),
        Part::Assertions => ("assertions", to_value(view.assertions)?),
        Part::Logs => ("logs", to_value(view.logs)?),
        Part::Warnings => ("warnings", to_value([view.warnings, run.warnings()].concat())?),
        Part::UnresolvedVariables => ("unresolved_variables", to_value(view.unresolved_variables)?),
        Part::Stats => ("stats", to_value(run.stats())?),
        Part::Contract => ("violations", to_value(view.contract.map(|contract| contract.violations))?),
        Part::Coverage => return collection_run::missing_operations(limit, run, paging),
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
    // A response that is no stream has no list of messages.
    let items = if let Value::Array(items) = items { items } else { Vec::new() };
    paging.page(key, items).with("run_id", run.info().id.as_str()).cut(limit, Ok)
}
