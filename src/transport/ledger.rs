//! Works out when each message of one direction, and all before it, had been acknowledged.

use super::channel::Units;
use super::{Ack, Interval, MessageNo, PATIENCE};
use crate::model::{Moment, Span, Timestamp};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::ops::Range;

/// A frame of a message, over all its copies.
#[derive(Debug)]
struct Unit {
    first_sent: Timestamp,
    last_sent: Timestamp,
    last_packet: u64,
    /// The earliest copy that no NACK has ruled out. If its ACK is lost, it has still arrived.
    earliest_unrefused: Option<(u64, Timestamp)>,
    ack: Option<Ack>,
}

#[derive(Debug)]
struct Sent {
    packet: u64,
    unit: u64,
    time: Timestamp,
}

#[derive(Debug)]
struct Awaited {
    number: MessageNo,
    units: Units,
    ack: Ack,
}

#[derive(Debug, Default)]
pub struct Ledger {
    units: FxHashMap<u64, Unit>,
    /// Unacknowledged copies, by packet number.
    copies: VecDeque<Sent>,
    awaited: VecDeque<Awaited>,
    /// ACKs that left a lower packet behind, each with the end of its range.
    overtakes: VecDeque<(u64, Moment)>,
    latest: Option<Ack>,
    pub shortest_round_trip: Option<Span>,
    pub longest_round_trip: Span,
}

impl Ack {
    fn latest(self, other: Ack) -> Ack {
        Ack { at: self.at.max(other.at), passed: self.passed.max(other.passed) }
    }
}

impl Ledger {
    #[inline]
    pub fn first_copy(&mut self, packet: u64, unit: u64, time: Timestamp) {
        let state = Unit {
            first_sent: time,
            last_sent: time,
            last_packet: packet,
            earliest_unrefused: Some((packet, time)),
            ack: None,
        };
        self.units.insert(unit, state);
        self.add_copy(Sent { packet, unit, time });
    }

    pub fn later_copy(&mut self, packet: u64, unit: u64, time: Timestamp) {
        let Some(state) = self.units.get_mut(&unit).filter(|state| state.ack.is_none()) else { return };
        state.last_sent = time;
        // SCTP resends under the same number, so its ACK cannot tell the copies apart: the last is the likely one.
        let same_number = state.last_packet == packet;
        if same_number || state.earliest_unrefused.is_none() {
            state.earliest_unrefused = Some((packet, time));
        }
        if !same_number {
            state.last_packet = packet;
            self.add_copy(Sent { packet, unit, time });
        }
    }

    #[inline]
    fn add_copy(&mut self, copy: Sent) {
        if self.copies.back().is_none_or(|last| last.packet <= copy.packet) {
            self.copies.push_back(copy);
        } else {
            self.copies.insert(self.copies.partition_point(|other| other.packet <= copy.packet), copy);
        }
    }

    #[inline]
    fn copies_in(&self, packets: &Range<u64>) -> Range<usize> {
        let start = self.copies.partition_point(|copy| copy.packet < packets.start);
        start..self.copies.partition_point(|copy| copy.packet < packets.end).max(start)
    }

    #[inline]
    pub fn await_message(&mut self, number: MessageNo, units: Units, at: Moment) {
        let passed = if units.is_empty() { at.time } else { Timestamp(i64::MIN) };
        self.awaited.push_back(Awaited { number, units, ack: Ack { at, passed } });
    }

    #[inline]
    pub fn acknowledge(&mut self, packets: &Range<u64>, at: Moment) {
        let acked = self.copies_in(packets);
        if acked.start > 0 && self.overtakes.back().is_none_or(|&(end, _)| end < packets.end) {
            self.overtakes.push_back((packets.end, at));
        }
        for copy in self.copies.drain(acked) {
            let Some(unit) = self.units.get_mut(&copy.unit).filter(|unit| unit.ack.is_none()) else { continue };
            let passed = match unit.earliest_unrefused {
                Some((packet, time)) if packet == copy.packet || time < copy.time => time,
                _ => copy.time,
            };
            unit.ack = Some(Ack { at, passed });
            if unit.first_sent == unit.last_sent {
                let round_trip = at.time - copy.time;
                self.shortest_round_trip = Some(self.shortest_round_trip.map_or(round_trip, |s| s.min(round_trip)));
                self.longest_round_trip = self.longest_round_trip.max(round_trip);
            }
        }
    }

    /// A NACK says only that a copy had not arrived yet: it undoes no ACK, and a later ACK still counts.
    pub fn refuse(&mut self, packets: &Range<u64>) {
        /// A NACK names what was sent within about a round trip. The bound keeps repeated wide ranges cheap.
        const MOST_COPIES: usize = 1024;
        for copy in self.copies.range(self.copies_in(packets)).rev().take(MOST_COPIES) {
            if let Some(unit) = self.units.get_mut(&copy.unit) {
                unit.earliest_unrefused.take_if(|(packet, _)| *packet == copy.packet);
            }
        }
    }

    /// When the earliest unacknowledged copy among these packets was sent.
    pub fn earliest_unacknowledged(&self, packets: &Range<u64>) -> Option<Timestamp> {
        self.copies.range(self.copies_in(packets)).next().map(|copy| copy.time)
    }

    /// The next message that has become acknowledged.
    #[inline]
    pub fn settle(&mut self) -> Option<(MessageNo, Ack)> {
        let message = self.awaited.front_mut()?;
        while let Some(unit) = message.units.last() {
            // A unit that is gone was acknowledged long before its message was whole.
            if let Some(state) = self.units.get(unit) {
                message.ack = message.ack.latest(state.ack?);
                self.units.remove(unit);
            }
            message.units.pop();
        }
        let Awaited { number, mut ack, .. } = self.awaited.pop_front()?;
        if ack.passed == Timestamp(i64::MIN) {
            ack.passed = ack.at.time;
        }
        Some((number, *self.latest.insert(self.latest.map_or(ack, |latest| latest.latest(ack)))))
    }

    /// Takes the ACK that holds everything up as missed, if it is overdue, and places it at the next ACK.
    ///
    /// `peer_last_heard` is given when the capture has ended, and nothing more can be waited for.
    #[inline]
    pub fn presume_acknowledged(&mut self, now: Moment, peer_last_heard: Option<Timestamp>) -> Option<Interval> {
        let unit = self.units.get_mut(self.awaited.front()?.units.last()?).filter(|unit| unit.ack.is_none())?;
        let overdue = now.time - unit.last_sent > PATIENCE;
        if !overdue && peer_last_heard.is_none() {
            return None;
        }
        let next = self.overtakes.partition_point(|&(end, at)| end <= unit.last_packet || at.time < unit.last_sent);
        let next_ack = self.overtakes.get(next).map(|&(_, at)| at);
        let ignored =
            peer_last_heard.is_some_and(|heard| heard - unit.last_sent > self.longest_round_trip + Span::TICK);
        let until = next_ack.or((overdue || ignored).then_some(now))?;
        unit.ack = Some(Ack { at: until, passed: unit.first_sent });
        Some(Interval { since: unit.first_sent, until })
    }

    /// Forgets what no ACK or message can still refer to.
    pub fn forget_before(&mut self, time: Timestamp) {
        self.units.retain(|_, unit| unit.last_sent >= time);
        self.copies.retain(|copy| copy.time >= time);
        self.overtakes.retain(|(_, at)| at.time >= time);
    }

    #[inline]
    pub fn load(&self) -> usize {
        self.units.len().max(self.copies.len()).max(self.awaited.len()).max(self.overtakes.len())
    }
}
