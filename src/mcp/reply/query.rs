//! Parses a caller's JSONPath. Neither parsing nor running one can be interrupted, so a costly one is refused first.

use serde_json_path::JsonPath;

use crate::error::{Code, Error, Result};

const MAX_BYTES: usize = 1024;
/// The parser's time doubles with each filter inside another.
const MAX_LEVELS: usize = 8;
/// Each list of selectors, such as `[0,0]`, multiplies the matches.
const MAX_COMBINATIONS: usize = 32;

/// Errors name the `argument` that gave the query.
pub fn parse(argument: &str, query: &str) -> Result<JsonPath> {
    if let Some(excess) = exceeded_limit(query) {
        return Err(Error::new(Code::TooLarge, format!("`{argument}` {excess}")).hint("ask in several simpler queries"));
    }
    JsonPath::parse(query).map_err(|cause| {
        Error::new(Code::InvalidArgument, format!("`{argument}` has `{query}`, which is not a JSONPath: {cause}"))
            .hint("for example `$.items[0].id`, `$..id` or `$.items[?@.price > 5]`")
    })
}

/// Describes the first limit that `query` exceeds.
fn exceeded_limit(query: &str) -> Option<String> {
    if query.len() > MAX_BYTES {
        return Some(format!("is longer than {MAX_BYTES} bytes"));
    }
    let syntax = without_strings(query);
    let (mut open, mut combinations) = (Vec::new(), 1_usize);
    for character in syntax.chars() {
        match (character, open.last_mut()) {
            ('[' | '(', _) => open.push((character, 1)),
            (',', Some(('[', selectors))) => *selectors += 1,
            (']' | ')', _) => {
                combinations = combinations.saturating_mul(open.pop().map_or(1, |(_, selectors)| selectors))
            }
            _ => {}
        }
        if open.len() > MAX_LEVELS {
            return Some(format!("nests more than {MAX_LEVELS} brackets"));
        }
    }
    if combinations > MAX_COMBINATIONS {
        return Some(format!("has more than {MAX_COMBINATIONS} combinations of selectors"));
    }
    if syntax.matches("..").count() > 1 {
        return Some("has `..` more than once".to_owned());
    }
    if syntax.split('$').skip(2).any(can_match_several) {
        return Some("searches from `$` again inside a filter".to_owned());
    }
    None
}

/// Returns whether the path at the start of `rest` can match several values. A filter repeats that search for each item.
fn can_match_several(rest: &str) -> bool {
    let path = rest.split(['=', '<', '>', '!', '&', '|', ')']).next().unwrap_or_default();
    let mut depth = 0;
    let path = path.split(|character| {
        depth += i32::from(character == '[') - i32::from(character == ']');
        depth < 0 || (depth == 0 && character == ',')
    });
    path.take(1).any(|path| path.contains(['*', '?', ':', ',']) || path.contains(".."))
}

/// Returns `query` without its string literals and its white space.
fn without_strings(query: &str) -> String {
    let (mut syntax, mut quote, mut characters) = (String::new(), None, query.chars());
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some(_), '\\') => _ = characters.next(),
            (Some(open), _) if open == character => quote = None,
            (None, '"' | '\'') => quote = Some(character),
            (None, _) if !character.is_whitespace() => syntax.push(character),
            _ => {}
        }
    }
    syntax
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_that_could_run_away_is_refused() {
        let costly = [
            format!("$[?{}", "(".repeat(100_000)),
            format!("${}{}", "[?@".repeat(40), "]".repeat(40)),
            format!("${}", "[0,0,0,0]".repeat(20)),
            "$..*..*".to_owned(),
            "$[*][?$[*][?@.a]]".to_owned(),
            "$[?count($ .*) > 1]".to_owned(),
        ];
        for query in costly {
            assert_eq!(parse("query", &query).err().map(|error| error.code), Some(Code::TooLarge), "{query:.60}");
        }
        for query in ["$..book[?@.price < $.limit][0,1]", r"$['a..b', '\'..$*'][?match(@.a, '((((((((((a))))))))))')]"]
        {
            assert_eq!(parse("query", query).err(), None, "{query}");
        }
    }
}
