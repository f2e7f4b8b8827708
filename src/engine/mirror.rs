//! Knows one connection under several pairs of addresses, as on both sides of a NAT or a relay.
//!
//! Equal bytes are not enough, since a recording may be replayed from many addresses. What a host forwards shows first
//! on the pair that it came in by, so each pair leads in one direction and trails in the other.

use super::router::FlowKey;
use crate::capture::Endpoint;
use crate::model::{PerSide, Side, Span, Timestamp};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::VecDeque;
use std::hash::BuildHasher;

/// The longest that a host takes to forward a datagram.
pub(crate) const FORWARDING: Span = Span::seconds(1);
/// How many of each side's first numbered datagrams are compared with those of other flows.
const WATCHED: u32 = 32;
/// Two clients' first datagrams can be equal by chance, but not this many in each direction.
const PROOF: u32 = 3;
const MOST_SIGHTINGS: usize = 1 << 16;
const MOST_COPIES: usize = 1024;

/// One direction of one pair of addresses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Path {
    pub pair: FlowKey,
    pub sender: Endpoint,
}

/// Where each of the young flows' recent datagrams was seen first, and when it was seen last.
#[derive(Default)]
pub(crate) struct Sightings(FxHashMap<u64, (Path, Timestamp)>);

impl Sightings {
    /// Returns the path of another pair that had these bytes first.
    pub(crate) fn note(&mut self, path: Path, payload: &[u8], now: Timestamp) -> Option<Path> {
        if self.0.len() >= MOST_SIGHTINGS {
            self.0.clear();
        }
        let (first, last_seen) = self.0.entry(FxBuildHasher.hash_one(payload)).or_insert((path, now));
        *last_seen = now;
        (first.pair != path.pair).then_some(*first)
    }

    pub(crate) fn forget_old(&mut self, now: Timestamp) {
        self.0.retain(|_, (_, time)| now - *time <= FORWARDING);
    }
}

/// How a flow's first datagrams compare with those of others.
#[derive(Default)]
pub(crate) struct Likeness {
    compared: PerSide<u32>,
    /// The path that each side's datagrams follow, and how often they did.
    leaders: PerSide<Option<(Path, u32)>>,
}

impl Likeness {
    #[inline]
    pub(crate) fn is_watched(&self, side: Side) -> bool {
        self.compared[side] < WATCHED
    }

    pub(crate) fn add(&mut self, side: Side, leader: Option<Path>) {
        self.compared[side] += 1;
        if let Some(leader) = leader {
            let before = self.leaders[side].filter(|(known, _)| *known == leader).map_or(0, |(_, count)| count);
            self.leaders[side] = Some((leader, before + 1));
        }
    }

    pub(crate) fn leader(&self, side: Side) -> Option<Path> {
        self.leaders[side].filter(|(_, count)| *count >= PROOF).map(|(leader, _)| leader)
    }
}

/// The recent datagrams of a connection that has several pairs. Each counts once, on whichever pair has it first.
#[derive(Default)]
pub(crate) struct Copies(PerSide<VecDeque<(u64, FlowKey, Timestamp)>>);

impl Copies {
    pub(crate) fn is_copy(&mut self, side: Side, pair: FlowKey, payload: &[u8], now: Timestamp) -> bool {
        let (recent, hash) = (&mut self.0[side], FxBuildHasher.hash_one(payload));
        while recent.front().is_some_and(|&(.., time)| now - time > FORWARDING || recent.len() >= MOST_COPIES) {
            recent.pop_front();
        }
        // An acknowledgement may be sent again with the same bytes, and then comes by the same pair.
        let is_copy =
            recent.iter().rev().find(|(known, ..)| *known == hash).is_some_and(|(_, first, _)| *first != pair);
        if !is_copy {
            recent.push_back((hash, pair, now));
        }
        is_copy
    }
}
