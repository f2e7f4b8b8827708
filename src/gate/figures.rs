//! The numbers that a baseline holds for each fight.

use super::source::{ClickResult, ClickSource, worst};
use crate::audit::{AttackRecord, Shot};
use crate::check::{Rule, Subject};
use crate::engine::FightReport;
use crate::replay::Status;
use crate::settings::Settings;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Figure {
    Count(u64),
    Blocks(f64),
}

pub(crate) type Figures = BTreeMap<String, Figure>;

/// Deviations are stored to this, and may grow by it, so that a last digit that differs between machines fails nothing.
const RESOLUTION: f64 = 1e-4;

impl Figure {
    fn blocks(blocks: f64) -> Figure {
        Figure::Blocks((blocks / RESOLUTION).round() / RESOLUTION.recip())
    }

    fn value(self) -> f64 {
        match self {
            Figure::Count(count) => count as f64,
            Figure::Blocks(blocks) => blocks,
        }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.value())
    }
}

/// What a figure measures. Trackers are given by their index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FigureKind {
    Judged,
    Replayed,
    /// For a rule that passes over some judged attacks, so that fouls cannot vanish with the measurements.
    Measured(Rule),
    Misses(usize),
    Fouls(ClickSource, Rule),
    /// Kept apart, so that accepting them makes no room for a judged foul.
    SizeAssumedFouls(ClickSource, Rule),
    MaxDeviation(ClickSource, Rule),
}

/// Every figure that a fight has under these settings, with its name.
pub(crate) fn kinds(settings: &Settings, trackers: &[String]) -> Vec<(String, FigureKind)> {
    let of_source = |source: ClickSource, label: String| {
        settings.shown_rules().iter().filter(move |&&rule| source.comes_under(rule)).flat_map(move |&rule| {
            [
                (format!("{rule}{label}_fouls"), FigureKind::Fouls(source, rule)),
                (format!("size_assumed_{rule}{label}_fouls"), FigureKind::SizeAssumedFouls(source, rule)),
                (format!("{rule}{label}_max_dev"), FigureKind::MaxDeviation(source, rule)),
            ]
        })
    };
    let mut all = vec![("judged".to_owned(), FigureKind::Judged), ("replayed".to_owned(), FigureKind::Replayed)];
    let partial = settings.shown_rules().iter().filter(|rule| rule.subject != Subject::Click);
    all.extend(partial.map(|&rule| (format!("{rule}_measured"), FigureKind::Measured(rule))));
    all.extend(of_source(ClickSource::Recorded, String::new()));
    for (index, name) in trackers.iter().enumerate() {
        all.push((format!("{name}_misses"), FigureKind::Misses(index)));
        all.extend(of_source(ClickSource::Tracker(index), format!("_{name}")));
    }
    all
}

