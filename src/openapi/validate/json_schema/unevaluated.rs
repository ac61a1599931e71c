//! Lets `unevaluatedProperties` and `unevaluatedItems` see the properties and items that other units describe.

use serde_json::{Map, Value, json};

use super::key::{Context, Keys};
use super::plain_keywords::with_literal_hyphens;
use super::reference::reference;
use crate::model::lenient::LenientJson;
use crate::openapi::description::Description;
use crate::openapi::pointer::Pointer;

const MAX_DEPTH: usize = 12;
const MAX_SCHEMAS: usize = 1000;

/// Returns a schema that accepts every value, and that evaluates the same properties and items as the one at `place`.
pub fn outline(description: &Description, keys: &Keys, place: &Pointer, context: &Context) -> Value {
    Outliner { description, keys, context, path: Vec::new(), count: 0 }.outline(place)
}

struct Outliner<'a> {
    description: &'a Description,
    keys: &'a Keys,
    context: &'a Context,
    path: Vec<Pointer>,
    count: usize,
}

impl Outliner<'_> {
    fn outline(&mut self, place: &Pointer) -> Value {
        self.count += 1;
        if self.path.contains(place) {
            return true.into();
        }
        // Past the limits, everything counts as evaluated, which raises no false alarm.
        if self.path.len() == MAX_DEPTH || self.count > MAX_SCHEMAS {
            return json!({"additionalProperties": true, "items": true});
        }
        self.path.push(place.clone());
        let (mut outline, mut all_of) = (Map::new(), vec![Value::Bool(true)]);
        for (keyword, value) in self.description.at(place).fields() {
            let at = place.child(keyword);
            let members = (0..value.as_array().map_or(0, Vec::len)).map(|index| at.child(&index.to_string()));
            let mut set = |value| drop(outline.insert(keyword.to_owned(), value));
            match keyword {
                "properties" => set(value.fields().map(|(name, _)| (name, true)).collect()),
                "patternProperties" => {
                    set(value.fields().map(|(name, _)| (with_literal_hyphens(name), true)).collect())
                }
                "prefixItems" => set(members.map(|_| true).collect()),
                "additionalProperties" | "items" => set(true.into()),
                "unevaluatedProperties" | "unevaluatedItems" if self.path.len() > 1 => set(true.into()),
                "contains" => all_of.push(json!({"contains": self.condition(&at), "minContains": 0})),
                "$ref" => all_of.extend(value.as_str().and_then(Pointer::from_reference).map(|to| self.outline(&to))),
                "allOf" => all_of.extend(members.map(|member| self.outline(&member))),
                "oneOf" | "anyOf" => {
                    all_of.extend(
                        members.map(|branch| json!({"if": self.condition(&branch), "then": self.outline(&branch)})),
                    );
                }
                "if" => {
                    let [own, then, otherwise] = ["if", "then", "else"].map(|key| self.outline(&place.child(key)));
                    all_of.push(json!({"if": self.condition(&at), "then": {"allOf": [own, then]}, "else": otherwise}));
                }
                "dependentSchemas" => {
                    set(value.fields().map(|(name, _)| (name, self.outline(&at.child(name)))).collect())
                }
                _ => {}
            }
        }
        self.path.pop();
        outline.insert("allOf".to_owned(), all_of.into());
        outline.into()
    }

    fn condition(&self, place: &Pointer) -> Value {
        reference(self.keys.schema(place, self.context))
    }
}
