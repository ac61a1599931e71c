//! Reads users' scripts without running them.
//!
//! [`parse`] gives the syntax tree. [`Outline`] is what the checker, the search and the rename read from it: the calls
//! of Bruno's API, the variables that they name, the strings and the globals.

mod bindings;
mod callee;
mod globals;
mod modules;
mod nesting;
mod origin;
mod outline;
mod parse;
mod postman;
mod response_reads;
#[cfg(test)]
mod tests;
mod text;

pub use self::modules::{Setters, folder_of, required_paths};
pub use self::origin::CodeOrigin;
pub use self::outline::{Call, Outline, has_tests};
pub use self::parse::{Script, comments, parse};
pub use self::postman::is_postman_module;
pub use self::response_reads::{Read, Step, find_response_reads};
pub use self::text::{Pattern, Text};
