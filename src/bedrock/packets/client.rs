//! Inputs, attacks, mouse-overs and answers to probes.
//!
//! Sources: minecraft-data and gophertunnel. BedrockProtocol and Mojang confirm `PlayerAuthInput`, and BedrockProtocol
//! `InventoryTransaction` up to protocol 1001. The attack's hand in 2225 is from minecraft-data and Cloudburst.

use super::fields::Fields;
use super::{PacketKind, Unreadable};
use crate::bedrock::version::{InputFlags, Layout, TransactionForm};
use crate::model::{Malformed, Reader, RuntimeId};
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

/// In degrees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aim {
    pub pitch: f32,
    pub yaw: f32,
}

impl Aim {
    pub fn direction(self) -> DVec3 {
        let [pitch, yaw] = [self.pitch, self.yaw].map(|degrees| f64::from(degrees).to_radians());
        DVec3::new(-libm::sin(yaw) * libm::cos(pitch), -libm::sin(pitch), libm::cos(yaw) * libm::cos(pitch))
    }

    #[inline]
    fn read(body: &mut Reader<'_>) -> Result<Aim, Malformed> {
        Ok(Aim { pitch: body.f32_le()?, yaw: body.f32_le()? })
    }
}

/// The flags of an input that are read, by their numbers, which no version has changed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum InputFlag {
    Sneaking = 8,
    SneakDown = 9,
    StartSneaking = 27,
    StopSneaking = 28,
    StartSwimming = 29,
    StopSwimming = 30,
    StartGliding = 32,
    StopGliding = 33,
    HandledTeleport = 37,
    MissedSwing = 39,
    StartCrawling = 40,
    StopCrawling = 41,
    InVehicle = 45,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct InputFlagSet(u64);

impl InputFlagSet {
    pub(crate) fn has(self, flag: InputFlag) -> bool {
        self.0 >> flag as u32 & 1 == 1
    }

