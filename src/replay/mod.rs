//! Works out what each side held at each attack. It judges nothing.
//!
//! The server's side is exact, or says that it cannot be. The client's side is inferred from timing and clicks.

mod click;
pub mod client;
mod convergence;
mod hitbox;
mod lerp;
pub mod server;
mod status;
mod steps;
mod tracker;
mod view;

pub use click::{Click, ClickKind};
pub use hitbox::Hitbox;
pub use lerp::Lerp;
pub use status::Status;
pub use steps::{Step, steps};
pub use tracker::{Cue, Tracker, TrackerError, builtin_trackers};
pub use view::{Positions, View};
