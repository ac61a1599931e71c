//! Decodes a caller's JSON into a typed definition. It is lenient where the meaning is clear, and strict otherwise.
//!
//! The model's types drive the decoding, so a new field needs no change here. A null counts as a missing field.

use std::fmt;

use serde::Serialize;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};
use serde_json::{Map, Value, json};

use super::errors::{invalid, kind_of};
use super::field_path::{FieldPath, Segment};
use crate::error::{Code, Error, Result, suggestion};

/// These lists of names and values may also be given as one `{name: value}` object.
const TABLES: [&str; 8] =
    ["headers", "params", "variables", "req", "res", "assertions", "formUrlEncoded", "multipartForm"];
/// These text fields usually hold JSON, and may be given as a JSON value.
pub const JSON_TEXTS: [&str; 3] = ["json", "variables", "content"];

/// Callers often put these fields at the top of a definition, when they belong under `request`.
const INSIDE_REQUEST: [&str; 11] =
    ["method", "url", "params", "headers", "auth", "body", "vars", "script", "assertions", "tests", "docs"];

const MESSAGES_HINT: &str = r#"give a list of messages, each as its `content`: [{"content": {"id": 7}}]"#;

/// An error names the path of the field at fault.
pub fn decode<T: DeserializeOwned>(value: &Value) -> Result<T> {
    T::deserialize(Field { key: "", value }).map_err(|FieldError { path, problem, hint }| {
        let subject = if path.is_empty() { "the definition".to_owned() } else { format!("`{path}`") };
        let mut error = invalid(format!("{subject} {problem}"));
        error.hint = hint;
        error
    })
}

pub fn to_json(definition: &impl Serialize) -> Result<Value> {
    serde_json::to_value(definition).map_err(|cause| Error::new(Code::Internal, cause.to_string()))
}

/// Tells whether the list under `key` may be given as one `{name: value}` object.
pub fn is_table(key: &str) -> bool {
    TABLES.contains(&key)
}

/// Returns the list that a `{name: value}` object stands for.
pub fn rows_of(table: &Map<String, Value>) -> Vec<Value> {
    table.iter().map(|(name, value)| json!({"name": name, "value": value})).collect()
}

#[derive(Clone, Copy)]
struct Field<'a> {
    key: &'a str,
    value: &'a Value,
}

impl Field<'_> {
    fn mismatch(self, wanted: &str) -> FieldError {
        FieldError::new(format!("must be {wanted}, not {}", kind_of(self.value)))
    }

    /// Tells whether this is a field that Bruno's own parser adds, and that the model has no use for.
    fn is_redundant(self, owner: &str) -> bool {
        match self.key {
            "uid" | "itemUid" => true,
            "type" => owner == "EnvironmentVariable" && self.value == "text",
            "dataType" => self.value == "string",
            _ => false,
        }
    }
}

