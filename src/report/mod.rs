//! Renders a stored run as JUnit XML, JSON or one self-contained HTML page. Secrets are masked, as in every view of a run.

pub mod bruno;
mod contents;
mod format;
mod html;
mod json;
mod junit;

pub use self::format::Report;
pub use self::json::{VERSION as JSON_REPORT_VERSION, with_whole_bodies as whole_json_report};
