//! Reads the URL, headers and body of a Postman request. Saved examples have the same shape.

use std::collections::HashMap;

use indexmap::IndexSet;
use serde_json::Value;

use super::api::API;
use super::fields::{description, is_enabled};
use crate::import::lenient::{LenientJson, first_non_blank};
use crate::import::parts::{self, add_header_unless_set, non_blank, param, part};
use crate::import::warnings::Warnings;
use crate::model::{
    Body, BodyMode, Entry, Example, ExampleBody, ExampleRequest, ExampleResponse, GraphqlBody, MediaType, Param,
    ParamKind, Part, PartKind, PartValue, RequestSpec,
};

/// Reads a request, which Postman may also store as just a URL.
pub fn read(request: &Value, warnings: &mut Warnings) -> RequestSpec {
    let (url, params) = address(if request.is_string() { request } else { &request["url"] });
    if request["url"].list("query").iter().any(|given| is_enabled(given) && !has_name(given)) {
        warnings.add("a query param without a name is not sent");
    }
    let mut headers = headers(&request["header"]);
    let body = body(&request["body"], &mut headers, warnings);
    let method = first_non_blank([request.text("method"), "GET"]).to_uppercase();
    RequestSpec { method, url, params, headers, body, ..RequestSpec::default() }
}

pub fn example(saved: &Value, request: &Value) -> Example {
    let original = saved.get("originalRequest").filter(|original| !original.is_null()).unwrap_or(request);
    let RequestSpec { method, url, params, headers: sent, body, .. } = read(original, &mut Warnings::default());
    let received: Vec<_> = headers(&saved["header"]).into_iter().map(|row| Entry::new(row.name, row.value)).collect();
    let is_json = parts::header(&received, "content-type").is_some_and(|named| MediaType::parse(named).mentions_json());
    let kind = first_non_blank([saved.text("_postman_previewlanguage"), if is_json { "json" } else { "text" }]);
    let response = ExampleResponse {
        status: saved["code"].as_u64().or(Some(200)),
        status_text: non_blank(saved.text("status")),
        body: Some(ExampleBody { kind: kind.to_lowercase(), content: saved["body"].to_plain_text() }),
        headers: received,
    };
    let params = params.into_iter().map(|row| Param { description: None, ..row }).collect();
    let headers = sent.into_iter().map(|row| Entry { description: None, ..row }).collect();
    Example {
        name: parts::one_line(first_non_blank([saved.text("name"), "Example"])),
        request: ExampleRequest { method, url: Some(url), params, headers, body },
        response: Some(response),
        ..Example::default()
    }
}

fn row(given: &Value) -> Entry {
    let name = given.get("key").unwrap_or(&given["id"]).to_plain_text();
    let row = Entry::new(name, given["value"].to_plain_text());
    Entry { enabled: is_enabled(given), description: non_blank(description(given)), ..row }
}

fn named<'a>(owner: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    owner.list(key).iter().filter(|given| has_name(given))
}

fn has_name(given: &Value) -> bool {
    !row(given).name.trim().is_empty()
}

/// Reads a URL and its params. Postman sends the URL's separate parts; `raw` is only what its editor shows.
fn address(url: &Value) -> (String, Vec<Param>) {
    let raw = url.as_str().unwrap_or(url.text("raw")).trim();
    let mut text = if url["host"].is_null() { raw.to_owned() } else { assembled(url) };
    let mut params = Vec::new();
    if url["query"].is_array() {
        let mut pairs = Vec::new();
        for given in named(url, "query") {
            let mut row = row(given);
            row.value = row.value.replace('&', "%26").replace('#', "%23").replace('\n', "%0A");
            // A space at the end of the URL would be trimmed.
            if let Some(start) = row.value.strip_suffix(' ') {
                row.value = format!("{start}%20");
            }
            let pair = if given["value"].is_null() { row.name.clone() } else { format!("{}={}", row.name, row.value) };
            if row.enabled {
                pairs.push(pair);
            }
            params.push(param(row, ParamKind::Query));
        }
        text = parts::with_query(text.split(['?', '#']).next().unwrap_or_default(), &pairs.join("&"));
    } else {
        if !text.contains('?')
            && let Some((_, query)) = raw.split_once('?')
        {
            text = parts::with_query(&text, query);
        }
        params.extend(parts::query_of(&text));
    }
    let mut extensions = extensions_by_variable(&text);
    for variable in named(url, "variable").map(row) {
        let endings = extensions.remove(variable.name.as_str()).unwrap_or_default();
        params.extend(path_params(&variable, endings));
    }
    (text, params)
}

/// Maps the name in each segment such as `:id` or `:id.json` to the extensions that follow it.
fn extensions_by_variable(url: &str) -> HashMap<&str, IndexSet<&str>> {
    let mut extensions: HashMap<_, IndexSet<_>> = HashMap::new();
    for segment in url.split('?').next().unwrap_or_default().split('/').filter_map(|segment| segment.strip_prefix(':'))
    {
        let (name, extension) = segment.split_at(segment.find('.').unwrap_or(segment.len()));
        extensions.entry(name).or_default().insert(extension);
    }
    extensions
}

