//! Cuts the result of a sync. What needs a decision comes first, because a later sync does not list it again.

use serde_json::{Map, Value};

use super::files::cut_diff;
use super::limit::{FRAME_BYTES, Limit, Reply, size_of, to_value};
use crate::error::Result;
use crate::import::Synced;
use crate::workspace::Changed;

/// The room that the earlier lists left is divided by this number, and a list may take one such part.
const SHARES: [(&str, usize); 4] = [("review", 2), ("removed", 3), ("added", 3), ("changed", 1)];
/// The diff keeps at least an eighth of a reply.
const DIFF_SHARE: usize = 8;

pub struct SyncReply(pub Changed<Synced>);

impl SyncReply {
    /// Returns the size up to which a result is not cut. The rest of a reply is for the warnings and the diff.
    pub fn uncut_bytes(max_reply_bytes: usize) -> usize {
        max_reply_bytes / 2
    }
}

impl Reply for SyncReply {
    fn into_json(self, limit: Limit) -> Result<Value> {
        let Changed { subject: mut synced, diff, dry_run, warnings, .. } = self.0;
        synced.changed.sort_by_key(|operation| !operation.is_breaking());
        let mut reply = to_value(synced)?;
        if dry_run {
            reply["dry_run"] = true.into();
        }
        if !warnings.is_empty() {
            reply["warnings"] = warnings.into();
        }
        let room = (limit.bytes - limit.bytes / DIFF_SHARE).saturating_sub(FRAME_BYTES);
        if size_of(&reply) > room {
            cut_lists(&mut reply, room);
        }
        // A diff grows when it is escaped as JSON text.
        reply["diff"] = cut_diff(&diff, limit.bytes.saturating_sub(size_of(&reply) + FRAME_BYTES) / 2).into();
        Ok(reply)
    }
}

fn cut_lists(reply: &mut Value, room: usize) {
    let lists = SHARES.map(|(key, _)| reply[key].as_array_mut().map(std::mem::take).unwrap_or_default());
    let (mut room, mut omitted) = (room.saturating_sub(size_of(reply)), Map::new());
    for ((key, share), mut list) in SHARES.into_iter().zip(lists) {
        let (floor, total) = (room - room / share, list.len());
        let fitting = list.iter().take_while(|entry| {
            let left = room.checked_sub(size_of(entry) + ",".len()).filter(|left| *left >= floor);
            room = left.unwrap_or(room);
            left.is_some()
        });
        let count = fitting.count();
        list.truncate(count);
        if count < total {
            omitted.insert(key.to_owned(), (total - count).into());
        }
        reply[key] = list.into();
    }
    reply["omitted"] = omitted.into();
    let rest = if reply.get("result_path").is_some() { "; the file at `result_path` has all of it" } else { "" };
    reply["hint"] = format!("`omitted` counts what does not fit here{rest}").into();
}
