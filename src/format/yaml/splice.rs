//! Carries the difference between two documents over to a text that reads as the first.
//!
//! This file decides what changes; [`Editor`] knows how that is spelt.

use std::collections::HashSet;

use serde_json::Value;

use super::editor::{Added, Editor, Place, Rearrangement};
use super::emit::{Dialect, fields, items};
use super::pairing::{Origin, changed_in_place, locate, origins};
use super::{Entry, Kind, Link, Node, parse};
use crate::error::Result;
use crate::format::text::line_break_of;

/// `text`, changed only where `old` and `new` differ. What `old` does not mention stays as it is.
pub fn splice(text: &str, old: &Value, new: &Value, dialect: &Dialect) -> Result<String> {
    // YAML lets lines end in CR alone, and the editor finds them by LF.
    if text.contains('\r') && !text.contains('\n') {
        return Ok(splice(&text.replace('\r', "\n"), old, new, dialect)?.replace('\n', "\r"));
    }
    let halfway = changed_in_place(old, new);
    if halfway == *old {
        return splice_at_once(text, old, new, dialect);
    }
    splice_at_once(&splice(text, old, &halfway, dialect)?, &halfway, new, dialect)
}

fn splice_at_once(text: &str, old: &Value, new: &Value, dialect: &Dialect) -> Result<String> {
    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mark = &text[..text.len() - body.len()];
    let line_break = line_break_of(body);
    let missing_break = if body.is_empty() || body.ends_with('\n') { "" } else { line_break };

    let mut body = format!("{body}{missing_break}");
    // A change must not reach another field through an anchor, so the aliases in its way are first written out.
    loop {
        let root = parse(&body)?;
        let editor = || Editor::new(&body, &root, dialect, line_break);
        let mut patch = Patch { editor: editor(), changed_anchors: HashSet::new(), entered_aliases: HashSet::new() };
        patch.change_map(&root, None, old, new);
        let mut unaliased = editor();
        patch.write_out_aliases(&root, &mut unaliased);
        if unaliased.is_untouched() {
            let edited = patch.editor.finish();
            return Ok(format!("{mark}{}", edited.strip_suffix(missing_break).unwrap_or(&edited)));
        }
        body = unaliased.finish();
    }
}

struct Patch<'a> {
    editor: Editor<'a>,
    changed_anchors: HashSet<usize>,
    /// By their offsets.
    entered_aliases: HashSet<usize>,
}

