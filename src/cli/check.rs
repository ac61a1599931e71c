//! The `check` command.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::exit::{Exit, Failure};
use super::output::{self, counted, printable};
use super::project::{self, Project};
use crate::app::App;
use crate::check::{Finding, Severity};
use crate::model::json::to_text;
use crate::workspace::local::{collections_below, nearest_collection};

const HELP: &str = "\
Each finding is printed as `file:line: severity: message [rule]`. The exit code is 1 if any is an error.

Example:
  bruno-headless check my-collection --env staging --strict";

#[derive(Args)]
#[command(after_help = HELP, args_override_self = true)]
pub struct CheckFlags {
    /// A collection, a folder or file in one, or a folder that holds collections
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Count only this environment's variables as defined [default: those of any environment]
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// Exit with 1 on a warning too
    #[arg(long)]
    strict: bool,
}

pub async fn check(flags: CheckFlags) -> Result<Exit, Failure> {
    let environment = flags.env.as_deref();
    let (target, collections) = find_collections(&flags.path)?;
    let (mut findings, mut notes, mut lines) = (Vec::new(), Vec::new(), String::new());
    for collection in &collections {
        let project = Project::around(collection)?;
        let app = App::open(project.config(Vec::new())?)?;
        let found = app.check(&project.path(), environment).await.map_err(|error| project.located(error.into()))?;
        for mut finding in found.findings {
            if target.starts_with(collection) && !concerns(&project.root().join(&finding.file), &target, collection) {
                continue;
            }
            lines += &line(&finding, &project);
            // Below one folder there can be several roots, whose files a path from the root would not tell apart.
            if !target.starts_with(project.root()) {
                finding.file = project.shown(&finding.file);
            }
            findings.push(finding);
        }
        for note in found.warnings {
            lines += &format!("note: {}\n", printable(&note));
            notes.push(note);
        }
    }

    let (total, errors) = (findings.len(), findings.iter().filter(|each| each.severity == Severity::Error).count());
    let text = if flags.json {
        let mut result = json!({"findings": findings, "count": total, "total": total, "errors": errors});
        if !notes.is_empty() {
            result["warnings"] = notes.into();
        }
        format!("{result:#}\n")
    } else {
        let (errors, warnings) = (counted(errors, "error"), counted(total - errors, "warning"));
        format!("{lines}{errors} and {warnings} in {}\n", counted(collections.len(), "collection"))
    };
    let printed = output::print(&text);
    Ok(if errors > 0 || (flags.strict && total > 0) { Exit::Failed } else { printed })
}

/// Returns the real path of `given`, and the collection around it or else those below it.
fn find_collections(given: &Path) -> Result<(PathBuf, Vec<PathBuf>), Failure> {
    let not_found = || Failure { exit: Exit::Failed, ..project::no_collection(given) };
    let target = given.canonicalize().map_err(|_| not_found())?;
    if let Some(collection) = nearest_collection(&target).map(Path::to_owned) {
        return Ok((target, vec![collection]));
    }
    match collections_below(&target) {
        (_, false) => {
            let message = format!("`{}` has too many folders to search for collections", given.display());
            Err(Failure::new(Exit::Failed, message).hint("name a collection"))
        }
        (collections, true) if collections.is_empty() => Err(not_found()),
        (collections, true) => Ok((target, collections)),
    }
}

/// A finding concerns a part of a collection if its file lies in that part, or defines what that part inherits.
fn concerns(file: &Path, target: &Path, collection: &Path) -> bool {
    let is_inherited = matches!(
        file.file_stem().and_then(|stem| stem.to_str()),
        Some("folder" | "collection" | "opencollection" | "bruno")
    );
    target == collection
        || file.starts_with(target)
        || (is_inherited && file.parent().is_some_and(|folder| target.starts_with(folder)))
}

fn line(finding: &Finding, project: &Project) -> String {
    let (file, severity, rule) = (project.shown(&finding.file), json!(finding.severity), json!(finding.rule));
    let text = format!("{file}:{}: {}: {} [{}]", finding.line, to_text(&severity), finding.message, to_text(&rule));
    printable(&text) + "\n"
}