/// Bruno fills only whole segments, so for `/:id.json` the param is named `id.json` and its value gets the extension.
fn path_params(variable: &Entry, mut endings: IndexSet<&str>) -> Vec<Param> {
    if endings.is_empty() || variable.value.is_empty() {
        endings = IndexSet::from([""]);
    }
    // Bruno takes a value of only spaces for a missing one.
    let value =
        if variable.value.trim().is_empty() { variable.value.replace(' ', "%20") } else { variable.value.clone() };
    let with_ending = |ending: &str| {
        let (name, value) = (format!("{}{ending}", variable.name), format!("{value}{ending}"));
        param(Entry { name, value, enabled: true, ..variable.clone() }, ParamKind::Path)
    };
    endings.into_iter().map(with_ending).collect()
}

fn assembled(url: &Value) -> String {
    let joined = |key: &str, separator| match url[key].as_array() {
        Some(pieces) => pieces
            .iter()
            .map(|piece| piece.get("value").unwrap_or(piece).to_plain_text())
            .collect::<Vec<_>>()
            .join(separator),
        None => url.text(key).trim_start_matches('/').to_owned(),
    };
    let framed =
        |before: &str, text: String, after: &str| if text.is_empty() { text } else { [before, &text, after].concat() };
    let login = framed(
        "",
        url["auth"]["user"].to_plain_text(),
        &(framed(":", url["auth"]["password"].to_plain_text(), "") + "@"),
    );
    let path = if url.list("path").is_empty() {
        framed("/", joined("path", "/"), "")
    } else {
        format!("/{}", joined("path", "/"))
    };
    [
        framed("", url["protocol"].to_plain_text(), "://"),
        login,
        joined("host", "."),
        framed(":", url["port"].to_plain_text(), ""),
        path,
    ]
    .concat()
}

fn headers(given: &Value) -> Vec<Entry> {
    let lines = given.as_str().unwrap_or_default().lines().filter_map(|line| line.split_once(':'));
    let from_text = lines.map(|(name, value)| match name.trim().strip_prefix("//") {
        Some(name) => Entry { enabled: false, ..Entry::new(name.trim(), value.trim()) },
        None => Entry::new(name.trim(), value.trim()),
    });
    from_text.chain(given.as_array().into_iter().flatten().map(row)).filter(|row| !row.name.trim().is_empty()).collect()
}

fn body(given: &Value, headers: &mut Vec<Entry>, warnings: &mut Warnings) -> Body {
    let body = match given.text("mode") {
        "" => Body::default(),
        form @ ("urlencoded" | "formdata") if given.list(form).is_empty() => Body::default(),
        "raw" => raw(given, headers),
        "urlencoded" => parts::form_body(named(given, "urlencoded").map(row).collect()),
        "formdata" => parts::multipart_body(named(given, "formdata").map(|field| form_part(field, warnings)).collect()),
        "file" => match given["file"].text("src") {
            "" => parts::text_body("", given["file"].text("content").to_owned()),
            path => parts::file_body(path, parts::header(headers, "content-type").unwrap_or_default()),
        },
        "graphql" => {
            if !given["graphql"].text("operationName").is_empty() {
                warnings.add("a GraphQL body's `operationName` is not sent, so its query must have only one operation");
            }
            let (query, variables) =
                (given["graphql"]["query"].to_plain_text(), given["graphql"]["variables"].to_plain_text());
            Body { mode: BodyMode::Graphql, graphql: Some(GraphqlBody { query, variables }), ..Body::default() }
        }
        other => {
            warnings.add(format!("a body of the mode `{other}` is not carried over"));
            Body::default()
        }
    };
    if is_enabled(given) { body } else { Body::default() }
}

fn raw(given: &Value, headers: &mut Vec<Entry>) -> Body {
    let text = given["raw"].to_plain_text();
    if text.trim().is_empty() || !is_enabled(given) {
        return Body::default();
    }
    let language = given["options"]["raw"].text("language");
    let implied = API.raw_types.get(language).copied().unwrap_or("text/plain");
    if matches!(implied, "text/html" | "application/javascript") {
        add_header_unless_set(headers, "Content-Type", implied);
    }
    let media_type = parts::header(headers, "content-type").unwrap_or(implied);
    // Bruno removes comments in the mode `json`. Postman goes by the language, and by the header only if there is none.
    let goes_by_language = !language.is_empty() && parts::has_comments(&text);
    parts::text_body(if goes_by_language { implied } else { media_type }, text)
}

/// Disables each content type that Postman would replace with that of the form, and returns whether there was one.
pub fn disable_unfit_content_type(spec: &mut RequestSpec) -> bool {
    let fits: fn(&str) -> bool = match spec.body.mode {
        BodyMode::FormUrlEncoded => |given| given.starts_with(parts::FORM),
        BodyMode::MultipartForm => |given| {
            given == "multipart/form-data" || (given.starts_with("multipart/form-data;") && given.contains("boundary="))
        },
        _ => return false,
    };
    let mut has_unfit = false;
    for header in &mut spec.headers {
        if header.enabled && header.name.eq_ignore_ascii_case("content-type") && !fits(&header.value) {
            header.enabled = false;
            has_unfit = true;
        }
    }
    has_unfit
}

fn form_part(field: &Value, warnings: &mut Warnings) -> Part {
    if field["type"] != "file" {
        return part(row(field), PartKind::Text, field.text("contentType"));
    }
    let listed = field.list("src").iter().filter_map(Value::as_str);
    let paths: Vec<_> = listed.chain([field.text("src")]).filter_map(non_blank).collect();
    let part = part(row(field), PartKind::File, field.text("contentType"));
    if paths.is_empty() && part.enabled {
        warnings.add("a form's file field names no file, and is disabled");
    }
    Part { enabled: part.enabled && !paths.is_empty(), value: PartValue::Paths(paths), ..part }
}
