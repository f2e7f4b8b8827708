//! Puts sessions together again from their fight files, which may repeat each other and come from several extracts.

use super::spool::Spooled;
use super::{FileReport, Files};
use crate::model::Timestamp;
use crate::timeline::Fingerprint;
use crate::timeline::file::Provenance;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

pub struct StoredFight {
    pub fight: Spooled,
    pub files: Files,
    /// Of its first attack.
    pub opening: Fingerprint,
    pub attacks: u64,
    pub end: Timestamp,
}

pub struct StoredSession {
    pub provenance: Provenance,
    /// By the number of their first attack.
    pub fights: BTreeMap<u32, StoredFight>,
}

impl StoredSession {
    pub fn attacks(&self) -> u64 {
        self.fights.values().map(|fight| fight.attacks).sum()
    }

    /// Two attacks with one number show that two sessions merely started alike.
    fn admits(&self, other: &StoredFight) -> bool {
        self.fights.get(&other.fight.first_attack).is_none_or(|own| own.opening == other.opening)
    }

    /// Of two recordings of one fight, keeps the longer and returns the other.
    fn insert(&mut self, fight: StoredFight) -> Option<Spooled> {
        match self.fights.entry(fight.fight.first_attack) {
            Entry::Vacant(place) => {
                place.insert(fight);
                None
            }
            Entry::Occupied(mut place) if place.get().attacks < fight.attacks => Some(place.insert(fight).fight),
            Entry::Occupied(_) => Some(fight.fight),
        }
    }
}

/// The fight files that share a session key.
#[derive(Default)]
pub struct Saved {
    /// What each extract wrote of a session.
    extracts: Vec<StoredSession>,
    repeats: Vec<Spooled>,
    pub unreadable: Vec<FileReport>,
}

impl Saved {
    pub fn add(&mut self, provenance: Provenance, fight: StoredFight) {
        match self.extracts.iter_mut().find(|extract| extract.provenance == provenance && extract.admits(&fight)) {
            Some(extract) => self.repeats.extend(extract.insert(fight)),
            None => {
                self.extracts.push(StoredSession { provenance, fights: [(fight.fight.first_attack, fight)].into() })
            }
        }
    }

    /// Returns the sessions, each described as in its fullest extract, and the fights that were repeats.
    pub fn regroup(mut self) -> (Vec<StoredSession>, Vec<Spooled>) {
        self.extracts.sort_by_cached_key(|extract| Reverse(extract.attacks()));
        let mut sessions: Vec<StoredSession> = Vec::new();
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
