//! Holds the requests that a scan has parsed, so that the run that asked for the scan does not read them again.

use std::collections::HashMap;

use parking_lot::Mutex;

use crate::model::{Parsed, Request};
use crate::workspace::disk::location::Location;
use crate::workspace::disk::parsed_file::Saved;

/// The key is a file's path from the workspace. A file that the index already knew is not parsed, and so is not here.
#[derive(Default)]
pub struct ParsedRequests(Mutex<HashMap<String, Saved<Request>>>);

impl ParsedRequests {
    pub fn insert(&self, file: &Location, Parsed { value, lines, notes }: Parsed<Request>) {
        self.0.lock().insert(file.to_string(), Saved { file: file.to_string(), value, lines, notes });
    }

    pub fn take(&self, file: &Location) -> Option<Saved<Request>> {
        self.0.lock().remove(&*file.shown())
    }
}
