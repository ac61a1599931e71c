//! Finds the variables in the text of a `.bru` environment.
//!
//! The format has no place for a secret's value. It can still stand in `vars` under the secret's name, or after the
//! name in `vars:secret`, where it keeps the file from parsing.

use std::collections::HashSet;

use super::spans::{self, Row};
use crate::error::Result;
use crate::format::Document;
use crate::model::{Environment, Format};

const FENCE: &str = "'''";

pub fn secret_names(text: &str) -> Result<HashSet<String>> {
    let variables = Environment::read(Format::Bru, text)?.unwrap_or_default().value.variables;
    Ok(variables.into_iter().filter(|variable| variable.secret).map(|variable| variable.name).collect())
}

pub fn find(text: &str) -> Vec<Row> {
    let (mut secrets, is_broken) = match secret_names(text) {
        Ok(names) => (names, false),
        Err(_) => (HashSet::new(), true),
    };
    let mut rows = Vec::new();
    let mut is_secret_block = false;
    let mut lines = spans::lines(text);
    while let Some(line) = lines.next() {
        let mut content = line.text;
        if let Some(rest) = content.strip_prefix("vars:secret") {
            (is_secret_block, content) = (true, rest);
        } else if line.column == 0 && opens_or_closes_block(content) {
            // The first variable may stand on the line that opens its block.
            (is_secret_block, content) = (false, content.split_once('{').map_or("", |(_, rest)| rest.trim_start()));
        }
        if content.is_empty() || content.starts_with('@') || (is_secret_block && !is_broken) {
            continue;
        }
        let (before, rest) = content.split_once([':', '=']).unwrap_or((content, ""));
        let names: Vec<_> =
            before.split([' ', '\t', ',', '[', ']', '{', '~']).filter(|name| !name.is_empty()).collect();
        if is_secret_block {
            secrets.extend(names.iter().map(|name| (*name).to_owned()));
        }
        let mut value = line.span_of(rest);
        match &mut value {
            // The lines up to the next fence are still read, since this fence may be the one that is never closed.
            Some(value) if is_broken && rest.trim_start().starts_with(FENCE) && rest.matches(FENCE).count() == 1 => {
                let closing = spans::lines(&text[line.end..]).find(|line| line.text.contains(FENCE));
                value.end = closing.map_or(text.len(), |closing| line.end + closing.end);
            }
            Some(value) if rest.trim() == FENCE => {
                value.end = lines.find(|line| line.text.starts_with(FENCE)).map_or(text.len(), |closing| closing.end);
            }
            _ => {}
        }
        let name = names.last().copied().unwrap_or_default().to_owned();
        rows.push(Row { name, is_secret: is_secret_block, value });
    }
    for row in &mut rows {
        row.is_secret |= secrets.contains(&row.name);
    }
    rows.extend(secrets.into_iter().map(|name| Row { name, is_secret: true, value: None }));
    rows
}

fn opens_or_closes_block(line: &str) -> bool {
    let after_vars = line.strip_prefix("vars");
    line.starts_with([']', '}'])
        || after_vars.is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t', '{', ':']))
}
