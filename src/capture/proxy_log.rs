//! Plain game packets from a bedrocktool proxy log (`.pcap2`, versions 4 and 5).

use super::window::Window;
use super::{CaptureError, Stream, s2};
use crate::model::{Malformed, Reader, Span, Timestamp};
use flate2::read::DeflateDecoder;
use std::io::{self, Read};

/// Which way a packet travelled through a proxy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From the game client.
    ToServer,
    /// From the server.
    ToClient,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ProxyPacket<'a> {
    pub time: Timestamp,
    pub direction: Direction,
    /// The packet's header and body, or nothing if its record does not decompress.
    pub bytes: &'a [u8],
}

pub(crate) struct ProxyLogReader {
    window: Window,
    /// Where version 5 decompresses each record.
    unpacked: Option<Vec<u8>>,
}

const RECORD_START: [u8; 4] = [0xaa; 4];
const RECORD_END: [u8; 4] = [0xbb; 4];
const RECORD_HEAD: usize = 17;

impl From<Malformed> for CaptureError {
    fn from(_: Malformed) -> CaptureError {
        CaptureError::Corrupt
    }
}

impl ProxyLogReader {
    pub(crate) fn new(mut stream: Stream) -> Result<ProxyLogReader, CaptureError> {
        let mut header = [0; 16];
        stream.read_exact(&mut header)?;
        let mut header = Reader::new(&header[4..]);
        let version = header.u32_le()?;
        if !matches!(version, 4 | 5) {
            return Err(CaptureError::ProxyLogVersion(version));
        }
        let resource_packs = header.u64_le()?;
        if io::copy(&mut stream.by_ref().take(resource_packs), &mut io::sink())? < resource_packs {
            return Err(CaptureError::CutOff);
        }
        Ok(if version == 4 {
            ProxyLogReader { window: Window::new(Box::new(DeflateDecoder::new(stream))), unpacked: None }
        } else {
            ProxyLogReader { window: Window::new(stream), unpacked: Some(Vec::new()) }
        })
    }

    pub(crate) fn next_packet(&mut self) -> Result<Option<ProxyPacket<'_>>, CaptureError> {
        if self.window.at_end()? {
            return Ok(None);
        }
        let mut head = Reader::new(self.window.take(RECORD_HEAD)?);
        if head.array()? != RECORD_START {
            return Err(CaptureError::Corrupt);
        }
        let length = head.u32_le()? as usize;
        let direction = if head.u8()? == 1 { Direction::ToServer } else { Direction::ToClient };
        let time = Timestamp(0) + Span::millis(head.u64_le()?.cast_signed());
        let record = self.window.take(length.saturating_add(RECORD_END.len()))?;
        let payload = record.strip_suffix(&RECORD_END).ok_or(CaptureError::Corrupt)?;
        let bytes = match &mut self.unpacked {
            Some(unpacked) => s2::decompress(payload, unpacked).map_or(&[][..], |()| unpacked),
            None => payload,
        };
        Ok(Some(ProxyPacket { time, direction, bytes }))
    }
}
