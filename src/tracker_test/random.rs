//! Random scripts, the same on every run, for what the rules do together.

use crate::replay::{Cue, RuleWatch};
use crate::timeline::Move;
use glam::DVec3;

const LINES: usize = 40;

/// A 64-bit linear congruential generator with Knuth's constants, of which the high bits are used.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 32) as u32 % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    /// In whole hundredths, which print briefly, and up to `reach` of them away on each axis.
    fn near(&mut self, centre: DVec3, reach: u32) -> DVec3 {
        let mut offset = || f64::from(self.below(2 * reach + 1)) - f64::from(reach);
        ((centre * 100.0).round() + DVec3::new(offset(), offset(), offset())) / 100.0
    }

    fn script(&mut self) -> Vec<Cue> {
        let (mut watch, mut script) = (RuleWatch::default(), Vec::new());
        for line in 0..LINES {
            let cue = match if line == 0 { 0 } else { self.below(60) } {
                0 => Cue::Spawn(self.near(DVec3::ZERO, 20_000)),
                1..36 => Cue::Tick,
                _ => {
                    let reach = self.pick(&[5, 40, 40, 300, 2000]);
                    Cue::Move(Move {
                        feet: self.near(watch.feet(), reach),
                        ticks: self.pick(&[0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 7, 12, 40, 300, 2000]),
                        teleport: self.below(5) == 0,
                        forced: self.below(4) == 0,
                        unloaded: self.below(30) == 0,
                        ..Move::default()
                    })
                }
            };
            watch.follow(&cue);
            script.push(cue);
            // Some lines go unasked, since a tracker may do its work only when it is asked.
            if self.below(4) > 0 {
                script.push(Cue::Query);
            }
        }
        script.push(Cue::Query);
        script
    }
}

pub(super) fn scripts() -> impl Iterator<Item = Vec<Cue>> {
    let mut dice = Dice(1);
    std::iter::repeat_with(move || dice.script())
}
