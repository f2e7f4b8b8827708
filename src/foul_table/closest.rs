//! The reading that fits most rows of a table that none reproduces, and how the other rows differ.

use super::attacks::{Candidate, ack_readings, paddings, unpadded_readings};
use super::{FoulRow, FoulTable, MatchedRow};
use crate::check::Rule;
use crate::check::hitbox_b::{is_foul, rule_of};
use crate::settings::{AckReading, Model, Settings};
use std::cmp::Reverse;
use std::ops::Range;
use strum::VariantArray;

/// Bounds the work on a table of thousands of like rows.
const MOST_ROWS_PER_FOUL: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Difference {
    Deviation,
    /// The deviation is the same, but is no foul.
    Threshold,
    Ack,
    Cps,
    /// No attack lies between those of the rows around it.
    NoAttack,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DifferingRow {
    /// From 1 within the table.
    pub place: usize,
    pub row: FoulRow,
    pub nearest: Option<MatchedRow>,
    pub differences: Vec<Difference>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Closest {
    pub settings: Settings,
    pub model: Model,
    pub session: u32,
    pub attacker: String,
    pub differing: Vec<DifferingRow>,
    score: Score,
}

/// Larger is closer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    anchors: usize,
    exact_rows: usize,
    is_in_force: bool,
}

/// A row, and a foul with its deviation and its `ack` or CPS.
#[derive(Clone, Copy)]
struct Anchor {
    row: usize,
    attack: usize,
}

impl Closest {
    pub(crate) fn rule(&self) -> Rule {
        *rule_of(self.model)
    }

    /// How many rows have a foul with their deviation.
    pub(crate) fn anchors(&self) -> usize {
        self.score.anchors
    }
}

pub(super) struct ClosestSearch {
    /// The deviations of each row, by their start.
    sorted_rows: Vec<(Range<f64>, usize)>,
    widest: f64,
    pub closest: Option<Closest>,
}

impl ClosestSearch {
    pub(super) fn new(table: &FoulTable) -> ClosestSearch {
        let mut sorted_rows: Vec<_> = table.rows.iter().map(FoulRow::deviations).zip(0..).collect();
        sorted_rows.sort_by(|(one, _), (other, _)| one.start.total_cmp(&other.start));
        let widest = sorted_rows.iter().map(|(range, _)| range.end - range.start).fold(0.0, f64::max);
        ClosestSearch { sorted_rows, widest, closest: None }
    }

    pub(super) fn add_session(&mut self, table: &FoulTable, attacks: &[Candidate<'_>], in_force: Settings) {
        let Some((smallest, _)) = self.sorted_rows.first().cloned() else { return };
        let mut paddings: Vec<f64> = paddings(in_force.padding).collect();
        paddings.sort_by(f64::total_cmp);
        for (model, unpadded) in unpadded_readings(in_force) {
            let mut fouls: Vec<(usize, f64)> = (0..attacks.len()).map(|attack| (attack, 0.0)).collect();
            for &padding in &paddings {
                let settings = Settings { padding, ..unpadded };
                // More padding only shrinks a deviation, so what drops out stays out.
                fouls.retain_mut(|(attack, horizontal)| {
                    let deviation = attacks[*attack].deviation(model, &settings);
                    *horizontal = deviation.horizontal;
                    is_foul(deviation, &settings) && deviation.total >= smallest.start
                });
                let anchors = longest_chain(&self.anchors(table, attacks, &fouls));
                let exact_rows = |ack: AckReading| {
                    let pairs = anchors.iter().map(|anchor| (&table.rows[anchor.row], &attacks[anchor.attack]));
                    pairs
                        .filter(|(row, attack)| row.allows_ack(attack.ack_ms(ack)) && row.allows_cps(attack.cps))
                        .count()
                };
                let ack =
                    ack_readings(in_force.ack).min_by_key(|&ack| Reverse(exact_rows(ack))).unwrap_or(in_force.ack);
                let is_in_force = (padding, settings.boxes) == (in_force.padding, in_force.boxes);
                let score = Score { anchors: anchors.len(), exact_rows: exact_rows(ack), is_in_force };
                if !anchors.is_empty() && self.closest.as_ref().is_none_or(|closest| score > closest.score) {
                    let (settings, facts) = (Settings { ack, ..settings }, &attacks[0].fight.session.facts);
                    let differing = differing_rows(table, attacks, &anchors, model, &settings);
                    let (session, attacker) = (facts.number, facts.attacker.clone());
                    self.closest = Some(Closest { settings, model, session, attacker, differing, score });
                }
            }
        }
    }

    /// By attack, and for one attack the later row first, so that no chain can use an attack twice.
    fn anchors(&self, table: &FoulTable, attacks: &[Candidate<'_>], fouls: &[(usize, f64)]) -> Vec<Anchor> {
        let mut anchors = Vec::new();
        for &(attack, deviation) in fouls {
            let (candidate, start) = (&attacks[attack], anchors.len());
            let first = self.sorted_rows.partition_point(|(range, _)| range.start + self.widest < deviation);
            let near = self.sorted_rows[first..].iter().take_while(|(range, _)| range.start <= deviation);
            for &(_, row) in near.take(MOST_ROWS_PER_FOUL).filter(|(range, _)| range.contains(&deviation)) {
                let own = &table.rows[row];
                let has_ack = AckReading::VARIANTS.iter().any(|&ack| own.allows_ack(candidate.ack_ms(ack)));
                if has_ack || own.allows_cps(candidate.cps) {
                    anchors.push(Anchor { row, attack });
                }
            }
            anchors[start..].sort_by_key(|anchor| Reverse(anchor.row));
        }
        anchors
    }
}

/// The most anchors whose rows rise with their attacks: a longest increasing subsequence.
fn longest_chain(anchors: &[Anchor]) -> Vec<Anchor> {
    // `ends[n]` ends the chain of n + 1 anchors that stops at the earliest row.
    let (mut ends, mut before) = (Vec::<usize>::new(), Vec::with_capacity(anchors.len()));
    for (index, anchor) in anchors.iter().enumerate() {
        let length = ends.partition_point(|&end| anchors[end].row < anchor.row);
        before.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) if anchors[*end].row > anchor.row => *end = index,
            Some(_) => {}
            None => ends.push(index),
        }
    }
    let backwards = std::iter::successors(ends.last().copied(), |&index| before[index]);
    let mut chain: Vec<Anchor> = backwards.map(|index| anchors[index]).collect();
    chain.reverse();
    chain
}

/// A row without an anchor is set beside the likest attack between its neighbours' anchors.
fn differing_rows(
    table: &FoulTable,
    attacks: &[Candidate<'_>],
    anchors: &[Anchor],
    model: Model,
    settings: &Settings,
) -> Vec<DifferingRow> {
    let deviations: Vec<_> = attacks.iter().map(|attack| attack.deviation(model, settings)).collect();
    let fouls: Vec<usize> = (0..attacks.len()).filter(|&attack| is_foul(deviations[attack], settings)).collect();
    let differences = |row: &FoulRow, attack: usize| {
        let fits = row.deviations().contains(&deviations[attack].horizontal);
        let tests = [
            (Difference::Deviation, fits),
            (Difference::Threshold, !fits || is_foul(deviations[attack], settings)),
            (Difference::Ack, row.allows_ack(attacks[attack].ack_ms(settings.ack))),
            (Difference::Cps, row.allows_cps(attacks[attack].cps)),
        ];
        tests.into_iter().filter(|(_, agrees)| !agrees).map(|(difference, _)| difference)
    };
    let mut first_free = 0;
    let differing = table.rows.iter().enumerate().filter_map(|(index, row)| {
        let next = anchors.partition_point(|anchor| anchor.row < index);
        let between = match anchors.get(next) {
            Some(own) if own.row == index => own.attack..own.attack + 1,
            after => {
                let (next_row, next_attack) =
                    after.map_or((table.rows.len(), attacks.len()), |next| (next.row, next.attack));
                // The rows up to the next anchor need an attack each, if there are enough.
                first_free..next_attack.saturating_sub(next_row - index - 1).max(first_free + 1).min(next_attack)
            }
        };
        let numbered = row.foul.and_then(|number| fouls.get(usize::try_from(number).ok()?.checked_sub(1)?).copied());
        let nearest = between.min_by_key(|&attack| {
            let gap = (deviations[attack].horizontal - row.deviation_h).abs();
            // The bits of floats that are not negative sort as the floats do.
            (differences(row, attack).count(), numbered != Some(attack), gap.to_bits())
        });
        first_free = nearest.map_or(first_free, |attack| attack + 1);
        let differences = nearest.map_or(vec![Difference::NoAttack], |attack| differences(row, attack).collect());
        let nearest = nearest.map(|attack| attacks[attack].beside(*row, model, settings));
        (!differences.is_empty()).then_some(DifferingRow { place: index + 1, row: *row, nearest, differences })
    });
    differing.collect()
}
