//! A fight on the page: its entry in the list, and what is read only once it is opened.

use super::attack::{AttackView, is_foul};
use super::worst::{Hit, worst_hits};
use crate::audit::{AttackRecord, Tally};
use crate::check::{Rule, Subject};
use crate::engine::FightReport;
use crate::replay::Status;
use crate::report::counts::{Series, Totals, counted_apart, status_lines, with_total_columns};
use crate::report::fight::{client_fit, opponents, setting};
use crate::report::text::text;
use crate::report::{Context, Role, Table, Text};
use serde::Serialize;

pub(crate) struct FightView {
    pub entry: FightEntry,
    pub detail: FightDetail,
}

#[derive(Serialize)]
pub(crate) struct FightEntry {
    number: u64,
    /// Under [`fights_table`].
    cells: Vec<Text>,
    target: Text,
    /// Where the fight opens.
    worst: Option<Hit>,
}

#[derive(Serialize)]
pub(crate) struct FightDetail {
    title: Text,
    facts: Text,
    apart: Vec<String>,
    /// Says so, if only the worst hits are here.
    excerpt: Option<String>,
    /// By rule. The last of each has every attack that is here.
    lists: Vec<Vec<AttackList>>,
    attacks: Vec<AttackView>,
}

/// A choice of rows for the table of attacks.
#[derive(Serialize)]
struct AttackList {
    /// Names it in an address.
    key: String,
    label: Text,
    /// The index of the series whose clicks it is about.
    series: usize,
    /// Indices of attacks.
    rows: Vec<usize>,
    /// Stands in for an empty table.
    #[serde(skip_serializing_if = "Option::is_none")]
    empty: Option<String>,
}

impl AttackList {
    fn of_recorded(key: &str, name: &str, rows: Vec<usize>) -> AttackList {
        let label = text![Text::new(Role::Strong, name), format!(" {}", rows.len())];
        AttackList { key: key.to_owned(), label, series: 0, rows, empty: None }
    }
}

/// What the counts leave out, and why.
pub(crate) fn apart_lines(tally: &Tally, context: &Context) -> Vec<String> {
    counted_apart(tally, context).into_iter().chain(status_lines(tally)).collect()
}

/// The table with no rows yet.
pub(super) fn fights_table(context: &Context) -> Table {
    with_total_columns(Table::default().left(["Fight", "Attacker → target", "Start (UTC)"]), context)
}

/// The whole fight, or `only` its worst hits.
pub(super) fn fight_view(fight: &FightReport, only: Option<&[Hit]>, context: &Context) -> FightView {
    let (rules, total) = (context.settings.shown_rules(), fight.attacks.len());
    let only = only.filter(|hits| hits.len() < total);
    let start = fight.first().at.time.civil().strftime("%F %T").to_string();
    let mut cells = vec![format!("Fight {}", fight.number).into(), opponents(fight, " → "), start.into()];
    cells.extend(Totals::of(&fight.tally, context.settings.rules()).cells(context));
    let entry = FightEntry {
        number: fight.number,
        cells,
        target: Text::foreign(&fight.names().1),
        worst: worst_hits(fight, rules, 1).pop(),
    };

    let view = |attack| AttackView::new(fight, attack, context);
    let lists = |&rule| match only {
        Some(hits) => vec![AttackList::of_recorded("worst", "worst hits", (0..hits.len()).collect())],
        None => attack_lists(fight, rule, context),
    };
    let detail = FightDetail {
        title: text![format!("Fight {}: ", fight.number), opponents(fight, " → ")],
        facts: text![setting(fight, " · "), " · ", client_fit(fight)],
        apart: apart_lines(&fight.tally, context),
        excerpt: only.map(|hits| {
            format!(
                "Only the {} worst of this fight’s {total} attacks are on this page. `--fight {} --all` shows them all.",
                hits.len(),
                fight.number
            )
        }),
        lists: rules.iter().map(lists).collect(),
        attacks: match only {
            Some(hits) => hits.iter().map(|hit| view(&fight.attacks[hit.index])).collect(),
            None => fight.attacks.iter().map(view).collect(),
        },
    };
    FightView { entry, detail }
}

/// The proven hits, the recorded fouls, each tracker's, and every attack.
fn attack_lists(fight: &FightReport, rule: Rule, context: &Context) -> Vec<AttackList> {
    let rows_where = |is_listed: &dyn Fn(&AttackRecord) -> bool| -> Vec<usize> {
        (0..fight.attacks.len()).filter(|&index| is_listed(&fight.attacks[index])).collect()
    };
    let mut lists = vec![AttackList::of_recorded("proven", "proven hits", rows_where(&|attack| attack.is_proven()))];
    lists.retain(|proven| !proven.rows.is_empty());
    for (index, series) in Series::all(context).enumerate().filter(|&(index, _)| index == 0 || rule.is_replayed()) {
        let rows = rows_where(&|attack| attack.measured.as_ref().is_some_and(|all| is_foul(all, rule, series)));
        let key = format!("{} fouls", series.name(context));
        let mut label = text![Text::new(Role::Strong, &key), " ", series.foul_count(&fight.tally, rule)];
        // These are listed, but are in no count.
        let assumed = rows.iter().filter(|&&index| fight.attacks[index].status == Status::SizeAssumed).count();
        if assumed > 0 {
            label = label.and(Text::new(Role::Range, format!(" + {assumed} size-assumed")));
        }
        let empty = rows.is_empty().then(|| no_fouls(&fight.tally, rule, series, context));
        lists.push(AttackList { key, label, series: index, rows, empty });
    }
    lists.push(AttackList::of_recorded("all", "all attacks", rows_where(&|_| true)));
    lists
}

fn no_fouls(tally: &Tally, rule: Rule, series: Series, context: &Context) -> String {
    let no_evidence = |done| format!("No attack in this fight could be {done}, so it is no evidence.");
    match series {
        Series::Recorded if tally.judged == 0 => no_evidence("judged"),
        _ if rule.subject != Subject::Click && tally.recorded[rule].measured == 0 => {
            no_evidence("measured by this rule")
        }
        Series::Recorded => format!("No judged attack in this fight is a foul under {}.", rule.title),
        Series::Replayed(_) if tally.replayed == 0 => no_evidence("replayed"),
        Series::Replayed(_) => {
            format!("{} would have drawn no foul in this fight under {}.", series.name(context), rule.title)
        }
    }
}
