//! Decides when a tracker that has missed something agrees again with one that has not.
//!
//! Both trackers run towards the same targets, so each tick shrinks the distance between them by the same share. We
//! cannot see the true tracker, so we keep a bound on that distance, and shrink the bound:
//!
//! ```text
//! a target that moves each tick     gap   move  tick  move  tick  ...  20th tick
//! bound on the error, in blocks      ?    1.25  0.83  0.83  0.56       0.0004      converged one tick later
//! ```
//!
//! The bound starts as our own distance from the first move plus `TRAIL`, and a 3-step lerp leaves 2/3 of it.

use super::Lerp;
use crate::timeline::Move;

const LEAST_MOVES: u32 = 2;
const LEAST_TICKS: u32 = 20;
/// How far the true position may still be from ours. Tables show thousandths of a block.
const HARMLESS: f64 = 5e-4;
/// How far a true tracker may trail the first move after a gap, beyond our own distance from it.
const TRAIL: f64 = 1.0;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Convergence {
    recovery: Option<Recovery>,
    /// The longest interpolation that this actor has shown, and whether it has shown a forced one.
    most_steps: u32,
    uses_force: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Recovery {
    moves: u32,
    ticks: u32,
    /// Bounds on the error of the current and the previous position.
    error: f64,
    previous_error: f64,
    /// Ticks for which the true tracker may still be finishing a forced move, and so be out of step with ours.
    out_of_step: u32,
    idle: u32,
}

impl Convergence {
    pub(crate) fn is_converged(&self) -> bool {
        self.recovery.is_none()
    }

    pub(crate) fn lose(&mut self) {
        self.recovery = Some(Recovery::default());
    }

    /// A spawn that no gap touches resets both trackers alike.
    pub(crate) fn respawn(&mut self) {
        self.recovery = None;
    }

    /// Notes a move before `lerp` gets it. It `counts` if no gap can have changed it or its timing.
    #[inline]
    pub(crate) fn observe(&mut self, step: &Move, counts: bool, lerp: &Lerp) {
        self.most_steps = self.most_steps.max(Lerp::steps_for(step).into());
        self.uses_force |= step.forced;
        if !counts {
            return self.lose();
        }
        let Some(recovery) = &mut self.recovery else { return };
        let distance = step.feet.distance(lerp.current);
        let first = recovery.moves == 0;
        if first {
            (recovery.error, recovery.previous_error) = (distance + TRAIL, f64::INFINITY);
        }
        if (first && self.uses_force)
            || (step.forced && (recovery.out_of_step > 0 || recovery.ticks <= self.most_steps))
        {
            recovery.out_of_step = self.most_steps + 1;
        }
        // One tracker may jump where the other glides.
        if step.teleport && (distance - Lerp::SHORTEST_JUMP).abs() <= recovery.error {
            recovery.error += distance;
        }
        recovery.moves += 1;
        recovery.idle = 0;
    }

    /// Takes what `Lerp::tick` returned: both trackers shrink their difference by that share.
    #[inline]
    pub(crate) fn tick(&mut self, share_left: Option<f64>) {
        let Some(recovery) = self.recovery.as_mut().filter(|recovery| recovery.moves > 0) else { return };
        recovery.ticks += 1;
        recovery.previous_error = recovery.error;
        if recovery.out_of_step > 0 {
            recovery.out_of_step -= 1;
        } else if let Some(share) = share_left {
            recovery.error *= share;
        } else {
            recovery.idle += 1;
            if recovery.idle > self.most_steps {
                recovery.error = 0.0;
            }
        }
        if recovery.moves >= LEAST_MOVES && recovery.ticks >= LEAST_TICKS && recovery.previous_error <= HARMLESS {
            self.recovery = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::DVec3;

    /// Ticks until convergence, for a target that runs a quarter of a block a tick and starts with such a move.
    fn ticks_to_converge(like: Move, counts: impl Fn(u32) -> bool) -> Option<u32> {
        let (mut convergence, mut lerp) = (Convergence::default(), Lerp::spawned(DVec3::ZERO));
        lerp.tick();
        convergence.lose();
        (1..500).find(|&tick| {
            let step = Move { feet: DVec3::X * f64::from(tick) / 4.0, ..like };
            convergence.observe(&step, counts(tick), &lerp);
            lerp.receive(&step, false);
            convergence.tick(lerp.tick());
            convergence.is_converged()
        })
    }

    #[test]
    fn the_worked_example_converges_when_the_previous_position_is_harmless_too() {
        // 1.25 * (2/3)^20 is the first bound under 0.0005.
        assert_eq!(ticks_to_converge(Move::default(), |_| true), Some(21));
    }

    #[test]
    fn a_slower_lerp_forgets_more_slowly() {
        // 1.25 * (9/10)^75 is the first bound under 0.0005.
        assert_eq!(ticks_to_converge(Move { ticks: 10, ..Move::default() }, |_| true), Some(76));
    }

    #[test]
    fn a_move_that_a_gap_touches_starts_the_count_again() {
        assert!(ticks_to_converge(Move::default(), |tick| tick != 15).is_some_and(|ticks| ticks >= 15 + 21));
    }

    #[test]
    fn trackers_that_may_be_out_of_step_on_forced_moves_never_agree() {
        assert_eq!(ticks_to_converge(Move { forced: true, ..Move::default() }, |_| true), None);
    }

    #[test]
    fn a_spawn_settles_it_at_once() {
        let mut convergence = Convergence::default();
        convergence.lose();
        assert!(!convergence.is_converged());
        convergence.respawn();
        assert!(convergence.is_converged());
    }
}
