//! Checks a value against a schema of a description, with the `jsonschema` crate.
//!
//! A schema is not compiled as a whole. It is divided into *units* at each `$ref`, `oneOf`, `anyOf`, `not`, list and pattern,
//! and a unit is compiled when a value first reaches it. The library checks the keywords inside a unit, and calls back
//! where one unit refers to another. That has three uses:
//!
//! - Operations share their compiled schemas, and a large description costs only what is used of it.
//! - Each call back can end a cycle, and enforces the limits on time and stack.
//! - A failure is explained along the closest branches alone. The library would explain every branch, which takes
//!   exponential time in a recursive schema.
//!
//! | Part | Job |
//! | --- | --- |
//! | `key`, `units` | Name, compile and keep the units |
//! | `translate`, `plain_keywords`, `discriminator`, `unevaluated` | Turn any version's schema into JSON Schema 2020-12 |
//! | `evaluation` | Decides whether a value conforms |
//! | `explain`, `message` | Say where and why it does not |

mod discriminator;
mod evaluation;
mod explain;
mod key;
mod message;
mod plain_keywords;
mod reference;
mod translate;
mod unevaluated;
mod units;

use std::sync::Arc;

use serde_json::Value;

pub use self::units::CompiledSchemas;

use self::evaluation::{Evaluation, Notes, address};
use self::key::Context;
pub use self::message::Fault;
use crate::openapi::pointer::Pointer;
use crate::openapi::schema::Direction;

#[derive(Default)]
pub struct Outcome {
    /// These are the first faults. The value conforms if there are none.
    pub faults: Vec<Fault>,
    pub more_faults: usize,
    /// These say why the value, or a part of it, was not checked.
    gaps: Vec<String>,
    /// This is the JSON Pointer of the first `date-time` that has no offset.
    local_time: Option<String>,
}

/// Checks `value` against the schema at `place`.
pub fn check_value(schemas: &Arc<CompiledSchemas>, place: &Pointer, direction: Direction, value: &Value) -> Outcome {
    let id = schemas.keys.schema(place, &Context::new(direction));
    Evaluation::run(schemas, value, |evaluation| {
        let mut outcome = Outcome::default();
        if !evaluation.conforms(id, value) && !evaluation.has_given_up() {
            (outcome.faults, outcome.more_faults) = explain::faults(evaluation, id, value);
        }
        let Notes { gaps, local_time } = evaluation.take_notes();
        outcome.gaps = gaps.into_iter().collect();
        outcome.local_time = local_time.and_then(|sought| find(value, sought)).map(|keys| pointer_of(&keys));
        outcome
    })
}

impl Outcome {
    pub fn unchecked(cause: String) -> Self {
        Self { gaps: vec![cause], ..Self::default() }
    }

    /// `subject` names the value that was checked, such as "the body".
    pub fn warnings(&self, subject: &str) -> Vec<String> {
        let gaps = self.gaps.iter().map(|gap| format!("{subject} is not fully checked: {gap}"));
        let local_time = self.local_time.iter().map(|pointer| {
            let place = if pointer.is_empty() { String::new() } else { format!(" at {pointer}") };
            format!("{subject} has a date-time with no offset{place}")
        });
        gaps.chain(local_time).collect()
    }
}

/// Returns the keys that lead to the value at the address `sought`, from the last to the first.
fn find(value: &Value, sought: usize) -> Option<Vec<String>> {
    let below = |key: &dyn ToString, inner| {
        let mut keys = find(inner, sought)?;
        keys.push(key.to_string());
        Some(keys)
    };
    match value {
        Value::Array(items) => items.iter().enumerate().find_map(|(index, item)| below(&index, item)),
        Value::Object(fields) => fields.iter().find_map(|(key, field)| below(key, field)),
        _ => (address(value) == sought).then(Vec::new),
    }
}

fn pointer_of(reversed_keys: &[String]) -> String {
    reversed_keys.iter().rfold(Pointer::default(), |pointer, key| pointer.child(key)).as_str().to_owned()
}
