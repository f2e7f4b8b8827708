//! Measures each attack against what the server had confirmed and what the client held.

mod calibrate;
mod cause;
mod click;
mod confirmed;
mod convergence;
mod fight;
mod hitbox;
mod received;
mod record;
mod schedule;
mod session;
mod settings;
mod tally;

pub use click::ClickKind;
pub use fight::audit_fight;
pub use hitbox::{Deviation, Hitbox};
pub use received::Arrival;
pub use record::{AttackRecord, Cause, Measured, ModelResult, Outcome, Replay, Shot, Status};
pub use session::{AckSource, SessionAudit, Survey};
pub use settings::{
    AckChoice, AckReading, BoxRule, CpsRule, DistanceRule, HorizontalRule, Model, PerModel, ProfileError, Settings,
};
pub use tally::{Count, ModelTally, Tally, TrackerTally};
