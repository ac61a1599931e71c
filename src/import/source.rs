//! Parses a source's text and detects which kind of source it is.

use serde_json::Value;

use super::curl;
use crate::error::{Code, Error, NextStep, Result};
use crate::format::parse_data;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Openapi,
    Postman,
    Curl,
}

pub enum Content {
    OpenApi(Value),
    Postman(Value),
    Curl(String),
}

pub fn read(text: String, kind: Option<Kind>) -> Result<Content> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    if text.trim().is_empty() {
        return Err(Error::new(Code::InvalidArgument, "the source is empty"));
    }
    if kind == Some(Kind::Curl) || (kind.is_none() && curl::is_command(&text)) {
        return Ok(Content::Curl(text));
    }
    let mut data = parse_data(&text)?;
    // Postman's API wraps an export in an object with one of these keys.
    for wrapper in ["collection", "environment"] {
        if let Some(inner) = data.get_mut(wrapper).filter(|inner| kind_of(inner) == Some(Kind::Postman)) {
            data = inner.take();
        }
    }
    match (kind_of(&data), kind) {
        (Some(Kind::Openapi), None | Some(Kind::Openapi)) => Ok(Content::OpenApi(data)),
        (Some(Kind::Postman), None | Some(Kind::Postman)) => Ok(Content::Postman(data)),
        (Some(_), _) => Err(Error::new(Code::InvalidArgument, "the source is not of the kind given")
            .hint("leave the kind out, and it is told from the source")),
        (None, _) => Err(unknown(&data)),
    }
}

fn kind_of(data: &Value) -> Option<Kind> {
    if data.get("openapi").or(data.get("swagger")).is_some() {
        return Some(Kind::Openapi);
    }
    (data["item"].is_array() || data["values"].is_array()).then_some(Kind::Postman)
}

fn unknown(data: &Value) -> Error {
    let error = Error::new(Code::InvalidArgument, "the source is not OpenAPI, a Postman collection or a curl command");
    let hint = match data.as_str() {
        Some(text) if text.starts_with("http") => return error.next_step(NextStep::ImportFromUrl),
        Some(text) if [".json", ".yaml", ".yml"].iter().any(|end| text.ends_with(end)) => {
            return error.next_step(NextStep::ImportFromFile);
        }
        _ if data["requests"].is_array() => "export this Postman collection again, in the format 2.1",
        _ => "OpenAPI has the key `openapi` or `swagger` at its top, Postman has `item`, and a command begins `curl`",
    };
    error.hint(hint)
}
