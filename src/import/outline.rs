//! What every reader makes, and the writer saves: a tree of requests, with environments.

use crate::model::{Auth, AuthMode, Environment, Inherited, Request};

/// The file that requests upload where their source has no content for one.
pub const SAMPLE_FILE: &str = "sample-upload.txt";

#[derive(Default)]
pub struct Outline {
    /// The collection itself.
    pub top: Folder,
    pub environments: Vec<Environment>,
    /// Whether the requests belong together, so that they get a folder in an existing collection.
    pub is_one_unit: bool,
    /// Whether outer scripts run before inner ones after the response too.
    pub runs_outer_scripts_first: bool,
    pub uses_sample_file: bool,
}

#[derive(Default)]
pub struct Folder {
    pub name: String,
    pub docs: String,
    /// Here the auth mode `none` holds for all that is inside, which in Bruno it does not.
    pub shared: Inherited,
    pub folders: Vec<Folder>,
    pub requests: Vec<Request>,
}

impl Folder {
    pub fn named(name: &str) -> Self {
        let shared = Inherited { auth: Auth { mode: AuthMode::Inherit, ..Auth::default() }, ..Inherited::default() };
        Self { name: name.to_owned(), shared, ..Self::default() }
    }

    pub fn request_count(&self) -> usize {
        self.requests.len() + self.folders.iter().map(Self::request_count).sum::<usize>()
    }
}
