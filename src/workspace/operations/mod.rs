//! The changes that callers can ask for, by subject.
//!
//! A function that takes its [`Transaction`](super::Transaction) by value is a whole operation, and commits it. One
//! that borrows the transaction only adds steps, so that a caller can combine several in one commit.

pub mod builders;
pub mod bulk;
pub mod collections;
pub mod deleted;
pub mod descriptions;
pub mod dotenv;
pub mod environments;
mod file_checks;
pub mod files;
pub mod folders;
pub mod items;
mod manifest;
pub mod names;
pub mod reports;
pub mod requests;
pub mod rewrite;
mod secrets;
pub mod variables;
