//! Reads users' scripts without running them.

mod nesting;
mod parse;

pub use self::parse::{Script, parse};
