//! The `sync` command.

use std::path::PathBuf;

use clap::Args;
use indexmap::IndexMap;

use super::exit::{Exit, Failure};
use super::output::{self, counted, printable};
use super::project::{self, Project};
use super::source::SourceFlag;
use crate::import::{SyncOptions, Synced};
use crate::workspace::local::nearest_collection;

const HELP: &str = "\
Values, scripts and assertions that you wrote are kept. Lines that need a decision are printed as
`file:line: review: message`.

Examples:
  bruno-headless sync my-collection -s api.yaml
  bruno-headless sync my-collection -s https://example.com/openapi.json --check";

#[derive(Args)]
#[command(after_help = HELP, args_override_self = true)]
pub struct SyncFlags {
    /// A collection, or a folder in one
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The new OpenAPI description: a file, a URL, or `-` for standard input
    #[arg(short, long, value_name = "PATH_OR_URL")]
    source: PathBuf,
    /// The kept description to sync, from the collection, if it keeps several
    #[arg(long, value_name = "PATH")]
    openapi_path: Option<String>,
    /// Delete the requests of operations that the description no longer has
    #[arg(long)]
    delete_removed: bool,
    /// Print the diff too, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Write nothing, and exit with 1 if a sync would change, add or delete a request
    #[arg(long)]
    check: bool,
}

pub fn sync(flags: SyncFlags) -> Result<Exit, Failure> {
    let given = flags.path.canonicalize().ok();
    let collection =
        given.as_deref().and_then(nearest_collection).ok_or_else(|| project::no_collection(&flags.path))?;
    let project = Project::around(collection)?;
    let options = SyncOptions {
        collection_path: project.path(),
        openapi_path: flags.openapi_path,
        delete_removed: flags.delete_removed,
        dry_run: flags.dry_run || flags.check,
        shown_bytes: None,
    };
    let source = SourceFlag::read(&flags.source)?;
    let synced = source.write_into(&project, async |app, source| app.sync(source, options).await)?;

    for warning in &synced.warnings {
        output::print_warning(warning);
    }
    let mut lines = Vec::new();
    if flags.dry_run {
        lines.extend(synced.diff.by_file().flat_map(|diff| Vec::from_iter(diff.lines().map(str::to_owned))));
    }
    lines.extend(listing(&synced.subject, &project));
    lines.push(summary(&synced.subject, synced.dry_run));
    let printed = output::print(&String::from_iter(lines.iter().map(|line| printable(line) + "\n")));
    Ok(if flags.check && synced.subject.touches_requests() { Exit::Failed } else { printed })
}

fn listing(synced: &Synced, project: &Project) -> Vec<String> {
    let heading = |verb: &str, operation: &str, files: &[String]| match files {
        [] => format!("{verb} {operation}"),
        files => format!("{verb} {operation} ({})", files.join(", ")),
    };
    let mut lines = Vec::new();
    for added in &synced.added {
        lines.push(heading("added  ", &added.operation, std::slice::from_ref(&added.item_pathname)));
    }
    for removed in &synced.removed {
        lines.push(heading("removed", &removed.operation, &removed.item_pathnames));
    }
    // A change to a shared schema is the same for many operations, and is printed once below them all.
    let mut alike = IndexMap::<_, Vec<_>>::new();
    for changed in &synced.changed {
        alike.entry(&changed.changes).or_default().push(heading(
            "changed",
            &changed.operation,
            &changed.item_pathnames,
        ));
    }
    for (changes, headings) in alike {
        lines.extend(headings);
        for change in changes {
            lines.push(format!("  {}{}", if change.breaking { "breaking: " } else { "" }, change.message));
        }
    }
    for review in &synced.review {
        lines.push(format!("{}:{}: review: {}", project.shown(&review.file), review.line, review.message));
    }
    lines
}

fn summary(synced: &Synced, is_dry_run: bool) -> String {
    let deleted: usize = synced.removed.iter().filter(|each| each.deleted).map(|each| each.item_pathnames.len()).sum();
    let (added, updated) = (counted(synced.added.len(), "request"), synced.updated);
    let done = match (synced.touches_requests(), is_dry_run) {
        (false, _) => "No request to add or change".to_owned(),
        (true, true) => format!("Would add {added}, update {updated} and delete {deleted}"),
        (true, false) => format!("Added {added}, updated {updated} and deleted {deleted}"),
    };
    let breaking = synced.changed.iter().filter(|changed| changed.is_breaking()).count();
    let (breaking, lines) = (counted(breaking, "operation"), counted(synced.review.len(), "line"));
    let left = synced.removed.iter().filter(|each| !each.deleted).map(|each| each.item_pathnames.len()).sum();
    let left = if left == 0 { String::new() } else { format!(", {} left with no operation", counted(left, "request")) };
    format!("{done}; {breaking} with breaking changes, {lines} to review{left}")
}
