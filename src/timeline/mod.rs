//! Turns a session's packets into fights: self-contained records of what a target did, when the client confirmed
//! it, and when the client ticked and attacked. Nothing past this stage knows the transport.

mod actors;
mod builder;
mod fight;
pub mod file;
mod gaps;
mod history;
mod probes;
mod terrain;

pub use builder::Timeline;
pub use fight::{
    Attack, Calibration, Change, ClientFit, Event, Fight, Gap, GapKind, Move, SessionFacts, Shape, Size, Tick,
};
pub use history::PROMPT_PROBE;
