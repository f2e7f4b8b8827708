//! The attacker's hands: chasing the target, and aiming at it late and unsteadily.

use super::message::WIRE_HEIGHT;
use super::opponent::{Body, SNEAK, SPRINT};
use super::random::Random;
use super::scenario;
use super::sight::Ray;
use super::{Micros, SECOND};
use glam::Vec3;

const SNEAKING_EYE: Vec3 = Vec3::new(0.0, 1.27, 0.0);
/// In seconds: how far the aim trails the target, and how long an error in it lasts.
const REACTION: f32 = 0.08;
const TREMOR: f32 = 0.2;

pub struct Player {
    pub is_sneaking: bool,
    /// Pitch and yaw, in degrees.
    pub view: [f32; 2],
    traits: scenario::Client,
    body: Body,
    previous_feet: Vec3,
    gaze: Vec3,
    error: Vec3,
    kept_distance: f32,
    sidestep: f32,
    jumps: bool,
    random: Random,
}

impl Player {
    pub fn facing(target: Vec3, traits: scenario::Client, random: Random) -> Player {
        let body = Body::at(target.x + 3.0, target.z + 4.0);
        Player {
            is_sneaking: false,
            view: [0.0; 2],
            traits,
            previous_feet: body.feet,
            body,
            gaze: target,
            error: Vec3::ZERO,
            kept_distance: 2.5,
            sidestep: 0.0,
            jumps: false,
            random,
        }
    }

    /// As packets give it, whatever the pose.
    pub fn position(&self) -> Vec3 {
        self.body.feet + WIRE_HEIGHT
    }

    pub fn tick(&mut self, target: Vec3) {
        if self.random.chance(1.0 / 15.0) {
            let [least, most] = self.traits.kept_distance;
            self.kept_distance = self.random.real(least..most);
            self.sidestep = self.random.pick(&[-0.7, 0.0, 0.7]);
            self.jumps = self.random.chance(0.2);
            self.is_sneaking = self.traits.sneaks && self.random.chance(0.3);
        }
        let (ahead, distance) = self.body.bearing(target);
        let keys = ahead * (distance - self.kept_distance) + ahead.cross(Vec3::Y) * self.sidestep;
        self.previous_feet = self.body.feet;
        self.body.tick(keys.clamp_length_max(1.0) * if self.is_sneaking { SNEAK } else { SPRINT }, self.jumps);
    }

    /// Turns the view for a frame that took `elapsed`.
    pub fn look(&mut self, chest: Vec3, elapsed: Micros, partial: f32) {
        let kept = |time: f32| (-(elapsed as f32) / SECOND as f32 / time).exp();
        self.gaze = chest.lerp(self.gaze, kept(REACTION));
        let shake = Vec3::from([(); 3].map(|()| self.random.bell())) * self.traits.aim_error;
        self.error = self.error * kept(TREMOR) + shake * (1.0 - kept(TREMOR).powi(2)).sqrt();
        let line = self.gaze + self.error - self.camera(partial);
        self.view = [(-line.y).atan2(line.x.hypot(line.z)), (-line.x).atan2(line.z)].map(f32::to_degrees);
    }

    pub fn ray(&self, partial: f32) -> Ray {
        let [(down, level), (left, ahead)] = self.view.map(|degrees| degrees.to_radians().sin_cos());
        Ray { camera: self.camera(partial), direction: Vec3::new(-left * level, -down, ahead * level) }
    }

    fn camera(&self, partial: f32) -> Vec3 {
        let between = self.previous_feet + (self.body.feet - self.previous_feet) * partial;
        let feet = if self.traits.camera_between_ticks { between } else { self.body.feet };
        feet + if self.is_sneaking { SNEAKING_EYE } else { WIRE_HEIGHT }
    }
}
