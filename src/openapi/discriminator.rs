//! Reads a `discriminator`: where a schema has it from, and which values of its property pick which schema.

use std::collections::HashMap;
use std::ptr;

use serde_json::Value;

use super::bundle::BUNDLED;
use super::description::Description;
use super::pointer::Pointer;
use super::schema::{CHOICES, Schema, choices};
use crate::model::lenient::LenientJson;

/// In a description and in each file that it refers to, the schemas in these objects have names.
const CONTAINERS: [&str; 2] = ["/components/schemas", "/definitions"];

/// For the address of each schema that has a discriminator, these are the named schemas that are it or extend it.
pub type Subtypes = HashMap<usize, Vec<Pointer>>;

#[derive(Clone, Copy)]
pub struct Discriminator<'a> {
    description: &'a Description,
    pub property: &'a str,
    pub declaration: &'a Value,
}

impl<'a> Discriminator<'a> {
    /// Returns the schema's own discriminator. A union may also have it from a base that maps to its branches, or from
    /// two or more of its branches.
    pub fn of(description: &'a Description, schema: &'a Value) -> Option<Self> {
        if let Some(own) = Self::declared_by(description, schema) {
            return Some(own);
        }
        let branches = schema.list(union_keyword(schema)?);
        if let Some(base) = Self::inherited_by(description, schema)
            && branches.iter().filter_map(referenced_place).any(|place| base.mapped_values(&place).next().is_some())
        {
            return Some(base);
        }
        let inherited = Vec::from_iter(choices(branches).filter_map(|branch| Self::inherited_by(description, branch)));
        let is_shared = |one: &&Self| inherited.iter().filter(|other| other.property == one.property).nth(1).is_some();
        inherited.iter().find(is_shared).copied()
    }

    pub fn declared_by(description: &'a Description, schema: &'a Value) -> Option<Self> {
        let declaration = schema.get("discriminator")?;
        // In Swagger, the discriminator is only the property's name.
        let property = declaration.as_str().or(declaration["propertyName"].as_str())?;
        Some(Self { description, property, declaration })
    }

    /// Returns the first discriminator that the schema has itself or through `$ref` and `allOf`.
    pub fn inherited_by(description: &'a Description, schema: &'a Value) -> Option<Self> {
        let schema = Schema::without_branches(description, schema);
        schema.subschemas().iter().find_map(|part| Self::declared_by(description, part))
    }

    /// Finds the schema that an entry of the mapping gives, by reference or by name.
    pub fn mapped_schema(&self, target: &Value) -> Option<Pointer> {
        let target = target.as_str()?;
        let exists = |place: &Pointer| !self.description.at(place).is_null();
        match Pointer::from_reference(target) {
            Some(place) => Some(place).filter(exists),
            None => containers(self.description).iter().map(|container| container.child(target)).find(exists),
        }
    }

    /// Returns the values that pick a branch: those of the mapping, then its names, and then those that it declares.
    pub fn values_for(&self, branch: &'a Value) -> Vec<String> {
        let mut values = Vec::new();
        if let Some(place) = referenced_place(branch) {
            values.extend(self.mapped_values(&place).map(str::to_owned));
            values.extend(self.names_of(&place));
        }
        values.extend(self.declared_values(branch).iter().map(LenientJson::to_plain_text));
        values
    }

    fn mapped_values(&self, place: &Pointer) -> impl Iterator<Item = &'a str> {
        let mapping = self.declaration["mapping"].fields();
        mapping.filter(move |(_, target)| self.mapped_schema(target).as_ref() == Some(place)).map(|(value, _)| value)
    }

    /// Returns the aliases of the named schema at `place`, and its name unless the schema rules that value out.
    pub fn names_of(&self, place: &Pointer) -> Vec<String> {
        let schema = self.description.at(place);
        let aliases = ["x-discriminator-value", "x-ms-discriminator-value"].map(|key| schema[key].as_str());
        let values = self.declared_values(schema);
        let name = place.keys().last().filter(|name| values.is_empty() || values.iter().any(|value| value == name));
        aliases.into_iter().flatten().map(str::to_owned).chain(name).collect()
    }

    /// Returns the narrowest `const` or `enum` that the schema has for the property.
    pub fn declared_values(&self, schema: &'a Value) -> &'a [Value] {
        let property = Schema::without_branches(self.description, schema).property(self.property);
        let parts = property.subschemas().iter();
        let lists = parts.map(|part| part.get("const").map_or(part.list("enum"), std::slice::from_ref));
        lists.filter(|values| !values.is_empty()).min_by_key(|values| values.len()).unwrap_or_default()
    }
}

pub fn union_keyword(schema: &Value) -> Option<&'static str> {
    CHOICES.into_iter().find(|keyword| !schema.list(keyword).is_empty())
}

pub fn referenced_place(schema: &Value) -> Option<Pointer> {
    Pointer::from_reference(schema["$ref"].as_str()?)
}

/// Returns the named schemas that are `base` or extend it. `base` must have a discriminator.
pub fn family_of<'a>(description: &'a Description, base: &Value) -> &'a [Pointer] {
    let all = description.subtypes.get_or_init(|| find_subtypes(description));
    all.get(&ptr::from_ref(base).addr()).map_or(&[], Vec::as_slice)
}

pub fn is_extended(description: &Description, base: &Value) -> bool {
    family_of(description, base).iter().any(|place| !ptr::eq(description.resolve(description.at(place)), base))
}

fn find_subtypes(description: &Description) -> Subtypes {
    let mut subtypes = Subtypes::new();
    for container in containers(description) {
        for (name, schema) in description.at(&container).fields() {
            for part in Schema::without_branches(description, schema).subschemas() {
                if part.get("discriminator").is_some() {
                    subtypes.entry(ptr::from_ref(*part).addr()).or_default().push(container.child(name));
                }
            }
        }
    }
    subtypes
}

pub fn is_named(description: &Description, place: &Pointer) -> bool {
    let parent = place.as_str().rsplit_once('/').map_or("", |(parent, _)| parent);
    match &Vec::from_iter(Pointer::parse(parent).keys())[..] {
        [top] if top == BUNDLED => true,
        [top, file] if top == BUNDLED => !is_schema(&description.root()[top][file]),
        _ => CONTAINERS.iter().any(|container| parent.ends_with(container)),
    }
}

/// Returns the objects that hold named schemas. A file is either one schema, or holds several at its top.
fn containers(description: &Description) -> Vec<Pointer> {
    let bundled = Pointer::default().child(BUNDLED);
    let mut containers = Vec::from_iter(CONTAINERS.map(Pointer::parse).into_iter().chain([bundled.clone()]));
    for (name, file) in description.at(&bundled).fields() {
        let place = bundled.child(name);
        containers.extend(CONTAINERS.map(|container| Pointer::parse(&[place.as_str(), container].concat())));
        if !is_schema(file) {
            containers.push(place);
        }
    }
    containers
}

pub fn is_schema(value: &Value) -> bool {
    ["type", "properties", "items", "allOf", "oneOf", "anyOf"].iter().any(|keyword| value.get(keyword).is_some())
}
