//! Decompresses a batch and splits it into packets.
//!
//! Sources: gophertunnel and minecraft-data, which `packets` lists in full.

use crate::model::limits::{BATCH_SIZE, Limit};
use crate::model::{Malformed, Reader};
use libdeflater::{DecompressionError, Decompressor};

pub(crate) const DEFLATE: u8 = 0x00;
const SNAPPY: u8 = 0x01;
const UNCOMPRESSED: u8 = 0xff;
pub(crate) const METHODS: [u8; 3] = [DEFLATE, SNAPPY, UNCOMPRESSED];

/// Whether batches start with a method byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Framing {
    #[default]
    Bare,
    Method,
    /// The negotiation was missed, or chose no compression, for which peers differ on sending the byte.
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BatchError {
    Corrupt,
    UnknownMethod(u8),
    Limit(Limit),
}

/// A run of packets whose lengths have been checked.
#[derive(Clone, Debug)]
pub(crate) struct Packets<'a>(Reader<'a>);

impl<'a> Iterator for Packets<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        self.0.prefixed().ok()
    }
}

/// Buffers and inflate state, shared by all the sessions of a thread.
pub(crate) struct Unpacker {
    inflater: Decompressor,
    input: Vec<u8>,
    buffer: Vec<u8>,
}

impl Default for Unpacker {
    fn default() -> Unpacker {
        Unpacker { inflater: Decompressor::new(), input: Vec::new(), buffer: vec![0; 1 << 16] }
    }
}

impl Unpacker {
    /// Returns the packets, and the framing that they proved to have.
    #[inline]
    pub(crate) fn unpack<'a>(
        &'a mut self,
        batch: &'a [u8],
        framing: Framing,
    ) -> Result<(Packets<'a>, Framing), BatchError> {
        let bare = || Ok((split(batch)?, Framing::Bare));
        match framing {
            Framing::Bare => bare(),
            Framing::Method => Ok((self.by_method(batch)?, Framing::Method)),
            Framing::Either => match self.by_method(batch) {
                Ok(packets) => Ok((packets, Framing::Method)),
                Err(error) => bare().or(Err(error)),
            },
        }
    }

    #[inline]
    fn by_method<'a>(&'a mut self, batch: &'a [u8]) -> Result<Packets<'a>, BatchError> {
        match batch.split_first().ok_or(BatchError::Corrupt)? {
            (&UNCOMPRESSED, data) => split(data),
            (&DEFLATE, data) => split(self.inflate(data)?),
            (&SNAPPY, data) => split(self.unsnap(data)?),
            (&method, _) => Err(BatchError::UnknownMethod(method)),
        }
    }

    fn inflate(&mut self, data: &[u8]) -> Result<&[u8], BatchError> {
        // Some servers flush without a final block, which libdeflate insists on. After a final one this is not read.
        const EMPTY_FINAL_BLOCK: [u8; 5] = [0x01, 0x00, 0x00, 0xff, 0xff];
        // Given 8 KiB of room, libdeflate builds larger tables than so short a batch repays.
        const SHORT_BATCH: usize = 1 << 10;
        const LITTLE_ROOM: usize = (8 << 10) - 1;
        data.clone_into(&mut self.input);
        self.input.extend(EMPTY_FINAL_BLOCK);
        let mut room = if data.len() < SHORT_BATCH { LITTLE_ROOM } else { self.buffer.len() };
        loop {
            match self.inflater.deflate_decompress(&self.input, &mut self.buffer[..room]) {
                Ok(written) => return Ok(&self.buffer[..written]),
                Err(DecompressionError::BadData) => return Err(BatchError::Corrupt),
                Err(DecompressionError::InsufficientSpace) if room < self.buffer.len() => {}
                Err(DecompressionError::InsufficientSpace) => {
                    BATCH_SIZE.check(room + 1).map_err(BatchError::Limit)?;
                    self.buffer = vec![0; (room * 4).min(BATCH_SIZE.most)];
                }
            }
            room = self.buffer.len();
        }
    }

    fn unsnap(&mut self, data: &[u8]) -> Result<&[u8], BatchError> {
        /// Snappy's densest code is 3 bytes for 64, so a larger claim is corruption and deserves no memory.
        const BEST_RATIO: usize = 22;
        let size = snap::raw::decompress_len(data).ok().filter(|size| size / BEST_RATIO <= data.len());
        let size = size.ok_or(BatchError::Corrupt)?;
        BATCH_SIZE.check(size).map_err(BatchError::Limit)?;
        self.buffer.resize(size.max(self.buffer.len()), 0);
        let written = snap::raw::Decoder::new().decompress(data, &mut self.buffer).map_err(|_| BatchError::Corrupt)?;
        Ok(&self.buffer[..written])
    }
}

#[inline]
fn split(data: &[u8]) -> Result<Packets<'_>, BatchError> {
    let mut reader = Reader::new(data);
    while !reader.is_empty() {
        if let Ok([]) | Err(Malformed) = reader.prefixed() {
            return Err(BatchError::Corrupt);
        }
    }
    Ok(Packets(Reader::new(data)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use flate2::{Compression, write::DeflateEncoder};
    use std::io::Write;

    fn packets(batch: &[u8], framing: Framing) -> Result<Vec<Vec<u8>>, BatchError> {
        Ok(Unpacker::default().unpack(batch, framing)?.0.map(<[u8]>::to_vec).collect())
    }

    #[test]
    fn a_flushed_stream_without_a_final_block_is_read_at_any_size() {
        for count in [1, 1 << 15, 100_000] {
            let mut encoder = DeflateEncoder::new(vec![DEFLATE], Compression::fast());
            encoder.write_all(&[1, 4].repeat(count)).and_then(|()| encoder.flush()).unwrap();
            assert_eq!(packets(encoder.get_ref(), Framing::Method).unwrap(), vec![[4]; count]);
        }
    }

    #[test]
    fn either_framing_reads_batches_with_and_without_the_method_byte() {
        assert_eq!(packets(&[0xff, 1, 4], Framing::Either).unwrap(), [[4]]);
        assert_eq!(packets(&[1, 4], Framing::Either).unwrap(), [[4]]);
    }

    #[test]
    fn bad_batches_say_why() {
        assert_eq!(packets(&[2, 1, 4], Framing::Method), Err(BatchError::UnknownMethod(2)));
        assert_eq!(packets(&[0xff, 2, 4], Framing::Method), Err(BatchError::Corrupt));
    }

    #[test]
    fn a_stored_block_that_is_cut_short_is_not_filled_up() {
        let whole = [&[DEFLATE, 0x01, 21, 0, !21, 0xff, 20][..], &[4; 20]].concat();
        assert_eq!(packets(&whole, Framing::Method).unwrap(), [[4; 20]]);
        assert_eq!(packets(&whole[..whole.len() - 6], Framing::Method), Err(BatchError::Corrupt));
    }
}
