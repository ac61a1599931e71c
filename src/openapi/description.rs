//! A description that has been read: its bundled document, its version, its servers and its operations.

use indexmap::IndexSet;
use serde_json::Value;
use url::Url;

use super::bundle::{BrokenReference, ReferencedFiles, bundle};
use super::operation::Operation;
use super::pointer::{self, Pointer};
use super::read::read_operations;
use super::server::Server;
use super::version::Version;
use crate::error::Result;
use crate::format::parse_data;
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
}

impl Description {
    /// Reads JSON or YAML. This blocks, for up to seconds.
    pub fn parse(text: &str, origin: Origin) -> Result<Self> {
        let description = parse_data(text).and_then(|root| Self::new(root, origin));
        match origin {
            Origin::File(files) => description.map_err(|error| error.in_file(files.path)),
            Origin::Text | Origin::Url(_) => description,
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
        Ok(Self { root, version, servers, operations, broken_references })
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
}
