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

/// From a point to the nearest camera along a path of eyes, at any height from the lower pose's to the higher's.
pub(crate) fn distance_along(path: &[DVec3], [low, high]: [Pose; 2], point: DVec3) -> f64 {
    // Raising the point by what the camera can be lowered makes this the distance between two segments.
    let base = point + (point - lowered(point, high));
    let rise = DVec3::Y * (high.eye_height() - low.eye_height());
    let legs = path.array_windows().map(|&[from, to]| between_segments(from, to - from, base, rise));
    legs.fold(f64::INFINITY, f64::min)
}

/// Each segment is a start and a travel. The second is upright.
fn between_segments(start: DVec3, travel: DVec3, base: DVec3, rise: DVec3) -> f64 {
    let nearest = |from: DVec3, along: DVec3, point: DVec3| {
        let share = (point - from).dot(along) / along.length_squared();
        from + along * if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.0 }
    };
    // The nearest point of the first is the nearest to an end of the second, or the nearest as seen from above.
    let level = travel.with_y(0.0);
    let share = (base - start).dot(level) / level.length_squared();
    let from_above = start + travel * if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.0 };
    let candidates = [from_above, nearest(start, travel, base), nearest(start, travel, base + rise)];
    candidates.map(|point| point.distance(nearest(base, rise, point))).into_iter().fold(f64::INFINITY, f64::min)
}

/// `None` for a client that sends another eye than its input's, which is then taken at its word.
fn stance(attack: &Attack) -> Option<Stance> {
    attack.stance.filter(|stance| stance.current.as_dvec3() == attack.eye)
}

fn lowered(eye: DVec3, pose: Pose) -> DVec3 {
    eye - DVec3::Y * (Pose::Standing.eye_height() - pose.eye_height())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_camera_along_a_path_is_nearer_than_its_distance() {
        let spread = |n: u32| DVec3::from([1.3, 2.9, 7.1].map(|rate| (f64::from(n) * rate).sin() * 2.0));
        for n in 0..200 {
            let (from, point) = (spread(3 * n), spread(3 * n + 2));
            let to = [spread(3 * n + 1), from, from + DVec3::Y][n as usize % 3];
            let shares = || (0..=50).map(|step| f64::from(step) / 50.0);
            let cameras = shares().flat_map(|s| shares().map(move |t| from.lerp(to, s) - DVec3::Y * 1.22 * t));
            let sampled = cameras.map(|camera| camera.distance(point)).fold(f64::INFINITY, f64::min);
            let exact = distance_along(&[from, to], [Pose::Prone, Pose::Standing], point);
            assert!(exact <= sampled + 1e-9 && sampled - exact < 0.08, "{n}: {exact} and {sampled}");
        }
    }
}
