//! Sorts datagrams into sessions, and ends each by its disconnect or its silence.

use super::FileReport;
use super::dispatch::{Dispatcher, Opening, SessionId, Stopped, Work};
use super::flow::{Greeting, Sign, Watch};
use super::probation::{Finding, Probation};
use crate::capture::{Datagram, Endpoint};
use crate::model::limits::LIVE_SESSIONS;
use crate::model::{Carrier, FrameId, Moment, Side, Span, Timestamp};
use crate::transport::nethernet::webrtc::is_stun;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Both transports send keep-alives every few seconds, and RakNet peers give up after ten without one.
pub const SILENCE: Span = Span::seconds(12);
/// What was in flight at a disconnect still belongs to the session.
const GRACE: Span = Span::seconds(1);
/// Interfaces may be merged a little out of order. A longer step back is another recording appended to this one.
const LONGEST_STEP_BACK: Span = Span::seconds(5);
const SWEEP_EVERY: Span = Span::seconds(1);

/// The two ends of a flow, the lower first.
type Pair = [Endpoint; 2];

struct Flow {
    /// `None` for a flow whose datagrams are to be ignored: it has ended, or mirrors another.
    session: Option<SessionId>,
    first_sender: Endpoint,
    watch: Watch,
    last_seen: Timestamp,
    ends: Option<Timestamp>,
}

impl Flow {
    #[inline]
    fn side_of(&self, sender: Endpoint) -> Side {
        if sender == self.first_sender { Side::First } else { Side::Second }
    }
}

#[derive(Default)]
pub struct Router {
    flows: FxHashMap<Pair, Flow>,
    candidates: FxHashMap<Pair, (Watch, Probation)>,
    /// When ICE last checked each pair that has no flow.
    ice_checks: FxHashMap<Pair, Timestamp>,
    /// Who greeted whom lately.
    greetings: FxHashMap<(Endpoint, Greeting), (Endpoint, Timestamp)>,
    pub now: Timestamp,
    swept: Timestamp,
}

impl Router {
    /// Moves the clock to a frame's time.
    #[inline]
    pub fn advance(&mut self, time: Timestamp, out: &mut Dispatcher) -> Result<(), Stopped> {
        if self.now - time > LONGEST_STEP_BACK {
            self.close_all(out)?;
        }
        self.now = self.now.max(time);
        if self.now - self.swept >= SWEEP_EVERY { self.sweep(out) } else { Ok(()) }
    }

    fn sweep(&mut self, out: &mut Dispatcher) -> Result<(), Stopped> {
        let (now, mut ended) = (self.now, Vec::new());
        self.swept = now;
        self.greetings.retain(|_, (_, time)| now - *time <= GRACE);
        self.candidates.retain(|_, (_, probation)| now - probation.since <= SILENCE);
        self.ice_checks.retain(|_, time| now - *time <= SILENCE);
        self.flows.retain(|_, flow| {
            let silent = now - flow.last_seen > SILENCE;
            ended.extend(flow.session.take_if(|_| silent || flow.ends.is_some_and(|end| end < now)));
            !silent
        });
        for flow in self.flows.values().filter(|flow| now - flow.last_seen >= SWEEP_EVERY) {
            flow.session.map_or(Ok(()), |session| out.send(session, Work::Idle(session, now - flow.last_seen)))?;
        }
        ended.sort_unstable();
        out.close(&ended)
    }

    /// The lower endpoint comes first.
    pub fn knows(&self, flow: &[Endpoint; 2]) -> bool {
        self.flows.contains_key(flow)
    }

    pub fn close_all(&mut self, out: &mut Dispatcher) -> Result<(), Stopped> {
        let mut open: Vec<SessionId> =
            std::mem::take(self).flows.into_values().filter_map(|flow| flow.session).collect();
        open.sort_unstable();
        out.close(&open)
    }

