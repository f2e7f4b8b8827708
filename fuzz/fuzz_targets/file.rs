//! Captures with their link headers and IP fragments, proxy logs, and fight files.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| hitaudit_fuzz::audit(|engine| engine.handle_file("input", data.to_vec())));
