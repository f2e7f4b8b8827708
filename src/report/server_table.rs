//! What a server's own foul table turned out to mean.

use super::fouls::ack_meaning;
use super::numbers::{UNKNOWN, counted, rounded};
use super::text::text;
use super::{Context, Document, Table, Text};
use crate::foul_table::{Closest, Difference, FoulRow, FoulTable, Match, MatchOutcome, MatchedRow};
use crate::settings::{BoxRule, Settings};
use serde_json::{Value, json};

const MOST_ROWS: usize = 20;

/// The one sentence that answers `--reports`.
pub(crate) fn server_table_finding(outcome: &MatchOutcome) -> String {
    let rows = counted(outcome.table.rows.len() as u64, "row");
    match (&outcome.best, &outcome.closest) {
        (Some(best), _) => {
            let model = if outcome.either_model { "either model" } else { best.rule().title };
            format!("The server's table of {rows} is reproduced by {model} with {}.", boxes(&best.settings))
        }
        (None, Some(closest)) if closest.differing.is_empty() => {
            format!("The server's table of {rows} is too little to tell which reading of the check it uses.")
        }
        (None, _) => format!("No reading of the check reproduces the server's table of {rows}."),
    }
}

/// What follows the finding.
pub(crate) fn server_table_details(outcome: &MatchOutcome, context: &Context) -> Document {
    let mut document = Document::default();
    let shown = |rows: usize| if context.all_rows { rows } else { rows.min(MOST_ROWS) };
    if let Some(best) = &outcome.best {
        document.lines(match_notes(best, outcome, context));
        let (mut table, shown) = (rows_table(&outcome.table), shown(best.rows.len()));
        for (place, matched) in (1..).zip(&best.rows[..shown]) {
            table.link_next_row(matched.fight, matched.attack, best.rule());
            table.row(cells(place, &matched.row, Some(matched), &outcome.table));
        }
        document.table(table);
        document.rows_left_out(best.rows.len() - shown);
    } else if let Some(closest) = &outcome.closest {
        document.lines(closest_notes(closest, outcome.table.rows.len()));
        let (mut table, shown) = (rows_table(&outcome.table).left(["Differs in"]), shown(closest.differing.len()));
        for differing in &closest.differing[..shown] {
            let names: Vec<_> = differing.differences.iter().copied().map(difference_name).collect();
            let figures = cells(differing.place, &differing.row, differing.nearest.as_ref(), &outcome.table);
            table.row(figures.into_iter().chain([names.join(", ")]));
        }
        if shown > 0 {
            document.table(table);
            document.rows_left_out(closest.differing.len() - shown);
        }
    } else {
        document.lines([format!("Not one row fits a foul. {WRONG_TABLE}")]);
    }
    document
}

/// For a page that gives it a section of its own.
pub(crate) fn server_table(outcome: &MatchOutcome, context: &Context) -> Document {
    let mut document = Document::default();
    document.heading(server_table_finding(outcome));
    document.append(server_table_details(outcome, context));
    document
}

const WRONG_TABLE: &str =
    "Check that it is one player's table from this capture, oldest row first, and that the capture covers it all.";

fn boxes(settings: &Settings) -> String {
    let swept = if settings.boxes == BoxRule::Swept { " and a swept box" } else { "" };
    format!("a padding of {}{swept}", settings.padding)
}

fn whose(session: u32, attacker: &str) -> Text {
    match attacker {
        "" => format!("session {session}").into(),
        name => text![format!("session {session} ("), Text::foreign(name), ")"],
    }
}

fn match_notes(best: &Match, outcome: &MatchOutcome, context: &Context) -> Vec<Text> {
    let table = &outcome.table;
    let mut notes = Vec::new();
    let differs = |other: &Settings| (other.padding, other.boxes) != (best.settings.padding, best.settings.boxes);
    if differs(&context.settings) {
        let option = match best.settings.boxes == context.settings.boxes {
            true => format!("`--padding {}`", best.settings.padding),
            false => "the profile that `--save-profile FILE` writes".to_owned(),
        };
        notes.push(format!(
            "Standard input or a pipe cannot be read twice, so the rest of this report uses {}, and its foul numbers \
             are not the server's. Run it again with {option}.",
            boxes(&context.settings)
        ));
    } else if differs(&outcome.given) {
        notes.push(format!("The rest of this report uses {}, not {}.", boxes(&best.settings), boxes(&outcome.given)));
    }
    if outcome.either_model {
        notes.push("More rows would tell the models apart.".to_owned());
    }
    match best.ack {
        Some(reading) => notes.push(format!("`ack` is {}.", ack_meaning(reading))),
        None if table.has_ack() => notes.push(
            "Neither reading gives its `ack` column, as happens when the capture was not made on the server."
                .to_owned(),
        ),
        None => {}
    }
    if table.has_cps() && !best.cps_agrees {
        notes.push("Its CPS is counted another way; try `cps = \"attacks\"` in a profile.".to_owned());
    }
    if table.has_numbers() && !best.numbers_agree {
        notes.push(
            "Its foul numbers differ from the capture's, as they do if the server's count began earlier or decays."
                .to_owned(),
        );
    }
    if !outcome.either_model {
        notes.push("`--save-profile FILE` writes this reading, for `--profile FILE` to use.".to_owned());
    }
    let first = text!["Its rows are attacks in ", whose(best.session, &best.attacker), "."];
    std::iter::once(first).chain(notes.into_iter().map(Text::from)).collect()
}

