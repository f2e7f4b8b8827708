//! A fight from the client's side: its ticks and attacks in order, and when each event may have reached it.
//!
//! Times here are milliseconds from the fight's first attack, as the capture point would see them on a steady path.

use crate::model::{Carrier, Moment, Span, Timestamp};
use crate::replay::{Step, steps};
use crate::timeline::{Event, Fight, Tick};
use std::ops::RangeInclusive;

/// A time, and the scale of its error.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Estimate {
    pub time: f64,
    pub spread: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub step: Step,
    pub at: Moment,
    /// How many events the client can have held, going by its echoes and by the order of the capture.
    pub held: RangeInclusive<usize>,
    pub when: Estimate,
}

#[derive(Clone, Debug)]
pub(crate) struct Schedule {
    pub slots: Vec<Slot>,
    /// One per event. Empty if the echoes leave nothing to estimate.
    passages: Vec<Passage>,
}

/// When an event passed the capture point.
#[derive(Clone, Copy, Debug)]
struct Passage {
    /// The copy that got through, as far as the ACKs and NACKs tell.
    likely: Estimate,
    /// The first copy, and the odds that it got through after all.
    first: f64,
    first_odds: f64,
}

/// RakNet sends on a 10 ms timer, so anything that passes is up to that much later than what caused it.
const SEND_TIMER: f64 = 10.0;
/// The logistic scale of an error spread evenly over that timer.
const LEAST_SPREAD: f64 = SEND_TIMER / 6.0;
/// A logistic error's scale is its median size over ln 3.
const SPREAD_PER_JITTER: f64 = 0.91;
/// The odds, as a log, that a NACKed copy had only been overtaken and then lost its ACK: about 1 in 12.
const REFUSED_YET_ARRIVED: f64 = -2.5;
/// Ticks that share an estimate of their slots' phase, and how many on each side join in it.
const SLOT_BLOCK: usize = 8;
const NEIGHBOURS: usize = 16;

impl Schedule {
    pub(crate) fn new(fight: &Fight, carrier: Carrier) -> Schedule {
        let mut schedule = Schedule { slots: bounded_slots(fight, carrier), passages: Vec::new() };
        if schedule.slots.iter().any(|slot| slot.held.start() != slot.held.end()) {
            schedule.estimate_times(fight);
        }
        schedule
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.passages.is_empty()
    }

    fn estimate_times(&mut self, fight: &Fight) {
        let origin = fight.first_attack().at.time;
        let millis = |time: Timestamp| (time - origin).as_millis();
        let delays = tick_delays(&fight.ticks, millis);
        let jitter = median_distance(&mut delays.clone(), 0.0);
        let ticks: Vec<Estimate> =
            fight.ticks.iter().zip(delays).map(|(tick, delay)| tick_time(millis(tick.seen), delay, jitter)).collect();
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
    pub(crate) fn odds(&self, slot: &Slot, event: usize, lag: f64) -> f64 {
        let Passage { likely, first, first_odds } = self.passages[event];
        let (time, scale) = (slot.when.time - lag, (slot.when.spread + likely.spread).recip());
        ((time - likely.time) * scale).max(((time - first) * scale).min(first_odds))
    }

    /// How many events the client held at each slot, taking it to hold those whose odds exceed `bar`.
    pub(crate) fn held_counts(&self, lag: Span, bar: f64) -> impl Iterator<Item = usize> {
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

/// How much later than its 50 ms slot each tick passed. The slots follow the ticks around it, so drift does no harm.
fn tick_delays(ticks: &[Tick], millis: impl Fn(Timestamp) -> f64) -> Vec<f64> {
    let first = ticks.first().map_or(0, |tick| tick.number);
    let slot = |tick: &Tick| tick.number.wrapping_sub(first).cast_signed() as f64 * Span::TICK.as_millis();
    let phases: Vec<f64> = ticks.iter().map(|tick| millis(tick.seen) - slot(tick)).collect();
    let (mut delays, mut window) = (Vec::with_capacity(ticks.len()), Vec::new());
    for (block, start) in phases.chunks(SLOT_BLOCK).zip((0..).step_by(SLOT_BLOCK)) {
        let end: usize = start + block.len();
        // As many on each side, so that a client whose ticks are not 50 ms apart still gets its own times.
        let reach = NEIGHBOURS.min(start).min(phases.len() - end).max(2);
        phases[start.saturating_sub(reach)..phases.len().min(end + reach)].clone_into(&mut window);
        let usual = median(&mut window);
        delays.extend(block.iter().map(|phase| phase - usual));
    }
    delays
}

/// A delay past this is no jitter: the packet was resent, or the client stalled.
fn longest_jitter(jitter: f64) -> f64 {
    SEND_TIMER + 3.0 * jitter
}

fn tick_time(seen: f64, delay: f64, jitter: f64) -> Estimate {
    if delay.abs() <= longest_jitter(jitter) {
        // The client's own timer or the path may have caused it, and nothing tells which.
        Estimate { time: seen - delay / 2.0, spread: 0.0 }
    } else {
        // A resent input was first sent in its slot, but no input is made after it passes.
        Estimate { time: seen - delay.max(0.0), spread: delay.abs().min(Span::TICK.as_millis()) / 12.0 }
    }
}

/// An attack has no slot, but it lies between two ticks that have.
fn attack_time(seen: f64, after: f64, before: f64, jitter: f64) -> Estimate {
    if seen > before + longest_jitter(jitter) && after.is_finite() {
        // It was resent, so it may have been made anywhere between them.
        Estimate { time: f64::midpoint(after, before), spread: (before - after).abs() / 6.0 }
    } else {
        Estimate { time: seen.min(before).max(after), spread: 0.0 }
    }
}

fn passages(events: &[Event], jitter: f64, millis: impl Fn(Timestamp) -> f64) -> Vec<Passage> {
    let round_trip = |event: &Event| event.ack.map(|ack| (ack.at.time - ack.passed).as_millis());
    let mut round_trips: Vec<f64> = events.iter().filter_map(round_trip).collect();
    let usual = median(&mut round_trips);
    let held_longest = usual + longest_jitter(median_distance(&mut round_trips, usual));
    let mut previous = f64::NAN;
    let passage = |event: &Event| {
        // An overdue ACK may have been lost, or the copy that seems to have got through may not have.
        let overdue = round_trip(event).map_or(0.0, |round_trip| (round_trip - held_longest).max(0.0));
        let spread = LEAST_SPREAD.max(jitter * SPREAD_PER_JITTER) + overdue / 8.0;
        let time = millis(event.ack.map_or(event.sent.time, |ack| ack.passed));
        // An event that only waited behind the one before it shares that one's fate, at hardly any further odds.
        let first_odds = if std::mem::replace(&mut previous, time) == time { -0.1 } else { REFUSED_YET_ARRIVED };
        Passage { likely: Estimate { time, spread }, first: millis(event.sent.time), first_odds }
    };
    events.iter().map(passage).collect()
}

/// The typical distance of the values from `centre`. Overwrites them.
fn median_distance(values: &mut [f64], centre: f64) -> f64 {
    values.iter_mut().for_each(|value| *value = (*value - centre).abs());
    median(values)
}
