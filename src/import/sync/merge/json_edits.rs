//! Changes values and keys in the text of a JSON body, and leaves its other text as it is.

use std::ops::Range;

use serde_json::Value;

use super::json_text::{JsonMember, JsonNode};
use crate::import::openapi::escape_placeholders;

const INDENT: &str = "  ";

pub struct JsonEdits<'a> {
    text: &'a str,
    line_break: &'static str,
    replacements: Vec<(Range<usize>, String)>,
}

impl<'a> JsonEdits<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, line_break: if text.contains("\r\n") { "\r\n" } else { "\n" }, replacements: Vec::new() }
    }

    pub fn replace(&mut self, node: &JsonNode, value: &Value) {
        let written = self.written(value, self.indent_at(node.span.start));
        self.replacements.push((node.span.clone(), written));
    }

    /// Returns whether `node` is `value`, laid out as [`Self::replace`] would write it.
    pub fn is_written_as(&self, node: &JsonNode, value: &Value) -> bool {
        self.text[node.span.clone()] == self.written(value, self.indent_at(node.span.start))
    }

    /// Removes the members for which `is_removed` is true, and adds `added` at the end of `object`.
    pub fn change_members(
        &mut self,
        object: &JsonNode,
        members: &[JsonMember],
        is_removed: &[bool],
        added: &[(&str, Value)],
    ) {
        let mut last_kept = None;
        for (member, is_removed) in members.iter().zip(is_removed) {
            if *is_removed {
                self.remove(member, last_kept.is_none());
            } else {
                last_kept = Some(member);
            }
        }
        let Some(last) = last_kept else { return self.add(object, members, added) };
        match (last.comma, added.is_empty()) {
            (Some(comma), true) if is_removed.last() == Some(&true) => self.delete(comma..comma + 1),
            (None, false) => self.insert(last.value.span.end, ",".to_owned()),
            _ => {}
        }
        self.add(object, members, added);
    }

    pub fn finish(mut self) -> String {
        self.replacements.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut text, mut copied) = (String::new(), 0);
        for (range, new) in &self.replacements {
            // Two deletions may both include the blanks between them.
            text += &self.text[copied..range.start.max(copied)];
            text += new;
            copied = range.end.max(copied);
        }
        text + &self.text[copied..]
    }

    fn remove(&mut self, member: &JsonMember, is_first: bool) {
        let end = member.comma.map_or(member.value.span.end, |comma| comma + 1);
        let before = self.text[..member.start].trim_end_matches([' ', '\t']);
        let after = self.text[end..].trim_start_matches([' ', '\t']);
        let after_blanks = self.text.len() - after.len();
        match before.strip_suffix(self.line_break) {
            Some(earlier_lines) if after.starts_with(['\r', '\n']) => self.delete(earlier_lines.len()..after_blanks),
            None if !is_first => self.delete(before.len()..end),
            _ => self.delete(member.start..after_blanks),
        }
    }

    /// New members get lines of their own if the object's last member has one, or if the object is empty.
    fn add(&mut self, object: &JsonNode, members: &[JsonMember], added: &[(&str, Value)]) {
        if added.is_empty() {
            return;
        }
        let close = object.span.end - 1;
        let content_end = self.text[..close].trim_end().len();
        let key = |name: &str| escape_placeholders(&Value::from(name).to_string());
        let outer = self.indent_at(object.span.start);
        let indent = match members.last() {
            None => format!("{outer}{INDENT}"),
            Some(last) if self.text[object.span.start..last.start].contains('\n') => {
                self.indent_at(last.start).to_owned()
            }
            Some(last) => {
                let inline = added.iter().map(|(name, value)| format!(" {}: {}", key(name), one_line(value)));
                let end = last.comma.map_or(last.value.span.end, |comma| comma + 1);
                return self.insert(end, Vec::from_iter(inline).join(","));
            }
        };
        let line = |(name, value): &(&str, Value)| {
            format!("{}{indent}{}: {}", self.line_break, key(name), self.written(value, &indent))
        };
        let mut lines = Vec::from_iter(added.iter().map(line)).join(",");
        if members.is_empty() && !self.text[content_end..close].contains('\n') {
            lines.extend([self.line_break, outer]);
        }
        self.insert(content_end, lines);
    }

    fn insert(&mut self, at: usize, text: String) {
        self.replacements.push((at..at, text));
    }

    fn delete(&mut self, range: Range<usize>) {
        self.replacements.push((range, String::new()));
    }

    fn indent_at(&self, offset: usize) -> &'a str {
        // The search is bounded, because a body may be one very long line.
        const LOOK_BACK: usize = 4096;
        let near = self.text.floor_char_boundary(offset.saturating_sub(LOOK_BACK));
        let Some(line_break) = self.text[near..offset].rfind('\n') else { return "" };
        let line = &self.text[near + line_break + 1..offset];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    fn written(&self, value: &Value, indent: &str) -> String {
        escape_placeholders(&format!("{value:#}")).replace('\n', &format!("{}{indent}", self.line_break))
    }
}

fn one_line(value: &Value) -> String {
    escape_placeholders(&value.to_string())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::json;

    use super::super::json_text::{Content, parse};
    use super::*;

    const GAPS: [&str; 7] = ["", " ", "\n", "\n\t ", " // note }\n", " /* \"note\", */ ", "\n\n  "];
    const VALUES: [&str; 6] = ["1.50", "\"a,}\\\"\"", "{{n}}", "[1, {{n}}]", "{\"x\":{}}", "null"];

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn an_object_in_any_layout_loses_and_gains_just_the_chosen_members(
            chosen in prop::collection::vec((0..GAPS.len(), 0..VALUES.len(), 0..GAPS.len(), any::<bool>()), 0..4),
            last_gap in 0..GAPS.len(),
            added_count in 0..3_usize,
        ) {
            let member = |(at, (before, value, after, _)): (usize, &(usize, usize, usize, bool))| {
                format!("{}\"k{at}\": {}{}", GAPS[*before], VALUES[*value], GAPS[*after])
            };
            let text = format!("{{{}{}}}", Vec::from_iter(chosen.iter().enumerate().map(member)).join(","), GAPS[last_gap]);
            let object = parse(&text).unwrap();
            let Content::Object(members) = &object.content else { panic!("{text}") };
            let is_removed = Vec::from_iter(chosen.iter().map(|each| each.3));
            let added = &[("a", json!({"b": ["{{c}}"]})), ("d", json!(1))][..added_count];

            let mut edits = JsonEdits::new(&text);
            edits.change_members(&object, members, &is_removed, added);
            let edited = edits.finish();

            let kept = members.iter().zip(&is_removed).filter(|(_, is_removed)| !**is_removed);
            let kept = kept.map(|(member, _)| (member.key.as_str(), member.value.to_value()));
            let after = parse(&edited);
            prop_assert_eq!(after.as_ref().map(JsonNode::to_value), Some(kept.chain(added.iter().cloned()).collect()), "{}", edited);
            let Content::Object(left) = after.unwrap().content else { panic!("{edited}") };
            prop_assert!(left.last().is_none_or(|last| last.comma.is_none()), "{}", edited);
        }

        #[test]
        fn no_text_makes_the_parser_panic(text in r#"[{}\[\]",:/*\\é1 \n]{0,24}"#) {
            if let (Some(node), Ok(value)) = (parse(&text), serde_json::from_str::<Value>(&text)) {
                prop_assert_eq!(node.to_value(), value);
            }
        }
    }
}
