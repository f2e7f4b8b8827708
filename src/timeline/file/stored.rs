//! The format itself. Users keep these files, so the types here change only with `VERSION`.

use crate::model::{Carrier, FrameId, Timestamp};
use crate::timeline::{ClientFit, ClientKind, GapKind, MoveForm, NoticeKind, Pose, Range};
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

pub(super) const FORMAT: &str = "hitaudit-fight";
pub(super) const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredHeader {
    pub format: String,
    pub version: u32,
    pub records: usize,
    pub pseudonymous: bool,
    pub attacker: String,
    pub guest: u8,
    pub target: String,
    pub target_id: u64,
    pub target_is_player: bool,
    /// Whether it has inputs, mouse-overs and notices, as none of version 1 does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub detailed: bool,
    pub session: StoredSession,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredSession {
    pub number: u32,
    /// RFC 3339, since JSON readers that use doubles would round the nanoseconds.
    pub start: String,
    pub protocol: u32,
    pub carrier: Carrier,
    pub dense_probes: bool,
    pub client_leg_ns: i64,
    pub server_leg_ns: i64,
    pub client_fit: ClientFit,
    pub lag_ns: i64,
    /// From version 2.
    pub lag_spread_ns: Option<i64>,
    pub surface: Option<(ClientKind, f64)>,
    pub fit_client_padding: f64,
    pub fit_place_when_unloaded: bool,
}

/// Frame, step within the frame, and nanoseconds from the session's start.
pub(super) type At = (u64, u64, i64);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub(super) enum StoredRecord {
    Event {
        sent: At,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        ack: Option<(At, i64)>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        echo: Option<At>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        held: Option<At>,
        #[serde(default, skip_serializing_if = "is_default")]
        probed: bool,
        change: StoredChange,
    },
    Tick {
        at: At,
        seen: i64,
        number: u64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        input: Option<StoredInput>,
    },
    #[serde(rename = "mouse-over")]
    MouseOver {
        at: At,
        seen: i64,
        point: Option<Vec3>,
    },
    Notice {
        kind: NoticeKind,
        sent: At,
        echo: Option<At>,
    },
    /// The records that follow are of this target.
    Watch {
        target: String,
        target_id: u64,
        target_is_player: bool,
    },
    Attack {
        number: u32,
        at: At,
        seen: i64,
        eye: DVec3,
        click: Option<DVec3>,
        aim: Option<(f32, f32)>,
        /// From version 2.
        stance: Option<(Vec3, Vec3, Pose)>,
        /// From version 2.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        arm: Option<(Range, Option<Vec3>, bool)>,
        swings: u32,
        hits: u32,
    },
    Gap {
        kind: GapKind,
        since: i64,
        until: At,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredInput {
    pub position: Vec3,
    pub rotation: (f32, f32),
    pub aim: Option<(f32, f32)>,
    pub pose: Pose,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sneak_held: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub touch: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_attack: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub echo: Option<At>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub(super) enum StoredChange {
    Spawn {
        feet: DVec3,
    },
    Move {
        feet: DVec3,
        #[serde(default, skip_serializing_if = "is_default")]
        ticks: u16,
        #[serde(default, skip_serializing_if = "is_default")]
        teleport: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        forced: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        unloaded: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        stale: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        form: MoveForm,
    },
    Shape {
        size: Option<(f64, f64)>,
        assumed: bool,
        mounted: bool,
        custom_boxes: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        unknown_base: bool,
    },
    Remove,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// What the frames and times in a file count from.
pub(super) struct Origin {
    pub frame: FrameId,
    pub time: Timestamp,
}
