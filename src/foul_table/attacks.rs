//! One session's attacks, as any reading of the check would print them.

use super::FoulRow;
use crate::audit::Measured;
use crate::check::Deviation;
use crate::check::hitbox_b::{self, rule_of};
use crate::engine::FightReport;
use crate::settings::{AckReading, BoxRule, Model, Settings};
use glam::DVec3;
use strum::VariantArray;

/// Paddings are tried from 0 to 0.3 block in these steps, after the one in force.
const PADDING_STEP: f64 = 0.005;
pub(super) const PADDING_STEPS: u32 = 60;

/// The paddings to try, in order. Each step is rounded, so that a profile shows it as a short number.
pub(super) fn paddings(in_force: f64) -> impl Iterator<Item = f64> {
    let steps = (0..=PADDING_STEPS).map(|step| (f64::from(step) * PADDING_STEP * 1e3).round() / 1e3);
    std::iter::once(in_force).chain(steps.filter(move |&padding| padding != in_force))
}

/// Each box rule and model without padding, starting from the box rule in force.
pub(super) fn unpadded_readings(in_force: Settings) -> impl Iterator<Item = (Model, Settings)> {
    let other = if in_force.boxes == BoxRule::Nearest { BoxRule::Swept } else { BoxRule::Nearest };
    [in_force.boxes, other].into_iter().flat_map(move |boxes| {
        let reading = move |&model| (model, Settings { model: Some(model), boxes, padding: 0.0, ..in_force });
        Model::VARIANTS.iter().map(reading)
    })
}

/// Both readings of `ack`, the one in force first.
pub(super) fn ack_readings(in_force: AckReading) -> impl Iterator<Item = AckReading> + Clone {
    std::iter::once(in_force).chain(AckReading::VARIANTS.iter().copied().filter(move |&other| other != in_force))
}

/// A row beside the attack that it is taken for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MatchedRow {
    pub row: FoulRow,
    pub fight: u64,
    pub attack: u32,
    pub frame: u64,
    pub deviation_h: f64,
    pub ack_ms: f64,
    pub cps: u32,
}

/// An attack with a click, which a row could stand for.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub fight: &'a FightReport,
    index: usize,
    measured: &'a Measured,
    click: DVec3,
    pub cps: u32,
}

impl<'a> Candidate<'a> {
    /// In the order of the attacks.
    pub(super) fn all(fights: impl Iterator<Item = &'a FightReport>) -> Vec<Candidate<'a>> {
        let of_fight = |fight: &'a FightReport| {
            fight.attacks.iter().enumerate().filter_map(move |(index, attack)| {
                let measured = attack.measured.as_ref().filter(|measured| measured.has_click())?;
                Some(Candidate { fight, index, measured, click: attack.click?, cps: attack.cps })
            })
        };
        let mut all: Vec<_> = fights.flat_map(of_fight).collect();
        all.sort_by_key(|candidate| candidate.fight.attacks[candidate.index].number);
        all
    }

    pub(super) fn ack_ms(&self, reading: AckReading) -> f64 {
        match reading {
            AckReading::SinceConfirmation => self.measured.since_confirmation.as_millis(),
            AckReading::RoundTrip => self.measured.round_trip.as_millis(),
        }
    }

    pub(super) fn deviation(&self, model: Model, settings: &Settings) -> Deviation {
        let ruling = &self.measured.rulings[*rule_of(model)];
        hitbox_b::measure(self.click, ruling.positions, ruling.size, settings)
    }

    pub(super) fn beside(&self, row: FoulRow, model: Model, settings: &Settings) -> MatchedRow {
        let attack = &self.fight.attacks[self.index];
        MatchedRow {
            row,
            fight: self.fight.number,
            attack: attack.number,
            frame: self.fight.files.locate(attack.at.frame()).1,
            deviation_h: self.deviation(model, settings).horizontal,
            ack_ms: self.ack_ms(settings.ack),
            cps: self.cps,
        }
    }
}
