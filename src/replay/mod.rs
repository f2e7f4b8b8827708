//! Works out what each side held at each attack. It judges nothing.
//!
//! The server's side is exact, or says that it cannot be. The client's side is inferred from timing and clicks.

pub(crate) mod camera;
mod click;
pub(crate) mod client;
mod convergence;
mod hitbox;
mod lerp;
mod reach;
pub(crate) mod server;
mod sides;
mod status;
mod steps;
mod tracker;
mod view;

pub(crate) use click::{Click, ClickKind};
pub(crate) use hitbox::Hitbox;
pub(crate) use lerp::{Lerp, LerpRule, LerpRules, RuleWatch};
pub(crate) use reach::{Extent, Reach, SURVIVAL_REACH};
pub(crate) use sides::Sides;
pub(crate) use status::Status;
pub(crate) use steps::{Step, steps};
pub(crate) use tracker::{Cue, LerpTracker, Tracker, TrackerError, builtin_trackers};
pub(crate) use view::{Positions, View};
