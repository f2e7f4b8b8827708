//! The overall summary, and what a server's foul table turned out to mean.

use super::answer::answer;
use super::fight_page::counts;
use super::page::{Grid, Page, counted};
use super::{Context, Summary};
use crate::check::Cause;
use crate::foul_table::Verdict;
use crate::replay::Status;
use crate::settings::{AckReading, BoxRule};
use std::collections::BTreeSet;
use std::io::{self, Write};

const MOST_MATCHED_ROWS: usize = 20;

pub fn summary_page(page: &mut Page<impl Write>, summary: &Summary, context: &Context) -> io::Result<()> {
    let tally = &summary.tally;
    if summary.fights == 0 {
        page.lines([answer(summary, &context.settings).sentence])?;
    } else {
        page.heading(&format!(
            "Summary   {} in {} of {}, {} judged",
            counted(tally.attacks, "attack"),
            counted(summary.fights, "fight"),
            counted(summary.sessions, "session"),
            tally.judged,
        ))?;
        counts(page, tally, context)?;
        if tally.trackers.iter().any(|t| t.misses.is_estimated() || t.fouls.values().any(|count| count.is_estimated()))
        {
            page.footnote("A range in brackets covers the plausible times at which the client had each move.")?;
        }
        findings(page, summary, context)?;
        sessions(page, summary, context)?;
    }
    summary.reports.as_ref().map_or(Ok(()), |verdict| reports(page, verdict, context))?;
    page.lines([format!("Settings: `{}`", context.settings.describe())])
}

fn findings(page: &mut Page<impl Write>, summary: &Summary, context: &Context) -> io::Result<()> {
    let (tally, models) = (&summary.tally, context.settings.shown_rules());
    let causes: BTreeSet<Cause> =
        models.iter().flat_map(|&model| tally.recorded[model].causes.keys().copied()).collect();
    if !causes.is_empty() {
        let mut grid = Grid::new().left(["Cause"]).right(models).left(["Meaning"]);
        for &cause in &causes {
            let counts = models.iter().map(|&model| tally.recorded[model].count(cause).to_string());
            grid.row([cause.to_string()].into_iter().chain(counts).chain([cause.meaning().to_owned()]));
        }
        page.grid(&grid)?;
    }
    let answer = answer(summary, &context.settings).sentence;
    let apart = tally.unverifiable.keys().copied().chain((tally.size_assumed > 0).then_some(Status::SizeAssumed));
    page.lines([answer].into_iter().chain(apart.map(|status| format!("{status}: {}.", status.meaning()))))
}

fn sessions(page: &mut Page<impl Write>, summary: &Summary, context: &Context) -> io::Result<()> {
    if summary.sessions < 2 {
        return Ok(());
    }
    let models = context.settings.shown_rules();
    let per_model = models.iter().flat_map(|model| [format!("{model} fouls"), "unexplained".to_owned()]);
    let mut grid =
        Grid::new().right(["Session"]).left(["Attacker", "Fits"]).right(["attacks", "judged"]).right(per_model);
    for line in &summary.notable {
        let who = [line.session.to_string(), page.style.quote(&line.attacker), line.client_fit.to_string()];
        let fouls = models.iter().flat_map(|&model| [line.fouls[model.name], line.unexplained[model.name]]);
        grid.row(
            who.into_iter().chain([line.attacks, line.judged].into_iter().chain(fouls).map(|count| count.to_string())),
        );
    }
    page.grid(&grid)?;
    match summary.sessions - summary.notable.len() as u64 {
        0 => Ok(()),
        more => page.footnote(&format!("... and {}, none with more unexplained fouls", counted(more, "more session"))),
    }
}

fn reports(page: &mut Page<impl Write>, verdict: &Verdict, context: &Context) -> io::Result<()> {
    page.heading(&format!("The server's table   {}", counted(verdict.rows as u64, "row")))?;
    let Some(best) = &verdict.best else {
        return page.lines([
            "No server model, padding or reading of `ack` reproduces it.",
            "Check that it is one player's table from this capture, and that the capture covers all its rows.",
        ]);
    };
    let model = if verdict.either_model {
        "either model (more rows would tell them apart)"
    } else {
        crate::check::hitbox_b::rule_of(best.model).title
    };
    let boxes = if best.settings.boxes == BoxRule::Swept { " and a swept box" } else { "" };
    let ack = match best.ack {
        Some(AckReading::SinceConfirmation) => "`ack` is the time since the newest position was confirmed.",
        Some(AckReading::RoundTrip) => "`ack` is the round trip.",
        None => "Neither reading gives its `ack` column, as happens when the capture was not made on the server.",
    };
    let found = format!(
        "Reproduced by {model} with a padding of {}{boxes}, in session {} ({}).",
        best.settings.padding,
        best.session,
        page.style.quote(&best.attacker)
    );
    let cps = (!best.cps_agrees).then_some("Its CPS is counted another way; try `cps = \"attacks\"` in a profile.");
    let numbers = (!best.numbers_agree).then_some(
        "Its foul numbers differ from the capture's, as they do if the server's count began earlier or decays.",
    );
    page.lines([&found, ack].into_iter().chain(cps).chain(numbers))?;

    let mut grid = Grid::new().left(["Report"]).right([
        "Deviation H",
        "measured",
        "ack",
        "measured",
        "CPS",
        "measured",
        "attack",
        "frame",
    ]);
    for matched in best.rows.iter().take(if context.all_rows { usize::MAX } else { MOST_MATCHED_ROWS }) {
        let row = matched.row;
        let figures = [
            row.deviation_h.to_string(),
            format!("{:.4}", matched.deviation_h),
            format!("{} ms", row.ack_ms),
            format!("{:.1} ms", matched.ack_ms),
        ];
        let counts = [row.cps.into(), matched.cps.into(), matched.attack.into(), matched.frame]
            .map(|count: u64| count.to_string());
        grid.row([format!("foul {}", row.foul)].into_iter().chain(figures).chain(counts));
    }
    page.grid(&grid)?;
    if grid.row_count() < best.rows.len() {
        page.footnote(&format!("... and {} more; `--all` shows them", best.rows.len() - grid.row_count()))?;
    }
    if verdict.either_model {
        return Ok(());
    }
    page.title("As a profile, which `--save-profile FILE` writes and `--profile FILE` uses:")?;
    page.code(&best.settings.to_profile())
}
