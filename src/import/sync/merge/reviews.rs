//! Turns the places that a merge has noted into lines of the request's file.

use super::json_text;
use super::notes::{MergeNotes, ReviewPlace};
use super::parameters::cookies_in;
use super::rows::Row;
use crate::import::sync::field_lines::FieldLines;
use crate::import::sync::report::Review;
use crate::model::{BodyMode, Entry, Field, Request};
use crate::openapi::ParameterLocation;
use crate::workspace::Saved;

/// `file_text` is the text of the whole file.
pub fn reviews(notes: &MergeNotes, saved: &Saved<Request>, file_text: &str) -> Vec<Review> {
    let text = saved.value.request.body.json.as_deref().unwrap_or_default();
    let has_json_place = notes.review.keys().any(|place| matches!(place, ReviewPlace::Json(_)));
    let json = if has_json_place { json_text::parse(text) } else { None };
    let body_lines = FieldLines::new(saved, file_text, Field::Body, text);
    let line = |place: &ReviewPlace| match place {
        ReviewPlace::Row(location, key) => saved.lines.of(field_of(&saved.value, *location, key)?),
        ReviewPlace::Body => saved.lines.of(Field::Body),
        ReviewPlace::Json(pointer) => Some(body_lines.line_at(json.as_ref()?.nearest(pointer).1)),
    };
    let review = |(place, message): (&ReviewPlace, &String)| Review {
        file: saved.file.clone(),
        line: line(place).or(saved.lines.of(Field::Url)).unwrap_or(1),
        message: message.clone(),
    };
    notes.review.iter().map(review).collect()
}

fn field_of(request: &Request, location: ParameterLocation, key: &str) -> Option<Field> {
    fn position(rows: &[impl Row], location: ParameterLocation, key: &str) -> Option<usize> {
        rows.iter().position(|row| {
            row.is_path_param() == (location == ParameterLocation::Path) && location.key(row.name()) == key
        })
    }
    let spec = &request.request;
    match location {
        ParameterLocation::Path | ParameterLocation::Query | ParameterLocation::Querystring => {
            position(&spec.params, location, key).map(Field::Param)
        }
        ParameterLocation::Header => position(&spec.headers, location, key).map(Field::Header),
        ParameterLocation::Cookie => {
            let has_cookie =
                |header: &Entry| position(&cookies_in(std::slice::from_ref(header)), location, key).is_some();
            spec.headers.iter().position(has_cookie).map(Field::Header)
        }
        ParameterLocation::FormData if spec.body.mode == BodyMode::MultipartForm => {
            position(&spec.body.multipart_form, location, key).map(Field::BodyEntry)
        }
        ParameterLocation::FormData => position(&spec.body.form_url_encoded, location, key).map(Field::BodyEntry),
    }
}
