//! One fight: its counts, and its foul table under each rule.

use super::counts::counts;
use super::fouls::{foul_row, foul_table};
use super::numbers::{counted, game_version};
use super::text::text;
use super::{Context, Document, Text};
use crate::check::{Cause, Rule};
use crate::engine::FightReport;
use crate::timeline::{ClientFit, ClientKind};

const MOST_FIGHTS: u64 = 12;
const MOST_ROWS: usize = 8;

/// Whether a report for reading has room for its `count`th fight.
pub(crate) fn is_fight_shown(count: u64, context: &Context) -> bool {
    context.all_rows || count <= MOST_FIGHTS
}

/// Follows the last fight shown, of `total`.
pub(crate) fn fights_left_out(total: u64, context: &Context) -> Document {
    let mut document = Document::default();
    if !is_fight_shown(total, context) {
        let more = counted(total - MOST_FIGHTS, "more fight");
        document.lines([format!(
            "... and {more}; `--all` shows them, and `--attacker`, `--target` or `--fight` picks some"
        )]);
    }
    document
}

pub(crate) fn opponents(fight: &FightReport, arrow: &str) -> Text {
    let (attacker, target) = fight.names();
    text![Text::foreign(attacker), arrow, Text::foreign(&target)]
}

pub(crate) fn client_fit(fight: &FightReport) -> String {
    format!("client fits: {}", fight.session.calibration.fit)
}

pub(crate) fn fit_meaning(fit: ClientFit) -> String {
    match fit.kind() {
        Some(kind) => format!("its clicks lie on {}", box_of(kind)),
        None if fit == ClientFit::Unknown => "its clicks say too little to tell".to_owned(),
        None => "its clicks lie on the box of no known client".to_owned(),
    }
}

pub(crate) fn box_of(kind: ClientKind) -> &'static str {
    match kind {
        ClientKind::Snap => "the box of a tracker that jumps to the newest position",
        ClientKind::Lerp => "the box of a tracker that interpolates",
        ClientKind::Drawn => "the interpolated box as it is drawn, between two ticks",
    }
}

/// Where and when the fight took place, with `separator` between the facts.
pub(crate) fn setting(fight: &FightReport, separator: &str) -> Text {
    let session = &fight.session;
    let (start, end) = (fight.first().at.time.civil(), fight.last().at.time.civil());
    let facts = [
        format!(", session {}", session.facts.number),
        format!("{}-{} UTC", start.strftime("%F %T"), end.strftime("%T")),
        format!("{}, {}", game_version(session.facts.protocol), session.source.label()),
    ];
    text![Text::foreign(&fight.origin().0.path), facts.join(separator)]
}

pub(crate) fn fight_document(fight: &FightReport, context: &Context) -> Document {
    let mut document = Document::default();
    document.heading(text![
        format!("Fight {}   ", fight.number),
        opponents(fight, " -> "),
        format!("   {}   {}", counted(fight.tally.attacks, "attack"), client_fit(fight)),
    ]);
    document.lines([setting(fight, "   ")]);
    document.append(counts(&fight.tally, context));
    for &rule in context.settings.shown_rules() {
        add_recorded_fouls(&mut document, fight, rule, context);
    }
    document
}

fn add_recorded_fouls(document: &mut Document, fight: &FightReport, rule: Rule, context: &Context) {
    let fouls = fight.attacks.iter().filter_map(|attack| {
        let measured = attack.measured.as_ref()?;
        Some((attack, measured, measured.fouls[rule]?))
    });
    let mut fouls: Vec<_> = fouls.collect();
    let total = fouls.len();
    if total == 0 {
        return;
    }
    if !context.all_rows {
        // A shortened table must not hide the fouls that matter most.
        fouls.sort_by_key(|(.., foul)| foul.cause != Cause::Unexplained);
        fouls.truncate(MOST_ROWS);
        fouls.sort_by_key(|(.., foul)| foul.number);
    }
    let mut table = foul_table(context);
    table.rows.extend(fouls.iter().map(|(attack, measured, _)| foul_row(attack, measured, rule, context)));
    document.title(format!("Recorded fouls under {}", rule.title));
    document.table(table);
    document.rows_left_out(total - fouls.len());
}
