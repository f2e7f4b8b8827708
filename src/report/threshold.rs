//! How good the check is: whom it flags, and whether another threshold would do better.

use super::flags::flagged_players;
use super::numbers::{UNKNOWN, counted, share};
use super::players::Identity;
use super::{Context, Document, Summary, Table};
use crate::audit::verdict::Verdict;
use crate::check::{PerRule, Rule, Subject, by_rule};
use crate::engine::FightReport;
use crate::replay::Status;
use crate::settings::MOST_BLOCKS;
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;

const STEPS_PER_BLOCK: f64 = 1e4;

/// A threshold in whole ten-thousandths of a block, so that the one that is printed is the one that was counted with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Step(u32);

impl Step {
    /// For a deviation that no threshold spares.
    const BEYOND: Step = Step(u32::MAX);

    /// The smallest under which this deviation passes.
    fn sparing(deviation: f64) -> Step {
        if deviation > MOST_BLOCKS {
            return Step::BEYOND;
        }
        let below = Step((deviation * STEPS_PER_BLOCK) as u32);
        if deviation > below.blocks() { Step(below.0 + 1) } else { below }
    }

    fn blocks(self) -> f64 {
        f64::from(self.0) / STEPS_PER_BLOCK
    }
}

/// Some judged hits under one rule.
#[derive(Clone, Copy, Debug, Default)]
struct Hits {
    count: u64,
    flagged: u64,
    sparing: Step,
}

impl Hits {
    fn merge(&mut self, other: Hits) {
        self.count += other.count;
        self.flagged += other.flagged;
        self.sparing = self.sparing.max(other.sparing);
    }
}

/// Who is explained is known only at the end, so each player has a few counts. No hit is kept.
#[derive(Debug, Default)]
pub(crate) struct Deviations {
    by_player: BTreeMap<Identity, PerRule<Hits>>,
    unexplained: PerRule<Hits>,
    unexplained_by_step: PerRule<BTreeMap<Step, u64>>,
}

impl Deviations {
    pub(super) fn add(&mut self, fight: &FightReport, rules: &[Rule]) {
        let player = self.by_player.entry(Identity::of(fight)).or_default();
        let judged = fight.attacks.iter().filter(|attack| attack.status == Status::Judged);
        for measured in judged.filter_map(|attack| attack.measured.as_ref()) {
            for &rule in rules {
                let Some(deviation) = measured.rulings[rule].recorded else { continue };
                let sparing = Step::sparing(deviation.total);
                let hit = Hits { count: 1, flagged: measured.fouls[rule].is_some().into(), sparing };
                player[rule].merge(hit);
                if measured.standing.proof().is_some() {
                    self.unexplained[rule].merge(hit);
                    *self.unexplained_by_step[rule].entry(sparing).or_default() += 1;
                }
            }
        }
    }
}

/// One rule's figures, under their names in JSON.
#[derive(Debug, Serialize)]
struct Quality {
    /// `None` where the rule's limit is fixed.
    threshold: Option<f64>,
    explained_players: u64,
    explained_hits: u64,
    explained_flagged: u64,
    unexplained_hits: u64,
    unexplained_caught: u64,
    sparing_threshold: Option<f64>,
    still_caught: Option<u64>,
    /// `None` without hits of both kinds.
    separates: Option<bool>,
}

impl Quality {
    fn of(rule: Rule, summary: &Summary, context: &Context) -> Quality {
        let Deviations { by_player, unexplained, unexplained_by_step } = &summary.deviations;
        let (mut explained, mut explained_players) = (Hits::default(), 0);
        let players = summary.players.iter().filter(|player| player.verdict() == Verdict::Explained);
        for hits in players.filter_map(|player| by_player.get(player.identity)) {
            explained.merge(hits[rule]);
            explained_players += 1;
        }
        let is_tunable = rule.subject != Subject::Reach;
        let sparing =
            (is_tunable && explained.count > 0 && explained.sparing != Step::BEYOND).then_some(explained.sparing);
        let still_caught =
            sparing.map(|step| unexplained_by_step[rule].range(Step(step.0 + 1)..).map(|(_, count)| count).sum());
        let unexplained = unexplained[rule];
        Quality {
            threshold: is_tunable.then(|| context.settings.check().threshold(rule, &context.settings)),
            explained_players,
            explained_hits: explained.count,
            explained_flagged: explained.flagged,
            unexplained_hits: unexplained.count,
            unexplained_caught: unexplained.flagged,
            sparing_threshold: sparing.map(Step::blocks),
            still_caught,
            separates: (is_tunable && explained.count > 0 && unexplained.count > 0)
                .then(|| still_caught == Some(unexplained.count)),
        }
    }

