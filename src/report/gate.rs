//! The gate's result, for a terminal or a job summary.

use super::numbers::{brief_blocks, counted};
use super::text::text;
use super::{Document, Text, settings_line};
use crate::gate::{Case, Departures, Outcome, Pointer, Sighting};
use crate::replay::LerpRules;

/// A job summary has a size limit, and nobody reads past this many.
const MOST_SHOWN: usize = 50;

/// The `explain` commands for a case's failures, each once.
pub(crate) fn commands(case: &Case, command: &dyn Fn(&Pointer) -> String) -> Vec<String> {
    let mut commands = Vec::new();
    for next in case.failures.iter().filter_map(|failure| failure.pointer.as_ref()).map(command) {
        if !commands.contains(&next) {
            commands.push(next);
        }
    }
    commands
}

/// `command` gives the command that explains an attack.
pub(crate) fn gate_document(outcome: &Outcome, command: &dyn Fn(&Pointer) -> String) -> Document {
    let mut document = Document::default();
    let failed = outcome.failed().count();
    // The rules over all fights come last among the cases, and must not be the ones cut off.
    for case in outcome.failed().skip(failed.saturating_sub(MOST_SHOWN)) {
        document.heading(text!["FAIL   ", Text::foreign(&case.name)]);
        document.lines(case.failures.iter().take(MOST_SHOWN).map(|failure| Text::foreign(&failure.message)));
        let commands = commands(case, command);
        if !commands.is_empty() {
            document.title("To see why:");
            document.code(commands.join("\n"));
        }
    }
    departures(&mut document, &outcome.departures, command);
    let fights = counted(outcome.current.fights.len() as u64, "fight");
    let result = match failed {
        0 => format!("Gate passed: {fights}"),
        _ => format!("Gate failed: {failed} of {}, over {fights}", counted(outcome.cases.len() as u64, "check")),
    };
    document.heading(format!("{result}, {}", outcome.coverage));
    let hidden = (failed > MOST_SHOWN).then(|| format!("Only {MOST_SHOWN} are shown; `--junit FILE` lists them all."));
    let improved = (outcome.improved > 0).then(|| {
        format!("Better than the baseline: {}. `--update` locks that in.", counted(outcome.improved as u64, "fight"))
    });
    let earlier = outcome.has_earlier_timing.then(|| {
        "The baseline is from a hitaudit that estimated arrival times another way, so a replayed figure fails only if \
         it is worse at every plausible timing. `--update` makes the comparison exact again."
            .to_owned()
    });
    document.lines(
        hidden
            .into_iter()
            .chain(outcome.allowed.iter().cloned())
            .chain(improved)
            .chain(earlier)
            .chain([settings_line(&outcome.current.settings)]),
    );
    document
}

fn departures(document: &mut Document, departures: &Departures, command: &dyn Fn(&Pointer) -> String) {
    let compared = || departures.trackers.iter().filter(|tracker| tracker.compared > 0);
    for tracker in compared() {
        let (name, attacks) = (&tracker.name, counted(tracker.compared, "attack"));
        let (Some(first), Some(largest)) = (&tracker.first, &tracker.largest) else {
            document.heading(format!("Tracker {name} agrees with the lerp at all {attacks}"));
            continue;
        };
        document.heading(format!("Tracker {name} departs from the lerp at {} of {attacks}", tracker.departed));
        document.lines([("first", first), ("most", largest)].map(|(label, Sighting { fight, attack, blocks, .. })| {
            text![format!("{label} at attack {attack}, by {} blocks, in ", brief_blocks(*blocks)), Text::foreign(fight)]
        }));
        if let Some(pointer) = &largest.pointer {
            document.title("To see the largest:");
            document.code(command(pointer));
        }
    }
    let unexercised: Vec<_> = departures.unexercised().map(|rule| rule.to_string()).collect();
    let untested = (!unexercised.is_empty()).then(|| {
        let ticks = LerpRules::TICKS_IN_SIGHT;
        format!(
            "Lerp rules that these fights never exercise in the {ticks} ticks before an attack: {}.",
            unexercised.join(", ")
        )
    });
    if compared().next().is_some() {
        let advice = "`hitaudit test-tracker COMMAND` tests every rule, and names a broken one.".to_owned();
        document.lines(untested.into_iter().chain([advice]));
    }
}
