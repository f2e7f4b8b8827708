//! A fight from the client's side: its ticks and attacks in order, and when each event may have reached it.
//!
//! Times here are milliseconds from the fight's first attack, as the capture point would see them on a steady path.

use crate::model::{Carrier, Moment, Span, Timestamp};
use crate::timeline::{Event, Fight, Tick};
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Tick(usize),
    Attack(usize),
}

/// The ticks and attacks in the client's own order, up to the last attack.
pub fn steps(fight: &Fight) -> impl Iterator<Item = (Moment, Step)> {
    let (mut tick, mut attack) = (0, 0);
    std::iter::from_fn(move || {
        let attack_at = fight.attacks.get(attack)?.at;
        Some(match fight.ticks.get(tick).filter(|next| next.at < attack_at) {
            Some(next) => (next.at, Step::Tick((tick += 1, tick - 1).1)),
            None => (attack_at, Step::Attack((attack += 1, attack - 1).1)),
        })
    })
}

/// A time, and the scale of its error.
#[derive(Clone, Copy, Debug, Default)]
pub struct Estimate {
    pub time: f64,
    pub spread: f64,
}

#[derive(Clone, Debug)]
pub struct Slot {
    pub step: Step,
    pub at: Moment,
    /// How many events the client can have held, going by its echoes and by the order of the capture.
    pub held: RangeInclusive<usize>,
    pub when: Estimate,
}

#[derive(Clone, Debug)]
pub struct Schedule {
    pub slots: Vec<Slot>,
    /// When each event passed the capture point. Empty if the echoes leave nothing to estimate.
    pub passages: Vec<Estimate>,
}

/// RakNet sends on a 10 ms timer, so anything that passes is up to that much later than what caused it.
const SEND_TIMER: f64 = 10.0;
/// The logistic scale of an error spread evenly over that timer.
const LEAST_SPREAD: f64 = SEND_TIMER / 6.0;
/// Ticks on each side that vote on a tick's slot.
const NEIGHBOURS: usize = 12;

impl Schedule {
    pub fn new(fight: &Fight, carrier: Carrier) -> Schedule {
        let mut schedule = Schedule { slots: bounded_slots(fight, carrier), passages: Vec::new() };
        if schedule.slots.iter().any(|slot| slot.held.start() != slot.held.end()) {
            schedule.estimate_times(fight);
        }
        schedule
    }

    pub fn is_exact(&self) -> bool {
        self.passages.is_empty()
    }

    fn estimate_times(&mut self, fight: &Fight) {
        let origin = fight.first_attack().at.time;
        let millis = |time: Timestamp| (time - origin).as_millis();
        let (ticks, jitter) = tick_times(&fight.ticks, millis);
        let mut next_tick = 0;
        for slot in &mut self.slots {
            slot.when = match slot.step {
                Step::Tick(index) => {
                    next_tick = index + 1;
                    ticks[index]
                }
                Step::Attack(index) => {
                    let after = next_tick.checked_sub(1).map_or(f64::NEG_INFINITY, |last| ticks[last].time);
                    let before = ticks.get(next_tick).map_or(f64::INFINITY, |next| next.time);
                    attack_time(millis(fight.attacks[index].seen), after, before, jitter)
                }
            };
        }
        self.passages = passages(&fight.events, jitter, millis);
    }

    /// How sure it is that the client held an event at a slot: the log of the odds.
    #[inline]
    pub fn odds(&self, slot: &Slot, event: usize, lag: f64) -> f64 {
        let passage = self.passages[event];
        (slot.when.time - passage.time - lag) / (slot.when.spread + passage.spread)
    }

    /// How many events the client held at each slot, taking it to hold those whose odds exceed `bar`.
    pub fn held_counts(&self, lag: Span, bar: f64) -> impl Iterator<Item = usize> {
        let (lag, mut count) = (lag.as_millis(), 0);
        self.slots.iter().map(move |slot| {
            count = count.max(*slot.held.start());
            while count < *slot.held.end() && self.odds(slot, count, lag) > bar {
                count += 1;
            }
            count
        })
    }
}

fn bounded_slots(fight: &Fight, carrier: Carrier) -> Vec<Slot> {
    // A log without batches gives no better sign of receipt than the confirmation.
    let exact = |event: &Event| if carrier == Carrier::ProxyLog { Some(event.echo) } else { event.held.map(Some) };
    let (mut surely, mut possibly) = (0, 0);
    let mut proofs: Vec<Option<Moment>> = fight.events.iter().map(|event| exact(event).unwrap_or(event.echo)).collect();
    // Proof of one event is proof of those before it.
    for index in (1..proofs.len()).rev() {
        proofs[index - 1] = proofs[index - 1].into_iter().chain(proofs[index]).min();
    }
    let slots = steps(fight).map(|(at, step)| {
        let before = |moment: Option<Moment>| moment.is_some_and(|moment| moment < at);
        surely += proofs[surely..].iter().take_while(|&&proof| before(proof)).count();
        possibly = possibly.max(surely);
        possibly += fight.events[possibly..]
            .iter()
            .take_while(|event| before(exact(event).unwrap_or(Some(event.sent))))
            .count();
        Slot { step, at, held: surely..=possibly, when: Estimate::default() }
    });
    slots.collect()
}

fn median(values: &mut [f64]) -> f64 {
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1 }
}

/// Puts each tick in its 50 ms slot, which takes out jitter and resends. Also returns the typical jitter.
fn tick_times(ticks: &[Tick], millis: impl Fn(Timestamp) -> f64) -> (Vec<Estimate>, f64) {
    let first = ticks.first().map_or(0, |tick| tick.number);
    let slot = |tick: &Tick| tick.number.wrapping_sub(first).cast_signed() as f64 * Span::TICK.as_millis();
    let phases: Vec<f64> = ticks.iter().map(|tick| millis(tick.seen) - slot(tick)).collect();
    let mut window = Vec::new();
    let mut delays: Vec<f64> = (0..ticks.len())
        .map(|index| {
            phases[index.saturating_sub(NEIGHBOURS)..phases.len().min(index + NEIGHBOURS + 1)].clone_into(&mut window);
            phases[index] - median(&mut window)
        })
        .collect();
    let times = ticks
        .iter()
        .zip(&delays)
        .map(|(tick, &delay)| Estimate { time: millis(tick.seen) - delay.max(-SEND_TIMER), spread: 0.0 });
    let times = times.collect();
    delays.iter_mut().for_each(|delay| *delay = delay.abs());
    (times, median(&mut delays))
}

/// An attack has no slot, but it lies between two ticks that have.
fn attack_time(seen: f64, after: f64, before: f64, jitter: f64) -> Estimate {
    if seen > before + SEND_TIMER + 3.0 * jitter && after.is_finite() {
        // It was resent, so it may have been made anywhere between them.
        Estimate { time: f64::midpoint(after, before), spread: (before - after).abs() / 6.0 }
    } else {
        Estimate { time: seen.min(before).max(after), spread: jitter / 2.0 }
    }
}

fn passages(events: &[Event], jitter: f64, millis: impl Fn(Timestamp) -> f64) -> Vec<Estimate> {
    let passage = |event: &Event| {
        let time = millis(event.ack.map_or(event.sent.time, |ack| ack.passed));
        Estimate { time, spread: LEAST_SPREAD.max(jitter / 2.0) }
    };
    events.iter().map(passage).collect()
}
