//! Where the user's trackers leave the lerp, and which of its rules the fights cannot show. Neither fails the gate.

use super::{Pointer, pointer};
use crate::engine::FightReport;
use crate::replay::{LerpRule, LerpRules};
use crate::timeline::Builtin;
use strum::VariantArray;

#[derive(Debug)]
pub(crate) struct Sighting {
    pub fight: String,
    pub attack: u32,
    pub blocks: f64,
    pub pointer: Option<Pointer>,
}

#[derive(Debug, Default)]
pub(crate) struct TrackerDepartures {
    pub name: String,
    pub compared: u64,
    pub departed: u64,
    pub first: Option<Sighting>,
    pub largest: Option<Sighting>,
}

#[derive(Debug)]
pub(crate) struct Departures {
    pub trackers: Vec<TrackerDepartures>,
    exercised: LerpRules,
}

impl Departures {
    pub(super) fn new(trackers: &[String]) -> Departures {
        let own = trackers.iter().skip(Builtin::VARIANTS.len());
        let trackers = own.map(|name| TrackerDepartures { name: name.clone(), ..Default::default() }).collect();
        Departures { trackers, exercised: LerpRules::default() }
    }

    pub(super) fn add_fight(&mut self, title: &str, fight: &FightReport) {
        self.exercised.extend(fight.lerp_rules);
        for (index, tracker) in (Builtin::VARIANTS.len()..).zip(&mut self.trackers) {
            for attack in &fight.attacks {
                let Some(measured) = &attack.measured else { continue };
                tracker.compared += u64::from(measured.replays[index].against_lerp.is_some());
                let Some(blocks) = measured.replays[index].departure() else { continue };
                let attack = attack.number;
                let sighting = || Sighting { fight: title.to_owned(), attack, blocks, pointer: pointer(fight, attack) };
                tracker.departed += 1;
                tracker.first.get_or_insert_with(sighting);
                if tracker.largest.as_ref().is_none_or(|largest| blocks > largest.blocks) {
                    tracker.largest = Some(sighting());
                }
            }
        }
    }

    /// Every fight rests on its spawn, however long ago that was.
    pub(crate) fn unexercised(&self) -> impl Iterator<Item = LerpRule> {
        let rules = LerpRule::VARIANTS.iter().copied();
        rules.filter(|&rule| !matches!(rule, LerpRule::Position | LerpRule::Respawn) && !self.exercised.contains(rule))
    }
}
