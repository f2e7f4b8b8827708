//! Proxy log records and S2 blocks.
#![no_main]

use hitaudit::capture::ProxyLogReader;
use hitaudit::model::{Carrier, FrameId, Moment, Side};
use hitaudit_fuzz::Game;
use std::io::Cursor;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(mut reader) = ProxyLogReader::new(Box::new(Cursor::new(data.to_vec()))) else { return };
    let (mut game, mut at) = (Game::default(), Moment::default());
    while let Ok(Some(packet)) = reader.next_packet() {
        at = Moment::new(FrameId(at.frame().0 + 1), at.time.max(packet.time));
        let side = if packet.to_server { Side::First } else { Side::Second };
        if game.connection.logged_packet(side, packet.bytes, at, &mut game.timeline).is_err() {
            break;
        }
    }
    game.finish(Carrier::ProxyLog);
});
