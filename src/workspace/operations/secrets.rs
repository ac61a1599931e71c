//! Sends the values of an environment's secrets to the store, and keeps them out of its file and of the diff.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;
use serde_json::Value;

use crate::error::Result;
use crate::format::variable_text;
use crate::model::{Environment, EnvironmentVariable};
use crate::workspace::definition::{Edit, FieldPath};
use crate::workspace::disk::location::Location;
use crate::workspace::disk::parsed_file::ParsedFile;
use crate::workspace::secrets::SecretStore;
use crate::workspace::transaction::Transaction;

/// A stored secret is masked anywhere in a diff, unless it is so short that it would match ordinary text.
const SHORTEST_MASKED: usize = 6;

/// Moves the values of secrets from `environment` to the store. A secret without a value keeps its stored one.
pub fn move_to_store(transaction: &mut Transaction, file: &Location, environment: &mut Environment) -> Result<()> {
    let stored = transaction.secrets()?.take(file);
    let mut values = IndexMap::new();
    let mut given = Vec::new();
    for variable in environment.variables.iter_mut().filter(|variable| variable.secret) {
        let value = std::mem::replace(&mut variable.value, "".into());
        if value != "" {
            given.push(format!("`{}`", variable.name));
            values.insert(variable.name.clone(), value);
        } else if let Some(kept) = stored.get(&variable.name) {
            values.entry(variable.name.clone()).or_insert_with(|| kept.clone());
        }
    }
    for EnvironmentVariable { name, value, .. } in &environment.variables {
        if value == "" && stored.contains_key(name) && !values.contains_key(name) {
            transaction.warn(format!("`{name}` is no longer a secret, and has lost its stored value"));
        }
    }
    for value in values.values().filter_map(Value::as_str).filter(|value| value.len() >= SHORTEST_MASKED) {
        transaction.mask(value);
    }
    transaction.secrets()?.put(file, values);
    if !given.is_empty() && matches!(*transaction.secret_store, SecretStore::Memory(_)) {
        let names = given.join(", ");
        transaction.warn(format!(
            "secrets are kept in memory, so {names} will not survive a restart or the end of a command; set \
            BRUNO_SECRETS_KEY to save secrets"
        ));
    }
    Ok(())
}

/// Masks two kinds of values in the old text: those written on a secret, and those that become secret in `new`.
pub fn mask_in_diff(transaction: &mut Transaction, old: &Environment, new: &Environment) {
    let (secret_names, secret_values): (HashSet<_>, HashSet<_>) =
        new.variables.iter().filter(|one| one.secret).map(|one| (&one.name, &one.value)).unzip();
    for EnvironmentVariable { name, value, exposed_value, .. } in &old.variables {
        if let Some(exposed) = exposed_value {
            transaction.mask(&variable_text(exposed));
        }
        if secret_names.contains(name) || secret_values.contains(value) {
            transaction.mask(&variable_text(value));
        }
    }
}

/// Gives a renamed secret its stored value. Only a `set` of a variable's `name` counts as a rename, because in a
/// replaced list a new name may be an unrelated secret.
pub fn follow_renames(
    transaction: &mut Transaction,
    old: &ParsedFile<Environment>,
    new: &Environment,
    edit: &Edit,
) -> Result<()> {
    let secrets = transaction.secrets()?;
    let stored = secrets.take(&old.file);
    let mut values = stored.clone();
    let new_names: HashSet<_> = new.variables.iter().map(|variable| variable.name.as_str()).collect();
    let set: BTreeMap<_, _> = (edit.set.iter().flatten())
        .filter_map(|(path, value)| Some((FieldPath::parse(path).ok()?, value.as_str()?)))
        .collect();
    for (index, variable) in old.value.variables.iter().enumerate() {
        if let Some(new_name) = set.get(&FieldPath::parse(&format!("variables[{index}].name"))?)
            && new_names.contains(new_name)
            && let Some(value) = stored.get(&variable.name)
        {
            values.insert((*new_name).to_owned(), value.clone());
        }
    }
    secrets.put(&old.file, values);
    Ok(())
}
