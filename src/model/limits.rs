//! The limits that no setting lifts.

const MIB: usize = 1 << 20;

pub const MCP_REQUEST_BYTES: usize = 16 * MIB;
pub const FILE_BYTES: usize = 16 * MIB;
/// A file that a request sends.
pub const UPLOAD_BYTES: usize = 256 * MIB;
pub const SCRIPT_BYTES: usize = MIB;
/// Levels in a file or an argument.
pub const NESTING: usize = 128;
pub const INTERPOLATED_BYTES: usize = 64 * MIB;
/// The requests, folders and examples of one import, and the size of their definitions.
pub const IMPORTED_ITEMS: usize = 20_000;
pub const IMPORTED_BYTES: usize = 64 * MIB;
/// Items, keys and fields of JSON that is parsed whole. Each takes about 100 bytes, however short its text.
pub const JSON_VALUES: usize = 4_000_000;
/// The rows of a CSV file, each with every column and its name.
pub const DATA_BYTES: usize = 256 * MIB;
pub const JUMPS_PER_RUN: usize = 10_000;
pub const REQUESTS_PER_RUN: usize = 100_000;
/// The results of one collection run, while it goes on.
pub const RUN_BYTES: usize = 1024 * MIB;
/// Levels of `bru.runRequest`.
pub const NESTED_RUNS: usize = 10;
/// Calls of `bru.runRequest` under way below one request, at all levels together.
pub const NESTED_RUNS_AT_ONCE: usize = 100;
pub const STORED_RUNS: usize = 1_000;
pub const STORED_RUN_BYTES: usize = 128 * MIB;
