//! Decides whether a value conforms to a unit, within limits on time and stack.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexSet;
use jsonschema::Validator;
use jsonschema::error::ValidationErrorKind;
use serde_json::Value;

use super::key::UnitId;
use super::reference::with_callback;
use super::units::{Check, CompiledSchemas};
use crate::model::json;
use crate::openapi::pointer::Pointer;

const BASE_TIME: Duration = Duration::from_secs(5);
/// A value gets one more second for this much of its memory.
const BYTES_PER_SECOND: usize = 8 << 20;
/// A thread has 2 MiB of stack. The rest is for compiling a unit at the deepest point.
const MAX_STACK_BYTES: usize = 1 << 20;
/// One match cannot be interrupted, so the length of its text is limited.
const MAX_PATTERN_TEXT_BYTES: usize = 32 << 10;
/// A verdict that took fewer steps is cheaper to reach again than to keep.
const STEPS_WORTH_KEEPING: u64 = 16;

/// A unit with the address of a value.
type Visit = (UnitId, usize);

/// The state of checking one value.
pub struct Evaluation {
    pub schemas: Arc<CompiledSchemas>,
    deadline: Instant,
    stack_start: usize,
    has_given_up: Cell<bool>,
    steps: Cell<u64>,
    under_way: RefCell<Vec<Visit>>,
    verdicts: RefCell<HashMap<Visit, bool>>,
    notes: RefCell<Notes>,
}

#[derive(Default)]
pub struct Notes {
    /// These say why a part of the value was not checked.
    pub gaps: IndexSet<String>,
    /// This is the address of the first `date-time` that has no offset.
    pub local_time: Option<usize>,
}

impl Evaluation {
    pub fn run<T>(schemas: &Arc<CompiledSchemas>, value: &Value, work: impl FnOnce(&Self) -> T) -> T {
        let extra_time = Duration::from_secs((json::weight(value) / BYTES_PER_SECOND) as u64);
        let evaluation = Rc::new(Self {
            schemas: schemas.clone(),
            deadline: Instant::now() + BASE_TIME + extra_time,
            stack_start: stack_position(),
            has_given_up: Cell::new(false),
            steps: Cell::new(0),
            under_way: RefCell::default(),
            verdicts: RefCell::default(),
            notes: RefCell::default(),
        });
        let shared = evaluation.clone();
        with_callback(Rc::new(move |id, value| shared.conforms(id, value)), || work(&evaluation))
    }

    /// Once a limit is reached, verdicts mean nothing.
    pub fn has_given_up(&self) -> bool {
        self.has_given_up.get()
    }

    pub fn take_notes(&self) -> Notes {
        self.notes.take()
    }

    pub fn note_gap(&self, gap: String) {
        self.notes.borrow_mut().gaps.insert(gap);
    }

    pub fn conforms(&self, id: UnitId, value: &Value) -> bool {
        let visit = (id, address(value));
        // The library makes temporary values of property names, so only the address of a container is its own for good.
        let is_container = value.is_object() || value.is_array();
        if is_container && let Some(verdict) = self.verdicts.borrow().get(&visit) {
            return *verdict;
        }
        let steps_before = self.steps.get();
        let verdict = self.enter(id, value, |check| self.passes(check, value)).unwrap_or(true);
        if is_container && self.steps.get() - steps_before >= STEPS_WORTH_KEEPING {
            self.verdicts.borrow_mut().insert(visit, verdict);
        }
        verdict
    }

    /// Runs `work` on a unit. Returns `None` if a limit is reached, or if the unit is being applied to the value already.
    pub fn enter<T>(&self, id: UnitId, value: &Value, work: impl FnOnce(&Check) -> T) -> Option<T> {
        let visit = (id, address(value));
        let is_cycle =
            self.under_way.borrow().iter().rev().take_while(|(_, at)| *at == visit.1).any(|each| *each == visit);
        if is_cycle || self.is_over_limit() {
            return None;
        }
        self.steps.set(self.steps.get() + 1);
        let unit = self.schemas.unit(id);
        for problem in &unit.problems {
            self.note_gap(problem.clone());
        }
        self.under_way.borrow_mut().push(visit);
        let result = work(&unit.check);
        self.under_way.borrow_mut().pop();
        Some(result)
    }

    fn has_gaps(&self) -> bool {
        !self.notes.borrow().gaps.is_empty()
    }

    fn is_over_limit(&self) -> bool {
        let cause = if self.has_given_up() {
            return true;
        } else if stack_position().abs_diff(self.stack_start) > MAX_STACK_BYTES {
            "its schemas are nested too deeply"
        } else if Instant::now() > self.deadline {
            "its schemas take too long"
        } else {
            return false;
        };
        self.has_given_up.set(true);
        self.notes.borrow_mut().gaps.shift_insert(0, cause.to_owned());
        true
    }

    fn passes(&self, check: &Check, value: &Value) -> bool {
        match (check, value) {
            (Check::Schema(validator), _) => validator.is_valid(value),
            (Check::Union { branches, is_exclusive }, _) => {
                let mut passed = branches.iter().filter(|branch| self.conforms(**branch, value));
                if passed.next().is_none() {
                    return false;
                }
                // Several branches are often nullable, and none of them is meant to rule out null for the others.
                // A second branch may also have passed only because a part of it could not be checked.
                !is_exclusive || value.is_null() || passed.next().is_none() || self.has_gaps()
            }
            // The value may conform to the inner unit only because a part of that could not be checked.
            (Check::Not(inner), _) => !self.conforms(*inner, value) || self.has_gaps(),
            (Check::Pattern(validator, place), Value::String(text)) => self.matches(validator, place, text, value),
            (Check::DateTime(validator), Value::String(text)) if !validator.is_valid(value) => {
                let is_local = validator.is_valid(&format!("{text}Z").into());
                if is_local {
                    self.notes.borrow_mut().local_time.get_or_insert(address(value));
                }
                is_local
            }
            _ => true,
        }
    }

    fn matches(&self, validator: &Validator, place: &Pointer, text: &str, value: &Value) -> bool {
        if text.len() > MAX_PATTERN_TEXT_BYTES {
            self.note_gap(format!("`{place}` is not tried on a string of over {} KiB", MAX_PATTERN_TEXT_BYTES >> 10));
            return true;
        }
        let Err(error) = validator.validate(value) else { return true };
        let is_undecided = matches!(error.kind(), ValidationErrorKind::BacktrackLimitExceeded { .. });
        if is_undecided {
            self.note_gap(format!("`{place}` backtracks too much"));
        }
        is_undecided
    }
}

pub fn address(value: &Value) -> usize {
    ptr::from_ref(value).addr()
}

fn stack_position() -> usize {
    let marker = 0u8;
    ptr::from_ref(std::hint::black_box(&marker)).addr()
}
