//! Checks the files of a collection's environments, and finds the secrets that have no value.

use std::collections::{HashMap, HashSet};

use super::credentials;
use super::finding::{Findings, Rule};
use super::subject::Subject;
use crate::error::Result;
use crate::model::{Environment, Extends, Field};
use crate::run::UnusedPart;
use crate::workspace::{EnvironmentChoice, Saved};

/// Reads and checks every environment, and returns each with its name.
pub(super) fn check_files(subject: Subject<'_>, findings: &mut Findings) -> Result<Vec<(String, Saved<Environment>)>> {
    let environments = subject.workspace.environments(Some(&subject.collection.path))?;
    let listed = environments.list()?;
    findings.add_parse_errors(listed.parse_failures);
    let mut all = Vec::new();
    for entry in listed.entries {
        let saved = environments.read(environments.file(&EnvironmentChoice::Filename(entry.filename))?)?.into_saved();
        for note in &saved.notes {
            findings.add_unused(&saved.file, UnusedPart::from(note));
        }
        credentials::check_environment(&saved, findings);
        all.push((entry.name, saved));
    }
    Ok(all)
}

/// Checks the secrets that a run in the `chosen` environment would see, or else those of every environment. A secret
/// that `is_set_later`, such as a token from a login, needs no value.
pub(super) fn check_secrets(
    subject: Subject<'_>,
    all: &[(String, Saved<Environment>)],
    chosen: Option<&str>,
    is_set_later: &dyn Fn(&str) -> bool,
    findings: &mut Findings,
) -> Result<()> {
    let chains: Vec<Vec<&Saved<Environment>>> = match chosen {
        Some(name) => {
            let environments = subject.workspace.environments(Some(&subject.collection.path))?;
            let file = environments.file(&EnvironmentChoice::Name(name.to_owned()))?;
            vec![with_ancestors(all, environments.name_of(&file))]
        }
        None => all.iter().map(|(_, saved)| vec![saved]).collect(),
    };
    let stored = subject.workspace.stored_secrets()?;
    for chain in chains {
        let mut seen = HashSet::new();
        for saved in chain {
            // Of several variables with one name, the last one in the nearest environment counts.
            for (index, variable) in saved.value.variables.iter().enumerate().rev() {
                let name = &variable.name;
                let is_in_effect = variable.enabled && !name.is_empty() && seen.insert(name);
                let has_value = variable.exposed_value.is_some() || stored.has(&saved.file, name);
                if is_in_effect && variable.secret && !has_value && !is_set_later(name) {
                    let message = format!("the secret `{name}` has no value; store one, or pass it to each run");
                    let line = saved.lines.of(Field::Variable(index));
                    findings.add(Rule::SecretWithoutValue, &saved.file, line, message);
                }
            }
        }
    }
    Ok(())
}

/// Returns an environment, then the one that it extends, and so on.
fn with_ancestors<'e>(all: &'e [(String, Saved<Environment>)], name: &str) -> Vec<&'e Saved<Environment>> {
    let mut unvisited: HashMap<_, _> = all.iter().map(|(name, saved)| (name.as_str(), saved)).collect();
    let first = unvisited.remove(name);
    let parent = |saved: &&'e Saved<Environment>| match &saved.value.extends {
        Some(Extends::One(parent)) => unvisited.remove(parent.as_str()),
        _ => None,
    };
    std::iter::successors(first, parent).collect()
}
