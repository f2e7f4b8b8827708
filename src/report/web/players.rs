//! A player on the page.

use super::Selection;
use super::worst::Hit;
use crate::audit::verdict::Verdict;
use crate::report::{Context, Summary, Text};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct PlayerView {
    /// Under the columns of players. The first is the name.
    cells: Vec<Text>,
    verdict: Verdict,
    reason: String,
    coverage: String,
    /// Rounded down, so that 100 means all.
    judged_percent: u64,
    worst: Option<Hit>,
}

/// Worst first, and one at a time, since there can be very many.
pub(crate) fn players(summary: &Summary, selection: &Selection, context: &Context) -> impl Iterator<Item = PlayerView> {
    summary.players.iter().map(|player| PlayerView {
        cells: player.cells(context),
        verdict: player.verdict(),
        reason: player.reason(&context.settings),
        coverage: player.coverage(),
        judged_percent: (player.findings.judged * 100).checked_div(player.findings.attacks).unwrap_or(0),
        worst: selection.worst_hit(player.identity),
    })
}
