//! The SCTP chunks that a bystander needs (RFC 9260, RFC 3758).
//!
//! The SCTP crates are endpoints and keep their parsers private. DTLS has authenticated these bytes, so the
//! packet's own checksum adds nothing.

use crate::model::{Malformed, Reader};

#[derive(Clone, Copy, Debug)]
pub struct Data<'a> {
    pub tsn: u32,
    pub stream: u16,
    /// The place in the stream's order, unless the message is unordered.
    pub sequence: Option<u16>,
    pub is_binary: bool,
    pub begins: bool,
    pub ends: bool,
    pub bytes: &'a [u8],
}

#[derive(Clone, Copy, Debug)]
pub enum Chunk<'a> {
    Data(Data<'a>),
    Init {
        first_tsn: u32,
    },
    /// Each block is two 16-bit offsets from `cumulative`.
    Sack {
        cumulative: u32,
        blocks: &'a [[u8; 4]],
    },
    /// The sender has abandoned everything up to this TSN.
    Forward {
        cumulative: u32,
    },
    InterleavedData,
    Other,
}

pub fn chunks(packet: &[u8]) -> impl Iterator<Item = Chunk<'_>> {
    const COMMON_HEADER: usize = 12;
    let mut reader = Reader::new(packet.get(COMMON_HEADER..).unwrap_or_default());
    std::iter::from_fn(move || read(&mut reader).ok())
}

fn read<'a>(reader: &mut Reader<'a>) -> Result<Chunk<'a>, Malformed> {
    const WEBRTC_BINARY: u32 = 53;
    let (kind, flags) = (reader.u8()?, reader.u8()?);
    let length = usize::from(reader.u16_be()?).checked_sub(4).ok_or(Malformed)?;
    let mut value = Reader::new(reader.take(length)?);
    reader.skip((length.next_multiple_of(4) - length).min(reader.rest().len()))?;
    Ok(match kind {
        0 => Chunk::Data(Data {
            tsn: value.u32_be()?,
            stream: value.u16_be()?,
            sequence: Some(value.u16_be()?).filter(|_| flags & 4 == 0),
            is_binary: value.u32_be()? == WEBRTC_BINARY,
            begins: flags & 2 != 0,
            ends: flags & 1 != 0,
            bytes: value.rest(),
        }),
        1 | 2 => Chunk::Init { first_tsn: value.skip(12).and_then(|()| value.u32_be())? },
        3 => {
            let (cumulative, _window, count, _duplicates) =
                (value.u32_be()?, value.u32_be()?, value.u16_be()?, value.u16_be()?);
            Chunk::Sack { cumulative, blocks: value.take(usize::from(count) * 4)?.as_chunks().0 }
        }
        // SHUTDOWN acknowledges too.
        7 => Chunk::Sack { cumulative: value.u32_be()?, blocks: &[] },
        64 => Chunk::InterleavedData,
        192 => Chunk::Forward { cumulative: value.u32_be()? },
        _ => Chunk::Other,
    })
}
