//! Reads whole definitions, for a run or for a caller.

pub mod collection;
pub mod details;
pub mod dotenv;
pub mod environment;
pub mod file_content;
pub mod files;
pub mod plan;
pub mod report;
pub mod setters;
pub mod sources;
pub mod stats;
pub mod tags;
mod upload;
pub mod visible_file;
