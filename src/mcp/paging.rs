//! One page of a list: as much as the caller asked for and a reply may hold.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Call, reply};
use crate::error::Result;

const DEFAULT_LIMIT: usize = 200;

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
pub struct Paging {
    /// Default 200
    #[schemars(range(min = 1, max = 20_000))]
    pub limit: Option<usize>,
    pub offset: Option<usize>,
}

impl Paging {
    /// `{key: [...], count, total, next_offset?}`. Only the items of the page are serialised.
    pub fn list<Items>(self, call: &Call, key: &str, items: Items) -> Result<Value>
    where
        Items: IntoIterator<Item: Serialize, IntoIter: ExactSizeIterator>,
    {
        self.list_with(call, key, items, json!({}))
    }

    /// The same, followed by the fields of `rest`, which count towards the reply's size.
    pub fn list_with<Items>(self, call: &Call, key: &str, items: Items, rest: impl Serialize) -> Result<Value>
    where
        Items: IntoIterator<Item: Serialize, IntoIter: ExactSizeIterator>,
    {
        self.cut(call.config.max_reply_bytes, key, items.into_iter(), reply::to_value(rest)?)
    }

    fn cut(
        self,
        bytes: usize,
        key: &str,
        items: impl ExactSizeIterator<Item: Serialize>,
        rest: Value,
    ) -> Result<Value> {
        let (total, offset) = (items.len(), self.offset.unwrap_or(0));
        let mut frame = json!({key: [], "count": total, "total": total, "next_offset": total});
        let mut size = reply::size_of(&frame) + reply::size_of(&rest);
        let mut page = Vec::new();
        for item in items.skip(offset).take(self.limit.unwrap_or(DEFAULT_LIMIT)) {
            let item = reply::to_value(item)?;
            size += reply::size_of(&item) + ",".len();
            // The first item always goes, or the caller could never get past it.
            if size > bytes && !page.is_empty() {
                break;
            }
            page.push(item);
        }
        let next = offset + page.len();
        frame["count"] = page.len().into();
        frame["next_offset"] = next.into();
        frame[key] = page.into();
        if let (Value::Object(fields), Value::Object(rest)) = (&mut frame, rest) {
            fields.retain(|name, _| name != "next_offset" || next < total);
            fields.extend(rest);
        }
        Ok(frame)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(limit: Option<usize>, offset: Option<usize>, bytes: usize) -> Value {
        Paging { limit, offset }.cut(bytes, "items", 0..300_u32, json!({"truncated": true})).unwrap()
    }

    #[test]
    fn a_page_says_where_the_next_begins() {
        let middle = json!({"items": [5, 6], "count": 2, "total": 300, "next_offset": 7, "truncated": true});
        assert_eq!(page(Some(2), Some(5), 1000), middle);
        assert_eq!(page(None, Some(299), 1000), json!({"items": [299], "count": 1, "total": 300, "truncated": true}));
        assert_eq!(page(None, Some(usize::MAX), 1000)["items"], json!([]));
        assert_eq!(page(None, None, 10_000)["next_offset"], 200);
    }

    #[test]
    fn a_page_fits_the_reply_but_is_never_empty() {
        let cut = page(None, None, 150);
        assert!((140..=150).contains(&cut.to_string().len()), "{cut}");
        assert_eq!(cut["next_offset"], cut["count"]);
        assert_eq!(page(None, None, 1)["items"], json!([0]));
    }
}
