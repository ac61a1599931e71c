//! The operations of a description, in one shape for every version.

use std::fmt;

use serde_json::Value;

use super::path::decoded;
use super::pointer::Pointer;
use super::server::Server;
use super::version::Version;
use crate::model::lenient::{LenientJson, first_non_blank};

#[derive(Debug)]
pub struct Operation {
    /// The method is in upper case.
    pub method: String,
    /// The path is a template, such as `/pets/{id}`, that comes after a server's base path.
    pub path: String,
    /// This is the path as the description writes it, which a rebase does not change.
    pub(super) written_path: String,
    pub id: Option<String>,
    pub summary: String,
    pub docs: String,
    pub tags: Vec<String>,
    pub is_deprecated: bool,
    /// The parameters of the path item are included.
    pub parameters: Vec<Parameter>,
    /// Swagger's `in: body` parameter is here too, but its `formData` parameters are not.
    pub body: Option<RequestBody>,
    pub responses: Vec<ResponseSpec>,
    /// These replace the description's servers, unless there are none.
    pub servers: Vec<Server>,
    /// Only Swagger lists the media types of requests and responses apart from their schemas.
    pub consumes: Vec<String>,
    pub produces: Vec<String>,
    pub pointer: Pointer,
}

impl Operation {
    /// Returns the name by which results refer to the operation, such as `GET /pets/{id}`.
    pub fn name(&self) -> String {
        format!("{} {}", self.method, self.written_path)
    }

    /// Returns the response that is listed for a status, by its code or else by its range.
    pub fn listed_response(&self, status: u16) -> Option<&ResponseSpec> {
        let find = |sought| self.responses.iter().find(|response| response.status == sought);
        find(Status::Code(status)).or_else(|| find(Status::Range(status / 100)))
    }

    pub fn parameters_in(&self, location: ParameterLocation) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(move |parameter| parameter.location == location)
    }
}

/// A parameter of a request, or a header of a response.
#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub location: ParameterLocation,
    pub is_required: bool,
    pub style: Style,
    /// In Swagger, this is the parameter itself, whose `required` is a boolean and no schema keyword.
    pub schema: Option<Pointer>,
    /// A parameter that has `content` is written in this media type, and `schema` is that of the media type.
    pub content: Option<Media>,
    pub pointer: Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ParameterLocation {
    Path,
    Query,
    /// The parameter stands for the whole query.
    Querystring,
    Header,
    Cookie,
    FormData,
}

impl ParameterLocation {
    /// Returns the name of an input in the form in which two spellings of it are equal.
    pub fn key(self, name: &str) -> String {
        match self {
            Self::Header => name.to_lowercase(),
            Self::Query => decoded(name).into_owned(),
            _ => name.to_owned(),
        }
    }

    /// Returns the words by which a message names an input, such as "the header `X-Team`".
    pub fn subject(self, name: &str) -> String {
        let noun = match self {
            Self::Path => "path parameter",
            Self::Query | Self::Querystring => "query parameter",
            Self::Header => "header",
            Self::Cookie => "cookie",
            Self::FormData => "form field",
        };
        format!("the {noun} `{name}`")
    }
}

/// How a list or an object is written in a query or a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Each item is a pair of its own.
    Repeated,
    /// The items are joined with this separator.
    Joined(&'static str),
    /// Each field is written as `name[key]=value`.
    Deep,
}

impl Style {
    /// Reads the style of a parameter, or of the `encoding` of a form field.
    pub fn of(owner: &Value, version: Version) -> Self {
        let default = if version == Version::Swagger2 { "csv" } else { "form" };
        match first_non_blank([owner.text("style"), owner.text("collectionFormat"), default]) {
            "deepObject" => Self::Deep,
            _ if owner["explode"] == true => Self::Repeated,
            "spaceDelimited" | "ssv" => Self::Joined(" "),
            "pipeDelimited" | "pipes" => Self::Joined("|"),
            "tsv" => Self::Joined("\t"),
            "form" | "multi" if owner["explode"] != false => Self::Repeated,
            _ => Self::Joined(","),
        }
    }
}

#[derive(Debug)]
pub struct RequestBody {
    pub is_required: bool,
    pub content: Vec<Media>,
}

#[derive(Debug)]
pub struct Media {
    /// This is as the description has it, and may be a range such as `image/*`.
    pub media_type: String,
    pub schema: Option<Pointer>,
    /// This object holds the examples. In Swagger, it is the body parameter or the response.
    pub pointer: Pointer,
}

#[derive(Debug)]
pub struct ResponseSpec {
    pub status: Status,
    pub headers: Vec<Parameter>,
    /// This is empty if no body is described. A Swagger schema without `produces` has the media type `*/*`.
    pub content: Vec<Media>,
    pub pointer: Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    Code(u16),
    /// The range `4XX` is `Range(4)`.
    Range(u16),
    Default,
}

impl Status {
    pub(super) fn parse(key: &str) -> Option<Self> {
        match key.as_bytes() {
            b"default" => Some(Self::Default),
            [digit @ b'1'..=b'9', b'X' | b'x', b'X' | b'x'] => Some(Self::Range(u16::from(digit - b'0'))),
            [b'1'..=b'9', _, _] => key.parse().ok().map(Self::Code),
            _ => None,
        }
    }

    /// Returns the first digit of the statuses that this stands for.
    pub fn class(self) -> Option<u16> {
        match self {
            Self::Code(code) => Some(code / 100),
            Self::Range(digit) => Some(digit),
            Self::Default => None,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Code(code) => write!(formatter, "{code}"),
            Self::Range(digit) => write!(formatter, "{digit}XX"),
            Self::Default => formatter.write_str("default"),
        }
    }
}
