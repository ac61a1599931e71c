//! Builds the body of an operation, in the media type that is easiest to work with.

use serde_json::Value;

use super::parameters::{described, pairs, parameter_value, warn_of_placeholders};
use super::reader::Reader;
use super::sample::example_value;
use super::xml;
use crate::import::outline::SAMPLE_FILE;
use crate::import::parts::{self, FORM, body_mode, form_body, multipart_body, part, text_body};
use crate::model::lenient::LenientJson;
use crate::model::{Body, BodyMode, Entry, MediaType, Part, PartKind, RequestSpec};
use crate::openapi::{Operation, Parameter, ParameterLocation, Schema, Style};

const JSON: &str = "application/json";
const MULTIPART: &str = "multipart/form-data";
const PREFERRED: [BodyMode; 4] = [BodyMode::Json, BodyMode::FormUrlEncoded, BodyMode::MultipartForm, BodyMode::Xml];

/// A field of a URL-encoded or multipart form.
struct Field<'a> {
    name: String,
    value: Value,
    is_file: bool,
    /// This is the field's `encoding` object or, in Swagger, the parameter itself.
    hints: &'a Value,
}

/// Adds the body, in the mode `wanted` if the operation takes that.
pub fn add_body<'a>(
    reader: &mut Reader<'a>,
    operation: &'a Operation,
    wanted: Option<&BodyMode>,
    spec: &mut RequestSpec,
) {
    let description = reader.description;
    let rank = |media_type: &str| {
        let mode = body_mode(media_type);
        wanted.into_iter().chain(&PREFERRED).position(|preferred| *preferred == mode).unwrap_or(usize::MAX)
    };
    let offered = operation.body.iter().flat_map(|body| &body.content);
    if let Some(chosen) = offered.min_by_key(|media| rank(&media.media_type)) {
        let (media, schema) = (description.at(&chosen.pointer), Schema::at(description, chosen.schema.as_ref()));
        let media_type = concrete(&chosen.media_type, &schema);
        spec.body = sample_body(reader, media_type, media, &schema);
        if ![JSON, FORM, MULTIPART].contains(&media_type) || spec.body.mode == BodyMode::Text {
            spec.headers.push(Entry::new("Content-Type", media_type));
        }
    } else if operation.parameters_in(ParameterLocation::FormData).next().is_some() {
        let fields =
            operation.parameters_in(ParameterLocation::FormData).map(|parameter| form_parameter(reader, parameter));
        let fields: Vec<_> = fields.collect();
        let consumes = |media_type| operation.consumes.iter().any(|consumed| consumed == media_type);
        let prefers_multipart = consumes(MULTIPART) && (!consumes(FORM) || wanted == Some(&BodyMode::MultipartForm));
        let is_multipart = prefers_multipart || fields.iter().any(|field| field.is_file);
        spec.body = if is_multipart { sample_multipart(reader, fields) } else { sample_form(reader, fields) };
    }
}

fn sample_body<'a>(reader: &mut Reader<'a>, media_type: &str, media: &'a Value, schema: &Schema<'a>) -> Body {
    let mode = body_mode(media_type);
    let is_opaque = schema.subschemas().is_empty() && mode == BodyMode::Text && !MediaType::parse(media_type).is_text();
    let example = example_value(reader, media, schema);
    if schema.is_file() || (is_opaque && example.is_none()) {
        return parts::file_body(sample_file(reader), media_type);
    }
    let text = match (mode, example) {
        (BodyMode::Json, example) => return text_body(media_type, json_text(example, schema)),
        (BodyMode::FormUrlEncoded, Some(Value::String(text))) => text,
        (BodyMode::FormUrlEncoded, example) => return sample_form(reader, fields(example, media, schema)),
        (BodyMode::MultipartForm, example) => return sample_multipart(reader, fields(example, media, schema)),
        (BodyMode::Xml, Some(value)) if !value.as_str().is_some_and(|text| text.trim().starts_with('<')) => {
            xml::document(&value, schema)
        }
        (_, example) => example.unwrap_or_default().to_plain_text(),
    };
    text_body(media_type, warn_of_placeholders(reader, text))
}

fn form_parameter<'a>(reader: &mut Reader<'a>, parameter: &'a Parameter) -> Field<'a> {
    let (hints, value) = (reader.description.at(&parameter.pointer), parameter_value(reader, parameter));
    Field { name: parameter.name.clone(), value: value.unwrap_or_default(), is_file: hints["type"] == "file", hints }
}

fn sample_form(reader: &mut Reader, fields: Vec<Field>) -> Body {
    let mut rows = Vec::new();
    for Field { name, value, hints, .. } in fields {
        for row in pairs(&name, &value, Style::of(hints, reader.description.version), str::to_owned) {
            rows.push(described(Entry::new(row.name, warn_of_placeholders(reader, row.value)), hints));
        }
    }
    form_body(rows)
}

fn sample_multipart(reader: &mut Reader, fields: Vec<Field>) -> Body {
    let mut parts = Vec::new();
    for field in &fields {
        match field.value.as_array() {
            Some(items) if !field.is_file => parts.extend(items.iter().map(|item| sample_part(reader, field, item))),
            _ => parts.push(sample_part(reader, field, &field.value)),
        }
    }
    multipart_body(parts)
}

fn sample_part(reader: &mut Reader, field: &Field, value: &Value) -> Part {
    let declared = field.hints.text("contentType").split(',').next().filter(|named| named.contains('/'));
    let media_type = declared.filter(|named| !named.contains('*')).unwrap_or(if value.is_object() { JSON } else { "" });
    let (text, kind) = if field.is_file {
        (sample_file(reader).to_owned(), PartKind::File)
    } else {
        (warn_of_placeholders(reader, value.to_plain_text()), PartKind::Text)
    };
    part(described(Entry::new(&field.name, text), field.hints), kind, media_type)
}

fn sample_file(reader: &mut Reader) -> &'static str {
    reader.uses_sample_file = true;
    reader.warnings.add(format!("an upload sends `{SAMPLE_FILE}`, a line of text, until you name a real file"));
    SAMPLE_FILE
}

/// Replaces a media range such as `*/*` with a type that can be sent.
pub fn concrete<'a>(media_type: &'a str, schema: &Schema) -> &'a str {
    match media_type {
        _ if !media_type.contains('*') => media_type,
        _ if schema.is_file() => "application/octet-stream",
        "text/*" => "text/plain",
        _ => JSON,
    }
}

fn fields<'a>(example: Option<Value>, media: &'a Value, schema: &Schema) -> Vec<Field<'a>> {
    let Some(Value::Object(values)) = example else { return Vec::new() };
    let field = |(name, value): (String, Value)| {
        let property = schema.property(&name);
        let is_file = property.is_file() || property.items().is_file();
        Field { hints: &media["encoding"][&name], name, value, is_file }
    };
    values.into_iter().map(field).collect()
}

fn json_text(example: Option<Value>, schema: &Schema) -> String {
    let value = match example {
        // Authors often write a JSON example as a string.
        Some(Value::String(text)) if schema.kind() != "string" => serde_json::from_str(&text).unwrap_or(text.into()),
        Some(value) => value,
        None => Value::Object(serde_json::Map::new()),
    };
    escape_placeholders(&format!("{value:#}"))
}

/// JSON has `{{` only inside a string, where it is escaped so that it does not become a placeholder.
pub fn escape_placeholders(json: &str) -> String {
    json.replace("{{", "{\\u007b")
}
