//! What a fight holds only for a check that follows the attacker tick by tick, or to be saved.

use super::{Event, Fight, Pose};
use crate::bedrock::packets::Aim;
use crate::model::{Moment, Timestamp};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Each list is in capture order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Detail {
    /// One for each of the fight's ticks. `None` where the position or the rotation is not a number.
    pub inputs: Vec<Option<Input>>,
    pub mouse_overs: Vec<MouseOver>,
    pub notices: Vec<Notice>,
    /// The target's events from just after the last attack, which a check may have by the next input.
    pub later_events: Vec<Event>,
    /// The session's mouse-overs that belong to no fight, each run of them as a fight without attacks.
    pub watches: Vec<Fight>,
}

/// The attacker at one tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// A standing player's eyes, in any pose.
    pub position: Vec3,
    pub rotation: Aim,
    pub aim: Option<Aim>,
    pub pose: Pose,
    /// Whether the controls say to sneak, which the pose need not follow.
    pub sneak_held: bool,
    pub touch: bool,
    /// The number of the first attack on any player since the input before.
    pub first_attack: Option<u32>,
    /// The answer to the first probe after it, or to a later one.
    pub echo: Option<Moment>,
}

/// The client says where its crosshair is on the target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MouseOver {
    pub at: Moment,
    pub seen: Timestamp,
    /// `None` if it is not a number.
    pub point: Option<Vec3>,
}

/// Something that the server said about the attacker.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub kind: NoticeKind,
    pub sent: Moment,
    /// The answer to the first probe after it, or to a later one.
    pub echo: Option<Moment>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NoticeKind {
    /// The server placed the attacker, as it does when they join too.
    Teleport,
    /// It placed a player whose spawn was not seen, in a capture that does not show the attacker's own id.
    PossibleTeleport,
    /// It corrected the movement in the input with this tick number.
    Correction(u64),
}
