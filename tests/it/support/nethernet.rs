//! Carries a script over NetherNet, captured at the server.

use super::script::{Batch, Script};
use super::{ACK_DELAY, Datagram, RESEND_DELAY};
use aes_gcm::{AeadInOut, Aes128Gcm, Aes256Gcm, KeyInit};
use hmac::{Hmac, Mac};
use sha2::{Sha256, Sha384};
use std::collections::BTreeSet;

pub const AES_128_GCM: u16 = 0xc02b;
pub const AES_256_GCM: u16 = 0xc02c;
const CLIENT_RANDOM: [u8; 32] = [1; 32];
const SERVER_RANDOM: [u8; 32] = [2; 32];
const BINARY: u32 = 53;
const MASTER: [u8; 48] = [3; 48];

#[derive(Clone, Copy)]
pub struct NetherNet {
    pub suite: u16,
    pub server_hello_extensions: &'static [u8],
    pub game_client_starts_dtls: bool,
    pub first_tsn: u32,
    /// I-DATA in place of DATA.
    pub interleaved: bool,
    pub piece_size: usize,
    pub fragment_size: usize,
    pub lose: fn(&Batch) -> bool,
    pub unreliable: fn(&Batch) -> bool,
}

impl Default for NetherNet {
    fn default() -> NetherNet {
        NetherNet {
            suite: AES_128_GCM,
            server_hello_extensions: &[],
            game_client_starts_dtls: true,
            first_tsn: 100,
            interleaved: false,
            piece_size: 10_000,
            fragment_size: 1100,
            lose: |_| false,
            unreliable: |_| false,
        }
    }
}

fn p_hash<M: Mac + KeyInit>(seed: &[u8]) -> Vec<u8> {
    let hmac = |data: &[u8]| M::new_from_slice(&MASTER).unwrap().chain_update(data).finalize().into_bytes().to_vec();
    std::iter::successors(Some(hmac(seed)), |a| Some(hmac(a)))
        .take(3)
        .flat_map(|a| hmac(&[&a, seed].concat()))
        .collect()
}

fn record(kind: u8, epoch_and_sequence: u64, body: &[u8]) -> Vec<u8> {
    [&[kind, 0xfe, 0xfd][..], &epoch_and_sequence.to_be_bytes(), &(body.len() as u16).to_be_bytes(), body].concat()
}

/// A hello in two overlapping fragments: the second first, and then both again.
fn hello(kind: u8, body: &[u8]) -> [Vec<u8>; 3] {
    let u24 = |value: usize| (value as u32).to_be_bytes()[1..].to_vec();
    let fragment = |sequence, start: usize, end: usize| {
        record(
            22,
            sequence,
            &[&[kind][..], &u24(body.len()), &[0, 0], &u24(start), &u24(end - start), &body[start..end]].concat(),
        )
    };
    [fragment(0, 20, body.len()), fragment(1, 0, 25), fragment(2, 20, body.len())]
}

fn chunk(kind: u8, flags: u8, value: &[u8]) -> Vec<u8> {
    let mut packet = [
        &[0x13, 0x88, 0x13, 0x88, 0, 0, 0, 1, 0, 0, 0, 0, kind, flags][..],
        &(value.len() as u16 + 4).to_be_bytes(),
        value,
    ]
    .concat();
    packet.resize(packet.len().next_multiple_of(4), 0);
    packet
}

impl NetherNet {
    pub fn key_log() -> String {
        format!("CLIENT_RANDOM {} {}\n", hex::encode(CLIENT_RANDOM), hex::encode(MASTER))
    }

