//! What the server tells a client about its own player, as far as that bears on reach.
//!
//! Sources: gophertunnel, in the copies of it for protocols 685 to 2225 that multi-version servers keep.

use super::fields::Fields;
use super::{PacketKind, nbt};
use crate::model::{Malformed, Reader, RuntimeId, UniqueId};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GameMode {
    /// Or adventure, which has the same reach.
    Survival,
    Creative,
    /// Whichever the world has.
    Default,
    Other,
}

impl GameMode {
    fn read(body: &mut Reader<'_>) -> Result<GameMode, Malformed> {
        Ok(match body.zigzag()? {
            0 | 2 => GameMode::Survival,
            1 => GameMode::Creative,
            5 => GameMode::Default,
            _ => GameMode::Other,
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Own {
    Start {
        actor: RuntimeId,
        unique_id: UniqueId,
        mode: GameMode,
        world_mode: GameMode,
    },
    Mode(GameMode),
    ModeOf(UniqueId, GameMode),
    WorldMode(GameMode),
    /// The sorted network ids of the items that have no reach of their own.
    PlainItems(Box<[i16]>),
    /// A correction or a respawn, which moves the player between two inputs.
    Displaced,
    Unreadable,
}

/// A packet that does not fit costs what is known of reach, and not the session.
pub(crate) fn read(kind: PacketKind, body: &mut Reader<'_>) -> Own {
    let own = match kind {
        PacketKind::StartGame => start(body),
        PacketKind::SetPlayerGameType => GameMode::read(body).map(Own::Mode),
        PacketKind::SetDefaultGameType => GameMode::read(body).map(Own::WorldMode),
        PacketKind::UpdatePlayerGameType => GameMode::read(body).and_then(|it| Ok(Own::ModeOf(body.unique_id()?, it))),
        PacketKind::ItemRegistry => Ok(Own::PlainItems(plain_items(body).unwrap_or_default())),
        _ => Ok(Own::Displaced),
    };
    own.unwrap_or(Own::Unreadable)
}

fn start(body: &mut Reader<'_>) -> Result<Own, Malformed> {
    let (unique_id, actor, mode) = (body.unique_id()?, body.runtime_id()?, GameMode::read(body)?);
    let mut world_mode = || {
        body.skip(30)?; // position, rotation, seed and biome type
        body.prefixed()?; // biome name
        body.skip_varints(2)?; // dimension and generator
        GameMode::read(body)
    };
    Ok(Own::Start { actor, unique_id, mode, world_mode: world_mode().unwrap_or(GameMode::Other) })
}

/// Before protocol 776 this id is another packet, which does not fit. Those games send no click to measure.
fn plain_items(body: &mut Reader<'_>) -> Result<Box<[i16]>, Malformed> {
    let signs_of_reach = ["piercing_weapon", "kinetic_weapon", "reach"].map(memchr::memmem::Finder::new);
    let (mut plain, mut long) = (Vec::new(), FxHashSet::default());
    for _ in 0..body.varint()? {
        let (name, id) = (body.prefixed()?, body.u16_le()?.cast_signed());
        body.flag()?; // component based
        body.skip_varints(1)?; // version
        let start = body.rest();
        nbt::skip(body).map_err(|_| Malformed)?;
        let components = &start[..start.len() - body.rest().len()];
        if name.ends_with(b"spear") || signs_of_reach.iter().any(|sign| sign.find(components).is_some()) {
            long.insert(id);
        } else {
            plain.push(id);
        }
    }
    body.end()?;
    plain.retain(|id| !long.contains(id));
    plain.sort_unstable();
    plain.dedup();
    Ok(plain.into())
}
