//! Reads typed settings from flags and environment variables. An error names the flag or the variable at fault.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;
use std::ops::RangeInclusive;

use figment::error::Kind;
use figment::providers::Serialized;
use figment::value::{Dict, Map};
use figment::{Figment, Metadata, Profile, Provider};
use serde::de::DeserializeOwned;

use super::secret::Secret;
use crate::error::{Code, Error, Result};

/// A value from the command line, which takes precedence over an environment variable.
pub struct Flag {
    /// The flag as errors name it, such as `--sandbox`.
    pub name: &'static str,
    /// The variable that the flag overrides, such as `BRUNO_SANDBOX`.
    pub variable: &'static str,
    pub value: String,
}

/// The settings that have a value, by the names of their variables.
pub struct Sources {
    values: Figment,
    /// The names that have been looked up, which are therefore the names of settings.
    known: RefCell<BTreeSet<String>>,
}

/// One value as a figment layer, which remembers where the value came from.
///
/// The value goes in as text. Figment's own `Env` provider would guess its type, and read the token `007` as 7.
struct Layer<'a> {
    origin: &'a str,
    variable: &'a str,
    value: &'a str,
}

impl Provider for Layer<'_> {
    fn metadata(&self) -> Metadata {
        Metadata::named(self.origin.to_owned())
    }

    fn data(&self) -> Result<Map<Profile, Dict>, figment::Error> {
        Serialized::defaults(HashMap::from([(self.variable, self.value)])).data()
    }
}

impl Sources {
    /// An empty value counts as unset, and a later flag takes precedence over an earlier one.
    pub fn new(environment: &HashMap<String, String>, flags: &[Flag]) -> Self {
        let variables =
            environment.iter().map(|(name, value)| Layer { origin: name, variable: name, value: value.trim() });
        let flags = flags.iter().map(|flag| Layer { origin: flag.name, variable: flag.variable, value: &flag.value });
        let mut values = Figment::new();
        for layer in variables.chain(flags) {
            if layer.variable.starts_with("BRUNO_") && !layer.value.is_empty() {
                values = values.merge(layer);
            }
        }
        Self { values, known: RefCell::default() }
    }

    /// Returns the flag or the variable that gave the setting `name` its value.
    pub fn origin<'a>(&'a self, name: &'a str) -> &'a str {
        self.values.find_metadata(name).map_or(name, |metadata| &metadata.name)
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.known.borrow_mut().insert(name.to_owned());
        self.values.extract_inner(name).ok()
    }

    /// Returns the setting of which `name` is probably a misspelling. Call this after all settings have been read.
    pub fn similar_setting(&self, name: &str) -> Option<String> {
        let known = self.known.borrow();
        if known.contains(name) {
            return None;
        }
        known.iter().find(|setting| strsim::osa_distance(&name.to_uppercase(), setting) <= 2).cloned()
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

    /// Reads the name of one of an enum's variants, in any letter case.
    pub fn choice<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.text(name).map(|word| variant(self.origin(name), &word)).transpose()
    }

    pub fn choices<T: DeserializeOwned>(&self, name: &str) -> Result<Option<Vec<T>>> {
        let words = self.list(name);
        if words.is_empty() {
            return Ok(None);
        }
        words.iter().map(|word| variant(self.origin(name), word)).collect::<Result<_>>().map(Some)
    }

    pub fn parsed<T>(&self, name: &str, accepts: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<Option<T>> {
        let Some(text) = self.text(name) else { return Ok(None) };
        match parse(&text) {
            Some(value) => Ok(Some(value)),
            None => Err(refusal(self.origin(name), accepts, &text)),
        }
    }

    /// Reads the value of `name`, or the content of the file that `name_FILE` names.
    pub fn secret(&self, name: &str) -> Result<Option<Secret>> {
        let file_variable = format!("{name}_FILE");
        match (self.text(name), self.text(&file_variable)) {
            (Some(_), Some(_)) => Err(invalid(format!("{name} and {file_variable} are both set: keep one"))),
            (value, None) => Ok(value.map(Secret::new)),
            (None, Some(path)) => {
                let content = std::fs::read_to_string(&path)
                    .map_err(|cause| invalid(format!("{file_variable}: cannot read {path:?}: {cause}")))?;
                match content.trim_start_matches('\u{feff}').trim() {
                    "" => Err(invalid(format!("{file_variable}: {path:?} is empty"))),
                    value => Ok(Some(Secret::new(value))),
                }
            }
        }
    }
}

pub fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidArgument, message)
}

fn refusal(origin: &str, accepts: &str, given: &str) -> Error {
    invalid(format!("{origin} takes {accepts}, not {given:?}"))
}

fn variant<T: DeserializeOwned>(origin: &str, word: &str) -> Result<T> {
    figment::value::Value::from(word.to_lowercase()).deserialize().map_err(|error| match error.kind {
        Kind::UnknownVariant(_, valid) => refusal(origin, &format!("one of `{}`", valid.join("`, `")), word),
        other => invalid(format!("{origin}: {other}")),
    })
}
