//! Bedrock's batch encryption: one AES-256-CTR stream per direction, with a keyed checksum on each batch.
//!
//! Sources: gophertunnel and minecraft-data, which `packets` lists in full.

use crate::keys::SessionKey;
use aes::Aes256;
use ctr::Ctr128BE;
use ctr::cipher::{KeyIvInit, StreamCipher, StreamCipherSeek};
use ring::digest::{Context, SHA256};

pub(crate) const CHECKSUM_SIZE: usize = 8;
const AHEAD: usize = 1024;

/// Where a batch lies in its direction's stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    pub offset: u64,
    pub count: u64,
}

impl Position {
    pub(crate) const START: Position = Position { offset: 0, count: 0 };

    #[must_use]
    pub(crate) fn after(self, batches: u64, bytes: u64) -> Position {
        Position { offset: self.offset.saturating_add(bytes), count: self.count.saturating_add(batches) }
    }
}

pub(crate) struct Keystream(Ctr128BE<Aes256>);

impl Keystream {
    pub(crate) fn new(key: &SessionKey) -> Keystream {
        // As GCM counts: a 12-byte nonce, here the start of the key, and then 2 for the first block of data.
        let mut first_block = [0; 16];
        first_block[..12].copy_from_slice(&key.0[..12]);
        first_block[15] = 2;
        Keystream(Ctr128BE::new(&key.0.into(), &first_block.into()))
    }

    /// XORs the stream from `offset` into `bytes`.
    pub(crate) fn apply_at(&mut self, offset: u64, bytes: &mut [u8]) {
        self.0.seek(offset);
        self.0.apply_keystream(bytes);
    }
}

/// The batch without its checksum, if the checksum is right.
#[inline]
pub(crate) fn verify<'a>(key: &SessionKey, count: u64, plain: &'a [u8]) -> Option<&'a [u8]> {
    let (data, checksum) = plain.split_last_chunk::<CHECKSUM_SIZE>()?;
    // ring has vector code for processors without SHA instructions, where sha2 has none.
    let mut digest = Context::new(&SHA256);
    [&count.to_le_bytes()[..], data, &key.0].into_iter().for_each(|part| digest.update(part));
    digest.finish().as_ref().starts_with(checksum).then_some(data)
}

pub(crate) struct Decryptor {
    key: SessionKey,
    stream: Keystream,
    /// The stream, made ahead: most batches are so short that starting AES costs more than running it.
    ahead: [u8; AHEAD],
    used: usize,
    pub position: Position,
}

impl Decryptor {
    pub(crate) fn new(key: SessionKey, position: Position) -> Decryptor {
        let mut stream = Keystream::new(&key);
        stream.0.seek(position.offset);
        Decryptor { key, stream, ahead: [0; AHEAD], used: AHEAD, position }
    }

    /// Moves past the batch whether or not it verifies: a corrupt batch keeps its length and count.
    #[inline]
    pub(crate) fn open<'a>(&mut self, sealed: &[u8], buffer: &'a mut Vec<u8>) -> Option<&'a [u8]> {
        if buffer.len() < sealed.len() {
            buffer.resize(sealed.len(), 0);
        }
        let plain = &mut buffer[..sealed.len()];
        self.decrypt(sealed, plain);
        let count = self.position.count;
        self.position = self.position.after(1, sealed.len() as u64);
        verify(&self.key, count, plain)
    }

    #[inline]
    fn decrypt(&mut self, mut sealed: &[u8], mut plain: &mut [u8]) {
        while !sealed.is_empty() {
            if self.used == AHEAD {
                self.stream.0.write_keystream(&mut self.ahead);
                self.used = 0;
            }
            let length = sealed.len().min(AHEAD - self.used);
            for (plain, (sealed, stream)) in plain.iter_mut().zip(sealed.iter().zip(&self.ahead[self.used..])) {
                *plain = sealed ^ stream;
            }
            (sealed, plain, self.used) = (&sealed[length..], &mut plain[length..], self.used + length);
        }
    }
}

/// The sender's half, for the tests of what stands on the cipher.
#[cfg(test)]
pub(crate) mod testing {
    use super::*;
    use crate::model::{Moment, Timestamp};
    use crate::transport::{Message, MessageNo};
    use sha2::{Digest, Sha256};

    pub(crate) const KEY: SessionKey = SessionKey([9; 32]);

    /// An uncompressed batch of one one-byte packet.
    pub(crate) fn plain_batch(packet: u8) -> [u8; 3] {
        [0xff, 1, packet]
    }

    /// The start of a stream under `KEY`. Each batch is 11 bytes long, and its packet is its count.
    pub(crate) fn sealed_batches(batches: u8) -> Vec<Vec<u8>> {
        let mut stream = Keystream::new(&KEY);
        let seal = |count: u8| {
            let plain = plain_batch(count);
            let digest = Sha256::digest([&u64::from(count).to_le_bytes()[..], &plain, &KEY.0].concat());
            let mut batch = [&plain[..], &digest[..CHECKSUM_SIZE]].concat();
            stream.0.apply_keystream(&mut batch);
            batch
        };
        (0..batches).map(seal).collect()
    }

    pub(crate) fn message(bytes: &[u8]) -> Message<'_> {
        Message { number: MessageNo(1), channel: 0, at: Moment::default(), seen: Timestamp(0), bytes: bytes.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stream_runs_on_in_mid_block_and_the_count_with_it() {
        let key = SessionKey(std::array::from_fn(|index| index as u8));
        let mut decryptor = Decryptor::new(key, Position::START);
        for sealed in ["b803d26225034abc3fb1cd", "74b0ed19c481c40ed01937"] {
            assert_eq!(decryptor.open(&hex::decode(sealed).unwrap(), &mut Vec::new()), Some(&[0xff, 1, 4][..]));
        }
        assert_eq!(decryptor.open(&[0; 11], &mut Vec::new()), None);
    }

    #[test]
    fn batches_of_any_length_meet_the_same_stream_from_any_offset() {
        let mut decryptor = Decryptor::new(testing::KEY, Position { offset: 5, count: 0 });
        for length in [1, AHEAD - 1, 0, AHEAD, 7, 3 * AHEAD + 2] {
            let (mut expected, mut plain) = (vec![1; length], Vec::new());
            Keystream::new(&testing::KEY).apply_at(decryptor.position.offset, &mut expected);
            decryptor.open(&vec![1; length], &mut plain);
            assert_eq!(plain, expected);
        }
    }
}
