//! Picks the described media type that a `Content-Type` falls under.

use crate::model::MediaType;
use crate::openapi::operation::Media;

/// The most specific media type wins. Parameters only decide between entries that are otherwise the same.
pub fn find_media<'a>(content: &'a [Media], actual: &MediaType) -> Option<&'a Media> {
    let ranked = content.iter().filter_map(|media| {
        let described = MediaType::parse(&media.media_type);
        let specificity = specificity(described.essence(), actual.essence())?;
        let agreement = described.parameters().iter().map(|(name, value)| {
            if actual.parameter(name).is_some_and(|own| own.eq_ignore_ascii_case(value)) { 1 } else { -1 }
        });
        Some(((specificity, agreement.sum::<i32>()), media))
    });
    // Of several maxima the last is returned, and the first in the description is wanted.
    ranked.rev().max_by_key(|(rank, _)| *rank).map(|(_, media)| media)
}

/// Returns how narrow `range` is, or `None` if it does not cover `actual`.
fn specificity(range: &str, actual: &str) -> Option<usize> {
    match range.split_once('*') {
        None => (range == actual).then_some(usize::MAX),
        Some(("", _)) => Some(0),
        // This covers `image/*`, and `application/*+json` too.
        Some((start, end)) => (actual.starts_with(start) && actual.ends_with(end)).then_some(range.len()),
    }
}
