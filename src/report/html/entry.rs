//! The data of `entry.html`, which shows one result.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::model::json::{one_or_many, to_text};
use crate::report::contents::{Check, describe, flaky_note};
use crate::run::{BodyView, ResultView};
use crate::state::Status;

#[derive(Serialize)]
pub struct Entry<'a> {
    index: usize,
    status: Status,
    name: &'a str,
    path: &'a str,
    iteration: Option<usize>,
    method: Option<&'a str>,
    response_status: Option<u16>,
    /// This is the response time, or the time until the request ended if no response came.
    duration_ms: f64,
    flaky_note: Option<String>,
    error: Option<String>,
    checks: Vec<Check>,
    warnings: &'a [String],
    /// Each panel has a title and a text: the request, the response, a stream's messages or the console.
    panels: Vec<(&'static str, String)>,
}

impl<'a> Entry<'a> {
    pub fn of(index: usize, result: &'a ResultView) -> Self {
        let (request, response) = (result.request.as_ref(), result.response.as_ref());
        let messages = response.and_then(|response| response.messages.as_ref()).map(|messages| {
            let lines = messages
                .iter()
                .map(|view| &view.message)
                .map(|each| format!("{:>9.1} ms  {:?}  {}", each.at_ms, each.direction, to_text(&each.data)));
            lines.collect::<Vec<_>>().join("\n")
        });
        let console: Vec<_> = result.logs.iter().map(|line| format!("{}: {}", line.level, line.message)).collect();
        let panels = [
            ("Request", request.map(|sent| http_message(&sent.method, &sent.url, &sent.headers, &sent.body))),
            (
                "Response",
                response.map(|got| http_message(&got.status.to_string(), &got.status_text, &got.headers, &got.body)),
            ),
            ("Messages", messages),
            ("Console", (!console.is_empty()).then(|| console.join("\n"))),
        ];
        Self {
            index,
            status: result.status,
            name: &result.name,
            path: &result.item_pathname,
            iteration: result.iteration,
            method: request.map(|sent| sent.method.as_str()),
            response_status: response.map(|response| response.status),
            duration_ms: response.map_or(result.duration_ms, |response| response.duration_ms),
            flaky_note: flaky_note(result),
            error: result.error.as_ref().map(describe),
            checks: Check::all_of(result),
            warnings: &result.warnings,
            panels: panels.into_iter().filter_map(|(title, text)| Some((title, text?))).collect(),
        }
    }
}

fn http_message(first: &str, second: &str, headers: &Map<String, Value>, body: &BodyView) -> String {
    let mut text = format!("{first} {second}\n");
    for (name, value) in headers {
        for each in one_or_many(value) {
            text += &format!("{name}: {}\n", to_text(each));
        }
    }
    let shown = body.body.as_str().map_or_else(|| format!("{:#}", body.body), str::to_owned);
    let encoding = if body.body_encoding.is_some() { "(base64) " } else { "" };
    let cut = if body.truncated { "\n… (the rest is left out)" } else { "" };
    format!("{text}\n{encoding}{shown}{cut}").trim_end().to_owned()
}
