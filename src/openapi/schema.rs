//! Flattens a schema with its `$ref`, its `allOf` members and some of the branches of its `oneOf` or `anyOf`.

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexSet;
use serde_json::Value;

use super::description::Description;
use super::discriminator::Discriminator;
use super::pointer::Pointer;
use crate::model::json::one_or_many;
use crate::model::lenient::LenientJson;

const MAX_SUBSCHEMAS: usize = 128;
const MAX_WITH_ALL_BRANCHES: usize = 512;
pub(super) const CHOICES: [&str; 2] = ["oneOf", "anyOf"];

/// Whether a value is sent to the API or comes from it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Direction {
    Request,
    Response,
}

/// Which branches of a `oneOf` or `anyOf` are flattened into a schema. A branch for null is no choice of its own.
#[derive(Clone, Copy, PartialEq)]
enum Branches {
    None,
    First,
    /// A branch is taken if there is no other.
    Only,
    All,
}

#[derive(Clone)]
pub struct Schema<'a> {
    description: &'a Description,
    /// All these subschemas apply at once. The outermost comes first and takes precedence.
    subschemas: Vec<&'a Value>,
    taken: Branches,
}

impl<'a> Schema<'a> {
    /// Takes the first branch of each choice, as a sample does.
    pub fn of(description: &'a Description, sources: impl IntoIterator<Item = &'a Value>) -> Self {
        Self::new(description, sources, Branches::First)
    }

    fn new(description: &'a Description, sources: impl IntoIterator<Item = &'a Value>, taken: Branches) -> Self {
        let mut schema = Self { description, subschemas: Vec::new(), taken };
        for source in sources {
            schema.add(source);
        }
        schema
    }

    /// Returns the schema at `pointer`. Without one, it allows anything.
    pub fn at(description: &'a Description, pointer: Option<&Pointer>) -> Self {
        Self::of(description, pointer.map(|pointer| description.at(pointer)))
    }

    /// Returns what the schema at `pointer` asks of every value, whichever of its branches that has.
    pub fn common(description: &'a Description, pointer: Option<&Pointer>) -> Self {
        Self::new(description, pointer.map(|pointer| description.at(pointer)), Branches::Only)
    }

    /// Returns what `source` has itself and through `$ref` and `allOf`.
    pub(super) fn without_branches(description: &'a Description, source: &'a Value) -> Self {
        Self::new(description, [source], Branches::None)
    }

    /// Returns the schema with the first branch of each choice, as a sample takes it.
    pub fn with_first_branches(&self) -> Self {
        Self::of(self.description, self.subschemas.iter().copied())
    }

    /// Returns all that the schema says in any of its branches.
    pub fn with_all_branches(&self) -> Self {
        Self::new(self.description, self.subschemas.iter().copied(), Branches::All)
    }

    /// Returns the branches of each choice that has several.
    pub fn branches(&self) -> Vec<Self> {
        let lists = CHOICES.iter().flat_map(|key| self.all(key)).filter_map(Value::as_array);
        let open = lists.filter(|list| choices(list).nth(1).is_some());
        open.flat_map(|list| choices(list)).take(MAX_WITH_ALL_BRANCHES).map(|branch| self.inner(branch)).collect()
    }

    pub fn joined(&self, other: &Self) -> Self {
        self.of_sources(self.subschemas.iter().chain(&other.subschemas).copied())
    }

    fn of_sources(&self, sources: impl IntoIterator<Item = &'a Value>) -> Self {
        Self::new(self.description, sources, self.taken)
    }

    fn add(&mut self, subschema: &'a Value) {
        let is_known = self.subschemas.iter().any(|known| std::ptr::eq(*known, subschema));
        let limit = if self.taken == Branches::All { MAX_WITH_ALL_BRANCHES } else { MAX_SUBSCHEMAS };
        if is_known || !subschema.is_object() || self.subschemas.len() >= limit {
            return;
        }
        self.subschemas.push(subschema);
        let target = subschema["$ref"].as_str().and_then(|reference| self.description.target(reference));
        for inner in target.into_iter().chain(subschema.list("allOf").iter().take(limit)) {
            self.add(inner);
        }
        for list in CHOICES.map(|key| subschema.list(key)) {
            match self.taken {
                Branches::All => list.iter().take(limit).for_each(|branch| self.add(branch)),
                Branches::None => {}
                Branches::Only if choices(list).nth(1).is_some() => {}
                Branches::First | Branches::Only => choices(list).take(1).for_each(|branch| self.add(branch)),
            }
        }
    }

    pub fn subschemas(&self) -> &[&'a Value] {
        &self.subschemas
    }

