//! When the client made each tick and attack, by its own clock.
//!
//! A packet passes late when it waits for a send timer, a queue or a resend, but never early. The client ticks every
//! 50 ms, so the promptest inputs show when the others were due. All times are as the capture point would see them.

use super::Slot;
use crate::model::{Span, Timestamp};
use crate::replay::{Step, steps};
use crate::timeline::{Fight, Tick};

/// A client's tick may be 1% short, which is far more than any clock drifts.
const SHORTEST_TICK: Span = Span(Span::TICK.0 / 100 * 99);
/// The standard deviation of a wait for RakNet's 10 ms send timer. An input's wait shows on the clock, but no attack's.
const SEND_TIMER_SPREAD: Span = Span::millis(3);
/// Packets that pass this close together were sent together.
const TOGETHER: Span = Span::millis(1);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Made {
    /// It was not made sooner.
    pub earliest: Timestamp,
    pub likely: Timestamp,
    /// The scale of the error in `likely`.
    pub spread: Span,
}

/// The ticks and attacks in the client's own order, up to the last attack.
pub(crate) fn slots(fight: &Fight) -> Vec<Slot> {
    let ticks = tick_times(&fight.ticks);
    let is_on_timer = sends_on_timer(fight);
    let mut ticked = 0;
    let slot = |(at, step)| {
        let made = match step {
            Step::Tick(index) => {
                ticked = index + 1;
                ticks[index]
            }
            Step::Attack(index) => {
                attack_time(fight.attacks[index].seen, ticks[..ticked].last(), ticks.get(ticked), is_on_timer)
            }
        };
        Slot { step, at, made, ticks_to_attack: 0 }
    };
    let mut slots = Vec::with_capacity(fight.ticks.len() + fight.attacks.len());
    slots.extend(steps(fight).map(slot));
    for run in slots.split_mut(|slot| matches!(slot.step, Step::Attack(_))) {
        run.iter_mut().rev().zip(0..).for_each(|(slot, following)| slot.ticks_to_attack = following);
    }
    slots
}

fn tick_times(ticks: &[Tick]) -> Vec<Made> {
    // Only later inputs count: a client that stalls may skip ticks, and then the earlier ones say nothing of it.
    let mut due: Vec<Timestamp> = ticks.iter().map(|tick| tick.seen).collect();
    for index in (1..due.len()).rev() {
        due[index - 1] = due[index - 1].min(due[index] - SHORTEST_TICK);
    }
    let usual = Span::median(ticks.iter().zip(&due).map(|(tick, &due)| tick.seen - due));
    let made = |(index, (tick, &due)): (usize, (&Tick, &Timestamp))| {
        let excess = tick.seen - due - usual;
        let was_resent = ticks.get(index + 1).is_some_and(|next| next.seen < tick.seen);
        // Otherwise the client or the path caused the delay, and nothing tells which.
        let doubt = if was_resent { Span::ZERO } else { excess / 2 };
        Made { earliest: due, likely: due + usual + doubt, spread: doubt.abs() }
    };
    ticks.iter().zip(&due).enumerate().map(made).collect()
}

/// Whether most attacks leave in the same flush as an input, as when a client sends once a tick.
fn sends_on_timer(fight: &Fight) -> bool {
    let mut next = 0;
    let with_input = fight.attacks.iter().filter(|attack| {
        next += fight.ticks[next..].iter().take_while(|tick| tick.at < attack.at).count();
        let neighbours = &fight.ticks[next.saturating_sub(1)..fight.ticks.len().min(next + 1)];
        neighbours.iter().any(|tick| (tick.seen - attack.seen).abs() <= TOGETHER)
    });
    with_input.count() * 2 > fight.attacks.len()
}

/// An attack has no place on the clock, but it lies between two ticks that have.
fn attack_time(seen: Timestamp, last: Option<&Made>, next: Option<&Made>, is_on_timer: bool) -> Made {
    let Some(last) = last else { return Made { earliest: Timestamp(i64::MIN), likely: seen, spread: Span::TICK } };
    let latest = next.map_or(seen, |next| next.likely).max(last.likely);
    // Passing long after the next tick, it was resent.
    if is_on_timer || seen - latest > Span::TICK / 2 {
        let interval = latest - last.likely;
        Made { earliest: last.earliest, likely: last.likely + interval / 2, spread: interval / 4 + last.spread }
    } else {
        Made {
            earliest: last.earliest,
            likely: seen.clamp(last.likely, latest),
            spread: last.spread + SEND_TIMER_SPREAD,
        }
    }
}
