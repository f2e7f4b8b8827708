//! NetherNet gives the same audit as RakNet.

use crate::damage::{assert_no_wrong_number, holes};
use crate::forms::{block, section};
use crate::sandbox::{PLACE, Row, Run, Sandbox, assert_same, fixture, runs};
use crate::support::nethernet::{AES_256_GCM, NetherNet};
use crate::support::raknet::RakNet;
use crate::support::script::{Batch, Script, at};
use crate::support::{Datagram, packets, pcap};
use proptest::prelude::*;
use std::sync::LazyLock;

fn sandbox(datagrams: &[Datagram]) -> Sandbox {
    Sandbox::with_capture(&pcap::of(datagrams), NetherNet::key_log())
}

fn rows(wire: NetherNet, script: &Script) -> Vec<Row> {
    sandbox(&wire.carry(script)).rows("fight.pcap")
}

#[test]
fn with_loss_and_no_probes_confirmations_follow_each_transports_acknowledgements() {
    let script = Script::duel(150, false);
    let lose = |batch: &Batch| [at(60), at(89), at(120)].contains(&(batch.micros / 1000));
    let over_raknet = Sandbox::with_datagrams(&RakNet { lose, ..RakNet::default() }.carry(&script)).rows("fight.pcap");
    let over_nethernet = rows(NetherNet { lose, ..NetherNet::default() }, &script);
    assert_eq!([runs(&over_raknet, "ack_source"), runs(&over_nethernet, "ack_source")], [["raknet"], ["sctp"]]);
    assert_same(&over_nethernet, &over_raknet, &["frame", "ack_source"]);
    // The move of tick 90 is acknowledged in a gap block, but that of tick 89 is not, so tick 88's is the newest.
    for (attack, ack_ms) in [(5, 25.0), (6, 75.0), (16, 125.0), (17, 25.0)] {
        over_nethernet[attack].assert_near("ack_ms", ack_ms);
    }
}

#[test]
fn suites_roles_wraparound_pieces_channels_and_chunk_types_change_nothing() {
    let mut script = Script::duel(80, true);
    script.server(at(50) - 1, [packets::chunk(30_000)]);
    let usual = NetherNet::default();
    let expected = Sandbox::with_script(&script).rows("fight.pcap");
    for wire in [
        usual,
        NetherNet { suite: AES_256_GCM, game_client_starts_dtls: false, ..usual },
        NetherNet { first_tsn: u32::MAX - 60, piece_size: 200, fragment_size: 30, ..usual },
        NetherNet { unreliable: |batch| batch.packets[0].starts_with(&[0x90, 1]), ..usual },
    ] {
        for interleaved in [false, true] {
            assert_same(&rows(NetherNet { interleaved, ..wire }, &script), &expected, PLACE);
        }
    }
}

#[test]
fn a_real_webrtc_stack_with_chacha_and_a_proxy_log_of_the_same_fight_agree() {
    let sandbox = Sandbox::with(&["nethernet-chacha"]);
    let logged = sandbox.write("log.pcap2", fixture("proxy-v4.pcap2")).rows("log.pcap2");
    let captured = sandbox.rows("nethernet-chacha.pcap");
    assert_eq!([runs(&captured, "status"), runs(&logged, "status")], [["judged"]; 2]);
    assert_eq!(assert_no_wrong_number(&captured, &logged), logged.len());
}

#[test]
fn the_key_comes_from_the_environment_or_a_secrets_block() {
    let (frames, log) = (pcap::frames(&NetherNet::default().carry(&Script::duel(60, true))), NetherNet::key_log());
    let secrets = block(10, &[&b"TLSK"[..], &(log.len() as u32).to_be_bytes(), log.as_bytes()].concat());
    let sandbox = Sandbox::new();
    sandbox
        .write("with.pcapng", section(&frames, 6, &secrets))
        .write("without.pcap", pcap::write(&frames))
        .write("tls.log", log);
    assert_eq!(sandbox.rows("with.pcapng").len(), 6);
    Run::of(sandbox.command("analyze without.pcap").env("SSLKEYLOGFILE", "tls.log")).exits(0).prints("6 attacks");
}

