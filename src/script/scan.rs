//! Facts about JSON text that are found without building its value.

use serde::de::IgnoredAny;

use crate::model::json::is_big_integer;

/// The digits of the shortest integer that JavaScript rounds.
const BIG_DIGITS: usize = 16;

/// Whether `text` is JSON in which JavaScript would round an integer.
pub fn holds_big_integer(text: &str) -> bool {
    let mut in_string = string_tracker();
    let mut numbers =
        text.as_bytes().split(|&byte| in_string(byte) || !matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E'));
    numbers.any(|number| number.len() >= BIG_DIGITS && serde_json::from_slice(number).is_ok_and(|n| is_big_integer(&n)))
        && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// The items, keys and fields in `json`, or a little more.
pub fn count_values(json: &[u8]) -> usize {
    let mut in_string = string_tracker();
    json.iter().filter(|&&byte| !in_string(byte) && matches!(byte, b',' | b':' | b'[')).count()
}

/// Given each byte in turn, says whether a string is open after it.
fn string_tracker() -> impl FnMut(u8) -> bool {
    let (mut is_open, mut is_escaped) = (false, false);
    move |byte| {
        is_open ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_open
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_integer_of_json_is_rounded() {
        for (text, expected) in [
            (r#"{"id": 9007199254740993}"#, true),
            (r#"["\\", -9007199254740993]"#, true),
            (r#"{"id": 9007199254740991}"#, false),
            (r#"{"id": "a \" 9007199254740993 b"}"#, false),
            ("[0.9007199254740993, 9007199254740993e-2]", false),
            ("<p>9007199254740993</p>", false),
        ] {
            assert_eq!(holds_big_integer(text), expected, "{text}");
        }
    }

    #[test]
    fn text_is_one_value_whatever_it_holds() {
        assert_eq!(count_values(br#"["a,b:[\",", 2, 3]"#), 3);
    }
}
