//! Walks network NBT, which has no outer length. Its ints, longs and counts are zigzag varints.
//!
//! Sources: minecraft-data and gophertunnel.

use super::Unreadable;
use super::fields::Fields;
use crate::model::limits::NBT_DEPTH;
use crate::model::{Malformed, Reader};

#[derive(Clone, Copy, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
enum Tag {
    End = 0,
    Byte = 1,
    Short = 2,
    Int = 3,
    Long = 4,
    Float = 5,
    Double = 6,
    ByteArray = 7,
    String = 8,
    List = 9,
    Compound = 10,
    IntArray = 11,
    LongArray = 12,
}

const TAG: &str = "NBT tag";
const VALUE: &str = "NBT value";

pub(crate) fn skip(reader: &mut Reader<'_>) -> Result<(), Unreadable> {
    skip_named(reader, 0).map(drop)
}

/// The members of a compound that holds nothing but floats. `None` for any other tag.
pub(crate) fn floats(tag: &[u8]) -> Option<Vec<(&[u8], f32)>> {
    let mut reader = Reader::new(tag);
    read_tag(&mut reader).ok().filter(|&tag| tag == Tag::Compound)?;
    reader.prefixed().ok()?;
    let mut members = Vec::new();
    loop {
        match read_tag(&mut reader).ok()? {
            Tag::End => return Some(members),
            Tag::Float => members.push((reader.prefixed().ok()?, reader.f32_le().ok()?)),
            _ => return None,
        }
    }
}

fn read_tag(reader: &mut Reader<'_>) -> Result<Tag, Unreadable> {
    reader.field(TAG, |tag| Tag::from_repr(tag.u8()?).ok_or(Malformed))
}

/// Returns the tag that it skipped.
fn skip_named(reader: &mut Reader<'_>, depth: usize) -> Result<Tag, Unreadable> {
    let tag = read_tag(reader)?;
    if tag != Tag::End {
        reader.field("NBT name", Reader::prefixed)?;
        skip_value(reader, tag, depth)?;
    }
    Ok(tag)
}

fn skip_value(reader: &mut Reader<'_>, tag: Tag, depth: usize) -> Result<(), Unreadable> {
    NBT_DEPTH.check(depth)?;
    match tag {
        // It takes no bytes, so a list of them would cost as much time as its count claims.
        Tag::End => reader.field(VALUE, |_| Err(Malformed)),
        Tag::Byte => reader.skip_field(VALUE, 1),
        Tag::Short => reader.skip_field(VALUE, 2),
        Tag::Int | Tag::Long => reader.field(VALUE, Reader::varint).map(drop),
        Tag::Float => reader.skip_field(VALUE, 4),
        Tag::Double => reader.skip_field(VALUE, 8),
        Tag::String => reader.field(VALUE, Reader::prefixed).map(drop),
        Tag::Compound => {
            while skip_named(reader, depth + 1)? != Tag::End {}
            Ok(())
        }
        Tag::List => {
            // An empty list has no use for its element tag, so any will do there.
            let at_tag = reader.clone();
            reader.skip_field(TAG, 1)?;
            (0..read_count(reader)?).try_for_each(|_| skip_value(reader, read_tag(&mut at_tag.clone())?, depth + 1))
        }
        Tag::ByteArray => skip_array(reader, Tag::Byte, depth),
        Tag::IntArray => skip_array(reader, Tag::Int, depth),
        Tag::LongArray => skip_array(reader, Tag::Long, depth),
    }
}

fn skip_array(reader: &mut Reader<'_>, element: Tag, depth: usize) -> Result<(), Unreadable> {
    (0..read_count(reader)?).try_for_each(|_| skip_value(reader, element, depth + 1))
}

fn read_count(reader: &mut Reader<'_>) -> Result<i64, Unreadable> {
    reader.field("NBT count", Reader::zigzag)
}
