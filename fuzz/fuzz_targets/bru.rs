//! Reads, writes and splices `.bru` files.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| bruno_headless::fuzzing::bru(input));
