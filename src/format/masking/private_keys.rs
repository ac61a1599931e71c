//! Masks the bodies of PEM private keys.

use std::ops::Range;

use super::spans::{self, line_at, mask_lines};
use crate::error::{Code, Error, Result};
use crate::model::MASK;

const DASHES: &str = "-----";
/// Code and prose have no run of base64 as long as this.
const KEY_MATERIAL_BYTES: usize = 40;

/// Returns the span of each key's body, which runs from its `BEGIN` line to the next dashes.
pub fn bodies(text: &str) -> Vec<Range<usize>> {
    let body_after = |start: usize| {
        let (label, rest) = text[start..].split_once(DASHES)?;
        let body = rest.split(DASHES).next()?;
        let start = start + label.len() + DASHES.len();
        (label.contains("PRIVATE KEY") && is_key(body)).then_some(start..start + body.len())
    };
    text.match_indices("-----BEGIN ").filter_map(|(at, opening)| body_after(at + opening.len())).collect()
}

/// A script that only names the `BEGIN` line, in order to build or strip it, holds no key.
fn is_key(body: &str) -> bool {
    let is_base64 = |letter: char| letter.is_ascii_alphanumeric() || "+/".contains(letter);
    let start = body.trim_start_matches("\\r").trim_start_matches("\\n").trim_start();
    start.starts_with(is_base64)
        || start.starts_with(MASK)
        || body.split(|letter| !is_base64(letter)).any(|run| run.len() >= KEY_MATERIAL_BYTES)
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
