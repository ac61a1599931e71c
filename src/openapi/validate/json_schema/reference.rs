//! The keyword by which one unit refers to another, and through which the library calls back.

use std::cell::RefCell;
use std::rc::Rc;

use jsonschema::paths::Location;
use jsonschema::{Keyword, ValidationError};
use serde_json::{Map, Value, json};

use super::key::UnitId;

/// The keyword holds for a value that breaks the unit, and is always written under `not`. The library's error for
/// `not` carries the unit's id and borrows the value, while its error for a custom keyword would copy the value.
pub const KEYWORD: &str = "x-breaks";

/// Decides whether a value conforms to a unit.
pub type Callback = Rc<dyn Fn(UnitId, &Value) -> bool>;

thread_local! {
    /// The library passes no state to a custom keyword, so the evaluation under way is reached through this.
    static CALLBACK: RefCell<Option<Callback>> = const { RefCell::new(None) };
}

struct Breaks(UnitId);

/// Returns a schema that accepts what the unit accepts.
pub fn reference(id: UnitId) -> Value {
    json!({"not": {KEYWORD: id}})
}

/// Returns the unit that the schema under a `not` names, if that `not` is a reference.
pub fn referenced_unit(negated: &Value) -> Option<UnitId> {
    negated[KEYWORD].as_u64()?.try_into().ok()
}

/// Runs `work`, during which references on this thread ask `callback`.
pub fn with_callback<T>(callback: Callback, work: impl FnOnce() -> T) -> T {
    CALLBACK.set(Some(callback));
    let result = work();
    CALLBACK.set(None);
    result
}

pub fn compile<'a>(
    parent: &'a Map<String, Value>,
    _: &'a Value,
    _: Location,
) -> Result<Box<dyn for<'i> Keyword<'i>>, ValidationError<'a>> {
    match referenced_unit(&parent.clone().into()) {
        Some(id) => Ok(Box::new(Breaks(id))),
        None => Err(ValidationError::custom("a reference has no id")),
    }
}

impl<'i> Keyword<'i> for Breaks {
    fn validate(&self, value: &'i Value) -> Result<(), ValidationError<'i>> {
        if self.is_valid(value) { Ok(()) } else { Err(ValidationError::custom("the value conforms")) }
    }

    fn is_valid(&self, value: &'i Value) -> bool {
        CALLBACK.with_borrow(Clone::clone).is_some_and(|conforms| !conforms(self.0, value))
    }
}
