//! A worker thread: follows its share of the sessions, and audits each when it ends.

use super::dispatch::{Parcel, SavedFight, SessionId, Traffic, Work};
use super::saved::{Saved, StoredFight, StoredSession};
use super::session::Session;
use super::spool::{Spool, Spooled};
use super::{Depth, Encryption, FightReport, FileReport, Files, Options, Report, RunError, SessionReport};
use crate::audit::{AttackRecord, FightAudit, SessionAudit, Survey, Tally, audit_fight};
use crate::bedrock::Buffers;
use crate::model::{FrameId, Timestamp};
use crate::replay::{Tracker, builtin_trackers};
use crate::runner::external::ExternalTracker;
use crate::timeline::Builtin;
use crate::timeline::file::{self, Provenance};
use crate::timeline::{Calibration, Fight, Fingerprint, SessionFacts};
use crossbeam_channel::{Receiver, Sender};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use strum::VariantArray;

/// Memory for finished fights, over all workers.
const SPOOL_ROOM: usize = 8 << 20;

pub enum Output {
    /// Of a file or a session.
    Report(Report),
    Fight(Box<FightReport>, Vec<Fingerprint>),
    SessionEnd {
        fights: u64,
    },
    Failed(RunError),
}

enum Stop {
    Failed(RunError),
    Unheard,
}

impl<E: Into<RunError>> From<E> for Stop {
    fn from(error: E) -> Stop {
        Stop::Failed(error.into())
    }
}

struct Live {
    session: Session,
    fights: Vec<Spooled>,
}

/// A session that is ready to be audited.
struct Ended {
    facts: SessionFacts,
    stored: Option<Calibration>,
    start: Timestamp,
    pseudonymous: Option<bool>,
    fights: Vec<(Spooled, Files)>,
}

pub fn tally(attacks: &[AttackRecord], options: &Options) -> Tally {
    let mut tally = Tally::new(options.settings.rules(), Builtin::VARIANTS.len() + options.trackers.len());
    attacks.iter().for_each(|attack| tally.add(attack));
    tally
}

pub struct Worker {
    options: Options,
    out: Sender<Output>,
    buffers: Buffers,
    spool: Spool,
    live: FxHashMap<SessionId, Box<Live>>,
    saved: FxHashMap<SessionId, Saved>,
    /// Started at the first fight.
    trackers: Vec<Box<dyn Tracker>>,
}

impl Worker {
    pub fn new(options: Options, out: Sender<Output>) -> Worker {
        let spool = Spool::new(SPOOL_ROOM / options.jobs);
        Worker {
            options,
            out,
            buffers: Buffers::default(),
            spool,
            live: FxHashMap::default(),
            saved: FxHashMap::default(),
            trackers: Vec::new(),
        }
    }

    pub fn run(mut self, parcels: &Receiver<Parcel>, returns: &Sender<Parcel>) {
        let outcome = parcels.iter().try_for_each(|mut parcel| {
            self.unpack(&mut parcel)?;
            returns.send(parcel.emptied()).ok();
            Ok(())
        });
        let outcome = outcome.and_then(|()| Ok(self.trackers.iter_mut().try_for_each(|tracker| tracker.finish())?));
        self.trackers.clear();
        if let Err(Stop::Failed(error)) = outcome {
            self.out.send(Output::Failed(error)).ok();
        }
    }

    fn send(&self, output: Output) -> Result<(), Stop> {
        self.out.send(output).map_err(|_| Stop::Unheard)
    }

    fn unpack(&mut self, parcel: &mut Parcel) -> Result<(), Stop> {
        let mut traffic = parcel.traffic.as_slice();
        for work in parcel.work.drain(..) {
            match work {
                Work::Traffic(count) => self.receive(traffic.split_off(..count).unwrap_or_default(), &parcel.bytes)?,
                Work::Open(id, opening) => {
                    let session = Session::new(*opening, self.options.protocol);
                    self.live.insert(id, Box::new(Live { session, fights: Vec::new() }));
                }
                Work::Cut { session, captured } => {
                    self.live.entry(session).and_modify(|live| live.session.cut_at = Some(captured));
                }
                Work::Idle(id, silence) => {
                    self.live.entry(id).and_modify(|live| live.session.idle(silence));
                }
                Work::SavedFight(id, saved) => self.load(id, *saved)?,
                Work::Close(id) => self.close(id)?,
                Work::NextFile(zero, name) => {
                    self.live.values_mut().for_each(|live| live.session.files.push((zero, Arc::clone(&name))))
                }
                // A block without a usable key is like no block.
                Work::Secrets(text) => drop(Arc::make_mut(&mut self.options.keyring).add(&text)),
            }
        }
        Ok(())
    }

