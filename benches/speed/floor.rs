//! The work that no audit can avoid: decrypting, checksumming and inflating every batch, on one core.

use crate::grow::Seed;
use ctr::cipher::{KeyIvInit, StreamCipher};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::time::Instant;

/// Each side sends two batches before the cipher starts.
const CLEAR_BATCHES: usize = 2;

/// The bodies of one direction's ordered RakNet frames, by order index and then by part.
#[derive(Default)]
struct Messages<'a>(BTreeMap<u32, BTreeMap<u32, &'a [u8]>>);

impl<'a> Messages<'a> {
    /// Enough of RakNet for the seeds, which miss nothing and use one channel. The checksums would show otherwise.
    fn add(&mut self, datagram: &'a [u8]) {
        let is_data = datagram[0] & 0xe0 == 0x80;
        let mut rest = if is_data { &datagram[4..] } else { &[] };
        while !rest.is_empty() {
            let mut take = |length: usize| rest.split_off(..length).unwrap();
            let flags = take(1)[0];
            let length = usize::from(u16::from_be_bytes(take(2).try_into().unwrap())).div_ceil(8);
            // By reliability: a reliable index, a sequence index, and an order index with its channel.
            let indices = take([0, 7, 3, 7, 10, 0, 3, 7][usize::from(flags >> 5)]);
            let part = if flags & 0x10 == 0 { 0 } else { u32::from_be_bytes(take(10)[6..].try_into().unwrap()) };
            let body = take(length);
            if matches!(flags >> 5, 3 | 7) {
                let order = u32::from_le_bytes([indices[3], indices[4], indices[5], 0]);
                self.0.entry(order).or_default().insert(part, body);
            }
        }
    }

    fn batches(self) -> Vec<Vec<u8>> {
        let messages = self.0.into_values().map(|parts| parts.into_values().collect::<Vec<_>>().concat());
        messages.filter_map(|message| message.strip_prefix(&[0xfe]).map(Vec::from)).collect()
    }
}

/// The key and the encrypted batches of each direction of each session.
pub struct Floor(Vec<([u8; 32], Vec<Vec<u8>>)>);

impl Floor {
    pub fn new(seed: &Seed) -> Floor {
        let mut by_ports: BTreeMap<&[u8], Messages<'_>> = BTreeMap::new();
        for frame in &seed.frames {
            by_ports.entry(&frame.bytes[34..38]).or_default().add(&frame.bytes[42..]);
        }
        let keys = seed.keys.split_whitespace().filter_map(|word| hex::decode(word).ok()?.try_into().ok());
        let directions = by_ports.into_values().map(Messages::batches);
        // A server's ping to itself is a flow too.
        let directions = directions.filter(|batches| batches.len() > CLEAR_BATCHES).map(|mut batches| {
            batches.drain(..CLEAR_BATCHES);
            (keys.clone().find(|key| open(key, &batches[..1], &mut Vec::new())).unwrap(), batches)
        });
        Floor(directions.collect())
    }

    pub fn seconds(&self, copies: usize) -> f64 {
        let (mut inflated, start) = (vec![0; 1 << 24], Instant::now());
        assert!((0..copies).all(|_| self.0.iter().all(|(key, batches)| open(key, batches, &mut inflated))));
        start.elapsed().as_secs_f64()
    }
}

/// Returns whether every checksum holds. With no room in `inflated`, nothing is inflated.
fn open(key: &[u8; 32], batches: &[Vec<u8>], inflated: &mut [u8]) -> bool {
    let counter = [&key[..12], &[0, 0, 0, 2]].concat();
    let mut cipher = ctr::Ctr128BE::<aes::Aes256>::new_from_slices(key, &counter).unwrap();
    let (mut inflater, mut plain) = (libdeflater::Decompressor::new(), Vec::new());
    (0_u64..).zip(batches).all(|(count, batch)| {
        batch.clone_into(&mut plain);
        cipher.apply_keystream(&mut plain);
        let (data, checksum) = plain.split_at(plain.len() - 8);
        let digest = Sha256::new_with_prefix(count.to_le_bytes()).chain_update(data).chain_update(key).finalize();
        let is_deflated = data[0] == 0 && !inflated.is_empty();
        let is_sound = digest.starts_with(checksum);
        // In place of the checksum goes a final block, which some servers leave out.
        plain.splice(plain.len() - 8.., [1, 0, 0, 0xff, 0xff]);
        is_sound && (!is_deflated || inflater.deflate_decompress(&plain[1..], inflated).is_ok())
    })
}
