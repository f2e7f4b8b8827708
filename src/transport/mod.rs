//! From a connection's datagrams to its batches, acknowledgements and gaps, in the order that they took effect.
//!
//! RakNet and NetherNet differ in their bytes. What they do about loss is the same, and lives in `link`.

mod channel;
mod counter;
mod ledger;
mod link;
pub(crate) mod nethernet;
pub(crate) mod raknet;
mod range_set;
mod sequencer;

use crate::model::{Moment, Side, Span, Timestamp};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// How long a hole may wait for a resend, or a frame for its ACK, before the sniffer is blamed.
/// Resend timers run up to a second or two, and peers drop a connection that stalls for ten.
pub(crate) const PATIENCE: Span = Span::seconds(5);
/// A message whose parts stop coming for this long has lost one to the sniffer.
const PART_LIFE: Span = Span::seconds(15);

/// Counts the messages of one direction in the order of delivery.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MessageNo(pub u64);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Message<'a> {
    pub number: MessageNo,
    pub channel: u16,
    /// When its last part, and every earlier message on its channel, had been seen.
    pub at: Moment,
    /// When its own last part was seen.
    pub seen: Timestamp,
    pub bytes: Cow<'a, [u8]>,
}

/// The receiver's acknowledgement of a message and of all before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ack {
    pub at: Moment,
    /// When the copy that got through passed the capture point.
    pub passed: Timestamp,
}

/// An interval of which the capture does not tell everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub since: Timestamp,
    pub until: Moment,
}

impl Interval {
    /// All the time before a moment.
    pub(crate) fn up_to(until: Moment) -> Interval {
        Interval { since: Timestamp::EPOCH, until }
    }
}

/// Upper bounds on what a gap holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Missing {
    pub messages: u64,
    pub bytes: u64,
}

/// Something that happened to the traffic of one side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Delivery<'a> {
    /// Past a transport's own unwrapping, this is one game batch.
    Message(Message<'a>),
    Acked(MessageNo, Ack),
    /// The sniffer missed data. `Missing` is empty where no counter tells the amount.
    Gap(Interval, Missing),
    /// A gap with nothing before it: the sniffer started late.
    MissedStart(Moment, Missing),
    /// The sniffer missed an acknowledgement of this side's data.
    MissedAck(Interval),
}

pub(crate) trait Receiver {
    fn receive(&mut self, sender: Side, delivery: Delivery<'_>);
}

/// What is known of the path that one side's data takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PathStats {
    pub datagrams: u64,
    /// Datagrams that never passed the capture point, or were lost beyond it and sent again.
    pub lost: u64,
    /// The shortest time from data passing the capture point to its ACK passing back.
    pub shortest_round_trip: Option<Span>,
}
