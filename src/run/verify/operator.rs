//! Applies an assertion's operator to plain values, and words a failure as chai does.

use std::cmp::Ordering;

use serde_json::{Number, Value};

use super::path::{Need, PathValue};
use crate::model::Operator;
use crate::model::json::is_big_integer;

/// One side of a comparison. `None` is JavaScript's `undefined`.
type Side = Option<Value>;

/// [`judge`] can decide each operator that needs only the length without a list's items.
pub fn need_of(operator: Operator) -> Need {
    use Operator::*;
    if matches!(operator, Length | IsArray | IsJson | IsDefined | IsNotEmpty) { Need::Length } else { Need::Items }
}

/// Returns the verdict, or `None` for a case that is left to JavaScript, such as a value of the wrong type.
pub fn judge(operator: Operator, left: PathValue, operands: &[Side]) -> Option<Result<(), String>> {
    match (left, operator) {
        (PathValue::Parsed(left), _) => judge_parsed(operator, left, operands),
        (_, Operator::IsJson | Operator::IsDefined | Operator::IsNotEmpty) => Some(Ok(())),
        (PathValue::LargeList { .. }, Operator::IsArray) => Some(Ok(())),
        (PathValue::LargeList { length }, Operator::Length) => {
            let wanted = operands.first()?.as_ref()?.as_u64()?;
            let failure = || format!("expected [ Array({length}) ] to have a length of {wanted} but got {length}");
            Some(if length as u64 == wanted { Ok(()) } else { Err(failure()) })
        }
        _ => None,
    }
}

fn judge_parsed(operator: Operator, left: Side, operands: &[Side]) -> Option<Result<(), String>> {
    use Operator::*;
    let order_to = |index: usize| compare(left.as_ref()?.as_number()?, operands.get(index)?.as_ref()?.as_number()?);
    let texts = || Some((left.as_ref()?.as_str()?, operands.first()?.as_ref()?.as_str()?));
    let is = |test: fn(&Value) -> bool| left.as_ref().is_some_and(test);
    let is_among = || operands.iter().any(|operand| equals(left.as_ref(), operand.as_ref()));

    let (holds, phrase) = match operator {
        Eq => (is_among(), "to equal"),
        Neq => (!is_among(), "to not equal"),
        In => (is_among(), "to be one of"),
        NotIn => (!is_among(), "to not be one of"),
        Gt => (order_to(0)?.is_gt(), "to be above"),
        Gte => (order_to(0)?.is_ge(), "to be at least"),
        Lt => (order_to(0)?.is_lt(), "to be below"),
        Lte => (order_to(0)?.is_le(), "to be at most"),
        Between => (order_to(0)?.is_ge() & order_to(1)?.is_le(), "to be within"),
        Contains => (contains(left.as_ref()?, operands.first()?.as_ref()?)?, "to include"),
        NotContains => (!contains(left.as_ref()?, operands.first()?.as_ref()?)?, "to not include"),
        StartsWith => (texts().map(|(text, start)| text.starts_with(start))?, "to start with"),
        EndsWith => (texts().map(|(text, end)| text.ends_with(end))?, "to end with"),
        Length => (length(left.as_ref()?)? as u64 == operands.first()?.as_ref()?.as_u64()?, "to have a length of"),
        IsEmpty => (is_empty(left.as_ref()?)?, "to be empty"),
        IsNotEmpty => (!is_empty(left.as_ref()?)?, "not to be empty"),
        IsNull => (is(Value::is_null), "to be null"),
        IsUndefined => (left.is_none(), "to be undefined"),
        IsDefined => (left.is_some(), "not to be undefined"),
        IsTruthy => (is(|value| value == true), "to be true"),
        IsFalsy => (is(|value| value == false), "to be false"),
        IsJson => (is(|value| value.is_object() || value.is_array()), "to be JSON"),
        IsNumber => (is(Value::is_number), "to be a number"),
        IsString => (is(Value::is_string), "to be a string"),
        IsBoolean => (is(Value::is_boolean), "to be a boolean"),
        IsArray => (is(Value::is_array), "to be an array"),
        Matches | NotMatches => return None,
    };
    if holds {
        return Some(Ok(()));
    }
    let operands: Vec<_> = operands.iter().map(shown).collect();
    let expected = match operator {
        In | NotIn => format!("[ {} ]", operands.join(", ")),
        Length => format!("{} but got {}", operands.concat(), length(left.as_ref()?)?),
        _ => operands.join(".."),
    };
    Some(Err(format!("expected {} {phrase} {expected}", shown(&left)).trim_end().to_owned()))
}

/// Equality is strict, except that an integer too big for JavaScript also equals its own digits as text.
fn equals(left: Option<&Value>, operand: Option<&Value>) -> bool {
    match (left, operand) {
        (Some(Value::Number(left)), Some(Value::Number(operand))) => compare(left, operand) == Some(Ordering::Equal),
        (Some(Value::String(text)), Some(Value::Number(operand))) => {
            is_big_integer(operand) && text == operand.as_str()
        }
        _ => left == operand,
    }
}

fn compare(left: &Number, right: &Number) -> Option<Ordering> {
    if !(is_big_integer(left) && is_big_integer(right)) {
        return left.as_f64()?.partial_cmp(&right.as_f64()?);
    }
    let (left, right) = (left.as_str(), right.as_str());
    let by_size = (left.len(), left).cmp(&(right.len(), right));
    Some(match (left.starts_with('-'), right.starts_with('-')) {
        (false, false) => by_size,
        (true, true) => by_size.reverse(),
        (left_is_negative, right_is_negative) => right_is_negative.cmp(&left_is_negative),
    })
}

fn contains(left: &Value, operand: &Value) -> Option<bool> {
    match left {
        Value::String(text) => Some(text.contains(&*crate::model::json::to_text(operand))),
        Value::Array(items) => Some(items.iter().any(|item| equals(Some(item), Some(operand)))),
        _ => None,
    }
}

fn length(value: &Value) -> Option<usize> {
    value.as_array().map(Vec::len).or_else(|| Some(value.as_str()?.encode_utf16().count()))
}

fn is_empty(value: &Value) -> Option<bool> {
    value.as_object().map(|fields| fields.is_empty()).or_else(|| Some(length(value)? == 0))
}

/// Writes a value for a message. A long value is described instead of cut, so that no part of a secret is left in it.
fn shown(value: &Side) -> String {
    const LONGEST: usize = 200;
    let whole = match value {
        None => return "undefined".to_owned(),
        Some(Value::String(text)) => format!("'{text}'"),
        Some(other) => other.to_string(),
    };
    match value {
        Some(Value::Array(items)) if whole.len() > LONGEST => format!("[ Array({}) ]", items.len()),
        Some(Value::Object(fields)) if whole.len() > LONGEST => format!("{{ Object({} keys) }}", fields.len()),
        _ if whole.len() > LONGEST => format!("a text of {} characters", whole.chars().count() - 2),
        _ => whole,
    }
}
