//! A change in 16 bytes, where its own form takes 40. Histories are most of a live session's memory.

use super::actors::EYE_OFFSET;
use super::{Change, Move};
use crate::bedrock::packets::MoveForm;
use glam::{DVec3, Vec3};
use std::rc::Rc;

#[derive(Clone, Debug)]
pub(super) enum Packed {
    /// Nearly every change is a move whose coordinates came as 32-bit floats.
    Move {
        sent: Vec3,
        ticks: u16,
        flags: u8,
        form: MoveForm,
    },
    Other(Rc<Change>),
}

fn feet_of(sent: Vec3, is_at_eyes: bool) -> DVec3 {
    sent.as_dvec3() - DVec3::Y * if is_at_eyes { EYE_OFFSET } else { 0.0 }
}

impl Packed {
    #[inline]
    pub(super) fn new(change: Change) -> Packed {
        if let Change::Move(Move { feet, ticks, teleport, forced, unloaded, stale, form }) = change {
            let is_at_eyes = f64::from(feet.y as f32) != feet.y;
            let sent = if is_at_eyes { feet.with_y(feet.y + EYE_OFFSET) } else { feet }.as_vec3();
            if feet_of(sent, is_at_eyes) == feet {
                let flags = [is_at_eyes, teleport, forced, unloaded, stale];
                let flags = flags.into_iter().rfold(0, |bits, flag| bits << 1 | u8::from(flag));
                return Packed::Move { sent, ticks, flags, form };
            }
        }
        Packed::Other(Rc::new(change))
    }

    #[inline]
    pub(super) fn unpack(&self) -> Change {
        match *self {
            Packed::Move { sent, ticks, flags, form } => {
                let [is_at_eyes, teleport, forced, unloaded, stale] = std::array::from_fn(|bit| flags >> bit & 1 == 1);
                Change::Move(Move { feet: feet_of(sent, is_at_eyes), ticks, teleport, forced, unloaded, stale, form })
            }
            Packed::Other(ref change) => **change,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]
        #[test]
        fn any_move_comes_back_whole(
            sent in [-1e6..1e6f32, -64.0..320.0f32, -1.0..1.0f32],
            offset in prop::sample::select(&[0.0, EYE_OFFSET, 0.1]),
            (ticks, [teleport, forced, unloaded, stale]) in any::<(u16, [bool; 4])>(),
        ) {
            let feet = Vec3::from(sent).as_dvec3() - DVec3::Y * offset;
            let change = Change::Move(Move { feet, ticks, teleport, forced, unloaded, stale, form: MoveForm::Delta });
            let packed = Packed::new(change);
            prop_assert_eq!(packed.unpack(), change);
            prop_assert!(offset == 0.1 || !matches!(packed, Packed::Other(_)));
        }
    }
}
