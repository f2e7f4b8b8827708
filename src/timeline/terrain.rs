//! An estimate of which blocks the client has loaded. Its own test is undocumented.

use crate::bedrock::packets::Terrain;
use glam::{DVec2, DVec3, I64Vec2};
use rustc_hash::FxHashMap;

/// Twice the columns of the largest view distance that servers allow.
const MOST_COLUMNS: usize = 1 << 16;
const NO_SUB_CHUNKS: u64 = 0;
const ALL_SUB_CHUNKS: u64 = u64::MAX;

#[derive(Debug, Default)]
pub(crate) struct LoadedTerrain {
    /// A bit for each sub-chunk from -32 to 31.
    columns: FxHashMap<I64Vec2, u64>,
    /// Its centre and its radius, in columns.
    view: Option<(DVec2, f64)>,
    /// Chunks may have been sent unseen, so no block is known to be unloaded.
    pub unsure: bool,
}

fn bit(sub_chunk_y: i64) -> u64 {
    1 << (sub_chunk_y.clamp(-32, 31) + 32)
}

#[inline]
fn within(view: Option<(DVec2, f64)>, column: I64Vec2) -> bool {
    view.is_none_or(|(centre, radius)| column.as_dvec2().distance_squared(centre) <= radius * radius)
}

impl LoadedTerrain {
    pub(crate) fn update(&mut self, terrain: Terrain) {
        match terrain {
            Terrain::Column { at, on_request } => {
                if self.columns.len() >= MOST_COLUMNS {
                    self.columns.retain(|&column, _| within(self.view, column));
                    if self.columns.len() > MOST_COLUMNS / 2 {
                        *self = LoadedTerrain { unsure: true, ..LoadedTerrain::default() };
                    }
                }
                self.columns.insert(at, if on_request { NO_SUB_CHUNKS } else { ALL_SUB_CHUNKS });
            }
            Terrain::SubChunks(loaded) => {
                for at in loaded {
                    self.columns.entry(I64Vec2::new(at.x, at.z)).and_modify(|column| *column |= bit(at.y));
                }
            }
            Terrain::Radius { centre, radius } => {
                self.view = Some(((centre >> 4_i64).as_dvec2(), radius.div_ceil(16) as f64));
            }
            Terrain::Unreadable => self.unsure = true,
        }
    }

    #[inline]
    pub(crate) fn is_unloaded(&self, feet: DVec3) -> bool {
        // Truncation and a correction, since `floor` is a library call on baseline x86-64.
        let [x, y, z] =
            feet.to_array().map(|value| (value as i64).saturating_sub(((value as i64 as f64) > value).into()) >> 4);
        let column = I64Vec2::new(x, z);
        !(self.unsure || self.columns.get(&column).is_some_and(|bits| bits & bit(y) != 0) && within(self.view, column))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::I64Vec3;

    #[test]
    fn a_block_is_loaded_once_its_sub_chunk_has_come_and_while_it_is_in_range() {
        let (mut terrain, feet) = (LoadedTerrain::default(), DVec3::new(-0.5, 64.0, 16.0));
        terrain.update(Terrain::Column { at: I64Vec2::new(-1, 1), on_request: true });
        assert!(terrain.is_unloaded(feet));
        terrain.update(Terrain::SubChunks(vec![I64Vec3::new(-1, 4, 1)]));
        assert!(!terrain.is_unloaded(feet));
        terrain.update(Terrain::Radius { centre: I64Vec2::new(500, 0), radius: 64 });
        assert!(terrain.is_unloaded(feet));
        terrain.update(Terrain::Unreadable);
        assert!(!terrain.is_unloaded(feet));
    }
}
