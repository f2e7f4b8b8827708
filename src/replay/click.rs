//! What a recorded click says about the client that sent it.

use super::{Hitbox, camera};
use crate::timeline::{Attack, Size};
use glam::DVec3;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum ClickKind {
    /// A point in the world.
    World,
    /// The camera itself, as a client sends when that is inside the box.
    Eye,
    /// A point relative to the target's feet.
    Relative,
    /// Zero, as the game sends before protocol 1001.
    Zero,
    Invalid,
}

#[derive(Clone, Copy, Debug)]
pub struct Click {
    pub kind: ClickKind,
    pub point: DVec3,
    /// What rounding to f32 can have moved it by.
    pub rounding: f64,
}

/// Room for a client that computes in f32, beyond the rounding of the result.
const ARITHMETIC: f64 = 2e-4;

impl Click {
    pub fn of(attack: &Attack, size: Option<Size>, padding: f64) -> Click {
        /// Beyond any reach, creative mode's included.
        const FAR: f64 = 8.0;
        let point = attack.click.unwrap_or_default();
        let rounding = point.abs().max_element() * f64::from(f32::EPSILON);
        let from_eye = point.distance(attack.eye);
        let at_origin = size.map_or(f64::INFINITY, |size| Hitbox::new(DVec3::ZERO, size, padding).excess(point));
        let kind = match attack.click {
            None => ClickKind::Invalid,
            Some(DVec3::ZERO) => ClickKind::Zero,
            _ if camera::distance(attack, point) <= ARITHMETIC + 2.0 * rounding => ClickKind::Eye,
            // In a fight at the world's origin, only lying exactly on the box there tells the two frames apart.
            _ if (from_eye > FAR && at_origin < 1.0) || at_origin.abs() <= ARITHMETIC => ClickKind::Relative,
            _ => ClickKind::World,
        };
        Click { kind, point, rounding }
    }

    /// Whether the server has a click to judge.
    pub fn is_recorded(&self) -> bool {
        !matches!(self.kind, ClickKind::Zero | ClickKind::Invalid)
    }

    /// Whether it is a point that the client found on or in the target's box.
    pub(crate) fn is_in_world(&self) -> bool {
        matches!(self.kind, ClickKind::World | ClickKind::Eye)
    }

    /// The unit direction of the attack's ray, which starts at `camera`.
    pub fn ray(&self, attack: &Attack, camera: DVec3) -> Option<DVec3> {
        match self.kind {
            ClickKind::World => (self.point - camera).try_normalize(),
            ClickKind::Invalid => None,
            _ => attack.aim.map(|aim| aim.direction()),
        }
    }

    #[inline]
    pub fn tolerance(&self) -> f64 {
        ARITHMETIC + self.rounding
    }
}
