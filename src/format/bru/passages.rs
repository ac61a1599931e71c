//! Finds the passages of a `.bru` file.

use super::grammar::{self, EXTERNAL_SECRETS};
use super::parse;
use super::text::FENCE;
use super::tree::{Block, Content, Pair, Value};
use crate::error::Result;
use crate::format::passage::{FileKind, Passage, Purpose};

pub fn visit_passages(kind: FileKind, file: &str, visit: &mut dyn FnMut(Passage<'_>)) -> Result<()> {
    let grammar = match kind {
        FileKind::Request => grammar::REQUEST,
        FileKind::Root => grammar::ROOT,
        FileKind::Environment => grammar::ENVIRONMENT,
    };
    for block in parse::blocks(file, &grammar)? {
        match &block.content {
            Content::Text { raw, start, .. } => {
                let purpose =
                    if matches!(block.family(), "script" | "tests") { Purpose::Script } else { Purpose::Text };
                visit(Passage::verbatim(purpose, file, *start..start + raw.len()));
            }
            Content::Pairs(pairs) => pairs.iter().for_each(|pair| visit_pair(&block, pair, file, visit)),
            Content::Value(_) => {}
        }
    }
    Ok(())
}

fn visit_pair(block: &Block, pair: &Pair, file: &str, visit: &mut dyn FnMut(Passage<'_>)) {
    let (key_purpose, value_purpose) = match block.name {
        "vars" | "vars:secret" | "vars:pre-request" => (Purpose::DefinedName, Purpose::Text),
        name if name.starts_with(EXTERNAL_SECRETS) => (Purpose::DefinedName, Purpose::Text),
        "vars:post-response" => (Purpose::SetName, Purpose::Expression),
        "assert" => (Purpose::Expression, Purpose::Operand),
        _ => (Purpose::Text, Purpose::Text),
    };
    let annotations = pair.span.start..pair.key_span.start;
    visit(Passage::verbatim(Purpose::Text, file, annotations));

    let (mut name, _) = pair.name_and_enabled();
    if matches!(block.name, "vars:pre-request" | "vars:post-response") {
        name = name.strip_prefix('@').unwrap_or(name);
    }
    // The key is written with its marks and its quotes.
    let key = match file[pair.key_span.clone()].rfind(name) {
        Some(offset) => pair.key_span.start + offset..pair.key_span.start + offset + name.len(),
        None => pair.key_span.clone(),
    };
    visit(Passage::verbatim(key_purpose, file, key));

    let mut value = pair.value_span.clone();
    if matches!(pair.value, Value::Fenced { suffix: "", .. }) {
        value = value.start + FENCE.len()..value.end - FENCE.len();
    }
    visit(Passage::verbatim(value_purpose, file, value));
}
