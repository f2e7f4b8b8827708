//! The gate's result, for a terminal or a job summary.

use super::page::{Page, counted};
use crate::gate::{Check, Outcome, Pointer};
use std::io::{self, Write};

/// A job summary has a size limit, and nobody reads past this many.
const MOST_SHOWN: usize = 50;

/// The `explain` commands for a check's failures, each once.
pub fn commands(check: &Check, command: &dyn Fn(&Pointer) -> String) -> Vec<String> {
    let mut commands = Vec::new();
    for next in check.failures.iter().filter_map(|failure| failure.pointer.as_ref()).map(command) {
        if !commands.contains(&next) {
            commands.push(next);
        }
    }
    commands
}

pub fn gate_page(
    page: &mut Page<impl Write>,
    outcome: &Outcome,
    command: &dyn Fn(&Pointer) -> String,
) -> io::Result<()> {
    let (style, failed) = (page.style, outcome.failed().count());
    // The rules over all fights come last among the checks, and must not be the ones cut off.
    for check in outcome.failed().skip(failed.saturating_sub(MOST_SHOWN)) {
        page.heading(&format!("FAIL   {}", style.quote(&check.name)))?;
        page.lines(check.failures.iter().take(MOST_SHOWN).map(|failure| style.quote(&failure.message)))?;
        let commands = commands(check, command);
        if !commands.is_empty() {
            page.title("To see why:")?;
            page.code(&commands.join("\n"))?;
        }
    }
    let fights = counted(outcome.current.fights.len() as u64, "fight");
    let verdict = match failed {
        0 => format!("Gate passed: {fights}"),
        _ => format!("Gate failed: {failed} of {}, over {fights}", counted(outcome.checks.len() as u64, "check")),
    };
    page.heading(&format!("{verdict}, {}", outcome.coverage))?;
    let hidden = (failed > MOST_SHOWN).then(|| format!("Only {MOST_SHOWN} are shown; `--junit FILE` lists them all."));
    let improved = (outcome.improved > 0).then(|| {
        format!("Better than the baseline: {}. `--update` locks that in.", counted(outcome.improved as u64, "fight"))
    });
    page.lines(
        hidden.into_iter().chain(improved).chain([format!("Settings: `{}`", outcome.current.settings.describe())]),
    )?;
    page.out.flush()
}
