//! Frames from pcap and pcapng.
//!
//! pcap-parser parses each record. Its stream readers are not used: they fail on the short reads of pipes
//! and decompressors, and discard the cause of a read error.

use super::window::Window;
use super::{CaptureError, Stream};
use crate::model::Timestamp;
use pcap_parser::traits::PcapNGPacketBlock;
use pcap_parser::{Block, InterfaceDescriptionBlock, Linktype, OptionCode, PcapHeader, SecretsType};

#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkFrame<'a> {
    /// Absent from simple packet blocks.
    pub time: Option<Timestamp>,
    pub link: Linktype,
    pub bytes: &'a [u8],
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum PcapRecord<'a> {
    Frame(LinkFrame<'a>),
    /// An NSS key log from a secrets block.
    TlsSecrets(&'a [u8]),
    /// Not a packet, but Wireshark gives it a frame number.
    Numbered,
    Other,
}

pub(crate) struct PcapReader {
    window: Window,
    variant: PcapVariant,
}

enum PcapVariant {
    Legacy(PcapHeader),
    Blocks(Section),
}

#[derive(Default)]
struct Section {
    big_endian: bool,
    interfaces: Vec<Interface>,
}

struct Interface {
    link: Linktype,
    snap_length: u32,
    units_per_second: u128,
    offset_seconds: i64,
}

const SECTION_MAGIC: [u8; 4] = [0x0a, 0x0d, 0x0d, 0x0a];
const BIG_ENDIAN_MARK: [u8; 4] = [0x1a, 0x2b, 0x3c, 0x4d];
/// The packet block that enhanced packet blocks replaced.
const OBSOLETE_PACKET: u32 = 2;

impl PcapReader {
    pub(crate) fn new(stream: Stream) -> Result<PcapReader, CaptureError> {
        let mut window = Window::new(stream);
        let variant = if window.peek(4)? == SECTION_MAGIC {
            PcapVariant::Blocks(Section::default())
        } else {
            let header = pcap_parser::parse_pcap_header(window.take(24)?);
            PcapVariant::Legacy(header.map_err(|_| CaptureError::Unrecognised)?.1)
        };
        Ok(PcapReader { window, variant })
    }

    #[inline]
    pub(crate) fn next_record(&mut self) -> Result<Option<PcapRecord<'_>>, CaptureError> {
        if self.window.at_end()? {
            return Ok(None);
        }
        match &mut self.variant {
            PcapVariant::Legacy(header) => {
                legacy_frame(&mut self.window, header).map(|frame| Some(PcapRecord::Frame(frame)))
            }
            PcapVariant::Blocks(section) => section.next_block(&mut self.window).map(Some),
        }
    }
}

#[inline]
fn word(bytes: &[u8], at: usize, big_endian: bool) -> Result<u32, CaptureError> {
    let word = *bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or(CaptureError::Corrupt)?;
    Ok(if big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) })
}

#[inline]
fn legacy_frame<'a>(window: &'a mut Window, header: &PcapHeader) -> Result<LinkFrame<'a>, CaptureError> {
    let head = if header.is_modified_format() { 24 } else { 16 };
    let length = word(window.peek(head)?, 8, header.is_bigendian())? as usize;
    let record = window.take(length.saturating_add(head))?;
    let (_, block) = if header.is_bigendian() {
        pcap_parser::parse_pcap_frame_be(record)
    } else if header.is_modified_format() {
        pcap_parser::parse_pcap_frame_modified(record)
    } else {
        pcap_parser::parse_pcap_frame(record)
    }
    .map_err(|_| CaptureError::Corrupt)?;
    let fraction = i64::from(block.ts_usec) * if header.is_nanosecond_precision() { 1 } else { 1000 };
    Ok(LinkFrame {
        time: Some(Timestamp(i64::from(block.ts_sec) * 1_000_000_000 + fraction)),
        // The upper half tells the length of a frame check sequence.
        link: Linktype(header.network.0 & 0xffff),
        bytes: block.data,
    })
}