    /// Takes each session's traffic in one go. Hundreds of sessions in turn would find none of their state in the cache.
    fn receive(&mut self, traffic: &[Traffic], bytes: &[u8]) -> Result<(), Stop> {
        let mut order: Vec<u64> =
            (0..).zip(traffic).map(|(index, piece)| u64::from(piece.session.0) << 32 | index).collect();
        order.sort_unstable();
        let (mut pieces, mut gathered) = (Vec::new(), Vec::new());
        for run in order.chunk_by(|a, b| a >> 32 == b >> 32) {
            let Some(live) = self.live.get_mut(&SessionId((run[0] >> 32) as u32)) else { continue };
            // Another core wrote these bytes. A tight loop fetches many at once, where the session would wait for each.
            gathered.clear();
            for piece in run.iter().map(|&key| &traffic[key as u32 as usize]) {
                let start = gathered.len();
                gathered.extend_from_slice(&bytes[piece.bytes.start as usize..piece.bytes.end as usize]);
                pieces.push((piece.side, piece.at, start..gathered.len()));
            }
            for (side, at, range) in pieces.drain(..) {
                live.session.receive(side, at, &gathered[range], &self.options.keyring, &mut self.buffers);
            }
            while let Some(fight) = live.session.timeline.take_fight() {
                if self.options.depth != Depth::Inspect {
                    live.fights.push(self.spool.store(fight).map_err(RunError::Spool)?);
                }
            }
        }
        Ok(())
    }

    fn load(&mut self, id: SessionId, SavedFight { name, provenance, text }: SavedFight) -> Result<(), Stop> {
        let saved = self.saved.entry(id).or_default();
        match file::read(&text) {
            Ok(fight) => {
                let stored = StoredFight {
                    files: Files([(FrameId(0), name)].into()),
                    opening: fight.fingerprints()[0],
                    attacks: fight.attacks.len() as u64,
                    end: fight.last_attack().at.time,
                    fight: self.spool.store(fight).map_err(RunError::Spool)?,
                };
                saved.add(provenance, stored);
            }
            Err(error) => saved.unreadable.push(FileReport { problem: Some(error.into()), ..FileReport::new(&name) }),
        }
        Ok(())
    }

    fn close(&mut self, id: SessionId) -> Result<(), Stop> {
        let mut fights = 0;
        if let Some(live) = self.live.remove(&id) {
            if let Some(ended) = self.end_live(id, *live)? {
                self.audit(ended, &mut fights)?;
            }
        } else if let Some(mut saved) = self.saved.remove(&id) {
            saved.unreadable.drain(..).try_for_each(|report| self.send(Output::Report(Report::File(report))))?;
            let (sessions, repeats) = saved.regroup();
            self.discard(repeats)?;
            for session in sessions {
                if let Some(ended) = self.end_saved(session)? {
                    self.audit(ended, &mut fights)?;
                }
            }
        }
        self.send(Output::SessionEnd { fights })
    }

    fn end_live(&mut self, id: SessionId, Live { mut session, mut fights }: Live) -> Result<Option<Ended>, Stop> {
        let (report, facts) = session.finish(id.0, &self.options.keyring, &mut self.buffers);
        let (files, start) = (report.files.clone(), report.start);
        self.send(Output::Report(Report::Session(Box::new(report))))?;
        let Some(facts) = facts else { return self.discard(fights).map(|()| None) };
        fights.extend(std::iter::from_fn(|| session.timeline.take_fight()).map(|fight| self.spool.keep(fight)));
        let fights = fights.into_iter().map(|fight| (fight, files.clone())).collect();
        Ok(Some(Ended { facts, stored: None, start, pseudonymous: None, fights }))
    }

