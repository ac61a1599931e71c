//! Paths into a value: `user.homes[1].city`, `list.1`, `user['a.b']`.

use std::borrow::Cow;

use serde_json::Value;

/// One step of a path, as it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<'a> {
    /// A word is the first step, or follows a dot.
    Word(&'a str),
    /// A bracketed step looks like `[1]`.
    Bracketed(&'a str),
    /// A quoted step looks like `['a.b']`.
    Quoted(&'a str),
}

impl<'a> Step<'a> {
    pub fn key(self) -> &'a str {
        let (Self::Word(key) | Self::Bracketed(key) | Self::Quoted(key)) = self;
        key
    }

    /// Returns what JavaScript would find under this key, leaving out inherited properties.
    fn take(self, value: &Value) -> Option<Cow<'_, Value>> {
        match (value, self.key()) {
            (Value::Object(fields), key) => fields.get(key).map(Cow::Borrowed),
            (Value::Array(items), "length") => Some(Cow::Owned(items.len().into())),
            (Value::String(text), "length") => Some(Cow::Owned(text.encode_utf16().count().into())),
            (Value::Array(items), _) => items.get(self.index()?).map(Cow::Borrowed),
            _ => None,
        }
    }

    /// Reads the key as a list index. JavaScript takes no sign and no leading zero in one.
    pub fn index(self) -> Option<usize> {
        let key = self.key();
        if key != "0" && key.starts_with(['0', '+']) {
            return None;
        }
        key.parse().ok()
    }
}

/// Returns the variable that a path such as `user.homes[1]` starts from.
pub fn first_step(path: &str) -> &str {
    path.split(['.', '[']).next().unwrap_or(path)
}

/// Splits a path into its steps. Returns `None` if a bracket or a quote is not closed.
pub fn steps(path: &str) -> Option<Vec<Step<'_>>> {
    let word_end = |text: &str| text.find(['.', '[']).unwrap_or(text.len());
    let (first, mut rest) = path.split_at(word_end(path));
    let mut steps = vec![Step::Word(first)];
    while !rest.is_empty() {
        let step;
        (step, rest) = match rest.strip_prefix('.') {
            Some(after) => {
                let (word, rest) = after.split_at(word_end(after));
                (Step::Word(word), rest)
            }
            None => bracketed(rest.strip_prefix('[')?)?,
        };
        steps.push(step);
    }
    Some(steps)
}

fn bracketed(text: &str) -> Option<(Step<'_>, &str)> {
    match text.chars().next()? {
        quote @ ('\'' | '"') => {
            let (key, rest) = text[1..].split_once(quote)?;
            Some((Step::Quoted(key), rest.strip_prefix(']')?))
        }
        _ => text.split_once(']').map(|(key, rest)| (Step::Bracketed(key), rest)),
    }
}

pub(super) fn follow(mut value: &Value, steps: &[Step<'_>]) -> Option<Value> {
    for (taken, step) in steps.iter().enumerate() {
        match step.take(value)? {
            Cow::Borrowed(inner) => value = inner,
            Cow::Owned(length) => return (taken + 1 == steps.len()).then_some(length),
        }
    }
    Some(value.clone())
}