impl Patch<'_> {
    fn change(&mut self, place: Place, old: &Value, new: &Value) {
        let node = &place.entry.value;
        let is_scalar = matches!(node.kind, Kind::Scalar(..));
        if is_scalar && node.to_json() == *new {
            return;
        }
        match node.link {
            Link::Alias(_) if !is_scalar => {
                self.entered_aliases.insert(node.span.start);
                return;
            }
            Link::Anchor(id) => _ = self.changed_anchors.insert(id),
            _ => {}
        }
        let both = |is_shape: fn(&Value) -> bool| [old, new].iter().all(|value| is_shape(value) || value.is_null());
        match &node.kind {
            Kind::Map(_) if both(Value::is_object) => self.change_map(node, Some(place), old, new),
            Kind::List(_) if both(Value::is_array) => self.change_list(place, old, new),
            // The file may wrap in a map what the documents have as text, or the reverse.
            Kind::Map(_) if let Some(entry) = wrapped_text(node, old, new) => {
                self.change(Place::of(node, entry), old, new)
            }
            _ => self.replace(place, unwrapped_text(node, old, new).unwrap_or(new)),
        }
    }

    fn change_map(&mut self, node: &Node, place: Option<Place>, old: &Value, new: &Value) {
        let entries = node.entries();
        let mut plan = Rearrangement::of(node);
        let mut changes = Vec::new();
        let mut position = 0;
        for key in keys(new).chain(keys(old).filter(|key| new.get(key).is_none())) {
            let (before, after) = (&old[key], &new[key]);
            let Some(index) = entries.iter().position(|entry| entry.key() == Some(key)) else {
                if !after.is_null() && (old.get(key).is_none() || !is_same(before, after)) {
                    plan.add(position, Added::Pair(key, after));
                }
                continue;
            };
            position = index + 1;
            let value = &entries[index].value;
            let is_foreign_now = new.get(key).is_none();
            let would_be_revealed =
                before.is_null() && !after.is_null() && value.text() != Some("") && !value.is_null();
            if is_same(before, after) && !is_foreign_now && !would_be_revealed {
                continue;
            }
            if after.is_null() && holds_only(value, before) {
                plan.remove(index);
            } else {
                changes.push((index, before, after));
            }
        }
        self.apply(node, place, &plan, &changes, new);
    }

    fn change_list(&mut self, place: Place, old: &Value, new: &Value) {
        let node = &place.entry.value;
        let (entries, old_items, new_items) = (node.entries(), items(old), items(new));
        let Some(indices) = locate(old_items, entries) else { return self.replace(place, new) };
        let mut plan = Rearrangement::of(node);
        indices.iter().for_each(|index| plan.remove(*index));
        let mut changes = Vec::new();
        let mut position = if indices.is_empty() { entries.len() } else { 0 };
        for (item, origin) in new_items.iter().zip(origins(old_items, new_items)) {
            match origin {
                Origin::Stays(from) => {
                    plan.keep(indices[from]);
                    position = indices[from] + 1;
                    changes.extend((!is_same(&old_items[from], item)).then_some((
                        indices[from],
                        &old_items[from],
                        item,
                    )));
                }
                // An alias could end up before its anchor.
                Origin::Moves(from) if !entries[indices[from]].value.holds_links() => {
                    plan.add(position, Added::Moved(indices[from], item));
                }
                _ => plan.add(position, Added::Item(item)),
            }
        }
        self.apply(node, Some(place), &plan, &changes, new);
    }

    fn apply(
        &mut self,
        node: &Node,
        place: Option<Place>,
        plan: &Rearrangement,
        changes: &[(usize, &Value, &Value)],
        new: &Value,
    ) {
        if let Some(place) = place.filter(|_| !self.editor.can_rearrange(node, plan)) {
            return self.replace(place, new);
        }
        // Inner edits come first: where two add lines at the same offset, the deeper lines must lead.
        for (index, old, new) in changes {
            self.change(Place::of(node, &node.entries()[*index]), old, new);
        }
        plan.removed().for_each(|index| self.give_up_anchors(&node.entries()[index].value));
        self.editor.rearrange(node, plan, place.is_none());
    }

    fn replace(&mut self, place: Place, new: &Value) {
        self.give_up_anchors(&place.entry.value);
        self.editor.replace(place, new);
    }

    fn give_up_anchors(&mut self, node: &Node) {
        match node.link {
            Link::Alias(_) => return,
            Link::Anchor(id) => _ = self.changed_anchors.insert(id),
            Link::None => {}
        }
        node.entries().iter().for_each(|entry| self.give_up_anchors(&entry.value));
    }

    fn write_out_aliases(&self, node: &Node, editor: &mut Editor) {
        for entry in node.entries() {
            let Link::Alias(id) = entry.value.link else {
                self.write_out_aliases(&entry.value, editor);
                continue;
            };
            if self.changed_anchors.contains(&id) || self.entered_aliases.contains(&entry.value.span.start) {
                editor.replace(Place::of(node, entry), &entry.value.to_json());
            }
        }
    }
}

fn keys(value: &Value) -> impl Iterator<Item = &str> {
    value.as_object().into_iter().flat_map(|fields| fields.keys().map(String::as_str))
}

/// Null, empty text and an empty list are the same; an empty map is not, since it can switch something on.
fn is_same(old: &Value, new: &Value) -> bool {
    let is_empty = |value: &Value| value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty);
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            old.len() == new.len() && old.iter().all(|(key, old)| new.get(key).is_some_and(|new| is_same(old, new)))
        }
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_same(old, new))
        }
        _ => old == new || (is_empty(old) && is_empty(new)),
    }
}

/// Whether `read` accounts for all of `node`, so that nothing unknown goes with it.
fn holds_only(node: &Node, read: &Value) -> bool {
    let is_known =
        |entry: &Entry| entry.key().and_then(|key| read.get(key)).is_some_and(|field| holds_only(&entry.value, field));
    match (&node.kind, read) {
        (Kind::Map(_), Value::Object(_)) => node.entries().iter().all(is_known),
        (Kind::List(_), Value::Array(items)) => node.entries().len() <= items.len(),
        (Kind::List(_), Value::Null) => node.entries().is_empty(),
        _ => true,
    }
}

/// The one entry of a map that holds the text that is to change.
fn wrapped_text<'a, 't>(node: &'a Node<'t>, old: &Value, new: &Value) -> Option<&'a Entry<'t>> {
    let old = old.as_str().filter(|_| new.is_string())?;
    only(node.entries().iter().filter(|entry| entry.value.text() == Some(old)))
}

/// The new text for a scalar that stands for the one field in which two maps differ.
fn unwrapped_text<'v>(node: &Node, old: &Value, new: &'v Value) -> Option<&'v Value> {
    let (key, field) = only(fields(new).filter(|(key, field)| old[key] != **field))?;
    (old[key] == node.text()? && field.is_string()).then_some(field)
}

fn only<T>(mut candidates: impl Iterator<Item = T>) -> Option<T> {
    candidates.next().filter(|_| candidates.next().is_none())
}