    /// Returns the subschemas whose keywords constrain a value. The others may still give an example.
    pub(super) fn constraining(&self) -> impl Iterator<Item = &'a Value> {
        self.subschemas.iter().copied().filter(|subschema| self.description.keywords_count(subschema))
    }

    pub fn all(&self, key: &str) -> impl Iterator<Item = &'a Value> {
        self.subschemas.iter().filter_map(move |subschema| subschema.get(key))
    }

    pub fn get(&self, key: &str) -> &'a Value {
        self.all(key).find(|value| !value.is_null()).unwrap_or(&Value::Null)
    }

    pub fn text(&self, key: &str) -> &'a str {
        self.get(key).as_str().unwrap_or_default()
    }

    /// Returns the declared `type`, or the type that the other keywords imply.
    pub fn kind(&self) -> &'a str {
        let declared = match self.get("type") {
            Value::Array(kinds) => kinds.iter().filter_map(Value::as_str).find(|kind| *kind != "null"),
            kind => kind.as_str(),
        };
        // Some generators write `OBJECT` or `String`, so the case is ignored.
        let kinds = ["object", "array", "string", "integer", "number", "boolean", "file", "null"];
        let declared = declared.and_then(|declared| kinds.into_iter().find(|kind| kind.eq_ignore_ascii_case(declared)));
        let implied = [
            ("properties", "object"),
            ("additionalProperties", "object"),
            ("items", "array"),
            ("prefixItems", "array"),
            ("minimum", "number"),
            ("maximum", "number"),
        ];
        declared.or_else(|| Some(implied.iter().find(|(key, _)| !self.get(key).is_null())?.1)).unwrap_or_default()
    }

    /// Returns the types that the schema allows in any of its branches. It allows every type if there are none.
    pub fn types(&self) -> BTreeSet<String> {
        let schema = self.with_all_branches();
        let declared = schema.constraining().filter_map(|subschema| subschema.get("type")).flat_map(one_or_many);
        let mut types = BTreeSet::from_iter(declared.filter_map(Value::as_str).map(str::to_lowercase));
        if types.is_empty() && !schema.kind().is_empty() {
            types.insert(schema.kind().to_owned());
        }
        if !types.is_empty() && schema.subschemas.iter().any(|subschema| is_marked_nullable(subschema)) {
            types.insert("null".to_owned());
        }
        types
    }

    /// Returns the example of the schema as a whole. That of one `allOf` member is skipped, because it is partial.
    pub fn own_example(&self) -> Option<&'a Value> {
        let whole = self.subschemas.iter().position(|subschema| subschema.get("$ref").is_none()).unwrap_or_default();
        let count = if self.all("properties").count() > 1 { whole + 1 } else { self.subschemas.len() };
        let subschemas = self.subschemas.iter().take(count);
        subschemas
            .flat_map(|subschema| [&subschema["example"], &subschema["examples"][0]])
            .find(|value| !value.is_null())
    }

    pub fn is_file(&self) -> bool {
        let is_raw = !self.get("contentMediaType").is_null() && self.get("contentEncoding").is_null();
        self.kind() == "file" || self.text("format") == "binary" || is_raw
    }

    /// Returns whether a property with this schema is not sent in `direction`.
    pub fn is_hidden(&self, direction: Direction) -> bool {
        let keyword = if direction == Direction::Request { "readOnly" } else { "writeOnly" };
        self.all(keyword).any(|flag| flag == true)
    }

    pub fn required(&self) -> HashSet<&'a str> {
        self.subschemas.iter().flat_map(|subschema| subschema.list("required")).filter_map(Value::as_str).collect()
    }

    pub fn property_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let names = self.all("properties").flat_map(|properties| properties.fields().map(|(name, _)| name));
        names.collect::<IndexSet<_>>().into_iter()
    }

    /// Returns the names of the properties, and those that are only listed as required.
    pub fn declared_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let required =
            self.subschemas.iter().flat_map(|subschema| subschema.list("required")).filter_map(Value::as_str);
        self.property_names().chain(required).collect::<IndexSet<_>>().into_iter()
    }

    pub fn has_property(&self, name: &str) -> bool {
        self.all("properties").any(|properties| properties.get(name).is_some())
    }

    pub fn property(&self, name: &str) -> Self {
        self.of_sources(self.all("properties").filter_map(|properties| properties.get(name)))
    }

    pub fn items(&self) -> Self {
        self.of_sources(self.all("items"))
    }

    pub fn inner(&self, source: &'a Value) -> Self {
        self.of_sources([source])
    }

    /// Returns the name of the discriminator property, and the values of it that pick `branch`.
    pub fn discriminator_values(&self, branch: &Self) -> Option<(&'a str, Vec<String>)> {
        let found = self.subschemas.iter().find_map(|subschema| Discriminator::of(self.description, subschema))?;
        Some((found.property, found.values_for(branch.subschemas.first()?)))
    }

    pub fn first_branch(&self) -> Option<Self> {
        CHOICES.iter().find_map(|key| choices(self.get(key).as_array()?).next()).map(|branch| self.inner(branch))
    }
}

pub(super) fn is_marked_nullable(schema: &Value) -> bool {
    schema["nullable"] == true || schema["x-nullable"] == true
}

/// Returns the branches without the one for null.
pub(super) fn choices(list: &[Value]) -> impl Iterator<Item = &Value> {
    list.iter().filter(|choice| choice["type"] != "null")
}
