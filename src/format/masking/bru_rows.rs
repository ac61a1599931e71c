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
        } else if line.column == 0 && (content.starts_with("vars") || content.starts_with([']', '}'])) {
            is_secret_block = false;
            continue;
        }
        if content.starts_with('@') || (is_secret_block && !is_broken) {
            continue;
        }
        let (before, rest) = content.split_once([':', '=']).unwrap_or((content, ""));
        let names: Vec<_> =
            before.split([' ', '\t', ',', '[', ']', '{', '~']).filter(|name| !name.is_empty()).collect();
        if is_secret_block {
            secrets.extend(names.iter().map(|name| (*name).to_owned()));
        }
        let mut value = line.span_of(rest);
        if let Some(value) = value.as_mut().filter(|_| rest.trim() == FENCE) {
            value.end = lines.find(|line| line.text.starts_with(FENCE)).map_or(text.len(), |closing| closing.end);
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
