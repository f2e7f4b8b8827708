//! Looks into an input ahead of its turn. What is wrong with it is left for the reader to report.

use super::Input;
use crate::capture::{self, Format, LinkDecoder, PcapReader, PcapRecord, Stream, Unpacked};
use crate::engine::{FlowKey, IDLE_TIMEOUT, Lifecycle};
use crate::model::{Timestamp, decode_text};
use crate::timeline::file::{self, SessionIdentity};
use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};
use std::io::Read;
use std::ops::ControlFlow;

/// Many times a fight file's first line.
const HEADER_ROOM: u64 = 16 << 10;

/// What places an input among the others.
pub(crate) enum SortKey {
    Capture(Timestamp),
    FightFile(SessionIdentity),
}

/// A capture's first seconds, in which every connection that it takes over must speak.
#[derive(Default)]
pub(crate) struct FirstSeconds {
    /// The flows that do not begin with a handshake.
    pub resumed: FxHashSet<FlowKey>,
    /// The last timestamp, if the capture is no longer than this.
    pub end: Option<Timestamp>,
}

fn open(input: &Input) -> Option<(Format, Stream)> {
    capture::open(input.preview.as_ref()?().ok()?).ok()
}

pub(crate) fn sort_key(input: &Input) -> Option<SortKey> {
    match open(input)? {
        (Format::Capture, stream) => {
            let mut reader = PcapReader::new(stream).ok()?;
            let mut times = Vec::new();
            while times.len() < 3
                && let Ok(Some(record)) = reader.next_record()
            {
                if let PcapRecord::Frame(frame) = record {
                    times.push(frame.time?);
                }
            }
            let is_far = |a: Timestamp, b: Timestamp| (a - b).abs() > IDLE_TIMEOUT;
            match times[..] {
                // A stray first frame says nothing of where the file belongs.
                [first, second, third] if is_far(first, second) && !is_far(second, third) => Some(second),
                _ => times.first().copied(),
            }
            .map(SortKey::Capture)
        }
        (Format::FightFile, stream) => {
            let mut head = Vec::new();
            stream.take(HEADER_ROOM).read_to_end(&mut head).ok()?;
            Some(SortKey::FightFile(file::read_provenance(&decode_text(&head)).ok()?.session_identity()))
        }
        // Nothing continues any other input, so its place does not matter.
        _ => None,
    }
}

/// Breaks off as soon as an open connection is seen to go on, which in a rotated file is at once.
pub(crate) fn first_seconds(input: &Input, is_open: impl Fn(&FlowKey) -> bool) -> ControlFlow<(), FirstSeconds> {
    let mut first_seconds = FirstSeconds::default();
    let Some(mut reader) = open(input).and_then(|(_, stream)| PcapReader::new(stream).ok()) else {
        return ControlFlow::Continue(first_seconds);
    };
    let Some(SortKey::Capture(start)) = sort_key(input) else { return ControlFlow::Continue(first_seconds) };
    let (mut link, mut settled, mut was_outside) = (LinkDecoder::default(), FxHashSet::default(), false);
    while let Ok(Some(record)) = reader.next_record() {
        let PcapRecord::Frame(frame) = record else { continue };
        let Some(time) = frame.time else { continue };
        // One frame outside may be a stray.
        let is_outside = (time - start).abs() > IDLE_TIMEOUT;
        if std::mem::replace(&mut was_outside, is_outside) && is_outside {
            first_seconds.end = None;
            break;
        } else if is_outside {
            continue;
        }
        first_seconds.end = first_seconds.end.max(Some(time));
        let Unpacked::Udp(datagram) = link.unpack(&frame, time) else { continue };
        let flow = FlowKey::of(&datagram);
        if settled.contains(&flow) {
            continue;
        }
        first_seconds.resumed.insert(flow);
        // An acknowledgement, for one, does not show whether its connection is new.
        let Some(lifecycle) = Lifecycle::recognise(datagram.payload) else { continue };
        settled.insert(flow);
        if lifecycle.handshake.is_some() {
            first_seconds.resumed.remove(&flow);
        } else if is_open(&flow) {
            return ControlFlow::Break(());
        }
    }
    ControlFlow::Continue(first_seconds)
}

/// Of the whole content, once decompressed.
pub(crate) fn digest(input: &Input) -> Option<[u8; 32]> {
    let ((_, mut stream), mut hash, mut buffer) = (open(input)?, Sha256::new(), vec![0; 1 << 16]);
    loop {
        match stream.read(&mut buffer).ok()? {
            0 => return Some(hash.finalize().into()),
            length => hash.update(&buffer[..length]),
        }
    }
}
