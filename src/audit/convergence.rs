//! Decides when a tracker that has missed something agrees again with one that has not.

use crate::timeline::Move;
use crate::tracker::Lerp;

const LEAST_MOVES: u32 = 2;
const LEAST_TICKS: u32 = 20;
/// How far the true position may still be from ours. Tables show thousandths of a block.
const HARMLESS: f64 = 5e-4;
/// How far a true tracker may trail the first move after a gap, beyond our own distance from it.
const TRAIL: f64 = 1.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Convergence {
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
    pub fn is_converged(&self) -> bool {
        self.recovery.is_none()
    }

    pub fn lose(&mut self) {
        self.recovery = Some(Recovery::default());
    }

    /// A spawn that no gap touches resets both trackers alike.
    pub fn respawn(&mut self) {
        self.recovery = None;
    }

    /// Notes a move before `lerp` gets it. It `counts` if no gap can have changed it or its timing.
    #[inline]
    pub fn observe(&mut self, step: &Move, counts: bool, lerp: &Lerp) {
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
    pub fn tick(&mut self, share_left: Option<f64>) {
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
