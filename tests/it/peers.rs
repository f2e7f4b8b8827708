//! What real RakNet peers do. None of it may change the table.

use crate::sandbox::{PLACE, Row, Sandbox, assert_same, runs};
use crate::support::raknet::{MAGIC, RakNet, ack, data, frame};
use crate::support::script::{FIRST_ATTACK, Script, at};
use crate::support::{Datagram, packets, pcap};

fn rows(datagrams: &[Datagram]) -> Vec<Row> {
    Sandbox::with_datagrams(datagrams).rows("fight.pcap")
}

fn clean(probes: bool) -> Vec<Row> {
    rows(&RakNet::default().carry(&Script::duel(80, probes)))
}

/// The server's data datagrams in this stretch of milliseconds.
fn sent_between(datagrams: &[Datagram], start: u64, end: u64) -> Vec<usize> {
    let wanted = |datagram: &Datagram| {
        !datagram.from_client && datagram.payload[0] == 0x84 && (start..end).contains(&(datagram.micros / 1000))
    };
    (0..datagrams.len()).filter(|&index| wanted(&datagrams[index])).collect()
}

/// Twenty chunks of `size` bytes go out together, before a tick's moves.
fn with_chunks(size: usize) -> Script {
    let mut script = Script::duel(80, false);
    (0..20).for_each(|_| _ = script.server(at(50) - 1, [packets::chunk(size)]));
    script
}

#[test]
fn twenty_splits_are_open_at_once_with_parts_out_of_order_and_twice() {
    let schemes: [fn(u16) -> u16; 3] = [|n| n, |n| 1 + n % 2 * 256, |_| 5];
    for split_id in schemes {
        let mut datagrams = RakNet { split_id, ..RakNet::default() }.carry(&with_chunks(4000));
        let places = sent_between(&datagrams, at(50) - 1, at(50));
        assert_eq!(places.len(), 60);
        // Every split's last part, then every first, then every second.
        let shuffled = [2, 0, 1].iter().flat_map(|&part| places.iter().skip(part).step_by(3));
        let twice: Vec<Datagram> =
            shuffled.flat_map(|&place| [datagrams[place].clone(), datagrams[place].clone()]).collect();
        datagrams.splice(places[0]..=places[59], twice);
        assert_same(&rows(&datagrams), &clean(false), PLACE);
    }
}

#[test]
fn a_message_has_600_parts() {
    let mut script = Script::duel(80, false);
    script.server(at(50) - 1, [packets::chunk(600 * 500)]);
    assert_same(&rows(&RakNet { part_size: 500, ..RakNet::default() }.carry(&script)), &clean(false), PLACE);
}

#[test]
fn a_resend_confirms_when_its_new_number_is_acknowledged() {
    let lossy = rows(
        &RakNet { lose: |batch| batch.micros == at(60) * 1000, ..RakNet::default() }.carry(&Script::duel(80, false)),
    );
    // Tick 60 is unconfirmed at its own attack. It is resent 120 ms later, which confirms ticks 61 and 62 with it.
    lossy[6].assert_near("ack_ms", 75.0);
    lossy[6].assert_near("acked_dev", 0.15);
    lossy[7].assert_near("acked_dev", 0.0);
}

#[test]
fn a_nack_after_the_ack_and_a_second_ack_change_nothing() {
    let mut datagrams = RakNet::default().carry(&Script::duel(80, false));
    for ack in datagrams.clone().into_iter().filter(|datagram| datagram.payload[0] == 0xc0) {
        let nack = [&[0xa0], &ack.payload[1..]].concat();
        datagrams.extend([
            Datagram { micros: ack.micros + 1000, payload: nack, ..ack },
            Datagram { micros: ack.micros + 9000, ..ack },
        ]);
    }
    datagrams.sort_by_key(|datagram| datagram.micros);
    assert_same(&rows(&datagrams), &clean(false), PLACE);
}

