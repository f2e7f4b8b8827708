//! Link frames, their wrappers and IP fragments. Two bytes of link type come first, the low one leading.
#![no_main]

use hitaudit::fuzzing::check_frames;
use hitaudit_fuzz::traffic;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some((&link, records)) = data.split_first_chunk() {
        check_frames(u16::from_le_bytes(link), traffic(records).map(|(time, _, frame)| (time, frame)));
    }
});
