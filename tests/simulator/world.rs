//! Joins the server, the proxy and the client by a queue of events, and captures at one end.

use super::client::{Client, Hit};
use super::link::{self, Effect, Peer, Timer};
use super::message::Message;
use super::random::Random;
use super::scenario::{End, Scenario};
use super::server::Server;
use super::{MILLISECOND, Micros, SECOND, TICK};
use crate::support::Datagram;
use crate::support::raknet::MAGIC;
use std::collections::BTreeMap;
use std::mem::take;

/// The capture runs on after the last hit, until that has surely arrived.
const AFTERMATH: Micros = 4 * SECOND;
/// By then the connection request has left, on any timer.
const FIRST_FRAME: Micros = 2 * TICK;

pub struct Recording {
    pub capture: Vec<Datagram>,
    pub hits: Vec<Hit>,
}

enum Event {
    ServerTick,
    Frame,
    Timer(usize, Timer),
    Arrival(usize, link::Datagram),
}

struct World {
    now: Micros,
    /// By time, and then in the order of scheduling.
    queue: BTreeMap<(Micros, u64), Event>,
    scheduled: u64,
    server: Server,
    client: Client,
    /// From the server's to the client's. 0 and 1 share a link, and so do 2 and 3 where 1 and 2 are a proxy's.
    peers: Vec<Peer>,
    captured_peer: usize,
    capture: Vec<Datagram>,
    random: Random,
}

pub fn play(scenario: &Scenario) -> Recording {
    let mut world = World::new(scenario);
    while world.client.hits.len() < scenario.hits {
        world.step();
    }
    let end = world.now + AFTERMATH;
    while world.now < end {
        world.step();
    }
    world.capture.retain(|_| !(scenario.misses_frames && world.random.chance(0.001)));
    Recording { capture: world.capture, hits: world.client.hits }
}

impl World {
    fn new(scenario: &Scenario) -> World {
        let mut random = Random::new(!scenario.seed).fork();
        let (server, client) = (scenario.server.stack, scenario.client.stack);
        let links = match scenario.proxy {
            Some(proxy) => vec![(server, scenario.path, proxy.stack), (proxy.stack, proxy.path, client)],
            None => vec![(server, scenario.path, client)],
        };
        let ends =
            links.into_iter().flat_map(|(upper, path, lower)| [(upper, path, path.down), (lower, path, path.up)]);
        let peers: Vec<Peer> = ends.map(|(stack, path, delay)| Peer::new(stack, path, delay, random.fork())).collect();
        let mut world = World {
            now: 0,
            queue: BTreeMap::new(),
            scheduled: 0,
            server: Server::new(scenario.server, random.fork()),
            client: Client::new(scenario, random.fork()),
            captured_peer: if scenario.captured_at == End::Server { 0 } else { peers.len() - 1 },
            peers,
            capture: Vec::new(),
            random,
        };
        world.record(true, [&[5], MAGIC, &[11; 100]].concat());
        for opener in (1..world.peers.len()).step_by(2) {
            world.send(opener, &[Message::ConnectionRequest]);
        }
        world.schedule(0, Event::ServerTick);
        world.schedule(FIRST_FRAME, Event::Frame);
        world
    }

    fn schedule(&mut self, at: Micros, event: Event) {
        self.scheduled += 1;
        self.queue.insert((at, self.scheduled), event);
    }

    fn step(&mut self) {
        let ((now, _), event) = self.queue.pop_first().expect("ticks and frames never end");
        self.now = now;
        match event {
            Event::ServerTick => {
                self.server.tick();
                let said = take(&mut self.server.outbox);
                self.send(0, &said);
                let work = self.random.whole(0..2 * MILLISECOND);
                self.schedule((now / TICK + 1) * TICK + work, Event::ServerTick);
            }
            Event::Frame => {
                let next = self.client.frame(now);
                let said = take(&mut self.client.outbox);
                self.send(self.peers.len() - 1, &said);
                self.schedule(next, Event::Frame);
            }
            Event::Timer(peer, timer) => {
                self.peers[peer].handle_timer(now, timer);
                self.carry_out(peer);
            }
            Event::Arrival(peer, datagram) => {
                if peer == self.captured_peer {
                    self.record(faces_client(peer), datagram.encode());
                }
                self.peers[peer].handle_datagram(now, datagram);
                self.carry_out(peer);
            }
        }
    }

    fn send(&mut self, peer: usize, messages: &[Message]) {
        self.peers[peer].send(self.now, messages);
        self.carry_out(peer);
    }

    fn carry_out(&mut self, peer: usize) {
        for effect in take(&mut self.peers[peer].effects) {
            match effect {
                Effect::Wake(at, timer) => self.schedule(at, Event::Timer(peer, timer)),
                Effect::Deliver(messages) => self.deliver(peer, &messages),
                Effect::Transmit { datagram, arrives } => {
                    if peer == self.captured_peer {
                        self.record(!faces_client(peer), datagram.encode());
                    }
                    if let Some(at) = arrives {
                        self.schedule(at, Event::Arrival(peer ^ 1, datagram));
                    }
                }
            }
        }
    }

    fn deliver(&mut self, peer: usize, messages: &[Message]) {
        if peer == 0 {
            messages.iter().for_each(|&message| self.server.receive(message));
        } else if peer == self.peers.len() - 1 {
            self.client.inbox.extend(messages.iter().map(|&message| (self.now, message)));
        } else if !matches!(messages, [Message::ConnectionRequest]) {
            self.send(if faces_client(peer) { peer - 1 } else { peer + 1 }, messages);
        }
    }

    fn record(&mut self, from_client: bool, payload: Vec<u8>) {
        self.capture.push(Datagram { micros: self.now, from_client, port: 50_000, payload });
    }
}

fn faces_client(peer: usize) -> bool {
    peer.is_multiple_of(2)
}
