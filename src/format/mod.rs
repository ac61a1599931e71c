//! Converts the text of Bruno's files to the model and back, with no I/O.
//!
//! Reading gives the same result as Bruno's parser. Errors carry a line number, and the caller adds the file name.

mod align;
mod bru;
pub mod bruno_json;
mod checked;
mod compare;
mod data;
pub mod dotenv;
pub mod environment_json;
pub mod masking;
mod opencollection;
pub mod passage;
mod syntax;
mod text;
mod yaml;

#[cfg(test)]
use compare::same;
pub use data::parse_data;
pub use opencollection::{manifest, split_assertion};
pub use syntax::Written;
pub use text::{decode_text, variable_text};

use self::syntax::Syntax;
use crate::error::Result;
use crate::model::{CollectionDefinition, Environment, Format, Parsed, Request, Root};

/// A kind of file that both formats have: a [`Request`], a folder's [`Root`], an [`Environment`] or a
/// [`CollectionDefinition`]. The last is `opencollection.yml`, or `collection.bru`, which holds only `root`.
pub trait Document: Sized {
    /// Returns `Ok(None)` for a valid file of another kind.
    fn read(format: Format, text: &str) -> Result<Option<Parsed<Self>>>;
    /// Returns the text of a new file. The text is verified to read back as `self`, except for what the warnings name.
    fn create(&self, format: Format) -> Result<Written>;
    /// Edits `text` so that it reads as `self`, and verifies the result. Text that already does is returned unchanged.
    fn edit(&self, format: Format, text: &str) -> Result<Written>;
}

macro_rules! document {
    ($($kind:ty),*) => {$(
        impl Document for $kind {
            fn read(format: Format, text: &str) -> Result<Option<Parsed<Self>>> {
                match format {
                    Format::Bru => <bru::Bru as Syntax<Self>>::read(text),
                    Format::Yml => <opencollection::OpenCollection as Syntax<Self>>::read(text),
                }
            }

            fn create(&self, format: Format) -> Result<Written> {
                match format {
                    Format::Bru => checked::create::<bru::Bru, _>(self),
                    Format::Yml => checked::create::<opencollection::OpenCollection, _>(self),
                }
            }

            fn edit(&self, format: Format, text: &str) -> Result<Written> {
                match format {
                    Format::Bru => checked::edit::<bru::Bru, _>(text, self),
                    Format::Yml => checked::edit::<opencollection::OpenCollection, _>(text, self),
                }
            }
        }
    )*};
}

document!(Request, Root, Environment, CollectionDefinition);
