//! What a server's own foul table turned out to mean.

use super::fouls::ack_meaning;
use super::numbers::counted;
use super::text::text;
use super::{Context, Document, Table, Text};
use crate::check::Rule;
use crate::foul_table::{Match, MatchOutcome, MatchedRow};
use crate::settings::BoxRule;

const MOST_ROWS: usize = 20;

pub(crate) fn server_table(outcome: &MatchOutcome, context: &Context) -> Document {
    let mut document = Document::default();
    document.heading(format!("The server's table   {}", counted(outcome.rows as u64, "row")));
    let Some(best) = &outcome.best else {
        document.lines([
            "No server model, padding or reading of `ack` reproduces it.",
            "Check that it is one player's table from this capture, and that the capture covers all its rows.",
        ]);
        return document;
    };
    document.lines(findings(best, outcome.either_model));
    let shown = if context.all_rows { best.rows.len() } else { best.rows.len().min(MOST_ROWS) };
    document.table(matched_rows(&best.rows[..shown], best.rule()));
    document.rows_left_out(best.rows.len() - shown);
    if !outcome.either_model {
        document.title("As a profile, which `--save-profile FILE` writes and `--profile FILE` uses:");
        document.code(best.settings.to_profile());
    }
    document
}

fn findings(best: &Match, either_model: bool) -> Vec<Text> {
    let model = if either_model { "either model (more rows would tell them apart)" } else { best.rule().title };
    let boxes = if best.settings.boxes == BoxRule::Swept { " and a swept box" } else { "" };
    let (padding, session) = (best.settings.padding, best.session);
    let mut lines = vec![text![
        format!("Reproduced by {model} with a padding of {padding}{boxes}, in session {session} ("),
        Text::foreign(&best.attacker),
        ").",
    ]];
    lines.push(match best.ack {
        Some(reading) => format!("`ack` is {}.", ack_meaning(reading)).into(),
        None => {
            "Neither reading gives its `ack` column, as happens when the capture was not made on the server.".into()
        }
    });
    if !best.cps_agrees {
        lines.push("Its CPS is counted another way; try `cps = \"attacks\"` in a profile.".into());
    }
    if !best.numbers_agree {
        lines.push(
            "Its foul numbers differ from the capture's, as they do if the server's count began earlier or decays."
                .into(),
        );
    }
    lines
}

fn matched_rows(rows: &[MatchedRow], rule: Rule) -> Table {
    let figures = ["Deviation H", "measured", "ack", "measured", "CPS", "measured", "attack", "frame"];
    let mut table = Table::default().left(["Report"]).right(figures);
    for matched in rows {
        table.link_next_row(matched.fight, matched.attack, rule);
        table.row([
            format!("foul {}", matched.row.foul),
            matched.row.deviation_h.to_string(),
            format!("{:.4}", matched.deviation_h),
            format!("{} ms", matched.row.ack_ms),
            format!("{:.1} ms", matched.ack_ms),
            matched.row.cps.to_string(),
            matched.cps.to_string(),
            matched.attack.to_string(),
            matched.frame.to_string(),
        ]);
    }
    table
}
