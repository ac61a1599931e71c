//! Compares two runs, request by request.
//!
//! Both runs are read from JSON reports, so a stored run and a saved one are compared in exactly the same way.
//!
//! | Part | Job |
//! | --- | --- |
//! | `runs` | Pairs the results of two runs, and sorts their differences |
//! | `result` | Compares two results: their statuses, tests, assertions and bodies |
//! | `json` | Compares two JSON values |
//! | `recorded` | Reads a JSON report |

mod json;
mod recorded;
mod result;
mod runs;

pub use self::json::Change;
pub use self::recorded::RecordedRun;
pub use self::runs::{Comparison, Difference, compare};