#[test]
fn encrypted_batches_arrive_out_of_order() {
    let mut datagrams = RakNet::default().carry(&with_chunks(100));
    let places = sent_between(&datagrams, at(50) - 1, at(50));
    datagrams[places[0]..=places[19]].reverse();
    assert_same(&rows(&datagrams), &clean(false), PLACE);
}

#[test]
fn compression_methods_are_mixed() {
    let mixed = RakNet { method: |n| Some([0, 1, 0xff][n % 3]), ..RakNet::default() };
    for wire in [mixed, RakNet { key: None, ..mixed }] {
        assert_same(&rows(&wire.carry(&Script::duel(80, true))), &clean(true), PLACE);
    }
}

#[test]
fn with_no_compression_the_method_byte_may_be_there_or_not() {
    let mut script = Script::login(2225, 0xffff, "Alex");
    script.ticks(80, true, Script::usual_tick);
    let methods: [fn(usize) -> Option<u8>; 2] = [|_| None, |_| Some(0xff)];
    for (method, key) in methods.into_iter().flat_map(|method| [(method, None), (method, RakNet::default().key)]) {
        assert_same(&rows(&RakNet { method, key, ..RakNet::default() }.carry(&script)), &clean(true), PLACE);
    }
}

#[test]
fn an_unknown_compression_method_is_named() {
    let methods: [fn(usize) -> Option<u8>; 3] =
        [|_| Some(2), |n| Some(if n > 3 { 2 } else { 0 }), |n| Some(if n > 20 { 2 } else { 0 })];
    for (algorithm, method, key) in methods
        .into_iter()
        .flat_map(|method| [(2, method, None), (0, method, None), (0, method, RakNet::default().key)])
    {
        let mut script = Script::login(2225, algorithm, "Alex");
        script.ticks(80, true, Script::usual_tick);
        let sandbox = Sandbox::with_datagrams(&RakNet { method, key, ..RakNet::default() }.carry(&script));
        sandbox.run("analyze fight.pcap").exits(2).complains("compression method 2, which is unsupported");
    }
}

#[test]
fn the_handshake_has_a_cookie_repeats_itself_and_restarts_from_another_port() {
    let mut datagrams = RakNet::default().carry(&Script::duel(80, true));
    let offline = |micros, from_client, port, id: u8, tail: &[u8]| Datagram {
        micros,
        from_client,
        port,
        payload: [&[id], MAGIC, tail].concat(),
    };
    let cookie_reply = [0, 0, 0, 0, 0, 0, 0, 1, 1, 9, 9, 9, 9, 5, 120];
    datagrams.extend([
        offline(1000, true, 49_999, 5, &[11; 1400]),
        offline(2000, false, 49_999, 6, &cookie_reply),
        offline(3000, false, 50_000, 6, &cookie_reply),
        offline(4000, true, 50_000, 7, &[9; 22]),
        offline(5000, false, 50_000, 8, &[1; 18]),
        offline(250_000, false, 50_000, 8, &[1; 18]),
        Datagram { micros: 260_000, ..datagrams[1].clone() },
    ]);
    datagrams.sort_by_key(|datagram| datagram.micros);
    assert_same(&rows(&datagrams), &clean(true), &["frame"]);
}

