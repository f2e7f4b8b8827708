//! The result of `test-tracker`.

use super::text::text;
use super::{Document, Text};
use crate::replay::LerpRule;
use crate::tracker_test::{Breach, RANDOM_SCRIPTS, Symptom};
use glam::DVec3;
use strum::VariantArray;

fn statement(rule: LerpRule, place_when_unloaded: bool) -> &'static str {
    match rule {
        LerpRule::Position => "A spawn puts the actor's feet at exactly that position, where they stay until a move.",
        LerpRule::FirstTick => "Before the actor's first tick, every move places it at once.",
        LerpRule::Steps => {
            "After the first tick, a move of any length is interpolated in 3 equal steps, one a tick, and then rests."
        }
        LerpRule::NewTarget => {
            "A new target replaces the running one, and starts its own steps from where the actor is."
        }
        LerpRule::Ticks => "A move's `ticks` gives its number of steps.",
        LerpRule::LeastTicks => "A move takes at least 3 steps, even if its `ticks` is lower.",
        LerpRule::MostTicks => "A move's `ticks` counts up to 1000 steps, and more is clamped to 1000.",
        LerpRule::Teleport => {
            "A teleport of at least 0.5 block, in three dimensions, places the actor at once. Later moves are as before."
        }
        LerpRule::ShortTeleport => "A teleport of less than 0.5 block is interpolated like any other move.",
        LerpRule::TeleportClears => "A teleport that places the actor drops the running target.",
        LerpRule::JumpDistance => "A teleport's 0.5 block is measured from where the actor is now.",
        LerpRule::Forced => "A forced move is interpolated like any other, and holds nothing up once it has arrived.",
        LerpRule::ForcedQueue => "While a forced target runs, a new one waits in a queue, and starts after it.",
        LerpRule::QueuedSteps => "A queued target loses a step at each tick of the forced one, down to 1.",
        LerpRule::QueueNewest => "The queue holds one target, and the newest wins.",
        LerpRule::QueueTakesOver => {
            "A target that is still queued takes over at the next tick, even from a move that came after the forced one ended."
        }
        LerpRule::QueueUnforced => "A target that leaves the queue is no longer forced.",
        LerpRule::TeleportClearsQueue => {
            "A teleport places the actor despite a forced target, and drops it and the queue."
        }
        LerpRule::Unloaded if place_when_unloaded => "A move into an unloaded block places the actor at once.",
        LerpRule::Unloaded => {
            "A move into an unloaded block is like any other, unless a --profile sets `place_when_unloaded = true`."
        }
        LerpRule::Respawn => "A spawn resets everything: the targets, the queue, and whether the actor has had a tick.",
    }
}

fn answer(feet: DVec3) -> String {
    let number = |value: f64| {
        if value.abs() < 1e9 { ((value * 1e4).round() / 1e4 + 0.0).to_string() } else { format!("{value:e}") }
    };
    feet.to_array().map(number).join(" ")
}

/// A breach's input is to follow it.
pub(crate) fn tracker_test_document(breach: Option<&Breach>, place_when_unloaded: bool) -> Document {
    let mut document = Document::default();
    let Some(Breach { rule, symptom, is_repeatable, .. }) = breach else {
        let rules = LerpRule::VARIANTS.len();
        document.heading(format!(
            "PASS   The tracker follows the lerp in all {rules} rules and {RANDOM_SCRIPTS} random sequences"
        ));
        return document;
    };
    document.heading(format!("FAIL   rule `{rule}`"));
    document.lines([statement(*rule, place_when_unloaded)]);
    let symptom = match symptom {
        Symptom::Answer { given, expected } => {
            text![format!(
                "At the last `query` below, the tracker answers {}, and the lerp {}.",
                answer(*given),
                answer(*expected)
            )]
        }
        Symptom::Fault(fault) => text!["On the input below, the tracker ", Text::foreign(&fault.to_string()), "."],
    };
    let doubt =
        "A second run did not go wrong, so its answers depend on more than its input, and the rule is only a guess.";
    document.lines([symptom].into_iter().chain((!is_repeatable).then(|| doubt.into())));
    document
}
