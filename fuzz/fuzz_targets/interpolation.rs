//! Fills `{{placeholders}}`.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| bruno_headless::fuzzing::interpolation(input));
