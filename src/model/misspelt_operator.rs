//! Tells when the first word of an assertion was meant as an operator but is not one.

use super::Operator;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{word}` is not an operator, so the whole value is compared as text; did you mean `{meant}`?")]
pub struct MisspeltOperator<'a> {
    word: &'a str,
    meant: &'static str,
}

/// Each operator is listed with the names that other tools have for it.
const ALIASES: [(&str, &str); 13] = [
    ("eq", "= == === equal equals eql tobe toequal"),
    ("neq", "!= !== <> ne noteq notequal notequals"),
    ("gt", "> greaterthan"),
    ("gte", ">= ge"),
    ("lt", "< lessthan"),
    ("lte", "<= le"),
    ("in", "oneof"),
    ("contains", "include includes"),
    ("matches", "match regex"),
    ("length", "len lengthof haslength"),
    ("isDefined", "exists isnotnull notnull"),
    ("isJson", "isobject"),
    ("isTruthy", "istrue"),
];

/// Returns a misspelt operator and the operator that it resembles. A value with no operator is a valid operand of `eq`.
pub fn misspelt_operator(value: &str) -> Option<MisspeltOperator<'_>> {
    let mut words = value.split_whitespace();
    let (word, has_operand) = (words.next().filter(|word| word.len() < 20)?, words.next().is_some());
    let folded = word.to_lowercase().replace(['_', '-'], "");
    let is_like = |name: &&str| {
        let typos = usize::from(name.len() > 5);
        strsim::damerau_levenshtein(&folded, &name.to_lowercase()) <= typos
    };
    let by_alias =
        || ALIASES.iter().find(|(_, aliases)| aliases.split(' ').any(|alias| alias == folded)).map(|(name, _)| *name);
    let meant = Operator::NAMES.iter().copied().find(is_like).or_else(by_alias)?;
    // `In progress` and `Length unknown` are ordinary phrases, not misspelt operators.
    let is_sentence =
        has_operand && word.starts_with(char::is_uppercase) && word.chars().skip(1).all(char::is_lowercase);
    (Operator::named(word).is_none() && !is_sentence && (has_operand || meant.starts_with("is")))
        .then_some(MisspeltOperator { word, meant })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_miss_is_a_fault_and_plain_text_is_not() {
        for (value, meant) in [
            ("equals 200", "eq"),
            (">= 5", "gte"),
            ("EQ 1", "eq"),
            ("isnumber", "isNumber"),
            ("contians a", "contains"),
            ("not_in 1,2", "notIn"),
        ] {
            assert_eq!(misspelt_operator(value).map(|found| found.meant), Some(meant), "{value}");
        }
        for value in ["eq 200", "200", "Ann Lee", "In progress", "Çontains x", "equal", "isDefined", "it works", ""] {
            assert_eq!(misspelt_operator(value), None, "{value}");
        }
    }
}
