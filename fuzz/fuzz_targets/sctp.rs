//! Plain SCTP packets, which the fuzzer could never reach through DTLS.
#![no_main]

use hitaudit::model::Carrier;
use hitaudit::transport::nethernet::DataChannels;
use hitaudit_fuzz::{Game, traffic};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (mut channels, mut game) = (DataChannels::default(), Game::default());
    if traffic(data).all(|(side, at, packet)| channels.packet(side, at, packet, &mut game).is_ok()) {
        channels.finish(&mut game);
    }
    game.finish(Carrier::Nethernet);
});
