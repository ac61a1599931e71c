//! The arguments that choose which part of a stored run a reply shows.

use schemars::JsonSchema;
use serde::Deserialize;

use super::lists::Paging;
use crate::report::Report;
use crate::state::Detail;

#[derive(Default, Deserialize, JsonSchema)]
pub struct Selection {
    /// One result of a collection run
    pub index: Option<usize>,
    /// JSONPath into the response body, such as $.items[0].id
    pub query: Option<String>,
    /// A list that a reply cut
    pub part: Option<Part>,
    /// In results, matches or the part; else in bytes of the body
    pub offset: Option<usize>,
    #[schemars(range(min = 1))]
    pub limit: Option<usize>,
    /// The whole run as a document
    pub report: Option<Report>,
    /// Instead of the run's own
    pub detail: Option<DetailChoice>,
}

impl Selection {
    pub(super) fn paging(&self) -> Paging {
        Paging { limit: self.limit, offset: self.offset }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Tests,
    Assertions,
    Logs,
    Messages,
    Headers,
    Variables,
    Warnings,
    UnresolvedVariables,
    Stats,
    Contract,
    Coverage,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DetailChoice {
    Failures,
    Brief,
    Summary,
    Full,
}

impl From<DetailChoice> for Detail {
    fn from(choice: DetailChoice) -> Self {
        match choice {
            DetailChoice::Failures => Self::Failures,
            DetailChoice::Brief => Self::Brief,
            DetailChoice::Summary => Self::Summary,
            DetailChoice::Full => Self::Full,
        }
    }
}
