//! From a connection's batches to the few game packets that the audit reads.

mod batch;
mod cipher;
mod connection;
mod envelope;
mod fit;
mod login;
pub(crate) mod packets;
mod resync;
mod version;

pub(crate) use connection::{Connection, Listener, Lost};
pub(crate) use envelope::Buffers;
pub(crate) use version::{Protocol, VERSIONS};
