//! From a connection's batches to the few game packets that the audit reads.

mod batch;
mod cipher;
mod connection;
mod envelope;
mod fit;
mod login;
pub mod packets;
mod resync;
mod version;

pub use connection::{Connection, Listener, Lost};
pub use envelope::Buffers;
pub use version::{Protocol, VERSIONS};
