//! The Lua scripts, each of which the server runs atomically.
//!
//! A script may begin with shared files. Each shared file takes its keys and arguments off `KEYS` and `ARGV`.

use std::sync::LazyLock;

use redis::Script;

macro_rules! script {
    ($name:ident: $($file:literal),+) => {
        pub static $name: LazyLock<Script> =
            LazyLock::new(|| Script::new(concat!($(include_str!(concat!("lua/", $file, ".lua"))),+)));
    };
}

script!(PROBE: "probe");
script!(RENEW_LOCK: "renew_lock");
script!(UPLOAD: "common", "upload");

script!(READ_CONTEXT: "common", "contexts", "read_context");
script!(WRITE_CONTEXT: "common", "contexts", "entry", "write_context");
script!(COMPACT_CONTEXT: "common", "contexts", "entry", "compact_context");

script!(READ_RUN: "read_run");
script!(CANCEL_RUN: "common", "runs", "cancel_run");
script!(WRITE_RUN: "common", "runs", "entry", "write_run");
script!(AMEND_RUN: "common", "runs", "entry", "amend_run");
script!(RENEW_RUN: "common", "runs", "renew_run");
script!(DELETE_RUN: "common", "runs", "delete_run");
script!(LIST_RUNS: "common", "runs", "list_runs");
script!(MEASURE_RUNS: "common", "runs", "measure_runs");
