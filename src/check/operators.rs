//! Finds assertions whose first word was meant as an operator but is not one.

use super::file::enabled;
use super::finding::{Findings, Rule};
use crate::model::{Field, Request, misspelt_operator};
use crate::workspace::Saved;

pub(super) fn check(saved: &Saved<Request>, findings: &mut Findings) {
    for (index, assertion) in enabled(&saved.value.request.assertions) {
        // A `.yml` file saves a value with no known operator under `eq`, where one plain word is just an operand.
        let under_eq = assertion.value.strip_prefix("eq ");
        let under_eq =
            under_eq.filter(|value| !saved.file.ends_with(".bru") && (value.contains(' ') || value.starts_with("is")));
        if let Some(misspelt) = misspelt_operator(under_eq.unwrap_or(&assertion.value)) {
            let message = misspelt.to_string();
            findings.add(Rule::UnknownOperator, &saved.file, saved.lines.of(Field::Assertion(index)), message);
        }
    }
}