#[test]
fn each_refusal_names_what_is_needed() {
    let (script, usual) = (Script::duel(60, true), NetherNet::default());
    let whole = usual.carry(&script);
    let no_key = Sandbox::with_datagrams(&whole).run("analyze fight.pcap");
    no_key
        .exits(2)
        .complains(&format!("CLIENT_RANDOM {}", "01".repeat(32)))
        .complains("SSLKEYLOGFILE")
        .complains("SetDTLSKeyLogWriter");
    let wrong = Sandbox::with_capture(&pcap::of(&whole), NetherNet::key_log().replace("03", "04"));
    wrong.run("analyze fight.pcap").exits(2).complains("decrypts nothing");
    for (datagrams, named) in [
        (whole[20..].to_vec(), "the handshake is not in the capture"),
        (NetherNet { suite: 0xc00a, ..usual }.carry(&script), "TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA"),
        (
            NetherNet { suite: 0x1301, server_hello_extensions: &[0, 43, 0, 2, 0xfe, 0xfc], ..usual }.carry(&script),
            "DTLS 1.3",
        ),
    ] {
        sandbox(&datagrams).run("analyze fight.pcap").exits(2).complains(named);
    }
}

#[test]
fn every_command_reads_both_new_sources() {
    let sandbox = Sandbox::with(&["nethernet-chacha"]);
    sandbox.write("log.pcap2", fixture("proxy-v4.pcap2"));
    for (input, carrier) in [("nethernet-chacha.pcap", "NetherNet"), ("log.pcap2", "proxy log")] {
        sandbox.run(&format!("inspect {input}")).exits(0).prints(carrier);
        sandbox.run(&format!("explain {input} --attack 3")).exits(0).prints("held, confirmed");
        sandbox.run(&format!("gate {input} --max-fouls 1000")).exits(0);
        sandbox.run(&format!("extract {input} --keep-names -o '{carrier}'")).exits(0);
        assert_same(&sandbox.rows(&format!("'{carrier}'")), &sandbox.rows(input), &["capture"]);
    }
}

/// A whole capture and its table, made once for all the cases of a property.
struct Undamaged {
    datagrams: Vec<Datagram>,
    rows: Vec<Row>,
}

impl Undamaged {
    fn of(wire: NetherNet, script: &Script) -> Undamaged {
        let datagrams = wire.carry(script);
        Undamaged { rows: sandbox(&datagrams).rows("fight.pcap"), datagrams }
    }
}

static WITH_A_BURST: LazyLock<Undamaged> = LazyLock::new(|| {
    let mut script = Script::duel(60, true);
    (0..4).for_each(|_| _ = script.server(at(50) - 1, [packets::chunk(3000)]));
    let wire = NetherNet { first_tsn: u32::MAX - 100, piece_size: 1000, fragment_size: 300, ..NetherNet::default() };
    Undamaged::of(wire, &script)
});

/// Without probes, and with them.
static WITH_CHUNKS: LazyLock<[Undamaged; 2]> = LazyLock::new(|| {
    [false, true].map(|probes| {
        let mut script = Script::duel(300, probes);
        (1..30).for_each(|n| _ = script.server(at(n * 10) - 1, [packets::chunk(700)]));
        Undamaged::of(NetherNet { piece_size: 300, fragment_size: 200, ..NetherNet::default() }, &script)
    })
});

proptest! {
    #![proptest_config(crate::seeded(25))]

    #[test]
    fn duplicates_and_reordering_change_nothing(swaps in prop::collection::vec((any::<prop::sample::Index>(), any::<prop::sample::Index>()), 1..60)) {
        let mut datagrams = WITH_A_BURST.datagrams.clone();
        let burst: Vec<usize> = (0..datagrams.len()).filter(|&index| datagrams[index].micros == (at(50) - 1) * 1000).collect();
        for (a, b) in &swaps {
            datagrams.swap(*a.get(&burst), *b.get(&burst));
        }
        datagrams.insert(burst[0], datagrams[*swaps[0].0.get(&burst)].clone());
        assert_same(&sandbox(&datagrams).rows("fight.pcap"), &WITH_A_BURST.rows, PLACE);
    }

    #[test]
    fn deleting_any_records_changes_no_deviation(holes in holes(), probes in any::<bool>()) {
        let whole = &WITH_CHUNKS[usize::from(probes)];
        let mut datagrams = whole.datagrams.clone();
        for (start, length) in holes {
            let start = 20 + start.index(datagrams.len() - 20);
            datagrams.drain(start..(start + length.min(60)).min(datagrams.len() - 1));
        }
        assert_no_wrong_number(&sandbox(&datagrams).analyze("fight.pcap").0, &whole.rows);
    }
}
