//! One HTTP exchange: default headers, auth, cookies, redirects and decoding.

use std::borrow::Cow;

use super::Session;
use crate::model::{Exchange, Prepared, Response};

/// Any status is a response.
pub async fn send(request: &Prepared, session: Session<'_>) -> Exchange {
    unimplemented!()
}

/// What `send` would put on the wire first, in `sent`, with no connection made and no token fetched.
pub fn preview(request: &Prepared, session: Session<'_>) -> Exchange {
    unimplemented!()
}

/// The body by its charset, else as UTF-8, without a BOM; and whether any bytes were not text.
pub fn body_text(response: &Response) -> (Cow<'_, str>, bool) {
    unimplemented!()
}
