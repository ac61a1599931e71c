//! Pairs the operations of two versions of a description.

use std::collections::HashMap;

use super::template::Template;
use crate::openapi::Operation;

/// The partner of each operation, by its index in its own description.
pub struct Pairing {
    pub new_of_old: Vec<Option<usize>>,
    pub old_of_new: Vec<Option<usize>>,
}

type Key = fn(&Operation) -> Option<String>;

/// The keys are tried in turn. The first tells apart the operations that share an id, which descriptions often get wrong.
const KEYS: [Key; 4] = [
    |operation| Some(format!("{} {}", operation.id.as_ref()?, route_key(&operation.method, &operation.path))),
    |operation| operation.id.clone(),
    |operation| Some(operation.name()),
    |operation| Some(route_key(&operation.method, &operation.path)),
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
}

/// Returns the method with the path, less the names of its parameters.
pub fn route_key(method: &str, path: &str) -> String {
    format!("{method} {}", Template::parse(path).shape())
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
