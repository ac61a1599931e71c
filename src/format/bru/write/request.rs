//! Writes a request file.

use super::fields::{list, present_pairs, unless_empty, word};
use super::writer::Writer;
use super::{auth, body, encode, example, rows};
use crate::format::bru::grammar::METHODS;
use crate::format::bru::outline::{Outline, OutlineBlock, OutlineContent, Section};
use crate::model::{App, AuthMode, BodyMode, ParamKind, Request, RequestKind, RequestSpec, Settings, Timeout};

pub fn request(writer: &mut Writer, request: &Request) -> Outline {
    let spec = &request.request;
    let has_params = request.kind.is_http();
    let params = if has_params { &spec.params[..] } else { &[] };
    let has_http = has_params && !(writer.is_new && has_empty_method_block(spec));
    let (headers, metadata) = match request.kind {
        RequestKind::Grpc => (&[][..], &spec.headers[..]),
        _ => (&spec.headers[..], &[][..]),
    };
    let mut outline = vec![
        meta(request),
        Section { names: [METHODS, &["http"]].concat(), blocks: has_http.then(|| http(spec)).into_iter().collect() },
        Section::of("grpc", (request.kind == RequestKind::Grpc).then(|| grpc(spec))),
        Section::of("ws", (request.kind == RequestKind::WebSocket).then(|| ws(spec))),
        writer
            .table("params:query", rows::params(params, ParamKind::Query, encode::quotable_key))
            .with_aliases(&["query"]),
        Section::rows("params:path", rows::params(params, ParamKind::Path, encode::bare_key).collect()),
        writer.entries("headers", headers, encode::quotable_key),
        writer.entries("metadata", metadata, encode::bare_key),
    ];
    outline.extend(auth::schemes(writer, &spec.auth, auth::LAST_IN_REQUEST));
    outline.extend(body::texts(&spec.body));
    outline.push(body::form(writer, &spec.body));
    outline.extend(body::uploads(writer, &spec.body));
    outline.extend(body::graphql(&spec.body));
    outline.extend(body::messages(&spec.body));
    outline.extend(writer.variables(&spec.vars));
    outline.extend([
        writer.entries("assert", &spec.assertions, encode::assertion_key),
        Section::text("script:pre-request", &spec.script.req),
        Section::text("script:post-response", &spec.script.res),
        Section::text("script:grpc:before-call-start", &spec.script.before_call_start),
        Section::text("script:grpc:before-message-send", &spec.script.before_message_send),
        Section::text("script:grpc:after-message-receive", &spec.script.after_message_receive),
        Section::text("script:grpc:after-call-end", &spec.script.after_call_end),
        Section::text("tests", &spec.tests),
        app(request.app.as_ref().unwrap_or(&App::default())),
        settings(&request.settings),
        Section::text("docs", &spec.docs),
        Section::of("example", request.examples.iter().map(|one| example::example(writer, one))),
    ]);
    outline
}

fn meta(request: &Request) -> Section {
    let kind = match request.kind {
        RequestKind::Http => "http",
        RequestKind::Graphql => "graphql",
        RequestKind::Grpc => "grpc",
        RequestKind::WebSocket => "ws",
    };
    let pairs = present_pairs([
        ("name", Some(encode::line(&request.name))),
        ("type", Some(kind.to_owned())),
        ("seq", request.seq.as_ref().map(ToString::to_string)),
        ("tags", list(&request.tags)),
    ]);
    Section::fields("meta", pairs)
}

/// Returns whether the method block would hold nothing, in which case Bruno leaves it out.
fn has_empty_method_block(spec: &RequestSpec) -> bool {
    spec.method.is_empty()
        && spec.url.is_empty()
        && spec.body.mode == BodyMode::None
        && spec.auth.mode == AuthMode::None
}

fn http(spec: &RequestSpec) -> OutlineBlock {
    let method = if spec.method.is_empty() { "get".to_owned() } else { spec.method.to_lowercase() };
    let is_standard = METHODS.contains(&method.as_str());
    let pairs = present_pairs([
        ("method", (!is_standard).then(|| encode::line(&method))),
        ("url", Some(encode::url(&spec.url))),
        ("body", Some(word(&spec.body.mode))),
        ("auth", Some(word(&spec.auth.mode))),
    ]);
    OutlineBlock { name: if is_standard { method } else { "http".to_owned() }, content: OutlineContent::Fields(pairs) }
}

fn grpc(spec: &RequestSpec) -> OutlineContent {
    let optional = |field: &Option<String>| unless_empty(field.as_deref()?, encode::line);
    OutlineContent::Fields(present_pairs([
        ("url", Some(encode::line(&spec.url))),
        ("method", unless_empty(&spec.method, encode::line)),
        ("body", Some(word(&BodyMode::Grpc))),
        ("protoPath", optional(&spec.proto_path)),
        ("auth", Some(word(&spec.auth.mode))),
        ("methodType", optional(&spec.method_type)),
    ]))
}

fn ws(spec: &RequestSpec) -> OutlineContent {
    OutlineContent::Fields(present_pairs([
        ("url", Some(encode::line(&spec.url))),
        ("body", Some(word(&BodyMode::Ws))),
        ("auth", Some(word(&spec.auth.mode))),
    ]))
}

fn app(app: &App) -> Section {
    let pairs = present_pairs([
        ("enabled", (app.enabled == Some(true)).then(|| "true".to_owned())),
        ("code", unless_empty(app.code.as_deref().unwrap_or_default(), encode::fenced)),
    ]);
    Section::fields("app", pairs)
}

fn settings(settings: &Settings) -> Section {
    let timeout = settings.timeout.map(|timeout| match timeout {
        Timeout::Inherit => "inherit".to_owned(),
        Timeout::Millis(millis) => millis.to_string(),
    });
    let pairs = present_pairs([
        ("encodeUrl", settings.encode_url.map(|on| on.to_string())),
        ("timeout", timeout),
        ("followRedirects", settings.follow_redirects.map(|on| on.to_string())),
        ("maxRedirects", settings.max_redirects.map(|most| most.to_string())),
        ("forwardAuthorizationHeader", settings.forward_authorization_header.map(|on| on.to_string())),
        ("keepAliveInterval", settings.keep_alive_interval.map(|millis| millis.to_string())),
        ("omitHeaders", list(&settings.omit_headers)),
    ]);
    Section::fields("settings", pairs)
}
