//! A request's `settings`.

use super::reader::{Fields, Slot};
use crate::model::RequestKind::{Graphql, Grpc, Http, WebSocket};
use crate::model::{Field, RequestKind, Settings, Timeout, TlsSettings};

/// A key that is left out stays absent, but for `encodeUrl`: a block turns it on, and without one it is off.
pub fn read(slot: Slot, kind: RequestKind) -> Settings {
    let is_http = matches!(kind, Http | Graphql);
    let settings = slot.fields();
    let flag = |key| flag(settings.get_if(is_http, key));
    settings.get_if(is_http, "forwardAuthorizationHeader").mark(Field::ForwardAuthorization);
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
        proxy: settings.get("proxy").filled(),
        tls: settings.get("tls").map(read_tls),
    }
}

/// Here Bruno also takes `true` and `false` in quotes.
fn flag(slot: Slot) -> Option<bool> {
    slot.string().parse().ok().or_else(|| slot.flag())
}

fn read_tls(tls: &Fields) -> TlsSettings {
    TlsSettings {
        reject_unauthorized: flag(tls.get("rejectUnauthorized")),
        ca: tls.get("ca").filled(),
        cert: tls.get("cert").filled(),
        key: tls.get("key").filled(),
    }
}
