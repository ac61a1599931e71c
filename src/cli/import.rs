//! The `import` command.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::exit::{Exit, Failure};
use super::output::{self, counted, printable};
use super::project::{self, Project};
use super::source::SourceFlag;
use crate::import::{Imported, Kind, Target};
use crate::model::Format;
use crate::workspace::local;

const HELP: &str = "\
No file is replaced. Warnings name what could not be carried over.

Examples:
  bruno-headless import openapi -s api.yaml -o my-collection
  bruno-headless import -s https://example.com/openapi.json -o pets";

#[derive(Args)]
#[command(after_help = HELP, args_override_self = true)]
pub struct ImportFlags {
    /// What the source is [default: told from the source]
    kind: Option<SourceKind>,
    /// The file or URL to import, or `-` for standard input
    #[arg(short, long, value_name = "PATH_OR_URL")]
    source: PathBuf,
    /// A new path becomes the collection. An existing folder gets a subfolder, and an existing collection gets the requests
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// The name of the new collection [default: the source's title]
    #[arg(short = 'n', long, value_name = "NAME")]
    collection_name: Option<String>,
    /// The format of the new collection's files [default: opencollection]
    #[arg(long, value_name = "FORMAT")]
    collection_format: Option<CollectionFormat>,
    /// Say what would be imported, and write nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum SourceKind {
    Openapi,
    Postman,
    Curl,
}

#[derive(Clone, Copy, ValueEnum)]
enum CollectionFormat {
    Opencollection,
    Bru,
}

pub fn import(flags: ImportFlags) -> Result<Exit, Failure> {
    let kind = flags.kind.map(|kind| match kind {
        SourceKind::Openapi => Kind::Openapi,
        SourceKind::Postman => Kind::Postman,
        SourceKind::Curl => Kind::Curl,
    });
    let source = SourceFlag::read(&flags.source)?;
    let (project, target) = find_target(&flags)?;
    let imported = source.write_into(&project, async |app, source| app.import(source, kind, target).await)?;
    Ok(report(&imported, &project))
}

fn find_target(flags: &ImportFlags) -> Result<(Project, Target), Failure> {
    let format = flags.collection_format.map(|format| match format {
        CollectionFormat::Opencollection => Format::Yml,
        CollectionFormat::Bru => Format::Bru,
    });
    let name = flags.collection_name.clone();
    let mut target =
        Target { collection_path: None, name, location: None, folder_name: None, format, dry_run: flags.dry_run };
    let output = project::absolute(&flags.output)?;
    let existing = output.ancestors().find(|path| path.exists()).unwrap_or(&output);
    if !existing.is_dir() {
        return Err(Failure::new(Exit::Failed, format!("--output: `{}` is a file, not a folder", existing.display())));
    }
    let project = Project::around(existing)?;
    let missing = output.strip_prefix(existing).unwrap_or(&output);
    if let (Some(parent), Some(folder_name)) = (missing.parent(), missing.file_name()) {
        target.location = Some(project.folder.join(parent).to_string_lossy().into_owned());
        target.folder_name = Some(folder_name.to_string_lossy().into_owned());
    } else if local::is_collection(existing) && target.name.is_none() {
        target.collection_path = Some(project.path());
    } else {
        target.location = Some(project.path());
    }
    Ok((project, target))
}

fn report(imported: &Imported, project: &Project) -> Exit {
    for warning in &imported.warnings {
        output::print_warning(warning);
    }
    let mut folder = imported.collection_path.clone();
    if let Some(subfolder) = &imported.folder_path {
        folder = format!("{folder}/{subfolder}");
    }
    let verb = if imported.dry_run { "Would import" } else { "Imported" };
    let (folder, names) = (project.shown(&folder), imported.environments.join(", "));
    let (requests, environments) =
        (counted(imported.count, "request"), counted(imported.environments.len(), "environment"));
    let text = if imported.environments.is_empty() {
        format!("{verb} {requests} into {folder}")
    } else if imported.count == 0 {
        format!("{verb} {environments} into {folder}: {names}")
    } else {
        format!("{verb} {requests} into {folder}, with {environments}: {names}")
    };
    output::print(&(printable(&text) + "\n"));
    if let (Some(kept), false) = (&imported.openapi_path, imported.dry_run) {
        let file = project.shown(&format!("{}/{kept}", imported.collection_path));
        output::print(&(printable(&format!("The description is kept at {file}")) + "\n"));
    }
    Exit::Success
}
