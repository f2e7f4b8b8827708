//! Key logs and PEM files.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| hitaudit::fuzzing::check_keys(data));
