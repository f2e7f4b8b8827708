//! What a recorded click says about the client that sent it.

use super::{Hitbox, View};
use crate::timeline::{Attack, Size, Surface};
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
    /// The eye itself, as a client sends when its eye is inside the box.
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
            _ if from_eye <= ARITHMETIC + rounding => ClickKind::Eye,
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

    /// The unit direction of the attack's ray.
    pub fn ray(&self, attack: &Attack) -> Option<DVec3> {
        match self.kind {
            ClickKind::World => (self.point - attack.eye).try_normalize(),
            ClickKind::Invalid => None,
            _ => attack.aim.map(|aim| aim.direction()),
        }
    }

    /// How far the click is outside a client's box, negative inside.
    #[inline]
    pub fn excess(&self, view: &View, surface: Surface) -> Option<f64> {
        let size = view.shape.size.filter(|_| view.placed)?;
        Some(Hitbox::new(view.feet(surface.tracker), size, surface.padding).excess(self.point))
    }

    #[inline]
    pub fn tolerance(&self) -> f64 {
        ARITHMETIC + self.rounding
    }

    /// Whether a client with this view and box would have sent the click. `slack` loosens the test.
    #[inline]
    pub fn fits(&self, view: &View, surface: Surface, slack: f64) -> bool {
        self.excess(view, surface).is_some_and(|excess| match self.kind {
            ClickKind::World => excess.abs() <= self.tolerance() + slack,
            ClickKind::Eye => excess <= self.tolerance() + slack,
            _ => false,
        })
    }
}
