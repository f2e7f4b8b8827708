//! Sorts datagrams into sessions, and ends each by its disconnect or its silence.

use super::FileReport;
use super::candidate::{Candidate, Classification};
use super::command::{NewSession, SessionCommand, SessionId, SessionIds, Shards};
use super::demux::OpenInput;
use super::flow::{Lifecycle, Transition};
use super::mirror::Path;
use super::pairs::{Identity, Pairs};
use crate::capture::{Endpoint, UdpDatagram};
use crate::model::limits::LIVE_SESSIONS;
use crate::model::{Carrier, DamageKind, Moment, PerSide, Side, Span, Timestamp};
use crate::transport::nethernet::webrtc::is_stun;
use rustc_hash::FxHashMap;

/// Both transports send keep-alives every few seconds, and RakNet peers give up after ten without one.
pub(crate) const IDLE_TIMEOUT: Span = Span::seconds(12);
/// What was in flight at a disconnect still belongs to the session.
const GRACE: Span = Span::seconds(1);
const SWEEP_EVERY: Span = Span::seconds(1);

/// The two ends of a flow, the same in either direction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FlowKey {
    lower: Endpoint,
    higher: Endpoint,
}

impl FlowKey {
    #[inline]
    pub(crate) fn of(&UdpDatagram { source, destination, .. }: &UdpDatagram<'_>) -> FlowKey {
        if source <= destination {
            FlowKey { lower: source, higher: destination }
        } else {
            FlowKey { lower: destination, higher: source }
        }
    }
}

pub(super) struct Flow {
    pub session: SessionId,
    /// Its session is closed, and what still comes is ignored.
    pub has_ended: bool,
    pub ends: PerSide<Endpoint>,
    pub lifecycle: Lifecycle,
    last_seen: Timestamp,
    /// When its grace after a disconnect runs out.
    expires: Option<Timestamp>,
    /// The steady clock's offset at its start. Taking it off gives the session the times that the capture had then.
    offset: Span,
    pub identity: Identity,
}

impl Flow {
    #[inline]
    fn local(&self, mut at: Moment) -> Moment {
        at.time = at.time - self.offset;
        at
    }

    fn report_fault(&self, kind: DamageKind, at: Moment, out: &mut impl Shards) {
        if !self.has_ended {
            out.command(self.session, SessionCommand::ClockFault(kind, self.local(at)));
        }
    }
}

/// `ends` are a pair's addresses by side.
#[inline]
pub(super) fn side_of(ends: &PerSide<Endpoint>, sender: Endpoint) -> Side {
    if sender == ends[Side::First] { Side::First } else { Side::Second }
}

#[derive(Default)]
pub(crate) struct Router {
    pub ids: SessionIds,
    /// By the first pair of addresses that each had.
    flows: FxHashMap<FlowKey, Flow>,
    pairs: Pairs,
    candidates: FxHashMap<FlowKey, (Lifecycle, Candidate)>,
    /// When ICE last checked each pair that has no flow.
    ice_checks: FxHashMap<FlowKey, Timestamp>,
    /// How far the steady clock lies after the capture's own.
    offset: Span,
    now: Timestamp,
    swept: Timestamp,
}

impl Router {
    /// Moves the clock to a frame's time.
    #[inline]
    pub(crate) fn advance(&mut self, time: Timestamp, out: &mut impl Shards) {
        self.now = self.now.max(time);
        if self.now - self.swept >= SWEEP_EVERY {
            self.sweep(out);
        }
    }

    fn sweep(&mut self, out: &mut impl Shards) {
        let now = self.now;
        self.swept = now;
        self.candidates.retain(|_, (_, candidate)| now - candidate.since <= IDLE_TIMEOUT);
        self.ice_checks.retain(|_, time| now - *time <= IDLE_TIMEOUT);
        self.close_ended_by(now, out);
        for flow in self.flows.values().filter(|flow| !flow.has_ended && now - flow.last_seen >= SWEEP_EVERY) {
            out.command(flow.session, SessionCommand::Idle(now - flow.last_seen));
        }
    }

