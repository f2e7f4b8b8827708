//! Audits Minecraft Bedrock melee hits in packet captures.
//!
//! Data flows one way through the modules, each of which uses only those before it: [`model`], [`keys`],
//! [`capture`], [`transport`], [`bedrock`], [`timeline`], [`tracker`], [`audit`], [`runner`], [`foul_table`],
//! [`gate`], and with the `cli` feature `output` and `cli`. The library's interface is not stable; the command's is.

pub mod audit;
pub mod bedrock;
pub mod capture;
pub mod check;
#[cfg(feature = "cli")]
pub mod cli;
pub mod foul_table;
pub mod gate;
pub mod keys;
pub mod model;
#[cfg(feature = "cli")]
pub mod render;
pub mod replay;
pub mod runner;
pub mod settings;
pub mod timeline;
pub mod transport;
