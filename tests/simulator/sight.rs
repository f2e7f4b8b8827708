//! The target as the client holds it, in the game's 32-bit arithmetic.

use super::message::{STANDING_HEIGHT, WIDTH, WIRE_HEIGHT};
use super::scenario::Kind;
use glam::Vec3;

/// What the game adds to every side of the box that it aims at.
pub const PADDING: f32 = 0.1;

#[derive(Clone, Copy, Debug)]
pub struct Sight {
    pub newest: Vec3,
    /// The interpolation, at the last tick and the one before.
    pub current: Vec3,
    pub previous: Vec3,
    pub height: f32,
    steps_left: u8,
    has_ticked: bool,
}

impl Sight {
    pub fn spawned(feet: Vec3) -> Sight {
        Sight { newest: feet, current: feet, previous: feet, height: STANDING_HEIGHT, steps_left: 0, has_ticked: false }
    }

    pub fn moved(&mut self, feet: Vec3, is_teleport: bool) {
        // The height is rounded on its way over the wire.
        self.newest = (feet + WIRE_HEIGHT) - WIRE_HEIGHT;
        self.steps_left = 3;
        if !self.has_ticked || (is_teleport && self.newest.distance(self.current) >= 0.5) {
            (self.previous, self.current, self.steps_left) = (self.newest, self.newest, 0);
        }
    }

    pub fn tick(&mut self) {
        (self.previous, self.has_ticked) = (self.current, true);
        if self.steps_left > 0 {
            self.current += (self.newest - self.current) / f32::from(self.steps_left);
            self.steps_left -= 1;
        }
    }

    /// The feet of the box that is aimed at, when a share `partial` of the tick has passed.
    pub fn aimed_at(&self, kind: Kind, partial: f32) -> Vec3 {
        match kind {
            Kind::Snap => self.newest,
            Kind::Lerp => self.current,
            Kind::Drawn => self.previous + (self.current - self.previous) * partial,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Cuboid {
    low: Vec3,
    high: Vec3,
}

impl Cuboid {
    pub fn of_player(feet: Vec3, height: f32, padding: f32) -> Cuboid {
        let half = WIDTH / 2.0 + padding;
        Cuboid { low: feet - Vec3::new(half, padding, half), high: feet + Vec3::new(half, height + padding, half) }
    }

    pub fn distance(&self, point: Vec3) -> f32 {
        point.distance(point.clamp(self.low, self.high))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub camera: Vec3,
    pub direction: Vec3,
}

impl Ray {
    /// The first point of the box on the ray, which from inside is the camera.
    pub fn strike(&self, cuboid: Cuboid, reach: f32) -> Option<Vec3> {
        let [to_low, to_high] = [cuboid.low, cuboid.high].map(|corner| (corner - self.camera) / self.direction);
        let entry = to_low.min(to_high).max_element().max(0.0);
        let exit = to_low.max(to_high).min_element().min(reach);
        (entry <= exit).then(|| self.camera + self.direction * entry)
    }
}
