//! Writes a history out as the cues that a tracker would meet.

use super::Client;
use crate::replay::{Cue, Step};
use crate::timeline::{Change, Move};
use glam::DVec3;

pub(crate) fn write(client: &Client<'_>, history: &[usize], script: &mut Vec<Cue>) {
    // An attack on a target that is not there yet still gets a query, which the last fight must not answer.
    script.push(Cue::Spawn(DVec3::ZERO));
    let (mut written, mut is_placed) = (0, false);
    for (slot, &held) in client.slots.iter().zip(history) {
        for &change in client.changes.get(written..held).unwrap_or_default() {
            match change {
                Change::Move(step) if is_placed => script.push(Cue::Move(step)),
                Change::Spawn { feet } | Change::Move(Move { feet, .. }) => {
                    script.push(Cue::Spawn(feet));
                    is_placed = true;
                }
                Change::Remove => is_placed = false,
                Change::Shape(_) => {}
            }
        }
        written = written.max(held);
        script.push(match slot.step {
            Step::Tick(_) => Cue::Tick,
            Step::Attack(_) => Cue::Query,
        });
    }
}