    /// Ends what this much silence after the last frame would end. The clock stays, as the input may only have stalled.
    pub(crate) fn close_after(&mut self, silence: Span, out: &mut impl Shards) {
        self.close_ended_by(self.now + silence, out);
    }

    fn close_ended_by(&mut self, time: Timestamp, out: &mut impl Shards) {
        let mut ended = Vec::new();
        self.flows.retain(|_, flow| {
            let silent = time - flow.last_seen > IDLE_TIMEOUT;
            if !flow.has_ended && (silent || flow.expires.is_some_and(|end| end < time)) {
                flow.has_ended = true;
                ended.push(flow.session);
            }
            !silent
        });
        self.pairs.sweep(&self.flows, self.now);
        ended.sort_unstable();
        out.close(&ended);
    }

    pub(crate) fn knows(&self, flow: &FlowKey) -> bool {
        self.flows.contains_key(flow) || self.pairs.alias(flow, &self.flows).is_some()
    }

    pub(crate) fn note_step(&mut self, at: Moment, offset: Span, out: &mut impl Shards) {
        self.offset = offset;
        self.flows.values().for_each(|flow| flow.report_fault(DamageKind::ClockStep, at, out));
    }

    pub(crate) fn note_stray(&self, datagram: &UdpDatagram<'_>, at: Moment, out: &mut impl Shards) {
        let pair = FlowKey::of(datagram);
        if let Some(flow) = self.flows.get(&self.pairs.alias(&pair, &self.flows).map_or(pair, |alias| alias.home)) {
            flow.report_fault(DamageKind::WrongTimestamp, at, out);
        }
    }

    /// Also resets the clock, as the next recording may be older.
    pub(crate) fn close_all(&mut self, out: &mut impl Shards) {
        let Router { ids, flows, .. } = std::mem::take(self);
        self.ids = ids;
        let mut open: Vec<SessionId> =
            flows.into_values().filter(|flow| !flow.has_ended).map(|flow| flow.session).collect();
        open.sort_unstable();
        out.close(&open);
    }

    #[inline]
    pub(crate) fn route(
        &mut self,
        datagram: &UdpDatagram<'_>,
        at: Moment,
        input: &mut OpenInput,
        out: &mut impl Shards,
    ) {
        let key = FlowKey::of(datagram);
        if !self.deliver(key, datagram, at, out) && datagram.cut_at.is_none() {
            self.admit(key, datagram, at, input, out);
        }
    }

    /// Returns whether a flow took the datagram.
    #[inline]
    fn deliver(&mut self, pair: FlowKey, datagram: &UdpDatagram<'_>, at: Moment, out: &mut impl Shards) -> bool {
        let UdpDatagram { source, payload, cut_at, .. } = *datagram;
        let (home, side, flow) = if let Some(flow) = self.flows.get_mut(&pair) {
            (pair, side_of(&flow.ends, source), flow)
        } else if let Some(alias) = self.pairs.alias(&pair, &self.flows)
            && let Some(flow) = self.flows.get_mut(&alias.home)
        {
            (alias.home, side_of(&alias.ends, source), flow)
        } else {
            return false;
        };
        if flow.identity.is_copy(side, pair, payload, self.now) {
            return true;
        }
        let transition = if cut_at.is_none() { flow.lifecycle.observe(payload) } else { None };
        if matches!(transition, Some(Transition::Restart)) {
            out.close(self.flows.remove(&home).filter(|flow| !flow.has_ended).map(|flow| flow.session).as_slice());
            return false;
        }
        flow.last_seen = self.now;
        flow.expires = flow.expires.or(transition.map(|_| self.now + GRACE));
        match cut_at {
            _ if flow.has_ended => {}
            Some(captured) => out.command(flow.session, SessionCommand::Truncated(captured)),
            None => {
                out.traffic(flow.session, side, flow.local(at), payload);
                if self.pairs.watch(flow, side, Path { pair, sender: source }, payload, self.now)
                    && let Some(copy) = self.pairs.merge_mirror(home, side, &mut self.flows)
                {
                    out.command(copy, SessionCommand::Discard);
                    self.ids.take_back(copy);
                }
            }
        }
        true
    }

