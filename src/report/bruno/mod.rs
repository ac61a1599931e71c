//! The reports of the command line. The JSON and JUnit reports have the shapes of those of Bruno's CLI, because
//! pipelines parse them and CI systems key a test's history on their names.

mod json;
mod junit;
mod redaction;
mod shape;

use std::path::Path;

pub use self::redaction::Omissions;

use super::contents::unwritable;
use super::format::Report;
use super::html;
use crate::error::Result;
use crate::run::{BodyView, BodyWindow, ResultView, RunView};

/// `collection_folder` is the collection's absolute path.
pub fn render(report: Report, run: &RunView, collection_folder: &Path, omissions: &Omissions) -> Result<Vec<u8>> {
    // A body is redacted whole, because its keys cannot be found once it has been cut to text.
    let window = BodyWindow::first(if report == Report::Junit { 0 } else { usize::MAX });
    let results = run.results(window).map(|result| redaction::redact(result, omissions));
    match report {
        Report::Json => {
            json::render(run, shape::results(run, results, collection_folder, omissions)).map_err(unwritable)
        }
        Report::Junit => {
            junit::render(run, shape::results(run, results, collection_folder, omissions)).map_err(unwritable)
        }
        Report::Html => {
            let results = results.map(|result| with_short_bodies(result, run.options().max_body_bytes));
            html::render(run, &Vec::from_iter(results)).map(String::into_bytes).map_err(unwritable)
        }
    }
}

fn with_short_bodies(mut result: ResultView, length: usize) -> ResultView {
    let request = result.request.iter_mut().map(|request| &mut request.body);
    let response = result.response.iter_mut().map(|response| &mut response.body);
    for BodyView { body, truncated, .. } in request.chain(response) {
        let text = body.as_str().map_or_else(|| format!("{body:#}"), str::to_owned);
        *truncated |= text.len() > length;
        *body = text[..text.floor_char_boundary(length)].into();
    }
    result
}
