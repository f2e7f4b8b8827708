//! A running capture. A thread of its own waits on the pipe, so the reader notices silence, new keys and a stop.

use super::Opener;
use crate::capture::{self, CaptureError, Format, Stream};
use crate::engine::Pause;
use crate::model::Span;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};
use std::io::{self, Cursor, ErrorKind, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(100);
/// Ctrl-C reaches the sniffer too, which then writes what it holds and closes the pipe. This waits for that.
const LAST_WORDS: Duration = Duration::from_secs(1);
/// What a pipe holds on Linux.
const PIECE_SIZE: usize = 64 << 10;
const PIECES_AHEAD: usize = 8;

/// What is watched beside the pipe.
pub(crate) struct Watch {
    /// Gives what the key logs have gained since it was last called.
    pub new_keys: Box<dyn FnMut() -> Option<String> + Send>,
    /// Ends the input, once it is set.
    pub stop: Arc<AtomicBool>,
}

struct Pipe {
    pieces: Receiver<io::Result<Vec<u8>>>,
    piece: Cursor<Vec<u8>>,
    watch: Watch,
    /// Only a capture's reader can go on after a [`Pause`].
    can_pause: bool,
    /// Counted in polls, so the time for which the process was suspended or busy is no silence.
    silence: Span,
    deadline: Option<Instant>,
}

/// As `capture::open`.
pub(super) fn open(opener: Opener, watch: Watch) -> Result<(Format, Stream), CaptureError> {
    let ((format_sender, format), (piece_sender, pieces)) = (bounded(1), bounded(PIECES_AHEAD));
    // It is never joined: nothing can wake it from a pipe that stays open.
    thread::Builder::new().name("pipe".into()).spawn(move || {
        match opener().map_err(CaptureError::from).and_then(capture::open) {
            Ok((format, stream)) => {
                format_sender.send(Ok(format)).ok();
                pump(stream, &piece_sender);
            }
            Err(error) => _ = format_sender.send(Err(error)),
        }
    })?;
    let mut pipe =
        Pipe { pieces, piece: Cursor::default(), watch, can_pause: false, silence: Span::ZERO, deadline: None };
    let format = loop {
        match format.recv_timeout(POLL) {
            Ok(format) => break format?,
            Err(RecvTimeoutError::Timeout) if !pipe.is_stopped() => {}
            Err(_) => return Err(CaptureError::Empty),
        }
    };
    // The first piece holds the file's header, which is read before any pause is expected.
    pipe.piece = Cursor::new(pipe.pieces.recv().map_err(|_| CaptureError::Empty)??);
    pipe.can_pause = format == Format::Capture && pipe.piece.get_ref().len() >= capture::HEAD as usize;
    Ok((format, Box::new(pipe)))
}

fn pump(mut stream: Stream, pieces: &Sender<io::Result<Vec<u8>>>) {
    let mut buffer = vec![0; PIECE_SIZE];
    loop {
        let piece = match stream.read(&mut buffer) {
            Ok(0) => return,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            read => read.map(|length| buffer[..length].to_vec()),
        };
        let is_last = piece.is_err();
        if pieces.send(piece).is_err() || is_last {
            return;
        }
    }
}

impl Pipe {
    fn is_stopped(&mut self) -> bool {
        self.watch.stop.load(Ordering::Relaxed)
            && Instant::now() >= *self.deadline.get_or_insert_with(|| Instant::now() + LAST_WORDS)
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.piece.position() == self.piece.get_ref().len() as u64 {
            let next =
                if self.is_stopped() { Err(RecvTimeoutError::Disconnected) } else { self.pieces.recv_timeout(POLL) };
            let lack = match next {
                Ok(piece) => {
                    (self.piece, self.silence) = (Cursor::new(piece?), Span::ZERO);
                    None
                }
                Err(lack) => Some(lack),
            };
            // After the wait, so that a key which was logged before these bytes were written is there before them.
            if self.can_pause
                && let Some(keys) = (self.watch.new_keys)()
            {
                return Err(Pause::Keys(keys.into()).into());
            }
            match lack {
                Some(RecvTimeoutError::Disconnected) => return Ok(0),
                Some(RecvTimeoutError::Timeout) if self.can_pause => {
                    self.silence = self.silence + Span(POLL.as_nanos() as i64);
                    return Err(Pause::Quiet(self.silence).into());
                }
                _ => {}
            }
        }
        self.piece.read(buffer)
    }
}
