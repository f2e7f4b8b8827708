//! Carries work from the reader to the workers, in parcels large enough to make the hand-over cheap.

use super::{FileReport, InputName};
use crate::model::{Carrier, FrameId, Moment, Side, Span};
use crate::timeline::file::Provenance;
use crossbeam_channel::{Receiver, Sender};
use std::net::SocketAddr;
use std::ops::Range;
use std::sync::Arc;

/// Shared among the workers. A large parcel holds many datagrams of each session, which its worker then takes together.
const PARCELS_SIZE: usize = 4 << 20;
const SMALLEST_PARCEL: usize = 256 << 10;

/// Names a session between the reader and its worker. Unlike a session's number, it is never read from a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SessionId(pub u32);

pub struct Opening {
    pub carrier: Carrier,
    pub endpoints: Option<[SocketAddr; 2]>,
    pub file: (FrameId, Arc<InputName>),
    /// ICE has checked this pair of addresses.
    pub follows_ice: bool,
}

pub struct SavedFight {
    pub name: Arc<InputName>,
    pub provenance: Provenance,
    pub text: String,
}

pub enum Work {
    Open(SessionId, Box<Opening>),
    /// The parcel's next so many pieces of traffic, which no other work comes between.
    Traffic(usize),
    Cut {
        session: SessionId,
        captured: usize,
    },
    /// The session has been silent for this long.
    Idle(SessionId, Span),
    SavedFight(SessionId, Box<SavedFight>),
    Close(SessionId),
    /// The sessions that are open go on in this file.
    NextFile(FrameId, Arc<InputName>),
    Secrets(Arc<str>),
}

/// A datagram or a logged packet.
pub struct Traffic {
    pub session: SessionId,
    pub side: Side,
    pub at: Moment,
    /// Its place in the parcel's bytes. Empty for a logged packet that cannot be decompressed.
    pub bytes: Range<u32>,
}

#[derive(Default)]
pub struct Parcel {
    pub work: Vec<Work>,
    pub traffic: Vec<Traffic>,
    pub bytes: Vec<u8>,
    weight: usize,
}

impl Parcel {
    #[must_use]
    pub fn emptied(mut self) -> Parcel {
        self.work.clear();
        self.traffic.clear();
        self.bytes.clear();
        Parcel { weight: 0, ..self }
    }
}

/// Tells the caller where its next reports come from.
pub enum Ticket {
    File(FileReport),
    Session { worker: usize },
}

/// The caller has stopped listening.
pub struct Stopped;

pub struct Dispatcher {
    lanes: Vec<(Parcel, Sender<Parcel>)>,
    parcel_size: usize,
    /// Parcels come back, so that their memory is not mapped anew each time.
    emptied: Receiver<Parcel>,
    tickets: Sender<Ticket>,
    sessions: u32,
}

impl Dispatcher {
    pub fn new(workers: Vec<Sender<Parcel>>, emptied: Receiver<Parcel>, tickets: Sender<Ticket>) -> Dispatcher {
        Dispatcher {
            parcel_size: (PARCELS_SIZE / workers.len()).max(SMALLEST_PARCEL),
            emptied,
            lanes: workers.into_iter().map(|worker| (Parcel::default(), worker)).collect(),
            tickets,
            sessions: 0,
        }
    }

    pub fn new_session(&mut self) -> SessionId {
        self.sessions = self.sessions.wrapping_add(1);
        SessionId(self.sessions)
    }

    #[inline]
    fn worker_of(&self, session: SessionId) -> usize {
        (session.0 % self.lanes.len() as u32) as usize
    }

    #[inline]
    pub fn send_bytes(&mut self, session: SessionId, side: Side, at: Moment, bytes: &[u8]) -> Result<(), Stopped> {
        let worker = self.worker_of(session);
        let parcel = &mut self.lanes[worker].0;
        let start = parcel.bytes.len() as u32;
        parcel.bytes.extend_from_slice(bytes);
        parcel.traffic.push(Traffic { session, side, at, bytes: start..parcel.bytes.len() as u32 });
        match parcel.work.last_mut() {
            Some(Work::Traffic(count)) => *count += 1,
            _ => parcel.work.push(Work::Traffic(1)),
        }
        self.weigh(worker, bytes.len() + size_of::<Traffic>())
    }

    pub fn send(&mut self, session: SessionId, work: Work) -> Result<(), Stopped> {
        self.push(self.worker_of(session), work)
    }

    pub fn broadcast(&mut self, work: impl Fn() -> Work) -> Result<(), Stopped> {
        (0..self.lanes.len()).try_for_each(|worker| self.push(worker, work()))
    }

    fn push(&mut self, worker: usize, work: Work) -> Result<(), Stopped> {
        let load = match &work {
            Work::SavedFight(_, saved) => saved.text.len(),
            Work::Secrets(text) => text.len(),
            _ => 0,
        };
        self.lanes[worker].0.work.push(work);
        self.weigh(worker, load + size_of::<Work>())
    }

    #[inline]
    fn weigh(&mut self, worker: usize, added: usize) -> Result<(), Stopped> {
        let parcel = &mut self.lanes[worker].0;
        parcel.weight += added;
        if parcel.weight >= self.parcel_size { self.flush(worker) } else { Ok(()) }
    }

    fn flush(&mut self, worker: usize) -> Result<(), Stopped> {
        let (parcel, sender) = &mut self.lanes[worker];
        if parcel.work.is_empty() {
            return Ok(());
        }
        sender.send(std::mem::replace(parcel, self.emptied.try_recv().unwrap_or_default())).map_err(|_| Stopped)
    }

    /// Tickets go out only once the work has, or the caller could wait for a worker that waits for the reader.
    pub fn close(&mut self, sessions: &[SessionId]) -> Result<(), Stopped> {
        if sessions.is_empty() {
            return Ok(());
        }
        for &session in sessions {
            let worker = self.worker_of(session);
            self.lanes[worker].0.work.push(Work::Close(session));
        }
        (0..self.lanes.len()).try_for_each(|worker| self.flush(worker))?;
        sessions.iter().try_for_each(|&session| self.ticket(Ticket::Session { worker: self.worker_of(session) }))
    }

    pub fn ticket(&self, ticket: Ticket) -> Result<(), Stopped> {
        self.tickets.send(ticket).map_err(|_| Stopped)
    }
}
