//! Batches and the packets in them.
#![no_main]

use hitaudit::model::Carrier;
use hitaudit::transport::{Ack, Delivery, Message, MessageNo, Receiver};
use hitaudit_fuzz::{Game, traffic};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut game = Game::default();
    for (side, at, batch) in traffic(data) {
        let number = MessageNo(at.frame().0);
        game.receive(side.other(), Delivery::Acked(number, Ack { at, passed: at.time }));
        game.receive(side, Delivery::Message(Message { number, channel: 0, at, seen: at.time, bytes: batch.into() }));
    }
    game.finish(Carrier::Raknet);
});
