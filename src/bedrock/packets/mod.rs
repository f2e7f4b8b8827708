//! Thin decoders: each reads up to the last audited field of its packet, so later additions do no harm.
//!
//! Each file names the sources of its layouts, out of these. None was checked against a capture of the retail client.
//!
//! | Source | Where | Protocols |
//! |---|---|---|
//! | minecraft-data | PrismarineJS/minecraft-data 3.119.0, with bedrock-protocol 3.59.0 | 685 to 2225 |
//! | gophertunnel | Sandertv/gophertunnel, through its history | 685 to 2169, and preview 2192 |
//! | BedrockProtocol | pmmp/BedrockProtocol, by its tags | 685 to 1001 |
//! | Cloudburst | CloudburstMC/Protocol and its forks | 2168 to 2225 |
//! | Mojang | Mojang/bedrock-protocol-docs | Up to 1001, and parts of 2168 and preview 2187 |
//!
//! minecraft-data often follows gophertunnel, so those two are not independent. They are the source of the header and
//! of the short packets that `read_server` decodes itself; `SetPassengerOfBlock` is from minecraft-data and Cloudburst.

mod actor;
mod client;
mod fields;
mod metadata;
mod nbt;
mod own;
mod terrain;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod vectors;

pub(crate) use actor::{ActorLink, MoveForm, Movement, Spawn};
pub(crate) use client::{Aim, ClientInput, ClientPacket, InputFlag, InputFlagSet, read_client};
pub(crate) use fields::name_of;
pub(crate) use metadata::{HitBoxes, Metadata};
pub(crate) use own::{GameMode, Own};
pub(crate) use terrain::Terrain;

use super::version::Layout;
use crate::model::limits::Limit;
use crate::model::{Malformed, Reader, RuntimeId, UniqueId};
use fields::Fields;

/// The ids of the packets that set a connection up.
pub(crate) mod id {
    pub(crate) const LOGIN: u16 = 1;
    pub(crate) const SERVER_HANDSHAKE: u16 = 3;
    pub(crate) const NETWORK_SETTINGS: u16 = 143;
    pub(crate) const REQUEST_NETWORK_SETTINGS: u16 = 193;
}

/// The audited packets.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::IntoStaticStr, strum::VariantArray,
)]
#[strum(const_into_str)]
pub enum PacketKind {
    StartGame,
    AddPlayer,
    AddActor,
    RemoveActor,
    MoveActorAbsolute,
    MovePlayer,
    ActorEvent,
    InventoryTransaction,
    Interact,
    SetActorData,
    SetActorLink,
    LevelChunk,
    ChangeDimension,
    MoveActorDelta,
    NetworkStackLatency,
    #[strum(serialize = "NetworkChunkPublisherUpdate")]
    ChunkPublisherUpdate,
    PlayerAuthInput,
    CorrectPlayerMovePrediction,
    SubChunk,
    SetPassengerOfBlock,
    Respawn,
    SetPlayerGameType,
    SetDefaultGameType,
    UpdatePlayerGameType,
    ItemRegistry,
}

