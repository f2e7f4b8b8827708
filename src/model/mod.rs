//! The vocabulary that every stage shares: ids, time, limits and diagnostics.

mod diagnostic;
pub(crate) mod limits;
mod reader;
mod text;
mod time;

pub(crate) use diagnostic::{Damage, DamageKind, DamageLog, Misfit, PacketField, Refusal};
pub(crate) use reader::{Malformed, Reader};
pub(crate) use text::{decode_text, printable, toml_problem};
pub use time::Timestamp;
pub(crate) use time::{FrameId, Moment, Span};

use serde::{Deserialize, Serialize};
use std::ops::{Index, IndexMut};

/// The id by which a server names an actor in moves and a client names it in attacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RuntimeId(pub u64);

/// The id by which a server names an actor in removals and links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct UniqueId(pub i64);

/// One end of a connection. Which end is the game client is known only once its packets are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    /// The sender of the first datagram seen.
    First,
    Second,
}

impl Side {
    pub(crate) const BOTH: [Side; 2] = [Side::First, Side::Second];

    #[must_use]
    pub(crate) fn other(self) -> Side {
        match self {
            Side::First => Side::Second,
            Side::Second => Side::First,
        }
    }
}

/// A value for each end of a connection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PerSide<T>(pub [T; 2]);

impl<T> Index<Side> for PerSide<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        &self.0[side as usize]
    }
}

impl<T> IndexMut<Side> for PerSide<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self.0[side as usize]
    }
}

/// How a session reached the recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Carrier {
    Raknet,
    Nethernet,
    ProxyLog,
}

impl Carrier {
    pub fn label(self) -> &'static str {
        match self {
            Carrier::Raknet => "RakNet",
            Carrier::Nethernet => "NetherNet",
            Carrier::ProxyLog => "proxy log",
        }
    }
}
