//! A description that has been read: its bundled document, its version, its servers and its operations.

use std::sync::OnceLock;

use indexmap::IndexSet;
use serde_json::Value;
use url::Url;

use super::bundle::{BrokenReference, ReferencedFiles, bundle};
use super::discriminator::Subtypes;
use super::operation::{Media, Operation, ParameterLocation};
use super::pointer::{self, Pointer};
use super::read::read_operations;
use super::schema::Schema;
use super::server::Server;
use super::version::Version;
use crate::error::Result;
use crate::format::parse_data;
use crate::model::MediaType;
use crate::model::lenient::LenientJson;

const MAX_BASE_PATHS: usize = 200;

/// Where the text of a description came from.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Text,
    /// A `$ref` to another file is followed.
    File(ReferencedFiles<'a>),
    /// A relative server is resolved against this URL.
    Url(&'a Url),
}

pub struct Description {
    root: Value,
    pub version: Version,
    /// There is always at least one server.
    pub servers: Vec<Server>,
    pub operations: Vec<Operation>,
    /// A parameter, a body or a path item behind one of these is missing from `operations`.
    pub broken_references: Vec<BrokenReference>,
    pub(super) subtypes: OnceLock<Subtypes>,
}

/// An operation with the description that it is in.
#[derive(Clone, Copy)]
pub struct Described<'a> {
    pub description: &'a Description,
    pub operation: &'a Operation,
}

impl Description {
    /// Reads JSON or YAML. This blocks, for up to seconds.
    pub fn parse(text: &str, origin: Origin) -> Result<Self> {
        let description = parse_data(text).and_then(|root| Self::new(root, origin));
        match origin {
            Origin::File(files) => description.map_err(|error| error.in_file(files.path)),
            Origin::Url(url) => description.map_err(|error| {
                let message = format!("{} (at `{:.200}`)", error.message, url.path());
                error.with_message(message)
            }),
            Origin::Text => description,
        }
    }

    pub fn new(mut root: Value, origin: Origin) -> Result<Self> {
        let version = Version::of(&root)?;
        let (files, url) = match origin {
            Origin::Text => (None, None),
            Origin::File(files) => (Some(files), None),
            Origin::Url(url) => (None, Some(url)),
        };
        let broken_references = bundle(&mut root, files);
        let mut servers = Server::list(&root, url);
        // The document keeps the resolved URLs, so that a copy of it has the same base paths.
        for (index, server) in servers.iter().enumerate() {
            if let Some(written) = root["servers"][index].get_mut("url") {
                *written = server.url.as_str().into();
            }
        }
        if servers.is_empty() {
            servers = Server::implied(&root, url);
        }
        let operations = read_operations(&root, version, url)?;
        Ok(Self { root, version, servers, operations, broken_references, subtypes: OnceLock::new() })
    }

    /// Returns the bundled document, in which every `$ref` that could be followed begins with `#`.
    pub fn root(&self) -> &Value {
        &self.root
    }

    /// Returns the value at `pointer`, or null if there is none.
    pub fn at(&self, pointer: &Pointer) -> &Value {
        self.root.pointer(pointer.as_str()).unwrap_or(&Value::Null)
    }

    /// Returns what a `$ref` names, which may be a `$ref` itself.
    pub fn target(&self, reference: &str) -> Option<&Value> {
        pointer::target(&self.root, reference)
    }

    /// Follows `value` if it is a `$ref`. Returns null if the reference is broken or circular.
    pub fn resolve<'a>(&'a self, value: &'a Value) -> &'a Value {
        pointer::follow(&self.root, value).map_or(&Value::Null, |(_, target)| target)
    }

    /// Returns the security requirements of an operation, of which a request must meet one.
    pub fn security(&self, operation: &Operation) -> &[Value] {
        let own = self.at(&operation.pointer);
        if own["security"].is_array() { own.list("security") } else { self.root.list("security") }
    }

    /// Returns the paths, such as `/api/v2`, that can come before an operation's own. The base path `/` is empty.
    pub fn base_paths(&self, operation: &Operation) -> IndexSet<String> {
        let servers = operation.servers.iter().chain(&self.servers);
        servers.flat_map(Server::base_paths).take(MAX_BASE_PATHS).collect()
    }

    /// Returns the base path of the first server.
    pub fn base_path(&self) -> String {
        self.servers.iter().flat_map(Server::base_paths).next().unwrap_or_default()
    }

    /// Moves segments between the servers and the paths, so that the first server has `base_path` and every URL stays
    /// the same. An operation that lies outside `base_path` gets the servers as its own. The document is not changed.
    pub fn rebase(&mut self, base_path: &str) {
        let own = self.base_path();
        let operations = self.operations.iter_mut().filter(|operation| operation.servers.is_empty());
        if let Some(moved) = below(base_path, &own) {
            for operation in operations {
                match below(&operation.path, moved) {
                    Some(rest) => operation.path = format!("/{}", rest.trim_start_matches('/')),
                    None => operation.servers.clone_from(&self.servers),
                }
            }
            for server in &mut self.servers {
                server.url = format!("{}{moved}", server.url.trim_end_matches('/'));
            }
        } else if let Some(moved) = below(&own, base_path) {
            for operation in operations {
                operation.path = format!("{moved}{}", if operation.path == "/" { "" } else { &operation.path });
            }
            for server in &mut self.servers {
                let url = server.url.trim_end_matches('/');
                server.url = url.strip_suffix(moved).unwrap_or(url).to_owned();
            }
        }
    }

    /// Returns whether a schema's own keywords apply. Before 3.1, those beside a `$ref` are ignored.
    pub(super) fn keywords_count(&self, schema: &Value) -> bool {
        self.version >= Version::V3_1 || schema.get("$ref").is_none()
    }
}

impl<'a> Described<'a> {
    /// Returns the schema of the JSON media type, or else of the first.
    pub fn schema_of(&self, content: &[Media]) -> Schema<'a> {
        let media = content.iter().find(|media| MediaType::parse(&media.media_type).is_json()).or(content.first());
        Schema::common(self.description, media.and_then(|media| media.schema.as_ref()))
    }

    pub fn body_content(&self) -> &'a [Media] {
        self.operation.body.as_ref().map_or(&[], |body| &body.content)
    }

    pub fn requires_body(&self) -> bool {
        self.operation.body.as_ref().is_some_and(|body| body.is_required)
            || self.operation.parameters_in(ParameterLocation::FormData).any(|parameter| parameter.is_required)
    }
}

/// Returns the rest of `path`, if it begins with the segments of `start`.
fn below<'a>(path: &'a str, start: &str) -> Option<&'a str> {
    path.strip_prefix(start).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}
