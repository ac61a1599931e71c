//! Notes the placeholders in a response, so that a server cannot ask for a variable with one.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::HashSet;
use std::ops::Deref;

use percent_encoding::percent_decode_str;

use super::off_the_runtime;
use crate::model::{Direction, Headers, Message, Response, Sent, json};
use crate::net::CookieJar;
use crate::variables::{Layers, placeholders};

/// A placeholder that the request held too is only its echo.
pub fn distrust(layers: &Layers, jar: &CookieJar, response: &Response, body: &str, sent: Option<&Sent>) {
    let echoed = LazyCell::new(|| sent_placeholders(response, sent));
    let mut note = noting(layers, &echoed);
    off_the_runtime(body.len(), || each_placeholder(body, &mut note));
    messages(response, Direction::Received).for_each(|data| each_placeholder(&data, &mut note));

    let headers = response.headers.iter().chain(response.stream.iter().flat_map(|stream| &stream.trailers).flatten());
    let hops = response.redirects.iter().map(|hop| &hop.location);
    let status_message = response.stream.iter().flat_map(|stream| &stream.status_message);
    // Of a redirect's headers, only its cookies remain.
    let cookies = if response.redirects.is_empty() { Vec::new() } else { jar.pairs() };
    let texts = headers.map(|(_, value)| value).chain(hops).chain(status_message).chain(&cookies);
    texts.chain([&response.status_text]).for_each(|text| each_placeholder(text, &mut note));
}

/// The same for one message of a call that is still under way, before a hook sees it.
pub fn distrust_message(layers: &Layers, message: &Message, transcript: &[Message], metadata: &Headers) {
    let echoed = LazyCell::new(|| {
        let mut names = HashSet::new();
        for sent in transcript.iter().take_while(|earlier| earlier.direction == Direction::Sent) {
            each_placeholder(&json::to_text(&sent.data), &mut |name: &str| _ = names.insert(name.to_owned()));
        }
        names
    });
    let mut note = noting(layers, &echoed);
    each_placeholder(&json::to_text(&message.data), &mut note);
    metadata.iter().for_each(|(_, value)| each_placeholder(value, &mut note));
}

fn noting(layers: &Layers, echoed: &impl Deref<Target = HashSet<String>>) -> impl FnMut(&str) {
    |name| {
        if !echoed.contains(name) {
            layers.memory().distrust(name);
        }
    }
}

fn sent_placeholders(response: &Response, sent: Option<&Sent>) -> HashSet<String> {
    let mut names = HashSet::new();
    let mut note = |name: &str| _ = names.insert(name.to_owned());
    messages(response, Direction::Sent).for_each(|data| each_placeholder(&data, &mut note));
    if let Some(sent) = sent {
        each_placeholder(&sent.url, &mut note);
        each_placeholder(&String::from_utf8_lossy(sent.body.as_deref().unwrap_or_default()), &mut note);
        sent.headers.iter().for_each(|(_, value)| each_placeholder(value, &mut note));
    }
    names
}

fn messages(response: &Response, direction: Direction) -> impl Iterator<Item = Cow<'_, str>> {
    let all = response.stream.iter().flat_map(|stream| &stream.messages);
    all.filter(move |message| message.direction == direction).map(|message| json::to_text(&message.data))
}

/// In the text as it is, and under the escapes of URLs and of JSON, which can hide one.
fn each_placeholder(text: &str, note: &mut impl FnMut(&str)) {
    let mut look_at = |text: &str| placeholders(text).for_each(|found| note(found.name));
    look_at(text);
    let has_braces = text.contains("{{");
    if text.contains("%7") || (has_braces && text.contains('%')) {
        look_at(&percent_decode_str(text).decode_utf8_lossy());
    }
    if text.contains("\\u007") || (has_braces && text.contains('\\')) {
        look_at(&without_json_escapes(text));
    }
}

/// Not by parsing: a server could write what JavaScript's parser takes and ours does not.
fn without_json_escapes(text: &str) -> String {
    let mut pieces = text.split('\\');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let code = piece.strip_prefix('u').and_then(|digits| u32::from_str_radix(digits.get(..4)?, 16).ok());
        plain.extend(code.and_then(char::from_u32));
        plain.push_str(if code.is_some() { &piece["u0000".len()..] } else { piece });
    }
    plain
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
            &CookieJar::default(),
            &response,
            r#"["\ud800", "{{plain}}", "\u007b\u007bescaped}}", "{{a {{inner}}", "{{echo}}"]"#,
            Some(&sent),
        );
        let is_foreign =
            ["plain", "escaped", "inner", "header", "echo", "other"].map(|name| layers.memory().is_foreign(name));
        assert_eq!(is_foreign, [true, true, true, true, false, false]);
    }

    #[test]
    fn a_message_is_distrusted_as_it_arrives() {
        let message = |direction, text: &str| Message {
            direction,
            at_ms: 0.0,
            data: text.into(),
            encoding: None,
            event: None,
            id: None,
        };
        let (layers, sent) = (Layers::default(), [message(Direction::Sent, "{{echo}}")]);
        distrust_message(&layers, &message(Direction::Received, "{{asked}} {{echo}}"), &sent, &Headers::new());
        assert_eq!(["asked", "echo"].map(|name| layers.memory().is_foreign(name)), [true, false]);
    }
}
