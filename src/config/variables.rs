//! Typed values from environment variables, with errors that name the variable and what it accepts.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;
use std::ops::RangeInclusive;

use figment::Figment;
use figment::error::Kind;
use figment::providers::Serialized;
use serde::de::DeserializeOwned;

use super::Secret;
use crate::error::{Code, Error, Result};

/// The variables that are set and not empty.
pub struct Variables {
    values: Figment,
    asked: RefCell<BTreeSet<String>>,
}

impl Variables {
    /// Values go in as text: figment's own `Env` would guess their types, and make 7 of the token `007`.
    pub fn new(environment: &HashMap<String, String>) -> Self {
        let settings: HashMap<_, _> = environment
            .iter()
            .map(|(name, value)| (name, value.trim()))
            .filter(|(name, value)| name.starts_with("BRUNO_") && !value.is_empty())
            .collect();
        Self { values: Figment::from(Serialized::defaults(settings)), asked: RefCell::default() }
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.asked.borrow_mut().insert(name.to_owned());
        self.values.extract_inner(name).ok()
    }

    /// The setting that `name` is nearly, but not quite. Known only once all have been asked for.
    pub fn meant_by(&self, name: &str) -> Option<String> {
        let asked = self.asked.borrow();
        let is_near = |known: &&String| strsim::osa_distance(&name.to_uppercase(), known) <= 2;
        asked.iter().find(is_near).filter(|_| !asked.contains(name)).cloned()
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        let text = self.text(name).unwrap_or_default();
        text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.parsed(name, "`true` or `false`", |_| self.values.extract_inner_lossy(name).ok())
    }

    pub fn number<T>(&self, name: &str, range: RangeInclusive<T>) -> Result<Option<T>>
    where
        T: DeserializeOwned + PartialOrd + Display,
    {
        let accepts = format!("a whole number from {} to {}", range.start(), range.end());
        self.parsed(name, &accepts, |_| {
            self.values.extract_inner_lossy(name).ok().filter(|number| range.contains(number))
        })
    }

    /// One of an enum's variants, in any letter case.
    pub fn choice<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.text(name).map(|word| variant(name, &word)).transpose()
    }

    pub fn choices<T: DeserializeOwned>(&self, name: &str) -> Result<Option<Vec<T>>> {
        let words = self.list(name);
        (!words.is_empty()).then(|| words.iter().map(|word| variant(name, word)).collect()).transpose()
    }

    pub fn parsed<T>(&self, name: &str, accepts: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<Option<T>> {
        self.text(name).map(|text| parse(&text).ok_or_else(|| refusal(name, accepts, &text))).transpose()
    }

    /// The value of `name`, or the content of the file that `name_FILE` names.
    pub fn secret(&self, name: &str) -> Result<Option<Secret>> {
        let file_variable = format!("{name}_FILE");
        match (self.text(name), self.text(&file_variable)) {
            (Some(_), Some(_)) => Err(invalid(format!("{name} and {file_variable} are both set: keep one"))),
            (value, None) => Ok(value.map(Secret)),
            (None, Some(path)) => {
                let content = std::fs::read_to_string(&path)
                    .map_err(|cause| invalid(format!("{file_variable}: cannot read {path:?}: {cause}")))?;
                match content.trim_start_matches('\u{feff}').trim() {
                    "" => Err(invalid(format!("{file_variable}: {path:?} is empty"))),
                    value => Ok(Some(Secret(value.to_owned()))),
                }
            }
        }
    }
}

pub fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidArgument, message)
}

fn refusal(name: &str, accepts: &str, given: &str) -> Error {
    invalid(format!("{name} takes {accepts}, not {given:?}"))
}

fn variant<T: DeserializeOwned>(name: &str, word: &str) -> Result<T> {
    figment::value::Value::from(word.to_lowercase()).deserialize().map_err(|error| match error.kind {
        Kind::UnknownVariant(_, valid) => refusal(name, &format!("one of `{}`", valid.join("`, `")), word),
        other => invalid(format!("{name}: {other}")),
    })
}
