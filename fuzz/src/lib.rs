//! What the fuzz targets share: a framing for traffic, and an engine whose results are checked.

use hitaudit::{Direction, Engine, Event, Settings, Timestamp, fuzzing};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

const CLIENT: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 50_000);
const SERVER: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 19_132);
const PROTOCOL: u32 = 2225;

/// Splits the input into records. Each starts with a byte whose low bit is the direction and whose rest is the square
/// root of a delay in ms. Two bytes of length follow, the low one first, and then the payload.
pub fn traffic(mut data: &[u8]) -> impl Iterator<Item = (Timestamp, Direction, &[u8])> {
    let mut millis = 1_000_000_000;
    std::iter::from_fn(move || {
        let (&[head, low, high], rest) = data.split_first_chunk()?;
        let payload;
        (payload, data) = rest.split_at_checked(u16::from_le_bytes([low, high]).into())?;
        millis += i64::from(head >> 1).pow(2);
        let direction = if head & 1 == 0 { Direction::ToServer } else { Direction::ToClient };
        Some((Timestamp(millis * 1_000_000), direction, payload))
    })
}

pub fn send(engine: &mut Engine, time: Timestamp, direction: Direction, payload: &[u8]) {
    match direction {
        Direction::ToServer => engine.handle_datagram(time, CLIENT, SERVER, payload),
        Direction::ToClient => engine.handle_datagram(time, SERVER, CLIENT, payload),
    }
}

/// Lets `feed` drive an engine that has keys of all zeros, and checks every fight that comes of it.
pub fn audit(feed: impl FnOnce(&mut Engine)) {
    let settings = Settings::default();
    let mut engine = Engine::for_fuzzing(settings, PROTOCOL);
    engine.add_keys(&format!("{0}\nCLIENT_RANDOM {0} {1}", "00".repeat(32), "00".repeat(48))).unwrap();
    feed(&mut engine);
    engine.handle_end();
    while let Some(event) = engine.poll_event() {
        let Event::Fight(fight) = event else { continue };
        for measured in fight.attacks.iter().filter_map(|attack| attack.measured.as_ref()) {
            let mut deviations = settings.rules().iter().filter_map(|&rule| measured.rulings[rule].recorded);
            assert!(deviations.all(|deviation| deviation.total.is_finite()));
        }
        if fight.pseudonymous.is_none() {
            fuzzing::check_round_trip(&fight);
        }
    }
}
