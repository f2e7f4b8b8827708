//! The limit on fouls, which the recorded clicks and each of the user's trackers must meet on their own.

use super::clicker::{Clicker, Finding, worst};
use super::{Check, Failure, failure, pointer};
use crate::check::Rule;
use crate::model::DamageKind;
use crate::runner::{FightReport, SessionReport};
use crate::settings::Settings;
use crate::timeline::Builtin;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use strum::VariantArray;

/// The fights that draw the most fouls are named when the limit is passed.
const WORST_NAMED: usize = 5;

pub struct Limit {
    most: u64,
    accounts: Vec<Account>,
    /// By session, how often data went missing that could have held an attack.
    losses: BTreeMap<u32, u64>,
    /// Only their losses count, since filters may leave out the others.
    sessions_with_fights: BTreeSet<u32>,
}

struct Account {
    name: String,
    clicker: Clicker,
    counts: Vec<Count>,
}

/// One clicker under one rule.
struct Count {
    rule: Rule,
    fouls: u64,
    unknown: u64,
    worst: Vec<(u64, Failure)>,
}

impl Limit {
    pub fn new(most: u64, settings: &Settings, trackers: &[String]) -> Limit {
        let count = |&rule: &Rule| Count { rule, fouls: 0, unknown: 0, worst: Vec::new() };
        let account =
            |name, clicker| Account { name, clicker, counts: settings.shown_rules().iter().map(count).collect() };
        let mut accounts = vec![account("recorded fouls".to_owned(), Clicker::Recorded)];
        for (index, name) in trackers.iter().enumerate().skip(Builtin::VARIANTS.len()) {
            accounts.push(account(format!("fouls of tracker {name}"), Clicker::Tracker(index)));
        }
        Limit { most, accounts, losses: BTreeMap::new(), sessions_with_fights: BTreeSet::new() }
    }

    pub fn add_fight(&mut self, title: &str, fight: &FightReport) {
        self.sessions_with_fights.insert(fight.session.facts.number);
        for account in &mut self.accounts {
            for count in &mut account.counts {
                count.add(account.clicker, title, fight);
            }
        }
    }

    pub fn add_session(&mut self, session: &SessionReport) {
        use DamageKind::{CorruptBatch, MalformedPacket, MissingBatches};
        for damage in &session.damage {
            if matches!(damage.kind, MissingBatches | CorruptBatch | MalformedPacket) {
                *self.losses.entry(session.number).or_default() += damage.count;
            }
        }
    }

    pub fn finish(self) -> impl Iterator<Item = Check> {
        let losses: u64 = self.sessions_with_fights.iter().filter_map(|session| self.losses.get(session)).sum();
        let most = self.most;
        self.accounts.into_iter().map(move |Account { name, counts, .. }| {
            let worse = counts.into_iter().max_by_key(|count| count.charged(losses));
            Check { name, failures: worse.map(|count| count.failures(losses, most)).unwrap_or_default() }
        })
    }
}

impl Count {
    fn add(&mut self, clicker: Clicker, title: &str, fight: &FightReport) {
        let rule = self.rule;
        let found =
            |finding| fight.attacks.iter().filter(|attack| clicker.finding(attack, rule) == finding).count() as u64;
        let fouls = found(Finding::Foul);
        self.fouls += fouls;
        self.unknown += found(Finding::Unknown);
        if fouls > 0 {
            let pointer = pointer(fight, worst(&fight.attacks, |attack| clicker.deviation(attack, rule)));
            self.worst.push((fouls, Failure { message: format!("{fouls} of them in {title}"), pointer }));
            self.worst.sort_by_key(|(fouls, _)| Reverse(*fouls));
            self.worst.truncate(WORST_NAMED);
        }
    }

    /// Fouls come in runs, so the rate among judged attacks says little about a gap. Only a clicker that shows no foul
    /// at all gets the benefit of the doubt, without which no damaged capture could meet a limit of 0.
    fn charged(&self, losses: u64) -> u64 {
        if self.fouls == 0 { 0 } else { self.fouls + self.unknown + losses }
    }

    fn failures(self, losses: u64, most: u64) -> Vec<Failure> {
        let charged = self.charged(losses);
        if charged <= most {
            return Vec::new();
        }
        let hidden = match charged - self.fouls {
            0 => String::new(),
            hidden => format!(", plus {hidden} that unjudged attacks and lost data may hide"),
        };
        let total = failure(format!("{} under {}{hidden}, and the limit is {most}", self.fouls, self.rule.title));
        [total].into_iter().chain(self.worst.into_iter().map(|(_, failure)| failure)).collect()
    }
}
