//! Searches a workspace's files for a text or a variable, and renames a variable.
//!
//! | File | Job |
//! | --- | --- |
//! | `mentions` | Finds a variable's name in one script, expression or text |
//! | `places` | Finds a variable's places in a file, and in a collection. The search and the rename both use it |
//! | `content`, `query`, `excerpt` | The search, the matching of a text or a regular expression, and the lines shown |
//! | `rename`, `warnings` | The rename, and what it cannot follow |
//!
//! Every function blocks.

mod content;
mod excerpt;
mod mentions;
mod places;
mod query;
mod rename;
#[cfg(test)]
mod tests;
mod warnings;

pub use self::content::{Match, Wanted, search};
pub use self::rename::{Rename, rename};
