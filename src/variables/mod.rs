//! Variable layers and interpolation.
//!
//! Three types hold variables, each for a shorter time than the one before. [`ScriptValues`] holds what scripts set,
//! and a context keeps it between runs. [`Layers`] adds what one run read from files and arguments. [`Scope`] adds the
//! variables of one request and its folders.

mod dynamic;
mod external;
mod fill;
mod layer;
mod layers;
mod path;
mod placeholder;
mod scope;
mod script_values;
#[cfg(test)]
mod tests;

pub use dynamic::is_dynamic;
pub use external::external_names;
pub use fill::{Filler, Trace, Usage};
pub use layer::{Layer, Variables};
pub use layers::{Changes, Layers, Sources};
pub use path::{Step, first_step, steps};
pub use placeholder::placeholders;
pub use scope::Scope;
pub use script_values::{ScriptValue, ScriptValues};
