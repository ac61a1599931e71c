//! Changes to the pairs of a block, or of several blocks that add up to one.

use std::collections::HashMap;

use super::patch::Patch;
use crate::format::align::{Step, align};
use crate::format::bru::outline::{Item, MARGIN};
use crate::format::bru::tree::Pair;

/// A pair, with the index of its block.
type Held<'a> = (usize, &'a Pair<'a>);

fn pairs_in<'a>(patch: &Patch<'a>, held: &[usize]) -> Vec<Held<'a>> {
    let blocks = patch.blocks;
    held.iter().flat_map(|&index| blocks[index].pairs().iter().map(move |pair| (index, pair))).collect()
}

/// Pairs that are known by their key. Those that neither `old` nor `new` has are left alone.
pub fn fields(patch: &mut Patch, held: &[usize], old: &[Item], new: &[Item]) {
    let Some(&last) = held.last() else { return };
    // In auth and messages only the last block counts, and in it the first of a key. Elsewhere the last of a key does.
    let first_counts = patch.blocks[last].name.contains(':');
    let mut pairs = pairs_in(patch, if first_counts { &held[held.len() - 1..] } else { held });
    let mut place = Place::first_in(patch, last);
    if !first_counts {
        pairs.reverse();
    }
    for item in new {
        let was = old.iter().find(|old| old.key == item.key);
        match pairs.iter().find(|(_, pair)| pair.key == item.key) {
            Some(&(block, pair)) => {
                let old_value = was.map_or(&patch.text[pair.value_span.clone()], |was| &was.value);
                change_value(patch, (block, pair), old_value, &item.value);
                place = if block == last { Place::after(patch, (block, pair)) } else { place };
            }
            None if was != Some(item) => place.add(patch, &item.print(place.margin)),
            None => {}
        }
    }
    let has = |items: &[Item], pair: &Pair| items.iter().any(|item| item.key == pair.key);
    for (block, pair) in pairs.into_iter().filter(|(_, pair)| has(old, pair) && !has(new, pair)) {
        patch.replace(block, pair.span.clone(), "");
    }
}

/// Pairs that are known by their position.
pub fn rows(patch: &mut Patch, held: &[usize], old: &[Item], new: &[Item]) {
    let Some(&first) = held.first() else { return };
    let mut pairs = pairs_in(patch, held);
    let mut place = Place::first_in(patch, first);
    let (mut old, mut new): (Vec<_>, Vec<_>) = (old.iter().collect(), new.iter().collect());
    if pairs.len() != old.len() && stacked_descriptions(&old).eq(stacked_descriptions(&new)) {
        pairs.retain(|(_, pair)| !is_nameless(&pair.key));
        old.retain(|item| !is_nameless(&item.key));
        new.retain(|item| !is_nameless(&item.key));
    }
    if pairs.len() != old.len() {
        // The rows that were read are not these pairs one for one, so none can be kept.
        pairs.iter().for_each(|(block, pair)| patch.replace(*block, pair.span.clone(), ""));
        return new.iter().for_each(|item| place.add(patch, &item.print(place.margin)));
    }
    // A row that moves takes its lines along.
    let text = patch.text;
    let written: HashMap<&Item, &str> =
        old.iter().zip(&pairs).map(|(item, (_, pair))| (*item, &text[pair.span.clone()])).collect();
    for step in align(&old, &new) {
        match step {
            Step::Keep(at) => place = Place::after(patch, pairs[at]),
            Step::Change(at, to) => {
                match written.get(new[to]) {
                    Some(lines) => patch.replace(pairs[at].0, pairs[at].1.span.clone(), lines),
                    None => change_row(patch, pairs[at], old[at], new[to]),
                }
                place = Place::after(patch, pairs[at]);
            }
            Step::Remove(at) => patch.replace(pairs[at].0, pairs[at].1.span.clone(), ""),
            Step::Add(to) => match written.get(new[to]) {
                Some(lines) => place.add(patch, lines),
                None => place.add(patch, &new[to].print(place.margin)),
            },
        }
    }
}

fn is_nameless(key: &str) -> bool {
    matches!(key, "" | "~")
}

/// In an environment, descriptions that are stacked on one pair read as nameless rows before it.
fn stacked_descriptions<'a>(items: &[&'a Item]) -> impl Iterator<Item = (&'a Item, Option<&'a str>)> {
    let nameless = items.iter().enumerate().filter(|(_, item)| is_nameless(&item.key));
    nameless.map(|(at, item)| (*item, items.get(at + 1).map(|next| next.annotations.as_str())))
}

fn change_row(patch: &mut Patch, (block, pair): Held, old: &Item, new: &Item) {
    if old.annotations != new.annotations {
        let margin = patch.margin_of(pair).unwrap_or(MARGIN);
        patch.replace(block, pair.span.start..pair.key_span.start, &(new.print_annotations(margin) + margin));
    }
    if old.key != new.key {
        patch.replace(block, pair.key_span.clone(), &new.key);
    }
    change_value(patch, (block, pair), &old.value, &new.value);
}

fn change_value(patch: &mut Patch, (block, pair): Held, old: &str, new: &str) {
    if old == new {
        return;
    }
    let span = pair.value_span.clone();
    if span.is_empty() && patch.text[..span.start].ends_with(':') {
        patch.replace(block, span, &format!(" {new}"));
    } else {
        patch.change_lines(block, span, old, new);
    }
}

/// Where the next new pair goes, and how its neighbours are indented.
#[derive(Clone, Copy)]
struct Place<'a> {
    block: usize,
    offset: usize,
    margin: &'a str,
}

impl<'a> Place<'a> {
    fn first_in(patch: &Patch<'a>, index: usize) -> Self {
        let block = &patch.blocks[index];
        match block.pairs().first() {
            Some(pair) => Self { offset: pair.span.start, ..Self::after(patch, (index, pair)) },
            None => Self { block: index, offset: block.span.end - "}".len(), margin: MARGIN },
        }
    }

    fn after(patch: &Patch<'a>, (block, pair): Held) -> Self {
        Self { block, offset: pair.span.end, margin: patch.margin_of(pair).unwrap_or(MARGIN) }
    }

    fn add(self, patch: &mut Patch, lines: &str) {
        patch.replace(self.block, self.offset..self.offset, lines);
    }
}
