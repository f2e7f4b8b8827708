//! How the target moves: a player's physics, steered by whims of a second or so.

use super::random::Random;
use glam::Vec3;

const GROUND: f32 = 64.0;
/// In blocks a tick.
pub const SPRINT: f32 = 0.28;
pub const WALK: f32 = 0.216;
pub const SNEAK: f32 = 0.065;

/// A player on flat ground.
pub struct Body {
    pub feet: Vec3,
    velocity: Vec3,
}

impl Body {
    pub fn at(x: f32, z: f32) -> Body {
        Body { feet: Vec3::new(x, GROUND, z), velocity: Vec3::ZERO }
    }

    /// `wish` is the velocity that the keys would lead to.
    pub fn tick(&mut self, wish: Vec3, jumps: bool) {
        let is_grounded = self.feet.y <= GROUND && self.velocity.y <= 0.0;
        let friction = if is_grounded { 0.546 } else { 0.91 };
        let level = self.velocity.with_y(0.0) * friction + wish * (1.0 - friction);
        let rise = if is_grounded && jumps { 0.42 } else { self.velocity.y };
        let level = if level.length() < 0.003 { Vec3::ZERO } else { level };
        self.feet += level.with_y(rise);
        self.feet.y = self.feet.y.max(GROUND);
        self.velocity = level.with_y(if self.feet.y > GROUND { (rise - 0.08) * 0.98 } else { 0.0 });
    }

    /// The level direction to a point, and the distance.
    pub fn bearing(&self, point: Vec3) -> (Vec3, f32) {
        let offset = (point - self.feet).with_y(0.0);
        (offset.normalize_or(Vec3::X), offset.length())
    }
}

#[derive(Clone, Copy)]
enum Whim {
    Pause,
    /// From side to side, turning after so many ticks.
    Strafe(u64),
    /// Around the attacker, one way or the other.
    Circle(f32),
    Charge,
    Sprint(Vec3),
}

pub struct Opponent {
    pub body: Body,
    pub is_sneaking: bool,
    may_sneak: bool,
    whim: Whim,
    jumps: bool,
    ticks_left: u64,
    immune_for: u64,
    random: Random,
}

impl Opponent {
    pub fn new(body: Body, may_sneak: bool, random: Random) -> Opponent {
        let whim = Whim::Pause;
        Opponent { body, is_sneaking: false, may_sneak, whim, jumps: false, ticks_left: 0, immune_for: 0, random }
    }

    /// Returns whether it teleported.
    pub fn tick(&mut self, attacker: Vec3) -> bool {
        if self.ticks_left == 0 {
            self.change_mind();
        }
        self.ticks_left -= 1;
        self.immune_for = self.immune_for.saturating_sub(1);
        if self.random.chance(1.0 / 600.0) {
            let landing = self.body.feet + self.any_direction() * self.random.real(1.0..6.0);
            self.body = Body::at(landing.x, landing.z);
            return true;
        }
        let (ahead, distance) = self.body.bearing(attacker);
        let (aside, closing) = (ahead.cross(Vec3::Y), ahead * (distance - 2.5).clamp(-1.0, 1.0));
        let wish = match self.whim {
            Whim::Pause => Vec3::ZERO,
            Whim::Strafe(ticks) if (self.ticks_left / ticks).is_multiple_of(2) => aside * WALK,
            Whim::Strafe(_) => -aside * WALK,
            Whim::Circle(way) => (aside * way + closing).normalize() * SPRINT,
            Whim::Charge => ahead * SPRINT,
            Whim::Sprint(direction) => direction * SPRINT,
        };
        self.body.tick(if self.is_sneaking { wish.clamp_length_max(SNEAK) } else { wish }, self.jumps);
        false
    }

    pub fn take_hit(&mut self, attacker: Vec3) {
        if self.immune_for == 0 {
            self.immune_for = 10;
            self.body.velocity = (self.body.velocity / 2.0 - self.body.bearing(attacker).0 * 0.4).with_y(0.4);
        }
    }

    fn change_mind(&mut self) {
        let (strafe, sprint) = (Whim::Strafe(self.random.whole(3..12)), Whim::Sprint(self.any_direction()));
        let whims = [Whim::Pause, strafe, strafe, Whim::Circle(1.0), Whim::Circle(-1.0), Whim::Charge, sprint];
        self.whim = self.random.pick(&whims);
        self.jumps = self.random.chance(0.25);
        self.is_sneaking = self.may_sneak && self.random.chance(0.25);
        self.ticks_left = self.random.whole(6..40);
    }

    fn any_direction(&mut self) -> Vec3 {
        let (sin, cos) = self.random.real(0.0..std::f32::consts::TAU).sin_cos();
        Vec3::new(cos, 0.0, sin)
    }
}
