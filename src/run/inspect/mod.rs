//! What can be done with a request short of running it. No script runs here.

mod authorize;
mod curl;
mod introspect;
mod origin;
mod preview;
mod unscripted;

pub use self::authorize::{Authorization, authorize};
pub use self::introspect::{Api, introspect};
pub use self::preview::Preview;
