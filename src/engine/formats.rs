//! Feeds the content of a file, in each format, to the demultiplexer.

use super::FileProblem;
use super::command::Shards;
use super::demux::{Demux, OpenInput};
use crate::capture::{CaptureError, Format, PcapReader, ProxyLogReader, Stream};
use crate::model::limits::FIGHT_FILE_SIZE;
use crate::model::{Carrier, Span, decode_text};
use std::io::{self, Read};
use std::sync::Arc;
use std::{error, fmt};

/// Holds most fight files without growing.
const USUAL_FIGHT_FILE_SIZE: usize = 256 << 10;

/// News from a running capture, whose stream gives it as an error in place of bytes. The reading then goes on.
pub(crate) enum Pause {
    /// Nothing has come for this long.
    Quiet(Span),
    /// A key log has gained these lines.
    Keys(Arc<str>),
}

/// By hand, so that it cannot show the keys.
impl fmt::Debug for Pause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the capture paused")
    }
}

impl fmt::Display for Pause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl error::Error for Pause {}

impl From<Pause> for io::Error {
    fn from(pause: Pause) -> io::Error {
        io::Error::new(io::ErrorKind::WouldBlock, pause)
    }
}

impl<S: Shards> Demux<S> {
    /// Reads what `capture::open` returned to its end or its first problem, and reports the input.
    pub(crate) fn read(&mut self, mut input: OpenInput, content: Result<(Format, Stream), CaptureError>) {
        let outcome = match content {
            Ok((Format::Capture, stream)) => self.read_capture(&mut input, stream),
            Ok((Format::ProxyLog, stream)) => self.read_proxy_log(&mut input, stream),
            Ok((Format::FightFile, stream)) => self.read_fight_file(&input, stream),
            Err(error) => Err(error.into()),
        };
        self.end_input(input, outcome.err());
    }

    fn read_capture(&mut self, input: &mut OpenInput, stream: Stream) -> Result<(), FileProblem> {
        let mut reader = PcapReader::new(stream)?;
        while !self.shards.is_disconnected() {
            match reader.next_record() {
                Ok(Some(record)) => self.handle_record(input, record),
                Ok(None) => break,
                Err(CaptureError::Io(error)) => {
                    self.handle_pause(input, &error.downcast().map_err(CaptureError::Io)?);
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    fn read_proxy_log(&mut self, input: &mut OpenInput, stream: Stream) -> Result<(), FileProblem> {
        let mut reader = ProxyLogReader::new(stream)?;
        let session = self.open_session(input, Carrier::ProxyLog);
        let mut read_packets = || {
            while !self.shards.is_disconnected()
                && let Some(packet) = reader.next_packet()?
            {
                self.handle_logged_packet(input, session, packet);
            }
            Ok(())
        };
        // The packets before a problem are still audited.
        let outcome = read_packets();
        self.shards.close(&[session]);
        outcome
    }

    fn read_fight_file(&mut self, input: &OpenInput, stream: Stream) -> Result<(), FileProblem> {
        let mut bytes = Vec::with_capacity(USUAL_FIGHT_FILE_SIZE);
        stream.take(FIGHT_FILE_SIZE.most as u64 + 1).read_to_end(&mut bytes).map_err(CaptureError::from)?;
        FIGHT_FILE_SIZE.check(bytes.len()).map_err(CaptureError::from)?;
        self.handle_fight_file(input, decode_text(&bytes).into_owned())
    }
}
