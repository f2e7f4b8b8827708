//! Spawns, links and moves.

use super::fields::{Fields, name_of};
use super::{Metadata, Unreadable, metadata};
use crate::bedrock::version::Layout;
use crate::model::{Malformed, Reader, RuntimeId, UniqueId};
use glam::Vec3;

#[derive(Clone, Debug, PartialEq)]
pub struct Spawn {
    pub actor: RuntimeId,
    pub unique_id: UniqueId,
    /// A player's name, or a mob's type.
    pub name: String,
    pub is_player: bool,
    pub feet: Vec3,
    pub metadata: Metadata,
    pub links: Vec<ActorLink>,
    pub seated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ActorLink {
    pub vehicle: UniqueId,
    pub rider: UniqueId,
    pub mounts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Movement {
    pub actor: RuntimeId,
    /// x, y and z as sent. An absent one keeps its last value.
    pub lanes: [Option<f32>; 3],
    pub teleport: bool,
    pub force_completion: bool,
    pub ticks: u16,
    /// Sent as MovePlayer, which shows that the actor is a player.
    pub of_player: bool,
}

impl Movement {
    #[inline]
    fn new(actor: RuntimeId, lanes: [Option<f32>; 3], teleport: bool) -> Result<Movement, Malformed> {
        if !lanes.iter().flatten().all(|lane| lane.is_finite()) {
            return Err(Malformed);
        }
        Ok(Movement { actor, lanes, teleport, force_completion: false, ticks: 0, of_player: false })
    }
}

fn feet(body: &mut Reader<'_>) -> Result<Vec3, Malformed> {
    body.vec3().and_then(|feet| if feet.is_finite() { Ok(feet) } else { Err(Malformed) })
}

pub fn add_player(body: &mut Reader<'_>, layout: &Layout) -> Result<Spawn, Unreadable> {
    body.skip(16)?; // UUID
    let (name, actor, _chat_id) = (name_of(body.prefixed()?), body.runtime_id()?, body.prefixed()?);
    let feet = feet(body)?;
    body.skip(24)?; // velocity, rotation
    body.skip_item(layout.spawn_item)?;
    body.skip_varints(1)?; // game mode
    let metadata = metadata::read(body, layout)?;
    skip_properties(body)?;
    let unique_id = UniqueId(body.u64_le()?.cast_signed());
    let [_permissions, _commands, layers] = body.array()?;
    body.skip(usize::from(layers) * layout.ability_layer_size)?;
    let (links, seated) = mounts(body, layout)?;
    Ok(Spawn { actor, unique_id, name, is_player: true, feet, metadata, links, seated })
}

pub fn add_actor(body: &mut Reader<'_>, layout: &Layout) -> Result<Spawn, Unreadable> {
    let (unique_id, actor, name) = (body.unique_id()?, body.runtime_id()?, name_of(body.prefixed()?));
    let feet = feet(body)?;
    body.skip(28)?; // velocity, rotation
    body.list(|attribute| attribute.prefixed().and_then(|_| attribute.skip(12)))?;
    let metadata = metadata::read(body, layout)?;
    skip_properties(body)?;
    let (links, seated) = mounts(body, layout)?;
    Ok(Spawn { actor, unique_id, name, is_player: false, feet, metadata, links, seated })
}

fn skip_properties(body: &mut Reader<'_>) -> Result<(), Malformed> {
    body.list(|integer| integer.skip_varints(2))?;
    body.list(|float| float.skip_varints(1).and_then(|()| float.skip(4)))
}

fn mounts(body: &mut Reader<'_>, layout: &Layout) -> Result<(Vec<ActorLink>, bool), Malformed> {
    let mut links = Vec::new();
    body.list(|entry| link(entry, layout).map(|link| links.push(link)))?;
    Ok((links, layout.block_seats && body.flag()?))
}

pub fn link(body: &mut Reader<'_>, layout: &Layout) -> Result<ActorLink, Malformed> {
    let link = ActorLink { vehicle: body.unique_id()?, rider: body.unique_id()?, mounts: body.u8()? != 0 };
    body.skip(layout.link_tail_size)?;
    Ok(link)
}

#[inline]
pub fn move_absolute(body: &mut Reader<'_>) -> Result<Movement, Malformed> {
    let (actor, flags, position) = (body.runtime_id()?, body.u8()?, body.vec3()?);
    Movement::new(actor, position.to_array().map(Some), flags & 2 != 0)
}

/// `None` in rotation mode, which moves nothing.
#[inline]
pub fn move_player(body: &mut Reader<'_>) -> Result<Option<Movement>, Malformed> {
    let (actor, position, _rotation) = (body.runtime_id()?, body.vec3()?, body.vec3()?);
    let teleport = match body.u8()? {
        0 => false,
        1 | 2 => true,
        3 => return Ok(None),
        _ => return Err(Malformed),
    };
    Ok(Some(Movement { of_player: true, ..Movement::new(actor, position.to_array().map(Some), teleport)? }))
}

#[inline]
pub fn move_delta(body: &mut Reader<'_>, layout: &Layout) -> Result<Movement, Malformed> {
    let actor = body.runtime_id()?;
    if !layout.delta_has_options {
        let flags = body.u16_le()?;
        let mut lane = |bit: u16| (flags & bit != 0).then(|| body.f32_le()).transpose();
        return Movement::new(actor, [lane(1)?, lane(2)?, lane(4)?], flags & 0x80 != 0);
    }
    let lanes = [body.option(Reader::f32_le)?, body.option(Reader::f32_le)?, body.option(Reader::f32_le)?];
    (0..3).try_for_each(|_| body.option(Reader::u8).map(drop))?; // rotation
    let (_on_ground, force_move, _local, force_completion) = (body.flag()?, body.flag()?, body.flag()?, body.flag()?);
    let ticks = if layout.delta_has_ticks { u16::try_from(body.varint()?).unwrap_or(u16::MAX) } else { 0 };
    Ok(Movement { force_completion, ticks, ..Movement::new(actor, lanes, force_move)? })
}
