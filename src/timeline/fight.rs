//! One fight's events.

use super::Detail;
use crate::bedrock::packets::{Aim, MoveForm};
use crate::model::{Moment, RuntimeId, Timestamp};
use crate::transport::Ack;
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

/// One attacker's attacks on one target, with enough of what came before to bring a tracker up to speed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fight {
    pub target_id: RuntimeId,
    /// A player's name or a mob's type. Empty if the spawn was not seen.
    pub target: String,
    pub target_is_player: bool,
    /// Which split-screen guest attacked, or 0 for the main player.
    pub guest: u8,
    /// Each list is in capture order, and `attacks` is empty only in a [watch](Detail::watches).
    pub events: Vec<Event>,
    pub ticks: Vec<Tick>,
    pub attacks: Vec<Attack>,
    pub gaps: Vec<Gap>,
    /// `None` if the run has no use for it, or the fight is from a version 1 file.
    pub detail: Option<Box<Detail>>,
}

impl Fight {
    pub fn watches(&self) -> &[Fight] {
        self.detail.as_ref().map_or(&[], |detail| &detail.watches)
    }

    pub fn mouse_overs(&self) -> &[super::MouseOver] {
        self.detail.as_ref().map_or(&[], |detail| &detail.mouse_overs)
    }

    pub fn first_attack(&self) -> &Attack {
        &self.attacks[0]
    }

    pub fn last_attack(&self) -> &Attack {
        &self.attacks[self.attacks.len() - 1]
    }
}

/// Something that the server said about the target, and what became of it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub change: Change,
    pub sent: Moment,
    /// The transport's acknowledgement.
    pub ack: Option<Ack>,
    /// The answer to the first probe after it, or to a later one.
    pub echo: Option<Moment>,
    /// The answer to a probe in its own batch, which shows exactly when the game had it.
    pub held: Option<Moment>,
    /// Whether a probe followed it soon.
    pub probed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Spawn { feet: DVec3 },
    Move(Move),
    Shape(Shape),
    Remove,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Move {
    pub feet: DVec3,
    /// The packet's own value, which is 0 where the packet has none.
    pub ticks: u16,
    pub teleport: bool,
    pub forced: bool,
    /// The destination block is known not to be loaded.
    pub unloaded: bool,
    /// A coordinate was carried over from before a gap, so it may be wrong.
    pub stale: bool,
    pub form: MoveForm,
}

/// Width and height in blocks, scale included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub size: Option<Size>,
    /// A gap may have hidden a change of size, or the scale may be in it twice.
    pub assumed: bool,
    pub mounted: bool,
    pub custom_boxes: bool,
    /// Its positions lie an unknown height above the base of its box.
    pub unknown_base: bool,
}

/// One input from the client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tick {
    pub at: Moment,
    /// When it passed the capture point, which is earlier than `at` if it waited behind a lost message.
    pub seen: Timestamp,
    /// The client's own count.
    pub number: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attack {
    /// From 1 within the session.
    pub number: u32,
    pub at: Moment,
    pub seen: Timestamp,
    pub eye: DVec3,
    /// `None` if the click or the eye is not a number.
    pub click: Option<DVec3>,
    /// Both from the latest input.
    pub aim: Option<Aim>,
    pub stance: Option<Stance>,
    /// `None` in a version 1 fight file.
    pub arm: Option<Arm>,
    /// Attacks and missed swings in the second that ends with this attack, itself included.
    pub swings: u32,
    /// The same without the missed swings.
    pub hits: u32,
}

impl Attack {
    /// One of which only the moment and the attacker's place are known.
    pub fn bare(number: u32, at: Moment, seen: Timestamp, stance: Option<Stance>) -> Attack {
        let eye = stance.map_or(DVec3::ZERO, |stance| stance.current.into());
        Attack { number, at, seen, eye, click: None, aim: None, stance, arm: None, swings: 1, hits: 1 }
    }
}

/// What an attack's reach is held against, beyond its stance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arm {
    pub range: Range,
    /// The position in the input before the stance's two. `None` if the inputs may not show where the attacker was.
    pub earlier: Option<Vec3>,
    /// The pose changed so lately that the camera may be between heights.
    pub is_easing: bool,
}

/// Which reach the game allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Range {
    Survival,
    Creative,
    Unknown(Doubt),
}

/// Why the reach that the game allowed is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    Mode,
    Item,
    Touch,
    Riding,
    Scale,
    /// The attack is from a version 1 fight file.
    NotRecorded,
    NotJudged,
}

/// Where the attacker's last two inputs had them. Like an attack's eye, both are a standing player's eyes, in any pose.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stance {
    pub previous: Vec3,
    pub current: Vec3,
    pub pose: Pose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
pub enum Pose {
    Standing,
    Sneaking,
    /// Swimming, gliding or crawling.
    Prone,
}

impl Pose {
    /// In blocks above the feet.
    pub const fn eye_height(self) -> f64 {
        match self {
            Pose::Standing => 1.62,
            Pose::Sneaking => 1.27,
            Pose::Prone => 0.4,
        }
    }
}

/// What the sniffer missed.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum GapKind {
    ServerData,
    ClientData,
    /// Matters only when confirming by the transport's acknowledgements.
    Ack,
    /// Matters only when confirming by echo.
    Probe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gap {
    pub kind: GapKind,
    pub since: Timestamp,
    pub until: Moment,
}
