//! Finds the description that a collection keeps, which is the base of a sync, and replaces it afterwards.

use std::path::Path;

use crate::error::{Code, Error, NextStep, Result};
use crate::import::kept::{self, History, Kept};
use crate::model::lenient::LenientJson;
use crate::openapi::Description;
use crate::openapi::diff::{Pairing, newly_broken_reference};
use crate::workspace::operations::descriptions::{self, MAIN_NAME};
use crate::workspace::{CollectionLayout, Location, Transaction};

pub struct KeptFile {
    pub file: Location,
    text: String,
    pub kept: Kept,
}

pub struct KeptFiles {
    /// This is absent in the first sync of a collection that was made by hand.
    pub base: Option<KeptFile>,
    /// These describe the collection's other APIs.
    pub others: Vec<KeptFile>,
}

impl KeptFile {
    fn parse((file, text): (Location, String)) -> Result<Self> {
        let kept = Kept::parse(&text).map_err(|error| error.in_file(file.shown()))?;
        Ok(Self { file, text, kept })
    }

    /// Returns the name of the folder that the description was imported into, unless it is the whole collection's.
    pub fn folder_name(&self) -> Option<&str> {
        let name = descriptions::name_of(&self.file);
        if name == MAIN_NAME || self.kept.history.is_hand_made { None } else { Some(name) }
    }

    /// What lies behind a `$ref` that no longer leads anywhere would be taken for removed.
    pub fn refuse_new_broken_references(&self, new: &Description, pairing: &Pairing) -> Result<()> {
        match newly_broken_reference(&self.kept.description, new, pairing) {
            None => Ok(()),
            Some(broken) => Err(Error::new(Code::InvalidArgument, format!("the {broken}"))
                .hint("mend the description; a sync would take what the reference stands for as removed")),
        }
    }

    /// A sync with the description of another API would take every operation for removed.
    pub fn refuse_another_api(&self, new: &Description, pairing: &Pairing) -> Result<()> {
        let [before, after] = [&*self.kept.description, new].map(|each| each.root()["info"]["title"].to_plain_text());
        if before == after || pairing.new_of_old.iter().any(Option::is_some) {
            return Ok(());
        }
        let message = format!(
            "`{after:.100}` shares no operation with `{before:.100}`, which is kept at `resources/spec/{}`",
            self.file.name()
        );
        let mut error = Error::new(Code::InvalidArgument, message);
        if descriptions::name_of(&self.file) != MAIN_NAME {
            error = error.hint("the collection's own API has the path `resources/spec/openapi.json`");
        }
        Err(error.next_step(NextStep::ConfirmDescription))
    }
}

impl KeptFiles {
    /// `source` is the absolute path of the new description, if that is a file.
    pub fn read(layout: &CollectionLayout, openapi_path: Option<&str>, source: Option<&Path>) -> Result<Self> {
        let named = openapi_path.map(|path| layout.folder.join(path)).transpose()?;
        let mut files = list(layout, named.as_ref(), source)?;
        let listed = Vec::from_iter(files.iter().map(|(file, _)| format!("`{}`", layout.pathname(file)))).join(", ");
        let chosen = match (named, files.len()) {
            (None, 0) => None,
            (None, 1) => Some(0),
            (None, _) => {
                let message = format!("the collection keeps several descriptions: {listed}");
                return Err(Error::new(Code::InvalidArgument, message).next_step(NextStep::ChooseDescription));
            }
            (Some(named), count) => {
                let chosen = files.iter().position(|(file, _)| *file == named);
                // The name of the collection's own description may be given before there is one.
                if chosen.is_none() && named != descriptions::file(layout, MAIN_NAME)? {
                    let message = format!("the collection keeps no description at `{}`", layout.pathname(&named));
                    let hint = if count == 0 { "it keeps none".to_owned() } else { format!("it keeps {listed}") };
                    return Err(Error::new(Code::NotFound, message).hint(hint));
                }
                chosen
            }
        };
        let base = chosen.map(|at| KeptFile::parse(files.remove(at))).transpose()?;
        Ok(Self { base, others: files.into_iter().map(KeptFile::parse).collect::<Result<_>>()? })
    }

    /// Keeps `new` as the base of the next sync, and returns its file.
    pub fn keep(
        &self,
        transaction: &mut Transaction,
        layout: &CollectionLayout,
        new: &Description,
        history: &History,
    ) -> Result<Location> {
        let Some(base) = &self.base else {
            descriptions::add_folder(transaction, layout)?;
            return descriptions::add(transaction, layout, MAIN_NAME, kept::text(new, history)?);
        };
        if !base.kept.holds(new, history) {
            transaction.write_without_diff(&base.file, Some(&base.text), kept::text(new, history)?)?;
        }
        Ok(base.file.clone())
    }
}

/// Returns the kept descriptions with their texts. The other files in their folder are the user's own.
fn list(layout: &CollectionLayout, named: Option<&Location>, source: Option<&Path>) -> Result<Vec<(Location, String)>> {
    let mut all = Vec::new();
    for file in descriptions::list(layout)? {
        all.extend(file.read_text()?.map(|text| (file, text)));
    }
    let (mut files, unmarked): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|(file, text)| kept::is_marked(text) || Some(file) == named);
    let is_source = |file: &Location| source == Some(&file.absolute());
    // Someone may have put a description in the place of the main one, or a merge may have damaged that.
    if !files.iter().any(|(file, _)| descriptions::name_of(file).starts_with(MAIN_NAME)) {
        let main = unmarked.into_iter().find(|(file, _)| descriptions::name_of(file) == MAIN_NAME && !is_source(file));
        files.extend(main);
    }
    // A new version that began as a copy of the kept one has its mark too.
    if files.len() > 1 {
        files.retain(|(file, _)| !is_source(file) || Some(file) == named);
    }
    Ok(files)
}
