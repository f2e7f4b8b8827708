//! S2 blocks: Snappy plus repeat codes, which the Snappy crate rejects.

use crate::model::limits::RECORD_SIZE;
use crate::model::{Malformed, Reader};

pub(crate) fn decompress(block: &[u8], out: &mut Vec<u8>) -> Result<(), Malformed> {
    let mut block = Reader::new(block);
    let size = usize::try_from(block.varint()?).map_err(|_| Malformed)?;
    RECORD_SIZE.check(size).map_err(|_| Malformed)?;
    out.clear();
    let mut offset = 0;
    while !block.is_empty() {
        let tag = usize::from(block.u8()?);
        let code = tag >> 2;
        let length = match tag & 3 {
            0 => {
                let length = if code < 60 { code } else { little_endian(&mut block, code - 59)? };
                out.extend_from_slice(block.take(length.saturating_add(1))?);
                continue;
            }
            1 => match (tag >> 5 << 8 | usize::from(block.u8()?), code & 7) {
                // Offset zero repeats the last offset, with longer lengths.
                (0, 5) => 8 + little_endian(&mut block, 1)?,
                (0, 6) => 260 + little_endian(&mut block, 2)?,
                (0, 7) => 65_540 + little_endian(&mut block, 3)?,
                (0, short) => 4 + short,
                (new_offset, short) => {
                    offset = new_offset;
                    4 + short
                }
            },
            kind => {
                offset = little_endian(&mut block, if kind == 2 { 2 } else { 4 })?;
                1 + code
            }
        };
        let end = out.len() + length;
        let start = out.len().checked_sub(offset).filter(|_| offset > 0 && end <= size).ok_or(Malformed)?;
        // A copy may overlap its own output, so each round copies only what exists already.
        while out.len() < end {
            out.extend_from_within(start..out.len().min(start + end - out.len()));
        }
    }
    if out.len() == size { Ok(()) } else { Err(Malformed) }
}

fn little_endian(block: &mut Reader<'_>, width: usize) -> Result<usize, Malformed> {
    Ok(block.take(width)?.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unpack(block: &[u8]) -> Result<Vec<u8>, Malformed> {
        let mut out = Vec::new();
        decompress(block, &mut out).map(|()| out)
    }

    #[test]
    fn reads_what_a_snappy_encoder_writes() {
        let text: Vec<u8> = (0..200_000u32).map(|n| (n % 251 * (n / 9000)) as u8).collect();
        assert_eq!(unpack(&snap::raw::Encoder::new().compress_vec(&text).unwrap()).unwrap(), text);
    }

    #[test]
    fn each_repeat_code_reuses_the_last_offset() {
        let repeats: [(&[u8], usize); 5] = [
            (&[0x01, 0], 4),
            (&[0x11, 0], 8),
            (&[0x15, 0, 3], 11),
            (&[0x19, 0, 1, 1], 517),
            (&[0x1d, 0, 2, 0, 1], 131_078),
        ];
        for (repeat, length) in repeats {
            let size = 7 + length;
            let header = [size as u8 | 0x80, (size >> 7) as u8 | 0x80, (size >> 14) as u8];
            let block = [&header, &b"\x08abc\x01\x03"[..], repeat].concat();
            assert_eq!(unpack(&block).unwrap(), b"abc".iter().copied().cycle().take(size).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_repeat_with_no_offset_and_a_wrong_size_are_refused() {
        assert_eq!(unpack(b"\x07\x08abc\x01\x00"), Err(Malformed));
        assert_eq!(unpack(b"\x04\x08abc"), Err(Malformed));
    }
}
