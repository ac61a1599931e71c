//! The result of every reader and the input of the writer: a tree of requests, with environments.

use crate::model::{Auth, AuthMode, Environment, Inherited, Request};

/// A request uploads this file when its source gives no file of its own.
pub const SAMPLE_FILE: &str = "sample-upload.txt";

#[derive(Default)]
pub struct Outline {
    /// The top folder stands for the collection itself.
    pub top: Folder,
    pub environments: Vec<Environment>,
    /// Requests that belong together get a folder of their own in an existing collection.
    pub needs_own_folder: bool,
    /// If this is set, outer post-response scripts run before inner ones, as in Postman.
    pub runs_outer_scripts_first: bool,
    pub uses_sample_file: bool,
    /// This is the text of the OpenAPI description that the collection keeps.
    pub description: Option<String>,
    pub support_file: Option<SupportFile>,
}

/// A file that the scripts require, at the top of the collection. A file that already has its name is taken to be it.
pub struct SupportFile {
    pub name: String,
    pub text: String,
}

#[derive(Default)]
pub struct Folder {
    pub name: String,
    pub docs: String,
    /// The auth mode `none` here applies to everything inside the folder, unlike in Bruno.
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
