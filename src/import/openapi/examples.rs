//! Makes a saved example of each example that an operation's responses give.

use serde_json::Value;

use super::body::concrete;
use super::reader::Reader;
use super::sample::named_value;
use super::xml;
use crate::import::parts::{body_mode, one_line};
use crate::model::lenient::{LenientJson, first_non_blank};
use crate::model::{
    BodyMode, Entry, Example, ExampleBody, ExampleRequest, ExampleResponse, Param, Request, RequestSpec, json,
    shortened_to_chars,
};
use crate::openapi::{Operation, ResponseSpec, Schema, Status, Version};

const MAX_EXAMPLES: usize = 32;
const MAX_EXAMPLE_BYTES: usize = 256 << 10;
/// All the examples of a request have at most this many bytes, so that its file stays within the limit.
const MAX_REQUEST_BYTES: usize = 2 << 20;
const NAME_CHARS: usize = 100;

/// An example as the description gives it.
struct Given<'a> {
    /// This is empty unless the example has a name of its own.
    label: &'a str,
    media_type: &'a str,
    value: &'a Value,
    schema: Schema<'a>,
}

pub fn add_examples<'a>(reader: &mut Reader<'a>, operation: &'a Operation, request: &mut Request) {
    let mut bytes = 0;
    for response in &operation.responses {
        for given in given_examples(reader, response) {
            let has_room = request.examples.len() < MAX_EXAMPLES && bytes < MAX_REQUEST_BYTES;
            if !has_room || reader.examples_size.is_exceeded() || json::weight(given.value) > MAX_EXAMPLE_BYTES {
                reader.warnings.add("the examples of responses are too large or too many, so some are not saved");
                continue;
            }
            let example = Example {
                name: name(reader, response, &given),
                request: example_request(&request.request),
                response: Some(example_response(response.status, &given)),
                ..Example::default()
            };
            bytes += reader.examples_size.count(&example);
            request.examples.push(example);
        }
    }
}

fn given_examples<'a>(reader: &mut Reader<'a>, response: &'a ResponseSpec) -> Vec<Given<'a>> {
    let description = reader.description;
    let mut examples = Vec::new();
    if description.version == Version::Swagger2 {
        let owner = description.at(&response.pointer);
        for (media_type, value) in owner["examples"].fields().take(MAX_EXAMPLES + 1) {
            examples.push(Given { label: "", media_type, value, schema: Schema::of(description, [&owner["schema"]]) });
        }
    }
    for media in &response.content {
        let (owner, schema) = (description.at(&media.pointer), Schema::at(description, media.schema.as_ref()));
        let mut values = vec![("", description.resolve(&owner["example"]))];
        if description.version != Version::Swagger2 {
            for (key, named) in owner["examples"].fields().take(MAX_EXAMPLES + 1) {
                let named = description.resolve(named);
                if named_value(named).is_null() && named.get("externalValue").is_some() {
                    reader.warnings.add("an example's `externalValue` is not downloaded");
                }
                values.push((first_non_blank([named.text("summary"), key]), named_value(named)));
            }
        }
        values.retain(|(_, value)| !value.is_null());
        if values.is_empty() && examples.is_empty() {
            values.extend(schema.own_example().map(|value| ("", value)));
        }
        let given = |(label, value)| Given { label, media_type: &media.media_type, value, schema: schema.clone() };
        examples.extend(values.into_iter().map(given));
        if examples.len() > MAX_EXAMPLES {
            break;
        }
    }
    examples
}

fn name(reader: &Reader, response: &ResponseSpec, given: &Given) -> String {
    let own = if given.label == "default" { "" } else { given.label };
    let label = first_non_blank([own, reader.description.at(&response.pointer).text("description")]);
    one_line(&format!("{} {}", response.status, shortened_to_chars(label, NAME_CHARS)))
}

fn example_request(spec: &RequestSpec) -> ExampleRequest {
    let params = spec.params.iter().filter(|row| row.enabled).map(|row| Param { description: None, ..row.clone() });
    let headers = spec.headers.iter().filter(|row| row.enabled).map(|row| Entry::new(&row.name, &row.value));
    ExampleRequest {
        method: spec.method.clone(),
        url: Some(spec.url.clone()),
        params: params.collect(),
        headers: headers.collect(),
        body: spec.body.clone(),
    }
}

fn example_response(status: Status, given: &Given) -> ExampleResponse {
    let code = match status {
        Status::Code(code) => Some(code),
        Status::Range(digit) => Some(digit * 100),
        Status::Default => None,
    };
    let reason = code.and_then(|code| http::StatusCode::from_u16(code).ok()?.canonical_reason());
    let media_type = concrete(given.media_type, &given.schema);
    let (kind, content) = match (body_mode(media_type), given.value) {
        (BodyMode::Json, Value::String(text)) if serde_json::from_str::<Value>(text).is_ok() => ("json", text.clone()),
        (BodyMode::Json, value) => ("json", format!("{value:#}")),
        (BodyMode::Xml, Value::String(text)) => ("xml", text.clone()),
        (BodyMode::Xml, value) => ("xml", xml::document(value, &given.schema)),
        (_, value) => ("text", value.to_plain_text()),
    };
    ExampleResponse {
        status: code.map(u64::from),
        status_text: reason.map(str::to_owned),
        headers: vec![Entry::new("Content-Type", media_type)],
        body: Some(ExampleBody { kind: kind.to_owned(), content: content.trim().replace("\r\n", "\n") }),
    }
}
