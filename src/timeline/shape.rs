//! What an actor's type and metadata say of its box, and where servers disagree too much to tell.

use super::Size;
use crate::bedrock::packets::{HitBoxes, Metadata};
use glam::Vec3;

const PLAYER_WIDTH: f32 = 0.6;
const PLAYER_HEIGHT: f32 = 1.8;
/// Lengths that differ by no more are one length, rounded differently.
const ROUNDING: f32 = 1e-4;

/// Whether the game places this type of actor by a point above its base.
///
/// Servers differ on whether they add that height to a spawn, to a move or to neither, and on how much it is: Dragonfly
/// adds it to a falling block's moves and not to its spawn, and Geyser to neither. No packet says which.
pub(super) fn has_y_offset(actor_type: &str) -> bool {
    let id = actor_type.split('<').next().unwrap_or_default();
    let name = id.rsplit(':').next().unwrap_or_default();
    matches!(name, "tnt" | "falling_block" | "item" | "player")
        || name.split('_').any(|word| matches!(word, "minecart" | "boat" | "raft"))
}

/// All that the server has sent of an actor's metadata.
#[derive(Debug, Default)]
pub(super) struct Description {
    known: Metadata,
    /// Its width has been seen to change in step with its scale.
    width_follows_scale: bool,
}

impl Description {
    pub(super) fn update(&mut self, update: Metadata) {
        let known = self.known;
        if let (Some(old_width), Some(width), Some(scale)) = (known.width, update.width, update.scale) {
            let old_scale = known.scale.unwrap_or(1.0);
            if !same(scale, old_scale) {
                self.width_follows_scale = !same(width, old_width) && same(width * old_scale, old_width * scale);
            }
        }
        self.known = Metadata {
            width: update.width.or(known.width),
            height: update.height.or(known.height),
            scale: update.scale.or(known.scale),
            riding: update.riding.or(known.riding),
            sleeping: update.sleeping.or(known.sleeping),
            in_bed: update.in_bed.or(known.in_bed),
            hit_boxes: update.hit_boxes.or(known.hit_boxes),
        };
    }

    /// Before the scale.
    fn width_and_height(&self, is_player: bool) -> Option<(f32, f32)> {
        let width = self.known.width.or(is_player.then_some(PLAYER_WIDTH));
        width.zip(self.known.height.or(is_player.then_some(PLAYER_HEIGHT)))
    }

    pub(super) fn size(&self, is_player: bool) -> Option<Size> {
        let ((width, height), scale) = (self.width_and_height(is_player)?, self.known.scale.unwrap_or(1.0));
        let [width, height] = [width, height].map(|sent| f64::from(sent) * f64::from(scale));
        [width, height].iter().all(|blocks| blocks.is_finite() && *blocks >= 0.0).then_some(Size { width, height })
    }

    /// Whether a client's box may be larger than `size`. Dragonfly sends a size that it has scaled, and the scale too,
    /// which a client may or may not apply again.
    pub(super) fn may_be_shrunk_twice(&self, is_player: bool) -> bool {
        let (Some(width), Some(scale)) = (self.known.width, self.known.scale) else { return false };
        scale < 1.0 - ROUNDING && (self.width_follows_scale || (is_player && same(width, PLAYER_WIDTH * scale)))
    }

    pub(super) fn has_custom_boxes(&self, is_player: bool) -> bool {
        match self.known.hit_boxes {
            None | Some(HitBoxes::None) => false,
            Some(HitBoxes::Bare(extent)) => self
                .width_and_height(is_player)
                .is_some_and(|(width, height)| !extent.abs_diff_eq(Vec3::new(width, height, width), ROUNDING)),
            Some(HitBoxes::Custom) => true,
        }
    }

    pub(super) fn is_riding(&self) -> bool {
        self.known.riding == Some(true)
    }

    /// A sleeper may be sent at the usual height, or as by Geyser 0.2 above the feet, or be placed by the bed.
    pub(super) fn is_asleep(&self) -> bool {
        self.known.sleeping == Some(true) || self.known.in_bed == Some(true)
    }
}

fn same(one: f32, other: f32) -> bool {
    (one - other).abs() <= ROUNDING
}
