//! Typed data, and the pure functions on it that several modules need.
//!
//! What is saved in files serialises to its *definition*: the shape that Bruno's own parser gives,
//! the same for both formats. A request on its way has a type for each stage: [`Request`] as saved,
//! [`Draft`] while it still holds templates, and [`Prepared`] once it can be sent.

mod auth;
mod base64_bytes;
mod body;
mod bruno_config;
mod collection;
mod contract;
mod draft;
mod entry;
mod environment;
mod exchange;
pub mod json;
pub mod json_text;
pub mod lenient;
pub mod limits;
mod lines;
mod media_type;
mod misspelt_operator;
mod outcome;
mod payload;
mod request;
mod text;
mod token;
mod url;

pub use auth::*;
pub use body::*;
pub use bruno_config::*;
pub use collection::*;
pub use contract::*;
pub use draft::*;
pub use entry::*;
pub use environment::*;
pub use exchange::*;
pub use lines::*;
pub use media_type::*;
pub use misspelt_operator::*;
pub use outcome::*;
pub use payload::*;
pub use request::*;
pub use text::*;
pub use token::*;
pub use url::*;

fn yes() -> bool {
    true
}
