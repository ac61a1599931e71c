//! The `run` command, which takes the flags of `bru run`. Every fault in them is found before anything is sent.

mod console;
mod description;
mod flags;
mod inputs;
mod lines;
mod reliability;
mod reports;
mod selection;
mod text;

use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

pub use self::flags::RunFlags;

use self::console::Console;
use self::reports::ReportFiles;
use self::text::Formatter;
use super::exit::{Exit, Failure};
use super::project::Project;
use super::wording::FlagWording;
use crate::app::{App, Launch, Listener};
use crate::blocking::{in_background, panicked};
use crate::error::{Code, Error, NextStep};
use crate::run::{RunOptions, RunView, Saving};
use crate::state::Status;

pub async fn run(flags: RunFlags, interrupted: CancellationToken) -> Result<Exit, Failure> {
    let reports = ReportFiles::from_flags(&flags)?;
    let (project, paths) = selection::find_collection(&flags)?;
    let suite = selection::suite(&flags, &project, paths)?;
    let inputs = inputs::read(&flags, &project)?;
    let description = flags.openapi.as_deref().map(|given| description::read(given, &project)).transpose()?;
    let app = Arc::new(inputs::open_app(&flags, &project)?);
    inputs::check_environments(&app, &flags, &project).await?;
    let dotenv_values = reports.values_to_mask(&app, &project).await?;

    let formatter = Formatter { project: project.clone(), is_verbose: flags.verbose };
    let (mut console, listener) = Console::open(formatter.clone());
    // This task blocks while the console's reader stalls, so other tasks cancel the run and write its reports.
    tokio::spawn(cancel_when(interrupted.clone(), app.clone()));
    let started = app.runs.start_collection(suite, inputs, Launch { description, ..launch(&flags, listener) }).await;
    let handle = started.map_err(|error| failure_to_start(error, &project))?;
    let ending = tokio::spawn(async move {
        let record = handle.wait().await?;
        if reports.is_empty() {
            return Ok((record, Vec::new()));
        }
        let run = RunView::new(record.clone(), Arc::new(FlagWording)).masking(dotenv_values);
        Ok::<_, Error>((record, in_background(move || Ok(reports.write(&run, &project))).await?))
    });
    let (record, outcomes) = console.follow(ending).await.map_err(|_| panicked())??;

    let is_endless = record.error.as_ref().is_some_and(|error| error.has_next_step(&NextStep::EndJumpLoop));
    let run = RunView::new(record, Arc::new(FlagWording));
    // The record also has warnings of its own, such as that it did not keep every body.
    console.warn(run.warnings());
    console.print(&formatter.summary(&run, flags.shard));
    let exit = match run.info().status {
        _ if interrupted.is_cancelled() => Exit::Interrupted,
        _ if is_endless => Exit::TooManyJumps,
        // A run is skipped if scripts skipped every request, or if its shard is empty. A selection of nothing is an error.
        Status::Passed | Status::Skipped => Exit::Success,
        _ => Exit::Failed,
    };
    let written = reports::announce(outcomes);
    Ok(if exit == Exit::Success { written } else { exit })
}

async fn cancel_when(interrupted: CancellationToken, app: Arc<App>) {
    interrupted.cancelled().await;
    app.runs.cancel_all();
}

fn launch(flags: &RunFlags, listener: Listener) -> Launch {
    let options = RunOptions {
        saving: if flags.no_persist { Saving::Never } else { Saving::AfterEachRequest },
        retries: flags.retries,
        retry_delay: Duration::from_millis(flags.retry_delay.into()),
        ..RunOptions::default()
    };
    Launch { options, listener: Some(listener), ..Launch::new(Arc::new(FlagWording)) }
}

/// The named environments have been found by now, so what is missing is one of the paths.
fn failure_to_start(error: Error, project: &Project) -> Failure {
    let folder = error.file.as_deref().and_then(|file| file.rsplit('/').nth(1));
    let exit = match error.code {
        Code::NotFound | Code::OutsideWorkspace => Exit::PathNotFound,
        Code::ParseError if folder == Some("environments") => Exit::InvalidFile,
        _ => Exit::Failed,
    };
    project.located(Failure::of(exit, error))
}
