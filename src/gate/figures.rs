//! The numbers that a baseline holds for each fight.

use crate::audit::{AttackRecord, Settings, Shot, Status};
use crate::pipeline::FightReport;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Figure {
    Count(u64),
    Blocks(f64),
}

pub type Figures = BTreeMap<String, Figure>;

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

pub struct Measurement {
    pub name: String,
    pub value: Figure,
    more_is_better: bool,
    /// The attack that shows it best.
    pub attack: u32,
}

impl Measurement {
    /// A figure that the baseline lacks is worse: there is no evidence that it is not.
    pub fn is_worse_than(&self, old: &Figures) -> bool {
        let growth = old.get(&self.name).map(|old| self.value.value() - old.value());
        !growth.is_some_and(|growth| if self.more_is_better { growth >= 0.0 } else { growth < 1.5 * RESOLUTION })
    }

    pub fn change_from(&self, old: &Figures) -> String {
        let old = old.get(&self.name).map_or("absent".to_owned(), Figure::to_string);
        format!("{} was {old}, and is now {}", self.name, self.value)
    }
}

pub fn figures_of(fight: &FightReport, settings: &Settings, trackers: &[String]) -> Vec<Measurement> {
    let worst = |score: &dyn Fn(&AttackRecord) -> Option<f64>| {
        let scores = fight.attacks.iter().rev().map(|attack| (score(attack).unwrap_or(0.0), attack.number));
        scores.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, number)| number)
    };
    let unjudged = worst(&|attack| Some(u8::from(attack.status != Status::Judged).into()));
    let tally = &fight.tally;
    let evidence = [("judged", tally.judged), ("replayed", tally.replayed)];
    let mut all = Vec::from(evidence.map(|(name, count)| Measurement {
        name: name.into(),
        value: Figure::Count(count),
        more_is_better: true,
        attack: unjudged,
    }));
    let mut push = |name: String, value, attack| all.push(Measurement { name, value, more_is_better: false, attack });
    for &model in settings.shown_models() {
        let attack = worst(&|attack| Some(attack.measured.as_ref()?.models[model].recorded?.total));
        push(format!("{model}_fouls"), Figure::Count(tally.recorded[model].fouls), attack);
        push(format!("{model}_max_dev"), Figure::blocks(tally.recorded[model].max_deviation), attack);
    }
    for (index, (name, tally)) in trackers.iter().zip(&tally.trackers).enumerate() {
        let shot = |attack: &AttackRecord| Some(attack.measured.as_ref()?.replays[index].shot);
        push(
            format!("{name}_misses"),
            Figure::Count(tally.misses.likely),
            worst(&|attack| Some(u8::from(shot(attack)? == Shot::Miss).into())),
        );
        for &model in settings.shown_models() {
            let attack = worst(&|attack| Some(shot(attack)?.deviations()?[model]));
            push(format!("{model}_{name}_fouls"), Figure::Count(tally.fouls[model].likely), attack);
            push(format!("{model}_{name}_max_dev"), Figure::blocks(tally.max_deviation[model]), attack);
        }
    }
    all
}
