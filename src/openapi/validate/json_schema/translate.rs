//! Translates one unit of a schema, from any version of OpenAPI, into JSON Schema 2020-12.
//!
//! A keyword that cannot be used is left out and recorded as a problem, so that the others are still checked.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::discriminator::Dispatch;
use super::key::{Context, Key, Keys, UnitId};
use super::reference::reference;
use super::{plain_keywords, unevaluated};
use crate::model::lenient::LenientJson;
use crate::openapi::description::Description;
use crate::openapi::discriminator::is_named;
use crate::openapi::pointer::Pointer;
use crate::openapi::schema::{Direction, Schema, is_marked_nullable};

/// A schema that lies deeper is a unit of its own. This bounds the stack that the library takes for one unit.
const MAX_DEPTH: usize = 6;

pub struct Translator<'a> {
    description: &'a Description,
    keys: &'a Keys,
    /// This says whether the library can compile a name of `patternProperties`.
    is_pattern: &'a dyn Fn(&str) -> bool,
    depth: usize,
    pub problems: Vec<String>,
    /// These are the units of the patterns that were met.
    pub patterns: Vec<UnitId>,
}

impl<'a> Translator<'a> {
    pub fn new(description: &'a Description, keys: &'a Keys, is_pattern: &'a dyn Fn(&str) -> bool) -> Self {
        Self { description, keys, is_pattern, depth: 0, problems: Vec::new(), patterns: Vec::new() }
    }

    pub fn schema(&mut self, place: &Pointer, context: &Context) -> Value {
        let schema = self.description.at(place);
        match schema {
            Value::Bool(_) => return schema.clone(),
            Value::Object(_) if self.depth == MAX_DEPTH => return self.unit(place, context),
            Value::Object(_) => {}
            _ => return self.problem(place, "is not a schema"),
        }
        let context = &self.with_one_way_properties(schema, context);
        self.depth += 1;
        let translated = if self.description.keywords_count(schema) {
            self.keywords(schema, place, context)
        } else {
            self.target(&schema["$ref"], &place.child("$ref"), context)
        };
        self.depth -= 1;
        if is_nullable(schema) { json!({"if": {"type": "null"}, "else": translated}) } else { translated }
    }

    fn with_one_way_properties(&self, schema: &'a Value, context: &Context) -> Context {
        let (schema, mut context) = (Schema::without_branches(self.description, schema), context.clone());
        let direction = context.direction;
        let hidden = schema.property_names().filter(|name| schema.property(name).is_hidden(direction));
        context.one_way_properties.extend(hidden.map(str::to_owned));
        context
    }

    /// Returns whether a branch requires a property that is never sent, and so may not be told from the others.
    fn requires_one_way_property(&self, branch: &'a Value, context: &Context) -> bool {
        let one_way = self.with_one_way_properties(branch, context).one_way_properties;
        Schema::without_branches(self.description, branch).required().iter().any(|name| one_way.contains(*name))
    }

    fn keywords(&mut self, schema: &'a Value, place: &Pointer, context: &Context) -> Value {
        // The schemas of properties and items are about other values, so they start with a context of their own.
        let below = &Context { is_negated: context.is_negated, ..Context::new(context.direction) };
        // In a condition, `required` asks whether a property is there, also one that is never sent.
        let condition = || Context { one_way_properties: BTreeSet::new(), ..context.clone() };
        let discriminator = Dispatch::of(self.description, schema, place, &mut self.problems);
        let mut has_unusable_pattern = false;
        let (mut translated, mut all_of) = (Map::new(), Vec::new());
        for (keyword, value) in schema.fields() {
            let at = &place.child(keyword);
            let mut set = |keyword: &str, value| drop(translated.insert(keyword.to_owned(), value));
            match (keyword, value) {
                ("$ref", _) => all_of.push(self.target(value, at, context)),
                ("allOf", Value::Array(members)) => {
                    let is_extended = context.is_extended || is_named(self.description, place);
                    all_of.extend(self.list(at, members.len(), &Context { is_extended, ..context.clone() }));
                }
                ("oneOf" | "anyOf", _) if discriminator.as_ref().is_some_and(|found| found.replaces(keyword)) => {}
                ("oneOf" | "anyOf", Value::Array(branches)) if !branches.is_empty() => {
                    let places = (0..branches.len()).map(|index| at.child(&index.to_string()));
                    let is_exclusive = keyword == "oneOf"
                        && !branches.iter().any(|branch| self.requires_one_way_property(branch, context));
                    all_of.push(reference(self.keys.union(places, context, is_exclusive)));
                }
                ("not", _) => {
                    let inner = self.keys.schema(at, &Context { is_negated: true, ..condition() });
                    all_of.push(reference(self.keys.id(Key::Not(inner))));
                }
                ("if", _) => set(keyword, self.schema(at, &condition())),
                ("then" | "else", _) => set(keyword, self.schema(at, context)),
                ("properties", Value::Object(_)) => set(keyword, self.properties(value, at, below)),
                ("patternProperties", Value::Object(fields)) => {
                    let usable = self.pattern_properties(fields, at, below);
                    has_unusable_pattern = usable.len() < fields.len();
                    set(keyword, usable.into());
                }
                ("prefixItems" | "items", Value::Array(items)) if !items.is_empty() => {
                    set("prefixItems", self.list(at, items.len(), below).into());
                }
                ("additionalItems", _) if schema["items"].is_array() => set("items", self.repeated(at, below)),
                ("items" | "additionalProperties" | "propertyNames" | "contains", _) => {
                    set(keyword, self.repeated(at, below));
                }
                ("unevaluatedProperties" | "unevaluatedItems", _) => {
                    set(keyword, self.repeated(at, below));
                    all_of.push(unevaluated::outline(self.description, self.keys, place, context));
                }
                ("dependentSchemas" | "dependentRequired" | "dependencies", Value::Object(fields)) => {
                    all_of.extend(fields.keys().map(|name| self.dependency(name, &at.child(name), context)));
                }
                // A header of Swagger is its own schema, and its `required` is about the header.
                ("required", Value::Bool(is_required)) if !is_required || is_header(place) => {}
                ("required", _) => all_of.push(self.required(at, context)),
                ("pattern", _) => {
                    let id = self.keys.id(Key::Pattern(at.clone()));
                    self.patterns.push(id);
                    all_of.push(reference(id));
                }
                ("format", _) if value == "date-time" => all_of.push(reference(self.keys.id(Key::DateTime))),
                ("format", _) if context.is_negated && !plain_keywords::is_checked_format(value) => {
                    self.problem(at, "is a format that is not checked");
                }
                ("allOf" | "oneOf" | "anyOf" | "prefixItems", _) => drop(self.problem(at, "is not a list of schemas")),
                ("properties" | "patternProperties", _) if !value.is_null() => {
                    drop(self.problem(at, "is not an object"))
                }
                _ => {
                    if let Err(problem) = plain_keywords::translate(schema, keyword, value, &mut translated) {
                        self.problem(at, problem);
                    }
                }
            }
        }
        if has_unusable_pattern {
            // These keywords would apply to the properties that the pattern is meant to describe.
            translated
                .retain(|keyword, _| !matches!(keyword.as_str(), "additionalProperties" | "unevaluatedProperties"));
        }
        all_of.extend(discriminator.map(|found| found.to_schema(self.keys, context)));
        if !all_of.is_empty() {
            translated.insert("allOf".to_owned(), all_of.into());
        }
        translated.into()
    }