#[test]
fn a_client_reconnects_or_is_transferred_with_a_new_key() {
    let first = RakNet::default();
    for (port, says_goodbye) in [(first.port, false), (first.port, true), (first.port + 1, true)] {
        let second = RakNet { key: Some([4; 32]), port, ..first };
        let mut datagrams = first.carry(&Script::duel(80, true));
        let last =
            datagrams.iter().rfind(|datagram| datagram.from_client && datagram.payload[0] == 0x84).unwrap().clone();
        let [number, reliable, order] = [1, 7, 10].map(|at| u32::from(last.payload[at]) + 1);
        let goodbye = [(true, data(number, &frame(reliable, order, 0, None, &[0x15]))), (false, ack(0xc0, number))];
        datagrams.extend(goodbye.into_iter().filter(|_| says_goodbye).map(|(from_client, payload)| Datagram {
            micros: 5_000_000,
            from_client,
            payload,
            ..last
        }));
        datagrams.extend(
            second
                .carry(&Script::duel(80, true))
                .into_iter()
                .map(|datagram| Datagram { micros: datagram.micros + 5_100_000, ..datagram }),
        );
        let rows = Sandbox::with_capture(&pcap::of(&datagrams), first.key_log() + &second.key_log()).rows("fight.pcap");
        assert_eq!(runs(&rows, "session"), ["1", "2"]);
        assert_same(&rows[rows.len() / 2..], &clean(true), &["frame", "session", "fight", "time"]);
    }
}

#[test]
fn a_connection_seen_before_and_after_port_forwarding_counts_once() {
    let mut frames = Vec::new();
    for frame in pcap::frames(&RakNet::default().carry(&Script::duel(80, true))) {
        let mut forwarded = frame.clone();
        // The last byte of whichever address is the server's.
        forwarded.bytes[if frame.bytes[29] == 1 { 29 } else { 33 }] = 99;
        frames.extend([frame, forwarded]);
    }
    assert_same(
        &Sandbox::with_capture(&pcap::write(&frames), RakNet::default().key_log()).rows("fight.pcap"),
        &clean(true),
        PLACE,
    );
}

/// Adds a long session with no attack, so that the capture's clock runs on through the first one's silence.
fn with_another(datagrams: &[Datagram]) -> Vec<Datagram> {
    let other = RakNet { port: RakNet::default().port + 1, ..RakNet::default() };
    let mut both = [datagrams.to_vec(), other.carry(&Script::custom(500, true, |_| (Vec::new(), None)))].concat();
    both.sort_by_key(|datagram| datagram.micros);
    both
}

#[test]
fn a_session_that_resumes_after_a_silence_loses_nothing() {
    for seconds in [2, 4, 9] {
        let mut script = Script::duel(80, true);
        let later = script.0.iter_mut().filter(|batch| batch.micros >= at(FIRST_ATTACK) * 1000);
        later.for_each(|batch| batch.micros += seconds * 1_000_000);
        let datagrams = RakNet::default().carry(&script);
        let alone = rows(&datagrams);
        assert_eq!(runs(&alone, "status").last(), Some(&"judged"));
        assert_same(&rows(&with_another(&datagrams)), &alone, PLACE);
    }
}

#[test]
fn an_attack_that_waits_behind_a_hole_keeps_its_past_through_a_silence() {
    let mut datagrams = RakNet::default().carry(&Script::duel(FIRST_ATTACK + 1, true));
    let missed = (at(FIRST_ATTACK - 1) + 20) * 1000;
    datagrams.retain(|datagram| !(datagram.from_client && datagram.micros == missed));
    let [alone, beside] = [&datagrams, &with_another(&datagrams)].map(|datagrams| {
        let sandbox = Sandbox::with_datagrams(datagrams);
        sandbox.run("extract fight.pcap -o saved").exits(0);
        sandbox.read(&sandbox.list("saved")[0]).lines().count()
    });
    assert!(alone > 2 * FIRST_ATTACK as usize, "a move and an input for each tick");
    assert_eq!(beside, alone);
}

#[test]
fn a_capture_that_ends_while_a_resend_is_owed_is_sound() {
    let mut datagrams = RakNet::default().carry(&Script::duel(80, true));
    // The network loses an input on its way to the capture point, so nothing acknowledges it either.
    let lost = (at(74) + 20) * 1000;
    datagrams.retain(|datagram| ![lost, lost + crate::support::ACK_DELAY].contains(&datagram.micros));
    let (rows, whole) = (rows(&datagrams), clean(true));
    assert_eq!(rows.len(), whole.len());
    assert_same(&rows[..8], &whole[..8], PLACE);
}
