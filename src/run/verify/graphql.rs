//! Warns of the `errors` in a GraphQL response, which usually comes with the status 200.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::blocking::offload_if_large;
use crate::model::shortened;
use crate::run::mask::KnownSecrets;

const MAX_QUOTED_BYTES: usize = 300;

#[derive(Deserialize)]
struct Response<'a> {
    #[serde(borrow)]
    errors: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
struct GraphqlError {
    message: String,
}

/// Returns a warning that quotes the first error in the response's `body`, if it has one.
pub fn graphql_warning(body: &str, secrets: &KnownSecrets) -> Option<String> {
    offload_if_large(body.len(), || {
        let errors = serde_json::from_str::<Response<'_>>(body).ok()?.errors;
        let first = errors.first()?.get();
        let message = serde_json::from_str(first).map_or_else(|_| first.to_owned(), |GraphqlError { message }| message);
        // A secret could no longer be recognised once it had been cut.
        let quoted = shortened(secrets.with_masker(|masker| masker.text(&message)), MAX_QUOTED_BYTES);
        Some(match errors.len() {
            1 => format!("the GraphQL response has an error: {quoted}"),
            count => format!("the GraphQL response has {count} errors, of which the first is: {quoted}"),
        })
    })
}