    pub fn carry(&self, script: &Script) -> Vec<Datagram> {
        let datagram = |micros, from_client, payload| Datagram { micros, from_client, port: 50_000, payload };
        let stun = [&[0, 1, 0, 0, 0x21, 0x12, 0xa4, 0x42][..], &[7; 12]].concat();
        let (suite, extensions) = (self.suite.to_be_bytes(), self.server_hello_extensions);
        let client_hello = [&[0xfe, 0xfd][..], &CLIENT_RANDOM, &[0, 0, 0, 2], &suite, &[1, 0]].concat();
        let server_hello =
            [&[0xfe, 0xfd][..], &SERVER_RANDOM, &[0], &suite, &[0, 0, extensions.len() as u8], extensions].concat();
        let mut all = vec![datagram(0, true, stun)];
        all.extend(hello(1, &client_hello).map(|record| datagram(1000, self.game_client_starts_dtls, record)));
        all.extend(hello(2, &server_hello).map(|record| datagram(2000, !self.game_client_starts_dtls, record)));

        let seed = [&b"key expansion"[..], &SERVER_RANDOM, &CLIENT_RANDOM].concat();
        let (size, block) = if self.suite == AES_256_GCM {
            (32, p_hash::<Hmac<Sha384>>(&seed))
        } else {
            (16, p_hash::<Hmac<Sha256>>(&seed))
        };
        let mut sequences = [1_u64 << 48; 2];
        for (micros, from_client, mut text) in self.sctp(script) {
            let writer = usize::from(from_client != self.game_client_starts_dtls);
            sequences[writer] += 1;
            let (key, sequence) = (&block[writer * size..][..size], sequences[writer].to_be_bytes());
            let nonce: [u8; 12] = [&block[2 * size + writer * 4..][..4], &sequence].concat().try_into().unwrap();
            let associated = [&sequence[..], &[23, 0xfe, 0xfd], &(text.len() as u16).to_be_bytes()].concat();
            let (nonce, buffer) = (&nonce.into(), text.as_mut_slice().into());
            let tag = match size {
                32 => Aes256Gcm::new_from_slice(key).unwrap().encrypt_inout_detached(nonce, &associated, buffer),
                _ => Aes128Gcm::new_from_slice(key).unwrap().encrypt_inout_detached(nonce, &associated, buffer),
            };
            all.push(datagram(
                micros,
                from_client,
                record(23, sequences[writer], &[&sequence[..], &text, &tag.unwrap()].concat()),
            ));
        }
        all
    }

    /// Plain SCTP packets, with when they pass and whether the game client sends them.
    fn sctp(&self, script: &Script) -> Vec<(u64, bool, Vec<u8>)> {
        let init = [&[0; 12][..], &self.first_tsn.to_be_bytes()].concat();
        let mut packets = vec![(10_000, true, chunk(1, 0, &init)), (11_000, false, chunk(2, 0, &init))];
        let (mut sent, mut sequences, mut arrivals) = ([0_u32; 2], [[0_u32; 2]; 2], Vec::new());
        for (index, batch) in script.0.iter().enumerate() {
            let (side, unordered, bytes) =
                (usize::from(batch.from_client), (self.unreliable)(batch), batch.encode((index > 1).then_some(0xff)));
            let pieces = bytes.chunks(self.piece_size);
            for (piece, to_come) in pieces.clone().zip((0..pieces.len() as u8).rev()) {
                let message = [&[to_come], piece].concat();
                let last = (message.len() - 1) / self.fragment_size;
                for (place, fragment) in message.chunks(self.fragment_size).enumerate() {
                    let flags = u8::from(unordered) << 2 | u8::from(place == 0) << 1 | u8::from(place == last);
                    let tsn = self.first_tsn.wrapping_add(sent[side]).to_be_bytes();
                    let sequence = sequences[side][usize::from(unordered)].to_be_bytes();
                    let (kind, numbers) = if self.interleaved {
                        let protocol_or_place = if place == 0 { BINARY } else { place as u32 };
                        (64, [&[0, 0][..], &sequence, &protocol_or_place.to_be_bytes()].concat())
                    } else {
                        (0, [&sequence[2..], &BINARY.to_be_bytes()].concat())
                    };
                    let data = chunk(kind, flags, &[&tsn[..], &[0, unordered.into()], &numbers, fragment].concat());
                    let arrives = batch.micros + if (self.lose)(batch) { RESEND_DELAY } else { 0 };
                    packets.extend(
                        BTreeSet::from([batch.micros, arrives])
                            .into_iter()
                            .map(|micros| (micros, batch.from_client, data.clone())),
                    );
                    arrivals.push((arrives, side, sent[side]));
                    sent[side] += 1;
                }
                sequences[side][usize::from(unordered)] += 1;
            }
        }
        arrivals.sort_unstable();
        let (mut next, mut beyond) = ([0_u32; 2], [BTreeSet::new(), BTreeSet::new()]);
        for (micros, side, number) in arrivals {
            beyond[side].insert(number);
            while beyond[side].remove(&next[side]) {
                next[side] += 1;
            }
            let blocks: Vec<u8> = beyond[side]
                .iter()
                .flat_map(|number| ((number + 1 - next[side]) as u16).to_be_bytes().repeat(2))
                .collect();
            let cumulative = self.first_tsn.wrapping_add(next[side]).wrapping_sub(1).to_be_bytes();
            let sack =
                [&cumulative[..], &[0, 1, 0, 0], &(beyond[side].len() as u16).to_be_bytes(), &[0, 0], &blocks].concat();
            packets.push((micros + ACK_DELAY, side == 0, chunk(3, 0, &sack)));
        }
        packets.sort_by_key(|packet| packet.0);
        packets
    }
}
