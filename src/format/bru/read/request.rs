//! Reads a request file.

use serde_json::Number;

use super::mode::parse_mode;
use super::recorder::Recorder;
use super::{auth, body, example, rows};
use crate::format::bru::grammar::METHODS;
use crate::format::bru::tree::{Block, Pair};
use crate::model::json::number_from;
use crate::model::{App, BodyMode, Field, Parsed, Request, RequestKind, RequestSpec, SavedMessage, Settings, Timeout};

/// Reads a request, or returns `None` for an item of type `app`.
pub fn request(blocks: &[Block]) -> Option<Parsed<Request>> {
    let mut recorder = Recorder::default();
    let mut request = Request::default();
    for block in blocks.iter().filter(|block| block.name == "meta") {
        meta(block, &mut request, &mut recorder)?;
    }
    let target = Target::of(blocks, request.kind);
    request.request.auth = auth::auth(blocks, target.pair("auth"), &mut recorder);
    request.request.body = body::body(blocks, &mut recorder);
    target.read(&mut request.request, &mut recorder);
    body::record_lines(blocks, &request.request.body.mode, &mut recorder);
    for block in blocks {
        recorder.check_text(block);
        read_block(block, &mut request, &mut recorder);
    }
    recorder.notes.sort_by_key(|note| note.line);
    Some(recorder.finish(request))
}

fn meta(block: &Block, request: &mut Request, recorder: &mut Recorder) -> Option<()> {
    recorder.check_keys(block, &["name", "type", "seq", "tags"]);
    if let Some(pair) = block.last("name") {
        request.name = pair.value.text();
    }
    if let Some(pair) = block.last("tags") {
        request.tags.extend(recorder.list(pair));
    }
    let text = |key| block.last(key).map(|pair| pair.value.text()).filter(|text| !text.is_empty());
    request.seq = text("seq").map_or_else(|| Some(Number::from(1)), |seq| number_from(&seq));
    request.kind = match text("type").as_deref() {
        None | Some("http") => RequestKind::Http,
        Some("graphql") => RequestKind::Graphql,
        Some("grpc") => RequestKind::Grpc,
        Some("ws") => RequestKind::WebSocket,
        Some("app") => return None,
        Some(other) => {
            let line = block.last("type").map_or(block.line, |pair| pair.line);
            recorder.unknown(line, other, "a type of request", &["http", "graphql", "grpc", "ws"]);
            RequestKind::Http
        }
    };
    Some(())
}

fn read_block(block: &Block, request: &mut Request, recorder: &mut Recorder) {
    let spec = &mut request.request;
    let is_grpc = request.kind == RequestKind::Grpc;
    let has_params = request.kind.is_http();
    match block.family() {
        "headers" | "metadata" if is_grpc == (block.name == "metadata") => {
            recorder.rows(block, &mut spec.headers, Field::Header, rows::entry);
        }
        "params" | "query" if has_params => {
            recorder.rows(block, &mut spec.params, Field::Param, |pair| rows::param(block.name, pair));
        }
        "headers" | "metadata" | "params" | "query" => {
            recorder.note(block.line, || format!("`{}` has no effect in this type of request", block.name));
        }
        "assert" => recorder.rows(block, &mut spec.assertions, Field::Assertion, rows::entry),
        "vars" => recorder.variables(block, &mut spec.vars),
        "script" | "tests" => recorder.script(block, &mut spec.script, &mut spec.tests),
        "docs" => spec.docs = block.text(),
        "settings" => settings(block, &mut request.settings, recorder),
        "app" => request.app = Some(app(block, recorder)),
        "example" => request.examples.push(example::example(block, request.kind, &spec.method, recorder)),
        _ => {}
    }
}

/// The blocks that hold a request's method and URL. They are merged, and the last occurrence of a key wins.
struct Target<'b, 'a> {
    blocks: &'b [Block<'a>],
    kind: RequestKind,
}

