//! What is left of a run once its fights have streamed past.

use super::counts::Totals;
use super::narrowing::proven;
use super::players::{Identity, Players, Session};
use super::threshold::Deviations;
use crate::audit::{SessionAudit, Tally};
use crate::check::{ByRule, Cause, Rule, by_rule};
use crate::engine::FightReport;
use crate::flag_log::LogOutcome;
use crate::foul_table::MatchOutcome;
use crate::model::Timestamp;
use crate::timeline::ClientFit;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

const MOST_LISTED: usize = 10;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct SessionLine {
    pub session: u32,
    pub attacker: String,
    pub client_fit: ClientFit,
    pub attacks: u64,
    pub judged: u64,
    pub fouls: ByRule<u64>,
    pub unexplained: ByRule<u64>,
}

#[derive(Debug)]
pub(crate) struct Summary {
    /// Those with a fight.
    pub sessions: u64,
    pub fights: u64,
    /// The paths of the files in which a fight starts.
    pub captures: BTreeSet<String>,
    pub tally: Tally,
    /// Of the attacks shown. The verdicts count those of whole sessions.
    pub proven: u64,
    pub client_fits: BTreeMap<ClientFit, u64>,
    /// The sessions with most unexplained fouls, and then with most fouls.
    pub notable: Vec<SessionLine>,
    pub players: Players,
    pub deviations: Deviations,
    /// Each session's, if the check raises flags.
    pub flags: Vec<crate::engine::FlagReport>,
    pub warnings: Vec<String>,
    pub reports: Option<MatchOutcome>,
    /// In its place, where `--reports` is a log of flags.
    pub log: Option<LogOutcome>,
    rules: &'static [Rule],
    current: Option<OpenSession>,
}

/// The session whose fights are passing.
#[derive(Debug)]
struct OpenSession {
    audit: Arc<SessionAudit>,
    identity: Identity,
    start: Timestamp,
    tally: Tally,
}

impl Summary {
    pub(crate) fn new(rules: &'static [Rule], trackers: usize) -> Summary {
        Summary {
            sessions: 0,
            fights: 0,
            captures: BTreeSet::new(),
            rules,
            tally: Tally::new(rules, trackers),
            proven: 0,
            client_fits: BTreeMap::new(),
            notable: Vec::new(),
            players: Players::default(),
            deviations: Deviations::default(),
            flags: Vec::new(),
            warnings: Vec::new(),
            reports: None,
            log: None,
            current: None,
        }
    }

    pub(crate) fn add(&mut self, fight: &FightReport) {
        if self.current.as_ref().is_some_and(|open| !Arc::ptr_eq(&open.audit, &fight.session)) {
            self.end_session();
        }
        let open = self.current.get_or_insert_with(|| OpenSession {
            audit: Arc::clone(&fight.session),
            identity: Identity::of(fight),
            start: fight.session_start,
            tally: Tally::new(self.rules, 0),
        });
        open.tally.merge(&fight.tally);
        self.deviations.add(fight, self.rules);
        self.fights += 1;
        self.proven += proven(&fight.attacks);
        let capture = &fight.origin().0.path;
        if !self.captures.contains(capture) {
            self.captures.insert(capture.clone());
        }
        self.tally.merge(&fight.tally);
    }

    /// Must follow the last fight.
    pub(crate) fn end_session(&mut self) {
        let Some(OpenSession { audit: session, identity, start, tally }) = self.current.take() else { return };
        let (findings, fit, totals) = (session.findings, session.calibration.fit, Totals::of(&tally, self.rules));
        self.players.add_session(identity, Session { start, findings, fit, totals });
        self.sessions += 1;
        *self.client_fits.entry(session.calibration.fit).or_default() += 1;
        self.notable.push(SessionLine {
            session: session.facts.number,
            attacker: session.facts.attacker.clone(),
            client_fit: session.calibration.fit,
            attacks: tally.attacks,
            judged: tally.judged,
            fouls: by_rule(self.rules, |rule| tally.recorded[rule].fouls),
            unexplained: by_rule(self.rules, |rule| tally.recorded[rule].count(Cause::Unexplained)),
        });
        let sum = |counts: &ByRule<u64>| counts.values().sum::<u64>();
        self.notable.sort_by_key(|line| Reverse((sum(&line.unexplained), sum(&line.fouls))));
        self.notable.truncate(MOST_LISTED);
    }
}
