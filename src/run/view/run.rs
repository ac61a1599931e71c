//! A whole run as a front end may show it.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;

use super::body::BodyWindow;
use super::causes::{self, Cause, ResultRef};
use super::coverage::Coverage;
use super::result::ResultView;
use super::stats::{self, RequestStats};
use crate::blocking::offload_if_large;
use crate::error::{Error, Wording};
use crate::model::json_text;
use crate::protocol::http::body_text;
use crate::run::mask::Masker;
use crate::run::scope::split_by_variable;
use crate::state::{Detail, RunInfo, RunRecord, ViewOptions};

/// The record stays private, so that nothing can be read from it unmasked.
pub struct RunView {
    record: Arc<RunRecord>,
    masker: Masker,
    wording: Arc<dyn Wording>,
}

impl RunView {
    pub fn new(record: Arc<RunRecord>, wording: Arc<dyn Wording>) -> Self {
        let secret_bytes = record.secrets.iter().map(String::len).sum();
        let masker = offload_if_large(secret_bytes, || Masker::new(record.secrets.iter().cloned()));
        Self { record, masker, wording }
    }

    /// Makes the view mask these values too.
    pub fn masking(mut self, values: impl IntoIterator<Item = String>) -> Self {
        for value in values {
            self.masker.add(value);
        }
        self
    }

    pub fn info(&self) -> &RunInfo {
        &self.record.info
    }

    pub fn options(&self) -> ViewOptions {
        self.record.view_options
    }

    pub fn parse_failures(&self) -> &[Error] {
        &self.record.parse_failures
    }

    pub fn report_paths(&self) -> &[String] {
        &self.record.report_paths
    }

    /// Returns the warnings about the run as a whole.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.masker.texts(self.record.warnings.iter().map(|warning| warning.worded(&*self.wording)));
        let summary = self.info().summary();
        if summary.passed + summary.failed > 0
            && summary.contract.is_some_and(|counts| counts.checked == 0)
            && !self.info().subject.is_single_request()
        {
            warnings.push("no request matched an operation of the description, so nothing was checked".to_owned());
        }
        warnings
    }

    /// Returns the error that ended the run as a whole.
    pub fn error(&self) -> Option<Error> {
        Some(self.masker.error(&self.record.error.clone()?.worded(&*self.wording)))
    }

    pub fn result_count(&self) -> usize {
        self.record.results.len()
    }

    /// Panics if `index` is not below [`Self::result_count`].
    pub fn result(&self, index: usize, window: BodyWindow) -> ResultView {
        let result = &self.record.results[index];
        let sizes = result.body_sizes();
        offload_if_large(sizes.request + sizes.response, || {
            ResultView::of(result, window, &self.masker, &*self.wording)
        })
    }

    pub fn results(&self, window: BodyWindow) -> impl Iterator<Item = ResultView> {
        (0..self.result_count()).map(move |index| self.result(index, window))
    }

    /// Returns the indexes of the results that `detail` shows, in the order in which to show them.
    pub fn indexes(&self, detail: Detail) -> Vec<usize> {
        let results = &self.record.results;
        match detail {
            Detail::Summary | Detail::Brief => Vec::new(),
            Detail::Full => (0..results.len()).collect(),
            Detail::Failures => {
                let mut shown = Vec::from_iter((0..results.len()).filter(|index| results[*index].needs_attention()));
                // Failures come first, so that warnings and skips cannot push one out of a list that is cut.
                shown.sort_by_key(|index| !results[*index].status.is_failure());
                shown
            }
        }
    }

    /// Groups the failures by their cause, with the largest group first.
    pub fn causes(&self) -> Vec<Cause> {
        causes::group(&self.record.results, &self.masker, &*self.wording)
    }

    /// Returns each request's pass rate and response times, if the run has several iterations.
    pub fn stats(&self) -> Vec<RequestStats> {
        stats::by_request(&self.record.results)
    }

    /// Only a collection run that was held to an OpenAPI description has coverage.
    pub fn coverage(&self) -> Option<Coverage> {
        Coverage::of(&self.record)
    }

    /// Returns the results that passed only on a retry.
    pub fn flaky(&self) -> Vec<ResultRef> {
        let flaky = self.record.results.iter().enumerate().filter(|(_, result)| result.is_flaky());
        flaky.map(|(index, result)| ResultRef::new(index, result)).collect()
    }

    /// Returns each warning of the results once, with the first result that has it and the number of those that do.
    pub fn result_warnings(&self) -> IndexMap<String, (ResultRef, usize)> {
        let mut counted = IndexMap::new();
        for (index, result) in self.record.results.iter().enumerate() {
            for warning in &result.warnings {
                for text in split_by_variable(self.masker.text(&warning.worded(&*self.wording))) {
                    counted.entry(text).or_insert_with(|| (ResultRef::new(index, result), 0)).1 += 1;
                }
            }
        }
        counted
    }

    /// Returns a result's whole response body, if it is JSON that is not too large to parse.
    pub fn json_body(&self, index: usize) -> Option<Value> {
        let text = body_text(self.record.results.get(index)?.response.as_ref()?).0;
        json_text::parse_bounded(&text).map(|body| self.masker.value(body))
    }
}
