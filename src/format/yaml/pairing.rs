//! Tells which items of a changed list are which items of the old one.

use std::collections::HashMap;
use std::hash::Hash;

use indexmap::IndexMap;
use serde_json::Value;

use super::emit::fields;
use super::{Entry, Kind, Node};
use crate::format::align::Differ;

/// Where an item of the new list comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The old item at this index, perhaps changed. These indices ascend.
    Stays(usize),
    /// The old item at this index, unchanged.
    Moves(usize),
    New,
}

/// Pairs equal items first, then those of the same name, then those in the same place.
pub fn origins(old: &[Value], new: &[Value]) -> Vec<Origin> {
    let mut pairing = Pairing { origins: vec![Origin::New; new.len()], differ: Differ::start() };
    let whole = Stretch { old: (0..old.len()).collect(), new: (0..new.len()).collect() };
    let mut unequal = pairing.pair_by(&whole, |index| &old[index], |index| &new[index]);
    pairing.pair_moved(&mut unequal, old, new);
    for stretch in unequal {
        for Stretch { old, new } in pairing.pair_by(&stretch, |index| name(&old[index]), |index| name(&new[index])) {
            if old.len() == new.len() {
                old.into_iter().zip(new).for_each(|(from, to)| pairing.origins[to] = Origin::Stays(from));
            }
        }
    }
    pairing.origins
}

/// `old` after the changes to the items of lists that `new` also reorders, with each item still in its place.
///
/// Only an unchanged item can take its text along, so an edit that does both takes two steps.
pub fn changed_in_place(old: &Value, new: &Value) -> Value {
    match (old, new) {
        (Value::Object(old), _) => old.iter().map(|(key, field)| (key, changed_in_place(field, &new[key]))).collect(),
        (Value::Array(old), Value::Array(new)) => {
            let pairs = namesakes(old, new);
            let is_reordered = !pairs.is_sorted_by_key(|(_, to)| to);
            let mut items = old.clone();
            for (from, to) in pairs {
                items[from] = if is_reordered { new[to].clone() } else { changed_in_place(&old[from], &new[to]) };
            }
            items.into()
        }
        _ => old.clone(),
    }
}

/// The old and new index of each item whose name no other has, in the old order.
fn namesakes(old: &[Value], new: &[Value]) -> Vec<(usize, usize)> {
    let mut places: IndexMap<&str, [Vec<usize>; 2]> = IndexMap::new();
    for (side, items) in [old, new].into_iter().enumerate() {
        for (index, name) in items.iter().enumerate().filter_map(|(index, item)| Some((index, name(item)?))) {
            places.entry(name).or_default()[side].push(index);
        }
    }
    let unique = places.into_values().filter(|[old, new]| old.len() == 1 && new.len() == 1);
    unique.map(|[old, new]| (old[0], new[0])).collect()
}

/// An item goes by its first text.
fn name(item: &Value) -> Option<&str> {
    item.as_str().or_else(|| fields(item).find_map(|(_, field)| field.as_str()))
}

/// The indices of items that lie between the same two pairs.
struct Stretch {
    old: Vec<usize>,
    new: Vec<usize>,
}

struct Pairing {
    origins: Vec<Origin>,
    differ: Differ,
}

impl Pairing {
    /// Pairs the items whose keys are equal, in order, and gives the stretches that are left.
    fn pair_by<K: Hash + Eq>(
        &mut self,
        stretch: &Stretch,
        old_key: impl Fn(usize) -> K,
        new_key: impl Fn(usize) -> K,
    ) -> Vec<Stretch> {
        let mut numbers = HashMap::new();
        let mut number = |key| {
            let next = numbers.len();
            *numbers.entry(key).or_insert(next)
        };
        let old: Vec<_> = stretch.old.iter().map(|index| number(old_key(*index))).collect();
        let new: Vec<_> = stretch.new.iter().map(|index| number(new_key(*index))).collect();
        let mut left = Vec::new();
        for run in self.differ.runs(&old, &new) {
            let (old, new) = (&stretch.old[run.old], &stretch.new[run.new]);
            if run.is_equal {
                old.iter().zip(new).for_each(|(from, to)| self.origins[*to] = Origin::Stays(*from));
            } else {
                left.push(Stretch { old: old.to_vec(), new: new.to_vec() });
            }
        }
        left
    }

    /// Takes the items that left one stretch for another out of both.
    fn pair_moved(&mut self, stretches: &mut [Stretch], old: &[Value], new: &[Value]) {
        let mut unpaired: HashMap<&Value, Vec<usize>> = HashMap::new();
        for from in stretches.iter().flat_map(|stretch| &stretch.old).rev() {
            unpaired.entry(&old[*from]).or_default().push(*from);
        }
        let mut has_moved = vec![false; old.len()];
        for to in stretches.iter().flat_map(|stretch| &stretch.new) {
            if let Some(from) = unpaired.get_mut(&new[*to]).and_then(Vec::pop) {
                (self.origins[*to], has_moved[from]) = (Origin::Moves(from), true);
            }
        }
        for stretch in stretches {
            stretch.old.retain(|from| !has_moved[*from]);
            stretch.new.retain(|to| self.origins[*to] == Origin::New);
        }
    }
}

/// The index in the file of each item that was read from it. A file may hold more, which the reader passed over.
pub fn locate(read: &[Value], in_file: &[Entry]) -> Option<Vec<usize>> {
    if read.len() == in_file.len() {
        return Some((0..read.len()).collect());
    }
    let mut rest = in_file.iter().enumerate();
    read.iter().map(|item| Some(rest.find(|(_, entry)| resembles(&entry.value, item))?.0)).collect()
}

fn resembles(node: &Node, item: &Value) -> bool {
    let holds = |node: Option<&Node>, value: &Value| match (node, value.as_str()) {
        (_, None | Some("")) => true,
        (Some(node), text) => node.text() == text || !matches!(node.kind, Kind::Scalar(..)),
        (None, _) => false,
    };
    !node.is_null() && holds(Some(node), item) && fields(item).all(|(key, field)| holds(node.get(key), field))
}
