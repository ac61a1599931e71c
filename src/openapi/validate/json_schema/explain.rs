//! Finds where and why a value breaks a schema. Of a failed `oneOf` or `anyOf`, only the closest branch is followed.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::rc::Rc;

use indexmap::IndexMap;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::{JsonTypeSet, ValidationError};
use serde_json::Value;

use super::evaluation::{Evaluation, address};
use super::key::{Key, UnitId};
use super::message::{self, Fault};
use super::reference::referenced_unit;
use super::units::Check;
use crate::model::MAX_VIOLATIONS;
use crate::openapi::schema::Schema;

/// Branches that are equally close are compared this many values further down.
const LOOK_AHEAD_LEVELS: usize = 3;

/// How far a value is from fitting a branch. The fields count in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    has_wrong_type: bool,
    has_wrong_tag: bool,
    known_properties: Reverse<usize>,
    faults: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    /// The value has none of these types.
    Type(JsonTypeSet),
    /// A property that has only one allowed value, and so tells branches apart, has another.
    Tag,
    Unevaluated,
    Other,
}

/// What the units of one value find. The pointers are relative to that value.
#[derive(Default)]
struct ValueFaults {
    faults: IndexMap<Fault, Cause>,
    /// The values at these pointers break these units, which have not been looked into yet.
    below: IndexMap<String, Vec<UnitId>>,
    inspected: HashSet<UnitId>,
    is_undecided: bool,
    /// These faults only serve to compare branches. A union among them breaks no tie, which bounds the work.
    is_look_ahead: bool,
}

/// Returns the first faults of a value that breaks the unit, and how many more there are.
pub fn faults(evaluation: &Evaluation, id: UnitId, root: &Value) -> (Vec<Fault>, usize) {
    let (mut kept, mut more, mut is_undecided) = (Vec::new(), 0, false);
    let mut seen = HashSet::new();
    // The values below one parent share its pointer, which can be long.
    let mut pending = vec![(Rc::<str>::from(""), String::new(), root, vec![id])];
    while let Some((parent, relative, value, units)) = pending.pop() {
        let pointer = Rc::<str>::from(format!("{parent}{relative}"));
        let mut found = ValueFaults::default();
        for id in units.into_iter().filter(|id| seen.insert((*id, address(value)))) {
            found.inspect(evaluation, id, value);
        }
        is_undecided |= found.is_undecided;
        if evaluation.has_given_up() {
            break;
        }
        found.drop_consequences();
        for fault in found.faults.into_keys() {
            let fault = Fault { pointer: format!("{pointer}{}", fault.pointer), ..fault };
            match (kept.contains(&fault), kept.len() < MAX_VIOLATIONS) {
                (true, _) => {}
                (false, true) => kept.push(fault),
                (false, false) => more += 1,
            }
        }
        for (relative, units) in found.below.into_iter().rev() {
            pending.extend(value.pointer(&relative).map(|inner| (pointer.clone(), relative, inner, units)));
        }
    }
    if kept.is_empty() && !is_undecided {
        kept.push(Fault::of(root, "breaks its schema".to_owned()));
    }
    (kept, more)
}

impl ValueFaults {
    /// The value must break the unit.
    fn inspect(&mut self, evaluation: &Evaluation, id: UnitId, value: &Value) {
        if !self.inspected.insert(id) {
            return;
        }
        evaluation.enter(id, value, |check| match check {
            Check::Schema(validator) | Check::Pattern(validator, _) | Check::DateTime(validator) => {
                for error in validator.iter_errors(value) {
                    self.add_error(evaluation, &error, value);
                }
            }
            Check::Union { branches, .. } => self.inspect_union(evaluation, branches, value),
            Check::Not(_) => {
                self.faults.insert(Fault::of(value, "matches the schema under `not`".to_owned()), Cause::Other);
            }
            Check::Nothing => {}
        });
    }

    fn add_error(&mut self, evaluation: &Evaluation, error: &ValidationError<'_>, value: &Value) {
        let pointer = error.instance_path().as_str();
        let may_be_tag = pointer.is_empty() || is_property(value, pointer);
        let cause = match error.kind() {
            Kind::Not { schema } if let Some(id) = referenced_unit(schema) => {
                if pointer.is_empty() {
                    self.inspect(evaluation, id, value);
                } else {
                    self.below.entry(pointer.to_owned()).or_default().push(id);
                }
                return;
            }
            Kind::BacktrackLimitExceeded { .. } => {
                self.is_undecided = true;
                return evaluation.note_gap("a pattern under `patternProperties` backtracks too much".to_owned());
            }
            Kind::Type { kind: TypeKind::Single(only) } => Cause::Type((*only).into()),
            Kind::Type { kind: TypeKind::Multiple(types) } => Cause::Type(*types),
            Kind::Constant { .. } if may_be_tag => Cause::Tag,
            Kind::Enum { options } if may_be_tag && options.get(1).is_none() => Cause::Tag,
            Kind::UnevaluatedProperties { .. } | Kind::UnevaluatedItems { .. } => Cause::Unevaluated,
            _ => Cause::Other,
        };
        self.faults.extend(message::faults(error).into_iter().map(|fault| (fault, cause)));
    }

