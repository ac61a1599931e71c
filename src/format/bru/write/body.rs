//! The body blocks of a request or of an example.

use super::{Writer, given, rows, spell, unless_empty};
use crate::format::bru::outline::{DraftContent, Section};
use crate::model::{Body, SavedMessage};

pub fn texts(body: &Body) -> [Section; 4] {
    let text = |name, text: &Option<String>| Section::text(name, text.as_deref().unwrap_or_default());
    [
        text("body:json", &body.json).also_called(&["body"]),
        text("body:text", &body.text),
        text("body:xml", &body.xml),
        text("body:sparql", &body.sparql),
    ]
}

pub fn graphql(body: &Body) -> [Section; 2] {
    let (query, variables) = body.graphql.as_ref().map_or(("", ""), |graphql| (&graphql.query, &graphql.variables));
    [Section::text("body:graphql", query), Section::text("body:graphql:vars", variables)]
}

pub fn form(writer: &mut Writer, body: &Body) -> Section {
    writer.entries("body:form-urlencoded", &body.form_url_encoded, spell::quotable_key)
}

pub fn uploads(writer: &mut Writer, body: &Body) -> [Section; 2] {
    [
        writer.table("body:multipart-form", body.multipart_form.iter().map(rows::part)),
        writer.table("body:file", body.file.iter().map(rows::file)),
    ]
}

pub fn messages(body: &Body) -> [Section; 2] {
    [
        Section::of("body:grpc", body.grpc.iter().map(grpc_message)),
        Section::of("body:ws", body.ws.iter().map(ws_message)),
    ]
}

fn grpc_message(message: &SavedMessage) -> DraftContent {
    let content = if message.content.is_empty() { "{}" } else { &message.content };
    DraftContent::Fields(given([
        ("name", Some(spell::value(&message.name))),
        ("content", Some(spell::fenced(content))),
    ]))
}

fn ws_message(message: &SavedMessage) -> DraftContent {
    DraftContent::Fields(given([
        ("name", Some(spell::value(&message.name))),
        ("type", unless_empty(message.kind.as_deref().unwrap_or_default(), spell::value)),
        ("selected", message.selected.then(|| "true".to_owned())),
        ("content", Some(spell::fenced(&message.content))),
    ]))
}
