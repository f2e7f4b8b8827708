//! Looks into an input ahead of its turn. What is wrong with it is left for the reader to report.

use super::Input;
use super::flow::Watch;
use super::router::SILENCE;
use crate::capture::{self, Endpoint, Format, LinkDecoder, PcapReader, Record, Stream, Unpacked};
use crate::model::{Timestamp, decode_text};
use crate::timeline::file::{self, SessionIdentity};
use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};
use std::io::Read;
use std::ops::ControlFlow;

/// Many times a fight file's first line.
const HEADER_ROOM: u64 = 16 << 10;

/// A connection's two ends, the lower first.
pub type Flow = [Endpoint; 2];

pub enum Start {
    Capture(Timestamp),
    FightFile(SessionIdentity),
}

/// A capture's first seconds, in which every connection that it takes over must speak.
#[derive(Default)]
pub struct Lead {
    /// The flows that do not begin with a greeting.
    pub resumed: FxHashSet<Flow>,
    /// The last timestamp, if the capture is no longer than its lead.
    pub end: Option<Timestamp>,
}

fn open(input: &Input) -> Option<(Format, Stream)> {
    capture::open(input.peek.as_ref()?().ok()?).ok()
}

pub fn start(input: &Input) -> Option<Start> {
    match open(input)? {
        (Format::Capture, stream) => {
            let mut reader = PcapReader::new(stream).ok()?;
            loop {
                if let Record::Frame(frame) = reader.next_record().ok()?? {
                    return frame.time.map(Start::Capture);
                }
            }
        }
        (Format::FightFile, stream) => {
            let mut head = Vec::new();
            stream.take(HEADER_ROOM).read_to_end(&mut head).ok()?;
            Some(Start::FightFile(file::read_provenance(&decode_text(&head)).ok()?.session_identity()))
        }
        (Format::ProxyLog, _) => None,
    }
}

/// Breaks off as soon as an open connection is seen to go on, which in a rotated file is at once.
pub fn lead(input: &Input, is_open: impl Fn(&Flow) -> bool) -> ControlFlow<(), Lead> {
    let mut lead = Lead::default();
    let Some(mut reader) = open(input).and_then(|(_, stream)| PcapReader::new(stream).ok()) else {
        return ControlFlow::Continue(lead);
    };
    let (mut link, mut settled, mut first) = (LinkDecoder::default(), FxHashSet::default(), None);
    while let Ok(Some(record)) = reader.next_record() {
        let Record::Frame(frame) = record else { continue };
        let Some(time) = frame.time else { continue };
        if time - *first.get_or_insert(time) > SILENCE {
            lead.end = None;
            break;
        }
        lead.end = lead.end.max(Some(time));
        let Unpacked::Udp(datagram) = link.unpack(&frame, time) else { continue };
        let flow = [datagram.source.min(datagram.destination), datagram.source.max(datagram.destination)];
        if settled.contains(&flow) {
            continue;
        }
        lead.resumed.insert(flow);
        // An acknowledgement, for one, does not show whether its connection is new.
        let Some(watch) = Watch::recognise(datagram.payload) else { continue };
        settled.insert(flow);
        if watch.greeting.is_some() {
            lead.resumed.remove(&flow);
        } else if is_open(&flow) {
            return ControlFlow::Break(());
        }
    }
    ControlFlow::Continue(lead)
}

/// Of the whole content, once decompressed.
pub fn digest(input: &Input) -> Option<[u8; 32]> {
    let ((_, mut stream), mut hash, mut buffer) = (open(input)?, Sha256::new(), vec![0; 1 << 16]);
    loop {
        match stream.read(&mut buffer).ok()? {
            0 => return Some(hash.finalize().into()),
            length => hash.update(&buffer[..length]),
        }
    }
}
