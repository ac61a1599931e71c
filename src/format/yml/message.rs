//! The messages of a gRPC or WebSocket request: a list with titles, or one message with none.

use super::reader::{Fields, Slot};
use crate::model::{Body, BodyMode, Field, SavedMessage};

const DEFAULT_TYPE: &str = "text";

pub fn read_grpc(slot: Slot) -> Body {
    let message = |text: Slot| SavedMessage { content: text.content(), ..SavedMessage::default() };
    let grpc = read_messages(slot, message, |row| message(row.get("message")));
    Body { mode: BodyMode::Grpc, grpc, ..Body::default() }
}

pub fn read_websocket(slot: Slot) -> Body {
    let message = |slot: Slot| {
        let fields = slot.fields();
        let kind = fields.get("type").filled().unwrap_or_else(|| DEFAULT_TYPE.into());
        SavedMessage { kind: Some(kind), content: fields.get("data").content(), ..SavedMessage::default() }
    };
    let row = |row: &Fields| SavedMessage { selected: row.get("selected").is_true(), ..message(row.get("message")) };
    Body { mode: BodyMode::Ws, ws: read_messages(slot, message, row), ..Body::default() }
}

fn read_messages(
    slot: Slot,
    read_single: impl Fn(Slot) -> SavedMessage,
    read_row: impl Fn(&Fields) -> SavedMessage,
) -> Vec<SavedMessage> {
    if !slot.mark_text(Field::Body).is_list() {
        let single = read_single(slot.mark(Field::BodyEntry(0)));
        return if single.content.trim().is_empty() { Vec::new() } else { vec![single] };
    }
    let titled = |row: &Fields| Some(SavedMessage { name: row.get("title").string(), ..read_row(row) });
    let mut messages = slot.marked_rows(Field::BodyEntry, titled);
    name_all(&mut messages);
    messages
}

/// In a list, a message without a title goes by its number.
fn name_all(messages: &mut [SavedMessage]) {
    for (index, message) in messages.iter_mut().enumerate().filter(|(_, message)| message.name.is_empty()) {
        message.name = format!("message {}", index + 1);
    }
}
