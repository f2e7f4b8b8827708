//! Carries a script over RakNet, captured at the server.

pub(crate) use super::raknet_wire::*;
use super::script::{Batch, Script};
use super::{ACK_DELAY, Datagram, RESEND_DELAY, packets};
use ctr::cipher::{KeyIvInit, StreamCipher};
use sha2::{Digest, Sha256};

pub const MAGIC: &[u8] = b"\x00\xff\xff\x00\xfe\xfe\xfe\xfe\xfd\xfd\xfd\xfd\x12\x34\x56\x78";

#[derive(Clone, Copy)]
pub struct RakNet {
    pub key: Option<[u8; 32]>,
    /// The method byte of the script's nth batch.
    pub method: fn(usize) -> Option<u8>,
    pub part_size: usize,
    /// The split id of a side's nth split message.
    pub split_id: fn(u16) -> u16,
    /// Whether the network loses the first copy of this batch.
    pub lose: fn(&Batch) -> bool,
    pub port: u16,
}

impl Default for RakNet {
    fn default() -> RakNet {
        RakNet {
            key: Some([9; 32]),
            method: |_| Some(0xff),
            part_size: 1400,
            split_id: |n| n,
            lose: |_| false,
            port: 50_000,
        }
    }
}

#[derive(Default)]
struct Sender {
    reliable: u32,
    order: u32,
    splits: u16,
    datagrams: u32,
    sealed: u64,
    cipher: Option<ctr::Ctr128BE<aes::Aes256>>,
}

impl Sender {
    fn seal(&mut self, key: [u8; 32], batch: &mut Vec<u8>) {
        let checksum = Sha256::digest([&self.sealed.to_le_bytes()[..], batch, &key].concat());
        batch.extend(&checksum[..8]);
        let iv = [&key[..12], &[0, 0, 0, 2]].concat();
        self.cipher.get_or_insert_with(|| KeyIvInit::new_from_slices(&key, &iv).unwrap()).apply_keystream(batch);
        self.sealed += 1;
    }
}

impl RakNet {
    pub fn key_log(&self) -> String {
        self.key
            .map_or("00".repeat(32), |key| format!("BEDROCK_KEY {} {}\n", hex::encode(&key[..16]), hex::encode(key)))
    }

    pub fn carry(&self, script: &Script) -> Vec<Datagram> {
        let mut script = script.clone();
        if let Some(key) = self.key {
            script.server(400, [packets::handshake(&key[..16])]).client(500, [vec![4]]);
        }
        let mut senders: [Sender; 2] = Default::default();
        let request = [&[0x40, 0, 18 * 8, 0, 0, 0, 9][..], &self.key.unwrap_or_default()[..17]].concat();
        senders[1].reliable = 1;
        // When, from whom, the frame, and whether it gets through.
        let mut copies = vec![(50_000, true, request, true)];
        for (index, batch) in script.0.iter().enumerate() {
            let sender = &mut senders[usize::from(batch.from_client)];
            let mut bytes = batch.encode(if index < 2 { None } else { (self.method)(index) });
            if let Some(key) = self.key.filter(|_| index > 3) {
                sender.seal(key, &mut bytes);
            }
            bytes.insert(0, 0xfe);
            let count = bytes.len().div_ceil(self.part_size) as u32;
            sender.splits += u16::from(count > 1);
            for (part, body) in (0..).zip(bytes.chunks(self.part_size)) {
                let split = (count > 1).then(|| (count, (self.split_id)(sender.splits), part));
                let (frame, lost) = (frame(sender.reliable, sender.order, 0, split, body), (self.lose)(batch));
                sender.reliable += 1;
                copies.extend(lost.then(|| (batch.micros + RESEND_DELAY, batch.from_client, frame.clone(), true)));
                copies.push((batch.micros, batch.from_client, frame, !lost));
            }
            sender.order += 1;
        }
        copies.sort_by_key(|copy| copy.0);
        let datagram = |micros, from_client, payload| Datagram { micros, from_client, port: self.port, payload };
        let mut all = vec![datagram(0, true, [&[5], MAGIC, &[11; 100]].concat())];
        for (micros, from_client, frame, arrives) in copies {
            let number = &mut senders[usize::from(from_client)].datagrams;
            all.push(datagram(micros, from_client, data(*number, &frame)));
            all.push(datagram(micros + ACK_DELAY, !from_client, ack(if arrives { 0xc0 } else { 0xa0 }, *number)));
            *number += 1;
        }
        all.sort_by_key(|datagram| datagram.micros);
        all
    }
}
