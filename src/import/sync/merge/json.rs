//! Merges the keys and values of a JSON body.

use serde_json::Value;

use super::json_edits::JsonEdits;
use super::json_text::{Content, JsonMember, JsonNode};
use super::notes::{MergeNotes, ReviewPlace};
use crate::import::openapi::{Reader, example_value};
use crate::model::lenient::LenientJson;
use crate::openapi::{Direction, Pointer, Schema};

/// Branches that are nested deeper than this are not chosen among.
const BRANCH_LEVELS: usize = 8;

/// What one version of the description says about a place in the body.
#[derive(Clone)]
pub struct Expected<'a, 'v> {
    pub schema: Schema<'a>,
    /// This is the value that import writes there.
    pub sample: Option<&'v Value>,
}

/// Returns the merged text of the body, whose parsed form is `root`.
pub fn merge<'a>(
    reader: &mut Reader<'a>,
    text: &str,
    root: &JsonNode,
    [old, new]: [Expected<'a, '_>; 2],
    notes: &mut MergeNotes,
) -> String {
    let is_untouched = old.sample.is_some_and(|sample| root.equals(sample));
    let mut merger = Merger { reader, edits: JsonEdits::new(text), is_untouched, notes };
    merger.value(root, &Pointer::default(), old, new);
    merger.edits.finish()
}

struct Merger<'a, 'm> {
    reader: &'m mut Reader<'a>,
    edits: JsonEdits<'m>,
    /// A body that is still as import wrote it also gains the new optional keys.
    is_untouched: bool,
    notes: &'m mut MergeNotes,
}

impl<'a, 'v> Expected<'a, 'v> {
    fn property(&self, name: &str) -> Self {
        Self { schema: self.schema.property(name), sample: self.sample.and_then(|sample| sample.get(name)) }
    }

    fn item(&self, index: usize) -> Self {
        Self { schema: self.schema.items(), sample: self.sample.and_then(|sample| sample.get(index)) }
    }
}

impl<'a> Merger<'a, '_> {
    fn value(&mut self, node: &JsonNode, pointer: &Pointer, mut old: Expected<'a, '_>, mut new: Expected<'a, '_>) {
        let branch = closest_branch(&new.schema, node).map(|(index, _)| index);
        if let (Some(before), Some(after)) = (old.sample, new.sample)
            && before != after
            && node.equals(before)
            && !node.has_comment
            // The first branch may be another one now, whose sample has nothing in common with the old one.
            && (!has_same_layout(before, after) || (branch.is_some() && self.edits.is_written_as(node, before)))
        {
            return self.edits.replace(node, after);
        }
        if branch.is_some_and(|index| index > 0) {
            // The sample is that of the first branch, and the user has chosen another.
            new.sample = None;
        }
        old.schema = with_closest_branch(old.schema, node, 0);
        new.schema = with_closest_branch(new.schema, node, 0);
        match &node.content {
            Content::Object(members) if matches!(new.schema.kind(), "object" | "") => {
                self.object(node, members, pointer, &old, &new);
            }
            Content::List(items) if matches!(new.schema.kind(), "array" | "") => {
                for (index, item) in items.iter().enumerate() {
                    self.value(item, &pointer.child(&index.to_string()), old.item(index), new.item(index));
                }
            }
            // The validator cannot judge a variable, but in quotes it gives a string.
            Content::Scalar(_) if node.is_variable() => {
                let allowed = new.schema.types();
                if old.schema.types().contains("string") && !allowed.is_empty() && !allowed.contains("string") {
                    let message = format!("sends `{}` as a string, which it no longer is", shown(pointer));
                    self.notes.review(ReviewPlace::Json(pointer.clone()), message);
                }
            }
            _ => {}
        }
    }

    fn object(
        &mut self,
        node: &JsonNode,
        members: &[JsonMember],
        pointer: &Pointer,
        old: &Expected<'a, '_>,
        new: &Expected<'a, '_>,
    ) {
        let (old_anywhere, new_anywhere) = (old.schema.with_all_branches(), new.schema.with_all_branches());
        let mut is_removed = vec![false; members.len()];
        for (index, JsonMember { key, value, .. }) in members.iter().enumerate() {
            let (before, after, place) = (old.property(key), new.property(key), pointer.child(key));
            if takes(&new_anywhere, key) || after.sample.is_some() {
                self.value(value, &place, before, after);
            } else if !value.has_comment && before.sample.is_some_and(|sample| value.equals(sample)) {
                is_removed[index] = takes(&old_anywhere, key) || new.sample.is_some();
            } else if takes(&old_anywhere, key) {
                let message = format!("sends `{}`, which the body no longer has", shown(&place));
                self.notes.review(ReviewPlace::Json(place), message);
            }
        }

        let (old_required, new_required) = (old.schema.required(), new.schema.required());
        let mut added = Vec::new();
        for name in new.schema.declared_names().filter(|name| node.member(name).is_none()) {
            let property = new.property(name);
            let is_sent = |schema: &Schema| !schema.is_hidden(Direction::Request);
            let was_required = old_required.contains(name) && is_sent(&old.schema.property(name));
            if new_required.contains(name) && is_sent(&property.schema) && !was_required {
                let shown = shown(&pointer.child(name));
                self.notes.edits.add(format!("the body requires the property `{shown}`, which was missing"), true);
                added.push((name, self.sample(&property)));
            } else if let (true, Some(sample)) = (self.is_untouched, property.sample) {
                added.push((name, sample.clone()));
            }
        }
        if self.is_untouched {
            let in_sample = new.sample.and_then(Value::as_object).into_iter().flatten();
            let undeclared =
                in_sample.filter(|(name, _)| node.member(name).is_none() && added.iter().all(|(own, _)| own != name));
            added.extend(Vec::from_iter(undeclared.map(|(name, sample)| (name.as_str(), sample.clone()))));
        }
        self.edits.change_members(node, members, &is_removed, &added);
    }

    fn sample(&mut self, property: &Expected<'a, '_>) -> Value {
        let schema = property.schema.with_first_branches();
        property.sample.cloned().or_else(|| example_value(self.reader, &Value::Null, &schema)).unwrap_or_default()
    }
}

