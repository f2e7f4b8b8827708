//! The game's interpolation of other actors. `docs/audit.md` states the rules that the tests are named for.

use crate::timeline::Move;
use glam::DVec3;

mod rules;

pub(crate) use rules::{LerpRule, LerpRules, RuleWatch};

const DEFAULT_STEPS: u16 = 3;
const MOST_STEPS: u16 = 1000;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Target {
    feet: DVec3,
    steps: u16,
    forced: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lerp {
    pub previous: DVec3,
    pub current: DVec3,
    running: Option<Target>,
    queued: Option<Target>,
    has_ticked: bool,
}

impl Lerp {
    /// A teleport shorter than this is interpolated like any other move.
    pub const SHORTEST_JUMP: f64 = 0.5;

    /// How far another tracker is from the lerp, if that is more than 32-bit floats or three printed decimals explain.
    pub fn departure(lerp: DVec3, other: DVec3) -> Option<f64> {
        let allowed = 1e-3 + 4.0 * f64::from(f32::EPSILON) * lerp.abs().max_element();
        ((other - lerp).abs().max_element() > allowed).then(|| other.distance(lerp))
    }

    pub fn spawned(feet: DVec3) -> Lerp {
        Lerp { previous: feet, current: feet, ..Lerp::default() }
    }

    #[inline]
    pub fn steps_for(step: &Move) -> u16 {
        step.ticks.clamp(DEFAULT_STEPS, MOST_STEPS)
    }

    #[inline]
    pub fn receive(&mut self, step: &Move, place_when_unloaded: bool) {
        let jumps = step.teleport && step.feet.distance_squared(self.current) >= Lerp::SHORTEST_JUMP.powi(2);
        if !self.has_ticked || jumps || (step.unloaded && place_when_unloaded) {
            *self = Lerp { has_ticked: self.has_ticked, ..Lerp::spawned(step.feet) };
            return;
        }
        let slot = if self.is_forced() { &mut self.queued } else { &mut self.running };
        *slot = Some(Target { feet: step.feet, steps: Lerp::steps_for(step), forced: step.forced });
    }

    /// Returns the share of the way to its target that is left, or `None` if it has no target.
    #[inline]
    pub fn tick(&mut self) -> Option<f64> {
        self.has_ticked = true;
        self.previous = self.current;
        let is_forced = self.is_forced();
        match &mut self.queued {
            Some(queued) if is_forced => queued.steps = queued.steps.max(2) - 1,
            Some(_) => self.running = self.queued.take().map(|target| Target { forced: false, ..target }),
            None => {}
        }
        let target = self.running.as_mut()?;
        if target.steps <= 1 {
            self.current = target.feet;
            self.running = None;
            return Some(0.0);
        }
        let share = f64::from(target.steps).recip();
        self.current += (target.feet - self.current) * share;
        target.steps -= 1;
        Some(1.0 - share)
    }

    #[inline]
    fn is_forced(&self) -> bool {
        self.running.is_some_and(|target| target.forced)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn to(x: f64) -> Move {
        Move { feet: DVec3::X * x, ..Move::default() }
    }

    fn forced(x: f64) -> Move {
        Move { forced: true, ..to(x) }
    }

    fn teleport(x: f64) -> Move {
        Move { teleport: true, ..to(x) }
    }

    /// At x = 0, with one tick run and then these moves received.
    fn given(moves: &[Move]) -> Lerp {
        let mut lerp = Lerp::spawned(DVec3::ZERO);
        lerp.tick();
        moves.iter().for_each(|step| lerp.receive(step, false));
        lerp
    }

    #[track_caller]
    fn assert_path(lerp: &mut Lerp, path: &[f64]) {
        for &x in path {
            let before = lerp.current;
            lerp.tick();
            assert_eq!(lerp.previous, before);
            assert!((lerp.current.x - x).abs() < 1e-12, "at {} and not {x}", lerp.current.x);
        }
    }

    #[test]
    fn a_move_before_the_first_tick_places_at_once() {
        let mut lerp = Lerp::spawned(DVec3::ZERO);
        lerp.receive(&to(5.0), false);
        assert_eq!((lerp.previous.x, lerp.current.x), (5.0, 5.0));
        assert_path(&mut lerp, &[5.0]);
    }

    #[test]
    fn a_move_takes_three_steps_and_lands_exactly() {
        assert_path(&mut given(&[to(3.0)]), &[1.0, 2.0, 3.0, 3.0]);
        let mut lerp = given(&[to(0.1)]);
        (0..3).for_each(|_| _ = lerp.tick());
        assert_eq!(lerp.current.x, 0.1);
    }

    #[test]
    fn ticks_set_the_steps_from_four_to_a_thousand() {
        assert_path(&mut given(&[Move { ticks: 4, ..to(4.0) }]), &[1.0, 2.0, 3.0, 4.0]);
        assert_path(&mut given(&[Move { ticks: 2, ..to(3.0) }]), &[1.0]);
        assert_path(&mut given(&[Move { ticks: 5000, ..to(1000.0) }]), &[1.0]);
    }

    #[test]
    fn a_new_target_replaces_the_running_one() {
        let mut lerp = given(&[to(3.0)]);
        assert_path(&mut lerp, &[1.0]);
        lerp.receive(&to(7.0), false);
        assert_path(&mut lerp, &[3.0]);
    }

    #[test]
    fn a_teleport_places_at_once_from_half_a_block() {
        let mut lerp = given(&[teleport(10.0), teleport(10.3)]);
        assert_eq!((lerp.previous.x, lerp.current.x), (10.0, 10.0));
        assert_path(&mut lerp, &[10.1]);
        assert_eq!(given(&[teleport(0.5)]).current.x, 0.5);
        assert_eq!(given(&[teleport(0.49)]).current.x, 0.0);
    }

    #[test]
    fn placing_clears_what_was_running_and_queued() {
        assert_path(&mut given(&[forced(3.0), to(9.0), teleport(20.0)]), &[20.0; 5]);
    }

    #[test]
    fn an_unloaded_destination_places_at_once_only_by_the_setting() {
        for (setting, x) in [(true, 3.0), (false, 0.0)] {
            let mut lerp = given(&[]);
            lerp.receive(&Move { unloaded: true, ..to(3.0) }, setting);
            assert_eq!(lerp.current.x, x);
        }
    }

    #[test]
    fn a_forced_target_queues_the_newest_and_wears_its_steps_down() {
        assert_path(&mut given(&[forced(3.0), to(5.0), to(9.0)]), &[1.0, 2.0, 3.0, 9.0]);
        assert_path(&mut given(&[forced(3.0), Move { ticks: 5, ..to(9.0) }]), &[1.0, 2.0, 3.0, 6.0, 9.0]);
    }

    #[test]
    fn a_queued_target_takes_over_from_a_newer_one() {
        let mut lerp = given(&[forced(3.0), to(9.0)]);
        assert_path(&mut lerp, &[1.0, 2.0, 3.0]);
        lerp.receive(&to(-50.0), false);
        assert_path(&mut lerp, &[9.0, 9.0]);
    }

    #[test]
    fn a_queued_target_starts_unforced() {
        let mut lerp = given(&[forced(3.0), Move { ticks: 6, ..forced(9.0) }]);
        assert_path(&mut lerp, &[1.0, 2.0, 3.0, 5.0]);
        lerp.receive(&to(2.0), false);
        assert_path(&mut lerp, &[4.0]);
    }
}
