//! Maps a request of any of the four types.

use serde_json::{Value, json};

use super::document::{Change, Purpose, flag, list, only_if, section, text, text_or, word};
use super::reader::{Fields, Slot, read_file};
use super::{Mapping, assertions, auth, body, entries, example, message, scripts, settings};
use crate::error::{Code, Error, Result};
use crate::format::yaml::{self, Node};
use crate::model::RequestKind::{Graphql, Grpc, Http, WebSocket};
use crate::model::{App, Field, Parsed, Request, RequestKind, RequestSpec, Vars, json};

/// Each word is both a value of `info.type` and the key of the section that holds the request.
const KINDS: [(&str, RequestKind); 4] =
    [("http", Http), ("graphql", Graphql), ("grpc", Grpc), ("websocket", WebSocket)];
const OTHER_TYPES: [&str; 5] = ["app", "script", "folder", "workspace", "mock"];
/// A request has these top-level keys beside `info` and the section of its kind.
const OWN_KEYS: [&str; 4] = ["runtime", "settings", "examples", "docs"];
const UNTITLED: &str = "Untitled Request";

impl Mapping for Request {
    fn read(documents: Vec<Node>) -> Result<Option<Parsed<Self>>> {
        if !documents.iter().any(is_item) {
            return Ok(None);
        }
        let root = yaml::only_document(documents)?;
        kind_of(&root)?.map(|kind| read_file(&root, |file| read(file, kind))).transpose()
    }

    /// A file such as a Helm template has none of a request's top-level keys. It must also show that it is something
    /// else, by a directive, an `apiVersion` or two keys of its own, because a damaged request has to stay an error.
    fn is_plainly_unrelated(text: &str) -> bool {
        let (mut is_template, mut has_indented_info, mut other_keys) = (false, false, 0);
        for line in text.trim_start_matches('\u{feff}').lines() {
            is_template |= ["{{", "{%", "apiVersion:"].iter().any(|start| line.starts_with(start));
            let Some((key, _)) = line.split_once(':') else { continue };
            let key = key.trim_end().trim_matches(['"', '\'']);
            has_indented_info |= key.trim_start() == "info";
            if key == "info" || OWN_KEYS.contains(&key) || KINDS.iter().any(|(name, _)| *name == key) {
                return false;
            }
            if key.starts_with(char::is_alphabetic) && !key.contains(' ') {
                other_keys += 1;
            }
        }
        is_template || (other_keys >= 2 && !has_indented_info)
    }

    fn write(&self, purpose: Purpose) -> Result<Value> {
        let (kind, spec) = (self.kind, &self.request);
        let app = |app: &App| section(json!({ "enabled": flag(app.enabled == Some(true)), "code": text(&app.code) }));
        Ok(json!({
            "info": {
                "name": text_or(&self.name, UNTITLED),
                "type": section_name(kind),
                "seq": self.seq,
                "tags": list(self.tags.clone()),
                "description": text(&self.description),
            },
            section_name(kind): write_section(spec, kind, purpose)?,
            "runtime": section(json!({
                "variables": entries::write_variables(&spec.vars.req),
                "scripts": scripts::write(|slot| spec.script_in(slot), kind, purpose),
                "assertions": only_if(kind != WebSocket, assertions::write(&spec.assertions)),
                "actions": only_if(kind.is_http(), entries::write_actions(&spec.vars.res)),
            })),
            "settings": settings::write(&self.settings, kind, purpose),
            "examples": only_if(kind == Http, list(self.examples.iter().map(example::write))),
            "docs": text(&spec.docs),
            "app": only_if(kind == Http, self.app.as_ref().map(app)),
        }))
    }

    fn adapt_to_file(change: &mut Change) {
        adapt_legacy_auth(change);
        change.within(&["runtime", "scripts"], scripts::adapt_to_file);
        change.within(&["runtime", "assertions"], assertions::adapt_to_file);
        change.within(&["settings"], settings::adapt_to_file);
    }
}

/// Other programs' settings have sections such as `http` and `grpc` too, but no `info` and no URL or method in them.
fn is_item(root: &Node) -> bool {
    let is_request = |section: &str| {
        root.get("info").is_some()
            || root.get("type").and_then(Node::text) == Some(section)
            || ["url", "method"].iter().any(|key| root.at(&[section, key]).is_some())
    };
    let mut sections = KINDS.iter().map(|(name, _)| *name).filter(|name| root.get(name).is_some());
    root.at(&["info", "type"]).is_some() || sections.any(is_request)
}

fn section_in(root: &Node) -> Option<&'static str> {
    KINDS.iter().map(|(name, _)| *name).find(|name| root.get(name).is_some())
}

fn kind_of(root: &Node) -> Result<Option<RequestKind>> {
    let Some(node) = root.at(&["info", "type"]).or_else(|| root.at(&["type"])) else {
        let error =
            Error::new(Code::ParseError, "`info.type` is missing").at_line(root.get("info").unwrap_or(root).line);
        return Err(error.hint(format!("add `type: {}` under `info`", section_in(root).unwrap_or("http"))));
    };
    let word = node.text().unwrap_or_default();
    match KINDS.iter().find(|(name, _)| *name == word) {
        Some((_, kind)) => Ok(Some(*kind)),
        None if OTHER_TYPES.contains(&word) => Ok(None),
        None => Err(Error::new(Code::ParseError, "`info.type` is not a type of request")
            .at_line(node.line)
            .suggest(word, KINDS.map(|(name, _)| name))),
    }
}

