//! Walks two versions of a schema side by side, through their properties, items and branches.
//!
//! Operations share most of their schemas, and in some descriptions nearly every schema leads to every other. So each
//! pair of schemas is examined once, and a later walk only follows the links that were found then.

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::Value;

use super::changes::Changes;
use super::pair::{SchemaStep, compare_pair};
use crate::openapi::{Direction, Schema};

/// Only schemas that combine in very many ways make this many pairs.
const MAX_PAIRS: usize = 1_000_000;
/// Changes that lie deeper in a value are not looked for.
const MAX_DEPTH: usize = 24;
/// Once a walk has found this many changes, it looks only for whether one of them is breaking.
const ENOUGH_CHANGES: usize = 200;

#[derive(Default)]
pub struct SchemaComparer<'a> {
    /// The addresses of the old and the new subschemas identify a pair.
    indexes: HashMap<(Direction, [Vec<usize>; 2]), usize>,
    pairs: Vec<Pair<'a>>,
}

struct Pair<'a> {
    old: Schema<'a>,
    new: Schema<'a>,
    /// This is absent until a walk reaches the pair.
    examination: Option<Examination<'a>>,
}

struct Examination<'a> {
    has_changes: bool,
    is_breaking: bool,
    inner: Vec<(SchemaStep<'a>, usize)>,
}

impl<'a> SchemaComparer<'a> {
    /// A schema that is used in several places is compared at the one that is nearest to the top.
    pub fn compare(&mut self, subject: &str, side: Direction, old: Schema<'a>, new: Schema<'a>, changes: &mut Changes) {
        let top = self.index_of(side, old, new);
        let (mut pending, mut seen) = (VecDeque::from([(top, String::new(), 0)]), HashSet::from([top]));
        let (mut found, mut is_breaking) = (Changes::default(), false);
        while let Some((index, path, depth)) = pending.pop_front() {
            self.examine(index, side);
            let Pair { old, new, examination: Some(examination) } = &self.pairs[index] else {
                found.add(format!("{subject} is too large to be compared in full"), false);
                break;
            };
            if examination.has_changes && (found.len() < ENOUGH_CHANGES || (examination.is_breaking && !is_breaking)) {
                found.append(compare_pair(subject, &path, side, old, new).changes);
                is_breaking |= examination.is_breaking;
            }
            for (step, inner) in &examination.inner {
                let is_settled =
                    self.pairs[*inner].examination.as_ref().is_some_and(|own| !own.has_changes && own.inner.is_empty());
                if depth < MAX_DEPTH && !is_settled && seen.insert(*inner) {
                    pending.push_back((*inner, step.after(&path), depth + 1));
                }
            }
        }
        changes.append(found);
    }

    fn index_of(&mut self, side: Direction, old: Schema<'a>, new: Schema<'a>) -> usize {
        *self.indexes.entry((side, [&old, &new].map(addresses))).or_insert_with(|| {
            self.pairs.push(Pair { old, new, examination: None });
            self.pairs.len() - 1
        })
    }

    fn examine(&mut self, index: usize, side: Direction) {
        let pair = &self.pairs[index];
        if pair.examination.is_some() || self.pairs.len() >= MAX_PAIRS {
            return;
        }
        let compared = compare_pair("", "", side, &pair.old, &pair.new);
        let inner = compared.inner.into_iter().map(|(step, old, new)| (step, self.index_of(side, old, new))).collect();
        let (has_changes, is_breaking) = (!compared.changes.is_empty(), compared.changes.is_breaking());
        self.pairs[index].examination = Some(Examination { has_changes, is_breaking, inner });
    }
}

/// A subschema that is only a `$ref` is left out, so that all the uses of one schema are one pair.
fn addresses(schema: &Schema) -> Vec<usize> {
    let is_reference =
        |value: &Value| value.get("$ref").is_some() && value.as_object().is_some_and(|all| all.len() == 1);
    let own = schema.subschemas().iter().filter(|subschema| !is_reference(subschema));
    own.map(|subschema| std::ptr::from_ref::<Value>(subschema).addr()).collect()
}
