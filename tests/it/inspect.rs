//! What `inspect` says of a session's link and its ends.

use crate::sandbox::Sandbox;
use crate::support::nethernet::NetherNet;
use crate::support::raknet::{RakNet, ack};
use crate::support::script::{Batch, Script};
use crate::support::{Datagram, pcap};
use serde_json::Value;

fn session(datagrams: &[Datagram], keys: &str) -> Value {
    let sandbox = Sandbox::with_capture(&pcap::of(datagrams), keys);
    sandbox.shell("\"$HITAUDIT\" inspect fight.pcap --json > out.json");
    sandbox.json("out.json")["sessions"][0].clone()
}

#[test]
fn a_resend_is_loss_only_if_the_first_copy_was_never_acknowledged() {
    let wire = RakNet { lose: |batch: &Batch| batch.micros == 2_000_000, ..RakNet::default() };
    let mut datagrams = wire.carry(&Script::duel(60, true));
    let data = datagrams.iter().filter(|datagram| datagram.payload[0] & 0xe0 == 0x80).count();
    let loss = session(&datagrams, &wire.key_log())["loss"].as_f64().unwrap();
    assert!((loss * data as f64 - 1.0).abs() < 0.05, "{loss} of {data}");

    let nack = datagrams.iter_mut().find(|datagram| datagram.payload[0] == ack(0xa0, 0)[0]).unwrap();
    nack.payload[0] = 0xc0;
    assert_eq!(session(&datagrams, &wire.key_log())["loss"], 0.0);
}

#[test]
fn only_the_games_packets_tell_the_client_from_the_server() {
    for game_client_starts_dtls in [true, false] {
        let datagrams = NetherNet { game_client_starts_dtls, ..NetherNet::default() }.carry(&Script::duel(60, true));
        let read = session(&datagrams, &NetherNet::key_log());
        assert!(read["client"].as_str().unwrap().ends_with(":50000"), "{read}");
        let unread = session(&datagrams, &RakNet::default().key_log());
        assert!(unread["client"].is_null() && unread["server"].is_null(), "{unread}");
        assert!(unread["endpoints"].as_array().unwrap().contains(&read["client"]), "{unread}");
    }
}