fn section_name(kind: RequestKind) -> &'static str {
    word(&KINDS, &kind).unwrap_or_default()
}

fn default_method(kind: RequestKind) -> &'static str {
    match kind {
        Http => "GET",
        Graphql => "POST",
        Grpc | WebSocket => "",
    }
}

fn read(file: &Fields, kind: RequestKind) -> Request {
    let info = file.get("info").fields();
    file.get_if(!info.allow(&["type"]).has("type"), "type");
    let seq = info.get("seq").non_empty().and_then(|seq| json::number_from(&seq)).filter(|seq| seq.as_str() != "0");
    Request {
        kind,
        name: info.get("name").text().unwrap_or_else(|| UNTITLED.into()),
        seq: seq.or(Some(1.into())),
        tags: info.get("tags").texts(),
        description: info.description(),
        settings: settings::read(file.get("settings"), kind),
        request: read_spec(file, kind),
        examples: file.get_if(kind == Http, "examples").unmarked().rows(example::read),
        app: file.get_if(kind == Http, "app").map(read_app),
    }
}

fn read_spec(file: &Fields, kind: RequestKind) -> RequestSpec {
    let (section, runtime) = (file.get(section_name(kind)).fields(), file.get("runtime").fields());
    let is_http = kind.is_http();
    let (script, tests) = scripts::read(runtime.get("scripts"), kind);
    RequestSpec {
        method: section.get_if(kind != WebSocket, "method").text().unwrap_or_else(|| default_method(kind).into()),
        url: section.get("url").mark(Field::Url).string(),
        method_type: section.get_if(kind == Grpc, "methodType").non_empty(),
        proto_path: section.get_if(kind == Grpc, "protoFilePath").mark(Field::ProtoPath).non_empty(),
        params: entries::read_params(section.get_if(is_http, "params")),
        headers: entries::read_headers(section.get(if kind == Grpc { "metadata" } else { "headers" })),
        auth: auth::read(auth_slot(&section, &runtime)),
        body: match kind {
            Http => body::read(section.get("body")),
            Graphql => body::read_graphql(section.get("body")),
            Grpc => message::read_grpc(section.get("message")),
            WebSocket => message::read_websocket(section.get("message")),
        },
        vars: Vars {
            req: entries::read_variables(runtime.get("variables")),
            res: entries::read_actions(runtime.get_if(is_http, "actions")),
        },
        script,
        assertions: assertions::read(runtime.get_if(kind != WebSocket, "assertions")),
        tests,
        docs: match file.get("docs") {
            docs if docs.is_map() => docs.rich_text().unwrap_or_default(),
            docs => docs.string(),
        },
    }
}

/// Finds the auth, which files from early versions of Bruno have under `runtime`.
fn auth_slot<'a>(section: &Fields<'a>, runtime: &Fields<'a>) -> Slot<'a> {
    let auth = section.get("auth");
    auth.or(runtime.get_if(auth.node().is_none(), "auth"))
}

fn read_app(app: &Fields) -> App {
    App { enabled: Some(app.get("enabled").is_true()), code: app.get("code").non_empty() }
}

/// Moves the auth under `runtime` in both documents if the file has it there.
fn adapt_legacy_auth(change: &mut Change) {
    let name = |document: &Value| document["info"]["type"].as_str().unwrap_or_default().to_owned();
    let is_in = |section: &str| change.file.at(&[section, "auth"]).is_some();
    if is_in("runtime") && !is_in(&name(change.old)) {
        for document in [&mut *change.old, &mut *change.new] {
            let name = name(document);
            document["runtime"]["auth"] = document[name]["auth"].take();
            document["runtime"] = section(document["runtime"].take());
        }
    }
}

fn write_section(spec: &RequestSpec, kind: RequestKind, purpose: Purpose) -> Result<Value> {
    let (headers, auth) = (entries::write_entries(&spec.headers), auth::write(&spec.auth, purpose)?);
    Ok(match kind {
        Http | Graphql => json!({
            "method": text_or(&spec.method, default_method(kind)),
            "url": spec.url,
            "headers": headers,
            "params": entries::write_params(&spec.params),
            "body": if kind == Http { body::write(&spec.body) } else { body::write_graphql(&spec.body) },
            "auth": auth,
        }),
        Grpc => json!({
            "url": spec.url,
            "method": spec.method,
            "methodType": text(&spec.method_type),
            "protoFilePath": text(&spec.proto_path),
            "metadata": headers,
            "message": message::write_grpc(&spec.body.grpc, purpose),
            "auth": auth,
        }),
        WebSocket => json!({
            "url": spec.url,
            "headers": headers,
            "message": message::write_websocket(&spec.body.ws),
            "auth": auth,
        }),
    })
}
