//! The MCP front end: a registry of tools, each of which reads its arguments, calls one operation and replies.
//!
//! A tool is a [`Tool`] in a list under `tools/`, with a handler of a few lines. The handler takes a
//! [`Call`] and up to five groups of arguments. Each group is a struct that derives `Deserialize` and
//! `JsonSchema`, whose fields are top-level arguments and whose doc comments describe them to the client:
//!
//! ```text
//! Tool::new(Core, Read, "bruno_list_things", "Lists the things.", list_things)
//!
//! async fn list_things(call: Call, filter: Filter, paging: Paging) -> Result<impl Reply> {
//!     Ok(paging.page("things", call.things.list(filter.query).await?))
//! }
//! ```
//!
//! An input type of the application can be a group too, once `arguments/mirrors.rs` describes its JSON form. The
//! handler's result implements `Reply`, through which the module `reply` cuts it to size.

mod arguments;
mod call;
mod call_log;
mod cancellation;
mod handler;
mod offer;
mod registry;
mod reply;
mod resources;
mod schema;
mod single_call;
#[cfg(test)]
mod tests;
mod tool;
mod tools;
mod wording;

pub use cancellation::SESSION_HEADER;
pub use handler::Handler;
pub use single_call::call_once;
pub use wording::ToolWording;

use call::Call;
use reply::Paging;
use tool::{Effect, Tool};
