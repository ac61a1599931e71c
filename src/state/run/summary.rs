//! The counts of a run.

use serde::{Deserialize, Serialize};

use super::result::{RequestResult, Status};
use crate::model::Verdict;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    pub total: usize,
    pub passed: usize,
    pub failed: usize,
    pub errors: usize,
    pub skipped: usize,
    /// These requests passed only on a retry. They count as passed too.
    pub flaky: usize,
    pub duration_ms: f64,
    pub tests: VerdictCounts,
    pub assertions: VerdictCounts,
    /// Only a run that is held to an OpenAPI description has these counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contract: Option<ContractCounts>,
}

/// These count requests.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ContractCounts {
    pub checked: usize,
    pub violated: usize,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct VerdictCounts {
    pub passed: usize,
    pub failed: usize,
}

impl Summary {
    pub(super) fn count(&mut self, result: &RequestResult) {
        self.total += 1;
        match result.status {
            Status::Passed => self.passed += 1,
            Status::Failed => self.failed += 1,
            Status::Error => self.errors += 1,
            Status::Skipped | Status::Cancelled | Status::Running => self.skipped += 1,
        }
        self.flaky += usize::from(result.is_flaky());
        for test in &result.tests {
            self.tests.count(test.status);
        }
        for assertion in &result.assertions {
            self.assertions.count(assertion.status);
        }
        if let (Some(counts), Some(contract)) = (&mut self.contract, &result.contract) {
            counts.checked += 1;
            counts.violated += usize::from(contract.is_violated());
        }
    }
}

impl VerdictCounts {
    fn count(&mut self, verdict: Verdict) {
        match verdict {
            Verdict::Pass => self.passed += 1,
            Verdict::Fail => self.failed += 1,
        }
    }
}
