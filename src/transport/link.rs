//! Reliable delivery as a bystander sees it: tells what the network lost from what the sniffer missed.
//!
//! Both leave the same hole at first. What the network lost is sent again, and fills it. What the sniffer missed did
//! arrive, so no resend comes, and after `PATIENCE` the hole is a gap:
//!
//! ```text
//!     ms   the network lost message 2             the sniffer missed message 2
//!      0   message 1    delivered, at 0           message 1    delivered, at 0
//!     20   message 3    held                      message 3    held
//!     60   message 2    2 and 3, both at 60
//!   5100                                          any frame    a gap from 0 to 20, then 3, at 20
//! ```
//!
//! A missed ACK is told from a lost packet in the same way, and placed at the next ACK. Since these findings are dated
//! back, `sequencer` holds what follows a hole, so that the receiver gets deliveries in the order they took effect.

use super::channel::{Assembled, Channel, Hole};
use super::ledger::Ledger;
use super::range_set::RangeSet;
use super::sequencer::Sequencer;
use super::{Delivery, Interval, Message, MessageNo, Missing, PATIENCE, Receiver};
use crate::model::limits::{Limit, UNACKNOWLEDGED, WAITING_BYTES, WAITING_MESSAGES};
use crate::model::{Moment, PerSide, Side, Span, Timestamp};
use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

/// Bounds the size of a frame that was never seen, unless the session has shown larger ones.
const ETHERNET_MTU: usize = 1500;
const EXPIRE_EVERY: Span = Span::millis(250);
/// Long enough for a message to wait out a hole and then its ACK.
const MEMORY: Span = Span(3 * PATIENCE.0);

/// One side's data, and the other side's answers to it.
#[derive(Debug, Default)]
pub(crate) struct Direction {
    pub ledger: Ledger,
    pub units: RangeSet,
    channels: Vec<Channel>,
    /// When the message behind each stalled channel's hole was seen, with the channel's place.
    stalls: BTreeSet<(Moment, usize)>,
    delivered: u64,
    last_delivery: Option<Timestamp>,
    last_packet: u64,
    /// When the peer acknowledged something that the capture lacks.
    blind_acks: VecDeque<Moment>,
    /// Such a packet, until a later message shows whether it left a hole.
    suspect: Option<(u64, Moment)>,
    largest_frame: usize,
    last_heard: Timestamp,
}

#[derive(Debug, Default)]
pub(crate) struct Link {
    pub sides: PerSide<Direction>,
    sequencer: Sequencer,
    held_count: usize,
    held_bytes: usize,
    expired: Timestamp,
    swept: Timestamp,
    now: Moment,
}

impl Link {
    /// Starts a datagram from `sender`, first settling whatever its time shows to be overdue.
    #[inline]
    pub(crate) fn begin(&mut self, sender: Side, at: Moment, out: &mut impl Receiver) {
        self.now = at;
        self.sides[sender].last_heard = at.time;
        if at.time - self.expired >= EXPIRE_EVERY {
            self.expired = at.time;
            self.expire(false, out);
        }
        if at.time - self.swept > PATIENCE {
            self.swept = at.time;
            for direction in &mut self.sides.0 {
                direction.ledger.forget_before(at.time - MEMORY);
                direction.blind_acks.retain(|ack| ack.time >= at.time - MEMORY);
            }
        }
    }

    /// Notes a copy of a reliable frame, and returns whether it is the first.
    #[inline]
    pub(crate) fn carry(&mut self, sender: Side, packet: u64, unit: u64, size: usize) -> bool {
        let direction = &mut self.sides[sender];
        direction.largest_frame = direction.largest_frame.max(size);
        let is_new = direction.units.insert(unit);
        if is_new {
            direction.ledger.first_copy(packet, unit, self.now.time);
        } else {
            direction.ledger.later_copy(packet, unit, self.now.time);
        }
        is_new
    }

    /// Takes a whole message, with its place on its channel if it is ordered.
    #[inline]
    pub(crate) fn offer(
        &mut self,
        sender: Side,
        channel: u16,
        index: Option<u64>,
        message: Assembled<'_>,
        out: &mut impl Receiver,
    ) {
        let Some(index) = index else {
            if message.bytes.is_some() {
                self.deliver(sender, channel, message.seen, message, out);
            }
            return;
        };
        let channels = &mut self.sides[sender].channels;
        let place = channels.iter().position(|known| known.id == channel).unwrap_or_else(|| {
            channels.push(Channel::new(channel));
            channels.len() - 1
        });
        self.with_channel(sender, place, out, |link, out| {
            if let Some((at, next)) = link.sides[sender].channels[place].offer(index, message) {
                link.deliver_in_order(sender, channel, at, next, out);
            }
        });
    }

