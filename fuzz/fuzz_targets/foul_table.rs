//! Foul tables, profiles and baselines.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| hitaudit::fuzzing::check_text_formats(data));
