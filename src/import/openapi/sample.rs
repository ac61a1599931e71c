//! Makes a value of bounded size that fits a schema, using the schema's own example if it has one.

use serde_json::{Map, Value};

use super::reader::Reader;
use super::scalar;
use crate::model::lenient::LenientJson;
use crate::openapi::{Direction, Schema};

/// A value may have about this many bytes. Optional properties are added only within the first `OPTIONAL_BYTES`.
const MAX_BYTES: usize = 128 << 10;
const OPTIONAL_BYTES: usize = 8 << 10;
const VALUE_BYTES: usize = 16;
const MAX_LEVELS: usize = 24;
const OPTIONAL_LEVELS: usize = 4;
const MAX_ITEMS: u64 = 100;

/// Returns the example that a parameter or a media type gives, or else makes one from `schema`.
pub fn example_value<'a>(reader: &mut Reader<'a>, owner: &'a Value, schema: &Schema<'a>) -> Option<Value> {
    let description = reader.description;
    let named = owner["examples"].fields().map(|(_, example)| named_value(description.resolve(example)));
    let mut given = [description.resolve(&owner["example"]), &owner["x-example"]].into_iter().chain(named);
    let mut sampler = Sampler::default();
    let value = given.find(|example| !example.is_null()).and_then(|example| sampler.copy(example));
    let value = value.or_else(|| sampler.sample(schema, 0));
    if sampler.is_truncated {
        reader.warnings.add("an example is too large or too deep, so a shorter one is made from the schema");
    }
    value
}

/// Returns the value of an entry in `examples`.
pub fn named_value(example: &Value) -> &Value {
    ["dataValue", "value", "serializedValue"].iter().find_map(|key| example.get(key)).unwrap_or(&Value::Null)
}

#[derive(Default)]
struct Sampler<'a> {
    /// These are the subschemas of the objects and lists that are being built.
    open: Vec<&'a Value>,
    bytes: usize,
    is_truncated: bool,
}

impl<'a> Sampler<'a> {
    fn sample(&mut self, schema: &Schema<'a>, level: usize) -> Option<Value> {
        self.bytes += VALUE_BYTES * (1 + schema.subschemas().len());
        if self.bytes > MAX_BYTES || level > MAX_LEVELS {
            self.is_truncated = true;
            return None;
        }
        if let Some(given) = given(schema).and_then(|given| self.copy(given)) {
            return Some(adapt_example(given, schema));
        }
        if self.is_cycle(schema) {
            return None;
        }
        let outer = self.open.len();
        self.open.extend(schema.subschemas());
        let value = match schema.kind() {
            "object" => Some(self.object(schema, level)),
            "array" => Some(self.list(schema, level)),
            _ if schema.subschemas().iter().all(|subschema| subschema.get("$ref").is_some()) => None,
            _ => self.copy(&scalar::sample(schema)),
        };
        self.open.truncate(outer);
        value
    }

    /// Returns whether `schema` is nested in itself. Sharing a base schema with an enclosing one is not a cycle.
    fn is_cycle(&self, schema: &Schema<'a>) -> bool {
        let mut nesting = schema
            .subschemas()
            .iter()
            .filter(|subschema| subschema.get("properties").or(subschema.get("items")).is_some());
        let is_open = |subschema: &&Value| self.open.iter().any(|open| std::ptr::eq(*open, *subschema));
        nesting.next().is_some_and(is_open) && nesting.all(is_open)
    }

    fn object(&mut self, schema: &Schema<'a>, level: usize) -> Value {
        let (required, mut object) = (schema.required(), Map::new());
        for name in schema.property_names() {
            self.bytes += 1;
            let has_room = level < OPTIONAL_LEVELS && self.bytes < OPTIONAL_BYTES;
            let is_required = required.contains(name);
            if !is_required && !has_room {
                continue;
            }
            let property = schema.property(name);
            if property.is_hidden(Direction::Request) || (!is_required && property.get("deprecated") == true) {
                continue;
            }
            self.bytes += name.len();
            let inherited = schema.all("example").find_map(|example| example.get(name));
            match inherited.and_then(|given| self.copy(given)).or_else(|| self.sample(&property, level + 1)) {
                Some(value) => drop(object.insert(name.to_owned(), value)),
                None if is_required && !self.is_truncated => {
                    let empty = if property.kind() == "array" { Value::Array(Vec::new()) } else { Value::Null };
                    object.insert(name.to_owned(), empty);
                }
                None => {}
            }
        }
        if let Some((name, values)) = schema.first_branch().and_then(|branch| schema.discriminator_values(&branch))
            && let Some(value) = values.into_iter().next()
            && given(&schema.property(name)).is_none()
        {
            object.insert(name.to_owned(), value.into());
        }
        object.into()
    }

    fn list(&mut self, schema: &Schema<'a>, level: usize) -> Value {
        if let Some(tuple) = schema.get("prefixItems").as_array().or(schema.get("items").as_array()) {
            return tuple.iter().map_while(|item| self.sample(&schema.inner(item), level + 1)).collect();
        }
        let least = schema.get("minItems").as_u64().unwrap_or(1).clamp(1, MAX_ITEMS);
        let (count, items) = (least.min(schema.get("maxItems").as_u64().unwrap_or(least)), schema.items());
        let is_unique = schema.get("uniqueItems") == true;
        let item = |index| {
            let value = self.sample(&items, level + 1)?;
            Some(if is_unique && index > 0 { scalar::varied(value, &items, index) } else { value })
        };
        (0..count).map_while(item).collect()
    }

    fn copy(&mut self, given: &Value) -> Option<Value> {
        let left = bytes_left_after(given, MAX_BYTES.saturating_sub(self.bytes));
        self.is_truncated |= left.is_none();
        self.bytes = MAX_BYTES - left?;
        Some(given.clone())
    }
}

/// Returns the value that a schema itself gives.
fn given<'a>(schema: &Schema<'a>) -> Option<&'a Value> {
    let others = [schema.get("default"), &schema.get("enum")[0], &schema.get("enum")[1]];
    [schema.get("const")].into_iter().chain(schema.own_example()).chain(others).find(|value| !value.is_null())
}

/// Adapts a schema's example to a request: drops read-only fields, and turns `example: 12` into text for a string.
fn adapt_example(given: Value, schema: &Schema) -> Value {
    match given {
        Value::Object(fields) => {
            fields.into_iter().filter(|(name, _)| !schema.property(name).is_hidden(Direction::Request)).collect()
        }
        Value::Number(_) | Value::Bool(_) if schema.get("type") == "string" => given.to_plain_text().into(),
        given => given,
    }
}

/// Returns how many bytes are left after `value`, or `None` as soon as it is known not to fit.
fn bytes_left_after(value: &Value, bytes_left: usize) -> Option<usize> {
    let bytes_left = bytes_left.checked_sub(VALUE_BYTES)?;
    match value {
        Value::String(text) => bytes_left.checked_sub(text.len()),
        Value::Array(items) => items.iter().try_fold(bytes_left, |bytes_left, item| bytes_left_after(item, bytes_left)),
        Value::Object(fields) => fields.iter().try_fold(bytes_left, |bytes_left, (name, field)| {
            bytes_left_after(field, bytes_left.checked_sub(name.len())?)
        }),
        _ => Some(bytes_left),
    }
}
