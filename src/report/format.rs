//! The kinds of report, and those that the tools give.

use super::contents::{Contents, unwritable};
use super::{html, json, junit};
use crate::error::Result;
use crate::run::{BodyWindow, RunView};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    Junit,
    Html,
    Json,
}

impl Report {
    pub fn with_extension(extension: &str) -> Option<Self> {
        [Self::Junit, Self::Html, Self::Json].into_iter().find(|report| report.extension() == extension)
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Junit => "xml",
            Self::Html => "html",
            Self::Json => "json",
        }
    }

    pub fn content_type(self) -> &'static str {
        match self {
            Self::Junit => "application/xml; charset=utf-8",
            Self::Html => "text/html; charset=utf-8",
            Self::Json => "application/json",
        }
    }

    /// Renders the report. Bodies are cut at the run's `max_body_bytes`.
    pub fn render(self, run: &RunView) -> Result<String> {
        let window = BodyWindow::first(run.options().max_body_bytes);
        match self {
            Self::Junit => {
                let results = Vec::from_iter(run.results(BodyWindow::first(0)));
                junit::render(&Contents::new(run), &results).map_err(unwritable)
            }
            Self::Html => html::render(run, &Vec::from_iter(run.results(window))).map_err(unwritable),
            Self::Json => json::render(run, window),
        }
    }

    /// Returns the name and the content of the file in which this report is saved. A JSON file has whole bodies.
    pub fn to_file(self, run: &RunView) -> Result<(String, Vec<u8>)> {
        let content = if self == Self::Json { json::with_whole_bodies(run) } else { self.render(run) };
        Ok((format!("{}.{}", run.info().id, self.extension()), content?.into()))
    }
}