    fn inspect_union(&mut self, evaluation: &Evaluation, branches: &[UnitId], value: &Value) {
        let passed = branches.iter().filter(|branch| evaluation.conforms(**branch, value)).count();
        if passed > 0 {
            let predicate = format!("matches {passed} branches of `oneOf`, not exactly one");
            self.faults.insert(Fault::of(value, predicate), Cause::Other);
            return;
        }
        let mut expected_types = JsonTypeSet::empty();
        let mut candidates = Vec::new();
        for &branch in branches {
            let mut found = Self { is_look_ahead: self.is_look_ahead, ..Self::default() };
            found.inspect(evaluation, branch, value);
            match found.expected_types() {
                Some(types) => expected_types = expected_types.union(types),
                None => candidates.push((found.distance(evaluation, &[branch], value), found)),
            }
        }
        let least = candidates.iter().map(|(distance, _)| *distance).min();
        candidates.retain(|(distance, _)| Some(*distance) == least);
        if candidates.len() > 1 && !self.is_look_ahead {
            candidates.sort_by_cached_key(|(_, found)| found.distances_below(evaluation, value));
        }
        let Some((_, closest)) = candidates.into_iter().next() else {
            self.faults.insert(Fault::of(value, message::wrong_type(expected_types)), Cause::Type(expected_types));
            return;
        };
        self.faults.extend(closest.faults);
        for (pointer, units) in closest.below {
            self.below.entry(pointer).or_default().extend(units);
        }
        self.is_undecided |= closest.is_undecided;
    }

    fn look_ahead(evaluation: &Evaluation, units: &[UnitId], value: &Value) -> Self {
        let mut found = Self { is_look_ahead: true, ..Self::default() };
        for id in units {
            found.inspect(evaluation, *id, value);
        }
        found
    }

    /// These faults must be those of `value` against `units`.
    fn distance(&self, evaluation: &Evaluation, units: &[UnitId], value: &Value) -> Distance {
        let has_tag = |found: &Self| found.faults.values().any(|cause| *cause == Cause::Tag);
        // The schema of a tag may lie behind a `$ref`.
        let is_wrong_tag = |(pointer, units): (&String, &Vec<UnitId>)| match value.pointer(pointer) {
            Some(Value::Object(_) | Value::Array(_)) | None => false,
            Some(scalar) => is_property(value, pointer) && has_tag(&Self::look_ahead(evaluation, units, scalar)),
        };
        Distance {
            has_wrong_type: self.expected_types().is_some(),
            has_wrong_tag: has_tag(self) || self.below.iter().any(is_wrong_tag),
            known_properties: Reverse(units.iter().map(|id| known_properties(evaluation, *id, value)).sum()),
            faults: self.faults.len() + self.below.len(),
        }
    }

    /// Returns the distance of the first faulty value inside `value`, then of the first inside that, and so on.
    fn distances_below(&self, evaluation: &Evaluation, mut value: &Value) -> Vec<Distance> {
        let first_below = |found: &Self| found.below.first().map(|(at, units)| (at.clone(), units.clone()));
        let (mut next, mut distances) = (first_below(self), Vec::new());
        while distances.len() < LOOK_AHEAD_LEVELS
            && let Some((pointer, units)) = next
            && let Some(inner) = value.pointer(&pointer)
        {
            let found = Self::look_ahead(evaluation, &units, inner);
            distances.push(found.distance(evaluation, &units, inner));
            (next, value) = (first_below(&found), inner);
        }
        distances
    }

    /// Returns the types that are expected, if the value itself has a wrong one.
    fn expected_types(&self) -> Option<JsonTypeSet> {
        self.faults.iter().find_map(|(fault, cause)| match cause {
            Cause::Type(types) if fault.pointer.is_empty() => Some(*types),
            _ => None,
        })
    }

    /// A value of the wrong type breaks its `enum` too, and the properties of a failed branch count as unevaluated.
    fn drop_consequences(&mut self) {
        let mistyped = self.faults.iter().filter(|(_, cause)| matches!(cause, Cause::Type(_)));
        let mistyped = HashSet::<_>::from_iter(mistyped.map(|(fault, _)| fault.pointer.clone()));
        let has_other_cause = !self.below.is_empty() || self.faults.values().any(|cause| *cause != Cause::Unevaluated);
        self.faults.retain(|fault, cause| match cause {
            Cause::Type(_) => true,
            Cause::Unevaluated => !has_other_cause,
            Cause::Tag | Cause::Other => !mistyped.contains(&fault.pointer),
        });
        self.below.retain(|pointer, _| !mistyped.contains(pointer));
    }
}

/// Counts the properties of the value that the branch describes.
fn known_properties(evaluation: &Evaluation, branch: UnitId, value: &Value) -> usize {
    let (Key::Schema(place, _), Value::Object(fields)) = (evaluation.schemas.keys.key(branch), value) else { return 0 };
    let description = &evaluation.schemas.description;
    let schema = Schema::at(description, Some(&place)).with_all_branches();
    schema.property_names().filter(|name| fields.contains_key(*name)).count()
}

fn is_property(value: &Value, pointer: &str) -> bool {
    value.is_object() && pointer.rfind('/') == Some(0)
}