impl<'b, 'a> Target<'b, 'a> {
    fn of(blocks: &'b [Block<'a>], kind: RequestKind) -> Self {
        Self { blocks, kind }
    }

    fn own_blocks(&self) -> impl DoubleEndedIterator<Item = &'b Block<'a>> {
        let kind = self.kind;
        self.blocks.iter().filter(move |block| match kind {
            RequestKind::Grpc => block.name == "grpc",
            RequestKind::WebSocket => block.name == "ws",
            _ => block.name == "http" || METHODS.contains(&block.name),
        })
    }

    fn pair(&self, key: &str) -> Option<&'b Pair<'a>> {
        self.own_blocks().rev().find_map(|block| block.last(key))
    }

    fn text(&self, key: &str) -> Option<String> {
        self.pair(key).map(|pair| pair.value.text()).filter(|text| !text.is_empty())
    }

    fn read(&self, spec: &mut RequestSpec, recorder: &mut Recorder) {
        let http = Self::of(self.blocks, RequestKind::Http);
        if let Some(url) = self.pair("url").or_else(|| http.pair("url")) {
            spec.url = url.value.text();
            recorder.lines.record(Field::Url, url.line);
        }
        let keys: &[&str] = match self.kind {
            RequestKind::Grpc => &["url", "method", "body", "protoPath", "auth", "methodType"],
            RequestKind::WebSocket => &["url", "body", "auth", "methodType"],
            _ => &["url", "body", "auth", "method"],
        };
        for block in self.own_blocks() {
            recorder.check_keys(block, keys);
        }
        match self.kind {
            RequestKind::Grpc => self.read_grpc(spec, recorder),
            _ => spec.method = http.method().to_uppercase(),
        }
        let first_message =
            || vec![SavedMessage { name: "message 1".into(), content: "{}".into(), ..Default::default() }];
        let body = &mut spec.body;
        match (self.kind, &body.mode) {
            (RequestKind::Http | RequestKind::Graphql, _) => body.mode = self.body_mode(),
            (RequestKind::Grpc, BodyMode::None) => (body.mode, body.grpc) = (BodyMode::Grpc, first_message()),
            (RequestKind::WebSocket, BodyMode::None) => (body.mode, body.ws) = (BodyMode::Ws, first_message()),
            _ if !body.grpc.is_empty() && self.kind == RequestKind::Grpc => body.mode = BodyMode::Grpc,
            _ => body.mode = if body.ws.is_empty() { BodyMode::None } else { BodyMode::Ws },
        }
    }

    fn read_grpc(&self, spec: &mut RequestSpec, recorder: &mut Recorder) {
        spec.method = self.text("method").unwrap_or_default();
        spec.method_type = self.text("methodType");
        spec.proto_path = self.text("protoPath");
        if let Some(pair) = self.pair("protoPath") {
            recorder.lines.record(Field::ProtoPath, pair.line);
        }
    }

    fn method(&self) -> String {
        let named = |block: &Block| (block.name != "http").then(|| block.name.to_owned());
        let of = |block: &Block| block.last("method").map(|pair| pair.value.text()).or_else(|| named(block));
        self.own_blocks().rev().find_map(of).unwrap_or_default()
    }

    /// Returns the body mode. A legacy `body` block after the `body` key sets it to JSON.
    fn body_mode(&self) -> BodyMode {
        let bare = self.blocks.iter().rfind(|block| block.name == "body");
        if bare.is_some_and(|block| self.pair("body").is_none_or(|pair| pair.line < block.line)) {
            return BodyMode::Json;
        }
        self.text("body").map_or(BodyMode::None, |word| parse_mode(&word))
    }
}

fn settings(block: &Block, settings: &mut Settings, recorder: &mut Recorder) {
    const KEYS: [&str; 7] = [
        "encodeUrl",
        "timeout",
        "followRedirects",
        "maxRedirects",
        "forwardAuthorizationHeader",
        "keepAliveInterval",
        "omitHeaders",
    ];
    recorder.check_keys(block, &KEYS);
    for pair in block.pairs() {
        let text = pair.value.text();
        if let Some(wanted) = expected_type(&pair.key, &text) {
            recorder.note(pair.line, || {
                format!("`{}` takes {wanted}, so `{text:.40}` may not act as it is meant", pair.key)
            });
        }
        match &*pair.key {
            "encodeUrl" => settings.encode_url = Some(text == "true"),
            "followRedirects" => settings.follow_redirects = Some(text == "true"),
            "forwardAuthorizationHeader" => settings.forward_authorization_header = Some(text == "true"),
            "timeout" if text == "inherit" => settings.timeout = Some(Timeout::Inherit),
            "timeout" => settings.timeout = leading_digits(&text).map(Timeout::Millis),
            "maxRedirects" => settings.max_redirects = whole_number(&text),
            "keepAliveInterval" => settings.keep_alive_interval = whole_number(&text),
            "omitHeaders" => settings.omit_headers = recorder.list(pair),
            _ => {}
        }
    }
}

/// Describes what a setting expects if `text` is not that. Bruno silently reads `True` as false and `5s` as 5 ms.
fn expected_type(key: &str, text: &str) -> Option<&'static str> {
    match (key, text) {
        (_, "") | ("timeout", "inherit") => None,
        ("encodeUrl" | "followRedirects" | "forwardAuthorizationHeader", _) => {
            text.parse::<bool>().is_err().then_some("`true` or `false`")
        }
        ("timeout" | "keepAliveInterval", _) => {
            text.parse::<u64>().is_err().then_some("a whole number of milliseconds")
        }
        ("maxRedirects", _) => text.parse::<u64>().is_err().then_some("a whole number"),
        _ => None,
    }
}

fn leading_digits(text: &str) -> Option<u64> {
    text.trim_start_matches('+').split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

fn whole_number(text: &str) -> Option<u64> {
    if text.is_empty() {
        return None;
    }
    let number = number_from(text)?;
    number.as_u64().or_else(|| number.as_f64().filter(|number| *number >= 0.0).map(|number| number as u64))
}

fn app(block: &Block, recorder: &mut Recorder) -> App {
    recorder.check_keys(block, &["enabled", "code"]);
    let text = |key| block.last(key).map(|pair| pair.value.text());
    App { enabled: Some(text("enabled").as_deref() == Some("true")), code: text("code") }
}
