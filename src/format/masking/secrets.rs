//! Masks the values that someone has written on the secrets of an environment.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::spans::{self, Row, line_at, mask_lines};
use super::{bru_rows, yaml_rows};
use crate::error::{Code, Error, NextStep, Result};
use crate::format::yaml;
use crate::model::{Format, MASK};

/// An unquoted mask is not valid YAML, so the text is parsed with these letters, which are as many, in its place.
const PARSABLE_MASK: &str = "xxxxxxxx";

pub fn mask(text: &str, environment: Option<Format>) -> String {
    let rows = environment.map(|format| rows(text, format)).unwrap_or_default();
    let values = rows.into_iter().filter(|row| row.is_secret).filter_map(|row| row.value);
    spans::replace(text, values.map(|value| (value.clone(), masked(&text[value]))).collect())
}

/// Gives each masked secret of `new` the value that the secret of that name has in `old`.
pub fn unmask(new: &str, old: &str, format: Format) -> Result<String> {
    // A syntax error is the better explanation, since a secret can only be guessed at in text that does not parse.
    match format {
        Format::Yml => drop(yaml::parse_all(&new.replace(MASK, PARSABLE_MASK))?),
        Format::Bru => drop(bru_rows::secret_names(new)?),
    }
    let (new_rows, old_rows) = (rows(new, format), rows(old, format));
    let (new_values, old_values) = (secret_values(&new_rows), secret_values(&old_rows));
    let old_names: HashSet<_> = old_rows.iter().filter(|row| row.is_secret).map(|row| row.name.as_str()).collect();
    let (mut replacements, mut restored_values) = (Vec::new(), Vec::new());
    let mut occurrences = HashMap::new();
    for Row { name, is_secret, value } in &new_rows {
        let Some(span) = value else { continue };
        let (name, given) = (name.as_str(), &new[span.clone()]);
        let is_mask = masked(given) == given;
        let refuse = |problem: &str| Err(refusal(format!("`{name:.100}` {problem}")).at_line(line_at(new, span.start)));
        if !is_secret {
            if is_mask && old_names.contains(name) {
                return refuse("is no longer a secret, so it needs a value of its own in place of the mask");
            }
            continue;
        }
        let occurrence = *occurrences.entry(name).and_modify(|count| *count += 1).or_insert(0);
        let saved = old_values.get(name).map_or(&[][..], Vec::as_slice);
        let kept = saved.get(occurrence).map(|kept| &old[kept.clone()]);
        match kept {
            Some(kept) if kept == given => {}
            _ if !is_mask => return refuse("is a secret, and a secret's value is never written to a file"),
            Some(kept) if saved.len() == new_values[name].len() => {
                replacements.push((span.clone(), kept.to_owned()));
                restored_values.push((name, occurrence, kept));
            }
            None if saved.is_empty() && old_names.contains(name) => replacements.push(removal(new, span, format)),
            _ => return refuse("is masked, but the file does not have exactly one value for a secret of that name"),
        }
    }
    let restored = spans::replace(new, replacements);
    check_restored(&restored, &restored_values, format)?;
    Ok(restored)
}

fn rows(text: &str, format: Format) -> Vec<Row> {
    match format {
        Format::Yml => yaml_rows::find(&text.replace(MASK, PARSABLE_MASK)),
        Format::Bru => bru_rows::find(text),
    }
}

fn secret_values(rows: &[Row]) -> HashMap<&str, Vec<Range<usize>>> {
    let mut values = HashMap::<&str, Vec<_>>::new();
    for row in rows.iter().filter(|row| row.is_secret) {
        values.entry(&row.name).or_default().extend(row.value.clone());
    }
    values
}

/// Masks a value, and keeps its quotes or the header of its block.
fn masked(value: &str) -> String {
    for quote in ["'''", "'", "\""] {
        if let Some(inner) = value.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote)) {
            return [quote, &mask_lines(inner), quote].concat();
        }
    }
    match value.split_once('\n') {
        Some((header, block)) if header.trim_end().chars().all(|letter| "|>+-123456789".contains(letter)) => {
            [header, "\n", &mask_lines(block)].concat()
        }
        _ => mask_lines(value),
    }
}

/// Returns the replacement that leaves a secret without a value.
fn removal(text: &str, value: &Range<usize>, format: Format) -> (Range<usize>, String) {
    let (before, after) = (text[..value.start].trim_end_matches(' '), &text[value.end..]);
    let previous_line = before.strip_suffix("value:").and_then(|rest| rest.trim_end_matches(' ').strip_suffix('\n'));
    match (format, previous_line) {
        (Format::Bru, _) => (value.clone(), String::new()),
        (Format::Yml, Some(previous)) if after.is_empty() || after.starts_with(['\r', '\n']) => {
            (previous.trim_end_matches('\r').len()..value.end, String::new())
        }
        (Format::Yml, _) => (value.clone(), "\"\"".to_owned()),
    }
}

/// A value of several lines that is put back at another indentation could end early, and its rest would be shown.
fn check_restored(restored: &str, kept: &[(&str, usize, &str)], format: Format) -> Result<()> {
    let restored_rows = rows(restored, format);
    let values = secret_values(&restored_rows);
    for (name, occurrence, saved) in kept {
        let found = values.get(name).and_then(|values| values.get(*occurrence));
        let rest = found.and_then(|found| saved.strip_prefix(&restored[found.clone()])).map(str::trim_start);
        // In a file that did not parse, a comment could not be told from the value before it.
        if !rest.is_some_and(|rest| rest.is_empty() || (rest.starts_with('#') && !rest.contains('\n'))) {
            return Err(refusal(format!("the saved value of `{name:.100}` does not fit where its mask stands")));
        }
    }
    Ok(())
}

fn refusal(message: String) -> Error {
    Error::new(Code::InvalidArgument, message)
        .hint(format!("`{MASK}` keeps the value that the file has on a secret; otherwise leave the value out"))
        .next_step(NextStep::SetSecret)
}