    /// Translates the `$ref` at `place`.
    fn target(&mut self, text: &Value, place: &Pointer, context: &Context) -> Value {
        let target = text.as_str().and_then(Pointer::from_reference);
        match target.filter(|target| !self.description.resolve(self.description.at(target)).is_null()) {
            Some(target) => self.unit(&target, context),
            None => self.problem(place, &format!("leads to no schema (`{:.200}`)", text.to_plain_text())),
        }
    }

    fn unit(&self, place: &Pointer, context: &Context) -> Value {
        reference(self.keys.schema(place, context))
    }

    /// A schema that applies to many values is a unit, so that each faulty value takes the memory of only one error.
    fn repeated(&mut self, place: &Pointer, context: &Context) -> Value {
        let schema = self.description.at(place);
        if schema.is_object() && schema.get("$ref").is_none() {
            self.unit(place, context)
        } else {
            self.schema(place, context)
        }
    }

    fn list(&mut self, place: &Pointer, length: usize, context: &Context) -> Vec<Value> {
        (0..length).map(|index| self.schema(&place.child(&index.to_string()), context)).collect()
    }

    fn properties(&mut self, properties: &'a Value, place: &Pointer, context: &Context) -> Value {
        let mut translated = Map::new();
        for (name, property) in properties.fields() {
            let is_forbidden = context.direction == Direction::Response
                && Schema::without_branches(self.description, property)
                    .constraining()
                    .any(|part| part["writeOnly"] == true);
            let schema = if is_forbidden {
                json!({"not": {"writeOnly": true}})
            } else {
                self.schema(&place.child(name), context)
            };
            translated.insert(name.to_owned(), schema);
        }
        translated.into()
    }

    fn pattern_properties(
        &mut self,
        fields: &Map<String, Value>,
        place: &Pointer,
        context: &Context,
    ) -> Map<String, Value> {
        let mut translated = Map::new();
        for name in fields.keys() {
            let pattern = plain_keywords::with_literal_hyphens(name);
            if (self.is_pattern)(&pattern) {
                translated.insert(pattern, self.repeated(&place.child(name), context));
            } else {
                self.problem(&place.child(name), "is not a valid pattern");
            }
        }
        translated
    }

    fn required(&mut self, place: &Pointer, context: &Context) -> Value {
        let Some(mut names) = plain_keywords::names(self.description.at(place)) else {
            return self.problem(place, "is not a list of names");
        };
        names.retain(|name| !context.one_way_properties.contains(*name));
        json!({"required": names})
    }

    fn dependency(&mut self, name: &str, place: &Pointer, context: &Context) -> Value {
        let is_list = self.description.at(place).is_array();
        let needed = if is_list { self.required(place, context) } else { self.schema(place, context) };
        json!({"dependentSchemas": {name: needed}})
    }

    /// Records a problem, and returns the schema that accepts everything.
    fn problem(&mut self, place: &Pointer, problem: &str) -> Value {
        self.problems.push(format!("`{place}` {problem}"));
        true.into()
    }
}

/// Generators put `nullable` beside a `$ref`, or into an `allOf` member that says nothing else, to mean the same.
fn is_nullable(schema: &Value) -> bool {
    let only_marks = |member: &Value| is_marked_nullable(member) && member.get("type").is_none();
    is_marked_nullable(schema) || schema.list("allOf").iter().any(only_marks)
}

fn is_header(place: &Pointer) -> bool {
    place.as_str().rsplit('/').nth(1) == Some("headers")
}
