//! What the client held at each attack, and whether its click lies on that.
//!
//! Two things are kept apart. [`bounds`] are certain, and [`proof`] rests on them alone. The [`clock`] and the
//! [`timing`] give estimates, which the [`search`] improves with the clicks' [`fit`]. An estimate can explain a click,
//! but only [`proof`] or [`larger_box`] can accuse it. `docs/inference.md` has a worked example.

mod bounds;
mod calibrate;
mod clock;
mod fit;
mod lag;
mod larger_box;
mod proof;
mod reconstruct;
mod script;
mod search;
mod size;
mod standing;
#[cfg(test)]
mod tests;
mod timing;

pub(crate) use calibrate::calibrate;
pub(crate) use fit::is_telling;
pub(crate) use reconstruct::{Arrival, ClientSide, Reconstruction, Timings, reconstruct};
pub(crate) use standing::{Proof, Standing};

use super::{Click, Step, View};
use crate::model::{Moment, Span};
use crate::settings::Settings;
use crate::timeline::{Change, Fight};
use bounds::Bound;
use clock::Made;
use timing::Timing;

/// A tick or an attack: a moment at which it matters what the client held.
#[derive(Clone, Copy, Debug)]
struct Slot {
    step: Step,
    at: Moment,
    made: Made,
    /// How many ticks follow it before the next attack.
    ticks_to_attack: u32,
}

/// The target as the client had it, and how many of the fight's events that took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Holding {
    pub view: View,
    pub held: usize,
}

/// A fight, ready to be replayed from the client's side. A *history* is the number of events held at each slot.
pub(crate) struct Client<'a> {
    fight: &'a Fight,
    /// One per attack.
    clicks: &'a [Click],
    settings: &'a Settings,
    /// The fight's, without their moments, since a search reads them over and over.
    changes: Vec<Change>,
    slots: Vec<Slot>,
    /// One per slot.
    bounds: Vec<Bound>,
    /// Whether the bounds leave anything to estimate.
    is_in_doubt: bool,
    timing: Timing,
}

impl<'a> Client<'a> {
    pub(crate) fn new(fight: &'a Fight, clicks: &'a [Click], settings: &'a Settings) -> Client<'a> {
        let slots = clock::slots(fight);
        let bounds = bounds::by_order(&fight.events, &slots);
        let is_in_doubt = bounds.iter().any(|bound| !bound.is_tight());
        let timing = Timing::new(if is_in_doubt { &fight.events } else { &[] });
        let changes = fight.events.iter().map(|event| event.change).collect();
        Client { fight, clicks, settings, changes, slots, bounds, is_in_doubt, timing }
    }

    /// Takes the client through one slot, at which it held `held` events.
    #[inline(always)]
    fn advance(&self, holding: &mut Holding, held: usize, slot: usize) {
        while holding.held < held {
            holding.view.apply(&self.changes[holding.held], self.settings.place_when_unloaded);
            holding.held += 1;
        }
        if let Step::Tick(_) = self.slots[slot].step {
            holding.view.lerp.tick();
        }
    }

    /// Calls `visit` at each attack.
    #[inline]
    fn replay(&self, history: &[usize], mut visit: impl FnMut(&Click, &Holding)) {
        let mut holding = Holding::default();
        for (index, (slot, &held)) in self.slots.iter().zip(history).enumerate() {
            self.advance(&mut holding, held, index);
            if let Step::Attack(attack) = slot.step {
                visit(&self.clicks[attack], &holding);
            }
        }
    }

    /// One per attack.
    fn holdings(&self, history: &[usize]) -> Vec<Holding> {
        let mut holdings = Vec::with_capacity(self.clicks.len());
        self.replay(history, |_, holding| holdings.push(*holding));
        holdings
    }

    /// The history in which every event takes exactly `lag`.
    fn plain_history(&self, lag: Span) -> Vec<usize> {
        timing::history_where(&self.slots, &self.bounds, |event, slot| self.timing.age(event, slot) > lag)
    }
}
