//! Compiles each unit of a description's schemas on first use, and keeps it.

use std::collections::HashMap;
use std::sync::Arc;

use jsonschema::{Draft, PatternCache, PatternOptions, Validator};
use parking_lot::RwLock;
use serde_json::{Number, Value, json};

use super::key::{Context, Key, Keys, UnitId};
use super::plain_keywords::with_literal_hyphens;
use super::reference;
use super::translate::Translator;
use crate::openapi::description::Description;
use crate::openapi::pointer::Pointer;

/// Only a pattern with a look-around or a back reference backtracks. Other patterns match in linear time.
const BACKTRACK_LIMIT: usize = 100_000;
/// The library tries `patternProperties` on every name of an object with no call back, so each try must be short.
const NAME_BACKTRACK_LIMIT: usize = 1_000;

pub struct CompiledSchemas {
    pub description: Arc<Description>,
    pub(super) keys: Keys,
    units: RwLock<HashMap<UnitId, Arc<Unit>>>,
    patterns: PatternCache,
}

pub struct Unit {
    pub check: Check,
    /// Each of these names a place in the description that cannot be used, and says why.
    pub problems: Vec<String>,
}

pub enum Check {
    Schema(Validator),
    Union {
        branches: Vec<UnitId>,
        is_exclusive: bool,
    },
    Not(UnitId),
    Pattern(Validator, Pointer),
    DateTime(Validator),
    /// The unit cannot be compiled.
    Nothing,
}

impl CompiledSchemas {
    pub fn new(description: Arc<Description>) -> Self {
        Self { description, keys: Keys::default(), units: RwLock::default(), patterns: PatternCache::new() }
    }

    pub(super) fn unit(&self, id: UnitId) -> Arc<Unit> {
        if let Some(unit) = self.units.read().get(&id) {
            return unit.clone();
        }
        let unit = Arc::new(match self.keys.key(id) {
            Key::Schema(place, context) => self.compile_schema(&place, &context),
            Key::Union { branches, is_exclusive } => Check::Union { branches, is_exclusive }.into(),
            Key::Not(inner) => Check::Not(inner).into(),
            Key::Pattern(place) => self.compile_pattern(place),
            Key::DateTime => {
                self.compile(&json!({"format": "date-time"})).map_or(Check::Nothing, Check::DateTime).into()
            }
        });
        self.units.write().entry(id).or_insert(unit).clone()
    }

    fn compile_schema(&self, place: &Pointer, context: &Context) -> Unit {
        let is_pattern =
            |pattern: &str| self.compile(&json!({"patternProperties": {pattern: {"type": "null"}}})).is_ok();
        let mut translator = Translator::new(&self.description, &self.keys, &is_pattern);
        let schema = translator.schema(place, context);
        let Translator { mut problems, patterns, .. } = translator;
        for pattern in patterns {
            problems.extend_from_slice(&self.unit(pattern).problems);
        }
        match self.compile(&schema) {
            Ok(validator) => Unit { check: Check::Schema(validator), problems },
            Err(cause) => {
                Unit { check: Check::Nothing, problems: vec![format!("`{place}` cannot be compiled: {cause:.200}")] }
            }
        }
    }

    fn compile_pattern(&self, place: Pointer) -> Unit {
        let pattern = self.description.at(&place).as_str().map(with_literal_hyphens);
        match self.compile(&json!({"pattern": pattern})) {
            Ok(validator) => Check::Pattern(validator, place).into(),
            Err(_) => Unit { check: Check::Nothing, problems: vec![format!("`{place}` is not a valid pattern")] },
        }
    }

    fn compile(&self, schema: &Value) -> Result<Validator, String> {
        let backtrack_limit = if schema.get("pattern").is_some() { BACKTRACK_LIMIT } else { NAME_BACKTRACK_LIMIT };
        let options = jsonschema::options()
            .with_draft(Draft::Draft202012)
            .offline()
            .should_validate_formats(true)
            .with_number_format("int32", |number| is_within(number, i32::MIN.into(), i32::MAX.into()))
            .with_number_format("int64", |number| is_within(number, i64::MIN, i64::MAX))
            .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(backtrack_limit))
            .with_pattern_cache(self.patterns.clone())
            .with_keyword(reference::KEYWORD, reference::compile);
        options.build(schema).map_err(|error| error.to_string())
    }
}

impl From<Check> for Unit {
    fn from(check: Check) -> Self {
        Self { check, problems: Vec::new() }
    }
}

/// Whether the number is an integer is left to `type`.
fn is_within(number: &Number, min: i64, max: i64) -> bool {
    match number.as_i128() {
        Some(integer) => (min.into()..=max.into()).contains(&integer),
        None => number.as_f64().is_some_and(|float| (min as f64..=max as f64).contains(&float)),
    }
}
