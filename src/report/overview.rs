//! The whole run: its answer, verdicts, counts and causes.

use super::answer::answer;
use super::counts::{causes, counts, range_note, status_lines};
use super::flags::flags_document;
use super::narrowing::narrowing;
use super::numbers::counted;
use super::players::{fouls_by_player, verdicts};
use super::server_table::{server_table_details, server_table_finding};
use super::text::text;
use super::threshold::check_quality;
use super::{Context, Document, Role, Summary, Table, Text, flag_log, settings_line};

const MOST_FLAGS: usize = 10;

/// The one sentence that answers `--reports`.
pub(super) fn reports_finding(summary: &Summary, context: &Context) -> Option<String> {
    let of_log = || Some(flag_log::finding(summary.log.as_ref()?, context));
    summary.reports.as_ref().map(server_table_finding).or_else(of_log)
}

pub(crate) fn overview(summary: &Summary, context: &Context) -> Document {
    let tally = &summary.tally;
    let mut document = Document::default();
    let most_rows = if context.all_rows { usize::MAX } else { MOST_FLAGS };
    document.lines(reports_finding(summary, context).map(|finding| Text::new(Role::Strong, finding)));
    document.heading(answer(summary).sentence);
    document.append(verdicts(&summary.players, context));
    document.append(narrowing(summary, context));
    if let Some(outcome) = &summary.reports {
        document.heading("The server's table");
        document.append(server_table_details(outcome, context));
    }
    if let Some(outcome) = &summary.log {
        document.heading("The server's log");
        document.append(flag_log::details(outcome, most_rows));
    }
    document.append(flags_document(summary, context, most_rows));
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
        document.table(fouls_by_player(&summary.players, context));
    }
    document.append(check_quality(summary, context));
    document.lines([settings_line(&context.settings)]);
    document
}

/// For a terminal, where only the end of a long report stays in view.
pub(crate) fn closing_answer(summary: &Summary) -> Document {
    let mut document = Document::default();
    document.lines([format!("{} The verdicts are at the top.", answer(summary).sentence)]);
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
