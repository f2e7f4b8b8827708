//! How far an attack reached, and whether the game lets an honest client reach so far.

use super::{Click, ClickKind, Hitbox, camera};
use crate::settings::Settings;
use crate::timeline::{Attack, Doubt, Pose, Range, Size};
use glam::DVec3;

/// In blocks, from the camera to where the ray meets the padded box.
pub(crate) const SURVIVAL_REACH: f64 = 3.0;
const CREATIVE_REACH: f64 = 7.0;
const MARGIN: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reach {
    /// To the click from the nearest camera between the last two inputs. `None` if those were not recorded.
    pub distance: Option<f64>,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    Within,
    /// Too far from the camera that the inputs show, but an honest client's may have been elsewhere.
    Unsure,
    /// Too far for survival mode, which may not be the limit.
    Unknown(Doubt),
    /// It is `at_least` so far from every camera that an honest client can have had.
    Beyond {
        at_least: f64,
        allowed: f64,
    },
}

impl Reach {
    /// `None` for a click that is no point in the world. `size` is the target's, if the attack is judged.
    pub(crate) fn of(attack: &Attack, click: &Click, size: Option<Size>, settings: &Settings) -> Option<Reach> {
        if !click.is_in_world() {
            return None;
        }
        let (arm, point) = (attack.arm, click.point);
        let range = arm.map_or(Range::Unknown(Doubt::NotRecorded), |arm| arm.range);
        let allowed = if range == Range::Creative { CREATIVE_REACH } else { SURVIVAL_REACH };
        // The camera, the ray and the click are each rounded, on three axes.
        let limit = (allowed + MARGIN).max(settings.reach) + click.tolerance() + 3.0 * click.rounding;

        // An attack that is sent before its tick's input has that input's position already.
        let [previous, current] =
            attack.stance.map_or([attack.eye; 2], |stance| [stance.previous, stance.current].map(DVec3::from));
        let any_height = [Pose::Prone, Pose::Standing];
        let settled = attack.stance.filter(|_| arm.is_some_and(|arm| !arm.is_easing) && current == attack.eye);
        let poses = settled.map_or(any_height, |stance| [stance.pose; 2]);
        let distance = camera::distance_along(&[previous, current, attack.eye], poses, point);

        // A game aims on one frame and may attack on the next, a tick later. Not every pose shows in the inputs.
        let earlier = arm.and_then(|arm| arm.earlier).map(DVec3::from);
        let path = [earlier.unwrap_or(previous), previous, current, attack.eye];
        let at_least = camera::distance_along(&path, any_height, point);
        let may_be_relative = |size| Hitbox::new(DVec3::ZERO, size, settings.client_padding).excess(point) < 1.0;
        let extent = match range {
            _ if click.kind == ClickKind::Eye || distance <= limit => Extent::Within,
            _ if at_least <= limit || size.is_some_and(may_be_relative) => Extent::Unsure,
            _ if arm.is_some() && earlier.is_none() => Extent::Unsure,
            Range::Unknown(doubt) => Extent::Unknown(doubt),
            _ if size.is_none() => Extent::Unknown(Doubt::NotJudged),
            _ => Extent::Beyond { at_least, allowed },
        };
        Some(Reach { distance: arm.map(|_| distance), extent })
    }

    /// The distance that is proven, if that is beyond the game's reach.
    pub fn proven(self) -> Option<f64> {
        if let Extent::Beyond { at_least, .. } = self.extent { Some(at_least) } else { None }
    }
}
