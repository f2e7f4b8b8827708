//! Sorts datagrams into sessions, and ends each by its disconnect or its silence.

use super::FileReport;
use super::candidate::{Candidate, Classification};
use super::command::{NewSession, SessionCommand, SessionId, SessionIds, Shards};
use super::demux::OpenInput;
use super::flow::{HandshakeId, Lifecycle, Transition};
use crate::capture::{Endpoint, UdpDatagram};
use crate::model::limits::LIVE_SESSIONS;
use crate::model::{Carrier, Moment, PerSide, Side, Span, Timestamp};
use crate::transport::nethernet::webrtc::is_stun;
use rustc_hash::FxHashMap;

/// Both transports send keep-alives every few seconds, and RakNet peers give up after ten without one.
pub(crate) const IDLE_TIMEOUT: Span = Span::seconds(12);
/// What was in flight at a disconnect still belongs to the session.
const GRACE: Span = Span::seconds(1);
/// Interfaces may be merged a little out of order. A longer step back is another recording appended to this one.
const LONGEST_STEP_BACK: Span = Span::seconds(5);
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

struct Flow {
    /// `None` for a flow whose datagrams are to be ignored: it has ended, or mirrors another.
    session: Option<SessionId>,
    first_sender: Endpoint,
    lifecycle: Lifecycle,
    last_seen: Timestamp,
    /// When its grace after a disconnect runs out.
    ends: Option<Timestamp>,
}

impl Flow {
    #[inline]
    fn side_of(&self, sender: Endpoint) -> Side {
        if sender == self.first_sender { Side::First } else { Side::Second }
    }
}

#[derive(Default)]
pub(crate) struct Router {
    pub ids: SessionIds,
    flows: FxHashMap<FlowKey, Flow>,
    candidates: FxHashMap<FlowKey, (Lifecycle, Candidate)>,
    /// When ICE last checked each pair that has no flow.
    ice_checks: FxHashMap<FlowKey, Timestamp>,
    /// The server to which each client's recent handshake went, and when.
    handshakes: FxHashMap<(Endpoint, HandshakeId), (Endpoint, Timestamp)>,
    now: Timestamp,
    swept: Timestamp,
}

impl Router {
    #[inline]
    pub(crate) fn now(&self) -> Timestamp {
        self.now
    }

    /// Moves the clock to a frame's time.
    #[inline]
    pub(crate) fn advance(&mut self, time: Timestamp, out: &mut impl Shards) {
        if self.now - time > LONGEST_STEP_BACK {
            self.close_all(out);
        }
        self.now = self.now.max(time);
        if self.now - self.swept >= SWEEP_EVERY {
            self.sweep(out);
        }
    }

    fn sweep(&mut self, out: &mut impl Shards) {
        let (now, mut ended) = (self.now, Vec::new());
        self.swept = now;
        self.handshakes.retain(|_, (_, time)| now - *time <= GRACE);
        self.candidates.retain(|_, (_, candidate)| now - candidate.since <= IDLE_TIMEOUT);
        self.ice_checks.retain(|_, time| now - *time <= IDLE_TIMEOUT);
        self.flows.retain(|_, flow| {
            let silent = now - flow.last_seen > IDLE_TIMEOUT;
            ended.extend(flow.session.take_if(|_| silent || flow.ends.is_some_and(|end| end < now)));
            !silent
        });
        for flow in self.flows.values().filter(|flow| now - flow.last_seen >= SWEEP_EVERY) {
            if let Some(session) = flow.session {
                out.command(session, SessionCommand::Idle(now - flow.last_seen));
            }
        }
        ended.sort_unstable();
        out.close(&ended);
    }

    pub(crate) fn knows(&self, flow: &FlowKey) -> bool {
        self.flows.contains_key(flow)
    }

    /// Also resets the clock, as the next recording may be older.
    pub(crate) fn close_all(&mut self, out: &mut impl Shards) {
        let Router { ids, flows, .. } = std::mem::take(self);
        self.ids = ids;
        let mut open: Vec<SessionId> = flows.into_values().filter_map(|flow| flow.session).collect();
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
        if let Some(flow) = self.flows.get_mut(&key) {
            let transition = if datagram.cut_at.is_none() { flow.lifecycle.observe(datagram.payload) } else { None };
            if !matches!(transition, Some(Transition::Restart)) {
                flow.last_seen = self.now;
                flow.ends = flow.ends.or(transition.map(|_| self.now + GRACE));
                let side = flow.side_of(datagram.source);
                match (flow.session, datagram.cut_at) {
                    (None, _) => {}
                    (Some(session), None) => out.traffic(session, side, at, datagram.payload),
                    (Some(session), Some(captured)) => out.command(session, SessionCommand::Truncated(captured)),
                }
                return;
            }
            out.close(self.flows.remove(&key).and_then(|flow| flow.session).as_slice());
        }
        if datagram.cut_at.is_none() {
            self.admit(key, datagram, at, input, out);
        }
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
        let (lifecycle, held) = match (Lifecycle::recognise(payload), self.candidates.remove(&key)) {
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
        let session = (!self.is_mirror(first_sender, peer, &lifecycle)).then(|| self.ids.issue());
        let new = NewSession {
            carrier: lifecycle.carrier,
            endpoints: Some(PerSide([first_sender.into(), peer.into()])),
            input: start.clone(),
            follows_ice: self.ice_checks.remove(&key).is_some(),
        };
        let flow = Flow { session, first_sender, lifecycle, last_seen: self.now, ends: None };
        if let Some(session) = session {
            out.command(session, SessionCommand::Open(Box::new(new)));
            for earlier in &held {
                out.traffic(session, flow.side_of(earlier.sender), earlier.at, &earlier.payload);
            }
            out.traffic(session, flow.side_of(source), at, payload);
        }
        self.flows.insert(key, flow);
    }

    /// Counts a datagram as turned away if there is none.
    fn has_room(&self, report: &mut FileReport) -> bool {
        let has_room = LIVE_SESSIONS.check(self.flows.len() + self.candidates.len() + 1).is_ok();
        report.turned_away += u64::from(!has_room);
        has_room
    }

    /// A capture on a host that forwards a port, as to a container, holds each connection under two server addresses.
    fn is_mirror(&mut self, client: Endpoint, server: Endpoint, lifecycle: &Lifecycle) -> bool {
        let Some(handshake) = lifecycle.handshake.clone().filter(|_| self.handshakes.len() < LIVE_SESSIONS.most) else {
            return false;
        };
        self.handshakes.entry((client, handshake)).or_insert((server, self.now)).0 != server
    }
}