impl Section {
    fn next_block<'a>(&mut self, window: &'a mut Window) -> Result<PcapRecord<'a>, CaptureError> {
        let head = window.peek(12)?;
        if head.starts_with(&SECTION_MAGIC) {
            *self = Section { big_endian: head.ends_with(&BIG_ENDIAN_MARK), interfaces: Vec::new() };
        }
        let length = word(head, 4, self.big_endian)? as usize;
        let bytes = window.take(length)?;
        if length < 12 || word(bytes, length - 4, self.big_endian)? as usize != length {
            return Err(CaptureError::Corrupt);
        }
        let parse = if self.big_endian { pcap_parser::parse_block_be } else { pcap_parser::parse_block_le };
        Ok(match parse(bytes).map_err(|_| CaptureError::Corrupt)?.1 {
            Block::InterfaceDescription(block) => {
                self.interfaces.push(Interface::new(&block, self.big_endian));
                PcapRecord::Other
            }
            Block::EnhancedPacket(block) => {
                let bytes = &block.data[..block.packet_data().len()];
                self.interface(block.if_id)?.frame(Some((block.ts_high, block.ts_low)), bytes)
            }
            Block::SimplePacket(block) => {
                let interface = self.interface(0)?;
                let snapped = if interface.snap_length == 0 { u32::MAX } else { interface.snap_length };
                interface.frame(None, &block.data[..block.packet_data().len().min(snapped as usize)])
            }
            Block::DecryptionSecrets(block) if block.secrets_type == SecretsType::TlsKeyLog => {
                PcapRecord::TlsSecrets(block.data.get(..block.secrets_len as usize).unwrap_or(block.data))
            }
            Block::Unknown(block) if word(bytes, 0, self.big_endian)? == OBSOLETE_PACKET => {
                self.obsolete_packet(block.data)?
            }
            Block::Custom(_) | Block::SystemdJournalExport(_) => PcapRecord::Numbered,
            _ => PcapRecord::Other,
        })
    }

    fn obsolete_packet<'a>(&self, body: &'a [u8]) -> Result<PcapRecord<'a>, CaptureError> {
        let field = |index: usize| word(body, index * 4, self.big_endian);
        let id = if self.big_endian { field(0)? >> 16 } else { field(0)? & 0xffff };
        let length = field(3)? as usize;
        let bytes = body.get(20..).and_then(|data| data.get(..length)).ok_or(CaptureError::Corrupt)?;
        Ok(self.interface(id)?.frame(Some((field(1)?, field(2)?)), bytes))
    }

    fn interface(&self, id: u32) -> Result<&Interface, CaptureError> {
        self.interfaces.get(id as usize).ok_or(CaptureError::Corrupt)
    }
}

impl Interface {
    /// Reads the clock options itself: the crate rejects binary resolutions and misreads big-endian offsets.
    fn new(block: &InterfaceDescriptionBlock<'_>, big_endian: bool) -> Interface {
        let base: u128 = if block.if_tsresol & 0x80 == 0 { 10 } else { 2 };
        let offset = block.options.iter().find(|option| option.code == OptionCode::IfTsoffset);
        let offset = offset.and_then(|option| option.value().first_chunk().copied()).unwrap_or_default();
        Interface {
            link: block.linktype,
            snap_length: block.snaplen,
            units_per_second: base.saturating_pow(u32::from(block.if_tsresol & 0x7f)),
            offset_seconds: if big_endian { i64::from_be_bytes(offset) } else { i64::from_le_bytes(offset) },
        }
    }

    fn frame<'a>(&self, stamp: Option<(u32, u32)>, bytes: &'a [u8]) -> PcapRecord<'a> {
        let time = stamp.map(|(high, low)| {
            let units = u128::from(high) << 32 | u128::from(low);
            let nanos = (units * 1_000_000_000 / self.units_per_second).cast_signed();
            let nanos = nanos + i128::from(self.offset_seconds) * 1_000_000_000;
            Timestamp(nanos.clamp(0, i64::MAX.into()) as i64)
        });
        PcapRecord::Frame(LinkFrame { time, link: self.link, bytes })
    }
}