impl PacketKind {
    #[inline]
    pub fn of(id: u16) -> Option<PacketKind> {
        Some(match id {
            11 => PacketKind::StartGame,
            12 => PacketKind::AddPlayer,
            13 => PacketKind::AddActor,
            14 => PacketKind::RemoveActor,
            18 => PacketKind::MoveActorAbsolute,
            19 => PacketKind::MovePlayer,
            27 => PacketKind::ActorEvent,
            30 => PacketKind::InventoryTransaction,
            33 => PacketKind::Interact,
            39 => PacketKind::SetActorData,
            41 => PacketKind::SetActorLink,
            45 => PacketKind::Respawn,
            58 => PacketKind::LevelChunk,
            61 => PacketKind::ChangeDimension,
            62 => PacketKind::SetPlayerGameType,
            105 => PacketKind::SetDefaultGameType,
            111 => PacketKind::MoveActorDelta,
            115 => PacketKind::NetworkStackLatency,
            121 => PacketKind::ChunkPublisherUpdate,
            144 => PacketKind::PlayerAuthInput,
            151 => PacketKind::UpdatePlayerGameType,
            161 => PacketKind::CorrectPlayerMovePrediction,
            162 => PacketKind::ItemRegistry,
            174 => PacketKind::SubChunk,
            357 => PacketKind::SetPassengerOfBlock,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PacketHeader {
    pub id: u16,
    /// Which player of a split screen sends the packet, or is to get it. 0 is the main one.
    pub sender: u8,
    pub recipient: u8,
}

impl PacketHeader {
    #[inline]
    pub(crate) fn read(reader: &mut Reader<'_>) -> Result<PacketHeader, Malformed> {
        let bits = reader.varint()?;
        Ok(PacketHeader {
            id: (bits & 0x3ff) as u16,
            sender: (bits >> 10 & 3) as u8,
            recipient: (bits >> 12 & 3) as u8,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unreadable {
    /// The field starts `from_end` bytes before the end of the packet, which is all that a `Reader` knows.
    Malformed {
        field: &'static str,
        from_end: usize,
    },
    Limit(Limit),
}

impl From<Limit> for Unreadable {
    fn from(limit: Limit) -> Unreadable {
        Unreadable::Limit(limit)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ServerPacket {
    Spawn(Box<Spawn>),
    Remove(UniqueId),
    Move(Movement),
    Data(RuntimeId, Metadata),
    Link(ActorLink),
    Seat { actor: UniqueId, seated: bool },
    Death(RuntimeId),
    ChangeDimension,
    Probe { stamp: u64, wants_reply: bool },
    Terrain(Terrain),
    Correction { tick: u64 },
    Own(Own),
}

/// `None` for a packet that changes nothing audited.
#[inline]
pub(crate) fn read_server(
    kind: PacketKind,
    body: &mut Reader<'_>,
    layout: &Layout,
) -> Result<Option<ServerPacket>, Unreadable> {
    const DEATH: u8 = 3;
    Ok(Some(match kind {
        PacketKind::AddPlayer => ServerPacket::Spawn(Box::new(actor::add_player(body, layout)?)),
        PacketKind::AddActor => ServerPacket::Spawn(Box::new(actor::add_actor(body, layout)?)),
        PacketKind::RemoveActor => ServerPacket::Remove(body.field("unique id", Reader::unique_id)?),
        PacketKind::MoveActorAbsolute => ServerPacket::Move(actor::move_absolute(body, layout)?),
        PacketKind::MoveActorDelta => ServerPacket::Move(actor::move_delta(body, layout)?),
        PacketKind::MovePlayer => return Ok(actor::move_player(body)?.map(ServerPacket::Move)),
        PacketKind::SetActorData => {
            ServerPacket::Data(body.field("runtime id", Reader::runtime_id)?, metadata::read(body, layout)?)
        }
        PacketKind::SetActorLink => ServerPacket::Link(actor::link(body, layout)?),
        PacketKind::SetPassengerOfBlock if layout.block_seats => ServerPacket::Seat {
            actor: body.field("unique id", Reader::unique_id)?,
            seated: body.field("seat", Reader::flag)?,
        },
        PacketKind::ActorEvent => {
            match (body.field("runtime id", Reader::runtime_id)?, body.field("event", Reader::u8)?) {
                (actor, DEATH) => ServerPacket::Death(actor),
                _ => return Ok(None),
            }
        }
        PacketKind::ChangeDimension => ServerPacket::ChangeDimension,
        PacketKind::StartGame
        | PacketKind::Respawn
        | PacketKind::SetPlayerGameType
        | PacketKind::SetDefaultGameType
        | PacketKind::UpdatePlayerGameType
        | PacketKind::ItemRegistry => ServerPacket::Own(own::read(kind, body)),
        PacketKind::NetworkStackLatency => ServerPacket::Probe {
            stamp: body.field("stamp", Reader::u64_le)?,
            wants_reply: body.field("wants reply", Reader::flag)?,
        },
        // Terrain only feeds an optional rule, so a packet that does not fit costs that rule and not the session.
        PacketKind::LevelChunk => {
            ServerPacket::Terrain(terrain::level_chunk(body, layout).unwrap_or(Terrain::Unreadable))
        }
        PacketKind::SubChunk => ServerPacket::Terrain(terrain::sub_chunks(body, layout).unwrap_or(Terrain::Unreadable)),
        PacketKind::ChunkPublisherUpdate => {
            ServerPacket::Terrain(terrain::publisher(body).unwrap_or(Terrain::Unreadable))
        }
        PacketKind::CorrectPlayerMovePrediction => actor::corrected_tick(body)
            .map_or(ServerPacket::Own(Own::Displaced), |tick| ServerPacket::Correction { tick }),
        PacketKind::SetPassengerOfBlock
        | PacketKind::InventoryTransaction
        | PacketKind::Interact
        | PacketKind::PlayerAuthInput => return Ok(None),
    }))
}
