//! Finds the passages of a `.yml` file.

use crate::error::Result;
use crate::format::passage::{Passage, Purpose};
use crate::format::yaml::{self, Anchors, Kind, Node, Style};

pub fn visit_passages(file: &str, visit: &mut dyn FnMut(Passage<'_>)) -> Result<()> {
    let root = yaml::parse(file)?;
    // The parser's offsets count from after a byte order mark.
    let body = file.strip_prefix('\u{feff}').unwrap_or(file);
    let mut walk = Walk { body, body_start: file.len() - body.len(), anchors: root.anchors(), keys: Vec::new(), visit };
    walk.node(&root);
    Ok(())
}

struct Walk<'w> {
    body: &'w str,
    body_start: usize,
    anchors: Anchors,
    /// These keys lead to the current node. An item of a list adds none.
    keys: Vec<&'w str>,
    visit: &'w mut dyn FnMut(Passage<'_>),
}

impl<'w> Walk<'w> {
    fn node(&mut self, node: &'w Node<'_>) {
        if let Kind::Scalar(text, style) = &node.kind {
            let mut span = node.source(&self.anchors);
            if matches!(style, Style::Block { .. }) {
                // The first line holds only the block's header, and perhaps a comment.
                span.start = self.body[span.clone()].find(['\r', '\n']).map_or(span.end, |header| span.start + header);
            }
            let (start, source) = (self.body_start + span.start, &self.body[span]);
            (self.visit)(Passage { purpose: purpose(&self.keys), text, source, start, style: Some(*style) });
        }
        for entry in node.entries() {
            let depth = self.keys.len();
            self.keys.extend(entry.key());
            self.node(&entry.value);
            self.keys.truncate(depth);
        }
    }
}

/// A request has its variables and scripts under `runtime`, and a folder or a collection under `request`.
fn purpose(keys: &[&str]) -> Purpose {
    match keys {
        ["variables", "name"] | ["runtime" | "request" | "externalSecrets", "variables", "name"] => {
            Purpose::DefinedName
        }
        ["runtime" | "request", "actions", "variable", "name"] => Purpose::SetName,
        ["runtime" | "request", "actions", "selector", "expression"] => Purpose::Expression,
        ["runtime" | "request", "scripts", "code"] => Purpose::Script,
        ["runtime", "assertions", "expression"] => Purpose::Expression,
        ["runtime", "assertions", "value"] => Purpose::Operand,
        _ => Purpose::Text,
    }
}
