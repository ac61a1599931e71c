//! Assertions and post-response variables. What is a plain path into `res` is evaluated here, with
//! big integers exact; the rest goes to JavaScript.

mod operand;
mod operator;
mod plain;

use serde_json::Value;

pub use plain::Received;

use self::plain::Plain;
use super::inert::located;
use super::pipeline::Attempt;
use crate::error::Result;
use crate::model::{AssertionResult, Field, Operator, Verdict, json};
use crate::script::{Assertion, Work};
use crate::variables::Layer;

/// A value, `undefined`, or why there is neither.
type Evaluated = Result<Option<Value>, String>;

impl Attempt<'_> {
    /// All are evaluated before the first is set.
    pub(super) async fn set_post_response_variables(&mut self) {
        let variables = self.lineage.post_response_variables();
        let expressions: Vec<_> = variables.iter().map(|variable| json::to_text(&variable.value.value)).collect();
        let plain: Vec<_> = expressions
            .iter()
            .map(|text| match self.plain_value(text)? {
                Plain::Parsed(value) => Some(Ok(value)),
                _ => None,
            })
            .collect();
        let left_over = expressions.iter().zip(&plain).filter(|(_, value)| value.is_none());
        let left_over: Vec<&str> = left_over.map(|(text, _)| text.as_ref()).collect();

        for (variable, value) in variables.iter().zip(self.complete(plain, Work::Expressions(&left_over)).await) {
            let (name, scope) = (&variable.value.name, &self.host.scope);
            let stored = match value {
                Ok(Some(value)) => scope.set(Layer::Runtime, name, value).map_err(|error| error.message),
                Ok(None) => {
                    scope.delete(Layer::Runtime, name);
                    Err("its expression is undefined".to_owned())
                }
                Err(cause) => Err(cause),
            };
            if let Err(cause) = stored {
                let message = format!("the post-response variable `{name}` was not set: {cause}");
                self.result.warnings.push(located(variable.file, variable.line, &message));
            }
        }
    }

    pub(super) async fn check_assertions(&mut self) -> Result<()> {
        let saved = &self.lineage.item.request;
        let enabled = self.lineage.spec().assertions.iter().enumerate().filter(|(_, assertion)| assertion.enabled);
        let mut filler = self.host.scope.filler();
        let mut checks = Vec::new();
        for (index, assertion) in enabled {
            let (operator, written) = Operator::split(&assertion.value);
            checks.push((index, assertion, operator, operand::Operands::fill(operator, written, &mut filler)?));
        }
        let trace = filler.trace;
        self.note_unfilled(trace)?;

        let plain: Vec<_> = checks
            .iter()
            .map(|(_, assertion, operator, operands)| {
                let verdict = operator::judge(*operator, self.plain_value(&assertion.name)?, &operands.literals()?)?;
                Some(verdict.map(|()| None))
            })
            .collect();
        let left_over = || checks.iter().zip(&plain).filter(|(_, verdict)| verdict.is_none()).map(|(check, _)| check);
        let sources: Vec<_> = left_over().map(|(.., operands)| operands.source()).collect();
        let for_javascript: Vec<_> = left_over()
            .zip(&sources)
            .map(|((_, assertion, operator, _), operand)| Assertion {
                expression: &assertion.name,
                operator: *operator,
                operand,
            })
            .collect();

        let verdicts = self.complete(plain, Work::Assertions(&for_javascript)).await;
        for ((index, assertion, ..), verdict) in checks.iter().zip(verdicts) {
            let error = verdict.err();
            self.result.assertions.push(AssertionResult {
                name: assertion.name.clone(),
                value: assertion.value.clone(),
                status: if error.is_some() { Verdict::Fail } else { Verdict::Pass },
                file: error.as_ref().map(|_| saved.file.clone()),
                line: error.as_ref().and_then(|_| saved.lines.of(Field::Assertion(*index))),
                error,
            });
        }
        Ok(())
    }

    fn plain_value(&self, expression: &str) -> Option<Plain> {
        self.received.as_ref()?.evaluate(expression)
    }

    /// Fills the gaps in `plain` with what JavaScript makes of `work`, if there are any.
    async fn complete(&mut self, plain: Vec<Option<Evaluated>>, work: Work<'_>) -> Vec<Evaluated> {
        if plain.iter().all(Option::is_some) {
            return plain.into_iter().flatten().collect();
        }
        let mut evaluated = self.evaluate(work).await.into_iter();
        plain.into_iter().filter_map(|value| value.or_else(|| evaluated.next())).collect()
    }
}
