//! What a first pass over a session's fights establishes for the second.

use crate::check::{PerRule, Rule};
use crate::replay::client::{Sample, Schedule, calibrate};
use crate::replay::server::{AckSource, clicks, confirm};
use crate::replay::{Click, ClickKind};
use crate::settings::Settings;
use crate::timeline::{Calibration, Fight, SessionFacts};

/// Enough clicks to fix a lag to about a millisecond, and few enough to keep the cost of a session flat.
const SAMPLE_CLICKS: usize = 256;
/// Also bounds the sample where few attacks can be judged.
const SAMPLE_TICKS: usize = 20_000;

#[derive(Clone, Debug)]
pub struct SessionAudit {
    pub facts: SessionFacts,
    pub source: AckSource,
    pub calibration: Calibration,
    /// The numbers of the attacks that are fouls. Fights overlap, so one fight cannot count them itself.
    fouls: PerRule<Vec<u32>>,
}

impl SessionAudit {
    pub(super) fn foul_number(&self, rule: Rule, attack: u32) -> u32 {
        self.fouls[rule].partition_point(|&foul| foul <= attack) as u32
    }
}

/// The first pass.
pub(crate) struct Survey<'a> {
    facts: SessionFacts,
    settings: &'a Settings,
    stored: Option<Calibration>,
    samples: Vec<Sample>,
    sampled_clicks: usize,
    sampled_ticks: usize,
    fouls: PerRule<Vec<u32>>,
}

impl<'a> Survey<'a> {
    /// A `stored` calibration is used unless it was made with other settings.
    pub(crate) fn new(facts: SessionFacts, stored: Option<Calibration>, settings: &'a Settings) -> Survey<'a> {
        let stored = stored.filter(|c| {
            (c.client_padding, c.place_when_unloaded) == (settings.client_padding, settings.place_when_unloaded)
        });
        Survey {
            facts,
            settings,
            stored,
            samples: Vec::new(),
            sampled_clicks: 0,
            sampled_ticks: 0,
            fouls: PerRule::default(),
        }
    }

    pub(crate) fn add(&mut self, fight: &Fight) {
        let confirmed = confirm(fight, &self.facts, self.settings);
        let clicks = clicks(fight, &confirmed, self.settings);
        let rulings = self.settings.check().judge(fight, &confirmed, &clicks, self.settings);
        for (attack, rulings) in fight.attacks.iter().zip(&rulings) {
            for &rule in self.settings.rules().iter().filter(|&&rule| rulings[rule].is_foul) {
                self.fouls[rule].push(attack.number);
            }
        }
        if self.stored.is_none() && self.sampled_ticks < SAMPLE_TICKS {
            self.sample(fight, clicks);
        }
    }

    fn sample(&mut self, fight: &Fight, mut clicks: Vec<Click>) {
        let telling = clicks.iter().enumerate().filter(|(_, click)| click.kind == ClickKind::World);
        let Some((count, (last, _))) = (1..).zip(telling).take(SAMPLE_CLICKS - self.sampled_clicks).last() else {
            return;
        };
        clicks.truncate(last + 1);
        let end = fight.attacks[last].at;
        let fight = Fight {
            target: String::new(),
            events: fight.events.iter().take_while(|event| event.sent <= end).copied().collect(),
            ticks: fight.ticks.iter().take_while(|tick| tick.at <= end).copied().collect(),
            attacks: fight.attacks[..=last].to_vec(),
            gaps: Vec::new(),
            ..*fight
        };
        self.sampled_clicks += count;
        self.sampled_ticks += fight.ticks.len();
        self.samples.push(Sample { schedule: Schedule::new(&fight, self.facts.carrier), fight, clicks });
    }

    pub(crate) fn finish(mut self) -> SessionAudit {
        self.fouls.values_mut().for_each(|fouls| fouls.sort_unstable());
        SessionAudit {
            source: AckSource::choose(&self.facts, self.settings.ack_source),
            calibration: self.stored.unwrap_or_else(|| calibrate(&self.samples, &self.facts, self.settings)),
            facts: self.facts,
            fouls: self.fouls,
        }
    }
}
