//! Where an attack's ray started.
//!
//! An attack carries the tick's position at a standing player's eye height. The ray starts at the camera, which is
//! lower when sneaking, and which a game draws between the last two ticks.

use crate::timeline::{Attack, Pose, Stance};
use glam::DVec3;
use strum::VariantArray;

/// The camera at `share` of the way from the previous tick to the current one.
pub(crate) fn at(attack: &Attack, share: f64) -> DVec3 {
    let Some(Stance { previous, pose, .. }) = stance(attack) else { return attack.eye };
    lowered(attack.eye + (previous.as_dvec3() - attack.eye) * (1.0 - share), pose)
}

/// From a point to the nearest place where the camera can have been.
pub(crate) fn distance(attack: &Attack, point: DVec3) -> f64 {
    let travel = stance(attack).map_or(DVec3::ZERO, |stance| stance.previous.as_dvec3() - attack.eye);
    let in_pose = |&pose: &Pose| {
        let offset = point - lowered(attack.eye, pose);
        let share = if travel == DVec3::ZERO { 0.0 } else { offset.dot(travel) / travel.length_squared() };
        offset.distance(travel * share.clamp(0.0, 1.0))
    };
    Pose::VARIANTS.iter().map(in_pose).fold(f64::INFINITY, f64::min)
}

/// `None` for a client that sends another eye than its input's, which is then taken at its word.
fn stance(attack: &Attack) -> Option<Stance> {
    attack.stance.filter(|stance| stance.current.as_dvec3() == attack.eye)
}

fn lowered(eye: DVec3, pose: Pose) -> DVec3 {
    eye - DVec3::Y * (Pose::Standing.eye_height() - pose.eye_height())
}
