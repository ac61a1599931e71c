//! Reaches files inside the boundary, and reads them.

pub mod boundary;
mod daemon_secrets;
pub mod errors;
pub mod file_names;
pub mod files;
pub mod location;
pub mod manifest;
pub mod parallel;
pub mod parsed_file;
