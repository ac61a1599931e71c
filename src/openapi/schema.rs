//! Flattens a schema with its `$ref`, its `allOf` members and the first choice of its `oneOf` or `anyOf`.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::Value;

use super::description::Description;
use super::pointer::Pointer;
use crate::model::lenient::LenientJson;

const MAX_SUBSCHEMAS: usize = 64;

#[derive(Clone)]
pub struct Schema<'a> {
    description: &'a Description,
    /// All these subschemas apply at once. The outermost comes first and takes precedence.
    pub subschemas: Vec<&'a Value>,
}

impl<'a> Schema<'a> {
    pub fn of(description: &'a Description, sources: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut schema = Self { description, subschemas: Vec::new() };
        for source in sources {
            schema.add(source);
        }
        schema
    }

    /// Returns the schema at `pointer`. Without one, it allows anything.
    pub fn at(description: &'a Description, pointer: Option<&Pointer>) -> Self {
        Self::of(description, pointer.map(|pointer| description.at(pointer)))
    }

    fn add(&mut self, subschema: &'a Value) {
        let is_known = self.subschemas.iter().any(|known| std::ptr::eq(*known, subschema));
        if is_known || !subschema.is_object() || self.subschemas.len() >= MAX_SUBSCHEMAS {
            return;
        }
        self.subschemas.push(subschema);
        let target = subschema["$ref"].as_str().and_then(|reference| self.description.target(reference));
        let choices = ["oneOf", "anyOf"].map(|key| choice(subschema.list(key)));
        let members = subschema.list("allOf").iter().take(MAX_SUBSCHEMAS);
        for inner in target.into_iter().chain(members).chain(choices.into_iter().flatten()) {
            self.add(inner);
        }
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

    pub fn is_read_only(&self) -> bool {
        self.get("readOnly") == true
    }

    pub fn required(&self) -> HashSet<&'a str> {
        self.subschemas.iter().flat_map(|subschema| subschema.list("required")).filter_map(Value::as_str).collect()
    }

    pub fn property_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let names = self.all("properties").flat_map(|properties| properties.fields().map(|(name, _)| (name, ())));
        names.collect::<IndexMap<_, _>>().into_keys()
    }

    pub fn property(&self, name: &str) -> Self {
        Self::of(self.description, self.all("properties").filter_map(|properties| properties.get(name)))
    }

    pub fn items(&self) -> Self {
        Self::of(self.description, self.all("items"))
    }

    pub fn inner(&self, source: &'a Value) -> Self {
        Self::of(self.description, [source])
    }

    /// Returns the name of the discriminator property and its value for the choice that was taken.
    pub fn discriminator(&self) -> Option<(&'a str, &'a str)> {
        let discriminator = self.get("discriminator");
        let chosen = ["oneOf", "anyOf"].iter().find_map(|key| choice(self.get(key).as_array()?))?;
        let name = chosen["$ref"].as_str()?.rsplit('/').next()?;
        let is_chosen = |target: &Value| target.as_str().and_then(|target| target.rsplit('/').next()) == Some(name);
        let mapped = discriminator["mapping"].fields().find(|(_, target)| is_chosen(target));
        Some((discriminator["propertyName"].as_str()?, mapped.map_or(name, |(value, _)| value)))
    }
}

fn choice(choices: &[Value]) -> Option<&Value> {
    choices.iter().find(|choice| choice["type"] != "null")
}
