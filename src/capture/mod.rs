//! From a file's bytes to UDP datagrams, or to the plain packets of a proxy log.

mod container;
mod contents;
mod headers;
mod layers;
mod link;
mod pcap;
mod proxy_log;
mod relay;
mod s2;
mod window;

pub(crate) use container::{Format, HEAD, Stream, open};
pub use contents::Contents;
pub(crate) use link::{Endpoint, LinkDecoder, UdpDatagram, Unpacked};
pub(crate) use pcap::{LinkFrame, PcapReader, PcapRecord};
pub use proxy_log::Direction;
pub(crate) use proxy_log::{ProxyLogReader, ProxyPacket};

use crate::model::limits::Limit;
use std::io;

/// Why a file, or the rest of it, cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum CaptureError {
    #[error("it is empty; check that the capture ran and was stopped cleanly")]
    Empty,
    #[error(
        "it is not a pcap or pcapng capture, a bedrocktool proxy log or a fight file; \
         unpack an archive first, and convert other captures with `editcap -F pcapng` or `pktmon etl2pcap`"
    )]
    Unrecognised,
    #[error(
        "it is a capture that a shell saved as text, which cannot be undone; let the sniffer write the file, as \
         `tcpdump -w fight.pcap` does, with no `>`, PowerShell pipe or `ssh -t`"
    )]
    SavedAsText,
    #[error("it is a sniffer's printed text, without the packets; write a pcap file with `tcpdump -w fight.pcap`")]
    Listing,
    #[error("it is cut off inside a record")]
    CutOff,
    #[error("it has a corrupt record")]
    Corrupt,
    #[error("it is a proxy log of version {0}, and only versions 4 and 5 can be read")]
    ProxyLogVersion(u32),
    #[error("it goes {0}")]
    Limit(#[from] Limit),
    #[error("{0}")]
    Io(io::Error),
}

impl CaptureError {
    /// Whether the file holds no recording at all.
    pub fn is_other_file(&self) -> bool {
        matches!(self, Self::Empty | Self::Unrecognised | Self::SavedAsText | Self::Listing)
    }
}

impl From<io::Error> for CaptureError {
    fn from(error: io::Error) -> CaptureError {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => CaptureError::CutOff,
            _ => CaptureError::Io(error),
        }
    }
}
