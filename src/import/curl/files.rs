//! Reads the files whose text curl puts into a request. Bruno can only send a file whole, so their text is copied.

use crate::error::Result;
use crate::import::warnings::Warnings;

/// Returns the text of a file, by its path from the collection.
#[derive(Clone, Copy)]
pub struct Files<'a>(pub &'a dyn Fn(&str) -> Result<String>);

impl Files<'_> {
    pub(super) fn read(self, path: &str) -> Result<String> {
        self.0(path)
    }

    /// Returns the text to copy into the request. If the file cannot be read, a warning says that it is left out.
    pub(super) fn copy(self, path: &str, warnings: &mut Warnings) -> Option<String> {
        match self.read(path) {
            Ok(text) => {
                warnings.add_for(
                    path,
                    "the text of a file is copied into the request, so later changes to it are not sent",
                );
                Some(text)
            }
            Err(error) => {
                warnings.add_for(path, format!("the text of a file is left out of the request: {}", error.message));
                None
            }
        }
    }
}
