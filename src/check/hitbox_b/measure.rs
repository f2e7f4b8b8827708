//! How far a click lies outside the server's two boxes.

use crate::check::Deviation;
use crate::replay::{Hitbox, Positions};
use crate::settings::{BoxRule, DistanceRule, HorizontalRule, Settings};
use crate::timeline::Size;
use glam::{DVec3, Vec3Swizzles};

#[inline]
pub(crate) fn measure(click: DVec3, positions: Positions, size: Size, settings: &Settings) -> Deviation {
    let offset = offset(click, positions, size, settings);
    let horizontal = match settings.deviation_h {
        HorizontalRule::Length => offset.xz().length(),
        HorizontalRule::Axis => offset.xz().abs().max_element(),
    };
    Deviation { total: offset.length(), horizontal }
}

/// From the nearest point that the check allows to the click.
#[inline]
pub(crate) fn offset(click: DVec3, Positions { older, newer }: Positions, size: Size, settings: &Settings) -> DVec3 {
    let allowed = |feet| {
        let mut hitbox = Hitbox::new(feet, size, settings.padding);
        if settings.distance == DistanceRule::Horizontal {
            (hitbox.min.y, hitbox.max.y) = (f64::NEG_INFINITY, f64::INFINITY);
        }
        hitbox
    };
    match settings.boxes {
        BoxRule::Nearest => Hitbox::shorter(allowed(newer).offset(click), allowed(older).offset(click)),
        BoxRule::Swept => allowed(older).swept_offset(newer - older, click),
    }
}

#[inline]
pub(crate) fn is_foul(deviation: Deviation, settings: &Settings) -> bool {
    deviation.total > settings.threshold
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_setting_measures_what_it_says() {
        let measured = |click: [f64; 3], profile| {
            let settings = Settings::from_profile(profile).unwrap();
            let deviation = measure(
                click.into(),
                Positions { older: DVec3::ZERO, newer: DVec3::X * 2.0 },
                Size { width: 0.6, height: 1.8 },
                &settings,
            );
            [deviation.total, deviation.horizontal].map(|blocks| (blocks * 1e9).round() / 1e9)
        };
        assert_eq!(measured([0.4, 1.9, 0.0], ""), [0.0, 0.0]);
        assert_eq!(measured([0.7, 2.3, 0.0], ""), [0.5, 0.3]);
        assert_eq!(measured([0.7, 2.3, 0.0], "boxes = 'swept'"), [0.4, 0.0]);
        assert_eq!(measured([0.7, 2.3, 0.0], "distance = 'horizontal'"), [0.3, 0.3]);
        assert_eq!(measured([0.7, 1.0, 0.8], "deviation_h = 'axis'"), [0.5, 0.4]);
        assert_eq!(measured([0.7, 1.0, 0.0], "padding = 0"), [0.4, 0.4]);
    }
}
