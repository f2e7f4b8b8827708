//! Which of a player's hits a reader should see first.

use crate::audit::AttackRecord;
use crate::check::Rule;
use crate::engine::FightReport;
use crate::replay::Status;
use serde::Serialize;
use std::cmp::Reverse;

/// Greater is worse. The fields are compared in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Severity {
    is_proven: bool,
    /// What is proven beyond the game's, in millionths of a block.
    reach: u64,
    is_judged: bool,
    /// The index of the first rule that makes it a foul. Deviations under different rules do not compare.
    fouled: Option<Reverse<usize>>,
    /// In millionths of a block.
    deviation: u64,
}

impl Severity {
    fn of(attack: &AttackRecord, rules: &[Rule]) -> Severity {
        let measured = attack.measured.as_ref();
        let fouled = measured.and_then(|measured| rules.iter().position(|&rule| measured.fouls[rule].is_some()));
        let deviation = measured.and_then(|measured| measured.rulings[rules[fouled.unwrap_or(0)]].recorded);
        Severity {
            is_proven: attack.is_proven(),
            reach: attack.reach.and_then(|reach| reach.proven()).map_or(0, |blocks| (blocks * 1e6) as u64),
            is_judged: attack.status == Status::Judged,
            fouled: fouled.map(Reverse),
            deviation: deviation.map_or(0, |deviation| (deviation.total * 1e6) as u64),
        }
    }
}

/// Where the page shows an attack.
#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Hit {
    pub fight: u64,
    attack: u32,
    rule: &'static str,
    #[serde(skip)]
    pub severity: Severity,
    /// Within the fight.
    #[serde(skip)]
    pub index: usize,
}

/// At most `count` of a fight's attacks, worst first.
pub(super) fn worst_hits(fight: &FightReport, rules: &[Rule], count: usize) -> Vec<Hit> {
    let mut hits: Vec<Hit> = Vec::with_capacity(count + 1);
    for (index, attack) in fight.attacks.iter().enumerate() {
        let severity = Severity::of(attack, rules);
        let rule = rules[severity.fouled.map_or(0, |Reverse(first)| first)].name;
        let place = hits.partition_point(|hit| hit.severity >= severity);
        hits.insert(place, Hit { fight: fight.number, attack: attack.number, rule, severity, index });
        hits.truncate(count);
    }
    hits
}
