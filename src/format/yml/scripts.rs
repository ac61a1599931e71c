//! The list of `scripts`, which holds the tests too.

use super::reader::Slot;
use crate::model::{Field, RequestKind, ScriptSlot, Scripts};

const HTTP: [(&str, ScriptSlot); 3] = [
    ("before-request", ScriptSlot::PreRequest),
    ("after-response", ScriptSlot::PostResponse),
    ("tests", ScriptSlot::Tests),
];
const GRPC: [(&str, ScriptSlot); 5] = [
    ("grpc:before-call-start", ScriptSlot::BeforeCallStart),
    ("grpc:before-message-send", ScriptSlot::BeforeMessageSend),
    ("grpc:after-message-receive", ScriptSlot::AfterMessageReceive),
    ("grpc:after-call-end", ScriptSlot::AfterCallEnd),
    ("tests", ScriptSlot::Tests),
];

fn types(kind: RequestKind) -> &'static [(&'static str, ScriptSlot)] {
    if kind == RequestKind::Grpc { &GRPC } else { &HTTP }
}

/// The scripts and the tests. The last of a type wins.
pub fn read(list: Slot, kind: RequestKind) -> (Scripts, String) {
    let (mut scripts, mut tests) = (Scripts::default(), String::new());
    for item in list.items() {
        let row = item.fields();
        let code = row.get("code");
        let (Some(slot), Some(text)) = (row.get("type").choice(types(kind)), code.filled()) else { continue };
        code.mark_text(Field::Script(slot));
        if !std::mem::replace(script_mut(&mut scripts, &mut tests, slot), text).is_empty() {
            item.note(|| "an earlier script of this type has no effect; join the two".into());
        }
    }
    (scripts, tests)
}

fn script_mut<'a>(scripts: &'a mut Scripts, tests: &'a mut String, slot: ScriptSlot) -> &'a mut String {
    match slot {
        ScriptSlot::PreRequest => &mut scripts.req,
        ScriptSlot::PostResponse => &mut scripts.res,
        ScriptSlot::Tests => tests,
        ScriptSlot::BeforeCallStart => &mut scripts.before_call_start,
        ScriptSlot::BeforeMessageSend => &mut scripts.before_message_send,
        ScriptSlot::AfterMessageReceive => &mut scripts.after_message_receive,
        ScriptSlot::AfterCallEnd => &mut scripts.after_call_end,
    }
}
