//! Audits Minecraft Bedrock melee hits in packet captures.
//!
//! Data flows one way through the modules, each of which uses only those before it: [`model`], [`keys`],
//! [`capture`], [`transport`], [`bedrock`], [`timeline`], [`tracker`], [`audit`], [`pipeline`], [`foul_table`],
//! [`gate`], and with the `cli` feature `output` and `cli`. The library's interface is not stable; the command's is.

pub mod audit;
pub mod bedrock;
pub mod capture;
#[cfg(feature = "cli")]
pub mod cli;
pub mod foul_table;
pub mod gate;
pub mod keys;
pub mod model;
#[cfg(feature = "cli")]
pub mod output;
pub mod pipeline;
pub mod timeline;
pub mod tracker;
pub mod transport;
