//! The result of a deletion.

use serde::Serialize;

use crate::error::Result;
use crate::workspace::disk::location::Location;
use crate::workspace::transaction::{Changed, Transaction};

#[derive(Serialize)]
pub struct Deleted {
    /// This is false in a dry run, and if there was nothing to delete.
    pub deleted: bool,
    /// The path from the workspace. A plain file has the path from its collection.
    pub path: String,
}

/// Commits a transaction that removes `entry`.
pub(super) fn commit(transaction: Transaction, entry: &Location) -> Result<Changed<Deleted>> {
    let deleted = !transaction.options().dry_run && entry.exists();
    transaction.commit(Deleted { deleted, path: entry.to_string() })
}
