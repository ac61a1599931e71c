//! Replaces, adds and removes entries in a YAML text, in the style of what stands around them.

use std::ops::Range;

use serde_json::Value;

use super::emit::{Blocks, Dialect, EMPTY_FILE, Layout};
use super::{Entry, Kind, Node, Style, scan};

/// An entry, and whether it stands between brackets.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub entry: &'a Entry<'a>,
    in_flow: bool,
}

impl<'a> Place<'a> {
    pub fn of(parent: &Node, entry: &'a Entry<'a>) -> Self {
        Self { entry, in_flow: parent.is_flow() }
    }
}

#[derive(Clone, Copy)]
pub enum Added<'v> {
    Pair(&'v str, &'v Value),
    Item(&'v Value),
    /// The item at this index, which takes its text and comments along.
    Moved(usize, &'v Value),
}

/// The entries that leave a list or a map, and those that come.
pub struct Rearrangement<'v> {
    is_removed: Vec<bool>,
    /// What goes before each entry, and after the last.
    added: Vec<Vec<Added<'v>>>,
}

impl<'v> Rearrangement<'v> {
    pub fn of(node: &Node) -> Self {
        let count = node.entries().len();
        Self { is_removed: vec![false; count], added: vec![Vec::new(); count + 1] }
    }

    pub fn remove(&mut self, index: usize) {
        self.is_removed[index] = true;
    }

    pub fn keep(&mut self, index: usize) {
        self.is_removed[index] = false;
    }

    pub fn add(&mut self, before: usize, added: Added<'v>) {
        self.added[before].push(added);
    }

    pub fn removed(&self) -> impl Iterator<Item = usize> {
        (0..self.is_removed.len()).filter(|index| self.is_removed[*index])
    }

    /// What changes between each two entries that stay: the indices that go, and what comes instead.
    fn gaps(&self) -> impl Iterator<Item = (Range<usize>, Vec<Added<'v>>)> {
        let ends = (0..self.added.len()).filter(|index| self.is_removed.get(*index) != Some(&true));
        let gaps = ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end));
        let gaps = gaps.map(|gap| (gap.clone(), self.added[gap.start..=gap.end].concat()));
        gaps.filter(|(removed, added)| !removed.is_empty() || !added.is_empty())
    }
}

/// Gathers edits to a text that is empty or ends in a line break.
pub struct Editor<'a> {
    text: &'a str,
    layout: Layout<'a>,
    line_break: &'static str,
    edits: Vec<(Range<usize>, String)>,
}

impl<'a> Editor<'a> {
    pub fn new(text: &'a str, root: &Node, dialect: &'a Dialect, line_break: &'static str) -> Self {
        Self { text, layout: Layout::of_file(text, root, dialect), line_break, edits: Vec::new() }
    }

    pub fn is_untouched(&self) -> bool {
        self.edits.is_empty()
    }

