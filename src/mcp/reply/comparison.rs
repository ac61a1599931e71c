//! Cuts a comparison of two runs to one page, with long values shortened.

use serde_json::{Value, json};

use super::limit::{Limit, Reply, UNLIMITED_BYTES, cut_list, to_value};
use super::lists::Paging;
use crate::compare::{Change, Comparison, Difference};
use crate::error::Result;
use crate::model::json::to_text;
use crate::model::shortened;

/// A longer value is shown as an excerpt of its text.
const MAX_VALUE_BYTES: usize = 400;
/// An excerpt begins this far before the first byte that differs.
const LEAD_BYTES: usize = 80;
/// The warnings may take this fraction of a reply, given as its denominator.
const WARNINGS_SHARE: usize = 4;

pub struct ComparisonPage(pub Comparison, pub Paging);

impl Reply for ComparisonPage {
    fn into_json(self, limit: Limit) -> Result<Value> {
        let Self(Comparison { before, after, summary, differences, warnings }, paging) = self;
        let page = paging.page("differences", differences).with("summary", json!(summary));
        let page = page.with("before", json!(before)).with("after", json!(after));
        page.with("warnings", cut_warnings(warnings, limit.bytes / WARNINGS_SHARE)).cut(limit, |mut difference| {
            if limit.bytes != UNLIMITED_BYTES {
                shorten(&mut difference);
            }
            to_value(difference)
        })
    }
}

fn cut_warnings(mut warnings: Vec<String>, room: usize) -> Vec<String> {
    let omitted = cut_list(&mut warnings, room);
    if omitted > 0 {
        warnings.push(format!("{omitted} more bodies were not compared"));
    }
    warnings
}

fn shorten(difference: &mut Difference) {
    difference.failure = difference.failure.take().map(|message| shortened(message, MAX_VALUE_BYTES));
    for Change { before, after, .. } in &mut difference.changes {
        let start = match (&*before, &*after) {
            (Some(Value::String(before)), Some(Value::String(after))) => {
                let common = before.bytes().zip(after.bytes()).take_while(|(a, b)| a == b).count();
                common.saturating_sub(LEAD_BYTES)
            }
            _ => 0,
        };
        for value in [before, after].into_iter().flatten() {
            let text = to_text(value);
            if text.len() > MAX_VALUE_BYTES {
                let ellipsis = if start > 0 { "…" } else { "" };
                let rest = &text[text.floor_char_boundary(start)..];
                *value = shortened(format!("{ellipsis}{rest}"), MAX_VALUE_BYTES).into();
            }
        }
    }
}
