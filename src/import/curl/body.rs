//! Builds the body from a command's data, form and upload options.

use percent_encoding::utf8_percent_encode;
use url::form_urlencoded;

use super::files::Files;
use super::form;
use super::headers::Headers;
use super::options::Options;
use crate::import::parts::{self, FORM, body_mode, file_body, multipart_body};
use crate::import::warnings::Warnings;
use crate::model::{Body, BodyMode, Entry, UNRESERVED};
use crate::variables::placeholders;

pub fn build(
    upload: Option<&str>,
    options: &Options,
    headers: &mut Headers,
    files: Files,
    warnings: &mut Warnings,
) -> Body {
    let has_data = !options.has("get") && data_options(options).next().is_some();
    let fields = form::fields(options, files, warnings);
    if [has_data, upload.is_some(), !fields.is_empty()].into_iter().filter(|is_given| *is_given).count() > 1 {
        warnings.add("curl refuses `-F`, `-T` and `-d` together, and only the first of those three is carried over");
    }
    if !fields.is_empty() {
        if headers.get("content-type").is_some_and(|given| body_mode(given) != BodyMode::MultipartForm) {
            headers.remove("content-type");
            warnings
                .add("a form is sent as `multipart/form-data`, and curl sends it under the command's own content type");
        }
        return multipart_body(fields);
    }
    if let Some(path) = upload {
        if headers.get("content-type").is_none() {
            headers.remove("content-type");
        }
        return file_body(path, headers.get("content-type").unwrap_or_default());
    }
    if !has_data {
        return Body::default();
    }
    let default_type = if headers.is_removed("content-type") { "" } else { FORM };
    let media_type = headers.get("content-type").unwrap_or(default_type).to_owned();
    if let Some(path) = whole_file(options, files, warnings) {
        return file_body(path, &media_type);
    }
    text_body(joined_data(options, files, warnings).unwrap_or_default(), &media_type, headers)
}

fn data_options(options: &Options) -> impl Iterator<Item = (&str, &str)> {
    options.iter().filter(|(name, _)| name.starts_with("data") || *name == "json")
}

fn data_file<'a>(option: &str, value: &'a str) -> Option<&'a str> {
    match option {
        "data" | "data-ascii" | "data-binary" | "json" => value.strip_prefix('@'),
        _ => None,
    }
}

fn drops_line_ends(option: &str) -> bool {
    matches!(option, "data" | "data-ascii")
}

/// Returns the path of the file that is the whole body, if the request can send that file as it is.
fn whole_file<'a>(options: &'a Options, files: Files, warnings: &mut Warnings) -> Option<&'a str> {
    let [(option, value)] = data_options(options).collect::<Vec<_>>()[..] else { return None };
    let path = data_file(option, value).filter(|path| *path != "-")?;
    if drops_line_ends(option) {
        match files.read(path) {
            Ok(text) if text.contains(['\r', '\n']) => return None,
            Ok(_) => {}
            Err(_) => warnings.add_for(path, "a file is sent with its line ends, and curl's `-d` leaves them out"),
        }
    }
    Some(path)
}

/// Joins the data options as curl does, or returns `None` if there are none.
pub fn joined_data(options: &Options, files: Files, warnings: &mut Warnings) -> Option<String> {
    let mut joined: Option<String> = None;
    for (option, value) in data_options(options) {
        let piece = match data_file(option, value) {
            None if option == "data-urlencode" => urlencoded(value, files, warnings),
            None => Some(value.to_owned()),
            Some(path) if drops_line_ends(option) => {
                files.copy(path, warnings).map(|text| text.replace(['\r', '\n'], ""))
            }
            Some(path) => files.copy(path, warnings),
        };
        match (&mut joined, piece) {
            (Some(text), Some(piece)) => text.extend([if option == "json" { "" } else { "&" }, &piece]),
            (None, piece) => joined = piece,
            (Some(_), None) => {}
        }
    }
    joined
}

/// Escapes a `--data-urlencode` value, which is `content`, `=content`, `name=content`, `@file` or `name@file`.
pub fn urlencoded(field: &str, files: Files, warnings: &mut Warnings) -> Option<String> {
    let (name, content) = match (field.split_once('='), field.split_once('@')) {
        (Some((name, content)), _) => (name, content.to_owned()),
        (None, Some((name, path))) => (name, files.copy(path, warnings)?),
        (None, None) => ("", field.to_owned()),
    };
    let escaped = |text| utf8_percent_encode(text, UNRESERVED).to_string().replace("%20", "+");
    let mut output = if name.is_empty() { String::new() } else { format!("{name}=") };
    let mut rest = 0;
    for placeholder in placeholders(&content) {
        output.extend([&escaped(&content[rest..placeholder.span.start]), &content[placeholder.span.clone()]]);
        rest = placeholder.span.end;
    }
    Some(output + &escaped(&content[rest..]))
}

/// Saves the text in the mode that suits its type, unless Bruno would send other bytes from that mode.
fn text_body(text: String, media_type: &str, headers: &mut Headers) -> Body {
    let mode = body_mode(media_type);
    if mode == BodyMode::FormUrlEncoded
        && let Some(fields) = form_fields(&text)
    {
        return parts::form_body(fields);
    }
    if let Some(fields) = form::raw_parts(&text, media_type) {
        headers.remove("content-type");
        return multipart_body(fields);
    }
    headers.add_default("Content-Type", media_type);
    let is_changed =
        text.trim() != text || text.contains('\r') || (mode == BodyMode::Json && parts::has_comments(&text));
    parts::text_body(if is_changed { "text/plain" } else { media_type }, text)
}

/// Splits form data into fields. Returns `None` if encoding the fields again would not give the same text.
fn form_fields(text: &str) -> Option<Vec<Entry>> {
    let fields: Vec<_> = form_urlencoded::parse(text.as_bytes()).map(|(name, value)| Entry::new(name, value)).collect();
    let mut encoded = form_urlencoded::Serializer::new(String::new());
    encoded.extend_pairs(fields.iter().map(|field| (&field.name, &field.value)));
    let is_same = encoded.finish().replace("%7B%7B", "{{").replace("%7D%7D", "}}") == text;
    let is_plain = |text: &str| text.trim() == text && !text.contains(['\r', '\n']);
    let can_be_saved = |field: &Entry| !field.name.is_empty() && is_plain(&field.name) && is_plain(&field.value);
    (is_same && !fields.is_empty() && fields.iter().all(can_be_saved)).then_some(fields)
}
