//! What a session has received so far, kept so that it can be read again when its key comes late.

use super::Options;
use super::command::NewSession;
use super::session::Session;
use crate::bedrock::Buffers;
use crate::model::{DamageKind, Moment, Side};

/// The most bytes that one session keeps, and that all sessions of a shard keep together.
pub(super) const SESSION_ROOM: usize = 8 << 20;
pub(super) const SHARD_ROOM: usize = 64 << 20;

enum Entry {
    Traffic(Side, Moment, Box<[u8]>),
    ClockFault(DamageKind, Moment),
}

pub(super) struct Journal {
    start: NewSession,
    entries: Vec<Entry>,
    /// Bytes of memory.
    pub size: usize,
}

impl Journal {
    pub(super) fn new(start: NewSession) -> Journal {
        Journal { start, entries: Vec::new(), size: 0 }
    }

    /// Returns by how much it grew.
    pub(super) fn traffic(&mut self, side: Side, at: Moment, bytes: &[u8]) -> usize {
        let size = bytes.len() + size_of::<Entry>();
        self.entries.push(Entry::Traffic(side, at, bytes.into()));
        self.size += size;
        size
    }

    pub(super) fn clock_fault(&mut self, kind: DamageKind, at: Moment) {
        self.entries.push(Entry::ClockFault(kind, at));
    }

    /// Makes the session what it would be if it had had today's keys from its start.
    pub(super) fn replay(&self, session: &mut Session, options: &Options, buffers: &mut Buffers) {
        let earlier = std::mem::replace(session, Session::new(self.start.clone(), options));
        (session.files, session.cut_at) = (earlier.files, earlier.cut_at);
        for entry in &self.entries {
            match entry {
                Entry::Traffic(side, at, bytes) => session.receive(*side, *at, bytes, &options.keyring, buffers),
                Entry::ClockFault(kind, at) => session.clock_fault(*kind, *at),
            }
        }
    }
}
