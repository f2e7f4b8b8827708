//! Puts a replay and a check together: one record for each attack, and counts over them.

mod examine;
mod fight;
mod flags;
mod record;
mod sample;
mod session;
mod tally;
pub(crate) mod verdict;

pub(crate) use examine::Examined;
pub(crate) use fight::{FightAudit, audit_fight};
pub(crate) use flags::RaisedTrial;
pub use record::AttackRecord;
pub(crate) use record::{AgainstLerp, Foul, Likelihood, Measured, Replay, Shot};
pub(crate) use sample::Sample;
pub(crate) use session::{SessionAudit, Survey};
pub(crate) use tally::{Count, Tally};
pub(crate) use verdict::Findings;
