//! Tries each reading of the check on each session, and keeps the one that reproduces the table best.

use super::{FoulTable, Row};
use crate::audit::Measured;
use crate::check::Deviation;
use crate::check::hitbox_b::{self, is_foul, rule_of};
use crate::runner::FightReport;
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
pub struct MatchedRow {
    pub row: Row,
    pub fight: u64,
    pub attack: u32,
    pub frame: u64,
    pub deviation_h: f64,
    pub ack_ms: f64,
    pub cps: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Match {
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
pub struct Verdict {
    pub rows: usize,
    pub best: Option<Match>,
    /// The other model reproduces the table just as well, so it does not tell them apart.
    pub either_model: bool,
}

impl Verdict {
    pub fn model(&self) -> Option<Model> {
        self.best.as_ref().filter(|_| !self.either_model).map(|best| best.model)
    }
}

impl Match {
    fn strength(&self) -> u8 {
        Demand { ack: self.ack, cps: self.cps_agrees }.strength(self.numbers_agree)
    }
}

/// What an attack is compared by, apart from its deviation.
#[derive(Clone, Copy)]
struct Candidate {
    fight: usize,
    index: usize,
    number: u32,
    ack_ms: [f64; 2],
    cps: u32,
}

/// Which of the other two columns a row must agree in.
#[derive(Clone, Copy)]
struct Demand {
    ack: Option<AckReading>,
    cps: bool,
}

impl Demand {
    fn strength(self, numbers_agree: bool) -> u8 {
        u8::from(self.ack.is_some()) * 2 + u8::from(self.cps) * 2 + u8::from(numbers_agree)
    }

    fn holds(self, row: &Row, candidate: &Candidate) -> bool {
        (!self.cps || row.cps == candidate.cps)
            && self.ack.is_none_or(|reading| (candidate.ack_ms[reading as usize] - row.ack_ms).abs() <= ACK_SLACK_MS)
    }
}

pub struct Matcher {
    table: FoulTable,
    /// How far a deviation may lie from a row's, and still be printed as it.
    tolerance: Range<f64>,
    settings: Settings,
    session: Vec<Arc<FightReport>>,
    verdict: Verdict,
}

impl Matcher {
    pub fn new(table: FoulTable, settings: Settings) -> Matcher {
        let verdict = Verdict { rows: table.rows.len(), best: None, either_model: false };
        let unit = 10f64.powi(-i32::from(table.decimals));
        let tolerance = -unit / 2.0 - DEVIATION_SLACK..unit + DEVIATION_SLACK;
        Matcher { table, tolerance, settings, session: Vec::new(), verdict }
    }

    pub fn add(&mut self, fight: &Arc<FightReport>) {
        if self.session.first().is_some_and(|first| !Arc::ptr_eq(&first.session, &fight.session)) {
            self.match_session();
        }
        self.session.push(Arc::clone(fight));
    }

    pub fn finish(mut self) -> Verdict {
        self.match_session();
        self.verdict
    }

    fn match_session(&mut self) {
        let mut candidates = self.candidates();
        candidates.sort_by_key(|candidate| candidate.number);
        let readings = [self.settings.ack]
            .into_iter()
            .chain(AckReading::VARIANTS.iter().copied().filter(|&other| other != self.settings.ack));
        let mut demands: Vec<Demand> = readings.clone().map(|ack| Demand { ack: Some(ack), cps: true }).collect();
        if self.table.rows.len() >= ROWS_FOR_PARTIAL_MATCH {
            demands.extend(
                readings.map(|ack| Demand { ack: Some(ack), cps: false }).chain([Demand { ack: None, cps: true }]),
            );
        }
        // These columns do not depend on the reading, and rule out most sessions at once.
        demands.retain(|demand| {
            self.assign(candidates.len(), |row, place| demand.holds(row, &candidates[place])).is_some()
        });
        let other_boxes = if self.settings.boxes == BoxRule::Nearest { BoxRule::Swept } else { BoxRule::Nearest };
        for boxes in [self.settings.boxes, other_boxes] {
            for &model in Model::VARIANTS {
                self.try_paddings(&candidates, boxes, model, &demands);
            }
        }
        self.session.clear();
    }

    fn try_paddings(&mut self, candidates: &[Candidate], boxes: BoxRule, model: Model, demands: &[Demand]) {
        let mut demands: Vec<Demand> = demands.iter().copied().filter(|&demand| self.matters(demand, model)).collect();
        if demands.is_empty() {
            return;
        }
        // Padding only shrinks a deviation, so the bare box shows which attacks could be which rows.
        let bare = Settings { model: Some(model), boxes, padding: 0.0, ..self.settings };
        let (suspects, largest): (Vec<Candidate>, Vec<Deviation>) = candidates
            .iter()
            .map(|candidate| (*candidate, self.deviation(candidate, &bare, model)))
            .filter(|(_, deviation)| is_foul(*deviation, &bare))
            .unzip();
        demands.retain(|demand| {
            let could_be = |row: &Row, place: usize| {
                demand.holds(row, &suspects[place]) && largest[place].total - row.deviation_h >= self.tolerance.start
            };
            self.assign(suspects.len(), could_be).is_some()
        });
        let steps = (0..=PADDING_STEPS).map(|step| (f64::from(step) * PADDING_STEP * 1e3).round() / 1e3);
        for padding in [self.settings.padding].into_iter().chain(steps) {
            let settings = Settings { padding, ..bare };
            let mut open = demands.iter().filter(|&&demand| self.matters(demand, model));
            if let Some(found) = open.find_map(|&demand| self.attempt(&suspects, &settings, model, demand)) {
                self.consider(found);
            }
        }
    }

    /// Whether a match could still change the verdict, by beating the best one or by tying with it under another model.
    fn matters(&self, demand: Demand, model: Model) -> bool {
        self.verdict.best.as_ref().is_none_or(|best| match demand.strength(true).cmp(&best.strength()) {
            Ordering::Greater => true,
            Ordering::Equal => model != best.model && !self.verdict.either_model,
            Ordering::Less => false,
        })
    }

    fn candidates(&self) -> Vec<Candidate> {
        let attacks = self.session.iter().enumerate().flat_map(|(fight, report)| {
            report.attacks.iter().enumerate().map(move |(index, attack)| (fight, index, attack))
        });
        let with_clicks = attacks.filter_map(|(fight, index, attack)| {
            let measured = attack.measured.as_ref().filter(|measured| measured.has_click())?;
            let ack_ms = [measured.since_confirmation, measured.round_trip].map(|span| span.as_millis());
            Some(Candidate { fight, index, number: attack.number, ack_ms, cps: attack.cps })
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
    fn assign(&self, attacks: usize, fits: impl Fn(&Row, usize) -> bool) -> Option<Vec<usize>> {
        let mut rest = 0..attacks;
        self.table.rows.iter().map(|row| rest.find(|&place| fits(row, place))).collect()
    }

    fn attempt(&self, candidates: &[Candidate], settings: &Settings, model: Model, demand: Demand) -> Option<Match> {
        let fits = |row: &Row, place: usize| {
            demand.holds(row, &candidates[place]) && {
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
        let ack = demand.ack.unwrap_or(settings.ack);
        let matched = |(&row, &place): (&Row, &usize)| {
            let candidate = &candidates[place];
            let fight = &self.session[candidate.fight];
            let attack = &fight.attacks[candidate.index];
            MatchedRow {
                row,
                fight: fight.number,
                attack: attack.number,
                frame: fight.files.locate(attack.at.frame()).1,
                deviation_h: self.deviation(candidate, settings, model).horizontal,
                ack_ms: candidate.ack_ms[ack as usize],
                cps: candidate.cps,
            }
        };
        let first = self.session.first()?;
        Some(Match {
            settings: Settings { ack, ..*settings },
            model,
            ack: demand.ack,
            cps_agrees: demand.cps,
            numbers_agree: numbered.is_some(),
            session: first.session.facts.number,
            attacker: first.session.facts.attacker.clone(),
            rows: self.table.rows.iter().zip(numbered.as_ref().unwrap_or(&loose)).map(matched).collect(),
        })
    }

    fn consider(&mut self, found: Match) {
        match &self.verdict.best {
            Some(best) if best.strength() > found.strength() => {}
            Some(best) if best.strength() == found.strength() => self.verdict.either_model |= best.model != found.model,
            _ => (self.verdict.best, self.verdict.either_model) = (Some(found), false),
        }
    }
}
