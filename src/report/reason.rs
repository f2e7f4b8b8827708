//! The reason for a verdict in one sentence, with what would settle one that is inconclusive.

use super::numbers::{counted, rounded};
use crate::audit::verdict::{
    Findings, Ground, LEAST_JUDGED_PERCENT, LEAST_ON_BOX, LEAST_PROVEN, MOST_OFF_BOX_PERCENT, MOST_UNSURE_REACH_PERCENT,
};
use crate::replay::{Extent, Reach, SURVIVAL_REACH};
use crate::settings::Settings;
use crate::timeline::Doubt;

pub(super) const UNREAD: &str = "Input that may hold this player's attacks could not be read to its end; \
                                 mending what the warnings name could settle it.";

pub(super) fn reason(findings: &Findings, settings: &Settings) -> String {
    let Findings { attacks, judged, without_click, on_box, off_box, proven, larger_padding, .. } = *findings;
    let Findings { beyond_reach, longest_reach, unknown_reach, reach_doubt, unsure_reach, .. } = *findings;
    let (attacks, telling) = (counted(attacks, "attack"), on_box + off_box);
    let place = match longest_reach.map(at_least) {
        None => "outside any honest box".to_owned(),
        Some(blocks) if beyond_reach == proven => format!("beyond the game's reach, as far as {blocks} blocks"),
        Some(blocks) => {
            format!("outside any honest box or beyond the game's reach ({beyond_reach}, as far as {blocks} blocks)")
        }
    };
    let outside = format!("Proof puts {proven} of {} {place}", counted(judged, "judged hit"));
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
            Some("a complete recording, from before the player joins, of fights against players on foot"),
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
        Ground::UnknownReach => {
            let (why, remedy) = doubt(reach_doubt.unwrap_or(Doubt::Mode));
            (format!("{} went beyond {SURVIVAL_REACH} blocks, but {why}", counted(unknown_reach, "hit")), Some(remedy))
        }
        Ground::UnsureReach => (
            format!(
                "{unsure_reach} of {} look too long, which is over {MOST_UNSURE_REACH_PERCENT}%, but the player \
                 may have been nearer than the recording shows",
                counted(judged, "judged hit")
            ),
            Some("more of this player's fights"),
        ),
    };
    // A fight file carries its session's larger box, on which none of its own clicks need lie.
    let larger = larger_padding.filter(|_| proven > 0).map(|padding| {
        format!("; clicks lie exactly on a box {} larger than the game's", rounded(padding - settings.client_padding))
    });
    let remedy = remedy.map(|remedy| format!("; {remedy} could settle it"));
    format!("{finding}{}{}.", larger.unwrap_or_default(), remedy.unwrap_or_default())
}

/// Rounded down, so that no more is claimed than is proven.
fn at_least(blocks: f64) -> String {
    format!("{:.2}", (blocks * 100.0).floor() / 100.0)
}

/// Why a long hit proves nothing, and what could settle it.
fn doubt(doubt: Doubt) -> (&'static str, &'static str) {
    match doubt {
        Doubt::Mode => (
            "the game mode is unknown, and creative mode reaches further",
            "a complete recording from before the player joins",
        ),
        Doubt::Item => ("the held item may reach further, as a spear does", "a fight with a sword or bare hands"),
        Doubt::Touch => ("the reach on a touch screen is unknown", "a fight with a mouse or a controller"),
        Doubt::Riding => ("the player may have been riding, which moves the camera", "a fight on foot"),
        Doubt::Scale => ("the player may have been resized, which moves the camera", "a fight at the normal size"),
        Doubt::NotRecorded => {
            ("reach is not measured in a version 1 fight file", "extracting the fight from its capture again")
        }
        Doubt::NotJudged => ("the recording holds too little to judge that", "more of this player's fights"),
    }
}

/// What one attack's reach shows.
pub(super) fn reach_sentence(reach: Reach) -> String {
    let Some(distance) = reach.distance else { return "Not measured in a version 1 fight file.".to_owned() };
    match reach.extent {
        Extent::Within => format!("{distance:.2} blocks, which is within the game's reach."),
        Extent::Unsure => format!("{distance:.2} blocks, but the player may have been nearer than the inputs show."),
        Extent::Unknown(why) => format!("{distance:.2} blocks, but {}.", doubt(why).0),
        Extent::Beyond { at_least: blocks, allowed } => {
            format!("The hit landed at least {} blocks away, and the game reaches {allowed}.", at_least(blocks))
        }
    }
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
            (Findings { judged: 89, ..fits }, "Only 89 of 100 attacks", "on foot could settle it."),
            (
                Findings { proven: 4, beyond_reach: 4, longest_reach: Some(3.999), ..fits },
                "Proof puts 4 of 100 judged hits beyond",
                "as far as 3.99 blocks.",
            ),
            (
                Findings { unknown_reach: 1, reach_doubt: Some(Doubt::Item), ..fits },
                "1 hit went beyond 3 blocks, but the held item",
                "hands could settle it.",
            ),
            (Findings { unsure_reach: 6, ..fits }, "6 of 100 judged hits look too long", "could settle it."),
            (Findings { on_box: 13, ..fits }, "Only 15 clicks", "fights could settle it."),
            (Findings { on_box: 94, off_box: 6, ..fits }, "No known client's box fits 6 of 100", "could settle it."),
        ] {
            let sentence = reason(&findings, &Settings::default());
            assert!(sentence.starts_with(start) && sentence.ends_with(end), "{sentence}");
        }
    }
}
