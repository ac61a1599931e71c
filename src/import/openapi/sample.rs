//! A value that fits a schema: its own example where it has one. Every value is of a bounded size.

use serde_json::{Map, Value};

use super::Reader;
use super::scalar;
use super::schema::Schema;
use crate::import::loose::Loose;

/// About how many bytes a value may have. Optional properties get only the first part of that.
const MOST_BYTES: usize = 128 << 10;
const OPTIONAL_BYTES: usize = 8 << 10;
const VALUE_BYTES: usize = 16;
const MOST_LEVELS: usize = 24;
const OPTIONAL_LEVELS: usize = 4;
const MOST_ITEMS: u64 = 100;

impl<'a> Reader<'a> {
    /// The example that a parameter or a media type gives, and else one for `schema`.
    pub(super) fn example(&mut self, holder: &'a Value, schema: &Schema<'a>) -> Option<Value> {
        let documents = self.documents;
        let named = holder["examples"].fields().map(|(_, example)| &documents.resolve(example)["value"]);
        let mut given = [documents.resolve(&holder["example"]), &holder["x-example"]].into_iter().chain(named);
        let mut sampler = Sampler::default();
        let value = given.find(|example| !example.is_null()).and_then(|example| sampler.copy(example));
        let value = value.or_else(|| sampler.sample(schema, 0));
        if sampler.is_cut {
            self.warnings.add("an example is too large or too deep, so a shorter one is made from the schema");
        }
        value
    }
}

#[derive(Default)]
struct Sampler<'a> {
    /// The facets of the objects and lists that are being made.
    open: Vec<&'a Value>,
    bytes: usize,
    is_cut: bool,
}

impl<'a> Sampler<'a> {
    fn sample(&mut self, schema: &Schema<'a>, level: usize) -> Option<Value> {
        self.bytes += VALUE_BYTES * (1 + schema.facets.len());
        if self.bytes > MOST_BYTES || level > MOST_LEVELS {
            self.is_cut = true;
            return None;
        }
        if let Some(given) = given(schema).and_then(|given| self.copy(given)) {
            return Some(fitted(given, schema));
        }
        if self.is_inside(schema) {
            return None;
        }
        let outer = self.open.len();
        self.open.extend(&schema.facets);
        let value = match schema.kind() {
            "object" => Some(self.object(schema, level)),
            "array" => Some(self.list(schema, level)),
            _ if schema.facets.iter().all(|facet| facet.get("$ref").is_some()) => None,
            _ => self.copy(&scalar::sample(schema)),
        };
        self.open.truncate(outer);
        value
    }

    /// Whether `schema` is one of those around it. Sharing a base with one of them is no cycle.
    fn is_inside(&self, schema: &Schema<'a>) -> bool {
        let mut nesting = schema.facets.iter().filter(|facet| facet.get("properties").or(facet.get("items")).is_some());
        let is_open = |facet: &&Value| self.open.iter().any(|open| std::ptr::eq(*open, *facet));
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
            if property.is_read_only() || (!is_required && property.get("deprecated") == true) {
                continue;
            }
            self.bytes += name.len();
            let inherited = schema.all("example").find_map(|example| example.get(name));
            match inherited.and_then(|given| self.copy(given)).or_else(|| self.sample(&property, level + 1)) {
                Some(value) => drop(object.insert(name.to_owned(), value)),
                None if is_required && !self.is_cut => {
                    let empty = if property.kind() == "array" { Value::Array(Vec::new()) } else { Value::Null };
                    object.insert(name.to_owned(), empty);
                }
                None => {}
            }
        }
        if let Some((name, value)) = schema.discriminator()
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
        let least = schema.get("minItems").as_u64().unwrap_or(1).clamp(1, MOST_ITEMS);
        let (count, items) = (least.min(schema.get("maxItems").as_u64().unwrap_or(least)), schema.items());
        let is_unique = schema.get("uniqueItems") == true;
        let item = |index| {
            let value = self.sample(&items, level + 1)?;
            Some(if is_unique && index > 0 { scalar::varied(value, &items, index) } else { value })
        };
        (0..count).map_while(item).collect()
    }

    fn copy(&mut self, given: &Value) -> Option<Value> {
        let left = room_after(given, MOST_BYTES.saturating_sub(self.bytes));
        self.is_cut |= left.is_none();
        self.bytes = MOST_BYTES - left?;
        Some(given.clone())
    }
}

/// The example of one member of an `allOf` is only a part of the whole.
fn given<'a>(schema: &Schema<'a>) -> Option<&'a Value> {
    let whole = schema.facets.iter().position(|facet| facet.get("$ref").is_none()).unwrap_or_default();
    let count = if schema.all("properties").count() > 1 { whole + 1 } else { schema.facets.len() };
    let examples = schema.facets.iter().take(count).flat_map(|facet| [&facet["example"], &facet["examples"][0]]);
    let others = [schema.get("default"), &schema.get("enum")[0], &schema.get("enum")[1]];
    [schema.get("const")].into_iter().chain(examples).chain(others).find(|value| !value.is_null())
}

/// A schema's example also serves responses, and YAML makes a number of `example: 12` for a text.
fn fitted(given: Value, schema: &Schema) -> Value {
    match given {
        Value::Object(fields) => fields.into_iter().filter(|(name, _)| !schema.property(name).is_read_only()).collect(),
        Value::Number(_) | Value::Bool(_) if schema.get("type") == "string" => given.spelled().into(),
        given => given,
    }
}

/// Stops as soon as `value` is known not to fit.
fn room_after(value: &Value, room: usize) -> Option<usize> {
    let room = room.checked_sub(VALUE_BYTES)?;
    match value {
        Value::String(text) => room.checked_sub(text.len()),
        Value::Array(items) => items.iter().try_fold(room, |room, item| room_after(item, room)),
        Value::Object(fields) => {
            fields.iter().try_fold(room, |room, (name, field)| room_after(field, room.checked_sub(name.len())?))
        }
        _ => Some(room),
    }
}
