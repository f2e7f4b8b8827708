//! Carries work from the reader to the workers, in parcels large enough to make the hand-over cheap.

use super::{FileReport, InputName};
use crate::model::{Carrier, FrameId, Moment, Side};
use crate::timeline::file::Provenance;
use crossbeam_channel::Sender;
use std::net::SocketAddr;
use std::sync::Arc;

const PARCEL_SIZE: usize = 128 << 10;

/// Names a session between the reader and its worker. Unlike a session's number, it is never read from a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SessionId(pub u32);

pub struct Opening {
    pub carrier: Carrier,
    pub endpoints: Option<[SocketAddr; 2]>,
    pub file: (FrameId, Arc<InputName>),
}

pub struct SavedFight {
    pub name: Arc<InputName>,
    pub provenance: Provenance,
    pub text: String,
}

pub enum Work {
    Open(SessionId, Box<Opening>),
    /// A datagram or a logged packet, which is the parcel's next `length` bytes.
    Bytes {
        session: SessionId,
        side: Side,
        at: Moment,
        length: u32,
    },
    /// A logged packet that cannot be decompressed.
    Corrupt {
        session: SessionId,
        side: Side,
        at: Moment,
    },
    Cut {
        session: SessionId,
        captured: usize,
    },
    SavedFight(SessionId, Box<SavedFight>),
    Close(SessionId),
    /// The sessions that are open go on in this file.
    NextFile(FrameId, Arc<InputName>),
    Secrets(Arc<str>),
}

#[derive(Default)]
pub struct Parcel {
    pub work: Vec<Work>,
    pub bytes: Vec<u8>,
    weight: usize,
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
    tickets: Sender<Ticket>,
    sessions: u32,
}

impl Dispatcher {
    pub fn new(workers: Vec<Sender<Parcel>>, tickets: Sender<Ticket>) -> Dispatcher {
        Dispatcher {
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
        if parcel.bytes.capacity() == 0 {
            parcel.bytes.reserve(PARCEL_SIZE + 2048);
        }
        parcel.bytes.extend_from_slice(bytes);
        self.push(worker, Work::Bytes { session, side, at, length: bytes.len() as u32 }, bytes.len())
    }

    pub fn send(&mut self, session: SessionId, work: Work) -> Result<(), Stopped> {
        let weight = if let Work::SavedFight(_, saved) = &work { saved.text.len() } else { 0 };
        self.push(self.worker_of(session), work, weight)
    }

    pub fn broadcast(&mut self, work: impl Fn() -> Work) -> Result<(), Stopped> {
        (0..self.lanes.len()).try_for_each(|worker| self.push(worker, work(), 0))
    }

    #[inline]
    fn push(&mut self, worker: usize, work: Work, weight: usize) -> Result<(), Stopped> {
        let parcel = &mut self.lanes[worker].0;
        parcel.work.push(work);
        parcel.weight += weight + size_of::<Work>();
        if parcel.weight >= PARCEL_SIZE { self.flush(worker) } else { Ok(()) }
    }

    fn flush(&mut self, worker: usize) -> Result<(), Stopped> {
        let (parcel, sender) = &mut self.lanes[worker];
        let next = Parcel { work: Vec::with_capacity(parcel.work.len()), ..Parcel::default() };
        if parcel.work.is_empty() { Ok(()) } else { sender.send(std::mem::replace(parcel, next)).map_err(|_| Stopped) }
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
