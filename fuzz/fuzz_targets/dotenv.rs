//! Reads and writes `.env` files.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| bruno_headless::fuzzing::dotenv(input));
