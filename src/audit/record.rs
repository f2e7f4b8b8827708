//! The result for one attack.

use crate::check::{Cause, Deviation, PerRule, Rule, Ruling, Subject};
use crate::model::{Moment, Span};
use crate::replay::client::{Proof, Standing, Timings};
use crate::replay::{ClickKind, Reach, Status};
use crate::settings::{AckReading, Settings};
use crate::timeline::Size;
use glam::DVec3;
use smallvec::SmallVec;

/// What the audit made of one attack.
#[derive(Clone, Debug, PartialEq)]
pub struct AttackRecord {
    /// From 1 within the session.
    pub number: u32,
    /// When it took effect.
    pub at: Moment,
    /// The attacker's position, as the attack gives it.
    pub eye: DVec3,
    /// Where the client says that it hit.
    pub click: Option<DVec3>,
    /// What kind of click position the client sent.
    pub click_kind: ClickKind,
    /// Clicks in the second up to it.
    pub cps: u32,
    /// Whether it was judged, and if not, why.
    pub status: Status,
    /// How far it reached, if the click is a point in the world.
    pub reach: Option<Reach>,
    /// Present for the statuses `judged`, `size-assumed` and `no-click`.
    pub measured: Option<Measured>,
    /// The values of the check's own columns.
    pub readings: Box<[Option<f64>]>,
}

impl AttackRecord {
    /// What proves that no honest client made it. A proof about the box comes first.
    pub fn proof(&self) -> Option<Proof> {
        let of_reach = self.reach.and_then(Reach::proven).map(|_| Proof::LongReach);
        self.measured.as_ref()?.standing.proof().or(of_reach)
    }

    /// Whether it counts against the player.
    pub fn is_proven(&self) -> bool {
        self.status == Status::Judged && self.proof().is_some()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Measured {
    /// From the confirmation of the target's newest confirmed position to the attack.
    pub since_confirmation: Span,
    /// That position's round trip, as the server would time it.
    pub round_trip: Span,
    pub received_size: Size,
    /// The target's travel in the server's last tick, in blocks.
    pub speed: f64,
    /// Where the ray started, and its direction.
    pub camera: DVec3,
    pub ray: Option<DVec3>,
    pub standing: Standing,
    /// Whether what the client held rests on estimated arrival times.
    pub estimated: bool,
    pub rulings: PerRule<Ruling>,
    pub fouls: PerRule<Option<Foul>>,
    /// Snap, lerp, and then the user's own trackers.
    pub replays: SmallVec<Replay, 2>,
}

impl Measured {
    /// Whether the check had a recorded click to measure.
    pub fn has_click(&self) -> bool {
        self.rulings.values().any(|ruling| ruling.recorded.is_some())
    }

    /// A tracker's shot as far as a rule has anything to say of it.
    pub fn shot_under(&self, rule: Rule, tracker: usize) -> Shot {
        let applies = rule.subject == Subject::Click || (rule.is_replayed() && self.rulings[rule].recorded.is_some());
        if applies { self.replays[tracker].shot } else { Shot::NoRay }
    }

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Foul {
    /// From 1 within the session and the rule.
    pub number: u32,
    pub cause: Cause,
    /// Whether the check raised a flag at it.
    pub is_flagged: bool,
}

/// The attack as one tracker would have made it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Replay {
    pub feet: DVec3,
    pub shot: Shot,
    pub miss: Likelihood,
    pub fouls: PerRule<Likelihood>,
    /// For the user's own trackers, where the client held the target.
    pub against_lerp: Option<AgainstLerp>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AgainstLerp {
    /// Its fouls then have the causes that a lerp client's would.
    Agrees(PerRule<Option<Cause>>),
    /// By this many blocks.
    Departs(f64),
}

impl Replay {
    pub fn departure(&self) -> Option<f64> {
        match self.against_lerp? {
            AgainstLerp::Departs(blocks) => Some(blocks),
            AgainstLerp::Agrees(_) => None,
        }
    }

    pub fn cause(&self, rule: Rule) -> Option<Cause> {
        match self.against_lerp? {
            AgainstLerp::Agrees(causes) => causes[rule],
            AgainstLerp::Departs(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shot {
    Hit {
        click: DVec3,
        deviations: PerRule<f64>,
    },
    Miss,
    /// Neither the click nor an input gave a direction.
    NoRay,
}

impl Shot {
    pub fn deviations(&self) -> Option<PerRule<f64>> {
        match self {
            Shot::Hit { deviations, .. } => Some(*deviations),
            _ => None,
        }
    }
}

/// Whether something happens with the best estimate of arrival times, and with the earliest and latest ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Likelihood {
    pub likely: bool,
    pub surely: bool,
    pub possibly: bool,
}

impl Likelihood {
    pub fn of(Timings { likely, earliest, latest }: Timings<bool>) -> Likelihood {
        Likelihood { likely, surely: likely && earliest && latest, possibly: likely || earliest || latest }
    }
}
