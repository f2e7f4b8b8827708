//! The whole run: its counts, causes, sessions, verdicts and answer.

use super::answer::answer;
use super::counts::{causes, counts, range_note, status_lines, total_cells, with_total_columns};
use super::numbers::counted;
use super::players::verdicts;
use super::server_table::server_table;
use super::text::text;
use super::{Context, Document, Summary, Table, Text, settings_line};

pub(crate) fn overview(summary: &Summary, context: &Context) -> Document {
    let tally = &summary.tally;
    let mut document = Document::default();
    if summary.fights > 0 {
        document.heading(format!("Summary   {}", scope(summary)));
        document.append(counts(tally, context));
        if let Some(note) = range_note(tally) {
            document.footnote(note);
        }
        let table = causes_table(summary, context);
        if !table.rows.is_empty() {
            document.table(table);
        }
    }
    document.lines(status_lines(tally));
    if summary.sessions > 1 {
        document.append(sessions(summary, context));
    }
    document.append(verdicts(&summary.players, context));
    document.lines([answer(summary).sentence]);
    if let Some(outcome) = &summary.reports {
        document.append(server_table(outcome, context));
    }
    document.lines([settings_line(&context.settings)]);
    document
}

/// For a file, whose reader does not see standard error.
pub(crate) fn warnings(summary: &Summary) -> Document {
    let mut document = Document::default();
    document.lines(summary.warnings.iter().map(|warning| text!["Warning: ", Text::foreign(warning)]));
    document
}

/// How much evidence the run had.
pub(crate) fn scope(summary: &Summary) -> String {
    format!(
        "{} in {} of {}, {} judged",
        counted(summary.tally.attacks, "attack"),
        counted(summary.fights, "fight"),
        counted(summary.sessions, "session"),
        summary.tally.judged,
    )
}

fn causes_table(summary: &Summary, context: &Context) -> Table {
    let rules = context.settings.shown_rules().iter().map(|rule| rule.name);
    let mut table = Table::default().left(["Cause"]).right(rules).left(["Meaning"]);
    for (cause, counts) in causes(&summary.tally, context) {
        table.row([Text::from(cause.into_str())].into_iter().chain(counts).chain([cause.meaning().into()]));
    }
    table
}

/// The sessions that most need a look.
pub(crate) fn sessions(summary: &Summary, context: &Context) -> Document {
    let mut table = with_total_columns(Table::default().right(["Session"]).left(["Attacker", "Fits"]), context);
    for line in &summary.notable {
        let attacker = if line.attacker.is_empty() { "(unknown player)".into() } else { Text::foreign(&line.attacker) };
        let who = [line.session.to_string().into(), attacker, line.client_fit.into_str().into()];
        table.row(who.into_iter().chain(total_cells(&line.tally, context)));
    }
    let mut document = Document::default();
    document.table(table);
    let more = summary.sessions - summary.notable.len() as u64;
    if more > 0 {
        document.footnote(format!("... and {}, none with more unexplained fouls", counted(more, "more session")));
    }
    document
}
