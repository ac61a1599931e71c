//! Brings one request up to a new version of its operation, by a three-way merge.
//!
//! The two other sides are the inputs that import writes for the old and for the new version, which are called the
//! samples here. In a generated request, a value that equals the old sample is the description's. Any other value is
//! the user's.

mod body;
mod json;
mod json_edits;
mod json_text;
mod notes;
mod parameters;
mod path;
mod reviews;
mod rows;
mod values;

use std::collections::HashSet;

pub use self::notes::MergeNotes;
pub use self::reviews::reviews;
pub use self::values::Validators;
use super::members::MatchedRequest;
use crate::import::openapi::{Reader, read_inputs};
use crate::model::{AuthMode, Inherited, Request, RequestKind, RequestSpec};
use crate::openapi::Described;

pub struct Versions<'a> {
    /// Without an old version, a merge only adds the required inputs.
    pub old: Option<Described<'a>>,
    pub new: Described<'a>,
    /// These are the old and the new name of each path parameter that both versions have.
    pub path_parameters: Vec<(String, String)>,
    /// This is set if a body that was written before the new version may not fit it.
    pub breaks_body: bool,
}

/// The readers of the old and the new description, which make the samples.
pub struct Readers<'a> {
    pub old: Option<Reader<'a>>,
    pub new: Reader<'a>,
}

struct Samples {
    old: Option<RequestSpec>,
    new: RequestSpec,
    /// This is false for a request that the user wrote, whose values may equal the old samples by chance.
    are_in_request: bool,
}

/// The names that a request sends through its auth, its folders or its collection. Those of headers are in lower case.
#[derive(Default)]
pub struct Inheritance {
    headers: HashSet<String>,
    query: HashSet<String>,
}

impl Inheritance {
    /// `layers` go from the collection to the innermost folder.
    pub fn of<'a>(spec: &RequestSpec, layers: impl Iterator<Item = &'a Inherited>) -> Self {
        let (mut inheritance, mut shared_auth) = (Self::default(), None);
        for layer in layers {
            let enabled = layer.headers.iter().filter(|header| header.enabled);
            inheritance.headers.extend(enabled.map(|header| header.name.to_lowercase()));
            if !matches!(layer.auth.mode, AuthMode::Inherit | AuthMode::None) {
                shared_auth = Some(&layer.auth);
            }
        }
        let auth = if spec.auth.mode == AuthMode::Inherit { shared_auth } else { Some(&spec.auth) };
        if let Some(key) = auth.filter(|auth| auth.mode == AuthMode::Apikey).and_then(|auth| auth.apikey.as_ref()) {
            if key.placement.as_deref() == Some("queryparams") {
                inheritance.query.extend(key.key.clone());
            } else {
                inheritance.headers.extend(key.key.as_ref().map(|name| name.to_lowercase()));
            }
        }
        inheritance
    }
}

pub fn merge<'a>(
    readers: &mut Readers<'a>,
    request: &mut Request,
    matched: &MatchedRequest,
    versions: &Versions<'a>,
    inheritance: &Inheritance,
) -> MergeNotes {
    let (spec, mut notes) = (&mut request.request, MergeNotes::default());
    let mode = spec.body.mode.clone();
    let samples = Samples {
        old: readers
            .old
            .as_mut()
            .zip(versions.old)
            .map(|(reader, old)| read_inputs(reader, old.operation, Some(&mode))),
        new: read_inputs(&mut readers.new, versions.new.operation, Some(&mode)),
        are_in_request: matched.is_generated,
    };
    if let (Some(old), true) = (versions.old, matched.has_old_path) {
        path::merge(spec, matched.base_length, [old, versions.new], &versions.path_parameters, &samples, &mut notes);
        if old.operation.method != versions.new.operation.method {
            spec.method.clone_from(&versions.new.operation.method);
        }
    }
    let encodes_url = request.settings.encode_url == Some(true);
    parameters::merge_query(spec, &samples, encodes_url, inheritance.query.clone(), &mut notes);
    if request.kind == RequestKind::Http {
        body::merge(&mut readers.new, &mut spec.body, versions, &samples, &mut notes);
    }
    let follows_body = spec.body.mode == samples.new.body.mode && (samples.old.is_some() || spec.body.mode != mode);
    parameters::merge_headers(spec, &samples, inheritance, follows_body, &mut notes);
    notes
}
