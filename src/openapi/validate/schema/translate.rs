//! Translates one unit of a schema, from any version of OpenAPI, into JSON Schema 2020-12.
//!
//! A keyword that cannot be used is left out and recorded as a problem, so that the others are still checked.

use serde_json::{Map, Value, json};

use super::discriminator::Discriminator;
use super::inheritance::parts;
use super::key::{Context, Direction, Key, Keys, UnitId};
use super::reference::reference;
use super::{discriminator, plain_keywords, unevaluated};
use crate::model::lenient::LenientJson;
use crate::openapi::description::Description;
use crate::openapi::pointer::Pointer;
use crate::openapi::version::Version;

/// A schema that lies deeper is a unit of its own. This bounds the stack that the library takes for one unit.
const MAX_DEPTH: usize = 6;

pub struct Translator<'a> {
    description: &'a Description,
    keys: &'a Keys,
    depth: usize,
    pub problems: Vec<String>,
    /// These are the units of the patterns that were met.
    pub patterns: Vec<UnitId>,
}

impl<'a> Translator<'a> {
    pub fn new(description: &'a Description, keys: &'a Keys) -> Self {
        Self { description, keys, depth: 0, problems: Vec::new(), patterns: Vec::new() }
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
        let translated = if self.keywords_count(schema) {
            self.keywords(schema, place, context)
        } else {
            self.target(&schema["$ref"], &place.child("$ref"), context)
        };
        self.depth -= 1;
        if is_nullable(schema) { json!({"if": {"type": "null"}, "else": translated}) } else { translated }
    }

    /// Before 3.1, the keywords beside a `$ref` are ignored.
    fn keywords_count(&self, schema: &Value) -> bool {
        self.description.version >= Version::V3_1 || schema.get("$ref").is_none()
    }

    fn with_one_way_properties(&self, schema: &Value, context: &Context) -> Context {
        let mut context = context.clone();
        let keyword = context.direction.one_way_keyword();
        for (name, property) in parts(self.description, schema).iter().flat_map(|part| part["properties"].fields()) {
            if parts(self.description, property).iter().any(|part| part[keyword] == true) {
                context.one_way_properties.insert(name.to_owned());
            }
        }
        context
    }

    fn keywords(&mut self, schema: &Value, place: &Pointer, context: &Context) -> Value {
        // The schemas of properties and items are about other values, so they start with a context of their own.
        let below = &Context::new(context.direction);
        let discriminator = Discriminator::of(self.description, schema, place, &mut self.problems);
        let (mut translated, mut all_of) = (Map::new(), Vec::new());
        for (keyword, value) in schema.fields() {
            let at = &place.child(keyword);
            let mut set = |keyword: &str, value| drop(translated.insert(keyword.to_owned(), value));
            match (keyword, value) {
                ("$ref", _) => all_of.push(self.target(value, at, context)),
                ("allOf", Value::Array(members)) => {
                    let is_extended = context.is_extended || discriminator::is_named(place);
                    all_of.extend(self.list(at, members.len(), &Context { is_extended, ..context.clone() }));
                }
                ("oneOf" | "anyOf", _) if discriminator.as_ref().is_some_and(|found| found.replaces(keyword)) => {}
                ("oneOf" | "anyOf", Value::Array(branches)) if !branches.is_empty() => {
                    let places = (0..branches.len()).map(|index| at.child(&index.to_string()));
                    all_of.push(reference(self.keys.union(places, context, keyword == "oneOf")));
                }
                ("not" | "if" | "then" | "else", _) => set(keyword, self.schema(at, context)),
                ("properties", Value::Object(_)) => set(keyword, self.properties(value, at, below)),
                ("patternProperties", Value::Object(fields)) => {
                    set(keyword, fields.keys().map(|name| (name, self.repeated(&at.child(name), below))).collect());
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

    fn properties(&mut self, properties: &Value, place: &Pointer, context: &Context) -> Value {
        let mut translated = Map::new();
        for (name, property) in properties.fields() {
            let is_write_only = |part: &&Value| part["writeOnly"] == true && self.keywords_count(part);
            let is_forbidden =
                context.direction == Direction::Response && parts(self.description, property).iter().any(is_write_only);
            let schema = if is_forbidden {
                json!({"not": {"writeOnly": true}})
            } else {
                self.schema(&place.child(name), context)
            };
            translated.insert(name.to_owned(), schema);
        }
        translated.into()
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
    let is_marked = |schema: &Value| schema["nullable"] == true || schema["x-nullable"] == true;
    is_marked(schema) || schema.list("allOf").iter().any(|member| is_marked(member) && member.get("type").is_none())
}

fn is_header(place: &Pointer) -> bool {
    place.as_str().rsplit('/').nth(1) == Some("headers")
}