    pub fn finish(mut self) -> String {
        self.edits.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut edited, mut done) = (String::with_capacity(self.text.len()), 0);
        for (range, replacement) in &self.edits {
            edited.extend([self.slice(done..range.start), replacement]);
            done = done.max(range.end);
        }
        edited + scan::after(self.text, done)
    }

    /// Gives an entry another value. Its quotes, its brackets and the comment on its first line stay.
    pub fn replace(&mut self, Place { entry, in_flow }: Place, new: &Value) {
        let node = &entry.value;
        let mut layout = self.layout;
        if let (Kind::Scalar(text, quotes @ (Style::SingleQuoted | Style::DoubleQuoted)), true) =
            (&node.kind, new.is_string())
            && !text.is_empty()
        {
            layout.quotes = *quotes;
        }
        let has_brackets = node.is_flow() && !node.entries().is_empty() && !node.is_alias();
        if in_flow || (has_brackets && (new.is_array() || new.is_object())) {
            return match &entry.key {
                Some(key) if node.span.is_empty() => {
                    self.edit(key.span.end..node.span.end, &format!(": {}", layout.flow(new)))
                }
                Some(key) if key.span.end + 1 == node.span.start => {
                    self.edit(node.span.clone(), &format!(" {}", layout.flow(new)))
                }
                _ => self.edit(node.span.clone(), &layout.flow(new)),
            };
        }
        let column = self.column(entry);
        layout.blocks = self.blocks_before(scan::next_line(self.text, node.span.end), column);
        layout.step = self.block_step(node, column).filter(|_| new.is_string()).unwrap_or(layout.step);
        let (start, written) = match &entry.key {
            Some(key) => (scan::next_token(self.text, key.span.end) + 1, layout.after_colon(new, column)),
            None => (entry.start + 1, layout.after_dash(new, column)),
        };
        let is_inline = matches!(node.kind, Kind::Scalar(_, style) if !matches!(style, Style::Block { .. }));
        if let Some(inline) = written.strip_prefix(' ').filter(|inline| !inline.contains('\n') && !new.is_object())
            && is_inline
            && !node.span.is_empty()
        {
            return self.edit(node.span.clone(), inline);
        }
        self.replace_lines(start, node, &written);
    }

    /// Writes a value from just after its colon or dash to the end of its last line.
    fn replace_lines(&mut self, start: usize, node: &Node, written: &str) {
        let comment_at = |at| Some(scan::line_after(self.text, at)).filter(|rest| rest.trim_start().starts_with('#'));
        let comment = match node.kind {
            Kind::Scalar(_, Style::Block { .. }) => comment_at(scan::token_end(self.text, node.span.start)),
            Kind::Scalar(..) => comment_at(node.span.end),
            _ => None,
        };
        let comment = comment.or_else(|| comment_at(start)).or_else(|| comment_at(node.span.end)).unwrap_or_default();
        let (head, tail) = written.split_at(scan::line_end(written, 0));
        self.edit(start..scan::line_end(self.text, node.span.end), &format!("{head}{comment}{tail}"));
    }

    /// Whether single entries can come and go, or the whole must be written anew.
    pub fn can_rearrange(&self, node: &Node, plan: &Rearrangement) -> bool {
        let Some(first) = node.entries().first() else { return false };
        let keeps_one = plan.is_removed.contains(&false);
        if node.is_flow() {
            // A pair in a list, as in `[a: b]`, is a map without braces.
            return keeps_one && (first.start != node.span.start || plan.gaps().next().is_none());
        }
        keeps_one || (self.starts_line(first) && plan.added.iter().any(|added| !added.is_empty()))
    }

    pub fn rearrange(&mut self, node: &Node, plan: &Rearrangement, is_top: bool) {
        let entries = node.entries();
        let moved: std::collections::HashSet<_> = plan
            .added
            .iter()
            .flatten()
            .filter_map(|added| match added {
                Added::Moved(index, _) => Some(*index),
                _ => None,
            })
            .collect();
        for (removed, added) in plan.gaps() {
            if is_top && node.is_flow() && entries.is_empty() {
                let lines: Vec<_> = added.iter().map(|added| written(self.layout, *added, 0)).collect();
                self.replace_lines(node.span.start, node, &lines.join("\n"));
            } else if node.is_flow() {
                self.fill_flow_gap(node, removed, &added);
            } else if removed.start == 0 && entries.first().is_some_and(|first| !self.starts_line(first)) {
                self.fill_gap_after_dash(entries, removed, &added);
            } else {
                self.add_lines(node, &removed, &added, is_top);
                removed.for_each(|index| self.remove_lines(entries, index, moved.contains(&index), is_top));
            }
        }
    }

    fn fill_flow_gap(&mut self, node: &Node, removed: Range<usize>, added: &[Added]) {
        let entries = node.entries();
        let lead = entries.first().map_or("", |first| self.slice(node.span.start..first.start));
        let separator = lead.rsplit_once('\n').map_or_else(|| ", ".to_owned(), |(_, indent)| format!(",\n{indent}"));
        let written: Vec<_> = added
            .iter()
            .map(|added| match *added {
                Added::Pair(key, value) => self.layout.flow_pair(key, value),
                Added::Item(value) => self.layout.flow(value),
                Added::Moved(index, _) => self.slice(entries[index].start..entries[index].value.span.end).to_owned(),
            })
            .collect();
        let written = written.join(&separator);
        let separator = if added.is_empty() { "" } else { &separator };
        match (removed.start.checked_sub(1), entries.get(removed.end)) {
            (_, Some(next)) => self.edit(entries[removed.start].start..next.start, &format!("{written}{separator}")),
            (Some(previous), None) => {
                let range = entries[previous].value.span.end..entries[removed.end - 1].value.span.end;
                self.edit(range, &format!("{separator}{written}"));
            }
            (None, None) => self.edit(node.span.start + 1..node.span.end - 1, &written),
        }
    }

    /// The first entry of an item shares its line with the item's dash, which must stay.
    fn fill_gap_after_dash(&mut self, entries: &[Entry], removed: Range<usize>, added: &[Added]) {
        let (start, column) = (entries[0].start, self.column(&entries[0]));
        let end = removed.last().map_or(start, |last| scan::skip_spaces(self.text, self.end_of(&entries[last])));
        let line = |added: &Added| format!("{}\n{}", written(self.layout, *added, column), " ".repeat(column));
        self.edit(start..end, &added.iter().map(line).collect::<String>());
    }

    fn add_lines(&mut self, node: &Node, removed: &Range<usize>, added: &[Added], is_top: bool) {
        let entries = node.entries();
        let column = entries.first().map_or(0, |first| self.column(first));
        let at = match (removed.start.checked_sub(1), entries.first()) {
            (Some(previous), _) => self.end_of(&entries[previous]),
            (None, Some(first)) if first.key.is_some() => scan::line_start(self.text, first.start),
            (None, Some(_)) => self.start_with_comments(entries, 0),
            (None, None) => self.text.len(),
        };
        let follows_gap = entries[removed.clone()].iter().map(|entry| self.end_of(entry));
        let is_safe = follows_gap.chain([at]).all(|at| self.blocks_before(at, column) != Blocks::None);
        let mut layout = self.layout;
        layout.blocks = if is_safe { layout.blocks } else { Blocks::None };
        // A blank line would become part of a `|+` block.
        let mut takes_blank = at > 0 && removed.start > 0 && !ends_open(&entries[removed.start - 1].value);
        let mut lines = String::new();
        for added in added {
            if is_top && takes_blank && matches!(added, Added::Pair(key, _) if layout.dialect.spaced_keys.contains(key))
            {
                lines.push('\n');
            }
            takes_blank = true;
            lines += &match *added {
                Added::Moved(index, _) if self.starts_line(&entries[index]) && !ends_open(&entries[index].value) => {
                    self.slice(self.start_with_comments(entries, index)..self.end_of(&entries[index])).to_owned()
                }
                added => format!("{}{}\n", " ".repeat(column), written(layout, added, column)),
            };
        }
        let leaves_nothing = is_top && lines.is_empty() && removed.len() == entries.len();
        self.edit(at..at, if leaves_nothing { EMPTY_FILE } else { &lines });
    }

    fn remove_lines(&mut self, entries: &[Entry], index: usize, has_moved: bool, is_top: bool) {
        let entry = &entries[index];
        let previous = index.checked_sub(1).map(|previous| &entries[previous]);
        let start = match previous {
            _ if has_moved && !ends_open(&entry.value) => self.start_with_comments(entries, index),
            Some(previous) if is_top => scan::lines_above(self.text, entry.start, self.end_of(previous), str::is_empty),
            _ => scan::line_start(self.text, entry.start),
        };
        let mut end = self.end_of(entry);
        while previous.is_some_and(|previous| ends_open(&previous.value))
            && end < self.text.len()
            && scan::line_after(self.text, end).trim().is_empty()
        {
            end = scan::next_line(self.text, end);
        }
        self.edit(start..end, "");
    }

    /// A block of text just before `at` would swallow comments and lines of blanks that stand deeper than its key.
    fn blocks_before(&self, at: usize, column: usize) -> Blocks {
        for line in scan::after(self.text, at).lines() {
            let content = line.trim_start_matches(' ');
            let is_deeper = line.len() - content.len() > column;
            match content.chars().next() {
                None | Some('#' | '\t') if is_deeper => return Blocks::None,
                Some('\t') => return Blocks::None,
                None => {}
                Some(_) => break,
            }
        }
        self.layout.blocks
    }

    /// How much deeper than its key the lines of an existing block of text stand.
    fn block_step(&self, node: &Node, column: usize) -> Option<usize> {
        let Kind::Scalar(text, Style::Block { .. }) = &node.kind else { return None };
        let depth = |line: &str| (!line.trim().is_empty()).then(|| line.len() - line.trim_start_matches(' ').len());
        let in_file = self.slice(node.span.clone()).lines().skip(1).find_map(depth)?;
        in_file.checked_sub(column + text.lines().find_map(depth)?).filter(|step| *step > 0)
    }

    fn start_with_comments(&self, entries: &[Entry], index: usize) -> usize {
        let limit = index.checked_sub(1).map_or(0, |previous| self.end_of(&entries[previous]));
        scan::lines_above(self.text, entries[index].start, limit, |line| line.starts_with('#'))
    }

    /// The start of the line after an entry.
    fn end_of(&self, entry: &Entry) -> usize {
        scan::next_line(self.text, entry.value.span.end)
    }

    fn column(&self, entry: &Entry) -> usize {
        scan::line_before(self.text, entry.start).len()
    }

    fn starts_line(&self, entry: &Entry) -> bool {
        scan::line_before(self.text, entry.start).trim().is_empty()
    }

    fn slice(&self, range: Range<usize>) -> &'a str {
        self.text.get(range).unwrap_or_default()
    }

    fn edit(&mut self, range: Range<usize>, replacement: &str) {
        self.edits.push((range, replacement.replace("\r\n", "\n").replace('\n', self.line_break)));
    }
}

fn written(layout: Layout, added: Added, column: usize) -> String {
    match added {
        Added::Pair(key, value) => layout.pair(key, value, column),
        Added::Item(value) | Added::Moved(_, value) => format!("-{}", layout.after_dash(value, column)),
    }
}

/// Whether a value ends in a `|+` block, which takes in any blank line after it.
fn ends_open(node: &Node) -> bool {
    match node.entries().last() {
        _ if node.is_alias() => false,
        Some(last) => ends_open(&last.value),
        None => matches!(node.kind, Kind::Scalar(_, Style::Block { keeps_blanks: true })),
    }
}
