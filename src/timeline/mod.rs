//! Turns a session's packets into fights: self-contained records of what a target did, when the client confirmed
//! it, and when the client ticked and attacked. Nothing past this stage knows the transport.

mod actors;
mod builder;
mod circumstances;
mod detail;
mod fight;
pub(crate) mod file;
mod fingerprint;
mod gaps;
mod history;
mod packed;
mod player;
mod probes;
mod recorder;
mod session;
mod shape;
mod terrain;
mod tick_jumps;

pub(crate) use crate::bedrock::packets::MoveForm;
pub(crate) use builder::Timeline;
pub(crate) use detail::{Detail, Input, MouseOver, Notice, NoticeKind};
pub(crate) use fight::{
    Arm, Attack, Change, Doubt, Event, Fight, Gap, GapKind, Move, Pose, Range, Shape, Size, Stance, Tick,
};
pub(crate) use fingerprint::Fingerprint;
pub(crate) use history::PROMPT_PROBE;
pub(crate) use session::{Builtin, Calibration, ClientFit, ClientKind, ClientModel, Lag, SessionFacts};
