//! What came of one request, as it is stored: whole, and not yet masked.

mod body;
mod view;

use bytes::Bytes;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

pub use body::{BodyView, BodyWindow};
pub use view::{RequestView, SentView};

use super::mask::Secrets;
use super::stage::Stage;
use crate::error::Error;
use crate::model::{AssertionResult, Headers, LogLine, RequestKind, Response, Sent, TestResult, Verdict, json};
use crate::variables::{Layer, Variables};
use crate::workspace::Item;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    /// A test or an assertion failed. An HTTP status alone fails nothing.
    Failed,
    /// No response came, or a script threw.
    Error,
    Skipped,
    #[default]
    Running,
    Cancelled,
}

impl Status {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Error)
    }
}

#[derive(Debug, Default)]
pub struct RequestRun {
    pub status: Status,
    pub name: String,
    pub kind: RequestKind,
    pub collection_path: String,
    pub item_pathname: String,
    /// Only where there are several.
    pub iteration: Option<usize>,
    /// Only where retries were asked for.
    pub attempts: Option<u32>,
    pub duration_ms: f64,
    /// Orders the results of lanes that ran side by side, and puts those never reached last.
    pub(super) position: usize,
    pub(super) request: Option<Sent>,
    pub(super) response: Option<Response>,
    /// The response body's size, where only its beginning is kept.
    pub(super) full_size: Option<usize>,
    pub(super) error: Option<Error>,
    pub(super) tests: Vec<TestResult>,
    pub(super) assertions: Vec<AssertionResult>,
    pub(super) logs: Vec<LogLine>,
    /// What this request set.
    pub(super) variables: IndexMap<Layer, Variables>,
    pub(super) unresolved_variables: IndexSet<String>,
    pub(super) warnings: Vec<String>,
}

impl RequestRun {
    pub(super) fn of(stage: &Stage, item: &Item) -> Self {
        Self {
            name: item.request.value.name.clone(),
            kind: item.request.value.kind,
            collection_path: stage.collection.path.clone(),
            item_pathname: item.pathname.clone(),
            iteration: (stage.total_iterations > 1).then_some(stage.iteration_index),
            ..Self::default()
        }
    }

    /// Whether a reader who wants only failures should see it.
    pub fn needs_attention(&self) -> bool {
        self.status != Status::Passed || !self.warnings.is_empty()
    }

    /// Gives the status that the findings call for, and drops warnings that repeat.
    pub(super) fn settle(&mut self) {
        let mut verdicts =
            self.tests.iter().map(|test| test.status).chain(self.assertions.iter().map(|each| each.status));
        self.status = match self.status {
            _ if self.error.is_some() => Status::Error,
            _ if verdicts.any(|verdict| verdict == Verdict::Fail) => Status::Failed,
            Status::Running => Status::Passed,
            skipped => skipped,
        };
        self.warnings = IndexSet::<String>::from_iter(self.warnings.drain(..)).into_iter().collect();
    }

    /// About how much memory it holds.
    pub(super) fn weight(&self) -> usize {
        const PER_ENTRY: usize = 160;
        let headers =
            |headers: &Headers| headers.iter().map(|(name, value)| name.len() + value.len() + 64).sum::<usize>();
        let request = self
            .request
            .iter()
            .map(|sent| sent.url.len() + headers(&sent.headers) + sent.body.as_ref().map_or(0, Bytes::len));
        let response = self.response.iter().map(|response| headers(&response.headers) + response.body.len());
        let messages = self.response.iter().flat_map(|response| &response.stream).flat_map(|stream| &stream.messages);
        let values = messages.map(|message| &message.data).chain(self.variables.values().flat_map(Variables::values));
        let values = values.chain(self.tests.iter().flat_map(|test| test.expected.iter().chain(&test.actual)));
        let texts = self.tests.iter().flat_map(|test| test.error.iter().chain([&test.description]));
        let texts = texts.chain(self.logs.iter().map(|line| &line.message)).chain(&self.warnings);
        let texts =
            texts.chain(self.assertions.iter().map(|assertion| &assertion.value)).chain(&self.unresolved_variables);
        let parts =
            request.chain(response).chain(values.map(json::weight)).chain(texts.map(|text| text.len() + PER_ENTRY));
        size_of::<Self>() + parts.sum::<usize>()
    }

    /// Keeps the findings, and little of the rest. Masking comes first, since it needs a secret whole.
    pub(super) fn shed_bodies(&mut self, secrets: &Secrets) {
        let kept = if self.status.is_failure() { 2048 } else { 0 };
        let masker = (kept > 0).then(|| secrets.masker());
        let beginning = |body: &Bytes| {
            let Some(masker) = &masker else { return Bytes::new() };
            let masked = masker.bytes(body);
            let beginning = &masked[..masked.len().min(kept)];
            let cut_character = str::from_utf8(beginning).err().filter(|fault| fault.error_len().is_none());
            Bytes::copy_from_slice(&beginning[..cut_character.map_or(beginning.len(), |fault| fault.valid_up_to())])
        };
        if let Some(sent) = &mut self.request {
            sent.body = sent.body.as_ref().map(beginning);
        }
        if let Some(response) = &mut self.response {
            self.full_size = Some(response.body.len());
            response.body = beginning(&response.body);
            response.stream.iter_mut().for_each(|stream| stream.messages = Vec::new());
        }
        self.logs.truncate(kept / 256);
        self.variables.clear();
    }
}
