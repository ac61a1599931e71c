//! The steps of a change that rewrites the text of many files, such as the rename of a variable.

use crate::error::Result;
use crate::model::limits::FILE_BYTES;
use crate::workspace::disk::errors::too_large;
use crate::workspace::disk::location::Location;
use crate::workspace::read::files::VisibleFiles;
use crate::workspace::read::visible_file::VisibleFile;
use crate::workspace::transaction::{Access, Checksum, Transaction};

pub fn open(transaction: &Transaction, collection_path: &str) -> Result<VisibleFiles> {
    VisibleFiles::open(&transaction.catalog, collection_path)
}

/// Gives a file that holds `old` the text `new`. The diff shows both as a caller may see them.
pub fn replace_text(
    transaction: &mut Transaction,
    files: &VisibleFiles,
    file: &VisibleFile,
    old: &str,
    new: String,
) -> Result<()> {
    if new.len() > FILE_BYTES {
        return Err(too_large(&file.location, FILE_BYTES));
    }
    let [before, after] = [old, &new].map(|text| files.mask(file, text));
    transaction.show_change(&file.location, Some(&before), Some(&after));
    transaction.write_bytes(&file.target, Some(Checksum::of_bytes(old.as_bytes())), new.into(), Access::Unchanged)
}

/// Gives the stored value of the secret `from` to `to`.
pub fn rename_secret(transaction: &mut Transaction, environment: &Location, from: &str, to: &str) -> Result<()> {
    let secrets = transaction.secrets()?;
    let mut values = secrets.take(environment);
    // A secret that was removed by hand may have left its value in the store.
    values.shift_remove(to);
    if let Some(value) = values.shift_remove(from) {
        values.insert(to.to_owned(), value);
    }
    secrets.put(environment, values);
    Ok(())
}
