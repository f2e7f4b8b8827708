//! A buffer that holds at least one whole record of a stream.

use super::{CaptureError, Stream};
use crate::model::limits::RECORD_SIZE;
use std::io::ErrorKind;

/// Small enough to stay in the processor's cache between the read and the parse.
const USUAL_SIZE: usize = 128 << 10;

pub(crate) struct Window {
    stream: Stream,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
}

impl Window {
    pub(crate) fn new(stream: Stream) -> Window {
        Window { stream, buffer: vec![0; USUAL_SIZE], start: 0, end: 0 }
    }

    /// Whether the stream ended cleanly here.
    #[inline]
    pub(crate) fn at_end(&mut self) -> Result<bool, CaptureError> {
        Ok(self.start == self.end && self.refill(1)? == 0)
    }

    /// The next `length` bytes, left unread.
    #[inline]
    pub(crate) fn peek(&mut self, length: usize) -> Result<&[u8], CaptureError> {
        while self.end - self.start < length {
            if self.refill(length)? == 0 {
                return Err(CaptureError::CutOff);
            }
        }
        Ok(&self.buffer[self.start..self.start + length])
    }

    #[inline]
    pub(crate) fn take(&mut self, length: usize) -> Result<&[u8], CaptureError> {
        self.peek(length)?;
        self.start += length;
        Ok(&self.buffer[self.start - length..self.start])
    }

    fn refill(&mut self, wanted: usize) -> Result<usize, CaptureError> {
        RECORD_SIZE.check(wanted)?;
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            self.end -= self.start;
            self.start = 0;
        }
        if self.buffer.len() < wanted {
            self.buffer.resize(wanted, 0);
        }
        loop {
            match self.stream.read(&mut self.buffer[self.end..]) {
                Ok(read) => {
                    self.end += read;
                    return Ok(read);
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
    }
}
