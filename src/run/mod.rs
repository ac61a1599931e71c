//! Runs requests: inherit, prepare, send, verify.
//!
//! A run works on its own copy of its context, commits what it changed, and reports its results as [`RunEvent`]s. It
//! keeps no record of them, and knows neither who asked nor the syntax of files.
//!
//! | Part | Job |
//! | --- | --- |
//! | `runner` | The entry point: turns a caller's options into a [`Plan`] |
//! | `description`, `contracts` | Read the OpenAPI description that a run is held to, and keep it for later runs |
//! | `suite` | Executes a plan: iterations, lanes, retries and jumps |
//! | `inspect` | Previews, introspects and authorizes a request, with no script run |
//! | `request` | Executes one request with its scripts |
//! | `scope` | The variables, cookies and tokens that a run's requests share |
//! | `prepare`, `verify` | Build the request to send, and judge its response |
//! | `view`, `mask` | Show a run's record without its secrets |

mod contracts;
mod description;
mod download;
mod events;
mod inherit;
mod inspect;
mod mask;
mod options;
mod prepare;
mod request;
mod runner;
mod scope;
mod suite;
mod unused;
mod verify;
mod view;

pub use self::description::DescriptionSource;
pub use self::events::{EventSink, RunEvent};
pub use self::inherit::{Lineage, enabled_variables};
pub use self::inspect::{Api, Authorization, Preview};
pub use self::mask::KnownSecrets;
pub use self::options::*;
pub use self::prepare::without_comments;
pub use self::runner::Runner;
pub use self::suite::{Plan, merge_rows, rows_from_csv, rows_from_json, rows_of_data_file};
pub use self::unused::{UnusedKind, UnusedPart, unused_parts, unused_parts_above};
pub use self::view::{
    BodyView, BodyWindow, Cause, Coverage, LiveView, RequestStats, ResponseTimes, ResponseView, ResultRef, ResultView,
    RunView,
};
