//! What each side says and when, with no transport yet.
//!
//! In the usual duel the target runs along x at a quarter of a block a tick. Each tick the server sends its move at
//! 0 ms, the client echoes the probe at 10 ms and sends its input at 20 ms, and every third tick it attacks at 30 ms.
//! The client snaps, and clicks the near face 0.3 ahead of the centre. A lerp trails by 0.5, so once it is up to speed
//! the click is 0.4 outside the interpolated box.

use super::packets::{self, Packet, Point};
use flate2::{Compression, write::DeflateEncoder};
use std::io::Write;

pub const TARGET: u64 = 7;
pub const FIRST_ATTACK: u64 = 42;

#[derive(Clone, Debug)]
pub struct Batch {
    pub micros: u64,
    pub from_client: bool,
    pub packets: Vec<Packet>,
}

#[derive(Clone, Debug)]
pub struct Script(pub Vec<Batch>);

/// In ms. The login takes the first second.
pub fn at(tick: u64) -> u64 {
    1000 + tick * 50
}

pub fn feet(tick: u64) -> Point {
    [100.0 + (tick % 8000) as f32 * 0.25, 64.0, 200.0]
}

pub fn swing_at([x, y, z]: Point) -> Packet {
    packets::attack(TARGET, [x + 0.3, y + 1.0, z - 2.0], [x + 0.3, y + 1.0, z - 0.4])
}

impl Script {
    pub fn login(protocol: u32, algorithm: u16, name: &str) -> Script {
        let mut script = Script(Vec::new());
        script.client(100, [packets::request_settings(protocol)]).server(200, [packets::network_settings(algorithm)]);
        script.client(300, [packets::login(protocol, name)]);
        script
    }

    /// The ticks of a duel, each with the server's packets and the client's attack as `tick` gives them.
    pub fn ticks(
        &mut self,
        ticks: u64,
        probes: bool,
        mut tick: impl FnMut(u64) -> (Vec<Packet>, Option<Packet>),
    ) -> &mut Script {
        for n in 0..ticks {
            let (mut said, attack) = tick(n);
            said.extend(probes.then(|| packets::probe(n + 1)));
            if !said.is_empty() {
                self.server(at(n), said);
            }
            if probes {
                self.client(at(n) + 10, [packets::echo(n + 1)]);
            }
            self.client(at(n) + 20, [packets::input(n, false, None)]);
            if let Some(attack) = attack {
                self.client(at(n) + 30, [attack]);
            }
        }
        self
    }

    pub fn usual_tick(n: u64) -> (Vec<Packet>, Option<Packet>) {
        let said = if n == 0 {
            packets::add_player(TARGET, "Rival", feet(0), &[])
        } else {
            packets::move_player(TARGET, feet(n), false)
        };
        (vec![said], (n >= FIRST_ATTACK && n.is_multiple_of(3)).then(|| swing_at(feet(n))))
    }

    pub fn custom(ticks: u64, probes: bool, tick: impl FnMut(u64) -> (Vec<Packet>, Option<Packet>)) -> Script {
        let mut script = Script::login(2225, 0, "Alex");
        script.ticks(ticks, probes, tick);
        script
    }

    pub fn duel(ticks: u64, probes: bool) -> Script {
        Script::custom(ticks, probes, Script::usual_tick)
    }

    /// One player hits each of `mobs` walking mobs in turn, every other tick.
    pub fn farm(ticks: u64, mobs: u64) -> Script {
        let size = [packets::Meta::Width(0.6), packets::Meta::Height(1.8)];
        Script::custom(ticks, true, |n| {
            let place = feet(n % 40);
            let said = (TARGET..TARGET + mobs).map(|mob| match n {
                0 => packets::add_mob(mob, place, &size),
                _ => packets::delta(mob, [Some(place[0]), None, None], false, 0),
            });
            let [x, y, z] = place;
            let swing =
                || packets::attack(TARGET + n / 2 % mobs, [x + 0.3, y + 1.0, z - 2.0], [x + 0.3, y + 1.0, z - 0.4]);
            (said.collect(), (n >= FIRST_ATTACK && n.is_multiple_of(2)).then(swing))
        })
    }

    fn say(&mut self, millis: u64, from_client: bool, packets: Vec<Packet>) -> &mut Script {
        let place = self.0.partition_point(|batch| batch.micros <= millis * 1000);
        self.0.insert(place, Batch { micros: millis * 1000, from_client, packets });
        self
    }

    pub fn server(&mut self, millis: u64, packets: impl Into<Vec<Packet>>) -> &mut Script {
        self.say(millis, false, packets.into())
    }

    pub fn client(&mut self, millis: u64, packets: impl Into<Vec<Packet>>) -> &mut Script {
        self.say(millis, true, packets.into())
    }
}

impl Batch {
    /// With no method byte if `method` is `None`. An unknown method compresses nothing.
    pub fn encode(&self, method: Option<u8>) -> Vec<u8> {
        let plain: Vec<u8> = self.packets.iter().flat_map(|packet| packets::prefixed(packet)).collect();
        match method {
            None => plain,
            Some(0) => {
                let mut encoder = DeflateEncoder::new(vec![0], Compression::fast());
                encoder.write_all(&plain).and_then(|()| encoder.finish()).unwrap()
            }
            Some(1) => [vec![1], snap::raw::Encoder::new().compress_vec(&plain).unwrap()].concat(),
            Some(other) => [vec![other], plain].concat(),
        }
    }
}
