//! Works out when each message of one direction, and all before it, had been acknowledged.
//!
//! A *message* is sent as one or more *units* (RakNet's reliable frames, SCTP's DATA chunks). Each *copy* of a unit
//! travels in a numbered *packet*, and ACKs name packets. Here the first copy of message 1 is lost after it passes
//! the capture point:
//!
//! ```text
//!    ms  sender                  capture point             receiver
//!     0    |--- packet 1: message 1 --->|---x                 |
//!    10    |--- packet 2: message 2 --->|-------------------->|
//!    40    |<---------------------------|<--- ACK 2, NACK 1 --|    message 2 waits for message 1
//!    50    |--- packet 3: message 1 --->|-------------------->|
//!    80    |<---------------------------|<--- ACK 3 ----------|    both: at 80, passed 50
//! ```
//!
//! The receiver had both messages by `at`, and cannot have had them before `passed`. Without the NACK, `passed` would be
//! 0 and 10: packet 1 may have arrived, and only its ACK been lost. `link` shows what happens when no ACK is captured.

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
    /// Those not yet known to be acknowledged.
    units: Units,
    /// The latest of the message's delivery and its units' ACKs so far.
    at: Moment,
    /// The latest time at which one of the acknowledged units passed.
    passed: Option<Timestamp>,
}

