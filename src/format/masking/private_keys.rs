//! Masks the bodies of PEM private keys.

use std::ops::Range;

use super::spans::{self, line_at, mask_lines};
use crate::error::{Code, Error, Result};
use crate::model::MASK;

const DASHES: &str = "-----";
/// Code and prose have no run of base64 as long as this.
const KEY_MATERIAL_BYTES: usize = 40;

/// Returns the span of each key's body, which runs from its `BEGIN` line to its `END` line.
pub fn bodies(text: &str) -> Vec<Range<usize>> {
    let body_after = |start: usize| {
        let (label, rest) = text[start..].split_once(DASHES)?;
        let mut body = rest.split(DASHES).next()?;
        if !rest[body.len()..].starts_with("-----END") && !body.contains("Proc-Type:") {
            body = unclosed_body(body);
        }
        let start = start + label.len() + DASHES.len();
        (label.contains("PRIVATE KEY") && is_key(body)).then_some(start..start + body.len())
    };
    text.match_indices("-----BEGIN ").filter_map(|(at, opening)| body_after(at + opening.len())).collect()
}

/// A key that has lost its `END` line ends where the text stops looking like base64 in lines or in strings.
fn unclosed_body(text: &str) -> &str {
    let is_foreign = |letter: char| !is_base64(letter) && !letter.is_whitespace() && !"=\\\"'`,*".contains(letter);
    let Some(end) = text.find(is_foreign) else { return text };
    let last_line = text[..end].rfind('\n').unwrap_or(0);
    if has_key_material(&text[last_line..end]) { &text[..end] } else { &text[..last_line] }
}

/// A script or a sentence that only names the `BEGIN` line holds no key.
fn is_key(body: &str) -> bool {
    let after_break =
        ["\n", "\r", "\\n", "\\r\\n"].iter().find_map(|mark| body.trim_start_matches(' ').strip_prefix(mark));
    let first_line =
        after_break.and_then(|rest| rest.trim_start().split(['\n', '\r', '\\']).next()).unwrap_or_default();
    has_key_material(body) || (!first_line.is_empty() && first_line.trim_end_matches([' ', '=']).chars().all(is_base64))
}

fn has_key_material(text: &str) -> bool {
    text.contains(MASK) || text.split(|letter| !is_base64(letter)).any(|run| run.len() >= KEY_MATERIAL_BYTES)
}

fn is_base64(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "+/".contains(letter)
}

pub fn mask(text: &str) -> String {
    spans::replace(text, bodies(text).into_iter().map(|body| (body.clone(), mask_lines(&text[body]))).collect())
}

/// Keys have no names, so they are paired by their order.
pub fn unmask(new: &str, old: &str) -> Result<String> {
    let (new_bodies, old_bodies) = (bodies(new), bodies(old));
    let mut restored = Vec::new();
    for (index, body) in new_bodies.iter().enumerate().filter(|(_, body)| new[(*body).clone()].contains(MASK)) {
        let kept = old_bodies.get(index).map(|kept| &old[kept.clone()]);
        match kept {
            Some(kept) if new_bodies.len() == old_bodies.len() && mask_lines(kept) == new[body.clone()] => {
                restored.push((body.clone(), kept.to_owned()));
            }
            _ => {
                return Err(Error::new(Code::InvalidArgument, "a masked private key matches none of the file's keys")
                    .hint("leave every masked key as it was read, or give the whole key")
                    .at_line(line_at(new, body.start)));
            }
        }
    }
    Ok(spans::replace(new, restored))
}
