//! The actor metadata that shapes a hitbox.
//!
//! Sources: minecraft-data and gophertunnel, and for the keys BedrockProtocol too.

use super::fields::Fields;
use super::{Unreadable, nbt};
use crate::bedrock::version::Layout;
use crate::model::{Malformed, Reader};
use glam::Vec3;

/// An update holds only some keys.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Metadata {
    pub width: Option<f32>,
    pub height: Option<f32>,
    pub scale: Option<f32>,
    pub riding: Option<bool>,
    /// Two keys can say that an actor sleeps, and servers set either or both.
    pub sleeping: Option<bool>,
    pub in_bed: Option<bool>,
    pub hit_boxes: Option<HitBoxes>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum HitBoxes {
    None,
    /// The extent of a box that is in no list. Allay repeats every actor's size so.
    Bare(Vec3),
    Custom,
}

impl HitBoxes {
    fn of(tag: &[u8]) -> HitBoxes {
        // Every box has this member, however it is wrapped.
        if !tag.windows(4).any(|name| name == b"MinX") {
            return HitBoxes::None;
        }
        let bare_extent = || {
            let members = nbt::floats(tag)?;
            let member = |name: &str| Some(members.iter().find(|member| member.0 == name.as_bytes())?.1);
            let point = |[x, y, z]: [&str; 3]| Some(Vec3::new(member(x)?, member(y)?, member(z)?));
            let extent = point(["MaxX", "MaxY", "MaxZ"])? - point(["MinX", "MinY", "MinZ"])?;
            point(["PivotX", "PivotY", "PivotZ"]).is_none_or(|pivot| pivot == Vec3::ZERO).then_some(extent)
        };
        bare_extent().map_or(HitBoxes::Custom, HitBoxes::Bare)
    }
}

const FLAGS: u64 = 0;
const PLAYER_FLAGS: u64 = 26;
const SCALE: u64 = 38;
const WIDTH: u64 = 53;
const HEIGHT: u64 = 54;
const MORE_FLAGS: u64 = 92;
const HIT_BOXES: u64 = 118;
const RIDING_BIT: u32 = 2;
const IN_BED_BIT: u32 = 1;
/// Flag 76.
const SLEEPING_BIT: u32 = 12;

#[derive(Clone, Copy, strum::FromRepr)]
#[repr(u64)]
enum ValueType {
    Byte = 0,
    Short = 1,
    Int = 2,
    Float = 3,
    String = 4,
    Nbt = 5,
    BlockPosition = 6,
    Long = 7,
    Vector = 8,
}

fn value_type(entry: &mut Reader<'_>, layout: &Layout) -> Result<ValueType, Malformed> {
    let number = entry.varint()?;
    if layout.metadata_repeats_type && u64::from(entry.u8()?) != number {
        return Err(Malformed);
    }
    ValueType::from_repr(number).ok_or(Malformed)
}

pub(crate) fn read(reader: &mut Reader<'_>, layout: &Layout) -> Result<Metadata, Unreadable> {
    const VALUE: &str = "metadata value";
    let mut metadata = Metadata::default();
    reader.list("metadata count", |entry| {
        let key = entry.field("metadata key", Reader::varint)?;
        match (entry.field("metadata type", |entry| value_type(entry, layout))?, key) {
            (ValueType::Float, SCALE) => metadata.scale = Some(entry.field("scale", Reader::f32_le)?),
            (ValueType::Float, WIDTH) => metadata.width = Some(entry.field("width", Reader::f32_le)?),
            (ValueType::Float, HEIGHT) => metadata.height = Some(entry.field("height", Reader::f32_le)?),
            (ValueType::Long, FLAGS) => {
                metadata.riding = Some(entry.field("actor flags", Reader::zigzag)? >> RIDING_BIT & 1 == 1);
            }
            (ValueType::Long, MORE_FLAGS) => {
                metadata.sleeping = Some(entry.field("actor flags", Reader::zigzag)? >> SLEEPING_BIT & 1 == 1);
            }
            (ValueType::Byte, PLAYER_FLAGS) => {
                metadata.in_bed = Some(entry.field("player flags", Reader::u8)? >> IN_BED_BIT & 1 == 1);
            }
            (ValueType::Nbt, HIT_BOXES) => {
                let start = entry.rest();
                nbt::skip(entry)?;
                metadata.hit_boxes = Some(HitBoxes::of(&start[..start.len() - entry.rest().len()]));
            }
            (ValueType::Byte, _) => entry.skip_field(VALUE, 1)?,
            (ValueType::Short, _) => entry.skip_field(VALUE, 2)?,
            (ValueType::Int | ValueType::Long, _) => entry.field(VALUE, Reader::varint).map(drop)?,
            (ValueType::Float, _) => entry.skip_field(VALUE, 4)?,
            (ValueType::String, _) => entry.field(VALUE, Reader::prefixed).map(drop)?,
            (ValueType::Nbt, _) => nbt::skip(entry)?,
            (ValueType::BlockPosition, _) => entry.field(VALUE, |position| position.skip_varints(3))?,
            (ValueType::Vector, _) => entry.skip_field(VALUE, 12)?,
        }
        Ok(())
    })?;
    Ok(metadata)
}
