//! One SCTP association, from plain packets to whole messages.

use super::chunk::{Chunk, Data, Numbering, chunks};
use super::fragments::Fragments;
use crate::model::limits::DATA_CHANNELS;
use crate::model::{Moment, PerSide, Refusal, Side, Span, Timestamp};
use crate::transport::channel::Assembled;
use crate::transport::counter::Counter;
use crate::transport::link::Link;
use crate::transport::{Delivery, Interval, Missing, PART_LIFE, Receiver};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::ops::Range;

/// Counts a stream's ordered messages. An association uses one numbering throughout.
#[derive(Debug, Default)]
struct StreamOrder {
    plain: Counter<16>,
    interleaved: Counter<32>,
}

#[derive(Debug, Default)]
struct SctpSender {
    tsn: Counter<32>,
    streams: FxHashMap<u16, StreamOrder>,
    fragments: Fragments,
    resent: u64,
    /// One of this side's packets is missing since its last SACK.
    skipped_packet: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Sctp {
    link: Link,
    senders: PerSide<SctpSender>,
    sniffer_drops: bool,
    swept: Timestamp,
}

impl Sctp {
    /// Notes that a packet from `side` is absent from the capture, as the DTLS sequence numbers show.
    pub(crate) fn packet_skipped(&mut self, side: Side) {
        self.senders[side].skipped_packet = true;
    }

    pub(crate) fn packet(
        &mut self,
        side: Side,
        at: Moment,
        packet: &[u8],
        out: &mut impl Receiver,
    ) -> Result<(), Refusal> {
        self.link.begin(side, at, out);
        for chunk in chunks(packet) {
            match chunk {
                Chunk::Data(data) => self.data(side, at, &data, out)?,
                Chunk::Init { first_tsn } => self.start(side, first_tsn),
                Chunk::Sack { cumulative, blocks } => self.sack(side.other(), at, cumulative, blocks, out),
                Chunk::Forward { cumulative } => self.abandon(side, at, cumulative, out),
                Chunk::Other => {}
            }
        }
        if at.time - self.swept > PART_LIFE {
            self.swept = at.time;
            self.senders.0.iter_mut().for_each(|sender| sender.fragments.forget_before(at.time - PART_LIFE));
        }
        let [first, second] = self.senders.0.each_ref().map(|sender| &sender.fragments);
        Ok(self.link.check(first.parts + second.parts, first.bytes + second.bytes)?)
    }

    /// Marks everything before the first TSN as seen, since every SACK covers it.
    fn start(&mut self, side: Side, first_tsn: u32) {
        if !self.senders[side].tsn.has_started() {
            self.link.sides[side].units.fill(0..self.senders[side].tsn.advance(first_tsn));
        }
    }

    fn data(&mut self, side: Side, at: Moment, data: &Data<'_>, out: &mut impl Receiver) -> Result<(), Refusal> {
        self.start(side, data.tsn);
        let sender = &mut self.senders[side];
        let tsn = sender.tsn.advance(data.tsn);
        if !self.link.carry(side, tsn, tsn, data.bytes.len()) {
            sender.resent += 1;
            return Ok(());
        }
        let whole = match data.begins && data.ends {
            true => Some((data.is_binary.then_some(Cow::Borrowed(data.bytes)), [tsn].into())),
            false => sender.fragments.add(tsn, data, at.time).map(|(bytes, units)| (bytes.map(Cow::Owned), units)),
        };
        if let Some((bytes, units)) = whole {
            let order = sender.streams.entry(data.stream).or_default();
            let index = data.is_ordered.then(|| match data.numbering {
                Numbering::Plain { sequence } => order.plain.advance(sequence.into()),
                Numbering::Interleaved { message, .. } => order.interleaved.advance(message),
            });
            DATA_CHANNELS.check(sender.streams.len())?;
            let message = Assembled { units, packet: tsn, seen: at, bytes };
            self.link.offer(side, data.stream, index, message, out);
        }
        Ok(())
    }

    fn sack(&mut self, sender: Side, at: Moment, cumulative: u32, blocks: &[[u8; 4]], out: &mut impl Receiver) {
        if !self.senders[sender].tsn.has_started() {
            return;
        }
        let cumulative = self.senders[sender].tsn.locate(cumulative);
        // The next SACK covers for a missed one without a trace, and would confirm too late.
        if std::mem::take(&mut self.senders[sender.other()].skipped_packet)
            && (self.sniffer_drops || self.is_captured_at(sender.other()))
            && let Some(since) = self.link.sides[sender].ledger.earliest_unacknowledged(&(0..cumulative + 1))
        {
            self.link.announce(sender, Delivery::MissedAck(Interval { since, until: at }), out);
        }
        self.acknowledge(sender, at, 0..cumulative + 1, out);
        for &[a, b, c, d] in blocks {
            let [first, last] = [[a, b], [c, d]].map(|offset| cumulative + u64::from(u16::from_be_bytes(offset)));
            self.acknowledge(sender, at, first..last + 1, out);
        }
    }

    /// Whether the capture point is so near this side that the network cannot have lost its packets on the way.
    fn is_captured_at(&self, side: Side) -> bool {
        let [near, far] = [side.other(), side].map(|sender| self.link.sides[sender].ledger.shortest_round_trip);
        near.zip(far).is_some_and(|(near, far)| near < Span::millis(1) && far > Span::millis(4))
    }

