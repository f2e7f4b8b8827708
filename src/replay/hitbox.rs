//! Boxes, rays and distances.

use crate::timeline::Size;
use glam::DVec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hitbox {
    pub min: DVec3,
    pub max: DVec3,
}

impl Hitbox {
    #[inline]
    pub(crate) fn new(feet: DVec3, size: Size, padding: f64) -> Hitbox {
        let half = size.width / 2.0;
        Hitbox {
            min: feet - DVec3::new(half, 0.0, half) - padding,
            max: feet + DVec3::new(half, size.height, half) + padding,
        }
    }

    /// From the nearest point of the box to `point`. Zero inside.
    #[inline]
    pub(crate) fn offset(&self, point: DVec3) -> DVec3 {
        point - point.max(self.min).min(self.max)
    }

    /// How far outside the box the point is along its worst axis, negative inside.
    #[inline]
    pub(crate) fn excess(&self, point: DVec3) -> f64 {
        (self.min - point).max(point - self.max).max_element()
    }

    /// The shortest offset from the box as it slides by `travel`.
    pub(crate) fn swept_offset(&self, travel: DVec3, point: DVec3) -> DVec3 {
        // The squared distance is convex in the share travelled, and quadratic between the shares at which the point
        // crosses a face's plane. So each stretch has a closed form.
        let mut cuts = [0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
        let crossings = [self.min, self.max].into_iter().flat_map(|face| ((point - face) / travel).to_array());
        for (cut, share) in cuts[2..].iter_mut().zip(crossings).filter(|(_, share)| (0.0..1.0).contains(share)) {
            *cut = share;
        }
        cuts.sort_unstable_by(f64::total_cmp);
        let at = |share: f64| self.offset(point - travel * share);
        let best_in = |cut: &[f64]| {
            let middle = f64::midpoint(cut[0], cut[1]);
            let offset = at(middle);
            let moving = DVec3::select(offset.cmpne(DVec3::ZERO), travel, DVec3::ZERO);
            let shift = if moving == DVec3::ZERO { 0.0 } else { offset.dot(moving) / moving.length_squared() };
            at((middle + shift).max(cut[0]).min(cut[1]))
        };
        cuts.windows(2).filter(|cut| cut[0] < cut[1]).map(best_in).fold(at(0.0), Hitbox::shorter)
    }

    /// The shorter of two offsets, or the first of two alike.
    #[inline]
    pub(crate) fn shorter(a: DVec3, b: DVec3) -> DVec3 {
        if b.length_squared() < a.length_squared() { b } else { a }
    }

    /// Where a ray of unit direction first meets the box: at its origin, if that is inside.
    #[inline]
    pub(crate) fn meet(&self, origin: DVec3, direction: DVec3, reach: f64) -> Option<DVec3> {
        let (enter, leave) = self.crossing(origin, direction)?;
        let enter = enter.max(0.0);
        (enter <= leave.min(reach)).then(|| origin + direction * enter)
    }

    /// The multiples of `direction` at which a line enters the box and leaves it.
    #[inline]
    pub(crate) fn crossing(&self, origin: DVec3, direction: DVec3) -> Option<(f64, f64)> {
        let (mut enter, mut leave) = (f64::NEG_INFINITY, f64::INFINITY);
        for axis in 0..3 {
            let (near, far) = (self.min[axis] - origin[axis], self.max[axis] - origin[axis]);
            if direction[axis] != 0.0 {
                let (a, b) = (near / direction[axis], far / direction[axis]);
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            } else if near > 0.0 || far < 0.0 {
                return None;
            }
        }
        (enter <= leave).then_some((enter, leave))
    }

    /// The outward direction of the face that a point is furthest outside, or least far inside.
    pub(crate) fn nearest_face(&self, point: DVec3) -> DVec3 {
        let (below, above) = (self.min - point, point - self.max);
        let axis = below.max(above).max_position();
        DVec3::AXES[axis] * (above[axis] - below[axis]).signum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const PLAYER: Size = Size { width: 0.6, height: 1.8 };

    #[test]
    fn a_ray_meets_the_near_face_within_reach_or_its_origin_inside() {
        let target = Hitbox::new(DVec3::ZERO, PLAYER, 0.2);
        assert_eq!(target.meet(DVec3::new(-3.0, 1.0, 0.0), DVec3::X, 3.01), Some(DVec3::new(-0.5, 1.0, 0.0)));
        assert_eq!(target.meet(DVec3::new(-3.6, 1.0, 0.0), DVec3::X, 3.01), None);
        assert_eq!(target.meet(DVec3::new(-3.0, 1.0, 0.0), -DVec3::X, 3.01), None);
        assert_eq!(target.meet(DVec3::new(-3.0, 1.0, 0.6), DVec3::X, 3.01), None);
        assert_eq!(target.meet(DVec3::Y, DVec3::X, 3.01), Some(DVec3::Y));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]
        #[test]
        fn a_sweep_agrees_with_many_small_steps(travel in [-3.0..3.0f64, -3.0..3.0, -3.0..3.0], point in [-4.0..4.0f64, -4.0..4.0, -4.0..4.0]) {
            let (target, travel, point) = (Hitbox::new(DVec3::ZERO, PLAYER, 0.1), DVec3::from(travel), DVec3::from(point));
            let stepped = (0..=500).map(|n| target.offset(point - travel * f64::from(n) / 500.0).length()).fold(f64::MAX, f64::min);
            let swept = target.swept_offset(travel, point).length();
            prop_assert!(swept <= stepped + 1e-9 && stepped - swept < 0.006, "{swept} against {stepped}");
        }
    }
}
