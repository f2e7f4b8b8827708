//! Works out how many events the client held at each tick and attack.
//!
//! The timing gives a plain estimate. An honest click lies on the box that the client held, so where one does not,
//! a beam search over the last few steps looks for the likeliest history under which it does.

use super::schedule::Schedule;
use crate::model::{Moment, Span};
use crate::replay::{Click, ClickKind, Step, View};
use crate::settings::Settings;
use crate::timeline::{Builtin, Fight, Surface};

/// Costs are logs of odds. This is the cost of a click that fits no box, and so the most that a search may spend on one.
const MISFIT: f64 = 9.0;
const BEAM_WIDTH: usize = 48;
/// How many events beyond the plain estimate, each way, a step may hold. Resends deliver several at once.
const MOST_CHOICES: usize = 8;
/// Steps that a search goes back: a few, which nearly always do, and then until a lerp has forgotten a wrong one.
const LERP_DEPTHS: &[usize] = &[6, 22];
const SNAP_DEPTHS: &[usize] = &[2];

/// When the client had an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrival {
    /// The first tick or attack at which it was held.
    pub by: Moment,
    pub exact: bool,
}

/// A fight, ready to be replayed from the client's side.
pub(crate) struct Client<'a> {
    pub fight: &'a Fight,
    pub schedule: &'a Schedule,
    /// One per attack.
    pub clicks: &'a [Click],
    pub settings: &'a Settings,
}

/// The target as the client had it, and how many of the fight's events that took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Holding {
    pub view: View,
    pub held: usize,
}

#[derive(Clone, Copy)]
struct Path {
    state: Holding,
    cost: f64,
    /// Its last choice, as an index into the search's trail.
    trail: usize,
}

