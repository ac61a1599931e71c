//! Reads a Swagger 2 or OpenAPI 3.0 to 3.2 description into typed operations, for import, sync and validation.
//!
//! A [`Description`] is one JSON document, into which the files that it refers to are bundled. Its operations have the
//! same shape in every version. Schemas and examples stay in the document, and are addressed by a [`Pointer`].
//! A [`Contract`] checks requests and responses against a description, and [`diff`] compares two versions of one.
//! Nothing here opens a file or a connection.

mod bundle;
mod description;
pub mod diff;
mod discriminator;
mod matcher;
mod media;
mod operation;
mod path;
mod pointer;
mod read;
mod schema;
mod server;
mod validate;
mod version;

pub use self::bundle::{BrokenReference, ReferencedFiles};
pub use self::description::{Described, Description, Origin};
pub use self::matcher::RouteTable;
pub use self::media::find_media;
pub use self::operation::{Media, Operation, Parameter, ParameterLocation, ResponseSpec, Status, Style};
pub use self::path::{PathTemplate, Segment};
pub use self::pointer::Pointer;
pub use self::schema::{Direction, Schema};
pub use self::server::{Server, fill_template};
pub use self::validate::{Contract, Fault, InputValidator, field_value};
pub use self::version::Version;
