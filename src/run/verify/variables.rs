//! Sets a request's post-response variables.

use std::borrow::Cow;

use serde_json::Value;

use super::path::{self, Need, PathValue};
use super::received::Received;
use crate::model::{Variable, json};
use crate::run::inherit::{Lineage, Sourced};
use crate::run::unused::located;
use crate::variables::{Layer, Scope};

/// As in Bruno, every expression is evaluated before the first variable is set.
pub struct PostResponseVariables<'a>(Vec<(Sourced<'a, Variable>, Evaluation<'a>)>);

enum Evaluation<'a> {
    /// `None` is JavaScript's `undefined`.
    Done(Option<Value>),
    NeedsJavaScript(Cow<'a, str>),
}

impl<'a> PostResponseVariables<'a> {
    pub fn evaluate(lineage: Lineage<'a>, received: Option<&Received>) -> Self {
        let variables = lineage.post_response_variables().into_iter().map(|variable| {
            let expression = json::to_text(&variable.value.value);
            match received.and_then(|received| path::evaluate(received, &expression, Need::Items)) {
                Some(PathValue::Parsed(value)) => (variable, Evaluation::Done(value)),
                _ => (variable, Evaluation::NeedsJavaScript(expression)),
            }
        });
        Self(variables.collect())
    }

    pub fn left_for_javascript(&self) -> Vec<&str> {
        let expressions = self.0.iter().filter_map(|(_, evaluation)| match evaluation {
            Evaluation::NeedsJavaScript(expression) => Some(expression.as_ref()),
            Evaluation::Done(_) => None,
        });
        expressions.collect()
    }

    /// `from_javascript` has one entry for each expression of [`Self::left_for_javascript`]. Returns warnings.
    pub fn set(self, from_javascript: Vec<Result<Option<Value>, String>>, scope: &Scope) -> Vec<String> {
        let mut from_javascript = from_javascript.into_iter();
        let mut warnings = Vec::new();
        for (variable, evaluation) in self.0 {
            let value = match evaluation {
                Evaluation::Done(value) => Ok(value),
                Evaluation::NeedsJavaScript(_) => from_javascript.next().unwrap_or(Ok(None)),
            };
            let name = &variable.value.name;
            if let Err(cause) = value.and_then(|value| set_or_delete(name, value, scope)) {
                let message = format!("the post-response variable `{name}` was not set: {cause}");
                warnings.push(located(variable.file, variable.line, &message));
            }
        }
        warnings
    }
}

/// An undefined value deletes the variable, so that a later request cannot use a stale one.
fn set_or_delete(name: &str, value: Option<Value>, scope: &Scope) -> Result<(), String> {
    match value {
        Some(value) => scope.set(Layer::Runtime, name, value).map_err(|error| error.message),
        None => {
            scope.delete(Layer::Runtime, name);
            Err("its expression is undefined".to_owned())
        }
    }
}
