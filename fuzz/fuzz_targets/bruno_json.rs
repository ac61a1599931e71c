//! Reads and splices `bruno.json`.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| bruno_headless::fuzzing::bruno_json(input));
