//! The result for one attack.

use super::{AckReading, ClickKind, Deviation, PerModel, Settings};
use crate::model::{Moment, Span, named_enum};
use crate::timeline::Size;
use glam::DVec3;
use smallvec::SmallVec;

named_enum! {
    /// Whether an attack was judged, and if not, why.
    Status {
        Judged = "judged",
        SizeAssumed = "size-assumed",
        NoClick = "no-click",
        InvalidClick = "invalid-click",
        Gap = "gap",
        WarmingUp = "warming-up",
        UnknownTarget = "unknown-target",
        UnknownSize = "unknown-size",
        Mounted = "mounted",
        CustomHitbox = "custom-hitbox",
        SplitScreen = "split-screen",
        SparseProbes = "sparse-probes",
        NoAcks = "no-acks",
    }
}

impl Status {
    pub fn is_unverifiable(self) -> bool {
        !matches!(self, Status::Judged | Status::SizeAssumed)
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Status::Judged => "judged",
            Status::SizeAssumed => "a gap may have hidden a change of size, so the last known size is used",
            Status::NoClick => "the client sent no click position, as the game does before 1.26.30",
            Status::InvalidClick => "the click or the attacker's position is not a number",
            Status::Gap => "the capture missed something, and the trackers had not converged again",
            Status::WarmingUp => "the target's earlier movement is unknown, and the trackers had not converged yet",
            Status::UnknownTarget => {
                "the server had confirmed no spawn or position for the target, or had confirmed its removal"
            }
            Status::UnknownSize => "the target is a mob whose size was never sent",
            Status::Mounted => "the target is placed by what it rides, or has just got off",
            Status::CustomHitbox => "the target has custom hit boxes",
            Status::SplitScreen => "a split-screen guest attacked, and what guests are shown is undocumented",
            Status::SparseProbes => "the server sent too few latency probes to show when the client had each move",
            Status::NoAcks => "transport acknowledgements were asked for, and a proxy log has none",
        }
    }
}

named_enum! {
    /// Why a recorded foul fired.
    Cause {
        TrackerAhead = "tracker-ahead",
        TrackerBehind = "tracker-behind",
        LateAck = "late-ack",
        ThinPadding = "thin-padding",
        RelativeClick = "relative-click",
        Precision = "precision",
        Uncertain = "uncertain",
        Unexplained = "unexplained",
    }
}

impl Cause {
    pub fn meaning(self) -> &'static str {
        match self {
            Cause::TrackerAhead => "the click fits the client's own box, which was newer than the server's two",
            Cause::TrackerBehind => "the click fits the client's own box, which was older than the server's two",
            Cause::LateAck => "it would have passed had the server confirmed what the client already held",
            Cause::ThinPadding => "it would have passed had the server padded the box as much as the client does",
            Cause::RelativeClick => "the client sent the click relative to the target's feet, not in world coordinates",
            Cause::Precision => "32-bit floats are too coarse this far from the origin",
            Cause::Uncertain => {
                "an honest client could have held a box there, but the evidence does not show that it did"
            }
            Cause::Unexplained => "the click is inside no box that a snap or lerp client could have held",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct AttackRecord {
    pub number: u32,
    pub at: Moment,
    pub eye: DVec3,
    pub click: Option<DVec3>,
    pub click_kind: ClickKind,
    pub cps: u32,
    pub status: Status,
    /// Present for the statuses `judged`, `size-assumed` and `no-click`.
    pub measured: Option<Measured>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Measured {
    /// From the confirmation of the target's newest confirmed position to the attack.
    pub since_confirmation: Span,
    /// That position's round trip, as the server would time it.
    pub round_trip: Span,
    pub confirmed_size: Size,
    pub received_size: Size,
    /// The target's travel in the server's last tick, in blocks.
    pub speed: f64,
    pub ray: Option<DVec3>,
    /// Whether what the client held rests on estimated arrival times.
    pub estimated: bool,
    pub models: PerModel<ModelResult>,
    /// Snap, lerp, and then the user's own trackers.
    pub replays: SmallVec<[Replay; 2]>,
}

impl Measured {
    pub fn ack(&self, settings: &Settings) -> Span {
        match settings.ack {
            AckReading::SinceConfirmation => self.since_confirmation,
            AckReading::RoundTrip => self.round_trip,
        }
    }

    /// A deviation as ticks of target movement, unless the target all but stood still.
    pub fn in_ticks(&self, deviation: Deviation) -> Option<f64> {
        (self.speed >= 0.01).then(|| deviation.total / self.speed)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ModelResult {
    /// The target's feet, the older position first.
    pub positions: [DVec3; 2],
    pub recorded: Option<Deviation>,
    /// The session's running foul number, and the cause.
    pub foul: Option<(u32, Cause)>,
}

/// The attack as one tracker would have made it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Replay {
    pub feet: DVec3,
    pub shot: Shot,
    pub miss: Outcome,
    pub fouls: PerModel<Outcome>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shot {
    Hit {
        click: DVec3,
        deviations: PerModel<f64>,
    },
    Miss,
    /// Neither the click nor an input gave a direction.
    NoRay,
}

impl Shot {
    pub fn deviations(&self) -> Option<PerModel<f64>> {
        match self {
            Shot::Hit { deviations, .. } => Some(*deviations),
            _ => None,
        }
    }
}

/// Whether something happens with the best estimate of arrival times, and with the earliest and latest ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub likely: bool,
    pub surely: bool,
    pub possibly: bool,
}

impl Outcome {
    pub fn of([likely, early, late]: [bool; 3]) -> Outcome {
        Outcome { likely, surely: likely && early && late, possibly: likely || early || late }
    }
}
