//! Merges the keys and values of a JSON body.

use serde_json::Value;

use super::json_edits::JsonEdits;
use super::json_text::{Content, Member, Node};
use super::{Notes, Place};
use crate::import::openapi::{Reader, example_value};
use crate::import::sync::compare::kinds;
use crate::openapi::{Pointer, Schema};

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
    root: &Node,
    [old, new]: [Expected<'a, '_>; 2],
    notes: &mut Notes,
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
    notes: &'m mut Notes,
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
    fn value(&mut self, node: &Node, pointer: &Pointer, mut old: Expected<'a, '_>, mut new: Expected<'a, '_>) {
        let has_branches = !new.schema.branches().is_empty();
        if let (Some(before), Some(after)) = (old.sample, new.sample)
            && before != after
            && node.equals(before)
            && (has_branches || !has_same_layout(before, after))
        {
            return self.edits.replace(node, after);
        }
        if has_branches {
            // The sample is that of the first branch, and the user may have chosen another.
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
                let allowed = kinds(&new.schema);
                if kinds(&old.schema).contains("string") && !allowed.is_empty() && !allowed.contains("string") {
                    let message = format!("sends `{}` as a string, which it no longer is", shown(pointer));
                    self.notes.review(Place::Json(pointer.clone()), message);
                }
            }
            _ => {}
        }
    }

    fn object(
        &mut self,
        node: &Node,
        members: &[Member],
        pointer: &Pointer,
        old: &Expected<'a, '_>,
        new: &Expected<'a, '_>,
    ) {
        let (old_anywhere, new_anywhere) = (old.schema.with_all_branches(), new.schema.with_all_branches());
        let mut is_removed = vec![false; members.len()];
        for (index, Member { key, value, .. }) in members.iter().enumerate() {
            let (before, after, place) = (old.property(key), new.property(key), pointer.child(key));
            if takes(&new_anywhere, key) || after.sample.is_some() {
                self.value(value, &place, before, after);
            } else if before.sample.is_some_and(|sample| value.equals(sample)) {
                is_removed[index] = takes(&old_anywhere, key) || new.sample.is_some();
            } else if takes(&old_anywhere, key) {
                let message = format!("sends `{}`, which the body no longer has", shown(&place));
                self.notes.review(Place::Json(place), message);
            }
        }

        let (old_required, new_required) = (old.schema.required(), new.schema.required());
        let mut added = Vec::new();
        for name in new.schema.declared_names().filter(|name| node.member(name).is_none()) {
            let property = new.property(name);
            if new_required.contains(name) && !old_required.contains(name) && !property.schema.is_read_only() {
                let shown = shown(&pointer.child(name));
                self.notes.changes.add(format!("the body requires the property `{shown}`, which was missing"), true);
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
        let schema = Schema::of(self.reader.description, property.schema.subschemas.iter().copied());
        property.sample.cloned().or_else(|| example_value(self.reader, &Value::Null, &schema)).unwrap_or_default()
    }
}

/// Returns whether a request may send the property.
fn takes(schema: &Schema, name: &str) -> bool {
    schema.has_property(name) && !schema.property(name).is_read_only()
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
fn with_closest_branch<'a>(schema: Schema<'a>, node: &Node, level: usize) -> Schema<'a> {
    let branches = schema.branches().into_iter().rev();
    match branches.max_by_key(|branch| likeness(&schema, branch, node)) {
        Some(branch) if level < BRANCH_LEVELS => schema.joined(&with_closest_branch(branch, node, level + 1)),
        _ => schema,
    }
}

/// Ranks a branch by the discriminator, by its type, by the keys that fit it, and by how few required keys are missing.
fn likeness(parent: &Schema, branch: &Schema, node: &Node) -> (bool, bool, isize, isize) {
    let members = match &node.content {
        Content::Object(members) => members,
        Content::List(_) => return (false, branch.kind() == "array", 0, 0),
        _ => return (false, !matches!(branch.kind(), "array" | "object"), 0, 0),
    };
    let discriminator = parent.get("discriminator");
    let chosen =
        discriminator["propertyName"].as_str().and_then(|name| node.member(name)).map(|member| member.value.to_value());
    let target =
        chosen.as_ref().and_then(Value::as_str).map(|name| discriminator["mapping"][name].as_str().unwrap_or(name));
    let is_chosen = target.is_some_and(|target| target.rsplit('/').next() == branch.text("$ref").rsplit('/').next());

    let anywhere = branch.with_all_branches();
    let fit = |member: &Member| {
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
    pointer.as_str().trim_start_matches('/').replace('/', ".").replace("~1", "/").replace("~0", "~")
}