    fn insert(&mut self, number: i64) {
        self.0 |= u32::try_from(number).ok().and_then(|bit| 1_u64.checked_shl(bit)).unwrap_or(0);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ClientInput {
    pub tick: u64,
    pub position: Vec3,
    /// Where the player faces, which on a touch screen need not be where they aim.
    pub rotation: Aim,
    pub aim: Option<Aim>,
    pub flags: InputFlagSet,
    pub touch: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ClientPacket {
    Input(ClientInput),
    MouseOver { target: RuntimeId, point: Vec3 },
    Attack { target: RuntimeId, eye: Vec3, click: Vec3, item: i16 },
    Latency { stamp: u64, wants_reply: bool },
}

/// `None` for a packet that changes nothing audited.
#[inline]
pub(crate) fn read_client(
    kind: PacketKind,
    body: &mut Reader<'_>,
    layout: &Layout,
) -> Result<Option<ClientPacket>, Unreadable> {
    Ok(match kind {
        PacketKind::PlayerAuthInput => Some(input(body, layout)?),
        PacketKind::InventoryTransaction => attack(body, layout)?,
        PacketKind::Interact => mouse_over(body),
        PacketKind::NetworkStackLatency => Some(ClientPacket::Latency {
            stamp: body.field("stamp", Reader::u64_le)?,
            wants_reply: body.field("wants reply", Reader::flag)?,
        }),
        _ => None,
    })
}

#[inline]
fn input(body: &mut Reader<'_>, layout: &Layout) -> Result<ClientPacket, Unreadable> {
    const TOUCH: u64 = 2;
    const VIRTUAL_REALITY: u64 = 4;
    let view = body.field("rotation", Aim::read)?;
    let position = body.field("position", Reader::vec3)?;
    body.skip_field("move vector and head yaw", 12)?;
    let mut flags = InputFlagSet::default();
    match layout.input_flags {
        InputFlags::BitSet => flags = InputFlagSet(body.field("input flags", Reader::varint)?),
        InputFlags::OptionalList if !body.field("input flags", Reader::flag)? => {}
        _ => body.list("input flag count", |flag| {
            flag.field("input flag", Reader::zigzag).map(|number| flags.insert(number))
        })?,
    }
    let input_mode = body.field("input mode", Reader::varint)?;
    let play_mode = body.field("play mode", Reader::varint)?;
    let interaction_model = body.field("interaction model", Reader::varint)?;
    let interact = layout.input_has_aim.then(|| body.field("interact rotation", Aim::read)).transpose()?;
    let gazes = play_mode == VIRTUAL_REALITY && !layout.input_has_aim;
    body.skip_field("gaze", if gazes { 12 } else { 0 })?;
    // Only model 1 has a crosshair on a touch screen. It is a zigzag 2 in the layouts that list their flags.
    let crosshair = if layout.input_flags == InputFlags::BitSet { 1 } else { 2 };
    let aims_along_view = !gazes && (input_mode != TOUCH || interaction_model == crosshair);
    // Some clients leave the interact rotation at zero.
    let aim = interact.filter(|aim| aim.pitch != 0.0 || aim.yaw != 0.0).or(aims_along_view.then_some(view));
    let aim = aim.filter(|aim| aim.pitch.is_finite() && aim.yaw.is_finite());
    let tick = body.field("tick", Reader::varint)?;
    Ok(ClientPacket::Input(ClientInput { tick, position, rotation: view, aim, flags, touch: input_mode == TOUCH }))
}

/// The position is optional from protocol 898. The length tells the two forms apart, so neither can fail a session.
fn mouse_over(body: &mut Reader<'_>) -> Option<ClientPacket> {
    const MOUSE_OVER: u8 = 4;
    let (action, target) = (body.u8().ok()?, body.runtime_id().ok()?);
    let has_point = body.rest().len() == 12 || body.flag().ok()?;
    let point = (action == MOUSE_OVER && has_point).then(|| body.vec3().ok())??;
    Some(ClientPacket::MouseOver { target, point })
}

#[derive(Clone, Copy, strum::FromRepr)]
#[repr(u64)]
enum TransactionKind {
    Normal = 0,
    Mismatch = 1,
    UseItem = 2,
    UseOnEntity = 3,
    ReleaseItem = 4,
}

fn attack(body: &mut Reader<'_>, layout: &Layout) -> Result<Option<ClientPacket>, Unreadable> {
    const ATTACK: i64 = 1;
    let form = layout.transaction;
    let implied = form == TransactionForm::Implied;
    let marker = |body: &mut Reader<'_>| match form {
        TransactionForm::DoublyOptional if !body.flag()? => Err(Malformed),
        _ => Ok(()),
    };
    let legacy_request = body.field("legacy request id", Reader::varint)?;
    let has_legacy_slots = if implied { legacy_request != 0 } else { body.field("legacy slots", Reader::flag)? };
    if has_legacy_slots {
        body.list("legacy container count", |container| {
            container.skip_field("legacy container", 1)?;
            container.field("legacy slots", Reader::prefixed).map(drop)
        })?;
    }
    body.field("transaction type marker", marker)?;
    let kind = body.field("transaction type", |kind| TransactionKind::from_repr(kind.varint()?).ok_or(Malformed))?;
    body.field("action list marker", marker)?;
    body.list("action count", |action| skip_action(action, layout))?;
    match kind {
        // These have no data of their own. Checking that keeps a wrong layout from passing an attack off as one.
        TransactionKind::Normal | TransactionKind::Mismatch => {
            return body.field("end", |rest| rest.end()).map(|()| None);
        }
        TransactionKind::UseItem | TransactionKind::ReleaseItem => return Ok(None),
        TransactionKind::UseOnEntity => {}
    }
    let target = body.field("target", Reader::runtime_id)?;
    let action =
        body.field("action", |action| if implied { action.varint().map(u64::cast_signed) } else { action.zigzag() })?;
    body.field("hotbar slot", Reader::varint)?;
    body.skip_field("hand", layout.attack_has_hand.into())?;
    let item = body.clone().field("held item", |item| item.item_id(layout.transaction_item))?;
    body.field("held item", |item| item.skip_item(layout.transaction_item))?;
    let eye = body.field("attacker position", Reader::vec3)?;
    let click = body.field("click position", Reader::vec3)?;
    body.field("end", |rest| rest.end())?;
    Ok((action == ATTACK).then_some(ClientPacket::Attack { target, eye, click, item }))
}

fn skip_action(body: &mut Reader<'_>, layout: &Layout) -> Result<(), Unreadable> {
    /// Up to protocol 975, a window id or flags follow these sources.
    const SOURCES_WITH_DETAIL: [u64; 4] = [0, 2, 100, 99_999];
    let source = body.field("action source", Reader::varint)?;
    if layout.transaction == TransactionForm::Implied {
        body.field("action source detail", |detail| detail.skip_varints(SOURCES_WITH_DETAIL.contains(&source).into()))?;
    } else {
        let present = |body: &mut Reader<'_>| {
            Ok((layout.transaction == TransactionForm::Optional || body.flag()?) && body.flag()?)
        };
        body.field("action window", |window| present(window).and_then(|present| window.skip(present.into())))?;
        body.field("action flags", |flags| present(flags).and_then(|present| flags.skip_varints(present.into())))?;
    }
    body.field("action slot", Reader::varint)?;
    body.field("old item", |item| item.skip_item(layout.transaction_item))?;
    body.field("new item", |item| item.skip_item(layout.transaction_item))
}
