//! Audits Minecraft Bedrock melee hits in packet captures.
//!
//! An [`Engine`] takes datagrams or whole files, and gives an [`Event`] for each input, session and fight.
//!
//! ```
//! use hitaudit::{Engine, Event, Settings};
//!
//! let mut engine = Engine::new(Settings::default());
//! engine.add_keys(&std::fs::read_to_string("fixtures/duel-lerp.keys")?)?;
//! engine.handle_file("duel", std::fs::read("fixtures/duel-lerp.pcap")?);
//! let mut judged = Vec::new();
//! while let Some(event) = engine.poll_event() {
//!     if let Event::Fight(fight) = event {
//!         judged.push(fight.attacks.iter().filter(|attack| !attack.status.is_unverifiable()).count());
//!     }
//! }
//! assert_eq!(judged[0], 96);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The library's interface is not stable; the command's is. `docs/architecture.md` maps the code.

#![warn(missing_docs, unreachable_pub)]
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, reason = "the command line uses the rest"))]

mod audit;
mod bedrock;
mod capture;
mod check;
#[cfg(feature = "cli")]
mod cli;
mod engine;
#[cfg(feature = "cli")]
mod flag_log;
mod foul_table;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod gate;
mod keys;
mod model;
#[cfg(feature = "cli")]
mod render;
mod replay;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod runner;
mod settings;
mod timeline;
#[cfg(feature = "cli")]
mod tracker_test;
mod transport;

pub use audit::AttackRecord;
pub use capture::{Contents, Direction};
pub use engine::{Engine, Event, FightReport, FileReport, Flag, FlagReport, SessionReport};
pub use keys::KeyError;
pub use model::Timestamp;
pub use settings::Settings;

/// The whole program, for `main.rs`.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub fn run_command_line() -> std::process::ExitCode {
    cli::main()
}
