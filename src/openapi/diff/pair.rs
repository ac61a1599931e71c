//! Compares two versions of one schema, and pairs the schemas inside them.

use indexmap::IndexSet;

use super::changes::Changes;
use super::constraints::{compare_input, compare_response, is_narrowed_by_branches};
use crate::openapi::{Direction, Schema};

/// The way from a schema to one inside it.
#[derive(Clone, Copy)]
pub enum SchemaStep<'a> {
    Property(&'a str),
    Item,
    MapValue,
    Branch,
}

pub struct Compared<'a> {
    pub changes: Changes,
    /// These are the old and the new version of each schema inside.
    pub inner: Vec<(SchemaStep<'a>, Schema<'a>, Schema<'a>)>,
}

impl SchemaStep<'_> {
    /// Extends a path such as `tags[].id` or `prices.*.amount`, which is empty at the top.
    pub fn after(self, path: &str) -> String {
        match self {
            Self::Property(name) if path.is_empty() => name.to_owned(),
            Self::Property(name) => format!("{path}.{name}"),
            Self::Item => format!("{path}[]"),
            Self::MapValue => Self::Property("*").after(path),
            Self::Branch => path.to_owned(),
        }
    }
}

/// The messages say that the schema lies at `path` in `subject`, which is for instance "the response".
pub fn compare_pair<'a>(
    subject: &str,
    path: &str,
    side: Direction,
    old: &Schema<'a>,
    new: &Schema<'a>,
) -> Compared<'a> {
    let mut compared = Compared { changes: Changes::default(), inner: Vec::new() };
    let place = match path {
        "" => subject.to_owned(),
        "[]" => format!("an item of {subject}"),
        "*" => format!("a value of {subject}"),
        _ => format!("`{path}` in {subject}"),
    };
    match side {
        Direction::Request => compare_input(&place, old, new, &mut compared.changes),
        Direction::Response => compare_response(&place, old, new, &mut compared.changes),
    }
    compared.compare_properties(subject, path, side, old, new);
    for (key, step) in [("items", SchemaStep::Item), ("additionalProperties", SchemaStep::MapValue)] {
        compared.add_inner(step, old.inner(old.get(key)), new.inner(new.get(key)));
    }
    let (old_branches, new_branches) = (old.branches(), new.branches());
    if side == Direction::Request && old_branches.is_empty() && is_narrowed_by_branches(old, new) {
        compared.changes.add(format!("{place} must now fit one of several alternatives"), true);
    }
    compared.compare_branches(&place, side, old_branches, new_branches);
    compared
}

impl<'a> Compared<'a> {
    fn add_inner(&mut self, step: SchemaStep<'a>, old: Schema<'a>, new: Schema<'a>) {
        if !old.subschemas().is_empty() && !new.subschemas().is_empty() {
            self.inner.push((step, old, new));
        }
    }

    fn compare_properties(&mut self, subject: &str, path: &str, side: Direction, old: &Schema<'a>, new: &Schema<'a>) {
        let (is_input, child) = (side == Direction::Request, |name: &str| SchemaStep::Property(name).after(path));
        let (before, after) = (properties(old, side), properties(new, side));
        for name in before.difference(&after) {
            let is_refused = new.get("additionalProperties") == false;
            self.changes.add(format!("{subject} lost the property `{}`", child(name)), !is_input || is_refused);
        }
        let (old_required, new_required) = (old.required(), new.required());
        for name in after {
            let (was_required, is_required) =
                (old_required.contains(name) && before.contains(name), new_required.contains(name));
            if is_input && is_required && !was_required {
                self.changes.add(format!("{subject} now requires the property `{}`", child(name)), true);
            } else if !before.contains(name) {
                self.changes.add(format!("{subject} gained the property `{}`", child(name)), false);
            } else if was_required && !is_required {
                self.changes.add(format!("the property `{}` of {subject} is now optional", child(name)), false);
            }
            if before.contains(name) {
                self.add_inner(SchemaStep::Property(name), old.property(name), new.property(name));
            }
        }
    }

    fn compare_branches(&mut self, place: &str, side: Direction, mut old: Vec<Schema<'a>>, mut new: Vec<Schema<'a>>) {
        if old.is_empty() || new.is_empty() {
            return;
        }
        let rules: [fn(&Schema, &Schema) -> bool; 3] = [
            |old, new| old.subschemas().first() == new.subschemas().first(),
            |old, new| !old.text("title").is_empty() && old.text("title") == new.text("title"),
            |old, new| old.kind() == new.kind(),
        ];
        for is_pair in rules {
            old.retain(|branch| {
                let partner = new.iter().position(|other| is_pair(branch, other));
                self.inner.extend(partner.map(|at| (SchemaStep::Branch, branch.clone(), new.remove(at))));
                partner.is_none()
            });
        }
        if !old.is_empty() {
            self.changes.add(format!("{place} lost one of its alternatives"), side == Direction::Request);
        }
        if !new.is_empty() {
            self.changes.add(format!("{place} gained an alternative"), false);
        }
    }
}

/// Returns the names of the properties that a side can hold, in any of the schema's branches.
fn properties<'a>(schema: &Schema<'a>, side: Direction) -> IndexSet<&'a str> {
    let schema = schema.with_all_branches();
    schema.declared_names().filter(|name| !schema.property(name).is_hidden(side)).collect()
}
