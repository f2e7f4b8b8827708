//! Plain SCTP packets, which the fuzzer could never reach through DTLS.
#![no_main]

use hitaudit_fuzz::{audit, traffic};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    audit(|engine| {
        traffic(data).for_each(|(time, direction, packet)| engine.handle_plain_sctp(time, direction, packet))
    });
});
