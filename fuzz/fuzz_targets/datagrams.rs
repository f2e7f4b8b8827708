//! RakNet and DTLS datagrams, from routing on.
#![no_main]

use hitaudit_fuzz::{audit, send, traffic};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    audit(|engine| traffic(data).for_each(|(time, direction, payload)| send(engine, time, direction, payload)));
});
