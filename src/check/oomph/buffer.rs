//! How failures add up to flags. Each rule has one buffer for a whole session, whatever the target.

use super::{HITBOX_A, REACH_A};
use crate::check::{Effect, PerRule, Raised, Rule, Trial};
use crate::model::{Span, Timestamp};

/// Oomph logs nothing until a rule's violations come to this.
const LEAST_LOGGED: f64 = 0.01;
/// Oomph counts two ticks for one that comes a millisecond late, so its clock can run up to this fast.
const FASTEST_CLOCK: f64 = 2.0;

struct Terms {
    /// A failure adds 1, and is a flag if the buffer then holds this much.
    flags_at: f64,
    holds: f64,
    pass_takes: f64,
    /// A flag is a whole violation right after the last one, and none this long after it.
    forgives_after: Option<Span>,
}

impl Terms {
    fn of(rule: Rule) -> Terms {
        let (flags_at, holds, pass_takes, seconds) = match rule {
            HITBOX_A => (6.0, 6.0, 6.0, None),
            REACH_A => (1.01, 1.5, 0.0015, Some(60)),
            _ => (1.01, 3.0, 0.001, Some(20)),
        };
        Terms { flags_at, holds, pass_takes, forgives_after: seconds.map(Span::seconds) }
    }
}

#[derive(Clone, Copy, Default)]
struct Buffer {
    level: f64,
    violations: f64,
    /// At first the session's start. `None` if that is not known.
    last_flag: Option<Timestamp>,
}

impl Buffer {
    /// Returns whether Oomph logs a flag.
    fn take(&mut self, effect: Effect, now: Timestamp, clock: f64, terms: &Terms) -> bool {
        match effect {
            Effect::Empties => (self.level, self.last_flag) = (0.0, None),
            Effect::Pass => self.level = (self.level - terms.pass_takes).max(0.0),
            Effect::Nothing => {}
            Effect::Failure => self.level = (self.level + 1.0).min(terms.holds),
            Effect::Fills => (self.level, self.violations) = (terms.holds, self.violations + 1.0),
        }
        if effect != Effect::Failure || self.level < terms.flags_at {
            return false;
        }
        self.violations += match (terms.forgives_after, self.last_flag.replace(now)) {
            (Some(span), Some(last)) => (1.0 - clock * (now - last).as_millis() / span.as_millis()).max(0.0),
            (Some(_), None) => 0.0,
            (None, _) => 1.0,
        };
        self.violations >= LEAST_LOGGED
    }
}

/// Runs each buffer three times over: as is likeliest, and with every doubt settled for and against the player.
pub(super) fn raise(trials: &[Trial], session_start: Timestamp) -> Vec<Raised> {
    let mut buffers = PerRule::<[Buffer; 3]>::default();
    buffers.values_mut().flatten().for_each(|buffer| buffer.last_flag = Some(session_start));
    let answer = |&Trial { rule, at, effects, .. }: &Trial| {
        let ([lightest, likely, heaviest], terms) = (&mut buffers[*rule], Terms::of(*rule));
        let surely = lightest.take(effects.lightest, at.time, FASTEST_CLOCK, &terms);
        let possibly = heaviest.take(effects.heaviest, at.time, 1.0, &terms);
        match likely.take(effects.likely, at.time, 1.0, &terms) {
            true if surely => Raised::Surely,
            true => Raised::Likely,
            false if possibly => Raised::Possibly,
            false => Raised::No,
        }
    };
    trials.iter().map(answer).collect()
}
