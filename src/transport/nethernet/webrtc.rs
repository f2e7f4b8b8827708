//! What sets WebRTC's DTLS apart from that of a VPN, without any key.

use super::dtls::offers_srtp;
use super::record::records;

/// ICE checks a pair of addresses with STUN before DTLS starts, and every few seconds after (RFC 7675).
#[inline]
pub(crate) fn is_stun(datagram: &[u8]) -> bool {
    const MAGIC_COOKIE: [u8; 4] = [0x21, 0x12, 0xa4, 0x42];
    const HEADER_SIZE: usize = 20;
    let Some(&[0 | 1, _, high, low, ref cookie @ ..]) = datagram.first_chunk::<8>() else { return false };
    *cookie == MAGIC_COOKIE && datagram.len() == HEADER_SIZE + usize::from(u16::from_be_bytes([high, low]))
}

pub(crate) fn shows_webrtc(datagram: &[u8]) -> bool {
    is_stun(datagram) || records(datagram).any(|(header, body)| offers_srtp(&header, body))
}