#[derive(Debug, Default)]
pub(crate) struct Ledger {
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
    pub(crate) fn first_copy(&mut self, packet: u64, unit: u64, time: Timestamp) {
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

    pub(crate) fn later_copy(&mut self, packet: u64, unit: u64, time: Timestamp) {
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
    pub(crate) fn await_message(&mut self, number: MessageNo, units: Units, at: Moment) {
        self.awaited.push_back(Awaited { number, units, at, passed: None });
    }

    #[inline]
    pub(crate) fn acknowledge(&mut self, packets: &Range<u64>, at: Moment) {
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
    pub(crate) fn refuse(&mut self, packets: &Range<u64>) {
        /// A NACK names what was sent within about a round trip. The bound keeps repeated wide ranges cheap.
        const MOST_COPIES: usize = 1024;
        for copy in self.copies.range(self.copies_in(packets)).rev().take(MOST_COPIES) {
            if let Some(unit) = self.units.get_mut(&copy.unit) {
                unit.earliest_unrefused.take_if(|(packet, _)| *packet == copy.packet);
            }
        }
    }

    /// When the earliest unacknowledged copy among these packets was sent.
    pub(crate) fn earliest_unacknowledged(&self, packets: &Range<u64>) -> Option<Timestamp> {
        self.copies.range(self.copies_in(packets)).next().map(|copy| copy.time)
    }

    /// The next message that has become acknowledged.
    #[inline]
    pub(crate) fn settle(&mut self) -> Option<(MessageNo, Ack)> {
        let message = self.awaited.front_mut()?;
        while let Some(unit) = message.units.last() {
            // A unit that is gone was acknowledged long before its message was whole.
            if let Some(state) = self.units.get(unit) {
                let ack = state.ack?;
                message.at = message.at.max(ack.at);
                message.passed = message.passed.max(Some(ack.passed));
                self.units.remove(unit);
            }
            message.units.pop();
        }
        let Awaited { number, at, passed, .. } = self.awaited.pop_front()?;
        let ack = Ack { at, passed: passed.unwrap_or(at.time) };
        Some((number, *self.latest.insert(self.latest.map_or(ack, |latest| latest.latest(ack)))))
    }

    /// Takes the ACK that holds everything up as missed, if it is overdue, and places it at the next ACK.
    ///
    /// `peer_last_heard` is given when the capture has ended, and nothing more can be waited for.
    #[inline]
    pub(crate) fn presume_acknowledged(&mut self, now: Moment, peer_last_heard: Option<Timestamp>) -> Option<Interval> {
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
    pub(crate) fn forget_before(&mut self, time: Timestamp) {
        self.units.retain(|_, unit| unit.last_sent >= time);
        self.copies.retain(|copy| copy.time >= time);
        self.overtakes.retain(|(_, at)| at.time >= time);
    }

    #[inline]
    pub(crate) fn load(&self) -> usize {
        self.units.len().max(self.copies.len()).max(self.awaited.len()).max(self.overtakes.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::FrameId;

    fn ms(millis: u32) -> Moment {
        Moment::new(FrameId(millis.into()), Timestamp(0) + Span::millis(millis.into()))
    }

    /// Message `n` is unit `n`, first sent in packet `n`, 10 ms after the one before.
    fn sent(messages: u32) -> Ledger {
        let mut ledger = Ledger::default();
        for (number, at) in (1..=messages).map(|number| (u64::from(number), ms((number - 1) * 10))) {
            ledger.first_copy(number, number, at.time);
            ledger.await_message(MessageNo(number), [number].into(), at);
        }
        ledger
    }

    fn settled(ledger: &mut Ledger) -> Vec<(MessageNo, Ack)> {
        std::iter::from_fn(|| ledger.settle()).collect()
    }

    fn acked(number: u64, at: u32, passed: u32) -> (MessageNo, Ack) {
        (MessageNo(number), Ack { at: ms(at), passed: ms(passed).time })
    }

    #[test]
    fn the_worked_example_with_and_without_its_nack() {
        for (nack, passed) in [(true, [50, 50]), (false, [0, 10])] {
            let mut ledger = sent(2);
            ledger.acknowledge(&(2..3), ms(40));
            if nack {
                ledger.refuse(&(1..2));
            }
            assert_eq!(settled(&mut ledger), []);
            ledger.later_copy(3, 1, ms(50).time);
            ledger.acknowledge(&(3..4), ms(80));
            assert_eq!(settled(&mut ledger), [acked(1, 80, passed[0]), acked(2, 80, passed[1])]);
        }
    }

    #[test]
    fn a_split_message_waits_for_every_part() {
        let mut ledger = Ledger::default();
        ledger.first_copy(1, 1, ms(0).time);
        ledger.first_copy(2, 2, ms(10).time);
        ledger.await_message(MessageNo(1), [1, 2].into(), ms(10));
        ledger.acknowledge(&(2..3), ms(40));
        assert_eq!(settled(&mut ledger), []);
        ledger.acknowledge(&(1..2), ms(60));
        assert_eq!(settled(&mut ledger), [acked(1, 60, 10)]);
    }

    #[test]
    fn a_resend_under_the_same_number_is_the_copy_that_passed_and_times_no_round_trip() {
        let mut ledger = sent(1);
        ledger.later_copy(1, 1, ms(200).time);
        ledger.acknowledge(&(0..2), ms(230));
        assert_eq!(settled(&mut ledger), [acked(1, 230, 200)]);
        assert_eq!(ledger.shortest_round_trip, None);
    }

    #[test]
    fn the_first_ack_stands_and_times_the_round_trip() {
        let mut ledger = sent(2);
        ledger.acknowledge(&(1..3), ms(40));
        ledger.refuse(&(1..3));
        ledger.acknowledge(&(1..3), ms(90));
        assert_eq!(settled(&mut ledger), [acked(1, 40, 0), acked(2, 40, 10)]);
        assert_eq!((ledger.shortest_round_trip, ledger.longest_round_trip), (Some(Span::millis(30)), Span::millis(40)));
    }

    #[test]
    fn an_overdue_ack_is_placed_at_the_ack_that_overtook_it() {
        let mut ledger = sent(2);
        ledger.acknowledge(&(2..3), ms(40));
        assert_eq!(ledger.presume_acknowledged(ms(5000), None), None);
        assert_eq!(ledger.presume_acknowledged(ms(5001), None), Some(Interval { since: ms(0).time, until: ms(40) }));
        assert_eq!(settled(&mut ledger), [acked(1, 40, 0), acked(2, 40, 10)]);
    }

    #[test]
    fn at_the_end_an_ack_is_missed_only_if_the_peer_had_time_to_send_it() {
        assert_eq!(sent(1).presume_acknowledged(ms(100), Some(ms(50).time)), None);
        let missed = Interval { since: ms(0).time, until: ms(100) };
        assert_eq!(sent(1).presume_acknowledged(ms(100), Some(ms(51).time)), Some(missed));
    }

    #[test]
    fn a_message_whose_units_are_forgotten_is_acknowledged_when_it_is_whole() {
        let mut ledger = Ledger::default();
        ledger.first_copy(1, 1, ms(0).time);
        ledger.forget_before(ms(1).time);
        assert_eq!(ledger.load(), 0);
        ledger.await_message(MessageNo(1), [1].into(), ms(70));
        assert_eq!(settled(&mut ledger), [acked(1, 70, 70)]);
    }
}
