//! Reads, writes and splices `.yml` files.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| bruno_headless::fuzzing::yml(input));
