//! Updates the requests of the operations that the new description has, and says what changed about each.

use std::collections::HashMap;

use super::compare::{Changes, Comparer, Comparison, Described};
use super::members::Member;
use super::merge::{Inheritance, Readers, Validators, Versions, merge};
use super::report::{ChangedOperation, Synced};
use super::review::Responses;
use crate::error::{Code, Error, Result};
use crate::format::Document;
use crate::import::outline::SAMPLE_FILE;
use crate::import::write::add_sample_file;
use crate::model::{Parsed, Request};
use crate::workspace::{Collection, CollectionLayout, Item, Saved, Transaction, Workspace};

pub struct Updater<'a, 't> {
    pub transaction: &'t mut Transaction,
    pub report: &'t mut Synced,
    pub workspace: &'a Workspace,
    pub layout: &'a CollectionLayout,
    pub collection: &'a Collection,
    pub readers: Readers<'a>,
    pub validators: Validators,
    pub comparer: Comparer<'a>,
}

impl<'a> Updater<'a, '_> {
    pub fn update(&mut self, old: Option<Described<'a>>, new: Described<'a>, members: &[Member]) -> Result<()> {
        let Comparison { parameters, body, responses } =
            old.map(|old| self.comparer.compare(old, new)).unwrap_or_default();
        let versions = Versions { old, new, breaks_body: body.is_breaking() };
        let checks_values = old.is_none() || !parameters.is_empty() || !body.is_empty();
        let is_breaking = responses.is_breaking();
        let changed_responses =
            if responses.is_empty() { None } else { old.map(|old| Responses { old, new, is_breaking }) };

        let (mut edits, updated_before) = (Changes::default(), self.report.updated);
        let mut inherited = HashMap::new();
        for &Member { item, base_length, has_old_path } in members {
            let root = &self.collection.root;
            let shared = || std::iter::once(root).chain(item.folders.iter().map(|folder| &**folder));
            let inheritance = Inheritance::of(&item.request.value.request, shared().map(|saved| &saved.value.request));
            inherited.extend(shared().map(|saved| (&saved.file, saved)));

            let mut request = item.request.value.clone();
            let mut notes =
                merge(&mut self.readers, &mut request, has_old_path.then_some(base_length), &versions, &inheritance);
            if checks_values {
                self.validators.review(&request.request, &versions, &mut notes);
            }
            let edited = if request == item.request.value { None } else { Some(self.save(item, &request)?) };
            let saved = edited.as_ref().map_or(&item.request, |(saved, _)| saved);
            self.report.review.extend(notes.reviews(saved));
            if let Some(responses) = &changed_responses {
                let text = edited.as_ref().map_or_else(|| self.text_of(saved), |(_, text)| text.clone());
                self.report.review.extend(responses.review_request(saved, &text));
            }
            edits.append(notes.changes);
        }
        if let Some(responses) = &changed_responses {
            for saved in inherited.into_values() {
                let text = self.text_of(saved);
                self.report.review.extend(responses.review_inherited(saved, &text));
            }
        }

        let mut changes = parameters;
        changes.append(body);
        if !changes.is_breaking() {
            changes.append(edits);
        }
        if changes.is_empty() && self.report.updated > updated_before {
            changes.add("an example changed", false);
        }
        changes.append(responses);
        if !changes.is_empty() {
            let item_pathnames = members.iter().map(|member| member.item.pathname.clone()).collect();
            let operation = new.operation.name();
            self.report.changed.push(ChangedOperation { operation, item_pathnames, changes: changes.into_list() });
        }
        Ok(())
    }

    /// A `.bru` collection may have no file for its root, whose text is then empty.
    fn text_of<T>(&self, saved: &Saved<T>) -> String {
        self.workspace.read_text(&saved.file).unwrap_or_default()
    }

    /// Edits the item's file. Returns the request as that file will hold it, and the file's new text.
    fn save(&mut self, item: &Item, request: &Request) -> Result<(Saved<Request>, String)> {
        let (file, format) = (item.request.file.clone(), self.layout.format);
        let old = self.layout.read_request(self.layout.item_location(&item.pathname)?)?;
        if old.value != item.request.value {
            return Err(Error::new(Code::Conflict, format!("`{file}` changed during the sync")).hint("sync again"));
        }
        let text = self.transaction.save(&old, request, format)?;
        if text.contains(SAMPLE_FILE) && !old.text.contains(SAMPLE_FILE) {
            add_sample_file(self.transaction, self.layout)?;
        }
        self.report.updated += usize::from(text != old.text);
        let Parsed { value, lines, notes } = Request::read(format, &text)?.unwrap_or_default();
        Ok((Saved { file, value, lines, notes }, text))
    }
}
