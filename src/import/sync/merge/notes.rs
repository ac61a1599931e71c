//! What the merge of one request has to tell. Places become lines only once the file has its new text.

use indexmap::IndexMap;

use super::json_text;
use super::parameters::cookies_in;
use super::rows::Row;
use crate::import::sync::report::{FieldLines, Review};
use crate::model::{BodyMode, Entry, Field, Request};
use crate::openapi::diff::Changes;
use crate::openapi::{ParameterLocation, Pointer};
use crate::workspace::Saved;

#[derive(PartialEq, Eq, Hash)]
pub enum ReviewPlace {
    /// The name is as [`ParameterLocation::key`] gives it.
    Row(ParameterLocation, String),
    Body,
    Json(Pointer),
}

#[derive(Default)]
pub struct MergeNotes {
    /// The comparison of two descriptions cannot find these changes.
    pub changes: Changes,
    /// These explain the edits, in case that comparison does not.
    pub edits: Changes,
    review: IndexMap<ReviewPlace, String>,
}

impl MergeNotes {
    /// A place keeps its first message.
    pub(super) fn review(&mut self, place: ReviewPlace, message: impl Into<String>) {
        self.review.entry(place).or_insert_with(|| message.into());
    }

    pub fn has_reviews(&self) -> bool {
        !self.review.is_empty()
    }

    /// `file_text` is the text of the whole file.
    pub fn reviews(&self, saved: &Saved<Request>, file_text: &str) -> Vec<Review> {
        let text = saved.value.request.body.json.as_deref().unwrap_or_default();
        let has_json_place = self.review.keys().any(|place| matches!(place, ReviewPlace::Json(_)));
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
        self.review.iter().map(review).collect()
    }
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
