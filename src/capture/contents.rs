//! What a capture holds besides readable game traffic, so that advice can fit it.

/// Counts of frames, by what kept them from being of use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contents {
    /// TCP segments.
    pub tcp: u64,
    /// Wi-Fi frames that are still encrypted.
    pub encrypted_wifi: u64,
    /// WireGuard and IPsec packets.
    pub encrypted_tunnel: u64,
    /// Pings and answers of the server list.
    pub pings: u64,
    /// Several RakNet datagrams that offload made into one.
    pub joined: u64,
    /// Frames with more wrappers than are opened.
    pub too_deep: u64,
    /// First IP fragments of what looks like the game's datagrams.
    pub first_fragments: u64,
    /// Such datagrams that were put together again.
    pub reassembled: u64,
}

/// Ethernet's MTU, above which RakNet never negotiates.
const LONGEST_DATAGRAM: usize = 1500;
const RAKNET_MAGIC_START: [u8; 8] = [0, 0xff, 0xff, 0, 0xfe, 0xfe, 0xfe, 0xfe];

impl Contents {
    /// Whether only first fragments were kept, as by a port filter: the others have no UDP header.
    pub fn lacks_later_fragments(&self) -> bool {
        self.first_fragments > 0 && self.reassembled == 0
    }

    #[inline]
    pub(super) fn note_datagram(&mut self, payload: &[u8]) {
        let has_magic = |at| payload.get(at..).is_some_and(|rest: &[u8]| rest.starts_with(&RAKNET_MAGIC_START));
        match payload {
            [0x80..=0xff, ..] => {
                self.joined += u64::from(payload.len() > LONGEST_DATAGRAM && holds_its_successor(payload))
            }
            [0x01 | 0x02, ..] => self.pings += u64::from(has_magic(9)),
            [0x1c, ..] => self.pings += u64::from(has_magic(17)),
            // WireGuard's transport message.
            [4, 0, 0, 0, ..] => self.encrypted_tunnel += 1,
            _ => {}
        }
    }
}

/// Whether it starts as RakNet's data or DTLS does.
pub(super) fn resembles_the_game(payload: &[u8]) -> bool {
    matches!(payload, [0x80..=0x8f, ..] | [20..=23, 0xfe, ..])
}

/// Whether the header of the RakNet datagram with the next number lies within this one.
#[cold]
fn holds_its_successor(payload: &[u8]) -> bool {
    let number = |header: &[u8]| match *header {
        [0x80..=0x8f, low, middle, high, ..] => Some(u32::from_le_bytes([low, middle, high, 0])),
        _ => None,
    };
    let mut headers = payload.windows(4).take(LONGEST_DATAGRAM);
    number(payload).is_some_and(|first| headers.any(|header| number(header) == Some(first + 1)))
}
