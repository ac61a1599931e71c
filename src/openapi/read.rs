//! Reads the operations out of a bundled document. A part that is missing or has the wrong type reads as empty.

use std::cell::Cell;

use indexmap::IndexMap;
use serde_json::Value;
use url::Url;

use super::operation::{Media, Operation, Parameter, ParameterLocation, RequestBody, ResponseSpec, Status, Style};
use super::pointer::{self, Pointer};
use super::server::Server;
use super::version::Version;
use crate::error::{Code, Error, Result};
use crate::model::lenient::LenientJson;

const METHODS: [&str; 9] = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];
/// References let a small description repeat a part without end, so the size of what is read is limited.
const MAX_BYTES: usize = 256 << 20;
const PART_BYTES: usize = 128;

pub fn read_operations(root: &Value, version: Version, url: Option<&Url>) -> Result<Vec<Operation>> {
    let reader = OperationReader { root, version, url, bytes: Cell::new(0) };
    let paths = reader.child(&Node { value: root, pointer: Pointer::default() }, "paths");
    let mut operations = Vec::new();
    for (path, target) in reader.children(&paths).filter(|(path, _)| !path.starts_with("x-")) {
        // A path item may have fields beside its `$ref`. They come last, and win.
        let mut items = vec![target];
        if paths.value[path].get("$ref").is_some() {
            items.push(Node { value: &paths.value[path], pointer: paths.pointer.child(path) });
        }
        let mut by_method = IndexMap::new();
        for item in &items {
            let additional = reader.child(item, "additionalOperations");
            let standard =
                item.value.fields().map(|(key, _)| key).filter(|key| METHODS.contains(&&*key.to_lowercase()));
            by_method.extend(standard.map(|key| (key, reader.child(item, key))).chain(reader.children(&additional)));
        }
        operations.extend(by_method.into_iter().map(|(method, node)| reader.operation(method, path, &items, node)));
    }
    if reader.is_over_limit() {
        let message = format!("the operations of the description are over the limit of {} MiB", MAX_BYTES >> 20);
        return Err(Error::new(Code::TooLarge, message).hint("split the description"));
    }
    Ok(operations)
}

/// A value with its place, after any `$ref` has been followed.
struct Node<'a> {
    value: &'a Value,
    pointer: Pointer,
}

impl Node<'_> {
    fn schema(&self) -> Option<Pointer> {
        self.value.get("schema").map(|_| self.pointer.child("schema"))
    }
}

struct OperationReader<'a> {
    root: &'a Value,
    version: Version,
    url: Option<&'a Url>,
    bytes: Cell<usize>,
}

impl<'a> OperationReader<'a> {
    fn charge(&self, bytes: usize) {
        self.bytes.set(self.bytes.get() + PART_BYTES + bytes);
    }

    fn is_over_limit(&self) -> bool {
        self.bytes.get() > MAX_BYTES
    }

    fn copy(&self, text: &str) -> String {
        self.charge(text.len());
        if self.is_over_limit() { String::new() } else { text.to_owned() }
    }