    /// Changes a channel, delivers what that frees, and keeps the account of stalls.
    #[inline]
    fn with_channel<R: Receiver>(
        &mut self,
        side: Side,
        place: usize,
        out: &mut R,
        change: impl FnOnce(&mut Link, &mut R),
    ) {
        let channel = &self.sides[side].channels[place];
        let (id, before) = (channel.id, channel.stalled_since());
        self.held_count -= channel.held_count();
        self.held_bytes -= channel.held_bytes;
        change(self, out);
        while let Some((at, message)) = self.sides[side].channels[place].release() {
            self.deliver_in_order(side, id, at, message, out);
        }
        let direction = &mut self.sides[side];
        let channel = &direction.channels[place];
        self.held_count += channel.held_count();
        self.held_bytes += channel.held_bytes;
        let after = channel.stalled_since();
        if after != before {
            if let Some(since) = before {
                direction.stalls.remove(&(since, place));
            }
            direction.stalls.extend(after.map(|since| (since, place)));
            let stall = self.sides.0.iter().filter_map(|direction| direction.stalls.first()).min();
            self.sequencer.release(stall.map(|(since, _)| since.frame_start()), out);
        }
    }

    #[inline]
    fn deliver_in_order(
        &mut self,
        side: Side,
        channel: u16,
        at: Moment,
        message: Assembled<'_>,
        out: &mut impl Receiver,
    ) {
        let direction = &mut self.sides[side];
        direction.last_packet = message.packet;
        direction.last_delivery = Some(at.time);
        direction.suspect.take_if(|(packet, _)| *packet <= message.packet);
        self.deliver(side, channel, at, message, out);
    }

    #[inline]
    fn deliver(&mut self, side: Side, channel: u16, at: Moment, assembled: Assembled<'_>, out: &mut impl Receiver) {
        let direction = &mut self.sides[side];
        direction.delivered += 1;
        let number = MessageNo(direction.delivered);
        direction.ledger.await_message(number, assembled.units, at);
        if let Some(bytes) = assembled.bytes {
            let message = Message { number, channel, at, seen: assembled.seen.time, bytes };
            self.sequencer.push(at.frame_start(), side, Delivery::Message(message), out);
        }
        self.settle(side, out);
    }

    /// The peer has acknowledged these packets of `sender`.
    #[inline]
    pub(crate) fn acknowledge(&mut self, sender: Side, packets: &Range<u64>, out: &mut impl Receiver) {
        self.sides[sender].ledger.acknowledge(packets, self.now);
        self.settle(sender, out);
    }

    /// The peer has acknowledged a packet of `sender` that is not in the capture. It may have held only a ping.
    pub(crate) fn suspect(&mut self, sender: Side, packet: u64) {
        let direction = &mut self.sides[sender];
        if direction.blind_acks.back().is_none_or(|last| last.time < self.now.time) {
            direction.blind_acks.push_back(self.now);
        }
        if packet > direction.last_packet {
            direction.suspect.get_or_insert((packet, self.now));
        }
    }

    /// Passes on something that the transport has established itself.
    pub(crate) fn announce(&mut self, side: Side, delivery: Delivery<'_>, out: &mut impl Receiver) {
        self.sequencer.push(self.now.frame_start(), side, delivery, out);
    }

    #[inline]
    fn settle(&mut self, side: Side, out: &mut impl Receiver) {
        while let Some((number, ack)) = self.sides[side].ledger.settle() {
            self.sequencer.push(ack.at.frame_start(), side, Delivery::Acked(number, ack), out);
        }
    }

    fn expire(&mut self, ended: bool, out: &mut impl Receiver) {
        let now = self.now;
        let overdue = |since: Moment| ended || now.time - since.time > PATIENCE;
        for side in Side::BOTH {
            while let Some(&(_, place)) = self.sides[side].stalls.first().filter(|(since, _)| overdue(*since)) {
                self.with_channel(side, place, out, |link, out| {
                    if let Some(hole) = link.sides[side].channels[place].give_up() {
                        let gap = link.sides[side].gap_of(&hole);
                        link.sequencer.push(hole.until.frame_start(), side, gap, out);
                    }
                });
            }
            let direction = &mut self.sides[side];
            if direction.stalls.is_empty() && direction.suspect.take_if(|(_, at)| overdue(*at)).is_some() {
                let gap = gap_after(direction.last_delivery, now, Missing::default());
                self.announce(side, gap, out);
            }
            let peer_last_heard = ended.then_some(self.sides[side.other()].last_heard);
            while let Some(mut interval) = self.sides[side].ledger.presume_acknowledged(now, peer_last_heard) {
                let frame = interval.until.frame_start();
                interval.until = self.sides[side].resolved_by(interval);
                self.sequencer.push(frame, side, Delivery::MissedAck(interval), out);
                self.settle(side, out);
            }
        }
    }

