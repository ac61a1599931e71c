//! Finds which schemas each value of a `discriminator` picks, and writes that choice as JSON Schema.

use std::ptr;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::key::{Context, Keys};
use super::reference::reference;
use crate::model::lenient::LenientJson;
use crate::openapi::description::Description;
use crate::openapi::discriminator::{Discriminator, family_of, is_extended, referenced_place, union_keyword};
use crate::openapi::pointer::Pointer;
use crate::openapi::schema::Schema;

pub struct Dispatch<'a> {
    description: &'a Description,
    discriminator: Discriminator<'a>,
    /// Several branches can declare the same value.
    cases: IndexMap<String, Vec<Pointer>>,
    /// This is the `defaultMapping` of 3.2.
    default: Option<Pointer>,
    /// A discriminator without a union picks among the schemas that extend its own.
    union: Option<Union>,
}

struct Union {
    keyword: &'static str,
    branches: Vec<Pointer>,
    /// A value that picks no branch is checked against these.
    fallbacks: Vec<Pointer>,
}

impl<'a> Dispatch<'a> {
    pub fn of(
        description: &'a Description,
        schema: &'a Value,
        place: &Pointer,
        problems: &mut Vec<String>,
    ) -> Option<Self> {
        let discriminator = Discriminator::of(description, schema)?;
        let mut resolve = |target: &Value| {
            let found = discriminator.mapped_schema(target);
            if found.is_none() {
                let target = target.to_plain_text();
                problems.push(format!("the discriminator of `{place}` maps to no schema (`{target:.200}`)"));
            }
            found
        };
        let mapping = discriminator.declaration["mapping"].fields();
        let cases = mapping.map(|(value, target)| (value.to_owned(), Vec::from_iter(resolve(target)))).collect();
        let default = discriminator.declaration.get("defaultMapping").and_then(resolve);
        let mut dispatch = Self { description, discriminator, cases, default, union: None };
        match union_keyword(schema) {
            Some(keyword) => dispatch.add_branches(schema, keyword, &place.child(keyword)),
            None => dispatch.add_subtypes(schema),
        }
        Some(dispatch)
    }

    fn add_branches(&mut self, schema: &'a Value, keyword: &'static str, list: &Pointer) {
        let (description, property) = (self.description, self.discriminator.property);
        let branches = Vec::from_iter((0..schema.list(keyword).len()).map(|index| list.child(&index.to_string())));
        let target = |branch: &Pointer| referenced_place(description.at(branch));
        let candidates = Vec::from_iter(branches.iter().map(|branch| target(branch).unwrap_or_else(|| branch.clone())));
        let is_own = schema.get("discriminator").is_some();
        if !is_own {
            // The mapping of a base also names subtypes that this union does not allow.
            self.cases.retain(|_, places| places.iter().all(|place| extends_any(description, place, &candidates)));
        }
        let has_same_property = |found: Option<Discriminator>| found.is_some_and(|found| found.property == property);
        for place in branches.iter().filter_map(target) {
            if is_own || has_same_property(Discriminator::inherited_by(description, description.at(&place))) {
                self.add_names(&place);
            }
        }
        for (value, places) in self.declared_by(&candidates) {
            self.cases.entry(value).or_insert(places);
        }

        let is_fallback = |candidate: &Pointer| {
            let branch = description.resolve(description.at(candidate));
            // A branch that chooses among further schemas knows values that the union does not.
            let chooses = has_same_property(Discriminator::declared_by(description, branch))
                && (union_keyword(branch).is_some() || is_extended(description, branch));
            chooses || (branch["type"] != "null" && self.cases.values().flatten().all(|picked| picked != candidate))
        };
        let fallbacks = candidates.into_iter().filter(is_fallback).collect();
        self.union = Some(Union { keyword, branches, fallbacks });
    }

