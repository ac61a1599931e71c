//! Serves a [Bruno](https://www.usebruno.com) workspace to AI agents over MCP, and runs its collections from a shell.
//!
//! A module uses only those in the rows below its own:
//!
//! ```text
//! cli
//! server
//! mcp
//! app
//! check, import, report, compare, search
//! run
//! secrets
//! workspace, protocol, script, state, openapi
//! format, javascript, net, variables
//! model, config, budget, blocking
//! caller
//! error
//! ```

mod app;
mod blocking;
mod budget;
mod caller;
mod check;
mod cli;
mod compare;
mod config;
mod error;
mod format;
mod import;
mod javascript;
mod mcp;
mod model;
mod net;
mod openapi;
mod protocol;
mod report;
mod run;
mod script;
mod search;
mod secrets;
mod server;
mod state;
mod variables;
mod workspace;

pub use cli::cli_main;
pub use config::Config;
pub use error::{Code, Error};
pub use script::{LICENSES, worker_main};
pub use server::{healthcheck, serve};
