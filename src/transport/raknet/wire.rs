//! The bytes of RakNet datagrams. Integers are big-endian, except the 24-bit ones.
//!
//! Sources, for RakNet version 11: go-raknet and the original RakNet library.

use crate::model::{Malformed, Reader};

const MAGIC: [u8; 16] = *b"\x00\xff\xff\x00\xfe\xfe\xfe\xfe\xfd\xfd\xfd\xfd\x12\x34\x56\x78";
const OPEN_REQUEST_1: u8 = 0x05;
const OPEN_REQUEST_2: u8 = 0x07;
pub(crate) const CONNECTION_REQUEST: u8 = 0x09;
pub(crate) const DISCONNECT: u8 = 0x15;
/// Ping, the check for a lost connection, pong, the three steps of connecting, and disconnect.
pub(crate) const CONTROL_IDS: [u8; 7] = [0x00, 0x04, 0x03, CONNECTION_REQUEST, 0x10, 0x13, DISCONNECT];
pub(crate) const GAME_BATCH: u8 = 0xfe;

// The first byte of a datagram within a connection. The highest bit set below `VALID` tells its kind.
const VALID: u8 = 0x80;
const ACK: u8 = VALID | 0x40;
const NACK: u8 = VALID | 0x20;
const ACK_HAS_ARRIVAL_RATE: u8 = 0x20;

// The reliabilities of a frame, but for the two unreliable ones that add no field.
const UNRELIABLE_SEQUENCED: u8 = 1;
const RELIABLE: u8 = 2;
const RELIABLE_ORDERED: u8 = 3;
const RELIABLE_SEQUENCED: u8 = 4;
const RELIABLE_WITH_RECEIPT: u8 = 6;
const RELIABLE_ORDERED_WITH_RECEIPT: u8 = 7;

const IS_SPLIT: u8 = 0x10;
/// The sequence index, the order index and the channel.
const SEQUENCING_SIZE: usize = 7;
const CHANNELS: u8 = 32;

#[derive(Clone, Debug)]
pub(crate) enum RakNetDatagram<'a> {
    /// Either of the client's two requests to open a connection.
    OpenRequest,
    Data {
        number: u32,
        frames: Frames<'a>,
    },
    Ack(Records<'a>),
    Nack(Records<'a>),
}

impl<'a> RakNetDatagram<'a> {
    /// Reads the header. Frames and records are checked as they are iterated.
    #[inline]
    pub(crate) fn parse(payload: &'a [u8]) -> Result<RakNetDatagram<'a>, Malformed> {
        let mut reader = Reader::new(payload);
        match reader.u8()? {
            OPEN_REQUEST_1 | OPEN_REQUEST_2 if reader.rest().starts_with(&MAGIC) => Ok(RakNetDatagram::OpenRequest),
            flags @ ACK.. => {
                if flags & ACK_HAS_ARRIVAL_RATE != 0 {
                    reader.skip(size_of::<f32>())?;
                }
                Records::new(reader).map(RakNetDatagram::Ack)
            }
            NACK.. => Records::new(reader).map(RakNetDatagram::Nack),
            VALID.. => Ok(RakNetDatagram::Data { number: reader.u24_le()?, frames: Frames(reader) }),
            _ => Err(Malformed),
        }
    }
}

/// The datagram numbers of an ACK or NACK, as inclusive ranges.
#[derive(Clone, Debug)]
pub(crate) struct Records<'a> {
    left: u16,
    reader: Reader<'a>,
}

impl<'a> Records<'a> {
    #[inline]
    fn new(mut reader: Reader<'a>) -> Result<Records<'a>, Malformed> {
        Ok(Records { left: reader.u16_be()?, reader })
    }
}

impl Iterator for Records<'_> {
    type Item = (u32, u32);

    #[inline]
    fn next(&mut self) -> Option<(u32, u32)> {
        self.left = self.left.checked_sub(1)?;
        let single = self.reader.u8().ok()? != 0;
        let first = self.reader.u24_le().ok()?;
        Some((first, if single { first } else { self.reader.u24_le().ok()? }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Encapsulated<'a> {
    pub reliable_index: Option<u32>,
    /// Absent from sequenced frames too, which name an order index but do not take it.
    pub order: Option<Order>,
    pub split: Option<Split>,
    pub body: &'a [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Order {
    pub channel: u8,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Split {
    pub id: u16,
    pub count: u32,
    pub index: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Frames<'a>(Reader<'a>);

impl<'a> Frames<'a> {
    /// Whether there is a frame, and the frames end exactly with the datagram.
    #[inline]
    pub(crate) fn are_sound(&self) -> bool {
        let mut frames = self.clone();
        while frames.read().is_ok() {
            if frames.0.is_empty() {
                return true;
            }
        }
        false
    }

    #[inline]
    fn read(&mut self) -> Result<Encapsulated<'a>, Malformed> {
        let reader = &mut self.0;
        let flags = reader.u8()?;
        let reliability = flags >> 5;
        let length = usize::from(reader.u16_be()?).div_ceil(8);
        let is_reliable = matches!(
            reliability,
            RELIABLE | RELIABLE_ORDERED | RELIABLE_SEQUENCED | RELIABLE_WITH_RECEIPT | RELIABLE_ORDERED_WITH_RECEIPT
        );
        let reliable_index = is_reliable.then(|| reader.u24_le()).transpose()?;
        let order = match reliability {
            UNRELIABLE_SEQUENCED | RELIABLE_SEQUENCED => reader.skip(SEQUENCING_SIZE).map(|()| None)?,
            RELIABLE_ORDERED | RELIABLE_ORDERED_WITH_RECEIPT => {
                Some(Order { index: reader.u24_le()?, channel: reader.u8()? })
            }
            _ => None,
        };
        let split = match flags & IS_SPLIT {
            0 => None,
            _ => Some(Split { count: reader.u32_be()?, id: reader.u16_be()?, index: reader.u32_be()? }),
        };
        if length == 0 || order.is_some_and(|o| o.channel >= CHANNELS) || split.is_some_and(|s| s.index >= s.count) {
            return Err(Malformed);
        }
        Ok(Encapsulated { reliable_index, order, split, body: reader.take(length)? })
    }
}

impl<'a> Iterator for Frames<'a> {
    type Item = Encapsulated<'a>;

    #[inline]
    fn next(&mut self) -> Option<Encapsulated<'a>> {
        self.read().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_split_ordered_frame() {
        let bytes = hex::decode("8407000070001105000002000001000000030101000000 02aabbcc".replace(' ', "")).unwrap();
        let Ok(RakNetDatagram::Data { number: 7, mut frames }) = RakNetDatagram::parse(&bytes) else {
            panic!("not data")
        };
        assert!(frames.are_sound());
        let expected = Encapsulated {
            reliable_index: Some(5),
            order: Some(Order { channel: 1, index: 2 }),
            split: Some(Split { id: 257, count: 3, index: 2 }),
            body: &[0xaa, 0xbb, 0xcc],
        };
        assert_eq!(frames.next(), Some(expected));
    }

    #[test]
    fn reads_ack_ranges_past_the_rate_field() {
        let bytes = hex::decode("e0000000000002010500000000000 0ffffff".replace(' ', "")).unwrap();
        let Ok(RakNetDatagram::Ack(records)) = RakNetDatagram::parse(&bytes) else { panic!("not an ACK") };
        assert_eq!(records.collect::<Vec<_>>(), [(5, 5), (0, 0xff_ffff)]);
    }
}
