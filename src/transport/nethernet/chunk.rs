//! The SCTP chunks that a bystander needs (RFC 9260, RFC 3758, RFC 8260).
//!
//! The SCTP crates are endpoints and keep their parsers private. DTLS has authenticated these bytes, so the
//! packet's own checksum adds nothing.

use crate::model::{Malformed, Reader};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Data<'a> {
    pub tsn: u32,
    pub stream: u16,
    pub is_ordered: bool,
    pub numbering: Numbering,
    /// Only a message's first fragment is sure to tell.
    pub is_binary: bool,
    pub begins: bool,
    pub ends: bool,
    pub bytes: &'a [u8],
}

/// How a chunk names its message within the stream.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Numbering {
    /// DATA, whose fragments lie on consecutive TSNs.
    Plain { sequence: u16 },
    /// I-DATA, whose fragments may have other messages between them.
    Interleaved { message: u32, fragment: u32 },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Chunk<'a> {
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
    Other,
}

// Chunk types.
const DATA: u8 = 0;
const INIT: u8 = 1;
const INIT_ACK: u8 = 2;
const SACK: u8 = 3;
const SHUTDOWN: u8 = 7;
const I_DATA: u8 = 64;
const FORWARD_TSN: u8 = 192;
const I_FORWARD_TSN: u8 = 194;

// The flags of DATA and I-DATA.
const ENDING: u8 = 0x01;
const BEGINNING: u8 = 0x02;
const UNORDERED: u8 = 0x04;

pub(crate) fn chunks(packet: &[u8]) -> impl Iterator<Item = Chunk<'_>> {
    const COMMON_HEADER: usize = 12;
    let mut reader = Reader::new(packet.get(COMMON_HEADER..).unwrap_or_default());
    std::iter::from_fn(move || read(&mut reader).ok())
}

fn read<'a>(reader: &mut Reader<'a>) -> Result<Chunk<'a>, Malformed> {
    const CHUNK_HEADER: usize = 4;
    const ALIGNMENT: usize = 4;
    /// The initiate tag, the receiver's window and the two stream counts.
    const BEFORE_FIRST_TSN: usize = 12;
    const GAP_BLOCK: usize = 4;
    let (kind, flags) = (reader.u8()?, reader.u8()?);
    let length = usize::from(reader.u16_be()?).checked_sub(CHUNK_HEADER).ok_or(Malformed)?;
    let mut value = Reader::new(reader.take(length)?);
    reader.skip((length.next_multiple_of(ALIGNMENT) - length).min(reader.rest().len()))?;
    Ok(match kind {
        DATA | I_DATA => Chunk::Data(data(kind, flags, value)?),
        INIT | INIT_ACK => Chunk::Init { first_tsn: value.skip(BEFORE_FIRST_TSN).and_then(|()| value.u32_be())? },
        SACK => {
            let (cumulative, _window, count, _duplicates) =
                (value.u32_be()?, value.u32_be()?, value.u16_be()?, value.u16_be()?);
            Chunk::Sack { cumulative, blocks: value.take(usize::from(count) * GAP_BLOCK)?.as_chunks().0 }
        }
        // SHUTDOWN acknowledges too.
        SHUTDOWN => Chunk::Sack { cumulative: value.u32_be()?, blocks: &[] },
        FORWARD_TSN | I_FORWARD_TSN => Chunk::Forward { cumulative: value.u32_be()? },
        _ => Chunk::Other,
    })
}

fn data(kind: u8, flags: u8, mut value: Reader<'_>) -> Result<Data<'_>, Malformed> {
    const WEBRTC_BINARY: u32 = 53;
    let (is_ordered, begins, ends) = (flags & UNORDERED == 0, flags & BEGINNING != 0, flags & ENDING != 0);
    // In I-DATA the sequence number's place is reserved.
    let (tsn, stream, sequence) = (value.u32_be()?, value.u16_be()?, value.u16_be()?);
    let (numbering, payload_protocol) = if kind == DATA {
        (Numbering::Plain { sequence }, Some(value.u32_be()?))
    } else {
        // The first fragment is number 0, and gives the payload protocol in place of that.
        let (message, shared) = (value.u32_be()?, value.u32_be()?);
        (Numbering::Interleaved { message, fragment: if begins { 0 } else { shared } }, begins.then_some(shared))
    };
    let is_binary = payload_protocol == Some(WEBRTC_BINARY);
    Ok(Data { tsn, stream, is_ordered, numbering, is_binary, begins, ends, bytes: value.rest() })
}
