//! Saves the reports of runs in the daemon's own folder, which git ignores.

use super::names;
use crate::caller::Owner;
use crate::error::Result;
use crate::workspace::read::report::saved_name;
use crate::workspace::transaction::{Access, Changed, REPORTS_FOLDER, Transaction};

/// Saves each report under its file name, with a warning if that replaces one. Returns their paths from the workspace.
pub fn save(
    mut transaction: Transaction,
    owner: &Owner,
    reports: Vec<(String, Vec<u8>)>,
) -> Result<Changed<Vec<String>>> {
    let (mut paths, mut replaced) = (Vec::new(), Vec::new());
    for (file_name, bytes) in reports {
        let name = saved_name(owner, &names::given(&file_name)?);
        let file = transaction.catalog.boundary.root.in_own_folder(&[REPORTS_FOLDER, &name])?;
        let path = file.to_string();
        if paths.contains(&path) {
            continue;
        }
        if file.exists() {
            replaced.push(format!("`{path}`"));
        }
        transaction.write_own(file, bytes, Access::Unchanged)?;
        paths.push(path);
    }
    if !replaced.is_empty() {
        transaction.warn(format!("the reports of an earlier run with this id were replaced: {}", replaced.join(", ")));
    }
    transaction.commit(paths)
}
