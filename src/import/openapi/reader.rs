//! The state that is shared while one description is converted.

use indexmap::{IndexMap, IndexSet};

use crate::import::parts::{placeholder, variable_name};
use crate::import::size_limit::SizeLimit;
use crate::import::warnings::Warnings;
use crate::model::Auth;
use crate::openapi::Description;

pub struct Reader<'a> {
    pub description: &'a Description,
    pub warnings: &'a mut Warnings,
    /// This auth applies to the description as a whole.
    pub shared_auth: Auth,
    /// These are the names of the variables that hold credentials.
    pub secrets: IndexSet<String>,
    /// Each of these variables holds a relative OAuth2 URL, which every environment resolves against its server.
    pub relative_urls: IndexMap<String, String>,
    /// Examples have a limit of their own, because an import can do without them.
    pub examples_size: SizeLimit,
    pub uses_sample_file: bool,
}

impl<'a> Reader<'a> {
    pub fn new(description: &'a Description, warnings: &'a mut Warnings) -> Self {
        Self {
            description,
            warnings,
            shared_auth: Auth::default(),
            secrets: IndexSet::new(),
            relative_urls: IndexMap::new(),
            examples_size: SizeLimit::default(),
            uses_sample_file: false,
        }
    }

    /// Declares a secret variable, and returns its placeholder.
    pub fn secret(&mut self, scheme_name: &str, part: &str) -> String {
        let name = variable_name(scheme_name) + part;
        self.secrets.insert(name.clone());
        placeholder(&name)
    }
}
