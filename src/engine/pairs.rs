//! The further pairs of addresses that a connection has: its mirrors, and those that ICE moves it to.

use super::command::SessionId;
use super::flow::{HandshakeId, Lifecycle};
use super::mirror::{Copies, FORWARDING, Likeness, Path, Sightings};
use super::numbering::{self, NEAR};
use super::router::{Flow, FlowKey, side_of};
use crate::capture::{Endpoint, UdpDatagram};
use crate::model::limits::LIVE_SESSIONS;
use crate::model::{Carrier, PerSide, Side, Timestamp};
use rustc_hash::{FxHashMap, FxHashSet};
use std::net::SocketAddr;

type Flows = FxHashMap<FlowKey, Flow>;

/// Each try goes through every flow, so only this many new pairs are tried between two sweeps.
const MOST_TRIES: usize = 256;

/// What a flow is known by, apart from its addresses.
#[derive(Default)]
pub(super) struct Identity {
    likeness: Likeness,
    /// Each side's highest number: at its start, and all along in DTLS.
    numbers: PerSide<Option<u64>>,
    /// How many numbers it lacks so far.
    missed: u64,
    /// Once it has a further pair.
    copies: Option<Box<Copies>>,
}

impl Identity {
    #[inline]
    pub(super) fn is_copy(&mut self, side: Side, pair: FlowKey, payload: &[u8], now: Timestamp) -> bool {
        self.copies.as_mut().is_some_and(|copies| copies.is_copy(side, pair, payload, now))
    }
}

/// A further pair.
#[derive(Clone, Copy)]
pub(super) struct Alias {
    /// The pair under which its flow is kept.
    pub home: FlowKey,
    /// Tells that flow from a later one on the same pair.
    session: SessionId,
    pub ends: PerSide<Endpoint>,
}

impl Alias {
    fn is_live(&self, flows: &Flows) -> bool {
        flows.get(&self.home).is_some_and(|flow| flow.session == self.session)
    }
}

#[derive(Default)]
pub(super) struct Pairs {
    aliases: FxHashMap<FlowKey, Alias>,
    sightings: Sightings,
    /// The pair on which each sender's recent handshake was first seen, and when.
    handshakes: FxHashMap<(Endpoint, HandshakeId), (FlowKey, Timestamp)>,
    /// Those that were found to carry on no flow since the last sweep.
    strangers: FxHashSet<Path>,
}

impl Pairs {
    #[inline]
    pub(super) fn alias(&self, pair: &FlowKey, flows: &Flows) -> Option<Alias> {
        self.aliases.get(pair).filter(|alias| alias.is_live(flows)).copied()
    }

    pub(super) fn sweep(&mut self, flows: &Flows, now: Timestamp) {
        self.aliases.retain(|_, alias| alias.is_live(flows));
        self.handshakes.retain(|_, (_, time)| now - *time <= FORWARDING);
        self.sightings.forget_old(now);
        self.strangers.clear();
    }

    /// Returns whether there was room, and a flow at `home`.
    fn add(&mut self, pair: FlowKey, ends: PerSide<Endpoint>, home: FlowKey, flows: &mut Flows) -> bool {
        let Some(flow) = flows.get_mut(&home).filter(|_| self.aliases.len() < 4 * LIVE_SESSIONS.most) else {
            return false;
        };
        flow.identity.copies.get_or_insert_default();
        self.aliases.insert(pair, Alias { home, session: flow.session, ends });
        true
    }

    /// Takes note of a flow's datagram. Returns whether another pair had it first.
    #[inline]
    pub(super) fn watch(&mut self, flow: &mut Flow, side: Side, path: Path, payload: &[u8], now: Timestamp) -> bool {
        let Identity { likeness, numbers, missed, .. } = &mut flow.identity;
        let is_watched = likeness.is_watched(side);
        if !is_watched && flow.lifecycle.carrier != Carrier::Nethernet {
            return false;
        }
        let Some(number) = numbering::number(payload) else { return false };
        let skipped = number.saturating_sub(numbers[side].map_or(0, |last| last.saturating_add(1)));
        *missed += if skipped <= NEAR { skipped } else { 0 };
        numbers[side] = numbers[side].max(Some(number));
        if !is_watched {
            return false;
        }
        let leader = self.sightings.note(path, payload, now);
        likeness.add(side, leader);
        leader.is_some()
    }

    /// The flow that a path belongs to, and the side that sends on it.
    fn resolve(&self, path: Path, flows: &Flows) -> Option<(FlowKey, Side)> {
        match flows.get(&path.pair) {
            Some(flow) => Some((path.pair, side_of(&flow.ends, path.sender))),
            None => self.alias(&path.pair, flows).map(|alias| (alias.home, side_of(&alias.ends, path.sender))),
        }
    }

