//! What a caller says about a run beside what to run: its labels, its reports, and who follows it.

use std::sync::Arc;

use crate::caller::{Caller, Role};
use crate::error::{Code, Error, NextStep, Result, Wording};
use crate::report::Report;
use crate::run::{DescriptionSource, LiveView, RunEvent, RunOptions, Saving};
use crate::state::ViewOptions;

const MAX_RUN_ID_BYTES: usize = 128;
const MAX_CORRELATION_ID_BYTES: usize = 1024;

/// A listener is called for one event at a time, and must not block. The view shows it an event's result masked.
pub type Listener = Box<dyn FnMut(&RunEvent, LiveView<'_>) + Send>;

pub struct Launch {
    /// Without an id, the run gets a random one.
    pub run_id: Option<String>,
    pub correlation_id: Option<String>,
    pub options: RunOptions,
    /// Responses are checked against this OpenAPI description.
    pub description: Option<DescriptionSource>,
    pub view_options: ViewOptions,
    /// These reports are saved in the workspace before the run counts as ended.
    pub save_reports: Vec<Report>,
    /// Saved reports and the listener's views are written in these words.
    pub wording: Arc<dyn Wording>,
    pub listener: Option<Listener>,
}

impl Launch {
    pub fn new(wording: Arc<dyn Wording>) -> Self {
        Self {
            run_id: None,
            correlation_id: None,
            options: RunOptions::default(),
            description: None,
            view_options: ViewOptions::default(),
            save_reports: Vec::new(),
            wording,
            listener: None,
        }
    }

    pub(super) fn validate(&self, caller: &Caller, is_read_only: bool) -> Result<()> {
        if !self.save_reports.is_empty() {
            caller.require(Role::Write, "`save_reports`").map_err(|error| error.next_step(NextStep::GetReport))?;
        }
        if self.options.saving != Saving::Never {
            caller.require(Role::Write, "`persist_variables`")?;
        }
        if self.run_id.as_deref().is_some_and(|id| !is_run_id(id)) {
            let message = format!("`run_id` takes 1 to {MAX_RUN_ID_BYTES} letters, digits, `_` and `-`");
            return Err(Error::new(Code::InvalidArgument, message));
        }
        if self.correlation_id.as_ref().is_some_and(|label| label.len() > MAX_CORRELATION_ID_BYTES) {
            let message = format!("`correlation_id` is a label of at most {MAX_CORRELATION_ID_BYTES} bytes");
            return Err(Error::new(Code::InvalidArgument, message));
        }
        if is_read_only && !self.save_reports.is_empty() {
            let error = Error::new(Code::ReadOnly, "`save_reports` writes files, and BRUNO_READ_ONLY is set");
            return Err(error.next_step(NextStep::GetReport));
        }
        if is_read_only && self.options.saving == Saving::AtEnd {
            return Err(Error::new(Code::ReadOnly, "`persist_variables` writes files, and BRUNO_READ_ONLY is set"));
        }
        Ok(())
    }
}

/// An id becomes a report's file name and a part of a URL, so it has few kinds of character.
pub fn is_run_id(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    (1..=MAX_RUN_ID_BYTES).contains(&text.len()) && text.bytes().all(is_allowed)
}
