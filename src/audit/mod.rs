//! Puts a replay and a check together: one record for each attack, and counts over them.

mod fight;
mod record;
mod session;
mod tally;

pub use fight::{FightAudit, audit_fight};
pub use record::{AttackRecord, Foul, Likelihood, Measured, Replay, Shot};
pub use session::{SessionAudit, Survey};
pub use tally::{Count, Tally};
