//! Changes a file by what differs between two outlines, and keeps every other byte.

mod pairs;
mod patch;

use patch::Patch;

use super::grammar::METHODS;
use super::outline::{Draft, DraftContent, Item, MARGIN, Outline, Section};
use super::tree::{Block, Content};
use crate::format::align::{Step, align};

/// `blocks` are those of `text`, and `old` is the outline of what they hold. `gap` stands between new blocks.
pub fn splice(text: &str, blocks: &[Block], old: &Outline, new: &Outline, gap: &str) -> String {
    let mut patch = Patch::new(text, blocks);
    // A block that the file lacks goes after the nearest one that Bruno writes before it.
    let mut anchor = None;
    for (old, new) in old.iter().zip(new) {
        let held: Vec<usize> = (0..blocks.len()).filter(|index| new.holds(blocks[*index].name)).collect();
        if old != new {
            section(&mut patch, &held, old, new, anchor);
        }
        anchor = held.last().copied().or(anchor);
    }
    patch.finish(gap)
}

fn section(patch: &mut Patch, held: &[usize], old: &Section, new: &Section, anchor: Option<usize>) {
    if matches!(new.names[..], ["example" | "body:grpc" | "body:ws"]) {
        return repeated(patch, held, &old.drafts, &new.drafts, anchor);
    }
    match (old.drafts.first(), new.drafts.first()) {
        (_, Some(new)) if held.is_empty() => patch.add_block(anchor, new),
        (old, Some(new)) => change(patch, held, old, new),
        (Some(Draft { name, content: DraftContent::Fields(old) }), None)
            if matches!(&**name, "meta" | "settings" | "app") =>
        {
            // Keys that we do not know keep their block.
            pairs::fields(patch, held, old, &[]);
            let is_emptied =
                |block: &Block| block.pairs().iter().all(|pair| old.iter().any(|item| item.key == pair.key));
            held.iter().filter(|index| is_emptied(&patch.blocks[**index])).for_each(|index| patch.remove_block(*index));
        }
        (_, None) => held.iter().for_each(|index| patch.remove_block(*index)),
    }
}

/// Each block is one item of a list.
fn repeated(patch: &mut Patch, held: &[usize], old: &[Draft], new: &[Draft], anchor: Option<usize>) {
    // Reading supplies a first message where the file has none.
    let old = if held.len() == old.len() { old } else { &[] };
    let mut anchor = held.first().map_or(anchor, |first| first.checked_sub(1));
    for step in align(old, new) {
        match step {
            Step::Keep(at) => anchor = Some(held[at]),
            Step::Change(at, to) => {
                change(patch, &held[at..=at], Some(&old[at]), &new[to]);
                anchor = Some(held[at]);
            }
            Step::Remove(at) => patch.remove_block(held[at]),
            Step::Add(to) => patch.add_block(anchor, &new[to]),
        }
    }
}

/// `held` are the blocks, one or more, that together read as `old`.
fn change(patch: &mut Patch, held: &[usize], old: Option<&Draft>, new: &Draft) {
    let Some((&last, earlier)) = held.split_last() else { return };
    let block = &patch.blocks[last];
    if old.map_or(block.name, |old| &old.name) != new.name && !matches!(block.name, "body" | "query") {
        patch.replace(last, block.span.start..block.span.start + block.name.len(), &new.name);
        if METHODS.contains(&new.name.as_str()) {
            // Left in the file, this key would overrule the block's name.
            pairs::fields(patch, held, &[Item::new("method", "")], &[]);
        }
    }
    match (old.map(|old| &old.content), &new.content, &block.content) {
        (Some(DraftContent::Fields(old)), DraftContent::Fields(new), _) => pairs::fields(patch, held, old, new),
        (_, DraftContent::Fields(new), _) => pairs::fields(patch, held, &[], new),
        (Some(DraftContent::Rows(old)), DraftContent::Rows(new), _) => pairs::rows(patch, held, old, new),
        (_, DraftContent::Rows(new), _) => pairs::rows(patch, held, &[], new),
        (old, DraftContent::Text(new), Content::Text { raw, start, .. }) => {
            let old = if let Some(DraftContent::Text(old)) = old { old } else { "" };
            patch.change_lines(last, *start..start + raw.len(), old, new);
        }
        _ => {
            let margin = block.pairs().first().and_then(|pair| patch.margin_of(pair)).unwrap_or(MARGIN);
            let old = old.map(|old| old.print(margin)).unwrap_or_default();
            patch.change_lines(last, block.span.clone(), &old, &new.print(margin));
            earlier.iter().for_each(|index| patch.remove_block(*index));
        }
    }
}