    #[inline]
    pub fn route(
        &mut self,
        datagram: &Datagram<'_>,
        at: Moment,
        file: (FrameId, &mut FileReport),
        out: &mut Dispatcher,
    ) -> Result<(), Stopped> {
        let (source, destination) = (datagram.source, datagram.destination);
        let key = if source <= destination { [source, destination] } else { [destination, source] };
        if let Some(flow) = self.flows.get_mut(&key) {
            let sign = if datagram.cut_at.is_none() { flow.watch.observe(datagram.payload) } else { None };
            if !matches!(sign, Some(Sign::Restart)) {
                flow.last_seen = self.now;
                flow.ends = flow.ends.or(sign.map(|_| self.now + GRACE));
                let side = flow.side_of(source);
                return match (flow.session, datagram.cut_at) {
                    (None, _) => Ok(()),
                    (Some(session), None) => out.send_bytes(session, side, at, datagram.payload),
                    (Some(session), Some(captured)) => out.send(session, Work::Cut { session, captured }),
                };
            }
            out.close(self.flows.remove(&key).and_then(|flow| flow.session).as_slice())?;
        }
        if datagram.cut_at.is_some() { Ok(()) } else { self.admit(key, datagram, at, file, out) }
    }

    /// Takes a datagram that belongs to no flow, and starts one if there is reason enough to think it the game's.
    fn admit(
        &mut self,
        key: Pair,
        datagram: &Datagram<'_>,
        at: Moment,
        (frame_zero, report): (FrameId, &mut FileReport),
        out: &mut Dispatcher,
    ) -> Result<(), Stopped> {
        let (source, payload) = (datagram.source, datagram.payload);
        if is_stun(payload) {
            if self.ice_checks.len() < LIVE_SESSIONS.most {
                self.ice_checks.insert(key, self.now);
            }
            return Ok(());
        }
        let (watch, held) = match (Watch::recognise(payload), self.candidates.remove(&key)) {
            (Some(watch), None) if watch.joined_late && watch.carrier == Carrier::Raknet => {
                if self.has_room(report) {
                    self.candidates.insert(key, (watch, Probation::new(source, at, payload)));
                }
                return Ok(());
            }
            (Some(watch), None) if watch.joined_late && !self.ice_checks.contains_key(&key) => {
                report.stray_dtls = true;
                return Ok(());
            }
            (Some(watch), None) => (watch, Vec::new()),
            (newcomer, Some((watch, mut probation))) => {
                match (probation.examine(source, at, payload), newcomer.filter(|watch| !watch.joined_late)) {
                    (Finding::RakNet, _) => (watch, probation.held),
                    (_, Some(newcomer)) => (newcomer, Vec::new()),
                    (Finding::Undecided, None) => {
                        self.candidates.insert(key, (watch, probation));
                        return Ok(());
                    }
                    (Finding::OtherTraffic, None) => return Ok(()),
                }
            }
            (None, None) => return Ok(()),
        };
        if !self.has_room(report) {
            return Ok(());
        }
        let first_sender = held.first().map_or(source, |first| first.sender);
        let peer = if first_sender == source { datagram.destination } else { source };
        let session = (!self.is_mirror(first_sender, peer, &watch)).then(|| out.new_session());
        let opening = Opening {
            carrier: watch.carrier,
            endpoints: Some([first_sender.into(), peer.into()]),
            file: (frame_zero, Arc::clone(&report.name)),
            follows_ice: self.ice_checks.remove(&key).is_some(),
        };
        let flow = Flow { session, first_sender, watch, last_seen: self.now, ends: None };
        if let Some(session) = session {
            out.send(session, Work::Open(session, Box::new(opening)))?;
            for earlier in &held {
                out.send_bytes(session, flow.side_of(earlier.sender), earlier.at, &earlier.payload)?;
            }
            out.send_bytes(session, flow.side_of(source), at, payload)?;
        }
        self.flows.insert(key, flow);
        Ok(())
    }

    /// Counts a datagram as turned away if there is none.
    fn has_room(&self, report: &mut FileReport) -> bool {
        let has_room = LIVE_SESSIONS.check(self.flows.len() + self.candidates.len() + 1).is_ok();
        report.turned_away += u64::from(!has_room);
        has_room
    }

    /// A capture on a host that forwards a port, as to a container, holds each connection under two server addresses.
    fn is_mirror(&mut self, client: Endpoint, server: Endpoint, watch: &Watch) -> bool {
        let Some(greeting) = watch.greeting.clone().filter(|_| self.greetings.len() < LIVE_SESSIONS.most) else {
            return false;
        };
        self.greetings.entry((client, greeting)).or_insert((server, self.now)).0 != server
    }
}
