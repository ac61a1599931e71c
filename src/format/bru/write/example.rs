//! An `example` block: text that holds blocks of its own, two levels deep.

use super::{Writer, body, given, rows, spell, unless_empty, word};
use crate::format::bru::outline::{Draft, DraftContent, Item, MARGIN, Section};
use crate::format::bru::text::indent;
use crate::model::{Example, ExampleRequest, ExampleResponse, ParamKind};

pub fn example(writer: &mut Writer, example: &Example) -> DraftContent {
    let heading = given([
        ("name", unless_empty(&example.name, spell::line)),
        // Its lines are two spaces less deep than those of other fenced values.
        ("description", unless_empty(example.description.as_deref().unwrap_or_default(), spell::value)),
    ]);
    let heading: String = heading.iter().map(|item| item.print("").replace("\n  ", "\n")).collect();
    let (request, response) = (request(writer, &example.request), response(example.response.as_ref()));
    DraftContent::Text(indent(&format!("{heading}\nrequest: {{\n{request}}}\n\nresponse: {{\n{response}}}"), MARGIN))
}

fn request(writer: &mut Writer, request: &ExampleRequest) -> String {
    let lines =
        [("url", url(writer, request)), ("method", spell::line(&request.method)), ("mode", word(&request.body.mode))];
    let lines: String = lines.map(|(key, value)| Item::new(key, value).print(MARGIN)).concat();
    let params = |name, kind| Section::rows(name, rows::params(&request.params, kind, spell::quotable_key).collect());
    // Here Bruno moves disabled entries only in a form.
    let mut in_order = Writer::for_edit();
    let mut sections = vec![
        params("params:query", ParamKind::Query),
        params("params:path", ParamKind::Path),
        in_order.entries("headers", &request.headers, spell::quotable_key),
    ];
    sections.extend(body::texts(&request.body));
    sections.extend(body::graphql(&request.body));
    sections.push(body::form(&mut Writer::for_new_file(), &request.body));
    sections.extend(body::uploads(&mut in_order, &request.body));
    lines + &nested(sections)
}

/// Where an example has a request with no URL at all, Bruno writes JavaScript's word for that.
fn url(writer: &mut Writer, request: &ExampleRequest) -> String {
    if writer.is_new && request.url.is_none() && *request != ExampleRequest::default() {
        writer.warnings.push("an example's request has no `url`, which Bruno saves as the word `undefined`".into());
        return "undefined".into();
    }
    spell::line(request.url.as_deref().unwrap_or_default())
}

/// Bruno cannot read an example whose response is empty, so it gets the status that reading supplies.
fn response(response: Option<&ExampleResponse>) -> String {
    let plain = ExampleResponse { status: Some(200), status_text: Some("OK".to_owned()), ..Default::default() };
    let response = response.filter(|response| **response != ExampleResponse::default()).unwrap_or(&plain);
    let headers = response.headers.iter();
    let headers = headers.map(|header| Item::new(spell::quotable_key(&header.name), spell::value(&header.value)));
    let status = given([
        ("code", response.status.map(|code| code.to_string())),
        ("text", response.status_text.as_deref().map(spell::line)),
    ]);
    let body = response.body.as_ref().map(|body| {
        given([("type", unless_empty(&body.kind, spell::line)), ("content", Some(spell::fenced(&body.content)))])
    });
    let text = nested([
        Section::rows("headers", headers.collect()),
        Section::fields("status", status),
        Section::fields("body", body.unwrap_or_default()),
    ]);
    // Bruno leaves the line of an empty content with no indentation.
    text.replace("'''\n    \n    '''", "'''\n\n    '''")
}

fn nested(sections: impl IntoIterator<Item = Section>) -> String {
    let blocks = sections.into_iter().flat_map(|section| section.drafts).map(|Draft { name, mut content }| {
        if let DraftContent::Rows(items) = &mut content {
            items.iter_mut().for_each(|item| item.annotations.clear());
        }
        indent(&Draft { name: format!("{name}:"), content }.print(MARGIN), MARGIN) + "\n"
    });
    blocks.collect::<Vec<_>>().join("\n")
}
