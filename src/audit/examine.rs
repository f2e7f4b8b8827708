//! Puts a fight's two sides before the check.

use super::Findings;
use crate::check::{Case, Judgement};
use crate::replay::{Sides, Status};
use crate::settings::Settings;
use crate::timeline::{Calibration, Fight, SessionFacts};

pub(crate) struct Examined {
    pub sides: Sides,
    /// Empty if there is an `absence`.
    pub judgement: Judgement,
    /// Why the check can say nothing of the fight. The verdict does not depend on the check.
    pub absence: Option<Status>,
}

impl Examined {
    pub(crate) fn new(fight: &Fight, facts: &SessionFacts, calibration: &Calibration, settings: &Settings) -> Examined {
        let sides = Sides::of(fight, facts, calibration, settings);
        let case = Case { fight, facts, calibration, sides: &sides, settings };
        let absence = absence(fight, facts, settings);
        let judgement = absence.map_or_else(|| settings.check().judge(&case), |_| Judgement::default());
        Examined { sides, judgement, absence }
    }

    pub(crate) fn findings(&self) -> Findings {
        let sides = &self.sides;
        // The clicks show it to about a thousandth of a block.
        let larger_padding = sides.client.larger_padding.map(|padding| (padding * 1e3).round() / 1e3);
        let mut findings = Findings { larger_padding, ..Findings::default() };
        for (attack, (click, client)) in sides.clicks.iter().zip(&sides.client.attacks).enumerate() {
            findings.add(sides.status(attack), click.kind, client.standing, sides.reaches[attack]);
        }
        findings
    }

    /// Roughly how much memory it takes, in bytes.
    pub(crate) fn weight(&self) -> usize {
        self.sides.weight() + size_of_val(&self.judgement.rulings[..])
    }
}

pub(super) fn absence(fight: &Fight, facts: &SessionFacts, settings: &Settings) -> Option<Status> {
    if settings.check().is_absent(facts) {
        return Some(Status::CheckAbsent);
    }
    (settings.check().needs_detail() && fight.detail.is_none()).then_some(Status::NotRecorded)
}