    /// Takes a datagram that belongs to no flow, and starts one if there is reason enough to think it the game's.
    fn admit(
        &mut self,
        key: FlowKey,
        datagram: &UdpDatagram<'_>,
        at: Moment,
        OpenInput { start, report }: &mut OpenInput,
        out: &mut impl Shards,
    ) {
        let (source, payload) = (datagram.source, datagram.payload);
        if is_stun(payload) {
            if self.ice_checks.len() < LIVE_SESSIONS.most {
                self.ice_checks.insert(key, self.now);
            }
            return;
        }
        let recognised = Lifecycle::recognise(payload);
        if recognised.as_ref().is_some_and(|new| new.joined_late && new.carrier == Carrier::Nethernet)
            && self.pairs.follow_move(datagram, self.ice_checks.contains_key(&key), &mut self.flows)
        {
            self.deliver(key, datagram, at, out);
            return;
        }
        let (lifecycle, held) = match (recognised, self.candidates.remove(&key)) {
            (Some(lifecycle), None) if lifecycle.joined_late && lifecycle.carrier == Carrier::Raknet => {
                if self.has_room(report) {
                    self.candidates.insert(key, (lifecycle, Candidate::new(source, at, payload)));
                }
                return;
            }
            (Some(lifecycle), None) if lifecycle.joined_late && !self.ice_checks.contains_key(&key) => {
                report.stray_dtls = true;
                return;
            }
            (Some(lifecycle), None) => (lifecycle, Vec::new()),
            (newcomer, Some((lifecycle, mut candidate))) => {
                match (candidate.examine(source, at, payload), newcomer.filter(|lifecycle| !lifecycle.joined_late)) {
                    (Classification::RakNet, _) => (lifecycle, candidate.held),
                    (_, Some(newcomer)) => (newcomer, Vec::new()),
                    (Classification::Undecided, None) => {
                        self.candidates.insert(key, (lifecycle, candidate));
                        return;
                    }
                    (Classification::OtherTraffic, None) => return,
                }
            }
            (None, None) => return,
        };
        if !self.has_room(report) {
            return;
        }
        let first_sender = held.first().map_or(source, |first| first.sender);
        let peer = if first_sender == source { datagram.destination } else { source };
        let ends = PerSide([first_sender, peer]);
        if self.pairs.join_forwarded(key, ends, &lifecycle, &mut self.flows, self.now) {
            return;
        }
        let new = NewSession {
            carrier: lifecycle.carrier,
            endpoints: Some(PerSide(ends.0.map(Into::into))),
            input: start.clone(),
            follows_ice: self.ice_checks.remove(&key).is_some(),
        };
        let mut flow = Flow {
            session: self.ids.issue(),
            has_ended: false,
            ends,
            lifecycle,
            last_seen: self.now,
            expires: None,
            offset: self.offset,
            identity: Identity::default(),
        };
        out.command(flow.session, SessionCommand::Open(Box::new(new)));
        let earlier = held.iter().map(|earlier| (earlier.sender, earlier.at, &*earlier.payload));
        for (sender, at, payload) in earlier.chain([(source, at, payload)]) {
            let side = side_of(&ends, sender);
            out.traffic(flow.session, side, flow.local(at), payload);
            self.pairs.watch(&mut flow, side, Path { pair: key, sender }, payload, self.now);
        }
        self.flows.insert(key, flow);
    }

    /// Counts a datagram as turned away if there is none.
    fn has_room(&self, report: &mut FileReport) -> bool {
        let has_room = LIVE_SESSIONS.check(self.flows.len() + self.candidates.len() + 1).is_ok();
        report.turned_away += u64::from(!has_room);
        has_room
    }
}
