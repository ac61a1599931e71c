//! Notes the placeholders in a response, so that a server cannot ask for a variable with one.

use std::collections::HashSet;

use percent_encoding::percent_decode_str;

use super::off_the_runtime;
use crate::model::{Direction, Response, Sent, json, json_text};
use crate::variables::{Layers, placeholders};

/// Far more than a [`crate::variables::Memory`] keeps before it distrusts every placeholder.
const MOST_NAMES: usize = 200_000;

/// A placeholder that the request held too is only its echo.
pub fn distrust(layers: &Layers, response: &Response, body: &str, sent: Option<&Sent>) {
    let mut received = HashSet::new();
    off_the_runtime(body.len(), || collect(body, &mut received));
    let hops = response.redirects.iter().map(|hop| &hop.location);
    let headers = response.headers.iter().chain(response.stream.iter().flat_map(|stream| &stream.trailers).flatten());
    let status_message = response.stream.iter().flat_map(|stream| &stream.status_message);
    for text in headers.map(|(_, value)| value).chain(hops).chain(status_message).chain([&response.status_text]) {
        collect(&percent_decode_str(text).decode_utf8_lossy(), &mut received);
    }
    let messages = |direction| {
        let all = response.stream.iter().flat_map(|stream| &stream.messages);
        all.filter(move |message| message.direction == direction).map(|message| json::to_text(&message.data))
    };
    messages(Direction::Received).for_each(|data| collect(&data, &mut received));
    if received.is_empty() {
        return;
    }

    let mut echoed = HashSet::new();
    messages(Direction::Sent).for_each(|data| collect(&data, &mut echoed));
    if let Some(sent) = sent {
        collect(&percent_decode_str(&sent.url).decode_utf8_lossy(), &mut echoed);
        collect(&String::from_utf8_lossy(sent.body.as_deref().unwrap_or_default()), &mut echoed);
        sent.headers.iter().for_each(|(_, value)| collect(value, &mut echoed));
    }
    let mut memory = layers.memory();
    // Names past the limit were missed, so none may be let off.
    echoed.retain(|_| received.len() < MOST_NAMES);
    received.difference(&echoed).for_each(|name| memory.distrust(name));
}

/// Looks at the text, and at the strings that it holds as JSON, where escapes can hide a placeholder.
fn collect(text: &str, names: &mut HashSet<String>) {
    let mut note = |text: &str| {
        for found in placeholders(text) {
            if names.len() < MOST_NAMES {
                names.insert(found.name.to_owned());
            }
        }
    };
    note(text);
    if text.contains("\\u007") || (text.contains("{{") && text.contains('\\')) {
        let escaped = json_text::strings(text).filter(|quoted| quoted.contains('\\'));
        escaped.filter_map(|quoted| serde_json::from_str::<String>(quoted).ok()).for_each(|inner| note(&inner));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_count_wherever_they_hide_unless_they_are_an_echo() {
        let layers = Layers::default();
        let response =
            Response { headers: vec![("location".into(), "/%7B%7Bheader%7D%7D".into())], ..Response::default() };
        let sent = Sent { url: "http://h/%7B%7Becho%7D%7D".into(), ..Sent::default() };
        distrust(
            &layers,
            &response,
            r#"["{{plain}}", "\u007b\u007bescaped}}", "{{a {{inner}}", "{{echo}}"]"#,
            Some(&sent),
        );
        let is_foreign =
            ["plain", "escaped", "inner", "header", "echo", "other"].map(|name| layers.memory().is_foreign(name));
        assert_eq!(is_foreign, [true, true, true, true, false, false]);
    }
}