fn closest_notes(closest: &Closest, rows: usize) -> Vec<Text> {
    let (title, fitting) = (closest.rule().title, rows - closest.differing.len());
    let mut notes = vec![text![
        format!("The closest is {title} with {}, in ", boxes(&closest.settings)),
        whose(closest.session, &closest.attacker),
        format!(", which fits {fitting} of {}.", counted(rows as u64, "row")),
    ]];
    if closest.differing.is_empty() {
        notes.push("Chance could do as well. Add more rows, or their foul numbers, `ack` and CPS.".into());
    } else if closest.anchors() * 2 <= rows {
        notes.push(format!("So few can fit by chance. {WRONG_TABLE}").into());
    }
    notes
}

fn difference_name(difference: Difference) -> &'static str {
    match difference {
        Difference::Deviation => "deviation",
        Difference::Threshold => "threshold (it passes here)",
        Difference::Ack => "ack",
        Difference::Cps => "CPS",
        Difference::NoAttack => "no attack is in its place",
    }
}

/// With the columns that the server's table has, each beside what was measured.
fn rows_table(table: &FoulTable) -> Table {
    let figures = [("Deviation H", true), ("ack", table.has_ack()), ("CPS", table.has_cps())];
    let pairs = figures.into_iter().filter(|&(_, is_there)| is_there).flat_map(|(title, _)| [title, "measured"]);
    Table::default().left(["Report"]).right(pairs).right(["attack", "frame"])
}

fn cells(place: usize, row: &FoulRow, matched: Option<&MatchedRow>, table: &FoulTable) -> Vec<String> {
    let mut cells = vec![
        Some(row.foul.map_or_else(|| format!("row {place}"), |foul| format!("foul {foul}"))),
        Some(row.deviation_h.to_string()),
        matched.map(|matched| format!("{:.4}", matched.deviation_h)),
    ];
    if table.has_ack() {
        cells.push(row.ack_ms.map(|ack| format!("{ack} ms")));
        cells.push(matched.map(|matched| format!("{:.1} ms", matched.ack_ms)));
    }
    if table.has_cps() {
        cells.extend([row.cps, matched.map(|matched| matched.cps)].map(|cps| cps.map(|cps| cps.to_string())));
    }
    cells.push(matched.map(|matched| matched.attack.to_string()));
    cells.push(matched.map(|matched| matched.frame.to_string()));
    cells.into_iter().map(|cell| cell.unwrap_or_else(|| UNKNOWN.to_owned())).collect()
}

fn row_record(row: &FoulRow, matched: Option<&MatchedRow>) -> Value {
    let measured = matched.map(|matched| {
        json!({ "deviation_h": rounded(matched.deviation_h), "ack_ms": rounded(matched.ack_ms), "cps": matched.cps })
    });
    json!({
        "foul": row.foul,
        "fight": matched.map(|matched| matched.fight),
        "attack": matched.map(|matched| matched.attack),
        "frame": matched.map(|matched| matched.frame),
        "reported": { "deviation_h": row.deviation_h, "ack_ms": row.ack_ms, "cps": row.cps },
        "measured": measured,
    })
}

fn closest_record(closest: &Closest) -> Value {
    let differing = closest.differing.iter().map(|differing| {
        let mut record = row_record(&differing.row, differing.nearest.as_ref());
        record["differs_in"] = json!(differing.differences);
        record
    });
    json!({
        "model": closest.model,
        "padding": closest.settings.padding,
        "boxes": closest.settings.boxes,
        "session": closest.session,
        "attacker": closest.attacker,
        "differing_rows": differing.collect::<Vec<_>>(),
    })
}

/// `docs/columns.md` describes it.
pub(super) fn server_table_record(outcome: &MatchOutcome) -> Value {
    let (best, table) = (outcome.best.as_ref(), &outcome.table);
    let rows = best.iter().flat_map(|best| &best.rows).map(|matched| row_record(&matched.row, Some(matched)));
    json!({
        "finding": server_table_finding(outcome),
        "model": outcome.model(),
        "either_model": outcome.either_model,
        "padding": best.map(|best| best.settings.padding),
        "boxes": best.map(|best| best.settings.boxes),
        "ack": best.and_then(|best| best.ack),
        "cps_agrees": best.filter(|_| table.has_cps()).map(|best| best.cps_agrees),
        "numbers_agree": best.filter(|_| table.has_numbers()).map(|best| best.numbers_agree),
        "session": best.map(|best| best.session),
        "attacker": best.map(|best| &best.attacker),
        "profile": best.filter(|_| !outcome.either_model).map(|best| best.settings.to_profile()),
        "rows": rows.collect::<Vec<_>>(),
        "closest": outcome.closest.as_ref().map(closest_record),
    })
}
