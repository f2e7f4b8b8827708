//! Whose clicks are counted, and what each attack shows about them.

use crate::audit::{AttackRecord, Shot};
use crate::check::{Cause, Rule};
use crate::replay::Status;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClickSource {
    /// The client in the capture.
    Recorded,
    /// An index into the run's trackers.
    Tracker(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClickResult {
    /// Also where the target's size is assumed.
    Foul,
    Clean,
    Unknown,
}

impl ClickSource {
    pub(crate) fn comes_under(self, rule: Rule) -> bool {
        self == ClickSource::Recorded || rule.is_replayed()
    }

    pub(crate) fn result(self, attack: &AttackRecord, rule: Rule) -> ClickResult {
        let Some(measured) = &attack.measured else { return ClickResult::Unknown };
        let (is_foul, has_click) = match self {
            ClickSource::Recorded => (measured.fouls[rule].is_some(), attack.status == Status::Judged),
            ClickSource::Tracker(index) => {
                let replay = &measured.replays[index];
                (replay.fouls[rule].likely, replay.shot != Shot::NoRay)
            }
        };
        if is_foul {
            ClickResult::Foul
        } else if has_click && attack.status != Status::SizeAssumed {
            ClickResult::Clean
        } else {
            ClickResult::Unknown
        }
    }

    /// A tracker's foul has none where the tracker departs from the lerp.
    pub(crate) fn cause(self, attack: &AttackRecord, rule: Rule) -> Option<Cause> {
        let measured = attack.measured.as_ref()?;
        match self {
            ClickSource::Recorded => Some(measured.fouls[rule]?.cause),
            ClickSource::Tracker(index) => measured.replays[index].cause(rule),
        }
    }

    pub(crate) fn departs(self, attack: &AttackRecord) -> bool {
        let (ClickSource::Tracker(index), Some(measured)) = (self, &attack.measured) else { return false };
        measured.replays[index].departure().is_some()
    }

    /// The largest of the chosen fouls, and if possible one that is the tracker's own doing.
    pub(crate) fn clearest_foul(
        self,
        attacks: &[AttackRecord],
        rule: Rule,
        is_chosen: impl Fn(&AttackRecord) -> bool,
    ) -> u32 {
        let is_foul = |attack: &AttackRecord| self.result(attack, rule) == ClickResult::Foul && is_chosen(attack);
        let departs = attacks.iter().any(|attack| is_foul(attack) && self.departs(attack));
        worst(attacks, |attack| {
            self.deviation(attack, rule).filter(|_| is_foul(attack) && self.departs(attack) == departs)
        })
    }

    pub(crate) fn deviation(self, attack: &AttackRecord, rule: Rule) -> Option<f64> {
        let measured = attack.measured.as_ref()?;
        match self {
            ClickSource::Recorded => Some(measured.rulings[rule].recorded?.total),
            ClickSource::Tracker(index) => Some(measured.replays[index].shot.deviations()?[rule]),
        }
    }
}

/// The number of the first attack with the highest score.
pub(crate) fn worst(attacks: &[AttackRecord], score: impl Fn(&AttackRecord) -> Option<f64>) -> u32 {
    let scores = attacks.iter().rev().map(|attack| (score(attack).unwrap_or(0.0), attack.number));
    scores.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, number)| number)
}
