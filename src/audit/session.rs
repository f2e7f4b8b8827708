//! What a session's fights establish together, which each of their records then needs.

use super::{Examined, Findings};
use crate::check::{PerRule, Rule};
use crate::replay::server::AckSource;
use crate::settings::Settings;
use crate::timeline::{Calibration, Fight, SessionFacts};

#[derive(Clone, Debug)]
pub struct SessionAudit {
    pub facts: SessionFacts,
    pub source: AckSource,
    pub calibration: Calibration,
    /// Over all its fights, whichever of them are shown.
    pub findings: Findings,
    /// The numbers of the attacks that are fouls. Fights overlap, so one fight cannot count them itself.
    fouls: PerRule<Vec<u32>>,
}

impl SessionAudit {
    pub(crate) fn examine(&self, fight: &Fight, settings: &Settings) -> Examined {
        Examined::new(fight, &self.facts, &self.calibration, settings)
    }

    /// The padding of the box that the clicks lie on, if they lie on one.
    pub fn fitted_padding(&self) -> Option<f64> {
        let honest = self.calibration.fit.kind().map(|_| self.calibration.client_padding);
        self.findings.larger_padding.or(honest)
    }

    pub(super) fn foul_number(&self, rule: Rule, attack: u32) -> u32 {
        self.fouls[rule].partition_point(|&foul| foul <= attack) as u32
    }
}

/// A [`SessionAudit`] that has not seen every fight yet.
pub(crate) struct Survey(SessionAudit);

impl Survey {
    pub(crate) fn new(facts: SessionFacts, calibration: Calibration, settings: &Settings) -> Survey {
        let source = AckSource::choose(&facts, settings.ack_source);
        Survey(SessionAudit { facts, source, calibration, findings: Findings::default(), fouls: PerRule::default() })
    }

    pub(crate) fn add(&mut self, fight: &Fight, settings: &Settings) -> Examined {
        let examined = self.0.examine(fight, settings);
        self.0.findings.merge(&examined.findings());
        for (attack, rulings) in fight.attacks.iter().zip(&examined.rulings) {
            for &rule in settings.rules().iter().filter(|&&rule| rulings[rule].is_foul) {
                self.0.fouls[rule].push(attack.number);
            }
        }
        examined
    }

    pub(crate) fn finish(mut self) -> SessionAudit {
        self.0.fouls.values_mut().for_each(|fouls| fouls.sort_unstable());
        self.0
    }
}