    /// Makes one of two flows, if the one that `side` trails is its mirror. Returns the session that is left over.
    pub(super) fn merge_mirror(&mut self, own: FlowKey, side: Side, flows: &mut Flows) -> Option<SessionId> {
        let flow = flows.get(&own)?;
        let leader = flow.identity.likeness.leader(side)?;
        let (other, other_side) = self.resolve(leader, flows).filter(|(other, _)| *other != own)?;
        let twin = flows.get(&other).filter(|twin| !twin.has_ended)?;
        let leads_back = twin.identity.likeness.leader(other_side.other()).and_then(|path| self.resolve(path, flows));
        // A third pair between two others leads in neither direction.
        let lies_between = flow.identity.likeness.leader(side.other()).is_some_and(|back| {
            back.pair != leader.pair && self.resolve(back, flows) == Some((other, other_side.other()))
        });
        let handshakes = flow.lifecycle.handshake.as_ref().zip(twin.lifecycle.handshake.as_ref());
        if !(leads_back == Some((own, side.other())) || lies_between) || handshakes.is_some_and(|(a, b)| a != b) {
            return None;
        }
        let rank = |flow: &Flow| (flow.identity.missed, flow.session);
        let (kept, dropped) = if rank(twin) < rank(flow) { (other, own) } else { (own, other) };
        let Flow { session, ends, .. } = *flows.get(&dropped)?;
        let turned = |ends: PerSide<Endpoint>| if side == other_side { ends } else { PerSide([ends.0[1], ends.0[0]]) };
        if !self.add(dropped, turned(ends), kept, flows) {
            return None;
        }
        flows.remove(&dropped);
        let heir = flows.get(&kept)?.session;
        for alias in self.aliases.values_mut().filter(|alias| alias.session == session && alias.home == dropped) {
            *alias = Alias { home: kept, session: heir, ends: turned(alias.ends) };
        }
        Some(session)
    }

    /// One sender's handshake to two addresses shows at once that a port is forwarded. Returns whether this is the second.
    pub(super) fn join_forwarded(
        &mut self,
        pair: FlowKey,
        ends: PerSide<Endpoint>,
        lifecycle: &Lifecycle,
        flows: &mut Flows,
        now: Timestamp,
    ) -> bool {
        let Some(handshake) = lifecycle.handshake.clone().filter(|_| self.handshakes.len() < LIVE_SESSIONS.most) else {
            return false;
        };
        let (first, _) = *self.handshakes.entry((ends[Side::First], handshake)).or_insert((pair, now));
        first != pair && self.add(pair, ends, first, flows)
    }

    /// Finds the DTLS connection whose record numbers a new pair carries on. Returns whether there is one.
    ///
    /// A wrong guess cannot mislead, since that session's key would not open the records.
    pub(super) fn follow_move(&mut self, datagram: &UdpDatagram<'_>, is_ice_checked: bool, flows: &mut Flows) -> bool {
        let (pair, UdpDatagram { source, destination, payload, .. }) = (FlowKey::of(datagram), *datagram);
        let Some(number) = numbering::number(payload) else { return false };
        if self.strangers.len() >= MOST_TRIES || !self.strangers.insert(Path { pair, sender: source }) {
            return false;
        }
        let ends_for = |side| PerSide(if side == Side::First { [source, destination] } else { [destination, source] });
        let host = |end: Endpoint| SocketAddr::from(end).ip();
        let misfit = |flow: &Flow, side: Side| {
            // A new epoch numbers its records from zero.
            let next = flow.identity.numbers[side]?.saturating_add(1).max(number >> 48 << 48);
            let changes = Side::BOTH
                .iter()
                .zip(ends_for(side).0)
                .map(|(&side, new)| u8::from(flow.ends[side] != new) + u8::from(host(flow.ends[side]) != host(new)));
            let (changes, step) = (changes.sum::<u8>(), number.abs_diff(next));
            // Where not even a host is the same, it takes ICE or the very next number to tell it from other DTLS.
            (step <= NEAR && (changes < 4 || is_ice_checked || step <= 1)).then_some((changes, step, flow.session))
        };
        let open = flows.iter().filter(|(_, flow)| flow.lifecycle.carrier == Carrier::Nethernet && !flow.has_ended);
        let fits = open.flat_map(|(&home, flow)| Side::BOTH.map(|side| Some((misfit(flow, side)?, home, side))));
        let best = fits.flatten().min_by_key(|(misfit, ..)| *misfit);
        best.is_some_and(|(_, home, side)| self.add(pair, ends_for(side), home, flows))
    }
}
