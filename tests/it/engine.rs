//! The library as its callers drive it.

use crate::support::pcap::{self, EPOCH_MICROS};
use crate::support::raknet::RakNet;
use crate::support::script::{FIRST_ATTACK, Script, at};
use crate::support::{Datagram, proxy_log};
use hitaudit::{AttackRecord, Direction, Engine, Event, Settings, Timestamp};
use std::net::SocketAddr;

const TICKS: u64 = 100;

fn time(micros: u64) -> Timestamp {
    Timestamp((EPOCH_MICROS + micros).cast_signed() * 1000)
}

fn duel() -> Vec<Datagram> {
    RakNet::default().carry(&Script::duel(TICKS, true))
}

fn engine_with_key() -> Engine {
    let mut engine = Engine::new(Settings::default());
    engine.add_keys(&RakNet::default().key_log()).unwrap();
    engine
}

fn feed(engine: &mut Engine, datagrams: &[Datagram]) {
    for datagram in datagrams {
        let client = SocketAddr::from(([127, 0, 0, 2], datagram.port));
        let server = SocketAddr::from(([127, 0, 0, 1], 19_132));
        let (source, destination) = if datagram.from_client { (client, server) } else { (server, client) };
        engine.handle_datagram(time(datagram.micros), source, destination, &datagram.payload);
    }
}

fn events(engine: &mut Engine) -> Vec<Event> {
    std::iter::from_fn(|| engine.poll_event()).collect()
}

fn attacks_at_end(mut engine: Engine) -> Vec<AttackRecord> {
    engine.handle_end();
    let fights = events(&mut engine).into_iter().filter_map(|event| match event {
        Event::Fight(fight) => Some(fight.attacks),
        Event::File(_) | Event::Session(_) | Event::Flags(_) => None,
    });
    fights.flatten().collect()
}

#[test]
fn each_scripted_attack_comes_back_with_its_time_and_its_deviation() {
    let mut engine = engine_with_key();
    feed(&mut engine, &duel());
    let attacks = attacks_at_end(engine);

    let scripted: Vec<_> = (FIRST_ATTACK..TICKS).step_by(3).map(|tick| time((at(tick) + 30) * 1000)).collect();
    assert_eq!(attacks.iter().map(|attack| attack.at.time).collect::<Vec<_>>(), scripted);
    let &interp = Settings::default().rules().iter().find(|rule| rule.name == "interp").unwrap();
    for attack in attacks {
        let deviation = attack.measured.unwrap().rulings[interp].recorded.unwrap().total;
        assert!((deviation - 0.4).abs() < 1e-3, "{deviation}");
    }
}

#[test]
fn datagrams_give_the_records_that_their_capture_gives() {
    let (mut one_by_one, mut whole) = (engine_with_key(), engine_with_key());
    feed(&mut one_by_one, &duel());
    whole.handle_file("duel.pcap", pcap::of(&duel()));
    let attacks = attacks_at_end(whole);
    assert_eq!(attacks.len(), 20);
    assert_eq!(attacks_at_end(one_by_one), attacks);
}

#[test]
fn logged_packets_give_the_records_that_their_proxy_log_gives() {
    let script = Script::duel(TICKS, true);
    let (mut one_by_one, mut whole) = (Engine::new(Settings::default()), Engine::new(Settings::default()));
    for batch in &script.0 {
        let direction = if batch.from_client { Direction::ToServer } else { Direction::ToClient };
        batch.packets.iter().for_each(|packet| one_by_one.handle_logged_packet(time(batch.micros), direction, packet));
    }
    whole.handle_file("duel.pcap2", proxy_log::write(&script, 4));
    let attacks = attacks_at_end(whole);
    assert_eq!(attacks.len(), 20);
    assert_eq!(attacks_at_end(one_by_one), attacks);
}

#[test]
fn a_session_is_reported_once_it_has_been_silent_for_twelve_seconds() {
    let (mut engine, datagrams) = (engine_with_key(), duel());
    feed(&mut engine, &datagrams);
    let last = datagrams.last().unwrap().micros;
    engine.handle_timeout(time(last + 11_500_000));
    assert!(engine.poll_event().is_none());
    engine.handle_timeout(time(last + 12_500_000));
    assert!(matches!(events(&mut engine)[..], [Event::Session(_), Event::Fight(_)]));
}

#[test]
fn a_missing_key_and_an_unreadable_file_are_events() {
    let mut engine = Engine::new(Settings::default());
    engine.handle_file("duel.pcap", pcap::of(&duel()));
    engine.handle_file("notes.txt", b"no capture".to_vec());
    let events = events(&mut engine);
    let [Event::File(capture), Event::Session(session), Event::File(notes)] = &events[..] else { panic!("{events:?}") };
    assert!(capture.problem.is_none() && notes.problem.is_some());
    assert_eq!(session.encryption.into_str(), "no-key");
}
