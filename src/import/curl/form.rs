//! Reads the fields of a multipart form.

use super::files::Files;
use super::options::Options;
use crate::import::parts::part;
use crate::import::warnings::Warnings;
use crate::model::{Entry, MediaType, Part, PartKind};

/// curl guesses a file's type only for these extensions. Bruno knows many more, so the type is always saved.
const TYPES: [(&str, &str); 10] = [
    ("gif", "image/gif"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("png", "image/png"),
    ("svg", "image/svg+xml"),
    ("txt", "text/plain"),
    ("htm", "text/html"),
    ("html", "text/html"),
    ("pdf", "application/pdf"),
    ("xml", "application/xml"),
];

pub fn fields(options: &Options, files: Files, warnings: &mut Warnings) -> Vec<Part> {
    let mut fields = Vec::new();
    for (option, field) in options.iter() {
        let (name, value) = field.split_once('=').unwrap_or((field, ""));
        match option {
            "form" => fields.extend(read_field(name, value, files, warnings)),
            "form-string" => fields.push(part(Entry::new(name, value), PartKind::Text, "")),
            _ => {}
        }
    }
    fields
}

/// Reads `text`, `@file` or `<file`, each of which may be followed by attributes such as `;type=…`.
fn read_field(name: &str, value: &str, files: Files, warnings: &mut Warnings) -> Option<Part> {
    let (word, attributes) = split_word(value.strip_prefix(['@', '<']).unwrap_or(value));
    let media_type = media_type(attributes, warnings);
    if value.starts_with('@') {
        if word.contains(',') {
            warnings.add("several files in one `-F` are taken for one path; give each its own field");
        }
        let media_type = media_type.as_deref().unwrap_or(guessed_type(&word));
        return Some(part(Entry::new(name, &word), PartKind::File, media_type));
    }
    let text = if value.starts_with('<') { files.copy(&word, warnings)? } else { word };
    Some(part(Entry::new(name, text), PartKind::Text, &media_type.unwrap_or_default()))
}

/// Splits off the first word, which ends at its closing quote or, if it has none, at a semicolon.
fn split_word(text: &str) -> (String, &str) {
    let text = text.trim_start();
    if let Some(quoted) = text.strip_prefix('"') {
        let (mut word, mut characters) = (String::new(), quoted.chars());
        while let Some(character) = characters.next() {
            match character {
                '"' => return (word, characters.as_str()),
                '\\' if characters.as_str().starts_with(['"', '\\']) => word.extend(characters.next()),
                _ => word.push(character),
            }
        }
    }
    let (word, attributes) = text.split_once(';').unwrap_or((text, ""));
    (word.trim_end().to_owned(), attributes)
}

/// Returns the `type` attribute with the parameters that follow it, and warns of the attributes that Bruno lacks.
fn media_type(attributes: &str, warnings: &mut Warnings) -> Option<String> {
    let mut media_type: Option<String> = None;
    for attribute in attributes.split(';') {
        match attribute.trim().split_once('=') {
            Some(("type", value)) => media_type = Some(value.to_owned()),
            Some(("filename", _)) => {
                warnings.add("`;filename=` is not carried over, so an upload is sent under the file name on disk");
            }
            Some((other @ ("headers" | "encoder"), _)) => warnings.add(format!("`;{other}=` is not carried over")),
            Some(_) if let Some(media_type) = &mut media_type => media_type.extend([";", attribute]),
            _ => {}
        }
    }
    media_type
}

fn guessed_type(path: &str) -> &'static str {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    let known = TYPES.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(extension));
    known.map_or("application/octet-stream", |(_, media_type)| media_type)
}

/// Reads a multipart body as browsers copy it: the bytes that were sent, without the contents of files.
/// Returns `None` if a file has its content or a value has a CR, because fields would then send other bytes.
pub fn raw_parts(text: &str, media_type: &str) -> Option<Vec<Part>> {
    let media_type = MediaType::parse(media_type);
    if !media_type.is_form_data() {
        return None;
    }
    let boundary = media_type.parameter("boundary")?;
    // A command that was pasted with real line breaks has lost the CR of each.
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let (text, delimiter) = (format!("{line_end}{text}"), format!("{line_end}--{boundary}"));
    let sections = text.split(&delimiter).skip(1).take_while(|section| !section.starts_with("--"));
    let read = |section: &str| {
        let (head, content) = section.split_once(&line_end.repeat(2)).unwrap_or((section, ""));
        let quoted = |key: &str| Some(head.split_once(key)?.1.split_once('"')?.0);
        let fields = head.lines().filter_map(|line| line.split_once(':'));
        let media_type = fields.into_iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
        let (value, kind) = quoted(" filename=\"").map_or((content, PartKind::Text), |path| (path, PartKind::File));
        if content.contains('\r') || (kind == PartKind::File && !content.is_empty()) {
            return None;
        }
        Some(part(Entry::new(quoted(" name=\"")?, value), kind, media_type.map_or("", |(_, value)| value)))
    };
    sections.map(read).collect::<Option<Vec<_>>>().filter(|parts| !parts.is_empty())
}
