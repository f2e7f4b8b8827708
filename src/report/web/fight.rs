//! A fight on the page: its entry in the list, and what is read only once it is opened.

use super::attack::{AttackView, is_foul};
use crate::audit::{AttackRecord, Tally};
use crate::check::{Cause, Rule};
use crate::engine::FightReport;
use crate::replay::Status;
use crate::report::counts::{Series, Totals, counted_apart, status_lines};
use crate::report::fight::{client_fit, opponents, setting};
use crate::report::text::text;
use crate::report::{Context, Role, Text};
use serde::Serialize;
use std::cmp::Reverse;

#[derive(Serialize)]
pub(crate) struct FightEntry {
    cells: Vec<Text>,
    /// The rest is what the list is searched and sorted by.
    attacker: Text,
    target: Text,
    number: u64,
    unexplained: u64,
    fouls: u64,
}

#[derive(Serialize)]
pub(crate) struct FightDetail {
    title: Text,
    facts: Text,
    apart: Vec<String>,
    /// The index of the rule that a reader should see first.
    first_rule: usize,
    /// By rule.
    lists: Vec<Vec<FoulList>>,
    attacks: Vec<AttackView>,
}

/// A choice of rows for the foul table.
#[derive(Serialize)]
struct FoulList {
    label: Text,
    /// The index of the series whose clicks these fouls are.
    series: usize,
    /// Indices of attacks.
    rows: Vec<usize>,
    /// Whether it opens in place of the first list.
    is_urgent: bool,
    /// Stands in for an empty table.
    #[serde(skip_serializing_if = "Option::is_none")]
    empty: Option<String>,
}

/// What the counts leave out, and why.
pub(crate) fn apart_lines(tally: &Tally, context: &Context) -> Vec<String> {
    counted_apart(tally, context).into_iter().chain(status_lines(tally)).collect()
}

pub(crate) fn fight_entry(fight: &FightReport, context: &Context) -> FightEntry {
    let (attacker, target) = fight.names();
    let fit = fight.session.calibration.fit.into_str();
    let mut cells = vec![format!("Fight {}", fight.number).into(), opponents(fight, " → "), fit.into()];
    cells.extend(Totals::of(&fight.tally, context.settings.rules()).cells(context));
    let recorded = || context.settings.shown_rules().iter().map(|&rule| &fight.tally.recorded[rule]);
    FightEntry {
        cells,
        attacker: Text::foreign(attacker),
        target: Text::foreign(&target),
        number: fight.number,
        unexplained: recorded().map(|tally| tally.count(Cause::Unexplained)).sum(),
        fouls: recorded().map(|tally| tally.fouls).sum(),
    }
}

pub(crate) fn fight_detail(fight: &FightReport, context: &Context) -> FightDetail {
    let rules = context.settings.shown_rules();
    let most_telling = (0..rules.len()).min_by_key(|&index| {
        let recorded = &fight.tally.recorded[rules[index]];
        Reverse((recorded.count(Cause::Unexplained) > 0, recorded.fouls > 0))
    });
    FightDetail {
        title: text![format!("Fight {}: ", fight.number), opponents(fight, " → ")],
        facts: text![setting(fight, " · "), " · ", client_fit(fight)],
        apart: apart_lines(&fight.tally, context),
        first_rule: most_telling.unwrap_or_default(),
        lists: rules.iter().map(|&rule| foul_lists(fight, rule, context)).collect(),
        attacks: fight.attacks.iter().map(|attack| AttackView::new(fight, attack, context)).collect(),
    }
}

/// The recorded fouls, the unexplained ones among them, and each tracker's.
fn foul_lists(fight: &FightReport, rule: Rule, context: &Context) -> Vec<FoulList> {
    let rows_where = |is_listed: &dyn Fn(&AttackRecord) -> bool| -> Vec<usize> {
        (0..fight.attacks.len()).filter(|&index| is_listed(&fight.attacks[index])).collect()
    };
    let label = |name: &str, count: Text, rows: &[usize]| {
        // These are listed, but are in no count.
        let assumed = rows.iter().filter(|&&index| fight.attacks[index].status == Status::SizeAssumed).count();
        let label = text![Text::new(Role::Strong, name), " ", count];
        if assumed > 0 { label.and(Text::new(Role::Range, format!(" + {assumed} size-assumed"))) } else { label }
    };
    let mut lists = Vec::new();
    for (index, series) in Series::all(context).enumerate() {
        let rows = rows_where(&|attack| attack.measured.as_ref().is_some_and(|all| is_foul(all, rule, series)));
        lists.push(FoulList {
            label: label(series.name(context), series.foul_count(&fight.tally, rule), &rows),
            series: index,
            is_urgent: false,
            empty: rows.is_empty().then(|| no_fouls(&fight.tally, rule, series, context)),
            rows,
        });
        if series != Series::Recorded {
            continue;
        }
        let cause = |attack: &AttackRecord| Some(attack.measured.as_ref()?.fouls[rule]?.cause);
        let rows = rows_where(&|attack| cause(attack) == Some(Cause::Unexplained));
        if !rows.is_empty() {
            let count = fight.tally.recorded[rule].count(Cause::Unexplained).to_string();
            let label = label(Cause::Unexplained.into_str(), count.into(), &rows);
            lists.push(FoulList { label, series: index, rows, is_urgent: true, empty: None });
        }
    }
    lists
}

fn no_fouls(tally: &Tally, rule: Rule, series: Series, context: &Context) -> String {
    let no_evidence = |done| format!("No attack in this fight could be {done}, so it is no evidence.");
    match series {
        Series::Recorded if tally.judged == 0 => no_evidence("judged"),
        Series::Recorded => format!("No judged attack in this fight is a foul under {}.", rule.title),
        Series::Replayed(_) if tally.replayed == 0 => no_evidence("replayed"),
        Series::Replayed(_) => {
            format!("{} would have drawn no foul in this fight under {}.", series.name(context), rule.title)
        }
    }
}
