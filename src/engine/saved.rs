//! Puts sessions together again from their fight files, which may repeat each other and come from several extracts.

use super::auditor::EndedSession;
use super::command::{FightFileText, InputStart};
use super::store::{FightStore, Stored};
use super::{Encryption, FileReport, Files, SessionReport};
use crate::model::{FrameId, Timestamp};
use crate::timeline::Fingerprint;
use crate::timeline::file::{self, Provenance};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io;

struct SavedFight<H> {
    fight: Stored<H>,
    files: Files,
    /// Of its first attack.
    opening: Fingerprint,
    attacks: u64,
    end: Timestamp,
}

pub(crate) struct SavedSession<H> {
    provenance: Provenance,
    /// By the number of their first attack.
    fights: BTreeMap<u32, SavedFight<H>>,
}

impl<H> SavedSession<H> {
    /// Describes the session, and readies it for the audit. `None` if it has no fights.
    pub(crate) fn end(self) -> Option<(SessionReport, EndedSession<H>)> {
        let files = self.fights.values().next()?.files.clone();
        let attacks = self.attacks();
        let Provenance { facts, calibration, session_start: start, pseudonymous } = self.provenance;
        let report = SessionReport {
            number: facts.number,
            files: files.clone(),
            carrier: facts.carrier,
            from_fight_files: true,
            endpoints: None,
            client_is_known: true,
            protocol: Some(facts.protocol),
            player: Some(facts.attacker.clone()).filter(|name| !name.is_empty()),
            start,
            duration: self.fights.values().map(|fight| fight.end).fold(start, Timestamp::max) - start,
            loss: None,
            round_trip: Some(facts.client_leg + facts.server_leg).filter(|round_trip| round_trip.0 > 0),
            encryption: Encryption::None,
            attacks,
            refusal: None,
            damage: Vec::new(),
            cut_at: None,
        };
        let ended = EndedSession {
            facts,
            calibration,
            start,
            pseudonymous: Some(pseudonymous),
            files,
            watches: Vec::new(),
            fights: self.fights.into_values().map(|saved| (saved.fight, saved.files)).collect(),
        };
        Some((report, ended))
    }

    fn attacks(&self) -> u64 {
        self.fights.values().map(|fight| fight.attacks).sum()
    }

    /// Two attacks with one number show that two sessions merely started alike.
    fn admits(&self, other: &SavedFight<H>) -> bool {
        self.fights.get(&other.fight.first_attack).is_none_or(|own| own.opening == other.opening)
    }

    /// Of two recordings of one fight, keeps the longer and returns the other.
    fn insert(&mut self, fight: SavedFight<H>) -> Option<H> {
        match self.fights.entry(fight.fight.first_attack) {
            Entry::Vacant(place) => {
                place.insert(fight);
                None
            }
            Entry::Occupied(mut place) if place.get().attacks < fight.attacks => Some(place.insert(fight).fight.handle),
            Entry::Occupied(_) => Some(fight.fight.handle),
        }
    }
}

/// The fight files that share a session identity.
pub(crate) struct FightFiles<H> {
    /// What each extract wrote of a session.
    extracts: Vec<SavedSession<H>>,
    repeats: Vec<H>,
    pub unreadable: Vec<FileReport>,
}

impl<H> FightFiles<H> {
    pub(crate) fn new() -> FightFiles<H> {
        FightFiles { extracts: Vec::new(), repeats: Vec::new(), unreadable: Vec::new() }
    }

    /// Fails only if the store does. A file that cannot be parsed is noted in `unreadable`.
    pub(crate) fn load(&mut self, file: FightFileText, store: &mut impl FightStore<Handle = H>) -> io::Result<()> {
        let FightFileText { name, provenance, text } = file;
        match file::read(&text) {
            Ok(fight) => {
                let saved = SavedFight {
                    files: Files([InputStart { frame_zero: FrameId(0), name }].into()),
                    opening: fight.fingerprints()[0],
                    attacks: fight.attacks.len() as u64,
                    end: fight.last_attack().at.time,
                    fight: Stored { first_attack: fight.first_attack().number, handle: store.put(fight)? },
                };
                self.add(provenance, saved);
            }
            Err(error) => self.unreadable.push(FileReport { problem: Some(error.into()), ..FileReport::new(&name) }),
        }
        Ok(())
    }

    fn add(&mut self, provenance: Provenance, fight: SavedFight<H>) {
        match self.extracts.iter_mut().find(|extract| extract.provenance == provenance && extract.admits(&fight)) {
            Some(extract) => self.repeats.extend(extract.insert(fight)),
            None => self.extracts.push(SavedSession { provenance, fights: [(fight.fight.first_attack, fight)].into() }),
        }
    }

    /// Returns the sessions, each described as in its fullest extract, and the fights that were repeats.
    pub(crate) fn regroup(mut self) -> (Vec<SavedSession<H>>, Vec<H>) {
        self.extracts.sort_by_cached_key(|extract| Reverse(extract.attacks()));
        let mut sessions: Vec<SavedSession<H>> = Vec::new();
        for extract in self.extracts {
            match sessions.iter_mut().find(|session| extract.fights.values().all(|fight| session.admits(fight))) {
                Some(session) => {
                    session.provenance.pseudonymous &= extract.provenance.pseudonymous;
                    self.repeats.extend(extract.fights.into_values().filter_map(|fight| session.insert(fight)));
                }
                None => sessions.push(extract),
            }
        }
        (sessions, self.repeats)
    }
}
