//! The framing that a relay puts around a datagram: PROXY v2 and TURN.
//!
//! The addresses inside are not used. Replies carry no PROXY header, and a TURN channel names no peer, so only the
//! relay's own address keeps a connection's two directions together.

use super::headers::u16_be;

const PROXY_SIGNATURE: &[u8] = b"\r\n\r\n\0\r\nQUIT\n";

/// The datagram inside. Neither RakNet nor DTLS starts as any of these do. `missing` bytes were not captured.
pub(super) fn relayed(payload: &[u8], missing: usize) -> Option<&[u8]> {
    let inner = match payload {
        [b'\r', ..] => match payload.strip_prefix(PROXY_SIGNATURE)? {
            [0x20 | 0x21, _, rest @ ..] => rest.get(2 + usize::from(u16_be(rest, 0)?)..),
            _ => None,
        },
        // ChannelData, which may be padded.
        [0x40..=0x7f, _, _, _, data @ ..] => {
            let length = usize::from(u16_be(payload, 2)?);
            (length..=length.next_multiple_of(4)).contains(&(data.len() + missing)).then(|| up_to(data, length))
        }
        // A Send or Data indication, with STUN's cookie.
        [0, 0x16 | 0x17, _, _, 0x21, 0x12, 0xa4, 0x42, ..] => data_attribute(payload.get(20..)?, missing),
        _ => None,
    };
    inner.filter(|inner| !inner.is_empty())
}

fn data_attribute(mut attributes: &[u8], missing: usize) -> Option<&[u8]> {
    const DATA: u16 = 0x13;
    loop {
        let (kind, length) = (u16_be(attributes, 0)?, usize::from(u16_be(attributes, 2)?));
        let value = &attributes[4..];
        if kind == DATA {
            return (length <= value.len() + missing).then(|| up_to(value, length));
        }
        attributes = value.get(length.next_multiple_of(4)..)?;
    }
}

fn up_to(bytes: &[u8], length: usize) -> &[u8] {
    bytes.get(..length).unwrap_or(bytes)
}
