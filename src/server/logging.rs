//! Logs: one JSON object a line.

use std::io::{stderr, stdout};

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::writer::{BoxMakeWriter, MakeWriterExt};
use tracing_subscriber::prelude::*;

use crate::config::{Config, Transport};

/// The target of a line that is written at every log level.
pub const ALWAYS: &str = "notice";

pub fn start(config: &Config) {
    let writer = match config.transport {
        Transport::Http => BoxMakeWriter::new(stderr.with_max_level(Level::ERROR).or_else(stdout)),
        Transport::Stdio => BoxMakeWriter::new(stderr),
    };
    let lines = tracing_subscriber::fmt::layer().json().flatten_event(true).with_target(false).with_writer(writer);
    // Libraries stay silent: their lines may quote a request.
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), config.log_level).with_target(ALWAYS, Level::INFO);
    if tracing::subscriber::set_global_default(tracing_subscriber::registry().with(lines).with(ours)).is_ok() {
        std::panic::set_hook(Box::new(|panic| {
            // A formatted message may quote a user's data, so only a fixed one is logged.
            let cause = panic.payload().downcast_ref::<&str>().copied();
            tracing::error!(at = panic.location().map(tracing::field::display), cause, "panic");
        }));
    }
}
