//! `folder.bru` and `collection.bru`.

use super::{Findings, auth, family, rows};
use crate::format::bru::tree::Block;
use crate::model::json::number_from;
use crate::model::{Field, Parsed, Root, RootMeta};

pub fn root(blocks: &[Block]) -> Parsed<Root> {
    let mut findings = Findings::default();
    let mut root = Root::default();
    let chosen = blocks.iter().rfind(|block| block.name == "auth").and_then(|block| block.last("mode"));
    root.request.auth = auth::auth(blocks, chosen, &mut findings);
    for block in blocks {
        findings.check_text(block);
        let inherited = &mut root.request;
        match family(block) {
            "meta" => meta(block, root.meta.get_or_insert_default(), &mut findings),
            "auth" if block.name == "auth" => findings.check_keys(block, &["mode"]),
            "headers" => findings.rows(block, &mut inherited.headers, Field::Header, rows::entry),
            "vars" => findings.variables(block, &mut inherited.vars),
            "script" | "tests" => findings.script(block, &mut inherited.script, &mut inherited.tests),
            "docs" => root.docs = block.text(),
            "query" => findings.note(block.line, || "`query` has no effect outside a request".to_owned()),
            _ => {}
        }
    }
    findings.notes.sort_by_key(|note| note.line);
    findings.about(root)
}

fn meta(block: &Block, meta: &mut RootMeta, findings: &mut Findings) {
    findings.check_keys(block, &["name", "seq", "tags", "type"]);
    for pair in block.pairs() {
        match &*pair.key {
            "name" => meta.name = Some(pair.value.text()),
            "seq" => meta.seq = number_from(&pair.value.text()).or_else(|| Some(1.into())),
            "tags" => meta.tags = findings.list(pair),
            _ => {}
        }
    }
}
