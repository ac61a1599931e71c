//! Collects what the checks of one exchange find.

use indexmap::IndexSet;

use super::json_schema::Outcome;
use crate::model::{ContractRule, MAX_VIOLATIONS, Violation};

#[derive(Default)]
pub struct Findings {
    pub violations: Vec<Violation>,
    pub more_violations: usize,
    pub warnings: IndexSet<String>,
}

impl Findings {
    /// Adds a violation that has no place in the body.
    pub fn violate(&mut self, rule: ContractRule, message: String) {
        self.add(Violation { rule, pointer: None, message });
    }

    /// Adds a violation for each fault of the response's body.
    pub fn violate_schema(&mut self, outcome: Outcome) {
        for fault in outcome.faults {
            let message = format!("{} {}", fault.subject, fault.predicate);
            self.add(Violation { rule: ContractRule::Schema, pointer: Some(fault.pointer), message });
        }
        self.more_violations += outcome.more_faults;
    }

    pub fn warn(&mut self, warning: String) {
        self.warnings.insert(warning);
    }

    fn add(&mut self, violation: Violation) {
        if self.violations.len() < MAX_VIOLATIONS {
            self.violations.push(violation);
        } else {
            self.more_violations += 1;
        }
    }
}