impl<'de> Deserializer<'de> for Field<'_> {
    type Error = FieldError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        if self.key == "mode" && !self.value.is_string() {
            return Err(self.mismatch("text"));
        }
        self.value.clone().deserialize_any(visitor).map_err(de::Error::custom)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        visitor.visit_some(self)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        visitor.visit_bool(self.value.as_bool().ok_or_else(|| self.mismatch("true or false"))?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        let number = self.value.as_u64().or_else(|| self.value.as_str()?.parse().ok());
        visitor.visit_u64(number.ok_or_else(|| FieldError::new("must be a whole number, 0 or more".into()))?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        match self.value {
            Value::String(text) => visitor.visit_str(text),
            Value::Number(_) | Value::Bool(_) => visitor.visit_string(self.value.to_string()),
            json if JSON_TEXTS.contains(&self.key) => visitor.visit_string(format!("{json:#}")),
            _ => Err(self.mismatch("text")),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        match self.value {
            Value::Array(items) => visitor.visit_seq(Items(items.iter().enumerate())),
            Value::Object(table) if is_table(self.key) => visitor.visit_seq(Items(rows_of(table).iter().enumerate())),
            _ if matches!(self.key, "grpc" | "ws") => {
                Err(FieldError { hint: Some(MESSAGES_HINT.into()), ..self.mismatch("a list") })
            }
            _ => Err(self.mismatch("a list")),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        if self.value.is_object() { self.deserialize_any(visitor) } else { Err(self.mismatch("an object")) }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        known: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, FieldError> {
        let its_fields = || Some(format!("its fields are `{}`", known.join("`, `")));
        let object =
            self.value.as_object().ok_or_else(|| FieldError { hint: its_fields(), ..self.mismatch("an object") })?;
        let fields = object.iter().map(|(key, value)| Field { key, value }).filter(|field| !field.is_redundant(name));
        if let Some(unknown) = fields.clone().find(|field| !known.contains(&field.key)) {
            let is_misplaced = known.contains(&"request") && INSIDE_REQUEST.contains(&unknown.key);
            let hint = if is_misplaced {
                Some(format!("did you mean `request.{}`?", unknown.key))
            } else if name == "SavedMessage" {
                Some(MESSAGES_HINT.into())
            } else {
                suggestion(unknown.key, known)
            };
            let error = FieldError { hint, ..FieldError::new("is not a known field".into()) };
            return Err(error.within(Segment::Key(unknown.key.to_owned())));
        }
        visitor.visit_map(Fields { rest: fields.filter(|field| !field.value.is_null()), current: self })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, FieldError> {
        visitor.visit_enum(self.value.as_str().ok_or_else(|| self.mismatch("text"))?.into_deserializer())
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 f32 f64 char str bytes byte_buf unit unit_struct newtype_struct tuple tuple_struct
        identifier ignored_any
    }
}

struct Items<I>(I);

impl<'de, 'a, I: Iterator<Item = (usize, &'a Value)>> de::SeqAccess<'de> for Items<I> {
    type Error = FieldError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, FieldError> {
        let Some((index, value)) = self.0.next() else { return Ok(None) };
        seed.deserialize(Field { key: "", value }).map(Some).map_err(|error| error.within(Segment::Index(index)))
    }
}

struct Fields<'a, I> {
    rest: I,
    current: Field<'a>,
}

impl<'de, 'a, I: Iterator<Item = Field<'a>>> de::MapAccess<'de> for Fields<'a, I> {
    type Error = FieldError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, FieldError> {
        let Some(field) = self.rest.next() else { return Ok(None) };
        self.current = field;
        seed.deserialize(field.key.into_deserializer()).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, FieldError> {
        seed.deserialize(self.current).map_err(|error| error.within(Segment::Key(self.current.key.to_owned())))
    }
}

/// What is wrong with a field. Each enclosing field adds itself to the path.
#[derive(thiserror::Error)]
#[error("`{path}` {problem}")]
struct FieldError {
    path: FieldPath,
    problem: String,
    hint: Option<String>,
}

impl FieldError {
    fn new(problem: String) -> Self {
        Self { path: FieldPath::default(), problem, hint: None }
    }

    fn within(self, outer: Segment) -> Self {
        Self { path: self.path.within(outer), ..self }
    }
}

impl fmt::Debug for FieldError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl de::Error for FieldError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        // Serde's message may quote the value, so only its last part, which says what was expected, is kept.
        let message = message.to_string();
        Self::new(format!("must be {}", message.rsplit("expected ").next().unwrap_or_default().replace("JSON ", "")))
    }

    fn unknown_variant(variant: &str, known: &'static [&'static str]) -> Self {
        Self { hint: suggestion(variant, known), ..Self::new(format!("cannot be `{variant:.100}`")) }
    }

    fn missing_field(field: &'static str) -> Self {
        Self::new("is required".into()).within(Segment::Key(field.to_owned()))
    }
}
