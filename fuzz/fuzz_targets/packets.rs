//! Batches and the packets in them, each in a sound RakNet datagram that is acknowledged at once.
#![no_main]

use hitaudit::Direction;
use hitaudit_fuzz::{audit, send, traffic};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (mut from_client, mut from_server) = (0_u32, 0_u32);
    audit(|engine| {
        for (time, direction, batch) in traffic(data) {
            let Ok(bits) = u16::try_from((batch.len() + 1) * 8) else { continue };
            let (sent, back) = match direction {
                Direction::ToServer => (&mut from_client, Direction::ToClient),
                Direction::ToClient => (&mut from_server, Direction::ToServer),
            };
            // With one frame in each datagram, its number is the reliable index and the order index too.
            let number = &sent.to_le_bytes()[..3];
            let datagram = [&[0x84], number, &[0x60], &bits.to_be_bytes(), number, number, &[0, 0xfe], batch].concat();
            send(engine, time, direction, &datagram);
            send(engine, time, back, &[&[0xc0, 0, 1, 1], number].concat());
            *sent += 1;
        }
    });
});