    /// Gives up on everything that is still awaited.
    pub(crate) fn finish(&mut self, out: &mut impl Receiver) {
        self.expire(true, out);
    }

    #[inline]
    fn waiting(&self) -> usize {
        self.held_count + self.sequencer.count()
    }

    /// Whether a message waits to be delivered, which it will be with its own earlier time.
    pub(crate) fn holds_back(&self) -> bool {
        self.waiting() > 0
    }

    /// Checks the limits, counting the parts that the transport holds for reassembly.
    #[inline]
    pub(crate) fn check(&self, parts: usize, part_bytes: usize) -> Result<(), Limit> {
        WAITING_MESSAGES.check(self.waiting() + parts)?;
        WAITING_BYTES.check(self.held_bytes + self.sequencer.bytes + part_bytes)?;
        self.sides.0.iter().try_for_each(|direction| UNACKNOWLEDGED.check(direction.ledger.load()))
    }
}

/// With no message before it, a gap is the session's start.
fn gap_after(last_message: Option<Timestamp>, until: Moment, missing: Missing) -> Delivery<'static> {
    match last_message {
        Some(since) => Delivery::Gap(Interval { since, until }, missing),
        None => Delivery::MissedStart(until, missing),
    }
}

impl Direction {
    fn gap_of(&self, hole: &Hole) -> Delivery<'static> {
        let interval = Interval { since: hole.since.unwrap_or(Timestamp::EPOCH), until: hole.until };
        let bytes = hole.units.saturating_mul(self.largest_frame.max(ETHERNET_MTU) as u64);
        let missing = Missing { messages: hole.messages, bytes };
        gap_after(hole.since, self.resolved_by(interval), missing)
    }

    /// What the sniffer missed may have been a resend, in which case the peer stalled until it came.
    fn resolved_by(&self, interval: Interval) -> Moment {
        let first_blind = self.blind_acks.get(self.blind_acks.partition_point(|ack| ack.time < interval.since));
        first_blind.map_or(interval.until, |&ack| ack.max(interval.until))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::FrameId;
    use crate::transport::counter::ORIGIN;

    const SENDER: Side = Side::First;

    #[derive(Debug, PartialEq)]
    enum Got {
        Message(u8, Moment),
        Gap(Interval, u64),
        MissedStart(Moment, u64),
    }

    impl Receiver for Vec<Got> {
        fn receive(&mut self, _: Side, delivery: Delivery<'_>) {
            match delivery {
                Delivery::Message(message) => self.push(Got::Message(message.bytes[0], message.at)),
                Delivery::Gap(interval, missing) => self.push(Got::Gap(interval, missing.messages)),
                Delivery::MissedStart(until, missing) => self.push(Got::MissedStart(until, missing.messages)),
                Delivery::Acked(..) | Delivery::MissedAck(_) => {}
            }
        }
    }

    fn ms(millis: u32) -> Moment {
        Moment::new(FrameId(millis.into()), Timestamp::EPOCH + Span::millis(millis.into()))
    }

    /// What comes of these messages, each given by its time and its number from 1, if the capture goes on until `end`.
    fn deliveries(messages: &[(u32, u8)], end: u32) -> Vec<Got> {
        let (mut link, mut out) = (Link::default(), Vec::new());
        for (packet, &(time, number)) in (1..).zip(messages) {
            let unit = ORIGIN + u64::from(number) - 1;
            link.begin(SENDER, ms(time), &mut out);
            if link.carry(SENDER, packet, unit, 1) {
                let bytes = Some(vec![number].into());
                let message = Assembled { units: [unit].into(), packet, seen: ms(time), bytes };
                link.offer(SENDER, 0, Some(unit), message, &mut out);
            }
        }
        link.begin(SENDER.other(), ms(end), &mut out);
        out
    }

    #[test]
    fn a_resend_fills_its_hole_and_a_duplicate_adds_nothing() {
        let expected = [Got::Message(1, ms(0)), Got::Message(2, ms(60)), Got::Message(3, ms(60))];
        assert_eq!(deliveries(&[(0, 1), (20, 3), (60, 2), (70, 2)], 5100), expected);
    }

    #[test]
    fn a_hole_that_outlasts_patience_is_a_gap_dated_back() {
        assert_eq!(deliveries(&[(0, 1), (20, 3)], 5020), [Got::Message(1, ms(0))]);
        let gap = Got::Gap(Interval { since: ms(0).time, until: ms(20) }, 1);
        assert_eq!(deliveries(&[(0, 1), (20, 3)], 5100), [Got::Message(1, ms(0)), gap, Got::Message(3, ms(20))]);
    }

    #[test]
    fn a_hole_before_the_first_message_is_a_missed_start() {
        assert_eq!(deliveries(&[(20, 3)], 5100), [Got::MissedStart(ms(20), 2), Got::Message(3, ms(20))]);
    }
}
