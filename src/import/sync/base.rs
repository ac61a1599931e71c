//! Finds the description that a collection keeps, which is the base of a sync, and replaces it afterwards.

use crate::error::{Code, Error, NextStep, Result};
use crate::import::kept::{self, Kept, RemovedOperation};
use crate::openapi::{BrokenReference, Description};
use crate::workspace::operations::descriptions;
use crate::workspace::{CollectionLayout, Location, Transaction};

pub struct Base {
    pub file: Location,
    text: String,
    pub kept: Kept,
}

impl Base {
    fn read(file: Location) -> Result<Self> {
        let text = file.read_text()?.ok_or_else(|| file.not_found_error())?;
        let kept = Kept::parse(&text).map_err(|error| error.in_file(file.shown()))?;
        Ok(Self { file, text, kept })
    }

    /// Returns the name of the folder that the description was imported into, unless it made the whole collection.
    pub fn folder_name(&self) -> Option<&str> {
        Some(descriptions::name_of(&self.file)).filter(|name| *name != descriptions::MAIN_NAME)
    }

    /// What lies behind a `$ref` that no longer leads anywhere would be taken for removed.
    pub fn refuse_new_broken_references(&self, new: &Description) -> Result<()> {
        let is_known = |broken: &&BrokenReference| {
            let mut known = self.kept.description.broken_references.iter();
            // A reference into another file was rewritten when that file was bundled, and only its end is the same.
            known.any(|known| known.reference.rsplit('/').next() == broken.reference.rsplit('/').next())
        };
        match new.broken_references.iter().find(|broken| !is_known(broken)) {
            None => Ok(()),
            Some(BrokenReference { reference, place, problem }) => {
                let message = format!("the `$ref` `{reference:.200}` at `{place:.300}` {problem}");
                Err(Error::new(Code::InvalidArgument, message)
                    .hint("mend the description; a sync would take what the reference stands for as removed"))
            }
        }
    }
}

/// Reads the chosen description, if the collection keeps any, and the other ones that it keeps.
pub fn read(layout: &CollectionLayout, openapi_path: Option<&str>) -> Result<(Option<Base>, Vec<Base>)> {
    let mut files = descriptions::list(layout)?;
    let listed = Vec::from_iter(files.iter().map(|file| format!("`{}`", layout.pathname(file)))).join(", ");
    let chosen = match (openapi_path, files.len()) {
        (None, 0) => return Ok((None, Vec::new())),
        (None, 1) => 0,
        (None, _) => {
            let message = format!("the collection keeps several descriptions: {listed}");
            return Err(Error::new(Code::InvalidArgument, message).next_step(NextStep::ChooseDescription));
        }
        (Some(path), _) => {
            let named = layout.folder.join(path)?;
            files.iter().position(|file| *file == named).ok_or_else(|| {
                let hint = if files.is_empty() { "it keeps none".to_owned() } else { format!("it keeps {listed}") };
                Error::new(Code::NotFound, format!("the collection keeps no description at `{path}`")).hint(hint)
            })?
        }
    };
    let base = Base::read(files.remove(chosen))?;
    // Another file in that folder may be the user's own, and no description.
    Ok((Some(base), files.into_iter().filter_map(|file| Base::read(file).ok()).collect()))
}

/// Keeps `new` as the base of the next sync, and returns its file.
pub fn keep(
    transaction: &mut Transaction,
    layout: &CollectionLayout,
    base: Option<&Base>,
    new: &Description,
    removed: &[RemovedOperation],
) -> Result<Location> {
    let Some(base) = base else {
        descriptions::add_folder(transaction, layout)?;
        return descriptions::add(transaction, layout, descriptions::MAIN_NAME, kept::text(new, removed)?);
    };
    if !base.kept.holds(new, removed) {
        transaction.write_without_diff(&base.file, Some(&base.text), kept::text(new, removed)?)?;
    }
    Ok(base.file.clone())
}
