//! Maps a request's `settings`.

use serde_json::{Value, json};

use super::document::{Change, Purpose, list, only_if, section, text};
use super::reader::{Fields, Slot};
use crate::model::RequestKind::{Grpc, Http, WebSocket};
use crate::model::{RequestKind, Settings, Timeout, TlsSettings};

/// Reads the settings. An omitted key stays absent, except `encodeUrl`, which Bruno turns on if the block exists.
pub fn read(slot: Slot, kind: RequestKind) -> Settings {
    let is_http = kind.is_http();
    let settings = slot.fields();
    let flag = |key| flag(settings.get_if(is_http, key));
    let omit_headers = settings.get_if(kind == Http, "omitHeaders").items().map(|name| name.string().trim().to_owned());
    Settings {
        encode_url: flag("encodeUrl").or((is_http && slot.is_map()).then_some(true)),
        timeout: match settings.get_if(kind != Grpc, "timeout") {
            timeout if is_http && timeout.string() == "inherit" => Some(Timeout::Inherit),
            timeout => timeout.count().map(Timeout::Millis),
        },
        follow_redirects: flag("followRedirects"),
        max_redirects: settings.get_if(is_http, "maxRedirects").count(),
        forward_authorization_header: flag("forwardAuthorizationHeader"),
        keep_alive_interval: settings.get_if(kind == WebSocket, "keepAliveInterval").count(),
        omit_headers: omit_headers.filter(|name| !name.is_empty()).collect(),
        proxy: settings.get("proxy").non_empty(),
        tls: settings.get("tls").map(read_tls),
    }
}

/// Reads a flag. In the settings, Bruno also accepts `true` and `false` in quotes.
fn flag(slot: Slot) -> Option<bool> {
    slot.string().parse().ok().or_else(|| slot.flag())
}

fn read_tls(tls: &Fields) -> TlsSettings {
    TlsSettings {
        reject_unauthorized: flag(tls.get("rejectUnauthorized")),
        ca: tls.get("ca").non_empty(),
        cert: tls.get("cert").non_empty(),
        key: tls.get("key").non_empty(),
    }
}

pub fn write(given: &Settings, kind: RequestKind, purpose: Purpose) -> Value {
    let is_http = kind.is_http();
    let settings = if purpose == Purpose::Create { &with_defaults(given) } else { given };
    let has_timeout = is_http || (kind == WebSocket && settings.timeout != Some(Timeout::Inherit));
    let mut block = section(json!({
        "encodeUrl": only_if(is_http, settings.encode_url),
        "timeout": only_if(has_timeout, json!(settings.timeout)),
        "followRedirects": only_if(is_http, settings.follow_redirects),
        "maxRedirects": only_if(is_http, settings.max_redirects),
        "forwardAuthorizationHeader": only_if(is_http, settings.forward_authorization_header),
        "keepAliveInterval": only_if(kind == WebSocket, settings.keep_alive_interval),
        "omitHeaders": only_if(kind == Http, list(settings.omit_headers.iter().map(|name| name.trim()))),
        "proxy": text(&settings.proxy),
        "tls": section(json!(settings.tls)),
    }));
    if is_http && block.is_object() {
        // `encodeUrl` is always written, because a block without it would turn it on.
        block["encodeUrl"] = settings.encode_url.unwrap_or(false).into();
    }
    block
}

/// Keeps `encodeUrl: false` in a block that remains only because of its unknown keys.
pub fn adapt_to_file(change: Change) {
    let is_unknown = |key: &str| change.old.get(key).is_none();
    let stays = change.file.entries().iter().filter_map(|entry| entry.key()).any(is_unknown);
    if stays && change.new.is_null() && change.old["encodeUrl"].is_boolean() {
        *change.new = json!({ "encodeUrl": false });
    }
}

/// Adds the defaults that Bruno saves, except that credentials follow a redirect only if the definition says so.
fn with_defaults(settings: &Settings) -> Settings {
    Settings {
        encode_url: settings.encode_url.or(Some(true)),
        timeout: settings.timeout.or(Some(Timeout::Millis(0))),
        follow_redirects: settings.follow_redirects.or(Some(true)),
        max_redirects: settings.max_redirects.or(Some(5)),
        forward_authorization_header: settings.forward_authorization_header.or(Some(false)),
        keep_alive_interval: settings.keep_alive_interval.or(Some(0)),
        ..settings.clone()
    }
}
