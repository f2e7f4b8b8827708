//! Fouls are single failures. A check may add them up over a session, and raise a flag only when there are enough.

use super::{Cause, Rule};
use crate::model::Moment;

/// What one packet does to the count that a rule keeps, from the lightest to the heaviest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Any number of passes.
    Empties,
    Pass,
    Nothing,
    Failure,
    /// Any number of failures.
    Fills,
}

/// The likeliest effect, and the ends of what the capture allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    pub lightest: Effect,
    pub likely: Effect,
    pub heaviest: Effect,
}

impl Effects {
    /// Of a packet that could not be measured.
    pub const UNKNOWN: Effects = Effects { lightest: Effect::Pass, likely: Effect::Nothing, heaviest: Effect::Failure };
    /// Of packets that the input does not hold.
    pub const HIDDEN: Effects = Effects { lightest: Effect::Empties, likely: Effect::Nothing, heaviest: Effect::Fills };

    pub fn between(likely: Effect, other: Effect) -> Effects {
        Effects { lightest: likely.min(other), likely, heaviest: likely.max(other) }
    }

    /// Of a packet that was measured on an assumption, which may be wrong either way.
    pub fn doubted(self) -> Effects {
        Effects { likely: self.likely, ..Effects::UNKNOWN }
    }
}

/// One packet under one rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trial {
    pub rule: &'static Rule,
    /// The packet at which the check acts.
    pub at: Moment,
    /// The attack that was measured, or that came next after the mouse-over that was.
    pub attack: Option<u32>,
    pub effects: Effects,
    /// The distance that the rule measured, in blocks.
    pub value: f64,
    /// Why it failed, if it did.
    pub cause: Cause,
}

impl Trial {
    pub fn unmeasured(rule: &'static Rule, at: Moment, effects: Effects) -> Trial {
        Trial { rule, at, attack: None, effects, value: 0.0, cause: Cause::Uncertain }
    }
}

/// Whether a trial raises a flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Raised {
    No,
    /// Only if what the input does not show went against the player.
    Possibly,
    /// Unless what the input does not show went the player's way.
    Likely,
    Surely,
}
