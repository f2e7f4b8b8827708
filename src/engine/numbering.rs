//! What a datagram says in the clear about its own place in its sender's stream.

use crate::transport::nethernet::record::records;
use crate::transport::raknet::wire::RakNetDatagram;

/// How far a sender's numbers may lie apart, through loss or reordering, and still be of one stream.
pub(crate) const NEAR: u64 = 64;
const CONNECTED_PING: u8 = 0;

/// The number of a RakNet data datagram, or the epoch and number of a DTLS record. No resend repeats one.
#[inline]
pub(crate) fn number(payload: &[u8]) -> Option<u64> {
    match RakNetDatagram::parse(payload) {
        Ok(RakNetDatagram::Data { number, frames }) if frames.are_sound() => Some(number.into()),
        _ => records(payload).next().map(|(header, _)| u64::from(header.epoch) << 48 | header.sequence_number),
    }
}

pub(crate) fn is_dtls(payload: &[u8]) -> bool {
    records(payload).next().is_some()
}

pub(crate) fn acknowledges(payload: &[u8], number: u64) -> bool {
    let Ok(RakNetDatagram::Ack(mut ranges)) = RakNetDatagram::parse(payload) else { return false };
    ranges.any(|(first, last)| (first.into()..=last.into()).contains(&number))
}

/// The sender's own clock in milliseconds, from a RakNet ping.
pub(crate) fn ping_clock(payload: &[u8]) -> Option<i64> {
    let Ok(RakNetDatagram::Data { mut frames, .. }) = RakNetDatagram::parse(payload) else { return None };
    frames.find_map(|frame| match frame.body {
        [CONNECTED_PING, clock @ ..] if frame.split.is_none() => clock.try_into().ok().map(i64::from_be_bytes),
        _ => None,
    })
}
