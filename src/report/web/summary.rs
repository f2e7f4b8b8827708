//! The page's first screen, and the sections that cover the whole run.

use super::fight::apart_lines;
use crate::check::Cause;
use crate::report::answer::{Headline, answer};
use crate::report::counts::{cause_label, causes, counts_table, range_note};
use crate::report::fight::fit_meaning;
use crate::report::flags::flags_document;
use crate::report::narrowing::notes;
use crate::report::numbers::{UNKNOWN, counted};
use crate::report::overview::{reports_finding, scope};
use crate::report::server_table::server_table;
use crate::report::text::text;
use crate::report::threshold::check_quality;
use crate::report::{Context, Document, Role, Summary, Table, Text, flag_log};
use serde::Serialize;

/// Keeps the page small enough to send.
const MOST_FLAGS: usize = 2000;

#[derive(Serialize)]
pub(crate) struct SummaryView {
    headline: Headline,
    /// Whose report it is.
    title: Text,
    /// What the filters hide from the verdicts.
    notes: Vec<String>,
    /// `None` with no fights.
    findings: Option<Findings>,
    apart: Vec<String>,
    warnings_title: String,
    warnings: Vec<Text>,
    /// The answer to `--reports`, which leads the page.
    table_finding: Option<String>,
    server_table: Option<Document>,
    flags: Document,
    check_quality: Document,
}

#[derive(Serialize)]
struct Findings {
    scope: Text,
    counts: Table,
    counts_note: String,
    fits: Text,
    causes: Document,
}

pub(crate) fn summary(summary: &Summary, context: &Context) -> SummaryView {
    let most_flags = if context.all_rows { usize::MAX } else { MOST_FLAGS };
    let log = || {
        let mut document = Document::default();
        document.heading("The server's log");
        document.append(flag_log::details(summary.log.as_ref()?, most_flags));
        Some(document)
    };
    // The page turns pages, so no other table needs cutting short.
    let context = &Context { all_rows: true, ..context.clone() };
    SummaryView {
        headline: answer(summary).headline,
        title: title(summary),
        notes: notes(summary, context),
        findings: (summary.fights > 0).then(|| Findings {
            scope: text![captures(summary), " · ", scope(summary)],
            counts: counts_table(&summary.tally, context),
            counts_note: counts_note(summary, context),
            fits: client_fits(summary),
            causes: cause_list(summary, context),
        }),
        apart: apart_lines(&summary.tally, context),
        warnings_title: counted(summary.warnings.len() as u64, "warning"),
        warnings: summary.warnings.iter().map(|warning| Text::foreign(warning)).collect(),
        check_quality: check_quality(summary, context),
        table_finding: reports_finding(summary, context),
        flags: flags_document(summary, context, most_flags),
        server_table: summary.reports.as_ref().map(|outcome| server_table(outcome, context)).or_else(log),
    }
}

fn title(summary: &Summary) -> Text {
    let Some(worst) = summary.players.iter().next() else { return "No attacks".into() };
    match summary.players.len() as u64 - 1 {
        0 => text![worst.identity.name(), format!(": {}", worst.verdict())],
        others => text![worst.identity.name(), format!(" and {}", counted(others, "other player"))],
    }
}

fn captures(summary: &Summary) -> Text {
    match summary.captures.first() {
        Some(only) if summary.captures.len() == 1 => Text::foreign(only),
        _ => counted(summary.captures.len() as u64, "capture").into(),
    }
}

fn counts_note(summary: &Summary, context: &Context) -> String {
    let mut sentences = vec![if context.settings.check().raises_flags() {
        format!("A foul is one failed measurement. A tracker has a “{UNKNOWN}” under a rule that reads no click.")
    } else {
        "A foul is a hit that the server’s check flags.".to_owned()
    }];
    if context.settings.shown_rules().len() > 1 {
        sentences.push("Each rule’s fouls are counted apart.".to_owned());
    }
    sentences.extend(range_note(&summary.tally).map(str::to_owned));
    if summary.tally.judged == 0 {
        sentences.push(format!("A “{UNKNOWN}” means that nothing was measured."));
    }
    sentences.join(" ")
}

fn client_fits(summary: &Summary) -> Text {
    let mut line = Text::default();
    for (index, (&fit, &sessions)) in summary.client_fits.iter().enumerate() {
        let rest = match summary.client_fits.len() {
            1 => format!(": {}", fit_meaning(fit)),
            _ => format!(" in {}", counted(sessions, "session")),
        };
        line = text![line, if index == 0 { "" } else { ", " }, Text::new(Role::Strong, fit.into_str()), rest];
    }
    line.and(".")
}

fn cause_list(summary: &Summary, context: &Context) -> Document {
    let mut document = Document::default();
    let mut causes = causes(&summary.tally, context);
    if causes.is_empty() {
        document.footnote(if summary.tally.judged > 0 {
            "No judged attack is a foul."
        } else {
            "No attack could be judged."
        });
        return document;
    }
    // The cause that matters most goes first.
    causes.sort_by_key(|(cause, _)| *cause != Cause::Unexplained);
    let mut table = Table::default().left(["Cause"]);
    for rule in context.settings.shown_rules() {
        table = table.hinted(rule.name, rule.title);
    }
    for (cause, counts) in causes {
        let label = text![cause_label(cause, Role::Strong), Text::new(Role::Gloss, cause.meaning())];
        table.row([label].into_iter().chain(counts));
    }
    document.table(table);
    document
}
