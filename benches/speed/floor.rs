//! The work that no audit can avoid: decrypting, checksumming and inflating every batch, on one core.

use crate::grow::Seed;
use ctr::cipher::{KeyIvInit, StreamCipher};
use hitaudit::model::{FrameId, Moment, PerSide, Side, Timestamp};
use hitaudit::transport::raknet::RakNet;
use hitaudit::transport::{Delivery, Receiver};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::time::Instant;

/// Each side sends two batches before the cipher starts.
const CLEAR_BATCHES: usize = 2;

#[derive(Default)]
struct Batches(PerSide<Vec<Vec<u8>>>);

impl Receiver for Batches {
    fn receive(&mut self, sender: Side, delivery: Delivery<'_>) {
        if let Delivery::Message(batch) = delivery {
            self.0[sender].push(batch.bytes.into_owned());
        }
    }
}

/// The key and the encrypted batches of each direction of each session.
pub struct Floor(Vec<([u8; 32], Vec<Vec<u8>>)>);

impl Floor {
    pub fn new(seed: &Seed) -> Floor {
        let mut sessions: BTreeMap<&[u8], (RakNet, Batches)> = BTreeMap::new();
        for (number, frame) in (1..).zip(&seed.frames) {
            let (side, client_port) =
                if seed.is_from_client(frame) { (Side::First, 34..36) } else { (Side::Second, 36..38) };
            let (raknet, batches) = sessions.entry(&frame.bytes[client_port]).or_default();
            let at = Moment::new(FrameId(number), Timestamp(frame.micros.cast_signed() * 1000));
            raknet.datagram(side, at, &frame.bytes[42..], batches).unwrap();
        }
        let keys = seed.keys.split_whitespace().filter_map(|word| hex::decode(word).ok()?.try_into().ok());
        let directions = sessions.into_values().flat_map(|(_, batches)| batches.0.0);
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
        digest.starts_with(checksum) && (!is_deflated || inflater.deflate_decompress(&data[1..], inflated).is_ok())
    })
}