    fn end_saved(&mut self, saved: StoredSession) -> Result<Option<Ended>, Stop> {
        let Some(StoredFight { files, .. }) = saved.fights.values().next() else { return Ok(None) };
        let attacks = saved.attacks();
        let Provenance { facts, calibration, session_start: start, pseudonymous } = saved.provenance;
        let report = SessionReport {
            number: facts.number,
            files: files.clone(),
            carrier: facts.carrier,
            from_fight_files: true,
            endpoints: None,
            protocol: Some(facts.protocol),
            player: Some(facts.attacker.clone()).filter(|name| !name.is_empty()),
            start,
            duration: saved.fights.values().map(|fight| fight.end).fold(start, Timestamp::max) - start,
            loss: None,
            round_trip: Some(facts.client_leg + facts.server_leg).filter(|round_trip| round_trip.0 > 0),
            encryption: Encryption::None,
            attacks,
            refusal: None,
            damage: Vec::new(),
            cut_at: None,
        };
        self.send(Output::Report(Report::Session(Box::new(report))))?;
        Ok(Some(Ended {
            facts,
            stored: Some(calibration),
            start,
            pseudonymous: Some(pseudonymous),
            fights: saved.fights.into_values().map(|stored| (stored.fight, stored.files)).collect(),
        }))
    }

    fn discard(&mut self, fights: impl IntoIterator<Item = Spooled>) -> Result<(), Stop> {
        fights
            .into_iter()
            .try_for_each(|fight| self.spool.take(fight).map(drop))
            .map_err(|error| RunError::Spool(error).into())
    }

    /// Its fights take the numbers after `numbered`, whether or not they are selected.
    fn audit(&mut self, mut ended: Ended, numbered: &mut u64) -> Result<(), Stop> {
        let first_number = *numbered + 1;
        *numbered += ended.fights.len() as u64;
        if ended.fights.is_empty()
            || self.options.depth == Depth::Inspect
            || !self.options.selection.wants_session(&ended.facts)
        {
            return self.discard(ended.fights.into_iter().map(|(fight, _)| fight));
        }
        let mut fights = std::mem::take(&mut ended.fights);
        fights.sort_by_key(|(fight, _)| fight.first_attack);
        let mut survey = Survey::new(ended.facts.clone(), ended.stored, &self.options.settings);
        for (fight, _) in &fights {
            survey.add(&*self.spool.read(fight).map_err(RunError::Spool)?);
        }
        let session = Arc::new(survey.finish());
        for (number, (fight, files)) in (first_number..).zip(fights) {
            let fight = self.spool.take(fight).map_err(RunError::Spool)?;
            if self.options.selection.wants_fight(&fight) {
                let fingerprints = fight.fingerprints();
                let report = self.report(number, fight, files, &session, &ended)?;
                self.send(Output::Fight(Box::new(report), fingerprints))?;
            }
        }
        Ok(())
    }

    fn report(
        &mut self,
        number: u64,
        fight: Fight,
        files: Files,
        session: &Arc<SessionAudit>,
        ended: &Ended,
    ) -> Result<FightReport, Stop> {
        if self.trackers.is_empty() {
            self.trackers = builtin_trackers(&self.options.settings);
            for spec in &self.options.trackers {
                self.trackers.push(Box::new(ExternalTracker::start(spec)?));
            }
        }
        let FightAudit { attacks, arrivals } =
            audit_fight(&fight, session, &self.options.settings, &mut self.trackers)?;
        let tally = tally(&attacks, &self.options);
        let attacker = &session.facts.attacker;
        Ok(FightReport {
            number,
            session: Arc::clone(session),
            session_start: ended.start,
            files,
            pseudonymous: ended.pseudonymous,
            attacker: if fight.guest == 0 { attacker.clone() } else { format!("{attacker} (guest {})", fight.guest) },
            target: fight.target.clone(),
            target_id: fight.target_id,
            attacks,
            tally,
            trace: (self.options.depth == Depth::Trace).then_some((fight, arrivals)),
        })
    }
}
