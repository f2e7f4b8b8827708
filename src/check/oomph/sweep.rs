//! The distances that Oomph takes from one attack, over ten moments of its tick.

use crate::bedrock::packets::Aim;
use crate::replay::{Hitbox, Positions};
use crate::timeline::{Input, Pose, Size};
use glam::DVec3;

/// Oomph adds up tenths in 32-bit floats, whose tenth sum is just past 1, so the end of the tick is never sampled.
const SAMPLES: u8 = 10;
const RAY_LENGTH: f64 = 7.0;

/// The attacker's part in it.
pub(super) struct Swing {
    eyes: [DVec3; 2],
    rotations: [Aim; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Distances {
    /// The shortest and the longest ray that hit.
    pub rays: Option<(f64, f64)>,
    /// The least from eye to box.
    pub nearest: f64,
}

impl Swing {
    /// The eye moves between the two inputs before the attack, but the view turns between the two around it.
    pub(super) fn new([earlier, last, next]: [Input; 3]) -> Swing {
        let pose = if last.sneak_held { Pose::Sneaking } else { Pose::Standing };
        let drop = DVec3::Y * (Pose::Standing.eye_height() - pose.eye_height());
        Swing {
            eyes: [earlier, last].map(|it| it.position.as_dvec3() - drop),
            rotations: [last.rotation, next.rotation],
        }
    }

    /// `paths` has the target's last step at the attack, and the one that it takes at the next input.
    pub(super) fn measure(&self, paths: [Positions; 2], size: Size, padding: f64) -> Distances {
        let mut found = Distances { rays: None, nearest: f64::INFINITY };
        for sample in 0..SAMPLES {
            let share = f32::from(sample) / f32::from(SAMPLES);
            let eye = self.eyes[0].lerp(self.eyes[1], share.into());
            let boxes = paths.map(|path| Hitbox::new(path.older.lerp(path.newer, share.into()), size, padding));
            if boxes[0].excess(eye) < 0.0 {
                found.add_ray(0.0);
                return Distances { nearest: 0.0, ..found };
            }
            // Oomph does not take the short way round where the yaw wraps.
            let [from, to] = self.rotations;
            let between = |from: f32, to: f32| from + (to - from) * share;
            let direction = Aim { pitch: between(from.pitch, to.pitch), yaw: between(from.yaw, to.yaw) }.direction();
            for hitbox in boxes {
                found.nearest = found.nearest.min(hitbox.offset(eye).length());
                let faces = hitbox.crossing(eye, direction).into_iter().flat_map(<[f64; 2]>::from);
                faces.filter(|length| (0.0..=RAY_LENGTH).contains(length)).take(1).for_each(|it| found.add_ray(it));
            }
        }
        found
    }
}

impl Distances {
    fn add_ray(&mut self, length: f64) {
        let (shortest, longest) = self.rays.unwrap_or((length, length));
        self.rays = Some((shortest.min(length), longest.max(length)));
    }
}