impl FigureKind {
    /// The error says what the figure would have to be.
    pub(crate) fn check(self, figure: Figure) -> Result<(), &'static str> {
        match (self, figure) {
            (_, Figure::Count(_)) => Ok(()),
            (FigureKind::MaxDeviation(..), Figure::Blocks(blocks)) if blocks.is_finite() && blocks >= 0.0 => Ok(()),
            (FigureKind::MaxDeviation(..), _) => Err("a finite distance of 0 or more"),
            _ => Err("a whole number of 0 or more"),
        }
    }

    /// The value that a baseline leaves unwritten.
    fn implied(self) -> Option<Figure> {
        matches!(self, FigureKind::SizeAssumedFouls(..)).then_some(Figure::Count(0))
    }

    fn measure(self, fight: &FightReport) -> Figure {
        let tally = &fight.tally;
        match self {
            FigureKind::Judged => Figure::Count(tally.judged),
            FigureKind::Measured(rule) => Figure::Count(tally.recorded[rule].measured),
            FigureKind::Replayed => Figure::Count(tally.replayed),
            FigureKind::Misses(index) => Figure::Count(tally.trackers[index].misses.likely),
            FigureKind::Fouls(ClickSource::Recorded, rule) => Figure::Count(tally.recorded[rule].fouls),
            FigureKind::Fouls(ClickSource::Tracker(index), rule) => {
                Figure::Count(tally.trackers[index].fouls[rule].likely)
            }
            FigureKind::SizeAssumedFouls(source, rule) => {
                let fouls = fight.attacks.iter().filter(|attack| is_size_assumed_foul(attack, source, rule));
                Figure::Count(fouls.count() as u64)
            }
            FigureKind::MaxDeviation(ClickSource::Recorded, rule) => Figure::blocks(tally.recorded[rule].max_deviation),
            FigureKind::MaxDeviation(ClickSource::Tracker(index), rule) => {
                Figure::blocks(tally.trackers[index].max_deviation[rule])
            }
        }
    }

    /// The figure at the arrival times that are kindest to it.
    fn least(self, fight: &FightReport) -> Figure {
        let trackers = &fight.tally.trackers;
        match self {
            FigureKind::Misses(index) => Figure::Count(trackers[index].misses.least),
            FigureKind::Fouls(ClickSource::Tracker(index), rule) => Figure::Count(trackers[index].fouls[rule].least),
            FigureKind::MaxDeviation(source @ ClickSource::Tracker(_), rule) => {
                let certain = fight.attacks.iter().filter(|attack| {
                    attack.status != Status::SizeAssumed && attack.measured.as_ref().is_some_and(|own| !own.estimated)
                });
                Figure::blocks(certain.filter_map(|attack| source.deviation(attack, rule)).fold(0.0, f64::max))
            }
            _ => self.measure(fight),
        }
    }

    /// The number of the attack that shows the figure best.
    pub(crate) fn clearest_attack(self, fight: &FightReport) -> u32 {
        if let FigureKind::Fouls(source, rule) = self {
            return source.clearest_foul(&fight.attacks, rule, |_| true);
        }
        worst(&fight.attacks, |attack| match self {
            FigureKind::Judged | FigureKind::Replayed => (attack.status != Status::Judged).then_some(1.0),
            FigureKind::Measured(rule) => ClickSource::Recorded.deviation(attack, rule).is_none().then_some(1.0),
            FigureKind::Misses(index) => {
                let replay = &attack.measured.as_ref()?.replays[index];
                (replay.shot == Shot::Miss).then(|| 1.0 + replay.departure().unwrap_or(0.0))
            }
            FigureKind::SizeAssumedFouls(source, rule) => is_size_assumed_foul(attack, source, rule).then_some(1.0),
            FigureKind::Fouls(source, rule) | FigureKind::MaxDeviation(source, rule) => source.deviation(attack, rule),
        })
    }
}

fn is_size_assumed_foul(attack: &AttackRecord, source: ClickSource, rule: Rule) -> bool {
    attack.status == Status::SizeAssumed && source.result(attack, rule) == ClickResult::Foul
}

pub(crate) struct Measurement<'a> {
    name: &'a str,
    pub kind: FigureKind,
    value: Figure,
}

impl<'a> Measurement<'a> {
    pub(crate) fn new(name: &'a str, kind: FigureKind, fight: &FightReport) -> Measurement<'a> {
        Measurement { name, kind, value: kind.measure(fight) }
    }

    fn value_in(&self, old: &Figures) -> Option<Figure> {
        old.get(self.name).copied().or(self.kind.implied())
    }

    /// A figure that the baseline lacks is worse: there is no evidence that it is not.
    pub(crate) fn is_worse_than(&self, old: &Figures) -> bool {
        let more_is_better = matches!(self.kind, FigureKind::Judged | FigureKind::Replayed | FigureKind::Measured(_));
        let growth = self.value_in(old).map(|old| self.value.value() - old.value());
        !growth.is_some_and(|growth| if more_is_better { growth >= 0.0 } else { growth < 1.5 * RESOLUTION })
    }

    /// Whether no plausible estimate of arrival times could have given the old figure.
    pub(crate) fn is_surely_worse_than(&self, old: &Figures, fight: &FightReport) -> bool {
        Measurement { value: self.kind.least(fight), ..*self }.is_worse_than(old)
    }

    pub(crate) fn differs_from(&self, old: &Figures) -> bool {
        self.value_in(old).map(Figure::value) != Some(self.value.value())
    }

    pub(crate) fn change_from(&self, old: &Figures) -> String {
        let old = self.value_in(old).map_or("absent".to_owned(), |old| old.to_string());
        format!("{} was {old}, and is now {}", self.name, self.value)
    }

    /// Its line in a baseline, if it needs one.
    pub(crate) fn entry(&self) -> Option<(String, Figure)> {
        (self.kind.implied() != Some(self.value)).then(|| (self.name.to_owned(), self.value))
    }
}
