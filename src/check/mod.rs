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

use std::collections::{HashMap, HashSet};

use tokio::task::block_in_place;

use self::computed::ComputedNames;
use self::declared::Declared;
use self::file::File;
pub use self::finding::{Finding, Severity};
use self::finding::{Findings, Rule};
use self::resolver::first_step;
use self::subject::Subject;
use crate::config::Config;
use crate::error::{Code, Result};
use crate::run::{Runner, unused_parts, unused_parts_above};
use crate::script::SyntaxError;
use crate::workspace::Workspace;

pub struct CheckResult {
    pub findings: Vec<Finding>,
    /// Each warning says what the check could not tell.
    pub warnings: Vec<String>,
}

/// Checks a collection. If no `environment` is named, a variable counts as defined when any environment has it.
pub async fn check(
    config: &Config,
    workspace: &Workspace,
    runner: &Runner,
    collection_path: &str,
    environment: Option<&str>,
) -> Result<CheckResult> {
    let mut findings = Findings::default();
    let collection = match block_in_place(|| workspace.collection(collection_path)) {
        Err(error) if error.code == Code::ParseError => {
            findings.add_parse_errors([error]);
            return Ok(CheckResult { findings: findings.into_sorted(), warnings: Vec::new() });
        }
        other => other?,
    };
    let plan = block_in_place(|| collection.plan(&[]))?;
    findings.add_parse_errors(plan.parse_failures);
    let files = File::all(&collection, &plan.items);
    let subject = Subject { config, workspace, collection: &collection, items: &plan.items, files: &files };
    let warnings = block_in_place(|| {
        check_files(subject, &mut findings);
        check_variables(subject, environment, &mut findings)
    })?;
    check_syntax(&files, runner, &mut findings).await?;
    Ok(CheckResult { findings: findings.into_sorted(), warnings })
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
    environments::check_secrets(subject, &all_environments, chosen, &is_set_later, findings)?;
    let resolver = declared::resolver(subject, &environment, &is_set_later)?;
    Ok(variables::check(subject, resolver, ComputedNames::new(subject.collection, by_scripts.effects), findings))
}

async fn check_syntax(files: &[File<'_>], runner: &Runner, findings: &mut Findings) -> Result<()> {
    let mut known = HashMap::new();
    for file in files {
        for &(slot, code) in &file.scripts {
            if !known.contains_key(code) {
                known.insert(code, runner.syntax_error(code).await.map_err(|error| error.in_file(file.name))?);
            }
            if let Some(SyntaxError { line, message }) = &known[code] {
                findings.add(Rule::ScriptSyntax, file.name, Some(file.line_in_script(slot, *line)), message);
            }
        }
    }
    Ok(())
}
