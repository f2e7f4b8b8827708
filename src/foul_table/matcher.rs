//! Tries each reading of the check on each session, and keeps the one that reproduces the table best.

use super::{FoulRow, FoulTable};
use crate::audit::Measured;
use crate::check::hitbox_b::{self, is_foul, rule_of};
use crate::check::{Deviation, Rule};
use crate::engine::FightReport;
use crate::model::Span;
use crate::settings::{AckReading, BoxRule, Model, Settings};
use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;
use strum::VariantArray;

/// Paddings are tried from 0 to 0.3 block in these steps, after the one in force.
const PADDING_STEP: f64 = 0.005;
const PADDING_STEPS: u32 = 60;
/// A server computes in f32, and may round or truncate.
const DEVIATION_SLACK: f64 = 1e-4;
const ACK_SLACK_MS: f64 = 1.0;
/// With fewer rows, a match on deviation and only one other column could be chance.
const ROWS_FOR_PARTIAL_MATCH: usize = 3;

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

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Match {
    /// The settings that reproduce the table.
    pub settings: Settings,
    pub model: Model,
    /// `None` if neither reading gives the ack column.
    pub ack: Option<AckReading>,
    pub cps_agrees: bool,
    pub numbers_agree: bool,
    pub session: u32,
    pub attacker: String,
    pub rows: Vec<MatchedRow>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MatchOutcome {
    pub rows: usize,
    pub best: Option<Match>,
    /// The other model reproduces the table just as well, so it does not tell them apart.
    pub either_model: bool,
}

impl MatchOutcome {
    pub(crate) fn model(&self) -> Option<Model> {
        self.best.as_ref().filter(|_| !self.either_model).map(|best| best.model)
    }
}

impl Match {
    /// The rule that reproduces the table.
    pub(crate) fn rule(&self) -> Rule {
        *rule_of(self.model)
    }

    fn strength(&self) -> u8 {
        Agreement { ack: self.ack, cps: self.cps_agrees }.strength(self.numbers_agree)
    }
}

/// What an attack is compared by, apart from its deviation.
#[derive(Clone, Copy)]
struct Candidate {
    fight: usize,
    index: usize,
    number: u32,
    since_confirmation: Span,
    round_trip: Span,
    cps: u32,
}

impl Candidate {
    fn ack_ms(&self, reading: AckReading) -> f64 {
        match reading {
            AckReading::SinceConfirmation => self.since_confirmation.as_millis(),
            AckReading::RoundTrip => self.round_trip.as_millis(),
        }
    }
}

/// The paddings to try, in order. Each step is rounded, so that a profile shows it as a short number.
fn paddings(in_force: f64) -> impl Iterator<Item = f64> {
    let steps = (0..=PADDING_STEPS).map(|step| (f64::from(step) * PADDING_STEP * 1e3).round() / 1e3);
    std::iter::once(in_force).chain(steps)
}

/// Which of the other two columns a row must agree in.
#[derive(Clone, Copy)]
struct Agreement {
    ack: Option<AckReading>,
    cps: bool,
}

impl Agreement {
    fn strength(self, numbers_agree: bool) -> u8 {
        u8::from(self.ack.is_some()) * 2 + u8::from(self.cps) * 2 + u8::from(numbers_agree)
    }

    fn holds(self, row: &FoulRow, candidate: &Candidate) -> bool {
        (!self.cps || row.cps == candidate.cps)
            && self.ack.is_none_or(|reading| (candidate.ack_ms(reading) - row.ack_ms).abs() <= ACK_SLACK_MS)
    }
}

pub(crate) struct Matcher {
    table: FoulTable,
    /// How far a deviation may lie from a row's, and still be printed as it.
    tolerance: Range<f64>,
    settings: Settings,
    session: Vec<Arc<FightReport>>,
    outcome: MatchOutcome,
}

impl Matcher {
    pub(crate) fn new(table: FoulTable, settings: Settings) -> Matcher {
        let outcome = MatchOutcome { rows: table.rows.len(), best: None, either_model: false };
        let unit = 10f64.powi(-i32::from(table.decimals));
        let tolerance = -unit / 2.0 - DEVIATION_SLACK..unit + DEVIATION_SLACK;
        Matcher { table, tolerance, settings, session: Vec::new(), outcome }
    }

    pub(crate) fn add(&mut self, fight: &Arc<FightReport>) {
        if self.session.first().is_some_and(|first| !Arc::ptr_eq(&first.session, &fight.session)) {
            self.match_session();
        }
        self.session.push(Arc::clone(fight));
    }

    pub(crate) fn finish(mut self) -> MatchOutcome {
        self.match_session();
        self.outcome
    }

    fn match_session(&mut self) {
        let mut candidates = self.candidates();
        candidates.sort_by_key(|candidate| candidate.number);
        let readings = [self.settings.ack]
            .into_iter()
            .chain(AckReading::VARIANTS.iter().copied().filter(|&other| other != self.settings.ack));
        let mut agreements: Vec<Agreement> =
            readings.clone().map(|ack| Agreement { ack: Some(ack), cps: true }).collect();
        if self.table.rows.len() >= ROWS_FOR_PARTIAL_MATCH {
            agreements.extend(
                readings
                    .map(|ack| Agreement { ack: Some(ack), cps: false })
                    .chain([Agreement { ack: None, cps: true }]),
            );
        }
        // These columns do not depend on the reading, and rule out most sessions at once.
        agreements.retain(|agreement| {
            self.assign(candidates.len(), |row, place| agreement.holds(row, &candidates[place])).is_some()
        });
        let other_boxes = if self.settings.boxes == BoxRule::Nearest { BoxRule::Swept } else { BoxRule::Nearest };
        for boxes in [self.settings.boxes, other_boxes] {
            for &model in Model::VARIANTS {
                self.try_paddings(&candidates, boxes, model, &agreements);
            }
        }
        self.session.clear();
    }

    /// Looks for the padding with which one model and box rule reproduce the table.
    fn try_paddings(&mut self, candidates: &[Candidate], boxes: BoxRule, model: Model, agreements: &[Agreement]) {
        if !agreements.iter().any(|&agreement| self.could_change_outcome(agreement, model)) {
            return;
        }
        let unpadded = Settings { model: Some(model), boxes, padding: 0.0, ..self.settings };

        // Padding only shrinks a deviation. So an attack that passes without any is no row of the table, and no attack
        // is a row that shows more than its unpadded deviation.
        let mut possible_fouls = Vec::new();
        let mut unpadded_deviations = Vec::new();
        for candidate in candidates {
            let deviation = self.deviation(candidate, &unpadded, model);
            if is_foul(deviation, &unpadded) {
                possible_fouls.push(*candidate);
                unpadded_deviations.push(deviation.total);
            }
        }
        let is_within_reach = |agreement: &Agreement| {
            let could_be = |row: &FoulRow, place: usize| {
                agreement.holds(row, &possible_fouls[place])
                    && unpadded_deviations[place] - row.deviation_h >= self.tolerance.start
            };
            self.assign(possible_fouls.len(), could_be).is_some()
        };
        let agreements: Vec<Agreement> = agreements.iter().copied().filter(is_within_reach).collect();

        for padding in paddings(self.settings.padding) {
            let settings = Settings { padding, ..unpadded };
            // The strictest agreement comes first, so the first match is this padding's best.
            for &agreement in &agreements {
                if self.could_change_outcome(agreement, model)
                    && let Some(found) = self.attempt(&possible_fouls, &settings, model, agreement)
                {
                    self.consider(found);
                    break;
                }
            }
        }
    }

    /// Whether a match could still change the outcome, by beating the best one or by tying with it under another model.
    fn could_change_outcome(&self, agreement: Agreement, model: Model) -> bool {
        self.outcome.best.as_ref().is_none_or(|best| match agreement.strength(true).cmp(&best.strength()) {
            Ordering::Greater => true,
            Ordering::Equal => model != best.model && !self.outcome.either_model,
            Ordering::Less => false,
        })
    }

    fn candidates(&self) -> Vec<Candidate> {
        let attacks = self.session.iter().enumerate().flat_map(|(fight, report)| {
            report.attacks.iter().enumerate().map(move |(index, attack)| (fight, index, attack))
        });
        let with_clicks = attacks.filter_map(|(fight, index, attack)| {
            let measured = attack.measured.as_ref().filter(|measured| measured.has_click())?;
            let Measured { since_confirmation, round_trip, .. } = *measured;
            Some(Candidate { fight, index, number: attack.number, since_confirmation, round_trip, cps: attack.cps })
        });
        with_clicks.collect()
    }

    fn deviation(&self, candidate: &Candidate, settings: &Settings, model: Model) -> Deviation {
        let attack = &self.session[candidate.fight].attacks[candidate.index];
        let measure = |(measured, click): (&Measured, _)| {
            let ruling = &measured.rulings[*rule_of(model)];
            hitbox_b::measure(click, ruling.positions, ruling.size, settings)
        };
        attack.measured.as_ref().zip(attack.click).map(measure).unwrap_or_default()
    }

    /// Gives each row the first fitting attack after the last row's, and returns their places.
    fn assign(&self, attacks: usize, fits: impl Fn(&FoulRow, usize) -> bool) -> Option<Vec<usize>> {
        let mut rest = 0..attacks;
        self.table.rows.iter().map(|row| rest.find(|&place| fits(row, place))).collect()
    }

    fn attempt(
        &self,
        candidates: &[Candidate],
        settings: &Settings,
        model: Model,
        agreement: Agreement,
    ) -> Option<Match> {
        let fits = |row: &FoulRow, place: usize| {
            agreement.holds(row, &candidates[place]) && {
                let deviation = self.deviation(&candidates[place], settings, model);
                is_foul(deviation, settings) && self.tolerance.contains(&(deviation.horizontal - row.deviation_h))
            }
        };
        let loose = self.assign(candidates.len(), fits)?;
        // Where the table's own numbers lead to fitting attacks, they settle which of two like attacks a row means.
        let fouls: Vec<usize> = (0..candidates.len())
            .filter(|&place| is_foul(self.deviation(&candidates[place], settings, model), settings))
            .collect();
        let by_number = self.table.rows.iter().map(|row| {
            fouls.get(usize::try_from(row.foul).ok()?.checked_sub(1)?).copied().filter(|&place| fits(row, place))
        });
        let numbered: Option<Vec<usize>> = by_number.collect();
        let ack = agreement.ack.unwrap_or(settings.ack);
        let matched = |(&row, &place): (&FoulRow, &usize)| {
            let candidate = &candidates[place];
            let fight = &self.session[candidate.fight];
            let attack = &fight.attacks[candidate.index];
            MatchedRow {
                row,
                fight: fight.number,
                attack: attack.number,
                frame: fight.files.locate(attack.at.frame()).1,
                deviation_h: self.deviation(candidate, settings, model).horizontal,
                ack_ms: candidate.ack_ms(ack),
                cps: candidate.cps,
            }
        };
        let first = self.session.first()?;
        Some(Match {
            settings: Settings { ack, ..*settings },
            model,
            ack: agreement.ack,
            cps_agrees: agreement.cps,
            numbers_agree: numbered.is_some(),
            session: first.session.facts.number,
            attacker: first.session.facts.attacker.clone(),
            rows: self.table.rows.iter().zip(numbered.as_ref().unwrap_or(&loose)).map(matched).collect(),
        })
    }

    fn consider(&mut self, found: Match) {
        match &self.outcome.best {
            Some(best) if best.strength() > found.strength() => {}
            Some(best) if best.strength() == found.strength() => self.outcome.either_model |= best.model != found.model,
            _ => (self.outcome.best, self.outcome.either_model) = (Some(found), false),
        }
    }
}
