//! Defines the commands and parses the command line. The doc comments on commands and flags are the text of `--help`.

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::call::CallFlags;
use super::check::CheckFlags;
use super::exit::{Exit, Failure};
use super::import::ImportFlags;
use super::run::RunFlags;
use super::spelling;
use super::sync::SyncFlags;
use crate::error::near_matches;

const EXAMPLES: &str = "\
Examples:
  bruno-headless run my-collection --env staging
  BRUNO_WORKSPACE=path/to/workspace bruno-headless

With no command it serves, like `serve`. Each command has its own --help.";

const SERVE_HELP: &str = "\
Point an MCP client at http://127.0.0.1:3847/mcp, with the header `Authorization: Bearer TOKEN`.

Settings are environment variables. The manual's docs/settings.md has them all.
  BRUNO_WORKSPACE       The folder to serve, if FOLDER is not given
  BRUNO_MCP_TOKEN       The bearer token (default: generated, and logged)
  BRUNO_MCP_TOKEN_FILE  A file that holds the token instead
  BRUNO_MCP_HOST        The address to listen on (default: 127.0.0.1)
  BRUNO_MCP_PORT        The port (default: 3847)
  BRUNO_MCP_TRANSPORT   `http` (default) or `stdio`
  BRUNO_READ_ONLY       `true` leaves out the tools that write
  BRUNO_SANDBOX         `safe` (default), or `developer` for Node
  BRUNO_LOG_LEVEL       `error`, `warn`, `info` (default) or `debug`

Example:
  BRUNO_MCP_TOKEN=try-me bruno-headless serve path/to/workspace";

const HEALTHCHECK_HELP: &str = "Example:\n  BRUNO_MCP_PORT=4000 bruno-headless healthcheck";
const COMPLETIONS_HELP: &str = "Example, for ~/.bashrc:\n  source <(bruno-headless completions bash)";

/// Runs Bruno collections from a shell, and serves them to AI agents over MCP.
#[derive(Parser)]
#[command(name = "bruno-headless", version, after_help = EXAMPLES, max_term_width = 120)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Print the licences of the embedded script libraries
    #[arg(long)]
    pub licenses: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a collection, or some of its folders and requests. A drop-in for `bru run`
    Run(Box<RunFlags>),
    /// Find the faults in a collection without sending anything
    Check(CheckFlags),
    /// Make a collection from OpenAPI, a Postman export or curl commands
    Import(ImportFlags),
    /// Bring a collection up to a new version of its OpenAPI description
    Sync(SyncFlags),
    /// Call one MCP tool, and print its result as JSON
    Call(CallFlags),
    /// Serve a workspace to AI agents over MCP
    #[command(after_help = SERVE_HELP)]
    Serve {
        /// A workspace, or one collection
        folder: Option<String>,
    },
    /// Ask the running daemon's /healthz, and exit with 0 or 1
    #[command(after_help = HEALTHCHECK_HELP)]
    Healthcheck,
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = COMPLETIONS_HELP)]
    Completions { shell: clap_complete::Shell },
}

/// `words` begins with the program's name. For `--help` and `--version`, this prints the text and ends the process.
pub fn parse(mut words: Vec<OsString>) -> Result<Arguments, Failure> {
    let command = Arguments::command();
    let name = words.get(1).and_then(|word| word.to_str()).unwrap_or_default().to_owned();
    if let Some(subcommand) = command.find_subcommand(&name) {
        let flags = spelling::normalise(words.split_off(2), subcommand);
        words.extend(flags);
    }
    let parsed = command.try_get_matches_from(words).and_then(|matches| Arguments::from_arg_matches(&matches));
    // Bruno's CLI exits with 1 for a usage error, and gives 2 another meaning.
    let exit = if name == "run" { Exit::Failed } else { Exit::Usage };
    parsed.map_err(|error| match (error.kind(), error.get(ContextKind::InvalidArg)) {
        (ErrorKind::DisplayHelp | ErrorKind::DisplayVersion, _) => error.exit(),
        // clap misses two swapped letters, and then advises passing the flag as a value.
        (ErrorKind::UnknownArgument, Some(ContextValue::String(word))) if word.starts_with('-') => {
            let hint = near_matches(word, long_flags(&name)).unwrap_or_else(|| "see --help".to_owned());
            Failure::new(exit, format!("there is no flag `{word}`")).hint(hint)
        }
        _ => Failure::new(exit, one_line(&error)).hint("see --help"),
    })
}

/// Returns the long flags of a command, or those of the program if there is no such command.
fn long_flags(command_name: &str) -> Vec<String> {
    let program = Arguments::command();
    let flags = program.find_subcommand(command_name).unwrap_or(&program).get_arguments();
    flags.filter_map(Arg::get_long).map(|long| format!("--{long}")).collect()
}

/// Returns the cause and the suggestions of a usage error, without the usage text that follows them.
fn one_line(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let paragraphs = text.split("\n\n").take_while(|text| !text.starts_with("Usage:") && !text.starts_with("For more"));
    let paragraphs = Vec::from_iter(paragraphs.map(|text| Vec::from_iter(text.split_whitespace()).join(" ")));
    paragraphs.join("; ").trim_start_matches("error: ").replace("; tip: ", "; ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_definition_is_consistent_and_each_command_has_an_example() {
        Arguments::command().debug_assert();
        for command in Arguments::command().get_subcommands() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(help.contains(&format!("bruno-headless {}", command.get_name())), "{}", command.get_name());
        }
    }
}
