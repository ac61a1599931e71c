//! What the merge of one request has to tell. Places become lines only once the file has its new text.

use indexmap::IndexMap;

use super::json_text;
use super::parameters::cookies_in;
use super::rows::{Row, key_of};
use crate::import::sync::compare::Changes;
use crate::import::sync::report::Review;
use crate::model::{BodyMode, Entry, Field, LineIndex, Request};
use crate::openapi::{Location, Pointer};
use crate::workspace::Saved;

#[derive(PartialEq, Eq, Hash)]
pub enum Place {
    /// The name is as [`key_of`] gives it.
    Row(Location, String),
    Body,
    Json(Pointer),
}

#[derive(Default)]
pub struct Notes {
    /// These explain the edits where the comparison of two descriptions does not.
    pub changes: Changes,
    review: IndexMap<Place, String>,
}

impl Notes {
    /// A place keeps its first message.
    pub(super) fn review(&mut self, place: Place, message: impl Into<String>) {
        self.review.entry(place).or_insert_with(|| message.into());
    }

    pub fn reviews(&self, saved: &Saved<Request>) -> Vec<Review> {
        let text = saved.value.request.body.json.as_deref().unwrap_or_default();
        let has_json_place = self.review.keys().any(|place| matches!(place, Place::Json(_)));
        let json = if has_json_place { json_text::parse(text) } else { None };
        let body_lines = LineIndex::new(text);
        let line = |place: &Place| match place {
            Place::Row(location, key) => saved.lines.of(field_of(&saved.value, *location, key)?),
            Place::Body => saved.lines.of(Field::Body),
            Place::Json(pointer) => {
                Some(saved.lines.of(Field::Body)? + body_lines.line_at(json.as_ref()?.nearest(pointer).1) - 1)
            }
        };
        let review = |(place, message): (&Place, &String)| Review {
            file: saved.file.clone(),
            line: line(place).or(saved.lines.of(Field::Url)).unwrap_or(1),
            message: message.clone(),
        };
        self.review.iter().map(review).collect()
    }
}

fn field_of(request: &Request, location: Location, key: &str) -> Option<Field> {
    fn position(rows: &[impl Row], location: Location, key: &str) -> Option<usize> {
        rows.iter()
            .position(|row| row.is_path_param() == (location == Location::Path) && key_of(location, row.name()) == key)
    }
    let spec = &request.request;
    match location {
        Location::Path | Location::Query | Location::Querystring => {
            position(&spec.params, location, key).map(Field::Param)
        }
        Location::Header => position(&spec.headers, location, key).map(Field::Header),
        Location::Cookie => {
            let has_cookie =
                |header: &Entry| position(&cookies_in(std::slice::from_ref(header)), location, key).is_some();
            spec.headers.iter().position(has_cookie).map(Field::Header)
        }
        Location::FormData if spec.body.mode == BodyMode::MultipartForm => {
            position(&spec.body.multipart_form, location, key).map(Field::BodyEntry)
        }
        Location::FormData => position(&spec.body.form_url_encoded, location, key).map(Field::BodyEntry),
    }
}
