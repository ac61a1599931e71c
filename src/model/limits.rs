//! The limits that no setting lifts.

const MIB: usize = 1 << 20;

pub const MCP_REQUEST_BYTES: usize = 16 * MIB;
pub const FILE_BYTES: usize = 16 * MIB;
/// The limit for a file that a request sends.
pub const UPLOAD_BYTES: usize = 256 * MIB;
pub const SCRIPT_BYTES: usize = MIB;
/// The limit for levels of nesting in a file or an argument.
pub const NESTING: usize = 128;
pub const INTERPOLATED_BYTES: usize = 64 * MIB;
/// The limit for the requests, folders and examples of one import.
pub const IMPORTED_ITEMS: usize = 20_000;
pub const IMPORTED_BYTES: usize = 64 * MIB;
/// The limit for the values in JSON that is parsed whole. Each takes about 100 bytes, however short its text.
pub const JSON_VALUES: usize = 4_000_000;
/// The limit for the rows of a CSV file in memory, where each row holds every column's name.
pub const DATA_BYTES: usize = 256 * MIB;
/// The limit for the new text of all files of one bulk edit.
pub const BULK_EDIT_BYTES: usize = 256 * MIB;
pub const JUMPS_PER_RUN: usize = 10_000;
pub const REQUESTS_PER_RUN: usize = 100_000;
/// The limit for the results of one collection run while it is under way.
pub const RUN_BYTES: usize = 1024 * MIB;
/// The limit for levels of `bru.runRequest`.
pub const NESTED_RUNS: usize = 10;
/// The limit for calls of `bru.runRequest` under way below one request, at all levels together.
pub const NESTED_RUNS_AT_ONCE: usize = 100;
pub const STORED_RUNS: usize = 1_000;
pub const STORED_RUN_BYTES: usize = 128 * MIB;
