//! A caller's JSONPath. Neither parsing nor running one can be stopped, so its cost is bounded beforehand.

use serde_json_path::JsonPath;

use crate::error::{Code, Error, Result};

const BYTES: usize = 1024;
/// The parser's time doubles with each filter inside another.
const LEVELS: usize = 8;
/// Each list of selectors, such as `[0,0]`, multiplies the matches.
const REPEATS: usize = 32;

pub fn parse(query: &str) -> Result<JsonPath> {
    if let Some(excess) = excess(query) {
        return Err(Error::new(Code::TooLarge, format!("`query` {excess}")).hint("ask in several simpler queries"));
    }
    JsonPath::parse(query).map_err(|cause| {
        Error::new(Code::InvalidArgument, format!("`query` is not a JSONPath: {cause}"))
            .hint("for example `$.items[0].id`, `$..id` or `$.items[?@.price > 5]`")
    })
}

fn excess(query: &str) -> Option<String> {
    if query.len() > BYTES {
        return Some(format!("is longer than {BYTES} bytes"));
    }
    let syntax = without_strings(query);
    let (mut open, mut repeats) = (Vec::new(), 1_usize);
    for mark in syntax.chars() {
        match (mark, open.last_mut()) {
            ('[' | '(', _) => open.push((mark, 1)),
            (',', Some(('[', selectors))) => *selectors += 1,
            (']' | ')', _) => repeats = repeats.saturating_mul(open.pop().map_or(1, |(_, selectors)| selectors)),
            _ => {}
        }
        if open.len() > LEVELS {
            return Some(format!("nests more than {LEVELS} brackets"));
        }
    }
    if repeats > REPEATS {
        return Some(format!("has more than {REPEATS} combinations of selectors"));
    }
    if syntax.matches("..").count() > 1 {
        return Some("has `..` more than once".to_owned());
    }
    syntax.split('$').skip(2).any(searches).then(|| "searches from `$` again inside a filter".to_owned())
}

/// Whether the path that `rest` begins with can match several values, which a filter would seek for every item.
fn searches(rest: &str) -> bool {
    let path = rest.split(['=', '<', '>', '!', '&', '|', ')']).next().unwrap_or_default();
    let mut depth = 0;
    let path = path.split(|mark| {
        depth += i32::from(mark == '[') - i32::from(mark == ']');
        depth < 0 || (depth == 0 && mark == ',')
    });
    path.take(1).any(|path| path.contains(['*', '?', ':', ',']) || path.contains(".."))
}

/// Also without blanks.
fn without_strings(query: &str) -> String {
    let (mut syntax, mut quote, mut marks) = (String::new(), None, query.chars());
    while let Some(mark) = marks.next() {
        match (quote, mark) {
            (Some(_), '\\') => _ = marks.next(),
            (Some(open), _) => quote = (open != mark).then_some(open),
            (None, '"' | '\'') => quote = Some(mark),
            (None, _) => syntax.extend((!mark.is_whitespace()).then_some(mark)),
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
            assert_eq!(parse(&query).err().map(|error| error.code), Some(Code::TooLarge), "{query:.60}");
        }
        for query in ["$..book[?@.price < $.limit][0,1]", r"$['a..b', '\'..$*'][?match(@.a, '((((((((((a))))))))))')]"]
        {
            assert_eq!(parse(query).err(), None, "{query}");
        }
    }
}
