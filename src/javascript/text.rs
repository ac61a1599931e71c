//! Works out which texts an expression can give, such as the name that a script passes to `bru.setVar`.

use std::ops::Range;

use oxc_ast::ast::{BinaryOperator, Expression};
use oxc_span::Span;

use super::Script;
use super::bindings::Binding;

/// An expression that takes more steps than this to follow, or has more outcomes, can give any text.
const MAX_STEPS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Text {
    /// The text is written out. The span lies between the quotes.
    Literal { value: String, span: Range<usize> },
    /// The text is computed, and matches one of these patterns.
    Computed(Vec<Pattern>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    Exactly(String),
    /// Anything may stand between the prefix and the suffix.
    Around {
        prefix: String,
        suffix: String,
    },
}

impl Pattern {
    pub const ANY: Self = Self::Around { prefix: String::new(), suffix: String::new() };

    pub fn matches(&self, text: &str) -> bool {
        match self {
            Self::Exactly(exact) => text == exact,
            Self::Around { prefix, suffix } => text.strip_prefix(prefix).is_some_and(|rest| rest.ends_with(suffix)),
        }
    }

    pub fn exact_text(&self) -> Option<&str> {
        if let Self::Exactly(text) = self { Some(text) } else { None }
    }

    fn followed_by(&self, next: &Self) -> Self {
        let (prefix, suffix) = match (self, next) {
            (Self::Exactly(left), Self::Exactly(right)) => return Self::Exactly(format!("{left}{right}")),
            (Self::Exactly(left), Self::Around { prefix, suffix }) => (format!("{left}{prefix}"), suffix.clone()),
            (Self::Around { prefix, suffix }, Self::Exactly(right)) => (prefix.clone(), format!("{suffix}{right}")),
            (Self::Around { prefix, .. }, Self::Around { suffix, .. }) => (prefix.clone(), suffix.clone()),
        };
        Self::Around { prefix, suffix }
    }
}

impl Text {
    pub(super) fn of<'a>(script: &Script<'a>, expression: &Expression<'a>) -> Self {
        let literal = match expression.without_parentheses() {
            Expression::StringLiteral(string) => Some((string.value, string.span)),
            Expression::TemplateLiteral(template) => template.single_quasi().map(|value| (value, template.span)),
            _ => None,
        };
        match literal {
            Some((value, span)) => Self::Literal { value: value.to_string(), span: between_quotes(span) },
            None => Self::Computed(Evaluator { script, steps_left: MAX_STEPS }.patterns(expression)),
        }
    }

    pub fn literal(&self) -> Option<&str> {
        match self {
            Self::Literal { value, .. } => Some(value),
            Self::Computed(_) => None,
        }
    }
}

pub(super) fn between_quotes(span: Span) -> Range<usize> {
    span.start as usize + 1..span.end as usize - 1
}

struct Evaluator<'s, 'a> {
    script: &'s Script<'a>,
    steps_left: usize,
}

impl<'a> Evaluator<'_, 'a> {
    fn patterns(&mut self, expression: &Expression<'a>) -> Vec<Pattern> {
        if self.steps_left == 0 {
            return vec![Pattern::ANY];
        }
        self.steps_left -= 1;
        match expression.without_parentheses() {
            Expression::StringLiteral(string) => exactly(&string.value),
            Expression::TemplateLiteral(template) => {
                let mut patterns = exactly("");
                for (index, quasi) in template.quasis.iter().enumerate() {
                    patterns = joined(&patterns, &exactly(&quasi.value.cooked.unwrap_or(quasi.value.raw)));
                    if let Some(inserted) = template.expressions.get(index) {
                        patterns = joined(&patterns, &self.patterns(inserted));
                    }
                }
                patterns
            }
            Expression::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => {
                joined(&self.patterns(&sum.left), &self.patterns(&sum.right))
            }
            Expression::ConditionalExpression(choice) => {
                [self.patterns(&choice.consequent), self.patterns(&choice.alternate)].concat()
            }
            Expression::Identifier(name) => match self.script.binding(name) {
                Binding::Known { values, keys } if keys.is_empty() => {
                    values.into_iter().flat_map(|value| self.patterns(value)).collect()
                }
                _ => vec![Pattern::ANY],
            },
            _ => vec![Pattern::ANY],
        }
    }
}

/// A long text is no name, and copying it for each use would take quadratic time.
fn exactly(text: &str) -> Vec<Pattern> {
    const MAX_BYTES: usize = 200;
    vec![if text.len() > MAX_BYTES { Pattern::ANY } else { Pattern::Exactly(text.to_owned()) }]
}

fn joined(left: &[Pattern], right: &[Pattern]) -> Vec<Pattern> {
    if left.len() * right.len() > MAX_STEPS {
        return vec![Pattern::ANY];
    }
    left.iter().flat_map(|left| right.iter().map(|right| left.followed_by(right))).collect()
}
