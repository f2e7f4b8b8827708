//! What a session's fights establish together, which each of their records then needs.

use super::examine::absence;
use super::flags::{Docket, RaisedTrial};
use super::{Examined, Findings};
use crate::check::{Case, PerRule, Raised, Rule};
use crate::model::Timestamp;
use crate::replay::Sides;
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
    /// Those at which a flag was raised.
    flagged: PerRule<Vec<u32>>,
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

    pub(super) fn is_flagged(&self, rule: Rule, attack: u32) -> bool {
        self.flagged[rule].binary_search(&attack).is_ok()
    }

    pub(super) fn foul_number(&self, rule: Rule, attack: u32) -> u32 {
        self.fouls[rule].partition_point(|&foul| foul <= attack) as u32
    }
}

/// A [`SessionAudit`] that has not seen every fight yet.
pub(crate) struct Survey {
    audit: SessionAudit,
    docket: Docket,
}

impl Survey {
    pub(crate) fn new(facts: SessionFacts, calibration: Calibration, settings: &Settings) -> Survey {
        let source = AckSource::choose(&facts, settings.ack_source);
        let (findings, fouls, flagged) = Default::default();
        Survey {
            audit: SessionAudit { facts, source, calibration, findings, fouls, flagged },
            docket: Docket::default(),
        }
    }

    /// `place` is the fight's among the session's.
    pub(crate) fn add(&mut self, fight: &Fight, place: usize, settings: &Settings) -> Examined {
        let mut examined = self.audit.examine(fight, settings);
        self.audit.findings.merge(&examined.findings());
        for ((attack, rulings), server) in
            fight.attacks.iter().zip(&examined.judgement.rulings).zip(&examined.sides.server)
        {
            let is_measured = server.is_ok() && attack.click.is_some();
            for &rule in settings.rules().iter().filter(|&&rule| is_measured && rulings[rule].is_foul) {
                self.audit.fouls[rule].push(attack.number);
            }
        }
        if settings.check().raises_flags() && examined.absence.is_none() {
            self.docket.add(fight, Some(place), std::mem::take(&mut examined.judgement.trials));
        }
        fight.watches().iter().for_each(|watch| self.watch(watch, Some(place), settings));
        examined
    }

    /// `place` is that of the fight that it was stored with.
    pub(crate) fn watch(&mut self, watch: &Fight, place: Option<usize>, settings: &Settings) {
        let SessionAudit { facts, calibration, .. } = &self.audit;
        if settings.check().raises_flags() && absence(watch, facts, settings).is_none() {
            let case = Case { fight: watch, facts, calibration, sides: &Sides::default(), settings };
            self.docket.add(watch, place, settings.check().judge(&case).trials);
        }
    }

    pub(crate) fn finish(self, start: Timestamp, settings: &Settings) -> (SessionAudit, Vec<RaisedTrial>) {
        let Survey { mut audit, docket } = self;
        let raised = docket.raise(start, settings);
        for RaisedTrial { trial, .. } in raised.iter().filter(|it| matches!(it.raised, Raised::Likely | Raised::Surely))
        {
            audit.flagged[*trial.rule].extend(trial.attack);
        }
        audit.fouls.values_mut().chain(audit.flagged.values_mut()).for_each(|numbers| numbers.sort_unstable());
        (audit, raised)
    }
}
