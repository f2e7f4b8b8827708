//! The DTLS record layer (RFC 6347, section 4.1).

use crate::model::{Malformed, Reader};

pub(crate) const DTLS_1_0: u16 = 0xfeff;
pub(crate) const DTLS_1_2: u16 = 0xfefd;
pub(crate) const DTLS_1_3: u16 = 0xfefc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
pub(crate) enum ContentType {
    ChangeCipherSpec = 20,
    Alert = 21,
    Handshake = 22,
    ApplicationData = 23,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct RecordHeader {
    pub content_type: ContentType,
    pub version: u16,
    pub epoch: u16,
    pub sequence_number: u64,
}

/// The records of a datagram, up to the first thing that is not one.
pub(crate) fn records(datagram: &[u8]) -> impl Iterator<Item = (RecordHeader, &[u8])> {
    let mut reader = Reader::new(datagram);
    std::iter::from_fn(move || read(&mut reader).ok())
}

fn read<'a>(reader: &mut Reader<'a>) -> Result<(RecordHeader, &'a [u8]), Malformed> {
    let content_type = ContentType::from_repr(reader.u8()?).ok_or(Malformed)?;
    let version = reader.u16_be()?;
    if !matches!(version, DTLS_1_0 | DTLS_1_2) {
        return Err(Malformed);
    }
    let epoch = reader.u16_be()?;
    let sequence_number = u64::from(reader.u16_be()?) << 32 | u64::from(reader.u32_be()?);
    let length = reader.u16_be()?;
    Ok((RecordHeader { content_type, version, epoch, sequence_number }, reader.take(length.into())?))
}
