//! Tries each reading of the check on each session, and keeps the one that reproduces the table best.

use super::attacks::{Candidate, PADDING_STEPS, ack_readings, paddings, unpadded_readings};
use super::closest::ClosestSearch;
use super::{Closest, FoulRow, FoulTable, MatchedRow};
use crate::check::Rule;
use crate::check::hitbox_b::{is_foul, rule_of};
use crate::engine::FightReport;
use crate::settings::{AckReading, BoxRule, Model, Settings};
use std::cmp::{Ordering, Reverse};
use std::sync::Arc;
use strum::VariantArray;

/// With fewer rows, a match on deviation and only one other column could be chance.
const ROWS_FOR_PARTIAL_MATCH: usize = 3;
/// A table without `ack` or CPS is not taken as reproduced if chance would do as well more often than this.
const MOST_CHANCE: f64 = 0.05;
/// The fouls within this many blocks of a row show how common its deviation is.
const NEIGHBOURHOOD: f64 = 0.05;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Match {
    /// The settings that reproduce the table.
    pub settings: Settings,
    pub model: Model,
    /// `None` if neither reading gives the ack column, or there is none.
    pub ack: Option<AckReading>,
    pub cps_agrees: bool,
    pub numbers_agree: bool,
    pub session: u32,
    pub attacker: String,
    pub rows: Vec<MatchedRow>,
    /// How many such matches chance would give in one session. `None` where every column makes that negligible.
    chance: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MatchOutcome {
    pub table: FoulTable,
    pub best: Option<Match>,
    /// The other model reproduces the table just as well, so it does not tell them apart.
    pub either_model: bool,
    /// Only without a match.
    pub closest: Option<Closest>,
    /// The settings that the search started from.
    pub given: Settings,
}

impl MatchOutcome {
    pub(crate) fn model(&self) -> Option<Model> {
        self.best.as_ref().filter(|_| !self.either_model).map(|best| best.model)
    }

    /// The settings under which a report's foul table is the server's. Both models stay in view, if they were.
    pub(crate) fn settings(&self) -> Settings {
        self.best.as_ref().map_or(self.given, |best| Settings { model: self.given.model, ..best.settings })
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

/// Which of the other two columns a row must agree in.
#[derive(Clone, Copy)]
struct Agreement {
    ack: Option<AckReading>,
    cps: bool,
}

impl Agreement {
    /// Those worth trying, the strictest first.
    fn all(table: &FoulTable, in_force: AckReading) -> Vec<Agreement> {
        let acks = ack_readings(in_force).filter(|_| table.has_ack()).map(Some).chain([None]);
        let with_cps = |ack| [true, false].map(|cps| Agreement { ack, cps });
        let is_full = table.has_ack() && table.has_cps();
        let is_enough = |agreement: &Agreement| match (agreement.ack.is_some(), agreement.cps) {
            (_, true) if !table.has_cps() => false,
            (true, true) => true,
            (false, false) => !is_full,
            _ => !is_full || table.rows.len() >= ROWS_FOR_PARTIAL_MATCH,
        };
        let mut all: Vec<_> = acks.flat_map(with_cps).filter(is_enough).collect();
        all.sort_by_key(|agreement| Reverse(agreement.strength(false)));
        all
    }

    fn strength(self, numbers_agree: bool) -> u8 {
        u8::from(self.ack.is_some()) * 2 + u8::from(self.cps) * 2 + u8::from(numbers_agree)
    }

    fn holds(self, row: &FoulRow, candidate: &Candidate<'_>) -> bool {
        (!self.cps || row.allows_cps(candidate.cps)) && self.ack.is_none_or(|ack| row.allows_ack(candidate.ack_ms(ack)))
    }
}

pub(crate) struct Matcher {
    session: Vec<Arc<FightReport>>,
    sessions: u32,
    closest: ClosestSearch,
    outcome: MatchOutcome,
}

impl Matcher {
    pub(crate) fn new(table: FoulTable, given: Settings) -> Matcher {
        let closest = ClosestSearch::new(&table);
        let outcome = MatchOutcome { table, best: None, either_model: false, closest: None, given };
        Matcher { session: Vec::new(), sessions: 0, closest, outcome }
    }

    pub(crate) fn add(&mut self, fight: &Arc<FightReport>) {
        if self.session.first().is_some_and(|first| !Arc::ptr_eq(&first.session, &fight.session)) {
            self.match_session();
        }
        self.session.push(Arc::clone(fight));
    }

    pub(crate) fn finish(mut self) -> MatchOutcome {
        self.match_session();
        // Each session was another try at it.
        let sessions = f64::from(self.sessions);
        let is_chance = |best: &Match| best.chance.is_some_and(|chance| chance * sessions > MOST_CHANCE);
        if self.outcome.best.as_ref().is_none_or(is_chance) {
            return MatchOutcome { best: None, either_model: false, closest: self.closest.closest, ..self.outcome };
        }
        self.outcome
    }

    fn match_session(&mut self) {
        let fights = std::mem::take(&mut self.session);
        let (candidates, given) = (Candidate::all(fights.iter().map(Arc::as_ref)), self.outcome.given);
        self.sessions += 1;
        // These columns do not depend on the reading, and rule out most sessions at once.
        let mut agreements = Agreement::all(&self.outcome.table, given.ack);
        agreements.retain(|agreement| {
            self.assign(candidates.len(), |row, place| agreement.holds(row, &candidates[place])).is_some()
        });
        for (model, unpadded) in unpadded_readings(given) {
            self.try_paddings(&candidates, model, &unpadded, &agreements);
        }
        if self.outcome.best.as_ref().is_none_or(|best| best.chance.is_some()) {
            self.closest.add_session(&self.outcome.table, &candidates, given);
        }
    }

    /// Looks for the padding with which one model and box rule reproduce the table.
    fn try_paddings(
        &mut self,
        candidates: &[Candidate<'_>],
        model: Model,
        unpadded: &Settings,
        agreements: &[Agreement],
    ) {
        if !agreements.iter().any(|&agreement| self.could_change_outcome(agreement, model)) {
            return;
        }
        // Padding only shrinks a deviation. So an attack that passes without any is no row of the table, and no attack
        // is a row that shows more than its unpadded deviation.
        let (possible_fouls, unpadded_deviations): (Vec<_>, Vec<_>) = candidates
            .iter()
            .map(|candidate| (*candidate, candidate.deviation(model, unpadded)))
            .filter(|(_, deviation)| is_foul(*deviation, unpadded))
            .unzip();
        let is_within_reach = |agreement: &Agreement| {
            let could_be = |row: &FoulRow, place: usize| {
                agreement.holds(row, &possible_fouls[place])
                    && unpadded_deviations[place].total >= row.deviations().start
            };
            self.assign(possible_fouls.len(), could_be).is_some()
        };
        let agreements: Vec<Agreement> = agreements.iter().copied().filter(is_within_reach).collect();

        for padding in paddings(self.outcome.given.padding) {
            let settings = Settings { padding, ..*unpadded };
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

    /// Gives each row the first fitting attack after the last row's, and returns their places.
    fn assign(&self, attacks: usize, fits: impl Fn(&FoulRow, usize) -> bool) -> Option<Vec<usize>> {
        let mut rest = 0..attacks;
        self.outcome.table.rows.iter().map(|row| rest.find(|&place| fits(row, place))).collect()
    }

    fn attempt(
        &self,
        candidates: &[Candidate<'_>],
        settings: &Settings,
        model: Model,
        agreement: Agreement,
    ) -> Option<Match> {
        let table = &self.outcome.table;
        let fits = |row: &FoulRow, place: usize| {
            agreement.holds(row, &candidates[place]) && {
                let deviation = candidates[place].deviation(model, settings);
                is_foul(deviation, settings) && row.deviations().contains(&deviation.horizontal)
            }
        };
        let loose = self.assign(candidates.len(), fits)?;
        // Where the table's own numbers lead to fitting attacks, they settle which of two like attacks a row means.
        let fouls: Vec<usize> = (0..candidates.len())
            .filter(|&place| is_foul(candidates[place].deviation(model, settings), settings))
            .collect();
        let by_number = table.rows.iter().map(|row| {
            fouls.get(usize::try_from(row.foul?).ok()?.checked_sub(1)?).copied().filter(|&place| fits(row, place))
        });
        let numbered: Option<Vec<usize>> = by_number.collect();

        let chance = (!(table.has_ack() && table.has_cps())).then(|| {
            let fouls: Vec<_> = fouls.iter().map(|&place| candidates[place]).collect();
            self.chance(&fouls, settings, model, agreement, numbered.is_some())
        });
        if chance > Some(MOST_CHANCE) {
            return None;
        }
        let settings = Settings { ack: agreement.ack.unwrap_or(settings.ack), ..*settings };
        let beside = |(&row, &place): (&FoulRow, &usize)| candidates[place].beside(row, model, &settings);
        let facts = &candidates.first()?.fight.session.facts;
        Some(Match {
            settings,
            model,
            ack: agreement.ack,
            cps_agrees: agreement.cps,
            numbers_agree: numbered.is_some(),
            session: facts.number,
            attacker: facts.attacker.clone(),
            rows: table.rows.iter().zip(numbered.as_ref().unwrap_or(&loose)).map(beside).collect(),
            chance,
        })
    }

    /// The expected number of ways in which an unrelated table would fit these fouls as well.
    fn chance(
        &self,
        fouls: &[Candidate<'_>],
        settings: &Settings,
        model: Model,
        agreement: Agreement,
        numbered: bool,
    ) -> f64 {
        let MatchOutcome { table, given, .. } = &self.outcome;
        let deviations: Vec<f64> = fouls.iter().map(|foul| foul.deviation(model, settings).horizontal).collect();
        // In logarithms, since the product of thousands of factors can pass through infinity.
        let rows = table.rows.iter().zip(1u32..).map(|(row, place)| {
            let width = row.deviations().end - row.deviations().start;
            let reach = NEIGHBOURHOOD.max(width);
            let neighbours = fouls.iter().zip(&deviations).filter(|&(foul, deviation)| {
                (deviation - row.deviation_h).abs() <= reach && agreement.holds(row, foul)
            });
            let fitting = neighbours.count() as f64 * width / (reach + reach.min(row.deviation_h));
            // A number allows a row only one of the fouls. Without numbers, only one of the rows' orders will do.
            libm::log(fitting / if numbered { fouls.len() as f64 } else { f64::from(place) })
        });
        let is_in_force = (settings.padding, settings.boxes) == (given.padding, given.boxes);
        let shapes = if is_in_force { 1 } else { BoxRule::VARIANTS.len() * (PADDING_STEPS as usize + 1) };
        libm::exp(rows.sum()) * (Model::VARIANTS.len() * shapes) as f64
    }

    fn consider(&mut self, found: Match) {
        match &self.outcome.best {
            Some(best) if best.strength() > found.strength() => {}
            Some(best) if best.strength() == found.strength() => self.outcome.either_model |= best.model != found.model,
            _ => (self.outcome.best, self.outcome.either_model) = (Some(found), false),
        }
    }
}