    fn node(&self, parent: &Node, key: &str, value: &'a Value) -> Node<'a> {
        let (reference, value) = pointer::follow(self.root, value).unwrap_or((None, &Value::Null));
        let pointer = reference.and_then(Pointer::from_reference).unwrap_or_else(|| parent.pointer.child(key));
        self.charge(pointer.as_str().len() + value.as_object().map_or(0, |fields| fields.len()));
        Node { value: if self.is_over_limit() { &Value::Null } else { value }, pointer }
    }

    fn child(&self, parent: &Node<'a>, key: &str) -> Node<'a> {
        self.node(parent, key, &parent.value[key])
    }

    fn children(&self, parent: &Node<'a>) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        let fields = parent.value.fields().take_while(|_| !self.is_over_limit());
        fields.map(move |(key, value)| (key, self.node(parent, key, value)))
    }

    fn operation(&self, method: &str, path: &str, items: &[Node<'a>], node: Node<'a>) -> Operation {
        let operation = node.value;
        let owners = || std::iter::once(operation).chain(items.iter().rev().map(|item| item.value));
        let (consumes, produces) = (self.media_types(operation, "consumes"), self.media_types(operation, "produces"));
        let declared = self.declared_parameters(&Vec::from_iter(items.iter().chain([&node])));
        let body = match declared.iter().find(|((place, _), _)| *place == "body") {
            Some((_, parameter)) => Some(RequestBody {
                is_required: parameter.value.is_on("required"),
                content: self.swagger_content(parameter, &consumes, "application/json"),
            }),
            None => self.request_body(&self.child(&node, "requestBody")),
        };
        let parameters = declared.into_iter().filter(|((_, name), _)| !name.is_empty());
        let parameters = parameters.filter_map(|((at, name), node)| Some(self.parameter(name, location(at)?, node)));
        let responses = self.child(&node, "responses");
        let responses = self.children(&responses).filter_map(|(key, node)| self.response(key, node, &produces));
        let tags = operation.list("tags").iter().map(|tag| self.copy(tag.to_plain_text().trim()));
        Operation {
            method: method.to_uppercase(),
            path: self.copy(path),
            written_path: self.copy(path),
            id: operation["operationId"].as_str().filter(|id| !id.is_empty()).map(|id| self.copy(id)),
            summary: self.copy(operation.text("summary")),
            docs: self.copy(
                owners().map(|owner| owner.text("description")).find(|text| !text.trim().is_empty()).unwrap_or(""),
            ),
            tags: tags.filter(|tag| !tag.is_empty()).collect(),
            is_deprecated: operation.is_on("deprecated"),
            parameters: parameters.collect(),
            body,
            responses: responses.collect(),
            servers: self.servers(owners().find(|owner| !owner.list("servers").is_empty()).unwrap_or(operation)),
            consumes,
            produces,
            pointer: node.pointer,
        }
    }

    fn servers(&self, owner: &Value) -> Vec<Server> {
        if self.is_over_limit() {
            return Vec::new();
        }
        owner.list("servers").iter().for_each(|server| self.charge(server.to_string().len()));
        Server::list(owner, self.url)
    }

    fn media_types(&self, operation: &Value, key: &str) -> Vec<String> {
        let owner = if operation[key].is_array() { operation } else { self.root };
        let listed = owner.list(key).iter().take_while(|_| !self.is_over_limit());
        listed.map(|media_type| self.copy(&media_type.to_plain_text())).collect()
    }

    /// Returns the parameters by location and name. Those of a later owner replace those of an earlier one.
    fn declared_parameters(&self, owners: &[&Node<'a>]) -> IndexMap<(&'a str, &'a str), Node<'a>> {
        let mut declared = IndexMap::new();
        for owner in owners {
            let list = self.child(owner, "parameters");
            for (index, parameter) in list.value.as_array().into_iter().flatten().enumerate() {
                let node = self.node(&list, &index.to_string(), parameter);
                declared.insert((node.value.text("in"), node.value.text("name")), node);
            }
        }
        declared
    }

    fn parameter(&self, name: &str, location: ParameterLocation, node: Node<'a>) -> Parameter {
        let content = self.content(&node).into_iter().next();
        let schema = match &content {
            Some(media) => media.schema.clone(),
            None if node.value.get("schema").is_some() => node.schema(),
            None => node.value.is_object().then(|| node.pointer.clone()),
        };
        Parameter {
            name: self.copy(name),
            location,
            is_required: location == ParameterLocation::Path || node.value.is_on("required"),
            style: Style::of(node.value, self.version),
            schema,
            content,
            pointer: node.pointer,
        }
    }

    fn request_body(&self, node: &Node<'a>) -> Option<RequestBody> {
        let content = self.content(node);
        (!content.is_empty()).then(|| RequestBody { is_required: node.value.is_on("required"), content })
    }

    fn response(&self, key: &str, node: Node<'a>, produces: &[String]) -> Option<ResponseSpec> {
        let status = Status::parse(key)?;
        let headers = self.child(&node, "headers");
        let headers =
            self.children(&headers).map(|(name, header)| self.parameter(name, ParameterLocation::Header, header));
        let content = match node.schema() {
            Some(_) if self.version == Version::Swagger2 => self.swagger_content(&node, produces, "*/*"),
            _ => self.content(&node),
        };
        Some(ResponseSpec { status, headers: headers.collect(), content, pointer: node.pointer })
    }

    fn content(&self, owner: &Node<'a>) -> Vec<Media> {
        let content = self.child(owner, "content");
        self.children(&content).map(|(media_type, node)| self.media(media_type, &node)).collect()
    }

    fn swagger_content(&self, owner: &Node, media_types: &[String], default: &str) -> Vec<Media> {
        if media_types.is_empty() {
            return vec![self.media(default, owner)];
        }
        let media_types = media_types.iter().take_while(|_| !self.is_over_limit());
        media_types.map(|media_type| self.media(media_type, owner)).collect()
    }

    fn media(&self, media_type: &str, node: &Node) -> Media {
        self.charge(2 * node.pointer.as_str().len());
        Media { media_type: self.copy(media_type), schema: node.schema(), pointer: node.pointer.clone() }
    }
}

fn location(name: &str) -> Option<ParameterLocation> {
    Some(match name {
        "path" => ParameterLocation::Path,
        "query" => ParameterLocation::Query,
        "querystring" => ParameterLocation::Querystring,
        "header" => ParameterLocation::Header,
        "cookie" => ParameterLocation::Cookie,
        "formData" => ParameterLocation::FormData,
        _ => return None,
    })
}
