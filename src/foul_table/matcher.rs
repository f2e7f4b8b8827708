//! Tries each reading of the check on each session, and keeps the one that reproduces the table best.

use super::{FoulTable, Row};
use crate::audit::{AckReading, BoxRule, Deviation, Measured, Model, Settings};
use crate::pipeline::FightReport;
use std::sync::Arc;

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
        u8::from(self.ack.is_some()) * 2 + u8::from(self.cps_agrees) * 2 + u8::from(self.numbers_agree)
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
    fn holds(self, row: &Row, candidate: &Candidate) -> bool {
        (!self.cps || row.cps == candidate.cps)
            && self.ack.is_none_or(|reading| (candidate.ack_ms[reading as usize] - row.ack_ms).abs() <= ACK_SLACK_MS)
    }
}

pub struct Matcher {
    table: FoulTable,
    settings: Settings,
    session: Vec<Arc<FightReport>>,
    verdict: Verdict,
}

impl Matcher {
    pub fn new(table: FoulTable, settings: Settings) -> Matcher {
        let verdict = Verdict { rows: table.rows.len(), best: None, either_model: false };
        Matcher { table, settings, session: Vec::new(), verdict }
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
            .chain(AckReading::ALL.iter().copied().filter(|&other| other != self.settings.ack));
        let mut demands: Vec<Demand> = readings.clone().map(|ack| Demand { ack: Some(ack), cps: true }).collect();
        if self.table.rows.len() >= ROWS_FOR_PARTIAL_MATCH {
            demands.extend(
                readings.map(|ack| Demand { ack: Some(ack), cps: false }).chain([Demand { ack: None, cps: true }]),
            );
        }
        // These columns do not depend on the reading, and rule out most sessions at once.
        demands.retain(|&demand| self.assign(&candidates, |row, candidate| demand.holds(row, candidate)).is_some());
        let paddings = [self.settings.padding]
            .into_iter()
            .chain((0..=PADDING_STEPS).map(|step| (f64::from(step) * PADDING_STEP * 1e3).round() / 1e3));
        let other_boxes = if self.settings.boxes == BoxRule::Nearest { BoxRule::Swept } else { BoxRule::Nearest };
        for boxes in [self.settings.boxes, other_boxes] {
            for &model in Model::ALL {
                for padding in paddings.clone() {
                    let settings = Settings { model: Some(model), padding, boxes, ..self.settings };
                    if let Some(found) =
                        demands.iter().find_map(|&demand| self.attempt(&candidates, &settings, model, demand))
                    {
                        self.consider(found);
                    }
                }
            }
        }
        self.session.clear();
    }

    fn candidates(&self) -> Vec<Candidate> {
        let attacks = self.session.iter().enumerate().flat_map(|(fight, report)| {
            report.attacks.iter().enumerate().map(move |(index, attack)| (fight, index, attack))
        });
        let with_clicks = attacks.filter_map(|(fight, index, attack)| {
            let measured = attack.measured.as_ref().filter(|measured| measured.models.acked.recorded.is_some())?;
            let ack_ms = [measured.since_confirmation, measured.round_trip].map(|span| span.as_millis());
            Some(Candidate { fight, index, number: attack.number, ack_ms, cps: attack.cps })
        });
        with_clicks.collect()
    }

    fn deviation(&self, candidate: &Candidate, settings: &Settings, model: Model) -> Deviation {
        let attack = &self.session[candidate.fight].attacks[candidate.index];
        let measure = |(measured, click): (&Measured, _)| {
            Deviation::measure(click, measured.models[model].positions, measured.confirmed_size, settings)
        };
        attack.measured.as_ref().zip(attack.click).map(measure).unwrap_or_default()
    }

    /// Gives each row the first fitting attack after the last row's, and returns their places.
    fn assign(&self, candidates: &[Candidate], fits: impl Fn(&Row, &Candidate) -> bool) -> Option<Vec<usize>> {
        let mut rest = candidates.iter().enumerate();
        self.table
            .rows
            .iter()
            .map(|row| rest.find(|(_, candidate)| fits(row, candidate)).map(|(place, _)| place))
            .collect()
    }

    fn attempt(&self, candidates: &[Candidate], settings: &Settings, model: Model, demand: Demand) -> Option<Match> {
        let unit = 10f64.powi(-i32::from(self.table.decimals));
        let fits = |row: &Row, candidate: &Candidate| {
            demand.holds(row, candidate) && {
                let deviation = self.deviation(candidate, settings, model);
                let excess = deviation.horizontal - row.deviation_h;
                deviation.is_foul(settings) && (-unit / 2.0 - DEVIATION_SLACK..unit + DEVIATION_SLACK).contains(&excess)
            }
        };
        let loose = self.assign(candidates, fits)?;
        // Where the table's own numbers lead to fitting attacks, they settle which of two like attacks a row means.
        let fouls: Vec<usize> = (0..candidates.len())
            .filter(|&place| self.deviation(&candidates[place], settings, model).is_foul(settings))
            .collect();
        let by_number = self.table.rows.iter().map(|row| {
            fouls
                .get(usize::try_from(row.foul).ok()?.checked_sub(1)?)
                .copied()
                .filter(|&place| fits(row, &candidates[place]))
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
