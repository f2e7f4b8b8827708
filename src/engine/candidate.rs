//! Holds the first datagrams of a flow that seems to be RakNet in mid-session, until it behaves as RakNet does.
//!
//! One datagram proves little: RTP starts with the same bits, and now and then the rest of it parses as frames.

use crate::capture::Endpoint;
use crate::model::{Moment, Timestamp};
use crate::transport::raknet::wire::RakNetDatagram;

/// RakNet proves itself within two or three datagrams, each of which may have been captured twice.
const MOST_HELD: usize = 8;
/// Allows for loss. RTP's counter lies a byte further on, so it seems to advance in steps of 256.
const LONGEST_STEP: u32 = 64;

pub(crate) struct HeldDatagram {
    pub sender: Endpoint,
    pub at: Moment,
    pub payload: Box<[u8]>,
    /// If it is a sound data datagram.
    number: Option<u32>,
}

pub(crate) enum Classification {
    RakNet,
    Undecided,
    OtherTraffic,
}

pub(crate) struct Candidate {
    pub since: Timestamp,
    /// Never empty.
    pub held: Vec<HeldDatagram>,
}

impl Candidate {
    pub(crate) fn new(sender: Endpoint, at: Moment, payload: &[u8]) -> Candidate {
        let mut candidate = Candidate { since: at.time, held: Vec::new() };
        candidate.hold(sender, at, payload);
        candidate
    }

    /// Holds the datagram too, unless it settles the matter.
    pub(crate) fn examine(&mut self, sender: Endpoint, at: Moment, payload: &[u8]) -> Classification {
        if self.held.iter().any(|earlier| earlier.is_confirmed_by(sender, payload)) {
            Classification::RakNet
        } else if self.held.len() < MOST_HELD {
            self.hold(sender, at, payload);
            Classification::Undecided
        } else {
            Classification::OtherTraffic
        }
    }

    fn hold(&mut self, sender: Endpoint, at: Moment, payload: &[u8]) {
        self.held.push(HeldDatagram { sender, at, payload: payload.into(), number: data_number(payload) });
    }
}

impl HeldDatagram {
    /// Whether a later datagram counts on from this one, or acknowledges it.
    fn is_confirmed_by(&self, sender: Endpoint, payload: &[u8]) -> bool {
        let Some(number) = self.number else { return false };
        if sender == self.sender {
            return data_number(payload).is_some_and(|next| (1..=LONGEST_STEP).contains(&next.abs_diff(number)));
        }
        let Ok(RakNetDatagram::Ack(mut records)) = RakNetDatagram::parse(payload) else { return false };
        records.any(|(first, last)| (first..=last).contains(&number) && last - first <= LONGEST_STEP)
    }
}

fn data_number(payload: &[u8]) -> Option<u32> {
    match RakNetDatagram::parse(payload) {
        Ok(RakNetDatagram::Data { number, frames }) if frames.are_sound() => Some(number),
        _ => None,
    }
}
