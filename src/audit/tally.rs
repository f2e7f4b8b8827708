//! Counts over any number of attacks.

use super::{AttackRecord, Foul, Likelihood, Shot};
use crate::check::{Cause, PerRule, Rule};
use crate::replay::Status;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;

/// A count under the best estimate of arrival times, with its range over the plausible ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Count {
    pub likely: u64,
    pub least: u64,
    pub most: u64,
}

impl Count {
    fn add(&mut self, likelihood: Likelihood) {
        self.merge(&Count {
            likely: likelihood.likely.into(),
            least: likelihood.surely.into(),
            most: likelihood.possibly.into(),
        });
    }

    fn merge(&mut self, other: &Count) {
        *self =
            Count { likely: self.likely + other.likely, least: self.least + other.least, most: self.most + other.most };
    }

    pub fn is_estimated(&self) -> bool {
        self.least != self.most
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.likely)?;
        if self.is_estimated() { write!(f, " ({}-{})", self.least, self.most) } else { Ok(()) }
    }
}

/// The recorded clicks under one rule.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RuleTally {
    /// The attacks that the rule measured, of which the fouls are a part.
    pub measured: u64,
    pub fouls: u64,
    pub max_deviation: f64,
    pub causes: BTreeMap<Cause, u64>,
    /// Counted apart from everything above.
    pub size_assumed_fouls: u64,
}

impl RuleTally {
    pub fn count(&self, cause: Cause) -> u64 {
        self.causes.get(&cause).copied().unwrap_or(0)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TrackerTally {
    pub fouls: PerRule<Count>,
    pub max_deviation: PerRule<f64>,
    pub misses: Count,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tally {
    rules: &'static [Rule],
    pub attacks: u64,
    pub judged: u64,
    pub size_assumed: u64,
    pub unverifiable: BTreeMap<Status, u64>,
    /// The attacks that the trackers' counts cover: the judged ones, and those that lack only a click.
    pub replayed: u64,
    pub recorded: PerRule<RuleTally>,
    /// In the order of `Measured::replays`.
    pub trackers: Vec<TrackerTally>,
}

impl Tally {
    pub fn new(rules: &'static [Rule], trackers: usize) -> Tally {
        Tally {
            rules,
            attacks: 0,
            judged: 0,
            size_assumed: 0,
            unverifiable: BTreeMap::new(),
            replayed: 0,
            recorded: PerRule::default(),
            trackers: vec![TrackerTally::default(); trackers],
        }
    }

    pub fn add(&mut self, record: &AttackRecord) {
        self.attacks += 1;
        match record.status {
            Status::Judged => self.judged += 1,
            Status::SizeAssumed => self.size_assumed += 1,
            reason => *self.unverifiable.entry(reason).or_default() += 1,
        }
        let Some(measured) = &record.measured else { return };
        if record.status == Status::SizeAssumed {
            self.rules
                .iter()
                .for_each(|&rule| self.recorded[rule].size_assumed_fouls += u64::from(measured.fouls[rule].is_some()));
            return;
        }
        self.replayed += u64::from(measured.replays.iter().all(|replay| replay.shot != Shot::NoRay));
        for &rule in self.rules {
            let (tally, result) = (&mut self.recorded[rule], &measured.rulings[rule]);
            tally.measured += u64::from(result.recorded.is_some());
            tally.max_deviation = tally.max_deviation.max(result.recorded.unwrap_or_default().total);
            if let Some(Foul { cause, .. }) = measured.fouls[rule] {
                tally.fouls += 1;
                *tally.causes.entry(cause).or_default() += 1;
            }
        }
        for (tally, replay) in self.trackers.iter_mut().zip(&measured.replays) {
            tally.misses.add(replay.miss);
            for &rule in self.rules {
                tally.fouls[rule].add(replay.fouls[rule]);
                tally.max_deviation[rule] =
                    tally.max_deviation[rule].max(replay.shot.deviations().unwrap_or_default()[rule]);
            }
        }
    }

    pub fn merge(&mut self, other: &Tally) {
        self.attacks += other.attacks;
        self.judged += other.judged;
        self.size_assumed += other.size_assumed;
        self.replayed += other.replayed;
        merge_counts(&mut self.unverifiable, &other.unverifiable);
        for &rule in self.rules {
            let (own, other) = (&mut self.recorded[rule], &other.recorded[rule]);
            own.measured += other.measured;
            own.fouls += other.fouls;
            own.size_assumed_fouls += other.size_assumed_fouls;
            own.max_deviation = own.max_deviation.max(other.max_deviation);
            merge_counts(&mut own.causes, &other.causes);
        }
        for (own, other) in self.trackers.iter_mut().zip(&other.trackers) {
            own.misses.merge(&other.misses);
            for &rule in self.rules {
                own.fouls[rule].merge(&other.fouls[rule]);
                own.max_deviation[rule] = own.max_deviation[rule].max(other.max_deviation[rule]);
            }
        }
    }

    pub fn unverifiable_total(&self) -> u64 {
        self.unverifiable.values().sum()
    }
}

fn merge_counts<K: Ord + Copy>(own: &mut BTreeMap<K, u64>, other: &BTreeMap<K, u64>) {
    other.iter().for_each(|(&key, count)| *own.entry(key).or_default() += count);
}
