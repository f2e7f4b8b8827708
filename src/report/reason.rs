//! The reason for a verdict in one sentence, with what would settle one that is inconclusive.

use super::numbers::{counted, rounded};
use crate::audit::verdict::{Findings, Ground, LEAST_JUDGED_PERCENT, LEAST_ON_BOX, LEAST_PROVEN, MOST_OFF_BOX_PERCENT};
use crate::settings::Settings;

pub(super) const UNREAD: &str = "Input that may hold this player's attacks could not be read to its end; \
                                 mending what the warnings name could settle it.";

pub(super) fn reason(findings: &Findings, settings: &Settings) -> String {
    let Findings { attacks, judged, without_click, on_box, off_box, proven, larger_padding } = *findings;
    let (attacks, telling) = (counted(attacks, "attack"), on_box + off_box);
    let outside = format!("Proof puts {proven} of {} outside any honest box", counted(judged, "judged hit"));
    let (finding, remedy) = match findings.ground() {
        Ground::ProvenHits => (outside, None),
        Ground::ClicksFit => (
            format!("{on_box} of {telling} clicks lie on an honest client's box, and none is proven to be outside one"),
            None,
        ),
        Ground::TooFewProven => (
            format!("{outside}, and it takes {LEAST_PROVEN} to rule out a fault"),
            Some("more of this player's fights"),
        ),
        Ground::NoClicks => (
            format!("The client sent no click position in {without_click} of {attacks}"),
            Some("a capture of game 1.26.30 or later"),
        ),
        Ground::TooFewJudged => (
            format!("Only {judged} of {attacks} could be judged, and it takes {LEAST_JUDGED_PERCENT}%"),
            Some("a capture without the faults that the other attacks' statuses name"),
        ),
        Ground::TooFewClicks => (
            format!("Only {} can show the client's box, and it takes {LEAST_ON_BOX}", counted(telling, "click")),
            Some("more of this player's fights"),
        ),
        Ground::OffEveryBox => (
            format!(
                "No known client's box fits {off_box} of {telling} clicks, which is over {MOST_OFF_BOX_PERCENT}%, \
                 but none is proven to be outside one"
            ),
            Some("a capture with a latency probe in every batch"),
        ),
    };
    // A fight file carries its session's larger box, on which none of its own clicks need lie.
    let larger = larger_padding.filter(|_| proven > 0).map(|padding| {
        format!("; clicks lie exactly on a box {} larger than the game's", rounded(padding - settings.client_padding))
    });
    let remedy = remedy.map(|remedy| format!("; {remedy} could settle it"));
    format!("{finding}{}{}.", larger.unwrap_or_default(), remedy.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reason_has_its_numbers_and_an_inconclusive_one_its_remedy() {
        let fits = Findings { attacks: 100, judged: 100, on_box: 98, off_box: 2, ..Findings::default() };
        for (findings, start, end) in [
            (fits, "98 of 100 clicks lie", "outside one."),
            (Findings { proven: 3, ..fits }, "Proof puts 3 of 100 judged hits", "any honest box."),
            (
                Findings { proven: 9, larger_padding: Some(0.35), ..fits },
                "Proof puts 9",
                "0.25 larger than the game's.",
            ),
            (Findings { proven: 2, ..fits }, "Proof puts 2 of 100", "fights could settle it."),
            (Findings { judged: 0, without_click: 100, ..fits }, "The client sent no click", "later could settle it."),
            (Findings { judged: 89, ..fits }, "Only 89 of 100 attacks", "name could settle it."),
            (Findings { on_box: 13, ..fits }, "Only 15 clicks", "fights could settle it."),
            (Findings { on_box: 94, off_box: 6, ..fits }, "No known client's box fits 6 of 100", "could settle it."),
        ] {
            let sentence = reason(&findings, &Settings::default());
            assert!(sentence.starts_with(start) && sentence.ends_with(end), "{sentence}");
        }
    }
}