    fn acknowledge(&mut self, sender: Side, at: Moment, tsns: Range<u64>, out: &mut impl Receiver) {
        let direction = &mut self.link.sides[sender];
        // Every TSN carries data, so an unseen one is a gap even where no ordered stream shows a hole.
        if direction.units.first_absent(tsns.clone()).is_some() {
            direction.units.fill(tsns.clone());
            self.sniffer_drops = true;
            let since = at.time - (direction.ledger.longest_round_trip + Span::TICK);
            self.link.announce(sender, Delivery::Gap(Interval { since, until: at }, Missing::default()), out);
        }
        self.link.acknowledge(sender, &tsns, out);
    }

    fn abandon(&mut self, sender: Side, at: Moment, cumulative: u32, out: &mut impl Receiver) {
        let tsns = 0..self.senders[sender].tsn.locate(cumulative) + 1;
        let direction = &mut self.link.sides[sender];
        direction.units.fill(tsns.clone());
        // What passed the capture point has been read, though the peer may never have had it.
        if let Some(since) = direction.ledger.earliest_unacknowledged(&tsns) {
            self.link.announce(sender, Delivery::Gap(Interval { since, until: at }, Missing::default()), out);
        }
    }

    pub(crate) fn finish(&mut self, out: &mut impl Receiver) {
        self.link.finish(out);
    }

    pub(crate) fn holds_back(&self) -> bool {
        self.link.holds_back()
    }

    pub(crate) fn resent(&self, side: Side) -> u64 {
        self.senders[side].resent
    }

    pub(crate) fn shortest_round_trip(&self, side: Side) -> Option<Span> {
        self.link.sides[side].ledger.shortest_round_trip
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::FrameId;

    const BEGINS: u8 = 2;
    const ENDS: u8 = 1;
    const UNORDERED: u8 = 4;
    const BINARY: u32 = 53;

    #[derive(Default)]
    struct Log(Vec<String>);

    impl Receiver for Log {
        fn receive(&mut self, _: Side, delivery: Delivery<'_>) {
            match delivery {
                Delivery::Message(message) => self.0.push(String::from_utf8_lossy(&message.bytes).into_owned()),
                Delivery::Gap(..) => self.0.push("gap".into()),
                _ => {}
            }
        }
    }

    fn packet(kind: u8, flags: u8, words: &[u32], text: &str) -> Vec<u8> {
        let value: Vec<u8> = words.iter().flat_map(|word| word.to_be_bytes()).chain(text.bytes()).collect();
        [&[0; 12][..], &[kind, flags], &(value.len() as u16 + 4).to_be_bytes(), &value].concat()
    }

    fn i_data(tsn: u32, stream: u32, message: u32, flags: u8, protocol_or_number: u32, text: &str) -> Vec<u8> {
        packet(64, flags, &[tsn, stream << 16, message, protocol_or_number], text)
    }

    fn read<'a>(packets: impl IntoIterator<Item = &'a Vec<u8>>) -> (Vec<String>, Sctp) {
        let (mut sctp, mut log) = (Sctp::default(), Log::default());
        sctp.start(Side::First, 1);
        for (frame, packet) in (1..).zip(packets) {
            sctp.packet(Side::First, Moment::new(FrameId(frame), Timestamp::EPOCH), packet, &mut log).unwrap();
        }
        (log.0, sctp)
    }

    #[test]
    fn interleaved_messages_are_joined_by_stream_order_and_number() {
        let packets = [
            i_data(1, 0, 0, BEGINS, BINARY, "a"),
            i_data(2, 1, 0, BEGINS, BINARY, "x"),
            i_data(3, 0, 0, UNORDERED | BEGINS, BINARY, "p"),
            i_data(4, 0, 0, 0, 1, "b"),
            i_data(5, 1, 0, ENDS, 1, "y"),
            i_data(6, 0, 0, UNORDERED | ENDS, 1, "q"),
            i_data(7, 0, 0, ENDS, 2, "c"),
            i_data(8, 0, 1, BEGINS | ENDS, BINARY, "d"),
        ];
        assert_eq!(read(&packets).0, ["xy", "pq", "abc", "d"]);
        assert_eq!(read(packets.iter().rev()).0, ["pq", "xy", "abc", "d"]);
    }

    #[test]
    fn a_fragment_number_is_not_taken_for_the_payload_protocol() {
        const CONTROL: u32 = 50;
        let mut packets = vec![i_data(1, 0, 0, BEGINS, CONTROL, "a")];
        packets.extend((1..=BINARY).map(|n| i_data(1 + n, 0, 0, if n == BINARY { ENDS } else { 0 }, n, "a")));
        packets.push(i_data(2 + BINARY, 0, 1, BEGINS | ENDS, BINARY, "next"));
        assert_eq!(read(&packets).0, ["next"]);
    }

    #[test]
    fn a_fragment_number_that_is_used_twice_counts_once() {
        let (log, sctp) = read(&[
            i_data(1, 0, 0, BEGINS, BINARY, "a"),
            i_data(2, 0, 0, 0, 1, "b"),
            i_data(3, 0, 0, 0, 1, "?"),
            i_data(4, 0, 0, ENDS, 2, "c"),
        ]);
        let held = &sctp.senders[Side::First].fragments;
        assert_eq!((log, held.parts, held.bytes), (vec!["abc".to_owned()], 0, 0));
    }

    #[test]
    fn abandoning_a_message_that_was_read_is_a_gap() {
        for forward_tsn in [192, 194] {
            let packets = [i_data(1, 1, 0, UNORDERED | BEGINS | ENDS, BINARY, "a"), packet(forward_tsn, 0, &[1], "")];
            assert_eq!(read(&packets).0, ["a", "gap"]);
        }
    }
}
