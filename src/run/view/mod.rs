//! Shows a run's record to a front end: masked, with bodies cut, and with next steps in that front end's words.

mod body;
mod causes;
mod coverage;
mod live;
mod result;
mod run;
mod stats;

pub use self::body::{BodyView, BodyWindow};
pub use self::causes::{Cause, ResultRef};
pub use self::coverage::Coverage;
pub use self::live::LiveView;
pub use self::result::{ResponseView, ResultView, SentView};
pub use self::run::RunView;
pub use self::stats::{RequestStats, ResponseTimes};
