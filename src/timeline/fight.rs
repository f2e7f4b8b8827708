//! One fight's events, and the facts about its session that the audit needs.

use crate::bedrock::packets::Aim;
use crate::model::{Carrier, Moment, RuntimeId, Span, Timestamp, named_enum};
use crate::transport::Ack;
use glam::DVec3;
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
    /// Each list is in capture order, and `attacks` is never empty.
    pub events: Vec<Event>,
    pub ticks: Vec<Tick>,
    pub attacks: Vec<Attack>,
    pub gaps: Vec<Gap>,
}

impl Fight {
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
}

/// Width and height in blocks, scale included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub size: Option<Size>,
    /// A gap may have hidden a change of size.
    pub assumed: bool,
    pub mounted: bool,
    pub custom_boxes: bool,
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
    /// From the latest input.
    pub aim: Option<Aim>,
    /// Attacks and missed swings in the second that ends with this attack, itself included.
    pub swings: u32,
    /// The same without the missed swings.
    pub hits: u32,
}

named_enum! {
    /// What the sniffer missed.
    GapKind {
        ServerData = "server-data",
        ClientData = "client-data",
        /// Matters only when confirming by the transport's acknowledgements.
        Ack = "ack",
        /// Matters only when confirming by echo.
        Probe = "probe",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gap {
    pub kind: GapKind,
    pub since: Timestamp,
    pub until: Moment,
}

/// What holds for a whole session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionFacts {
    pub number: u32,
    /// Empty without the login.
    pub attacker: String,
    pub protocol: u32,
    /// What the session was recorded from, even once it is in a fight file.
    pub carrier: Carrier,
    /// The median gap between answered probes is at most 100 ms.
    pub dense_probes: bool,
    /// The shortest round trips from the capture point to each end.
    pub client_leg: Span,
    pub server_leg: Span,
}

named_enum! {
    /// On whose box surface a session's clicks lie.
    ClientFit {
        Snap = "snap",
        Lerp = "lerp",
        Neither = "neither",
        Unknown = "unknown",
    }
}

/// What a session's clicks say about its client. A fight file carries it, since one fight may say too little.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibration {
    pub fit: ClientFit,
    /// From a batch passing the capture point to the first client packet that can show its effect.
    pub lag: Span,
    /// The settings that it depends on.
    pub padding: f64,
    pub place_when_unloaded: bool,
}
