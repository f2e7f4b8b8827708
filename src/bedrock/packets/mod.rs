//! Thin decoders: each reads up to the last audited field of its packet, so later additions do no harm.

mod actor;
mod client;
mod fields;
mod metadata;
mod nbt;
mod terrain;
#[cfg(test)]
mod tests;

pub use actor::{Link, Movement, Spawn};
pub use client::{Aim, ClientPacket, read_client};
pub use fields::name_of;
pub use metadata::Metadata;
pub use terrain::Terrain;

use super::version::Layout;
use crate::model::limits::Limit;
use crate::model::{Malformed, Reader, RuntimeId, UniqueId};
use fields::Fields;

/// The ids of the packets that set a connection up.
pub mod id {
    pub const LOGIN: u16 = 1;
    pub const SERVER_HANDSHAKE: u16 = 3;
    pub const NETWORK_SETTINGS: u16 = 143;
    pub const REQUEST_NETWORK_SETTINGS: u16 = 193;
}

/// The audited packets.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::IntoStaticStr, strum::VariantArray,
)]
#[strum(const_into_str)]
pub enum Kind {
    AddPlayer,
    AddActor,
    RemoveActor,
    MoveActorAbsolute,
    MovePlayer,
    ActorEvent,
    InventoryTransaction,
    SetActorData,
    SetActorLink,
    LevelChunk,
    ChangeDimension,
    MoveActorDelta,
    NetworkStackLatency,
    #[strum(serialize = "NetworkChunkPublisherUpdate")]
    ChunkPublisherUpdate,
    PlayerAuthInput,
    SubChunk,
    SetPassengerOfBlock,
}

impl Kind {
    #[inline]
    pub fn of(id: u16) -> Option<Kind> {
        Some(match id {
            12 => Kind::AddPlayer,
            13 => Kind::AddActor,
            14 => Kind::RemoveActor,
            18 => Kind::MoveActorAbsolute,
            19 => Kind::MovePlayer,
            27 => Kind::ActorEvent,
            30 => Kind::InventoryTransaction,
            39 => Kind::SetActorData,
            41 => Kind::SetActorLink,
            58 => Kind::LevelChunk,
            61 => Kind::ChangeDimension,
            111 => Kind::MoveActorDelta,
            115 => Kind::NetworkStackLatency,
            121 => Kind::ChunkPublisherUpdate,
            144 => Kind::PlayerAuthInput,
            174 => Kind::SubChunk,
            357 => Kind::SetPassengerOfBlock,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub id: u16,
    /// Which player of a split screen sends the packet, or is to get it. 0 is the main one.
    pub sender: u8,
    pub recipient: u8,
}

impl Header {
    #[inline]
    pub fn read(reader: &mut Reader<'_>) -> Result<Header, Malformed> {
        let bits = reader.varint()?;
        Ok(Header { id: (bits & 0x3ff) as u16, sender: (bits >> 10 & 3) as u8, recipient: (bits >> 12 & 3) as u8 })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    Malformed,
    Limit(Limit),
}

impl From<Malformed> for Unreadable {
    fn from(_: Malformed) -> Unreadable {
        Unreadable::Malformed
    }
}

impl From<Limit> for Unreadable {
    fn from(limit: Limit) -> Unreadable {
        Unreadable::Limit(limit)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ServerPacket {
    Spawn(Box<Spawn>),
    Remove(UniqueId),
    Move(Movement),
    Data(RuntimeId, Metadata),
    Link(Link),
    Seat { actor: UniqueId, seated: bool },
    Death(RuntimeId),
    ChangeDimension,
    Probe { stamp: u64, wants_reply: bool },
    Terrain(Terrain),
}

/// `None` for a packet that changes nothing audited.
#[inline]
pub fn read_server(kind: Kind, body: &mut Reader<'_>, layout: &Layout) -> Result<Option<ServerPacket>, Unreadable> {
    const DEATH: u8 = 3;
    Ok(Some(match kind {
        Kind::AddPlayer => ServerPacket::Spawn(Box::new(actor::add_player(body, layout)?)),
        Kind::AddActor => ServerPacket::Spawn(Box::new(actor::add_actor(body, layout)?)),
        Kind::RemoveActor => ServerPacket::Remove(body.unique_id()?),
        Kind::MoveActorAbsolute => ServerPacket::Move(actor::move_absolute(body)?),
        Kind::MoveActorDelta => ServerPacket::Move(actor::move_delta(body, layout)?),
        Kind::MovePlayer => return Ok(actor::move_player(body)?.map(ServerPacket::Move)),
        Kind::SetActorData => ServerPacket::Data(body.runtime_id()?, metadata::read(body, layout)?),
        Kind::SetActorLink => ServerPacket::Link(actor::link(body, layout)?),
        Kind::SetPassengerOfBlock if layout.block_seats => {
            ServerPacket::Seat { actor: body.unique_id()?, seated: body.flag()? }
        }
        Kind::ActorEvent => match (body.runtime_id()?, body.u8()?) {
            (actor, DEATH) => ServerPacket::Death(actor),
            _ => return Ok(None),
        },
        Kind::ChangeDimension => ServerPacket::ChangeDimension,
        Kind::NetworkStackLatency => ServerPacket::Probe { stamp: body.u64_le()?, wants_reply: body.flag()? },
        // Terrain only feeds an optional rule, so a packet that does not fit costs that rule and not the session.
        Kind::LevelChunk => ServerPacket::Terrain(terrain::level_chunk(body, layout).unwrap_or(Terrain::Unreadable)),
        Kind::SubChunk => ServerPacket::Terrain(terrain::sub_chunks(body, layout).unwrap_or(Terrain::Unreadable)),
        Kind::ChunkPublisherUpdate => ServerPacket::Terrain(terrain::publisher(body).unwrap_or(Terrain::Unreadable)),
        Kind::SetPassengerOfBlock | Kind::InventoryTransaction | Kind::PlayerAuthInput => return Ok(None),
    }))
}
