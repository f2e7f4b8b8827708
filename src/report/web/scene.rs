//! What the drawing of an attack shows, seen from above and in the world's coordinates.

use crate::audit::Measured;
use crate::check::{Rule, Ruling};
use crate::replay::Hitbox;
use crate::report::numbers::{brief_blocks, drawn};
use crate::settings::Settings;
use glam::{DVec3, Vec3Swizzles};
use serde::Serialize;

/// Far outside any drawing, and near enough that subtracting an offset of this length loses no visible digit.
const FAR_BLOCKS: f64 = 1e6;

/// x and z.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Spot(f64, f64);

impl From<DVec3> for Spot {
    fn from(point: DVec3) -> Spot {
        Spot(drawn(point.x), drawn(point.z))
    }
}

/// The least corner and the greatest.
#[derive(Serialize)]
pub(crate) struct Rectangle(Spot, Spot);

impl From<Hitbox> for Rectangle {
    fn from(hitbox: Hitbox) -> Rectangle {
        Rectangle(hitbox.min.into(), hitbox.max.into())
    }
}

/// The client's side, which is the same under every rule.
#[derive(Serialize)]
pub(crate) struct Scene {
    camera: Spot,
    ray_end: Option<Spot>,
    /// By series.
    clicks: Vec<Option<Spot>>,
    /// The target's box in each tracker.
    held: Vec<Rectangle>,
}

impl Scene {
    pub(crate) fn new(measured: &Measured, clicks: impl Iterator<Item = Option<DVec3>>, settings: &Settings) -> Scene {
        let camera = measured.camera;
        let held = |feet| Hitbox::new(feet, measured.received_size, settings.client_padding).into();
        Scene {
            camera: camera.into(),
            ray_end: measured.ray.map(|ray| (camera + ray * settings.reach).into()),
            clicks: clicks.map(|click| click.map(Spot::from)).collect(),
            held: measured.replays.iter().map(|replay| held(replay.feet)).collect(),
        }
    }
}

/// The older box, and the newer.
pub(crate) fn confirmed_boxes(ruling: &Ruling, settings: &Settings) -> [Rectangle; 2] {
    [ruling.positions.older, ruling.positions.newer].map(|feet| Hitbox::new(feet, ruling.size, settings.padding).into())
}

/// The line from what a rule allows to a click.
#[derive(Serialize)]
pub(crate) struct DeviationLine {
    start: Spot,
    /// From the camera to `start`.
    distance: String,
    /// How far above or below the click is, if a view from above hides most of the line.
    #[serde(skip_serializing_if = "Option::is_none")]
    height: Option<String>,
}

impl DeviationLine {
    pub(crate) fn new(camera: DVec3, click: DVec3, rule: Rule, ruling: &Ruling, settings: &Settings) -> DeviationLine {
        let offset_of = |click| settings.check().offset(rule, ruling, click, settings);
        let feet = ruling.positions.newer;
        let within_range = click.max(feet - FAR_BLOCKS).min(feet + FAR_BLOCKS);
        let start = within_range - offset_of(within_range);
        let offset = offset_of(click);
        let side = if offset.y > 0.0 { "above" } else { "below" };
        DeviationLine {
            start: start.into(),
            distance: format!("{:.1}", camera.distance(start)),
            height: (offset.y.abs() > offset.xz().length())
                .then(|| format!("{} blocks {side}", brief_blocks(offset.y.abs()))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::replay::Positions;
    use crate::timeline::Size;

    /// To a player who went from x = 10 to x = 12.
    fn line(click: [f64; 3], profile: &str) -> DeviationLine {
        let settings = Settings::from_profile(profile).unwrap();
        let positions = Positions { older: DVec3::X * 10.0, newer: DVec3::X * 12.0 };
        let ruling = Ruling { positions, size: Size { width: 0.6, height: 1.8 }, ..Ruling::default() };
        DeviationLine::new(DVec3::ZERO, click.into(), settings.rules()[0], &ruling, &settings)
    }

    #[test]
    fn the_line_starts_where_the_check_measures_from() {
        assert_eq!(line([10.9, 1.0, 1.0], "").start, Spot(10.4, 0.4));
        assert_eq!(line([10.9, 1.0, 1.0], "boxes = 'swept'").start, Spot(10.9, 0.4));
        assert_eq!(line([3e38, 1.0, 0.0], "").start, Spot(12.4, 0.0));
    }

    #[test]
    fn a_mostly_vertical_line_gives_its_height() {
        assert_eq!(line([10.5, 3.0, 0.0], "").height.as_deref(), Some("1.100 blocks above"));
        assert_eq!(line([10.0, -3e38, 0.0], "").height.as_deref(), Some("3.0e38 blocks below"));
        assert_eq!(line([10.9, 2.0, 0.0], "").height, None);
        assert_eq!(line([10.5, 3.0, 0.0], "distance = 'horizontal'").height, None);
    }
}
