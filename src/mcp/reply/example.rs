//! The reply to saving an example.

use serde_json::Value;

use super::limit::{Limit, Reply, size_of};
use crate::error::Result;
use crate::workspace::{Changed, SavedRequest};

/// An example can hold a body of any size, so a definition that does not fit the reply is left out.
pub struct SavedExample(pub Changed<SavedRequest>);

impl Reply for SavedExample {
    fn into_json(self, limit: Limit) -> Result<Value> {
        let mut reply = self.0.into_json(limit)?;
        if size_of(&reply) > limit.bytes
            && let Value::Object(fields) = &mut reply
        {
            fields.shift_remove("definition");
        }
        Ok(reply)
    }
}
