//! Walks network NBT, which has no outer length.

use super::Unreadable;
use crate::model::limits::NBT_DEPTH;
use crate::model::{Malformed, Reader};

const END: u8 = 0;

pub fn skip(reader: &mut Reader<'_>) -> Result<(), Unreadable> {
    skip_named(reader, 0).map(drop)
}

/// Returns false at the end of a compound.
fn skip_named(reader: &mut Reader<'_>, depth: usize) -> Result<bool, Unreadable> {
    let tag = reader.u8()?;
    if tag != END {
        reader.prefixed()?;
        skip_payload(reader, tag, depth)?;
    }
    Ok(tag != END)
}

fn skip_payload(reader: &mut Reader<'_>, tag: u8, depth: usize) -> Result<(), Unreadable> {
    NBT_DEPTH.check(depth)?;
    let element = match tag {
        1 => return Ok(reader.skip(1)?),
        2 => return Ok(reader.skip(2)?),
        3 | 4 => return Ok(reader.varint().map(drop)?),
        5 => return Ok(reader.skip(4)?),
        6 => return Ok(reader.skip(8)?),
        8 => return Ok(reader.prefixed().map(drop)?),
        10 => {
            while skip_named(reader, depth + 1)? {}
            return Ok(());
        }
        7 => 1,
        9 => reader.u8()?,
        11 => 3,
        12 => 4,
        _ => return Err(Malformed.into()),
    };
    (0..reader.zigzag()?).try_for_each(|_| skip_payload(reader, element, depth + 1))
}
