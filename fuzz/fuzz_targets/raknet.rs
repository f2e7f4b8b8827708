//! RakNet datagrams, and everything behind them.
#![no_main]

use hitaudit::model::Carrier;
use hitaudit::transport::raknet::RakNet;
use hitaudit_fuzz::{Game, traffic};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (mut raknet, mut game) = (RakNet::default(), Game::default());
    if traffic(data).all(|(side, at, datagram)| raknet.datagram(side, at, datagram, &mut game).is_ok()) {
        raknet.finish(&mut game);
    }
    game.finish(Carrier::Raknet);
});
