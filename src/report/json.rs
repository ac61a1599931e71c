//! Renders the JSON report.

use serde::{Serialize, Serializer};

use super::contents::{Contents, unwritable};
use crate::error::Result;
use crate::run::{BodyWindow, RunView};

/// Saved reports are read again, so a change that an older reader would misread needs a new version.
/// A report of version 1 has no `version` field, and its bodies were cut.
pub const VERSION: u32 = 2;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    #[serde(flatten)]
    contents: Contents<'a>,
    results: Results<'a>,
}

/// Results are written one at a time, because a parsed body takes many times the memory of its text.
struct Results<'a> {
    run: &'a RunView,
    window: BodyWindow,
}

impl Serialize for Results<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.run.results(self.window))
    }
}

pub(super) fn render(run: &RunView, window: BodyWindow) -> Result<String> {
    let document = Document { version: VERSION, contents: Contents::new(run), results: Results { run, window } };
    serde_json::to_string(&document).map_err(unwritable)
}

/// Renders the report as it is saved.
pub fn with_whole_bodies(run: &RunView) -> Result<String> {
    render(run, BodyWindow::whole())
}
