//! Finds the faults in a collection without sending anything.
//!
//! It says nothing about style. Where it cannot be sure, it warns or stays silent. Its work grows in proportion to the
//! collection, so nothing that requests share may be read or searched once for each request.

mod computed;
mod credentials;
mod declared;
mod environments;
mod file;
mod finding;
mod globals;
mod operators;
mod references;
mod resolver;
mod scripts;
mod subject;
mod suggestions;
mod targets;
mod templates;
mod variables;

use std::collections::HashSet;

use indexmap::IndexMap;

use self::computed::ComputedNames;
use self::declared::Declared;
use self::file::File;
pub use self::finding::{Finding, Severity};
use self::finding::{Findings, Rule};
use self::subject::Subject;
use crate::blocking::in_background;
use crate::config::Config;
use crate::error::{Code, Result};
use crate::run::{Runner, unused_parts, unused_parts_above};
use crate::script::SyntaxError;
use crate::variables::first_step;
use crate::workspace::Workspace;

pub struct CheckResult {
    pub findings: Vec<Finding>,
    /// Each warning says what the check could not tell.
    pub warnings: Vec<String>,
}

/// A check that lacks only the syntax of its scripts, which the engine judges.
#[derive(Default)]
pub struct Unfinished {
    findings: Findings,
    warnings: Vec<String>,
    /// Maps the code of each script to the files that hold it, each with the script's first line.
    scripts: IndexMap<String, Vec<(String, u32)>>,
}

/// Begins the check of a collection, and blocks. If no `environment` is named, a variable counts as defined when any
/// environment has it.
pub fn begin(
    config: &Config,
    workspace: &Workspace,
    collection_path: &str,
    environment: Option<&str>,
) -> Result<Unfinished> {
    let mut check = Unfinished::default();
    let collection = match workspace.collection(collection_path) {
        Err(error) if error.code == Code::ParseError => {
            check.findings.add_parse_errors([error]);
            return Ok(check);
        }
        other => other?,
    };
    let plan = collection.plan(&[])?;
    check.findings.add_parse_errors(plan.parse_failures);
    let files = File::all(&collection, &plan.items);
    let subject = Subject { config, workspace, collection: &collection, items: &plan.items, files: &files };
    check_files(subject, &mut check.findings);
    check.warnings = check_variables(subject, environment, &mut check.findings)?;
    for file in &files {
        for &(slot, code) in &file.scripts {
            check
                .scripts
                .entry(code.to_owned())
                .or_default()
                .push((file.name.to_owned(), file.line_in_script(slot, 1)));
        }
    }
    Ok(check)
}

impl Unfinished {
    pub async fn finish(self, runner: &Runner) -> Result<CheckResult> {
        let Self { mut findings, warnings, scripts } = self;
        for (code, places) in scripts {
            let outcome = runner.syntax_error(&code).await.map_err(|error| error.in_file(&places[0].0))?;
            let Some(SyntaxError { line, message }) = outcome else { continue };
            for (file, first_line) in places {
                findings.add(Rule::ScriptSyntax, &file, Some(first_line + line.saturating_sub(1)), &message);
            }
        }
        in_background(move || Ok(CheckResult { findings: findings.into_sorted(), warnings })).await
    }
}

/// Applies the rules that look at one file at a time.
fn check_files(subject: Subject<'_>, findings: &mut Findings) {
    for file in subject.files {
        credentials::check_file(file, findings);
    }
    for (file, part) in unused_parts_above(subject.collection, subject.items) {
        findings.add_unused(file, part);
    }
    for item in subject.items {
        for part in unused_parts(&item.request) {
            findings.add_unused(&item.request.file, part);
        }
        operators::check(&item.request, findings);
    }
    credentials::check_config(&subject.collection.config, findings);
    references::check(subject, findings);
}

/// Checks the scripts and the environments, and then the placeholders that they must fill. Returns the warnings.
fn check_variables(subject: Subject<'_>, chosen: Option<&str>, findings: &mut Findings) -> Result<Vec<String>> {
    let all_environments = environments::check_files(subject, findings)?;
    let by_scripts = scripts::check(subject, findings);
    let mut environment = Declared::default();
    match chosen {
        Some(name) => environment = Declared::active(subject, Some(subject.collection), name)?,
        None => all_environments.iter().for_each(|(_, saved)| environment.add(saved.value.clone())),
    }
    let after_responses = subject.files.iter().flat_map(|file| &file.vars.res).filter(|variable| variable.enabled);
    let after_responses: HashSet<_> = after_responses.map(|variable| variable.name.as_str()).collect();
    let is_set_later = |name: &str| {
        // The caller answers prompts, and an OAuth2 token brings its own variables.
        name.starts_with('?')
            || name.starts_with("$oauth2.")
            || environment.has_external_secret(name)
            || [name, first_step(name)]
                .iter()
                .any(|name| after_responses.contains(name) || by_scripts.names.contains(*name))
    };
    let patterns = by_scripts.narrow_patterns();
    let may_be_set = |name: &str| is_set_later(name) || patterns.iter().any(|pattern| pattern.matches(name));
    environments::check_secrets(subject, &all_environments, chosen, &may_be_set, findings)?;
    let resolver = declared::resolver(subject, &environment, &is_set_later)?;
    Ok(variables::check(subject, resolver, ComputedNames::new(subject.collection, by_scripts.effects), findings))
}
