//! Finds which schema each value of a `discriminator` picks, and writes that choice as JSON Schema.

use std::ptr;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::inheritance::parts;
use super::key::{Context, Keys};
use super::reference::reference;
use crate::model::lenient::LenientJson;
use crate::openapi::description::Description;
use crate::openapi::pointer::Pointer;

/// The schemas in these objects have names.
const CONTAINERS: [&str; 3] = ["#/components/schemas", "#/definitions", "#/x-bundled"];

pub struct Discriminator {
    property: String,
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
    /// No known value picks these branches.
    unnamed: Vec<Pointer>,
}

impl Discriminator {
    /// Returns the schema's own discriminator, or the one that all the branches of its union inherit.
    pub fn of(description: &Description, schema: &Value, place: &Pointer, problems: &mut Vec<String>) -> Option<Self> {
        let keyword = ["oneOf", "anyOf"].into_iter().find(|keyword| !schema.list(keyword).is_empty());
        let declared = schema.get("discriminator").or_else(|| inherited(description, schema.list(keyword?)))?;
        // In Swagger, the discriminator is only the property's name.
        let property = declared.as_str().or(declared["propertyName"].as_str())?.to_owned();
        let mut resolve = |target: &Value| {
            let found = mapped_schema(description, target.as_str().unwrap_or_default());
            if found.is_none() {
                problems.push(format!(
                    "the discriminator of `{place}` maps to no schema (`{:.200}`)",
                    target.to_plain_text()
                ));
            }
            found
        };
        let mapping = declared["mapping"].fields();
        let cases = mapping.map(|(value, target)| (value.to_owned(), Vec::from_iter(resolve(target)))).collect();
        let default = declared.get("defaultMapping").and_then(resolve);
        let mut discriminator = Self { property, cases, default, union: None };
        match keyword {
            Some(keyword) => discriminator.add_branches(description, keyword, &place.child(keyword)),
            None => discriminator.add_subtypes(description, schema),
        }
        Some(discriminator)
    }

    fn add_branches(&mut self, description: &Description, keyword: &'static str, list: &Pointer) {
        let count = description.at(list).as_array().map_or(0, Vec::len);
        let branches = Vec::from_iter((0..count).map(|index| list.child(&index.to_string())));
        let target = |branch| description.at(branch)["$ref"].as_str().and_then(Pointer::from_reference);
        let candidates = Vec::from_iter(branches.iter().map(|branch| target(branch).unwrap_or_else(|| branch.clone())));
        self.add_candidates(description, &candidates, |index| target(&branches[index]).is_some());
        let is_picked = |candidate: &Pointer| self.cases.values().flatten().any(|picked| picked == candidate);
        let is_null = |candidate: &Pointer| description.at(candidate)["type"] == "null";
        let unnamed = candidates.into_iter().filter(|candidate| !is_picked(candidate) && !is_null(candidate)).collect();
        self.union = Some(Union { keyword, branches, unnamed });
    }

    fn add_subtypes(&mut self, description: &Description, base: &Value) {
        let mut subtypes = Vec::new();
        for container in CONTAINERS.into_iter().filter_map(Pointer::from_reference) {
            for (name, schema) in description.at(&container).fields() {
                if parts(description, schema).iter().any(|part| ptr::eq(*part, base)) {
                    subtypes.push(container.child(name));
                }
            }
        }
        // A base that nothing extends has nothing to pick, so any value will do.
        if subtypes.len() > 1 || !self.cases.is_empty() {
            self.add_candidates(description, &subtypes, |_| true);
        }
    }

    /// A value picks a schema by the mapping, else by the schema's name, else because the schema declares that value.
    fn add_candidates(&mut self, description: &Description, candidates: &[Pointer], has_name: impl Fn(usize) -> bool) {
        let mut declared = IndexMap::<String, Vec<Pointer>>::new();
        for (index, place) in candidates.iter().enumerate() {
            let schema = description.at(place);
            let aliases = ["x-discriminator-value", "x-ms-discriminator-value"].map(|key| schema[key].as_str());
            let values = declared_values(description, schema, &self.property);
            // A name that the schema itself rules out would only be offered in vain in a message.
            let is_usable =
                |name: &&str| has_name(index) && (values.is_empty() || values.iter().any(|value| value == name));
            let name = place.as_str().rsplit('/').next().filter(is_usable);
            for name in aliases.into_iter().chain([name]).flatten() {
                self.cases.entry(name.to_owned()).or_insert_with(|| vec![place.clone()]);
            }
            for value in values {
                declared.entry(value.to_plain_text()).or_default().push(place.clone());
            }
        }
        for (value, places) in declared {
            self.cases.entry(value).or_insert(places);
        }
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
        let property = self.property.as_str();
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
                    Some(union) if !union.unnamed.is_empty() => any_of(&union.unnamed),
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

pub fn is_named(place: &Pointer) -> bool {
    let parent = place.as_str().rsplit_once('/').map(|(parent, _)| parent);
    CONTAINERS.iter().any(|container| container.strip_prefix('#') == parent)
}

fn inherited<'a>(description: &'a Description, branches: &'a [Value]) -> Option<&'a Value> {
    let own = |branch| parts(description, branch).into_iter().find_map(|part| part.get("discriminator"));
    let mut branches = branches.iter().filter(|branch| branch["type"] != "null");
    let first = branches.next()?;
    // A branch that has the discriminator itself, such as `Pet` in "a `Pet` or null", makes its own choice.
    let shared = own(first).filter(|_| description.resolve(first).get("discriminator").is_none())?;
    let mut others = branches.peekable();
    others.peek()?;
    others.all(|branch| own(branch).is_some_and(|found| ptr::eq(found, shared))).then_some(shared)
}

/// A mapping gives a schema by reference or by name.
fn mapped_schema(description: &Description, target: &str) -> Option<Pointer> {
    let named = CONTAINERS.into_iter().filter_map(Pointer::from_reference).map(|container| container.child(target));
    Pointer::from_reference(target).into_iter().chain(named).find(|place| !description.at(place).is_null())
}

/// Returns the `const` or the `enum` that is nearest to the schema among those of its property.
fn declared_values<'a>(description: &'a Description, schema: &'a Value, property: &str) -> &'a [Value] {
    let declarations = parts(description, schema).into_iter().filter_map(|part| part["properties"].get(property));
    let mut values = declarations
        .flat_map(|declaration| parts(description, declaration))
        .map(|part| part.get("const").map_or(part.list("enum"), std::slice::from_ref));
    values.find(|values| !values.is_empty()).unwrap_or_default()
}

/// The keys of a mapping are text, while the property may be a number or a boolean.
fn spellings(value: &str) -> Vec<Value> {
    let parsed = serde_json::from_str(value).ok().filter(|parsed: &Value| parsed.is_number() || parsed.is_boolean());
    std::iter::once(value.into()).chain(parsed).collect()
}
