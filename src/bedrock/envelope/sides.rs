//! The state of each side, within the state of the connection.

use crate::bedrock::cipher::{Decryptor, Position};
use crate::bedrock::resync::Search;
use crate::model::{PerSide, Side};
use crate::transport::Missing;
use std::mem;

/// Both sides, while no cipher is known.
#[derive(Default)]
pub(super) struct Cleartext {
    pub(super) sides: PerSide<ClearSide>,
    pub(super) failed_searches: u32,
    pub(super) clue: Clue,
}

pub(super) enum ClearSide {
    Reading(Boundary),
    /// Its batches may be encrypted. Each is tried both ways.
    Doubting {
        search: Search,
        plain_streak: usize,
        boundary: Boundary,
    },
}

/// What came just before the next batch to be read in the clear.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Boundary {
    Batch,
    /// A gap can leave the tail of a batch, whose first byte is no method.
    Gap,
}

/// Why batches might be unreadable, where no handshake was seen.
#[derive(Clone, Copy, Default)]
pub(super) enum Clue {
    #[default]
    None,
    /// With nothing missing, the handshake was not missed, so this byte is what it seems.
    UnknownMethod(u8),
    /// The handshake may have been in it.
    Gap,
}

pub(super) enum KeyedSide {
    Decrypting {
        decryptor: Box<Decryptor>,
        /// Where the previous batch lay, if it failed its checksum.
        failed: Option<Position>,
    },
    Searching(Search),
}

impl Cleartext {
    pub(super) fn gap(&mut self, side: Side, missing: Missing) {
        self.clue = Clue::Gap;
        match &mut self.sides[side] {
            ClearSide::Reading(boundary) => *boundary = Boundary::Gap,
            ClearSide::Doubting { search, boundary, .. } => {
                *boundary = Boundary::Gap;
                if missing.messages > 0 {
                    search.widen(missing);
                }
            }
        }
    }

    pub(super) fn searches(&self) -> impl Iterator<Item = &Search> {
        self.sides.0.iter().filter_map(|side| match side {
            ClearSide::Reading(_) => None,
            ClearSide::Doubting { search, .. } => Some(search),
        })
    }
}

impl Default for ClearSide {
    fn default() -> ClearSide {
        ClearSide::Reading(Boundary::Batch)
    }
}

impl ClearSide {
    /// Moves past a batch, and returns what came before it. `None` while in doubt.
    #[inline]
    pub(super) fn advance(&mut self) -> Option<Boundary> {
        match self {
            ClearSide::Reading(boundary) => Some(mem::replace(boundary, Boundary::Batch)),
            ClearSide::Doubting { .. } => None,
        }
    }

    pub(super) fn doubt(&mut self) {
        if let ClearSide::Reading(boundary) = *self {
            *self = ClearSide::Doubting { search: Search::at_start(), plain_streak: 0, boundary };
        }
    }
}

impl KeyedSide {
    /// The next batch lies up to `missing` past where it was expected.
    pub(super) fn lose(&mut self, missing: Missing) {
        match self {
            KeyedSide::Searching(search) => search.widen(missing),
            KeyedSide::Decrypting { decryptor, failed } => {
                let next = decryptor.position;
                let highest = next.after(missing.messages, missing.bytes);
                *self = KeyedSide::Searching(Search::between(failed.unwrap_or(next), highest));
            }
        }
    }
}
