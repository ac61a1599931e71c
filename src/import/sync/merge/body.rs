//! Merges the body of a request, in whatever mode it has.

use std::collections::HashSet;

use serde_json::Value;

use super::json::{self, Expected};
use super::json_text::{self, Content};
use super::notes::{MergeNotes, ReviewPlace};
use super::rows::{Row, RowMerge, Table};
use super::{Samples, Versions};
use crate::import::openapi::Reader;
use crate::import::parts::{FORM, body_mode};
use crate::model::{Body, BodyMode, MediaType};
use crate::openapi::{Described, Media, ParameterLocation, Schema, find_media};

const BY_HAND: &str = "this body may not fit the operation, and has to be checked and updated by hand";

pub fn merge<'a>(
    reader: &mut Reader<'a>,
    body: &mut Body,
    versions: &Versions<'a>,
    samples: &Samples,
    notes: &mut MergeNotes,
) {
    let (before, after) = (samples.old.as_ref().map(|old| &old.body), &samples.new.body);
    let is_untouched = samples.are_in_request
        && before.is_some_and(|before| before.mode == body.mode && contents(before) == contents(body));
    let is_needed = versions.new.requires_body() && !versions.old.is_some_and(|old| old.requires_body());
    match &body.mode {
        BodyMode::None if !is_needed => {}
        BodyMode::None if contents(body).is_empty() => {
            notes.edits.add("the body is required, and was missing", true);
            body.clone_from(after);
        }
        BodyMode::None => notes.review(ReviewPlace::Body, "the operation requires a body, and none is selected"),
        mode if *mode != after.mode => {
            if is_untouched {
                body.clone_from(after);
            } else if before.is_some_and(|before| before.mode == *mode) {
                notes.review(ReviewPlace::Body, "has a kind of body that the operation no longer takes");
            } else if versions.breaks_body {
                notes.review(ReviewPlace::Body, BY_HAND);
            }
        }
        BodyMode::Json => merge_json(reader, body, versions, samples, notes),
        BodyMode::FormUrlEncoded => {
            form_merge(versions, samples, |body| &body.form_url_encoded).apply(&mut body.form_url_encoded, notes);
        }
        BodyMode::MultipartForm => {
            form_merge(versions, samples, |body| &body.multipart_form).apply(&mut body.multipart_form, notes);
        }
        _ if is_untouched && contents(body) != contents(after) => body.clone_from(after),
        _ if !is_untouched && versions.breaks_body => notes.review(ReviewPlace::Body, BY_HAND),
        _ => {}
    }
}

fn merge_json<'a>(
    reader: &mut Reader<'a>,
    body: &mut Body,
    versions: &Versions<'a>,
    samples: &Samples,
    notes: &mut MergeNotes,
) {
    let text = body.json.as_deref().filter(|text| !text.trim().is_empty()).unwrap_or("{}");
    let Some(root) = json_text::parse(text).filter(|root| !matches!(root.content, Content::Placeholder)) else {
        if versions.breaks_body {
            notes.review(ReviewPlace::Body, BY_HAND);
        }
        return;
    };
    let sample = |body: &Body| serde_json::from_str::<Value>(body.json.as_deref()?).ok();
    let before = samples.old.as_ref().and_then(|old| sample(&old.body));
    let (before, after) = (if samples.are_in_request { before } else { None }, sample(&samples.new.body));
    let new = Expected { schema: schema_for(versions.new, &BodyMode::Json), sample: after.as_ref() };
    let old_schema = match versions.old {
        Some(old) => schema_for(old, &BodyMode::Json),
        None => Schema::common(versions.new.description, None),
    };
    let merged =
        json::merge(reader, text, &root, [Expected { schema: old_schema, sample: before.as_ref() }, new], notes);
    if merged != text {
        body.json = Some(merged);
    }
}

fn form_merge<R: Row>(versions: &Versions, samples: &Samples, rows: fn(&Body) -> &Vec<R>) -> RowMerge<R> {
    let table = |version: Described, sample: &Body| {
        let mut required = schema_for(version, &sample.mode).required();
        let parameters =
            version.operation.parameters_in(ParameterLocation::FormData).filter(|parameter| parameter.is_required);
        required.extend(parameters.map(|parameter| parameter.name.as_str()));
        Table::new(ParameterLocation::FormData, rows(sample).iter().cloned(), |row| required.contains(row.name()))
    };
    RowMerge {
        location: ParameterLocation::FormData,
        old: versions.old.zip(samples.old.as_ref()).map(|(old, sample)| table(old, &sample.body)),
        new: table(versions.new, &samples.new.body),
        follows_samples: samples.are_in_request,
        provided: HashSet::new(),
    }
}

/// Returns the media type that a body in `mode` is sent as.
pub fn media_for<'a>(version: Described<'a>, mode: &BodyMode) -> Option<&'a Media> {
    let content = version.body_content();
    let exact = content.iter().find(|media| body_mode(&media.media_type) == *mode);
    let usual = match mode {
        BodyMode::Json => "application/json",
        BodyMode::Xml => "application/xml",
        BodyMode::FormUrlEncoded => FORM,
        BodyMode::MultipartForm => "multipart/form-data",
        _ => "text/plain",
    };
    exact.or_else(|| find_media(content, &MediaType::parse(usual)))
}

pub fn schema_for<'a>(version: Described<'a>, mode: &BodyMode) -> Schema<'a> {
    Schema::common(version.description, media_for(version, mode).and_then(|media| media.schema.as_ref()))
}

/// Returns everything that a user could have written in a body, in any of its modes.
fn contents(body: &Body) -> Vec<&str> {
    let texts = [&body.json, &body.text, &body.xml, &body.sparql].into_iter().flatten();
    let graphql = body.graphql.iter().flat_map(|graphql| [&graphql.query, &graphql.variables]);
    let fields = body.form_url_encoded.iter().flat_map(|field| [&field.name, &field.value]);
    let parts = body.multipart_form.iter().flat_map(|part| std::iter::once(&part.name).chain(part.value.texts()));
    let files = body.file.iter().map(|file| &file.file_path);
    let all = texts.chain(graphql).chain(fields).chain(parts).chain(files);
    all.map(|text| text.trim()).filter(|text| !text.is_empty()).collect()
}
