//! Inputs, attacks and answers to probes.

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
        DVec3::new(-yaw.sin() * pitch.cos(), -pitch.sin(), yaw.cos() * pitch.cos())
    }

    #[inline]
    fn read(body: &mut Reader<'_>) -> Result<Aim, Malformed> {
        Ok(Aim { pitch: body.f32_le()?, yaw: body.f32_le()? })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClientPacket {
    Input { tick: u64, aim: Option<Aim>, missed_swing: bool },
    Attack { target: RuntimeId, eye: Vec3, click: Vec3 },
    Latency { stamp: u64, wants_reply: bool },
}

/// `None` for a packet that changes nothing audited.
#[inline]
pub fn read_client(
    kind: PacketKind,
    body: &mut Reader<'_>,
    layout: &Layout,
) -> Result<Option<ClientPacket>, Unreadable> {
    Ok(match kind {
        PacketKind::PlayerAuthInput => Some(input(body, layout)?),
        PacketKind::InventoryTransaction => attack(body, layout)?,
        PacketKind::NetworkStackLatency => {
            Some(ClientPacket::Latency { stamp: body.u64_le()?, wants_reply: body.flag()? })
        }
        _ => None,
    })
}

#[inline]
fn input(body: &mut Reader<'_>, layout: &Layout) -> Result<ClientPacket, Malformed> {
    const MISSED_SWING: i64 = 39;
    const TOUCH: u64 = 2;
    const VIRTUAL_REALITY: u64 = 4;
    let view = Aim::read(body)?;
    body.skip(24)?; // position, move vector, head yaw
    let mut missed_swing = false;
    match layout.input_flags {
        InputFlags::BitSet => missed_swing = body.varint()? >> MISSED_SWING & 1 == 1,
        InputFlags::OptionalList if !body.flag()? => {}
        _ => body.list(|flag| flag.zigzag().map(|number| missed_swing |= number == MISSED_SWING))?,
    }
    let (input_mode, play_mode, interaction_model) = (body.varint()?, body.varint()?, body.varint()?);
    let interact = layout.input_has_aim.then(|| Aim::read(body)).transpose()?;
    let gazes = play_mode == VIRTUAL_REALITY && !layout.input_has_aim;
    body.skip(if gazes { 12 } else { 0 })?;
    // Only model 1 has a crosshair on a touch screen. It is a zigzag 2 in the layouts that list their flags.
    let crosshair = if layout.input_flags == InputFlags::BitSet { 1 } else { 2 };
    let aims_along_view = !gazes && (input_mode != TOUCH || interaction_model == crosshair);
    // Some clients leave the interact rotation at zero.
    let aim = interact.filter(|aim| aim.pitch != 0.0 || aim.yaw != 0.0).or(aims_along_view.then_some(view));
    let aim = aim.filter(|aim| aim.pitch.is_finite() && aim.yaw.is_finite());
    Ok(ClientPacket::Input { tick: body.varint()?, aim, missed_swing })
}

fn attack(body: &mut Reader<'_>, layout: &Layout) -> Result<Option<ClientPacket>, Malformed> {
    const USE_ON_ENTITY: u64 = 3;
    let form = layout.transaction;
    let marker = |body: &mut Reader<'_>| match form {
        TransactionForm::DoublyOptional if !body.flag()? => Err(Malformed),
        _ => Ok(()),
    };
    let legacy_request = body.varint()?;
    if if form == TransactionForm::Implied { legacy_request != 0 } else { body.flag()? } {
        body.list(|slots| slots.skip(1).and_then(|()| slots.prefixed().map(drop)))?;
    }
    marker(body)?;
    let kind = body.varint()?;
    marker(body)?;
    body.list(|action| skip_action(action, layout))?;
    match kind {
        // These have no data of their own. Checking that keeps a wrong layout from passing an attack off as one.
        0 | 1 => return body.end().map(|()| None),
        2 | 4 => return Ok(None),
        USE_ON_ENTITY => {}
        _ => return Err(Malformed),
    }
    let target = body.runtime_id()?;
    let action = if form == TransactionForm::Implied { body.varint()?.cast_signed() } else { body.zigzag()? };
    body.skip_varints(1)?; // hotbar slot
    body.skip(layout.attack_has_hand.into())?;
    body.skip_item(layout.transaction_item)?;
    let (eye, click) = (body.vec3()?, body.vec3()?);
    body.end()?;
    Ok((action == 1).then_some(ClientPacket::Attack { target, eye, click }))
}

fn skip_action(body: &mut Reader<'_>, layout: &Layout) -> Result<(), Malformed> {
    let source = body.varint()?;
    if layout.transaction == TransactionForm::Implied {
        body.skip_varints(matches!(source, 0 | 2 | 100 | 99_999).into())?;
    } else {
        let present = |body: &mut Reader<'_>| {
            Ok((layout.transaction == TransactionForm::Optional || body.flag()?) && body.flag()?)
        };
        let window = present(body)?;
        body.skip(window.into())?;
        let flags = present(body)?;
        body.skip_varints(flags.into())?;
    }
    body.skip_varints(1)?; // slot
    body.skip_item(layout.transaction_item)?;
    body.skip_item(layout.transaction_item)
}
