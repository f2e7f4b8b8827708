//! Which parts of the world the client has been sent. The blocks themselves are skipped.
//!
//! Sources: minecraft-data and gophertunnel, and up to protocol 1001 BedrockProtocol.

use super::fields::Fields;
use crate::bedrock::version::Layout;
use crate::model::{Malformed, Reader};
use glam::{I64Vec2, I64Vec3};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Terrain {
    /// In chunk coordinates. With `on_request`, its sub-chunks follow one by one.
    Column {
        at: I64Vec2,
        on_request: bool,
    },
    SubChunks(Vec<I64Vec3>),
    /// The client keeps chunks within `radius` blocks of this block column.
    Radius {
        centre: I64Vec2,
        radius: u64,
    },
    Unreadable,
}

pub(crate) fn level_chunk(body: &mut Reader<'_>, layout: &Layout) -> Result<Terrain, Malformed> {
    /// This count and the one above it are no counts, but the two request modes.
    const LIMITED_REQUESTS: u64 = 0xffff_fffe;
    let (at, _dimension, count) = (I64Vec2::new(body.zigzag()?, body.zigzag()?), body.varint()?, body.varint()?);
    let on_request = if layout.chunks_have_options { body.flag()? } else { count >= LIMITED_REQUESTS };
    Ok(Terrain::Column { at, on_request })
}

pub(crate) fn publisher(body: &mut Reader<'_>) -> Result<Terrain, Malformed> {
    let (x, _y, z) = (body.zigzag()?, body.zigzag()?, body.zigzag()?);
    Ok(Terrain::Radius { centre: I64Vec2::new(x, z), radius: body.varint()? })
}

pub(crate) fn sub_chunks(body: &mut Reader<'_>, layout: &Layout) -> Result<Terrain, Malformed> {
    const HAS_DATA: u8 = 1;
    const ALL_AIR: u8 = 6;
    const HEIGHT_MAP_FOLLOWS: u8 = 1;
    let optional = layout.chunks_have_options;
    let (cached, _dimension) = (body.flag()?, body.varint()?);
    let mut coordinate = || if optional { body.u32_le().map(|raw| raw.cast_signed().into()) } else { body.zigzag() };
    let origin = I64Vec3::new(coordinate()?, coordinate()?, coordinate()?);
    let count = if optional { body.varint()? } else { body.u32_le()?.into() };
    // Newer layouts say whether a field follows. In older ones, earlier values imply it.
    let is_present = |body: &mut Reader<'_>, implied: bool| if optional { body.flag() } else { Ok(implied) };
    let mut loaded = Vec::new();
    for _ in 0..count {
        let [x, y, z, result] = body.array()?;
        if matches!(result, HAS_DATA | ALL_AIR) {
            loaded.push(origin.saturating_add([x, y, z].map(|offset| i64::from(offset.cast_signed())).into()));
        }
        if is_present(body, !(cached && result == ALL_AIR))? {
            body.prefixed()?; // blocks
        }
        for _ in 0..layout.height_maps {
            let kind = body.u8()?;
            if is_present(body, kind == HEIGHT_MAP_FOLLOWS)? {
                body.skip(layout.height_map_size)?;
            }
        }
        if is_present(body, cached)? {
            body.skip(8)?; // blob hash
        }
    }
    Ok(Terrain::SubChunks(loaded))
}
