//! One RakNet connection.

mod split;
#[cfg(test)]
mod tests;
pub(crate) mod wire;

use super::channel::Assembled;
use super::counter::Counter;
use super::link::Link;
use super::range_set::RangeSet;
use super::{Delivery, Interval, Message, Missing, PART_LIFE, PathStats, Receiver};
use crate::model::{Moment, PerSide, Refusal, Side, Timestamp};
use smallvec::SmallVec;
use split::Splits;
use std::borrow::Cow;
use std::ops::Range;
use wire::{Encapsulated, RakNetDatagram};

#[derive(Debug, Default)]
struct RakNetSender {
    datagram: Counter<24>,
    reliable: Counter<24>,
    order: SmallVec<Counter<24>, 1>,
    datagrams: RangeSet,
    /// The datagrams that were acknowledged, or never passed. What lies between was lost beyond the capture point.
    accounted: RangeSet,
    splits: Splits,
    seen: u64,
    resent: u64,
}

#[derive(Debug, Default)]
pub(crate) struct RakNet {
    link: Link,
    senders: PerSide<RakNetSender>,
    swept: Timestamp,
}

impl RakNet {
    /// A datagram that does not parse is passed over, and so counts as missed.
    pub(crate) fn datagram(
        &mut self,
        side: Side,
        at: Moment,
        payload: &[u8],
        out: &mut impl Receiver,
    ) -> Result<(), Refusal> {
        let out = &mut Unwrap(out);
        self.link.begin(side, at, out);
        match RakNetDatagram::parse(payload) {
            Ok(RakNetDatagram::Data { number, frames }) if frames.are_sound() => {
                let sender = &mut self.senders[side];
                let packet = sender.datagram.advance(number);
                if let Some(next) = sender.datagrams.end().filter(|&next| next < packet) {
                    sender.accounted.fill(next..packet);
                }
                if sender.datagrams.insert(packet) {
                    let mut resent = false;
                    for frame in frames {
                        resent |= !self.frame(side, packet, at, &frame, out)?;
                    }
                    self.senders[side].seen += 1;
                    self.senders[side].resent += u64::from(resent);
                }
            }
            Ok(RakNetDatagram::Ack(records)) => {
                for record in records {
                    let packets = self.senders[side.other()].locate(record);
                    if let Some(unseen) = self.senders[side.other()].datagrams.first_absent(packets.clone()) {
                        self.link.suspect(side.other(), unseen);
                    }
                    self.link.acknowledge(side.other(), &packets, out);
                    self.senders[side.other()].accounted.fill(packets);
                }
            }
            Ok(RakNetDatagram::Nack(records)) => {
                for record in records {
                    self.link.sides[side.other()].ledger.refuse(&self.senders[side.other()].locate(record));
                }
            }
            _ => {}
        }
        if at.time - self.swept > PART_LIFE {
            self.swept = at.time;
            self.senders.0.iter_mut().for_each(|sender| sender.splits.forget_before(at.time - PART_LIFE));
        }
        let [first, second] = self.senders.0.each_ref().map(|sender| &sender.splits);
        Ok(self.link.check(first.parts + second.parts, first.bytes + second.bytes)?)
    }

    /// Returns whether the frame is new.
    #[inline]
    fn frame(
        &mut self,
        side: Side,
        packet: u64,
        at: Moment,
        frame: &Encapsulated<'_>,
        out: &mut impl Receiver,
    ) -> Result<bool, Refusal> {
        let sender = &mut self.senders[side];
        let unit = frame.reliable_index.map(|index| sender.reliable.advance(index));
        if unit.is_some_and(|unit| !self.link.carry(side, packet, unit, frame.body.len())) {
            return Ok(false);
        }
        let (bytes, units) = match frame.split {
            None => (Cow::Borrowed(frame.body), unit.into_iter().collect()),
            Some(split) => match sender.splits.add(split, frame.order, unit, frame.body, at.time)? {
                Some((bytes, units)) => (Cow::Owned(bytes), units),
                None => return Ok(true),
            },
        };
        let channel = frame.order.map_or(0, |order| order.channel);
        let index = frame.order.map(|order| {
            sender.order.resize(sender.order.len().max(usize::from(channel) + 1), Counter::default());
            sender.order[usize::from(channel)].advance(order.index)
        });
        let matters = match bytes[0] {
            wire::GAME_BATCH => true,
            id if wire::CONTROL_IDS.contains(&id) => false,
            _ => index.is_some(),
        };
        self.link.offer(
            side,
            channel.into(),
            index,
            Assembled { units, packet, seen: at, bytes: matters.then_some(bytes) },
            out,
        );
        Ok(true)
    }

    pub(crate) fn finish(&mut self, out: &mut impl Receiver) {
        self.link.finish(&mut Unwrap(out));
    }

    pub(crate) fn holds_back(&self) -> bool {
        self.link.holds_back()
    }

    pub(crate) fn stats(&self, side: Side) -> PathStats {
        let sender = &self.senders[side];
        let skipped = sender.datagrams.skipped();
        PathStats {
            datagrams: sender.seen + skipped,
            // Each sign alone misleads: go-raknet resends what has arrived, and a sniffer can miss an ACK.
            lost: skipped + sender.resent.min(sender.accounted.skipped()),
            shortest_round_trip: self.link.sides[side].ledger.shortest_round_trip,
        }
    }
}

impl RakNetSender {
    #[inline]
    fn locate(&self, (first, last): (u32, u32)) -> Range<u64> {
        let start = self.datagram.locate(first);
        start..start + u64::from(last.wrapping_sub(first) & 0xff_ffff) + 1
    }
}

/// Takes game batches out of RakNet messages.
struct Unwrap<'a, R>(&'a mut R);

impl<R: Receiver> Receiver for Unwrap<'_, R> {
    #[inline]
    fn receive(&mut self, sender: Side, delivery: Delivery<'_>) {
        let Delivery::Message(message) = &delivery else { return self.0.receive(sender, delivery) };
        let unwrapped = match &message.bytes[..] {
            [wire::GAME_BATCH, batch @ ..] => Delivery::Message(Message { bytes: Cow::Borrowed(batch), ..*message }),
            // Bedrock orders nothing else, so this may be a batch whose first byte is corrupt.
            other => Delivery::Gap(
                Interval { since: message.seen, until: message.at },
                Missing { messages: 1, bytes: other.len() as u64 },
            ),
        };
        self.0.receive(sender, unwrapped);
    }
}
