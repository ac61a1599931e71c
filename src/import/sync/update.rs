//! Updates the requests of the operations that the new description has, and says what changed about each.

use std::collections::HashMap;
use std::sync::Arc;

use super::SyncTarget;
use super::members::{MatchedRequest, Members};
use super::merge::{Inheritance, Readers, Validators, Versions, merge, reviews};
use super::report::{ChangedOperation, Synced};
use super::review::Responses;
use crate::error::{Code, Error, Result};
use crate::format::Document;
use crate::import::openapi::Reader;
use crate::import::outline::SAMPLE_FILE;
use crate::import::warnings::Warnings;
use crate::import::write::add_sample_file;
use crate::model::{Parsed, Request};
use crate::openapi::diff::{Changes, Comparer, Comparison, Pairing};
use crate::openapi::{Described, Description, InputValidator};
use crate::workspace::{Item, Saved, Transaction};

struct Updater<'a, 't> {
    target: SyncTarget<'a>,
    transaction: &'t mut Transaction,
    report: Synced,
    readers: Readers<'a>,
    validators: Validators,
    comparer: Comparer<'a>,
}

/// Returns a report that has `changed`, `review` and `updated`.
pub(super) fn update_all(
    target: SyncTarget,
    transaction: &mut Transaction,
    old: Option<&Arc<Description>>,
    new: &Arc<Description>,
    pairing: &Pairing,
    members: &Members,
) -> Result<Synced> {
    // The samples are only compared, so what import would say about them is of no interest.
    let (mut old_remarks, mut new_remarks) = (Warnings::default(), Warnings::default());
    let mut updater = Updater {
        target,
        transaction,
        report: Synced::default(),
        readers: Readers {
            old: old.map(|old| Reader::new(old, &mut old_remarks)),
            new: Reader::new(new, &mut new_remarks),
        },
        validators: Validators { old: old.cloned().map(InputValidator::new), new: InputValidator::new(new.clone()) },
        comparer: Comparer::default(),
    };
    for ((operation, partner), requests) in new.operations.iter().zip(&pairing.old_of_new).zip(&members.of_operation) {
        let earlier = old.zip(*partner).map(|(old, at)| Described { description: old, operation: &old.operations[at] });
        updater.update(earlier, Described { description: new, operation }, requests)?;
    }
    let mut report = updater.report;
    report.review.sort();
    report.review.dedup();
    Ok(report)
}

impl<'a> Updater<'a, '_> {
    fn update(&mut self, old: Option<Described<'a>>, new: Described<'a>, requests: &[MatchedRequest]) -> Result<()> {
        let Comparison { parameters, body, responses, path_parameters } =
            old.map(|old| self.comparer.compare(old, new)).unwrap_or_default();
        let breaks_body =
            if old.is_some() { body.is_breaking() } else { !new.schema_of(new.body_content()).required().is_empty() };
        let versions = Versions { old, new, path_parameters, breaks_body };
        let is_breaking = responses.is_breaking();
        let changed_responses =
            if responses.is_empty() { None } else { old.map(|old| Responses { old, new, is_breaking }) };

        let mut changes = parameters;
        changes.append(body);
        // A breaking change to the inputs already says why the requests were edited.
        let explains_edits = changes.is_breaking();
        let (mut edits, updated_before) = (Changes::default(), self.report.updated);
        let mut inherited = HashMap::new();
        for matched in requests {
            let (item, root) = (matched.item, &self.target.collection.root);
            let shared = || std::iter::once(root).chain(item.folders.iter().map(|folder| &**folder));
            let inheritance = Inheritance::of(&item.request.value.request, shared().map(|saved| &saved.value.request));
            inherited.extend(shared().map(|saved| (&saved.file, saved)));

            let mut request = item.request.value.clone();
            let mut notes = merge(&mut self.readers, &mut request, matched, &versions, &inheritance);
            self.validators.review(&request.request, &versions, &mut notes);
            let edited = if request == item.request.value { None } else { Some(self.save(item, &request)?) };
            if notes.has_reviews() || changed_responses.is_some() {
                let saved = edited.as_ref().map_or(&item.request, |(saved, _)| saved);
                let text = edited.as_ref().map_or_else(|| self.text_of(saved), |(_, text)| text.clone());
                self.report.review.extend(reviews(&notes, saved, &text));
                self.report.review.extend(changed_responses.iter().flat_map(|each| each.review_request(saved, &text)));
            }
            changes.append(notes.changes);
            edits.append(notes.edits);
        }
        if let Some(responses) = &changed_responses {
            for saved in inherited.into_values() {
                let text = self.text_of(saved);
                self.report.review.extend(responses.review_inherited(saved, &text));
            }
        }

        if !explains_edits {
            changes.append(edits);
        }
        if changes.is_empty() && self.report.updated > updated_before {
            changes.add("the example of the body changed", false);
        }
        changes.append(responses);
        if !changes.is_empty() {
            let item_pathnames = requests.iter().map(|matched| matched.item.pathname.clone()).collect();
            let operation = new.operation.name();
            self.report.changed.push(ChangedOperation { operation, item_pathnames, changes: changes.into_list() });
        }
        Ok(())
    }

    /// A `.bru` collection may have no file for its root, whose text is then empty.
    fn text_of<T>(&self, saved: &Saved<T>) -> String {
        self.target.workspace.read_text(&saved.file).unwrap_or_default()
    }

    /// Edits the item's file. Returns the request as that file will hold it, and the file's new text.
    fn save(&mut self, item: &Item, request: &Request) -> Result<(Saved<Request>, String)> {
        let (file, format) = (item.request.file.clone(), self.target.layout.format);
        let old = self.target.layout.read_request(self.target.layout.item_location(&item.pathname)?)?;
        if old.value != item.request.value {
            return Err(Error::new(Code::Conflict, format!("`{file}` changed during the sync")).hint("sync again"));
        }
        let text = self.transaction.save(&old, request, format)?;
        if text.contains(SAMPLE_FILE) && !old.text.contains(SAMPLE_FILE) {
            add_sample_file(self.transaction, self.target.layout)?;
        }
        self.report.updated += usize::from(text != old.text);
        let Parsed { value, lines, notes } = Request::read(format, &text)?.unwrap_or_default();
        Ok((Saved { file, value, lines, notes }, text))
    }
}
