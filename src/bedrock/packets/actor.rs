//! Spawns, links and moves.
//!
//! Sources: minecraft-data and gophertunnel. BedrockProtocol confirms `AddPlayer`, links and `MoveActorDelta` up to
//! protocol 1001, and Cloudburst and Mojang the later deltas. `MoveActorAbsolute` is from gophertunnel, BedrockProtocol
//! and Mojang.

use super::fields::{Fields, name_of};
use super::{Metadata, Unreadable, metadata};
use crate::bedrock::version::Layout;
use crate::model::{Malformed, Reader, RuntimeId, UniqueId};
use glam::Vec3;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spawn {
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
pub(crate) struct ActorLink {
    pub vehicle: UniqueId,
    pub rider: UniqueId,
    pub mounts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Movement {
    pub actor: RuntimeId,
    /// x, y and z as sent. An absent one keeps its last value.
    pub lanes: [Option<f32>; 3],
    pub teleport: bool,
    pub force_completion: bool,
    pub ticks: u16,
    pub form: MoveForm,
}

/// The packet that a move came in. Anti-cheats do not treat them all as the game does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MoveForm {
    #[default]
    Player,
    /// MovePlayer in its reset mode.
    Reset,
    Absolute,
    Delta,
}

impl MoveForm {
    /// Whether it shows that the actor is a player.
    pub fn is_of_player(self) -> bool {
        matches!(self, MoveForm::Player | MoveForm::Reset)
    }
}

impl Movement {
    #[inline]
    fn new(actor: RuntimeId, lanes: [Option<f32>; 3], teleport: bool) -> Movement {
        Movement { actor, lanes, teleport, force_completion: false, ticks: 0, form: MoveForm::Delta }
    }
}

#[inline]
fn coordinate(body: &mut Reader<'_>) -> Result<f32, Malformed> {
    body.f32_le().and_then(|value| if value.is_finite() { Ok(value) } else { Err(Malformed) })
}

#[inline]
fn position(body: &mut Reader<'_>) -> Result<Vec3, Malformed> {
    Ok(Vec3::new(coordinate(body)?, coordinate(body)?, coordinate(body)?))
}

pub(crate) fn add_player(body: &mut Reader<'_>, layout: &Layout) -> Result<Spawn, Unreadable> {
    body.skip_field("UUID", 16)?;
    let name = name_of(body.field("name", Reader::prefixed)?);
    let actor = body.field("runtime id", Reader::runtime_id)?;
    body.field("chat id", Reader::prefixed)?;
    let feet = body.field("position", position)?;
    body.skip_field("velocity and rotation", 24)?;
    body.field("held item", |item| item.skip_item(layout.spawn_item))?;
    body.field("game mode", Reader::varint)?;
    let metadata = metadata::read(body, layout)?;
    skip_properties(body)?;
    let unique_id = UniqueId(body.field("unique id", Reader::u64_le)?.cast_signed());
    body.skip_field("permissions", 2)?;
    let layers = body.field("ability layer count", Reader::u8)?;
    body.skip_field("ability layers", usize::from(layers) * layout.ability_layer_size)?;
    let (links, seated) = mounts(body, layout)?;
    Ok(Spawn { actor, unique_id, name, is_player: true, feet, metadata, links, seated })
}

pub(crate) fn add_actor(body: &mut Reader<'_>, layout: &Layout) -> Result<Spawn, Unreadable> {
    let unique_id = body.field("unique id", Reader::unique_id)?;
    let actor = body.field("runtime id", Reader::runtime_id)?;
    let name = name_of(body.field("actor type", Reader::prefixed)?);
    let feet = body.field("position", position)?;
    body.skip_field("velocity and rotation", 28)?;
    body.list("attribute count", |attribute| {
        attribute.field("attribute name", Reader::prefixed)?;
        attribute.skip_field("attribute values", 12)
    })?;
    let metadata = metadata::read(body, layout)?;
    skip_properties(body)?;
    let (links, seated) = mounts(body, layout)?;
    Ok(Spawn { actor, unique_id, name, is_player: false, feet, metadata, links, seated })
}

fn skip_properties(body: &mut Reader<'_>) -> Result<(), Unreadable> {
    body.list("integer property count", |property| property.field("integer property", |pair| pair.skip_varints(2)))?;
    body.list("float property count", |property| {
        property.field("float property index", Reader::varint)?;
        property.skip_field("float property value", 4)
    })
}

fn mounts(body: &mut Reader<'_>, layout: &Layout) -> Result<(Vec<ActorLink>, bool), Unreadable> {
    let mut links = Vec::new();
    body.list("link count", |entry| link(entry, layout).map(|link| links.push(link)))?;
    Ok((links, layout.block_seats && body.field("seat", Reader::flag)?))
}

pub(crate) fn link(body: &mut Reader<'_>, layout: &Layout) -> Result<ActorLink, Unreadable> {
    const REMOVE: u8 = 0;
    let vehicle = body.field("vehicle", Reader::unique_id)?;
    let rider = body.field("rider", Reader::unique_id)?;
    let mounts = body.field("link kind", Reader::u8)? != REMOVE;
    body.skip_field("link options", layout.link_tail_size)?;
    Ok(ActorLink { vehicle, rider, mounts })
}

#[inline]
pub(crate) fn move_absolute(body: &mut Reader<'_>, layout: &Layout) -> Result<Movement, Unreadable> {
    const TELEPORT: u8 = 0x02;
    const FORCE_COMPLETION: u8 = 0x08;
    let actor = body.field("runtime id", Reader::runtime_id)?;
    let flags = body.field("flags", Reader::u8)?;
    let position = body.field("position", position)?;
    let force_completion = layout.absolute_has_completion && flags & FORCE_COMPLETION != 0;
    let movement = Movement::new(actor, position.to_array().map(Some), flags & TELEPORT != 0);
    Ok(Movement { force_completion, form: MoveForm::Absolute, ..movement })
}

#[derive(Clone, Copy, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
enum MoveMode {
    Normal = 0,
    Reset = 1,
    Teleport = 2,
    Rotation = 3,
}

/// `None` in rotation mode, which moves nothing.
#[inline]
pub(crate) fn move_player(body: &mut Reader<'_>) -> Result<Option<Movement>, Unreadable> {
    let actor = body.field("runtime id", Reader::runtime_id)?;
    // The position need be a number only if the mode, which comes later, uses it.
    let mut at_position = body.clone();
    body.skip_field("position", 12)?;
    body.skip_field("rotation", 12)?;
    let mode = body.field("mode", |mode| MoveMode::from_repr(mode.u8()?).ok_or(Malformed))?;
    if mode == MoveMode::Rotation {
        return Ok(None);
    }
    let lanes = at_position.field("position", position)?.to_array().map(Some);
    let form = if mode == MoveMode::Reset { MoveForm::Reset } else { MoveForm::Player };
    Ok(Some(Movement { form, ..Movement::new(actor, lanes, mode != MoveMode::Normal) }))
}

/// The tick of the input that a correction answers.
///
/// The middle of the packet differs between versions. In all of them it ends with a flag and the tick, and the flag's
/// clear top bit shows where the tick starts.
pub(crate) fn corrected_tick(body: &Reader<'_>) -> Option<u64> {
    let bytes = body.rest();
    let flag = bytes.split_last()?.1.iter().rposition(|byte| byte & 0x80 == 0)?;
    Reader::new(&bytes[flag + 1..]).varint().ok()
}

#[inline]
pub(crate) fn move_delta(body: &mut Reader<'_>, layout: &Layout) -> Result<Movement, Unreadable> {
    let actor = body.field("runtime id", Reader::runtime_id)?;
    if layout.delta_has_options { delta_with_options(body, actor, layout) } else { delta_with_flags(body, actor) }
}

#[inline]
fn delta_with_flags(body: &mut Reader<'_>, actor: RuntimeId) -> Result<Movement, Unreadable> {
    const HAS_X: u16 = 0x01;
    const HAS_Y: u16 = 0x02;
    const HAS_Z: u16 = 0x04;
    const TELEPORT: u16 = 0x80;
    let flags = body.field("flags", Reader::u16_le)?;
    let mut lane = |name, bit: u16| (flags & bit != 0).then(|| body.field(name, coordinate)).transpose();
    let lanes = [lane("x", HAS_X)?, lane("y", HAS_Y)?, lane("z", HAS_Z)?];
    Ok(Movement::new(actor, lanes, flags & TELEPORT != 0))
}

#[inline]
fn delta_with_options(body: &mut Reader<'_>, actor: RuntimeId, layout: &Layout) -> Result<Movement, Unreadable> {
    let mut lane = |name| body.field(name, |lane| lane.option(coordinate));
    let lanes = [lane("x")?, lane("y")?, lane("z")?];
    for name in ["pitch", "yaw", "head yaw"] {
        body.field(name, |angle| angle.option(Reader::u8))?;
    }
    body.field("on ground", Reader::flag)?;
    let force_move = body.field("force move", Reader::flag)?;
    body.field("force move local entity", Reader::flag)?;
    let force_completion = body.field("force completion", Reader::flag)?;
    let ticks = if layout.delta_has_ticks { body.field("ticks", Reader::varint)? } else { 0 };
    let ticks = u16::try_from(ticks).unwrap_or(u16::MAX);
    Ok(Movement { force_completion, ticks, ..Movement::new(actor, lanes, force_move) })
}
