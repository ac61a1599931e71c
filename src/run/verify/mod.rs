//! Evaluates assertions and post-response variables.
//!
//! A plain path into `res` is evaluated here, which is faster than JavaScript and keeps big integers exact. Everything
//! else is handed back to the caller, to be evaluated in JavaScript.

mod assertions;
mod graphql;
mod operand;
mod operator;
mod path;
mod received;
mod variables;

pub use self::assertions::Assertions;
pub use self::graphql::graphql_warning;
pub use self::received::Received;
pub use self::variables::PostResponseVariables;
