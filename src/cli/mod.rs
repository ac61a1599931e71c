//! The command line: flags in, console output and an exit code out. It decides what the flags and paths name, and
//! writes the reports that they ask for. How requests run and how other files are read and written is in `app` or below.

mod arguments;
mod call;
mod check;
mod exit;
mod import;
mod output;
mod project;
mod run;
mod runtime;
mod source;
mod spelling;
mod sync;
mod wording;

use std::process::ExitCode;

use clap::CommandFactory;

use self::arguments::{Arguments, Command};
use self::exit::{Exit, Failure};
use crate::config::{Config, Flag, process_environment};
use crate::script::{LICENSES, worker_main};
use crate::server::{healthcheck, serve};

/// Does what the process's arguments ask for. This is all that the `bruno-headless` binary does.
pub fn cli_main() -> ExitCode {
    let words = Vec::from_iter(std::env::args_os());
    // A worker must start fast, so it is recognised before the parser is built.
    if words.len() > 2 && words[1] == "script-worker" {
        return worker_main();
    }
    match arguments::parse(words).and_then(execute) {
        Ok(exit) => exit.into(),
        Err(failure) => {
            output::print_error(&failure.error);
            failure.exit.into()
        }
    }
}

fn execute(arguments: Arguments) -> Result<Exit, Failure> {
    if arguments.licenses {
        return Ok(output::print(LICENSES));
    }
    match arguments.command.unwrap_or(Command::Serve { folder: None }) {
        Command::Run(flags) => runtime::block_on(|interrupted| run::run(*flags, interrupted)),
        Command::Check(flags) => runtime::block_on_until_interrupted(check::check(flags)),
        Command::Import(flags) => import::import(flags),
        Command::Sync(flags) => sync::sync(flags),
        Command::Call(flags) => call::call(flags),
        Command::Serve { folder } => {
            let flags = Vec::from_iter(folder.map(|value| Flag { name: "serve", variable: "BRUNO_WORKSPACE", value }));
            serve(Config::for_daemon(process_environment(), &flags)?)?;
            Ok(Exit::Success)
        }
        Command::Healthcheck => {
            healthcheck()?;
            Ok(Exit::Success)
        }
        Command::Completions { shell } => {
            // The generator panics if it cannot write, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), env!("CARGO_PKG_NAME"), &mut script);
            Ok(output::print(&String::from_utf8_lossy(&script)))
        }
    }
}
