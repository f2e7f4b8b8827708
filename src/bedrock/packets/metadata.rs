//! The actor metadata that shapes a hitbox.

use super::fields::Fields;
use super::{Unreadable, nbt};
use crate::bedrock::version::Layout;
use crate::model::{Malformed, Reader};

/// An update holds only some keys.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Metadata {
    pub width: Option<f32>,
    pub height: Option<f32>,
    pub scale: Option<f32>,
    pub riding: Option<bool>,
    pub custom_boxes: Option<bool>,
}

const FLAGS: u64 = 0;
const SCALE: u64 = 38;
const WIDTH: u64 = 53;
const HEIGHT: u64 = 54;
const HIT_BOXES: u64 = 118;
const RIDING_BIT: u32 = 2;

pub fn read(reader: &mut Reader<'_>, layout: &Layout) -> Result<Metadata, Unreadable> {
    let mut metadata = Metadata::default();
    reader.list(|entry| -> Result<(), Unreadable> {
        let (key, kind) = (entry.varint()?, entry.varint()?);
        if layout.metadata_repeats_type && u64::from(entry.u8()?) != kind {
            return Err(Malformed.into());
        }
        match (kind, key) {
            (3, SCALE) => metadata.scale = Some(entry.f32_le()?),
            (3, WIDTH) => metadata.width = Some(entry.f32_le()?),
            (3, HEIGHT) => metadata.height = Some(entry.f32_le()?),
            (7, FLAGS) => metadata.riding = Some(entry.zigzag()? >> RIDING_BIT & 1 == 1),
            (5, HIT_BOXES) => {
                let start = entry.rest();
                nbt::skip(entry)?;
                // Servers differ on whether the boxes are in a list, but every box has this field.
                let tag = &start[..start.len() - entry.rest().len()];
                metadata.custom_boxes = Some(tag.windows(4).any(|name| name == b"MinX"));
            }
            (0, _) => entry.skip(1)?,
            (1, _) => entry.skip(2)?,
            (2 | 7, _) => entry.skip_varints(1)?,
            (3, _) => entry.skip(4)?,
            (4, _) => entry.prefixed().map(drop)?,
            (5, _) => nbt::skip(entry)?,
            (6, _) => entry.skip_varints(3)?,
            (8, _) => entry.skip(12)?,
            _ => return Err(Malformed.into()),
        }
        Ok(())
    })?;
    Ok(metadata)
}
