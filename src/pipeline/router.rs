//! Sorts datagrams into sessions, and ends each by its disconnect or its silence.

use super::FileReport;
use super::dispatch::{Dispatcher, Opening, SessionId, Stopped, Work};
use super::flow::{Greeting, Sign, Watch};
use crate::capture::{Datagram, Endpoint};
use crate::model::limits::LIVE_SESSIONS;
use crate::model::{FrameId, Moment, Side, Span, Timestamp};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Both transports send keep-alives every few seconds, and RakNet peers give up after ten without one.
pub const SILENCE: Span = Span::seconds(12);
/// What was in flight at a disconnect still belongs to the session.
const GRACE: Span = Span::seconds(1);
/// Interfaces may be merged a little out of order. A longer step back is another recording appended to this one.
const LONGEST_STEP_BACK: Span = Span::seconds(5);
const SWEEP_EVERY: Span = Span::seconds(1);

struct Flow {
    /// `None` for a flow whose datagrams are to be ignored: it has ended, or mirrors another.
    session: Option<SessionId>,
    first_sender: Endpoint,
    watch: Watch,
    last_seen: Timestamp,
    ends: Option<Timestamp>,
}

#[derive(Default)]
pub struct Router {
    flows: FxHashMap<[Endpoint; 2], Flow>,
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
                let side = if source == flow.first_sender { Side::First } else { Side::Second };
                return match (flow.session, datagram.cut_at) {
                    (None, _) => Ok(()),
                    (Some(session), None) => out.send_bytes(session, side, at, datagram.payload),
                    (Some(session), Some(captured)) => out.send(session, Work::Cut { session, captured }),
                };
            }
            out.close(self.flows.remove(&key).and_then(|flow| flow.session).as_slice())?;
        }
        let Some(watch) = Watch::recognise(datagram.payload).filter(|_| datagram.cut_at.is_none()) else {
            return Ok(());
        };
        let (frame_zero, report) = file;
        if LIVE_SESSIONS.check(self.flows.len() + 1).is_err() {
            report.turned_away += 1;
            return Ok(());
        }
        let session = (!self.is_mirror(source, destination, &watch)).then(|| out.new_session());
        let carrier = watch.carrier;
        self.flows.insert(key, Flow { session, first_sender: source, watch, last_seen: self.now, ends: None });
        let Some(session) = session else { return Ok(()) };
        let endpoints = Some([source.into(), destination.into()]);
        let opening = Opening { carrier, endpoints, file: (frame_zero, Arc::clone(&report.name)) };
        out.send(session, Work::Open(session, Box::new(opening)))?;
        out.send_bytes(session, Side::First, at, datagram.payload)
    }

    /// A capture on a host that forwards a port, as to a container, holds each connection under two server addresses.
    fn is_mirror(&mut self, client: Endpoint, server: Endpoint, watch: &Watch) -> bool {
        let Some(greeting) = watch.greeting.clone().filter(|_| self.greetings.len() < LIVE_SESSIONS.most) else {
            return false;
        };
        self.greetings.entry((client, greeting)).or_insert((server, self.now)).0 != server
    }
}
