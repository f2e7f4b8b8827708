//! The second stage: follows a share of the sessions, and has each audited when it ends.

use super::auditor::{Auditor, EndedSession, ExtraTrackers};
use super::command::{Broadcast, SessionCommand, SessionId};
use super::journal::{Journal, SESSION_ROOM, SHARD_ROOM};
use super::saved::FightFiles;
use super::session::Session;
use super::store::{FightStore, Stored};
use super::{Depth, FightReport, FileReport, Options, SessionReport};
use crate::bedrock::Buffers;
use crate::keys::KeyError;
use crate::model::{Moment, Side};
use crate::replay::TrackerError;
use crate::timeline::Fingerprint;
use rustc_hash::FxHashMap;
use std::io;
use std::sync::Arc;

/// What closing a session gives. The `Collator` makes events of it.
pub(crate) enum ShardOutput {
    /// A fight file that could not be parsed.
    File(FileReport),
    Session(Box<SessionReport>),
    Flags(Box<super::FlagReport>),
    /// Numbered from 1 within the closed session.
    Fight(Box<FightReport>, Vec<Fingerprint>),
    /// Comes last, with the count of fight numbers that the session takes up.
    Closed {
        fights: u64,
    },
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ShardError {
    #[error(transparent)]
    Store(#[from] io::Error),
    #[error(transparent)]
    Tracker(#[from] TrackerError),
    #[error("nobody takes the output")]
    Disconnected,
}

/// Takes each output as it is made, so that a long session's reports need not all be in memory.
pub(crate) type Emit<'a> = &'a mut dyn FnMut(ShardOutput) -> Result<(), ShardError>;

struct LiveSession<H> {
    session: Session,
    finished_fights: Vec<Stored<H>>,
    watches: Vec<H>,
    /// While its key may still come.
    journal: Option<Journal>,
}

impl<H> LiveSession<H> {
    /// Returns the bytes that this frees.
    fn drop_journal(&mut self) -> usize {
        self.journal.take().map_or(0, |journal| journal.size)
    }
}

pub(crate) struct Shard<S: FightStore, T> {
    options: Options,
    buffers: Buffers,
    store: S,
    auditor: Auditor<T>,
    live: FxHashMap<SessionId, Box<LiveSession<S::Handle>>>,
    saved: FxHashMap<SessionId, FightFiles<S::Handle>>,
    /// The bytes in all journals.
    journaled: usize,
}

impl<S: FightStore, T: ExtraTrackers> Shard<S, T> {
    pub(crate) fn new(options: Options, store: S, trackers: T) -> Shard<S, T> {
        Shard {
            options,
            buffers: Buffers::default(),
            store,
            auditor: Auditor::new(trackers),
            live: FxHashMap::default(),
            saved: FxHashMap::default(),
            journaled: 0,
        }
    }

    pub(crate) fn add_keys(&mut self, text: &str) -> Result<(), KeyError> {
        Arc::make_mut(&mut self.options.keyring).add(text)?;
        for live in self.live.values_mut() {
            if let Some(journal) = &live.journal {
                journal.replay(&mut live.session, &self.options, &mut self.buffers);
                if live.session.needs_no_key() {
                    self.journaled -= live.drop_journal();
                }
            }
        }
        Ok(())
    }

    /// Takes any number of one session's datagrams or logged packets.
    #[inline]
    pub(crate) fn handle_traffic<'a>(
        &mut self,
        id: SessionId,
        traffic: impl IntoIterator<Item = (Side, Moment, &'a [u8])>,
    ) -> Result<(), ShardError> {
        let Some(live) = self.live.get_mut(&id) else { return Ok(()) };
        for (side, at, bytes) in traffic {
            live.session.receive(side, at, bytes, &self.options.keyring, &mut self.buffers);
            if let Some(journal) = &mut live.journal {
                self.journaled += journal.traffic(side, at, bytes);
                if live.session.needs_no_key() || journal.size > SESSION_ROOM || self.journaled > SHARD_ROOM {
                    self.journaled -= live.drop_journal();
                }
            }
        }
        while let Some(fight) = live.session.timeline.take_fight() {
            if self.options.depth != Depth::Inspect {
                let first_attack = fight.first_attack().number;
                live.finished_fights.push(Stored { first_attack, handle: self.store.put(fight)? });
            }
        }
        while let Some(watch) = live.session.timeline.take_watch() {
            live.watches.push(self.store.put(watch)?);
        }
        Ok(())
    }

    pub(crate) fn handle_command(&mut self, id: SessionId, command: SessionCommand) -> Result<(), ShardError> {
        match command {
            SessionCommand::Open(new) => {
                let journal = self.options.awaits_keys.then(|| Journal::new((*new).clone()));
                let session = Session::new(*new, &self.options);
                self.live.insert(
                    id,
                    Box::new(LiveSession { session, finished_fights: Vec::new(), watches: Vec::new(), journal }),
                );
            }
            SessionCommand::Truncated(captured) => self.update(id, |session| session.cut_at = Some(captured)),
            SessionCommand::Idle(silence) => self.update(id, |session| session.idle(silence)),
            SessionCommand::ClockFault(kind, at) => {
                self.update(id, |session| session.clock_fault(kind, at));
                if let Some(journal) = self.live.get_mut(&id).and_then(|live| live.journal.as_mut()) {
                    journal.clock_fault(kind, at);
                }
            }
            SessionCommand::Discard => {
                if let Some(live) = self.remove(id) {
                    self.store
                        .discard(live.finished_fights.into_iter().map(|fight| fight.handle).chain(live.watches))?;
                }
            }
            SessionCommand::FightFile(file) => {
                self.saved.entry(id).or_insert_with(FightFiles::new).load(*file, &mut self.store)?;
            }
            #[cfg(feature = "fuzzing")]
            SessionCommand::SkipDtls => self.update(id, Session::skip_dtls),
        }
        Ok(())
    }

    fn remove(&mut self, id: SessionId) -> Option<Box<LiveSession<S::Handle>>> {
        let mut live = self.live.remove(&id)?;
        self.journaled -= live.drop_journal();
        Some(live)
    }

    fn update(&mut self, id: SessionId, change: impl FnOnce(&mut Session)) {
        if let Some(live) = self.live.get_mut(&id) {
            change(&mut live.session);
        }
    }

    pub(crate) fn handle_broadcast(&mut self, broadcast: Broadcast) {
        match broadcast {
            Broadcast::NextInput(input) => {
                self.live.values_mut().for_each(|live| live.session.files.push(input.clone()))
            }
            // A block without a usable key is like no block.
            Broadcast::Secrets(text) => _ = self.add_keys(&text),
        }
    }

    pub(crate) fn close(&mut self, id: SessionId, emit: Emit<'_>) -> Result<(), ShardError> {
        let fights = if let Some(live) = self.remove(id) {
            self.close_live(id, *live, emit)?
        } else if let Some(files) = self.saved.remove(&id) {
            self.close_saved(files, emit)?
        } else {
            0
        };
        emit(ShardOutput::Closed { fights })
    }

    /// Returns how many fights it numbered.
    fn close_live(&mut self, id: SessionId, live: LiveSession<S::Handle>, emit: Emit<'_>) -> Result<u64, ShardError> {
        let LiveSession { mut session, finished_fights: mut fights, mut watches, .. } = live;
        let (report, facts) = session.finish(id.0, &self.options.keyring, &mut self.buffers);
        let (files, start) = (report.files.clone(), report.start);
        emit(ShardOutput::Session(Box::new(report)))?;
        let Some(facts) = facts else {
            self.store.discard(fights.into_iter().map(|fight| fight.handle).chain(watches))?;
            return Ok(0);
        };
        while let Some(fight) = session.timeline.take_fight() {
            fights.push(Stored { first_attack: fight.first_attack().number, handle: self.store.put_briefly(fight) });
        }
        watches.extend(std::iter::from_fn(|| session.timeline.take_watch()).map(|watch| self.store.put_briefly(watch)));
        // Its buffers and its actors are not needed for the audit.
        drop(session);
        let count = fights.len() as u64;
        let fights = fights.into_iter().map(|fight| (fight, files.clone())).collect();
        let ended = EndedSession { facts, calibration: None, start, pseudonymous: None, files, fights, watches };
        self.auditor.audit(ended, 1, &self.options, &mut self.store, emit)?;
        Ok(count)
    }

    /// Returns how many fights it numbered. Files with one session identity may turn out to hold several sessions.
    fn close_saved(&mut self, mut files: FightFiles<S::Handle>, emit: Emit<'_>) -> Result<u64, ShardError> {
        files.unreadable.drain(..).try_for_each(|report| emit(ShardOutput::File(report)))?;
        let (sessions, repeats) = files.regroup();
        self.store.discard(repeats)?;
        let mut count = 0;
        for (report, ended) in sessions.into_iter().filter_map(|session| session.end()) {
            emit(ShardOutput::Session(Box::new(report)))?;
            let first_number = count + 1;
            count += ended.fights.len() as u64;
            self.auditor.audit(ended, first_number, &self.options, &mut self.store, emit)?;
        }
        Ok(count)
    }

    /// Follows the last session.
    pub(crate) fn finish(self) -> Result<(), ShardError> {
        Ok(self.auditor.finish()?)
    }
}
