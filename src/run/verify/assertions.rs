//! Judges a request's assertions.

use serde_json::Value;

use super::operand::Operands;
use super::operator::{judge, need_of};
use super::path;
use super::received::Received;
use crate::error::Result;
use crate::model::{AssertionResult, Field, Operator, Verdict};
use crate::run::inherit::Lineage;
use crate::script::Assertion;
use crate::variables::Filler;

/// The enabled assertions of a request, each judged already or waiting for JavaScript.
pub struct Assertions<'a> {
    lineage: Lineage<'a>,
    /// Each judgement comes with its assertion's index in the request.
    judgements: Vec<(usize, Judgement)>,
}

enum Judgement {
    /// An error is the message of a failed assertion.
    Done(Result<(), String>),
    NeedsJavaScript {
        operator: Operator,
        operand: String,
    },
}

impl<'a> Assertions<'a> {
    pub fn evaluate(lineage: Lineage<'a>, received: Option<&Received>, filler: &mut Filler<'_>) -> Result<Self> {
        let mut judgements = Vec::new();
        for (index, assertion) in lineage.spec().assertions.iter().enumerate() {
            if !assertion.enabled {
                continue;
            }
            let (operator, written) = Operator::split(&assertion.value);
            let operands = Operands::fill(operator, written, filler)?;
            let judgement = match judge_plainly(received, &assertion.name, operator, &operands) {
                Some(verdict) => Judgement::Done(verdict),
                None => Judgement::NeedsJavaScript { operator, operand: operands.source() },
            };
            judgements.push((index, judgement));
        }
        Ok(Self { lineage, judgements })
    }

    pub fn left_for_javascript(&self) -> Vec<Assertion<'_>> {
        let mut left_over = Vec::new();
        for (index, judgement) in &self.judgements {
            if let Judgement::NeedsJavaScript { operator, operand } = judgement {
                let expression = &self.lineage.spec().assertions[*index].name;
                left_over.push(Assertion { expression, operator: *operator, operand });
            }
        }
        left_over
    }

    /// `from_javascript` has one entry for each assertion of [`Self::left_for_javascript`].
    pub fn into_results(self, from_javascript: Vec<Result<Option<Value>, String>>) -> Vec<AssertionResult> {
        let saved = &self.lineage.item.request;
        let mut from_javascript = from_javascript.into_iter();
        let results = self.judgements.into_iter().map(|(index, judgement)| {
            let error = match judgement {
                Judgement::Done(verdict) => verdict.err(),
                Judgement::NeedsJavaScript { .. } => match from_javascript.next() {
                    Some(verdict) => verdict.err(),
                    None => Some("it was not evaluated".to_owned()),
                },
            };
            let (status, file, line) = match error {
                Some(_) => (Verdict::Fail, Some(saved.file.clone()), saved.lines.of(Field::Assertion(index))),
                None => (Verdict::Pass, None, None),
            };
            let assertion = &self.lineage.spec().assertions[index];
            AssertionResult { name: assertion.name.clone(), value: assertion.value.clone(), status, error, file, line }
        });
        results.collect()
    }
}

fn judge_plainly(
    received: Option<&Received>,
    expression: &str,
    operator: Operator,
    operands: &Operands,
) -> Option<Result<(), String>> {
    judge(operator, path::evaluate(received?, expression, need_of(operator))?, &operands.literals()?)
}
