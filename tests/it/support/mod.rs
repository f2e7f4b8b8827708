//! Builds recordings of scripted fights, for the tests and the benchmark. It shares no code with the program.

pub mod nethernet;
pub mod packets;
pub mod pcap;
pub mod proxy_log;
pub mod raknet;
mod raknet_wire;
pub mod script;

use std::path::{Path, PathBuf};

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// One UDP datagram between a client port and the server.
#[derive(Clone, Debug)]
pub struct Datagram {
    pub micros: u64,
    pub from_client: bool,
    pub port: u16,
    pub payload: Vec<u8>,
}

/// From a datagram passing the capture point to its acknowledgement passing back.
pub const ACK_DELAY: u64 = 5000;
/// From a lost datagram to its resend.
pub const RESEND_DELAY: u64 = 120_000;