    fn sentence(&self, rule: Rule) -> String {
        let (title, unexplained) = (rule.title, counted(self.unexplained_hits, "unexplained hit"));
        match (self.sparing_threshold.zip(self.still_caught), self.separates) {
            _ if self.threshold.is_none() => "The limits on reach are fixed, and no threshold changes them.".into(),
            _ if self.explained_hits == 0 => {
                "No judged hit is an explained player's, so nothing shows which threshold would spare honest play."
                    .into()
            }
            (None, _) => {
                format!("Under {title}, no threshold up to {MOST_BLOCKS} blocks spares the explained players.")
            }
            (Some(_), None) => {
                "No hit is unexplained, so nothing shows what another threshold would let through.".into()
            }
            (Some((threshold, _)), Some(true)) => format!(
                "Under {title}, a threshold of {threshold} separates these hits: it spares the explained players and \
                 catches {} of {unexplained}.",
                self.unexplained_hits
            ),
            (Some((threshold, caught)), Some(false)) => format!(
                "Under {title}, no threshold separates them: {threshold} spares the explained players, and lets {} of \
                 {unexplained} through.",
                self.unexplained_hits - caught
            ),
        }
    }
}

/// Empty if there is neither an explained player's hit nor an unexplained one.
pub(crate) fn check_quality(summary: &Summary, context: &Context) -> Document {
    let has_flags = context.settings.check().raises_flags();
    let mut table = Table::default()
        .left(["Check"])
        .hinted("threshold", "A deviation above this is a foul, in blocks")
        .hinted(
            if has_flags { "fails explained" } else { "flags explained" },
            "The fouls among the judged hits of players whose verdict is explained",
        )
        .hinted("catches unexplained", "The fouls among the hits that are proven to be outside any honest box")
        .hinted("sparing threshold", "The smallest threshold that flags none of the explained players’ hits")
        .hinted("would catch", "The unexplained hits that would still be fouls at that threshold");
    let (mut document, mut sentences) = (Document::default(), Vec::new());
    for &rule in context.settings.shown_rules() {
        let quality = Quality::of(rule, summary, context);
        if quality.explained_hits + quality.unexplained_hits == 0 {
            continue;
        }
        table.row([
            rule.title.to_owned(),
            quality.threshold.map_or_else(|| UNKNOWN.to_owned(), |threshold| threshold.to_string()),
            share(quality.explained_flagged, quality.explained_hits),
            share(quality.unexplained_caught, quality.unexplained_hits),
            quality.sparing_threshold.map_or_else(|| UNKNOWN.to_owned(), |threshold| threshold.to_string()),
            quality.still_caught.map_or_else(|| UNKNOWN.to_owned(), |caught| share(caught, quality.unexplained_hits)),
        ]);
        sentences.push(quality.sentence(rule));
    }
    if table.rows.is_empty() {
        return document;
    }
    sentences.dedup();
    sentences.extend(flagged_players(summary, context));
    document.heading("How good is the check?");
    document.table(table);
    document.lines(sentences);
    document
}

pub(super) fn check_quality_record(summary: &Summary, context: &Context) -> Value {
    json!(by_rule(context.settings.rules(), |rule| {
        let quality = Quality::of(rule, summary, context);
        let mut record = json!(quality);
        record["sentence"] = quality.sentence(rule).into();
        record
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sparing_step_is_the_smallest_that_passes() {
        for on_step in (0..20_000).map(|step| Step(step).blocks()) {
            for deviation in [on_step, on_step.next_up(), on_step.next_down().max(0.0)] {
                let step = Step::sparing(deviation);
                assert!(deviation <= step.blocks() && (step.0 == 0 || deviation > Step(step.0 - 1).blocks()));
            }
        }
        assert_eq!(Step::sparing(1e38), Step::BEYOND);
    }
}