/// Returns whether a request may send the property.
fn takes(schema: &Schema, name: &str) -> bool {
    schema.has_property(name) && !schema.property(name).is_hidden(Direction::Request)
}

/// Returns whether one value can become the other by changing what is inside it.
fn has_same_layout(before: &Value, after: &Value) -> bool {
    match (before, after) {
        (Value::Object(_), Value::Object(_)) => true,
        (Value::Array(before), Value::Array(after)) => before.len() == after.len(),
        _ => false,
    }
}

/// Adds the branch of a `oneOf` or `anyOf` that is most like `node`.
fn with_closest_branch<'a>(schema: Schema<'a>, node: &JsonNode, level: usize) -> Schema<'a> {
    match closest_branch(&schema, node) {
        Some((_, branch)) if level < BRANCH_LEVELS => schema.joined(&with_closest_branch(branch, node, level + 1)),
        _ => schema,
    }
}

/// Returns the branch with its index. Of equally close ones it is the first.
fn closest_branch<'a>(schema: &Schema<'a>, node: &JsonNode) -> Option<(usize, Schema<'a>)> {
    schema.branches().into_iter().enumerate().rev().max_by_key(|(_, branch)| likeness(schema, branch, node))
}

/// Ranks a branch by the discriminator, by its type, by the keys that fit it, and by how few required keys are missing.
fn likeness<'a>(parent: &Schema<'a>, branch: &Schema<'a>, node: &JsonNode) -> (bool, bool, isize, isize) {
    let members = match &node.content {
        Content::Object(members) => members,
        Content::List(_) => return (false, branch.kind() == "array", 0, 0),
        _ => return (false, !matches!(branch.kind(), "array" | "object"), 0, 0),
    };
    let is_chosen = parent.discriminator_values(branch).is_some_and(|(name, values)| {
        node.member(name).is_some_and(|member| values.contains(&member.value.to_value().to_plain_text()))
    });

    let anywhere = branch.with_all_branches();
    let fit = |member: &JsonMember| {
        let property = anywhere.property(&member.key);
        let listed = property.get("enum").as_array().into_iter().flatten().chain(property.all("const"));
        match Vec::from_iter(listed) {
            _ if !anywhere.has_property(&member.key) => 0,
            listed if listed.is_empty() || member.value.is_variable() => 1,
            listed if listed.iter().any(|value| member.value.equals(value)) => 2,
            _ => -2,
        }
    };
    let missing = branch.required().into_iter().filter(|name| node.member(name).is_none()).count();
    (is_chosen, anywhere.kind() == "object", members.iter().map(fit).sum(), -missing.cast_signed())
}

/// Writes the pointer `/owner/name` as `owner.name`.
pub fn shown(pointer: &Pointer) -> String {
    Vec::from_iter(pointer.keys()).join(".")
}
