//! DTLS records and handshake fragments.
#![no_main]

use hitaudit::transport::nethernet::NetherNet;
use hitaudit_fuzz::{Game, traffic};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (mut nethernet, mut game) = (NetherNet::default(), Game::default());
    let keyring = game.keyring.clone();
    if traffic(data).all(|(side, at, datagram)| nethernet.datagram(side, at, datagram, &keyring, &mut game).is_ok()) {
        nethernet.finish(&mut game).ok();
    }
});
