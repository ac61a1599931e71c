//! Definitions that go at the top of a translated script, where Bruno has no name for what it uses.
//!
//! In both files a blank line parts the definitions, and the second word of each is its name.

/// What the rules refer to. Each may use those before it.
const HELPERS: &str = include_str!("helpers.js");
/// Postman's own global names, most of them from its first API.
const GLOBALS: &str = include_str!("globals.js");

/// Postman waits for the requests that a script has sent, and for those that their callbacks send.
const WAIT: &str = "while (pendingRequests.length) await pendingRequests.shift();";

pub fn globals() -> impl Iterator<Item = (&'static str, &'static str)> {
    definitions(GLOBALS)
}

fn definitions(file: &'static str) -> impl DoubleEndedIterator<Item = (&'static str, &'static str)> {
    let blocks: Vec<_> = file.trim().split("\n\n").collect();
    blocks.into_iter().filter_map(|block| Some((block.split(' ').nth(1)?, block)))
}

/// `code` after the `globals` that it uses, and the helpers that those or its `new_code` name.
pub fn complete(code: &str, new_code: &str, globals: Vec<&'static str>, may_return: bool) -> String {
    let mut blocks = globals;
    for (name, block) in definitions(HELPERS).rev() {
        if new_code.contains(name) || blocks.iter().any(|later| later.contains(name)) {
            blocks.insert(0, block);
        }
    }
    let code = match new_code.contains("sendPostmanRequest") {
        true if may_return => format!("try {{\n{code}\n}} finally {{\n  {WAIT}\n}}"),
        true => format!("{code}\n{WAIT}"),
        false => code.to_owned(),
    };
    if blocks.is_empty() { code } else { format!("{}\n\n{code}", blocks.join("\n")) }
}
