//! Pairs the operations of two versions of a description.

use std::collections::{HashMap, HashSet};

use crate::openapi::{Description, Operation, PathTemplate};

/// The partner of each operation, by its index in its own description.
pub struct Pairing {
    pub new_of_old: Vec<Option<usize>>,
    pub old_of_new: Vec<Option<usize>>,
}

type Key = fn(&Operation) -> Option<String>;

/// The keys are tried in turn. The first tells apart the operations that share an id, which descriptions often get wrong.
const KEYS: [Key; 5] = [
    |operation| Some(format!("{} {}", operation.id.as_ref()?, route_key(&operation.method, &operation.path))),
    |operation| operation.id.clone(),
    |operation| Some(operation.name()),
    |operation| Some(route_key(&operation.method, &operation.path)),
    |operation| Some(format!("{} {:?}", function_name(operation)?, operation.tags)),
];

impl Pairing {
    pub fn of(old: &[Operation], new: &[Operation]) -> Self {
        let mut pairing = Self { new_of_old: vec![None; old.len()], old_of_new: vec![None; new.len()] };
        for key in KEYS {
            let new_by_key = unpaired(new, &pairing.old_of_new, key);
            for (key, old_indexes) in unpaired(old, &pairing.new_of_old, key) {
                if let (&[old], Some(&[new])) = (&old_indexes[..], new_by_key.get(&key).map(Vec::as_slice)) {
                    (pairing.new_of_old[old], pairing.old_of_new[new]) = (Some(new), Some(old));
                }
            }
        }
        pairing
    }

    /// Returns the old and the new version of each operation that has both.
    pub fn pairs<'a>(&self, old: &'a [Operation], new: &'a [Operation]) -> impl Iterator<Item = [&'a Operation; 2]> {
        old.iter().zip(&self.new_of_old).filter_map(|(operation, partner)| Some([operation, &new[(*partner)?]]))
    }
}

/// FastAPI makes an id of a function's name, the path and the method, as in `list_pets_pets_get`. Only the name
/// outlasts a move.
fn function_name(operation: &Operation) -> Option<&str> {
    let path = operation.written_path.replace(|letter: char| !letter.is_alphanumeric(), "_");
    operation.id.as_ref()?.strip_suffix(&format!("{path}_{}", operation.method.to_lowercase()))
}

/// Returns whether segments have moved between the base path and the paths, while the URLs stayed the same.
pub fn has_shifted_base_path(old: &Description, new: &Description) -> bool {
    let keys = |description: &Description, base_path: &str| -> HashSet<_> {
        let on_shared_servers = description.operations.iter().filter(|each| each.servers.is_empty());
        on_shared_servers.map(|each| route_key(&each.method, &[base_path, &each.path].concat())).collect()
    };
    let shared = |old_base: &str, new_base: &str| keys(old, old_base).intersection(&keys(new, new_base)).count();
    let (old_base, new_base) = (old.base_path(), new.base_path());
    old_base != new_base && shared(&old_base, &new_base) > shared("", "")
}

/// Returns the method with the path, less the names of its parameters.
pub fn route_key(method: &str, path: &str) -> String {
    format!("{method} {}", PathTemplate::parse(path).shape())
}

fn unpaired(operations: &[Operation], partners: &[Option<usize>], key: Key) -> HashMap<String, Vec<usize>> {
    let mut indexes = HashMap::<_, Vec<_>>::new();
    for (index, operation) in operations.iter().enumerate() {
        if let (None, Some(key)) = (partners[index], key(operation)) {
            indexes.entry(key).or_default().push(index);
        }
    }
    indexes
}