    fn add_subtypes(&mut self, base: &'a Value) {
        // A base that nothing extends and that maps no value has nothing to pick, so any value will do.
        if self.cases.is_empty() && !is_extended(self.description, base) {
            return;
        }
        let family = family_of(self.description, base);
        for place in family {
            self.add_names(place);
        }
        // Every subtype inherits the values of its base, so a value picks those that narrow them most.
        let (description, discriminator) = (self.description, self.discriminator);
        let width = |place: &Pointer| discriminator.declared_values(description.at(place)).len();
        for (value, mut places) in self.declared_by(family) {
            let narrowest = places.iter().map(width).min();
            places.retain(|place| Some(width(place)) == narrowest);
            self.cases.entry(value).or_insert(places);
        }
    }

    /// Lets the names of a schema pick it, unless the mapping uses them.
    fn add_names(&mut self, place: &Pointer) {
        for name in self.discriminator.names_of(place) {
            self.cases.entry(name).or_insert_with(|| vec![place.clone()]);
        }
    }

    /// Returns each value that the candidates declare for the property, with those that declare it.
    fn declared_by(&self, candidates: &[Pointer]) -> IndexMap<String, Vec<Pointer>> {
        let mut declared = IndexMap::<_, Vec<_>>::new();
        for place in candidates {
            for value in self.discriminator.declared_values(self.description.at(place)) {
                declared.entry(value.to_plain_text()).or_default().push(place.clone());
            }
        }
        declared
    }

    /// Returns whether the discriminator takes the place of this `oneOf` or `anyOf`.
    pub fn replaces(&self, keyword: &str) -> bool {
        self.union.as_ref().is_some_and(|union| union.keyword == keyword)
    }

    pub fn to_schema(&self, keys: &Keys, context: &Context) -> Value {
        let any_of = |places: &[Pointer]| match places {
            [] => Value::Bool(true),
            places => reference(keys.union(places.to_vec(), &Context { is_extended: false, ..context.clone() }, false)),
        };
        let property = self.discriminator.property;
        let has_value =
            |values: Vec<Value>| json!({"required": [property], "properties": {property: {"enum": values}}});
        let mut all_of = Vec::from_iter(
            self.cases.iter().map(|(value, places)| json!({"if": has_value(spellings(value)), "then": any_of(places)})),
        );
        let known = Vec::from_iter(self.cases.keys().flat_map(|value| spellings(value)));
        let branches = self.union.as_ref().map_or(&[][..], |union| &union.branches);
        let when_unknown = match (&self.default, &self.union) {
            (Some(default), _) => any_of(std::slice::from_ref(default)),
            _ if context.is_extended || known.is_empty() => any_of(branches),
            (None, union) => {
                let when_present = match union {
                    Some(union) if !union.fallbacks.is_empty() => any_of(&union.fallbacks),
                    _ => has_value(known.clone()),
                };
                // Only the branches can say that the property is required. GitHub's, for one, leave it optional.
                json!({"if": {"required": [property]}, "then": when_present, "else": any_of(branches)})
            }
        };
        all_of.push(if known.is_empty() {
            when_unknown
        } else {
            json!({"if": has_value(known), "else": when_unknown})
        });
        json!({"if": {"type": "object"}, "then": {"allOf": all_of}, "else": any_of(branches)})
    }
}

/// Returns whether the schema at `place` is one of `bases`, or includes one.
fn extends_any(description: &Description, place: &Pointer, bases: &[Pointer]) -> bool {
    let schema = Schema::without_branches(description, description.at(place));
    let is_part = |base: &Value| schema.subschemas().iter().any(|part| ptr::eq(*part, base));
    bases.iter().any(|base| is_part(description.resolve(description.at(base))))
}

/// The keys of a mapping are text, while the property may be a number or a boolean.
fn spellings(value: &str) -> Vec<Value> {
    let parsed = serde_json::from_str(value).ok().filter(|parsed: &Value| parsed.is_number() || parsed.is_boolean());
    std::iter::once(value.into()).chain(parsed).collect()
}
