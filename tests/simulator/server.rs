//! Runs the target, and tells the client of it.

use super::message::{Message, STANDING_HEIGHT};
use super::opponent::{Body, Opponent};
use super::random::Random;
use super::scenario::{self, Probes};
use glam::Vec3;

const SNEAKING_HEIGHT: f32 = 1.5;
/// A burst holds the moves of at most so many ticks.
const LONGEST_BURST: u64 = 4;

pub struct Server {
    pub outbox: Vec<Message>,
    traits: scenario::Server,
    target: Opponent,
    attacker: Vec3,
    is_logged_in: bool,
    ticks: u64,
    held_back: Vec<Message>,
    ticks_held: u64,
    random: Random,
}

impl Server {
    pub fn new(traits: scenario::Server, mut random: Random) -> Server {
        let [x, z] = [(); 2].map(|()| random.real(-traits.arena..traits.arena));
        let target = Opponent::new(Body::at(x, z), traits.target_sneaks, random.fork());
        Server {
            outbox: Vec::new(),
            traits,
            attacker: target.body.feet,
            target,
            is_logged_in: false,
            ticks: 0,
            held_back: Vec::new(),
            ticks_held: 0,
            random,
        }
    }

    pub fn receive(&mut self, message: Message) {
        match message {
            Message::RequestSettings => self.outbox.push(Message::NetworkSettings),
            Message::Login => self.is_logged_in = true,
            Message::Input(input) => self.attacker = input.position.into(),
            Message::Attack { position, .. } => self.target.take_hit(position),
            _ => {}
        }
    }

    pub fn tick(&mut self) {
        if !self.is_logged_in {
            return;
        }
        if self.ticks == 0 {
            self.outbox.extend([Message::StartGame, Message::Spawn { feet: self.target.body.feet }]);
        } else {
            self.move_target();
        }
        self.ticks += 1;
        self.ticks_held += 1;
        if self.ticks_held == LONGEST_BURST || !self.random.chance(self.traits.burstiness) {
            self.outbox.append(&mut self.held_back);
            self.ticks_held = 0;
        }
        let is_probe_due = match self.traits.probes {
            Probes::None => false,
            Probes::Sparse(period) => self.ticks.is_multiple_of(period),
            Probes::EveryBatch => true,
        };
        self.outbox.extend(is_probe_due.then_some(Message::Probe(self.ticks)));
    }

    fn move_target(&mut self) {
        let (before, was_sneaking) = (self.target.body.feet, self.target.is_sneaking);
        let is_teleport = self.target.tick(self.attacker);
        let feet = self.target.body.feet;
        if self.target.is_sneaking != was_sneaking {
            self.held_back.push(Message::Height(if was_sneaking { STANDING_HEIGHT } else { SNEAKING_HEIGHT }));
        }
        if feet != before {
            let is_delta = self.traits.sends_deltas && !is_teleport;
            self.held_back.push(if is_delta {
                Message::Delta { feet, before }
            } else {
                Message::Move { feet, is_teleport }
            });
        }
    }
}
