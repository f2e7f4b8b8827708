//! The last stage: numbers the fights of all shards in one series, and drops those that were counted already.

use super::auditor::tally;
use super::repeats::Repeats;
use super::shard::ShardOutput;
use super::{Event, FightReport, FlagReport, Options};
use crate::model::RuntimeId;
use crate::settings::Settings;
use crate::timeline::Fingerprint;
use rustc_hash::FxHashSet;

pub(crate) struct Collator {
    settings: Settings,
    extra_trackers: usize,
    selected_fight: Option<u64>,
    /// How many numbers the sessions before the current one took up.
    fights_before: u64,
    repeats: Repeats,
    /// The time, target, rule and value of every flag so far.
    flags: FxHashSet<(i64, RuntimeId, &'static str, u64)>,
}

impl Collator {
    pub(crate) fn new(options: &Options, extra_trackers: usize) -> Collator {
        Collator {
            settings: options.settings,
            extra_trackers,
            selected_fight: options.selection.fight,
            fights_before: 0,
            repeats: Repeats::default(),
            flags: FxHashSet::default(),
        }
    }

    /// Takes the shards' outputs session by session, in the order in which the sessions were closed.
    pub(crate) fn collate(&mut self, output: ShardOutput) -> Option<Event> {
        match output {
            ShardOutput::File(report) => Some(Event::File(report)),
            ShardOutput::Session(report) => Some(Event::Session(report)),
            ShardOutput::Fight(report, fingerprints) => self.fight(report, &fingerprints).map(Event::Fight),
            ShardOutput::Flags(report) => Some(Event::Flags(self.flags(report))),
            ShardOutput::Closed { fights } => {
                self.fights_before += fights;
                None
            }
        }
    }

    fn flags(&mut self, mut report: Box<FlagReport>) -> Box<FlagReport> {
        let key = |flag: &super::Flag| (flag.at.time.0, flag.target_id, flag.rule.name, flag.value.to_bits());
        report.flags.retain_mut(|flag| {
            flag.fight = flag.fight.map(|number| number + self.fights_before);
            !self.flags.contains(&key(flag)) && self.selected_fight.is_none_or(|number| flag.fight == Some(number))
        });
        report.unraised.retain_mut(|flag| {
            flag.fight = flag.fight.map(|number| number + self.fights_before);
            self.selected_fight.is_none_or(|number| flag.fight == Some(number))
        });
        self.flags.extend(report.flags.iter().map(key));
        report
    }

    fn fight(&mut self, mut fight: Box<FightReport>, fingerprints: &[Fingerprint]) -> Option<Box<FightReport>> {
        let counted = self.repeats.note(fingerprints);
        if counted >= fight.attacks.len() {
            return None;
        }
        if counted > 0 {
            fight.attacks.drain(..counted);
            fight.tally = tally(&fight.attacks, &self.settings, self.extra_trackers);
        }
        fight.number += self.fights_before;
        self.selected_fight.is_none_or(|selected| selected == fight.number).then_some(fight)
    }
}
