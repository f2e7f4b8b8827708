//! One end of a RakNet connection: batching, ordering, ACKs, NACKs and resends.

use super::message::{self, Message};
use super::random::Random;
use super::scenario::{Path, Stack};
use super::{MILLISECOND, Micros};
use crate::support::raknet;
use std::collections::BTreeMap;
use std::mem::take;
use std::rc::Rc;

/// So many of the longest message fit in a datagram.
const LONGEST_BATCH: usize = 20;

#[derive(Clone)]
pub struct Batch {
    order: u32,
    messages: Rc<[Message]>,
}

pub enum Datagram {
    Data { number: u32, batch: Batch },
    Ack(Vec<u32>),
    Nack(Vec<u32>),
}

impl Datagram {
    pub fn encode(&self) -> Vec<u8> {
        match self {
            Datagram::Data { number, batch: Batch { order, messages } } => {
                raknet::data(*number, &raknet::frame(*order, *order, 0, None, &message::encode(messages)))
            }
            Datagram::Ack(numbers) => receipts(0xc0, numbers),
            Datagram::Nack(numbers) => receipts(0xa0, numbers),
        }
    }
}

fn receipts(kind: u8, numbers: &[u32]) -> Vec<u8> {
    let records = numbers.iter().flat_map(|&number| [1].into_iter().chain(raknet::u24(number)));
    [kind].into_iter().chain((numbers.len() as u16).to_be_bytes()).chain(records).collect()
}

#[derive(Clone, Copy)]
pub enum Timer {
    Flush,
    Acknowledge,
    Resend(u32),
}

/// What a peer asks of the world.
pub enum Effect {
    /// It never arrives if the network loses it.
    Transmit {
        datagram: Datagram,
        arrives: Option<Micros>,
    },
    Wake(Micros, Timer),
    Deliver(Rc<[Message]>),
}

pub struct Peer {
    pub effects: Vec<Effect>,
    stack: Stack,
    path: Path,
    /// The way out.
    delay: Micros,
    random: Random,
    timer_phase: Micros,
    last_arrival: Micros,

    unsent: Vec<Message>,
    batches_sent: u32,
    datagrams_sent: u32,
    unacknowledged: BTreeMap<u32, Batch>,

    next_number: u32,
    next_order: u32,
    early: BTreeMap<u32, Rc<[Message]>>,
    acks_owed: Vec<u32>,
}

impl Peer {
    pub fn new(stack: Stack, path: Path, delay: Micros, mut random: Random) -> Peer {
        Peer {
            effects: Vec::new(),
            stack,
            path,
            delay,
            timer_phase: random.whole(0..1 << 30),
            random,
            last_arrival: 0,
            unsent: Vec::new(),
            batches_sent: 0,
            datagrams_sent: 0,
            unacknowledged: BTreeMap::new(),
            next_number: 0,
            next_order: 0,
            early: BTreeMap::new(),
            acks_owed: Vec::new(),
        }
    }

    pub fn send(&mut self, now: Micros, messages: &[Message]) {
        if self.unsent.is_empty() && !messages.is_empty() {
            self.wake_on(now, self.stack.flush_every, Timer::Flush);
        }
        self.unsent.extend(messages);
    }

    pub fn handle_timer(&mut self, now: Micros, timer: Timer) {
        match timer {
            Timer::Flush => {
                for messages in take(&mut self.unsent).chunks(LONGEST_BATCH) {
                    self.send_batch(now, Batch { order: self.batches_sent, messages: messages.into() });
                    self.batches_sent += 1;
                }
            }
            Timer::Acknowledge => {
                let numbers = take(&mut self.acks_owed);
                self.transmit(now, Datagram::Ack(numbers));
            }
            Timer::Resend(number) => self.resend(now, number),
        }
    }

    pub fn handle_datagram(&mut self, now: Micros, datagram: Datagram) {
        match datagram {
            Datagram::Ack(numbers) => numbers.iter().for_each(|number| _ = self.unacknowledged.remove(number)),
            Datagram::Nack(numbers) => numbers.into_iter().for_each(|number| self.resend(now, number)),
            Datagram::Data { number, batch } => {
                self.acknowledge(now, number);
                self.deliver_in_order(batch);
            }
        }
    }

    fn acknowledge(&mut self, now: Micros, number: u32) {
        if number > self.next_number {
            self.transmit(now, Datagram::Nack((self.next_number..number).collect()));
        }
        self.next_number = self.next_number.max(number + 1);
        if self.acks_owed.is_empty() {
            self.wake_on(now, self.stack.ack_every, Timer::Acknowledge);
        }
        self.acks_owed.push(number);
    }

    fn deliver_in_order(&mut self, batch: Batch) {
        if batch.order >= self.next_order {
            self.early.insert(batch.order, batch.messages);
        }
        while let Some(messages) = self.early.remove(&self.next_order) {
            self.effects.push(Effect::Deliver(messages));
            self.next_order += 1;
        }
    }

    fn resend(&mut self, now: Micros, number: u32) {
        if let Some(batch) = self.unacknowledged.remove(&number) {
            self.send_batch(now, batch);
        }
    }

    fn send_batch(&mut self, now: Micros, batch: Batch) {
        /// Outlasts the slowest ACK timer.
        const PATIENCE: Micros = 130 * MILLISECOND;
        let number = self.datagrams_sent;
        self.datagrams_sent += 1;
        self.unacknowledged.insert(number, batch.clone());
        self.transmit(now, Datagram::Data { number, batch });
        let timeout = (self.path.down + self.path.up) * 3 / 2 + 4 * self.path.jitter + PATIENCE;
        self.effects.push(Effect::Wake(now + timeout, Timer::Resend(number)));
    }

    fn transmit(&mut self, now: Micros, datagram: Datagram) {
        let own_time = now + self.delay + self.random.exponential(self.path.jitter);
        self.last_arrival = if self.path.reorders { own_time } else { own_time.max(self.last_arrival) };
        let arrives = (!self.random.chance(self.path.loss)).then_some(self.last_arrival);
        self.effects.push(Effect::Transmit { datagram, arrives });
    }

    /// At the next beat of a timer that runs freely, and that the system serves a little late.
    fn wake_on(&mut self, now: Micros, period: Micros, timer: Timer) {
        let wait = if period == 0 { 0 } else { period - (now + self.timer_phase) % period };
        self.effects.push(Effect::Wake(now + wait + self.random.whole(20..300), timer));
    }
}