impl Client<'_> {
    #[inline]
    fn advance(&self, state: &mut Holding, held: usize, step: Step) {
        for event in self.fight.events.get(state.held..held).unwrap_or_default() {
            state.view.apply(&event.change, self.settings.place_when_unloaded);
        }
        state.held = state.held.max(held);
        if let Step::Tick(_) = step {
            state.view.lerp.tick();
        }
    }

    /// Calls `visit` with each attack's index and the client's state at it.
    #[inline]
    pub(crate) fn replay(&self, counts: &[usize], mut visit: impl FnMut(usize, &Holding)) {
        let mut state = Holding::default();
        for (slot, &held) in self.schedule.slots.iter().zip(counts) {
            self.advance(&mut state, held, slot.step);
            if let Step::Attack(index) = slot.step {
                visit(index, &state);
            }
        }
    }

    pub(crate) fn states(&self, counts: &[usize]) -> Vec<Holding> {
        let mut states = Vec::with_capacity(self.clicks.len());
        self.replay(counts, |_, state| states.push(*state));
        states
    }

    #[inline]
    fn misfits(&self, step: Step, state: &Holding, surface: Surface) -> bool {
        let Step::Attack(index) = step else { return false };
        let click = &self.clicks[index];
        matches!(click.kind, ClickKind::World | ClickKind::Eye) && !click.fits(&state.view, surface, 0.0)
    }

    /// The best estimate for each slot, using the clicks if it is known which box they lie on.
    pub(crate) fn held_counts(&self, lag: Span, surface: Option<Surface>) -> Vec<usize> {
        let plain: Vec<usize> = self.schedule.held_counts(lag, 0.0).collect();
        let Some(surface) = surface.filter(|_| !self.schedule.is_exact()) else { return plain };
        let depths = if surface.tracker == Builtin::Lerp { LERP_DEPTHS } else { SNAP_DEPTHS };
        let (slots, mut counts) = (&self.schedule.slots, plain.clone());
        let mut state = Holding::default();
        // For each depth, a slot that no search of that depth goes back past any more, and the state before it.
        let mut anchors = [(0, Holding::default()); LERP_DEPTHS.len()];
        for (index, slot) in slots.iter().enumerate() {
            counts[index] = counts[index].max(state.held);
            self.advance(&mut state, counts[index], slot.step);
            for (level, depth) in depths.iter().enumerate() {
                if !self.misfits(slot.step, &state, surface) {
                    break;
                }
                let (first, anchor) = &mut anchors[level];
                while *first + depth < index {
                    self.advance(anchor, counts[*first], slots[*first].step);
                    *first += 1;
                }
                let (first, anchor) = anchors[level];
                state = self.search(
                    anchor,
                    first,
                    &plain[first..=index],
                    lag.as_millis(),
                    surface,
                    &mut counts[first..=index],
                );
                // A deeper search may have rewritten what a shallower anchor stood on.
                anchors[..level].fill((first, anchor));
            }
        }
        counts
    }

    /// Finds the cheapest counts for the slots from `first`, and returns the state that they lead to.
    fn search(
        &self,
        start: Holding,
        first: usize,
        plain: &[usize],
        lag: f64,
        surface: Surface,
        counts: &mut [usize],
    ) -> Holding {
        let mut trail: Vec<(usize, usize)> = Vec::new();
        let (mut beam, mut next) = (vec![Path { state: start, cost: 0.0, trail: usize::MAX }], Vec::new());
        let mut choices = Vec::new();
        for (slot, &plain) in self.schedule.slots[first..].iter().zip(plain) {
            // Each event held against the odds, or left out against them, costs those odds.
            choices.clear();
            choices.push((plain, 0.0));
            let odds = |event| self.schedule.odds(slot, event, lag).abs();
            let fewer = (*slot.held.start()..plain).rev().map(|event| (event, odds(event)));
            let more = (plain..*slot.held.end()).map(|event| (event + 1, odds(event)));
            push_affordable(&mut choices, fewer);
            push_affordable(&mut choices, more);
            for path in &beam {
                // A path that is already past the plain estimate stays there, having paid for it.
                let stay =
                    (!choices.iter().any(|&(held, _)| held >= path.state.held)).then_some((path.state.held, MISFIT));
                for (held, cost) in choices.iter().copied().filter(|&(held, _)| held >= path.state.held).chain(stay) {
                    let mut state = path.state;
                    self.advance(&mut state, held, slot.step);
                    let cost = path.cost + cost + if self.misfits(slot.step, &state, surface) { MISFIT } else { 0.0 };
                    next.push(Path { state, cost, trail: trail.len() });
                    trail.push((path.trail, held));
                }
            }
            let best = next.iter().map(|path| path.cost).fold(f64::INFINITY, f64::min);
            next.retain(|path| path.cost <= best + MISFIT);
            if next.len() > BEAM_WIDTH {
                next.select_nth_unstable_by(BEAM_WIDTH, |a, b| a.cost.total_cmp(&b.cost));
                next.truncate(BEAM_WIDTH);
            }
            std::mem::swap(&mut beam, &mut next);
            next.clear();
        }
        let Some(best) = beam.iter().min_by(|a, b| a.cost.total_cmp(&b.cost)) else { return start };
        let mut at = best.trail;
        for count in counts.iter_mut().rev() {
            (at, *count) = trail[at];
        }
        best.state
    }

    /// When each event was first held, for as many as were held by the last attack.
    pub(crate) fn arrivals(&self, counts: &[usize]) -> Vec<Arrival> {
        let (mut arrivals, mut possible_before) = (Vec::new(), 0);
        for (slot, &held) in self.schedule.slots.iter().zip(counts) {
            let new = arrivals.len()..held;
            arrivals.extend(
                new.map(|event| Arrival { by: slot.at, exact: (possible_before..*slot.held.start()).contains(&event) }),
            );
            possible_before = *slot.held.end();
        }
        arrivals
    }
}

/// Adds choices with their running cost, while that stays below a misfit's.
#[inline]
fn push_affordable(choices: &mut Vec<(usize, f64)>, steps: impl Iterator<Item = (usize, f64)>) {
    let mut total = 0.0;
    for (held, cost) in steps.take(MOST_CHOICES) {
        total += cost;
        if total >= MISFIT {
            return;
        }
        choices.push((held, total));
    }
}
