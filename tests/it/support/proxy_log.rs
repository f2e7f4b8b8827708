//! Writes a script as a bedrocktool proxy log.

use super::pcap::EPOCH_MICROS;
use super::script::Script;
use flate2::{Compression, write::DeflateEncoder};
use std::io::Write;

pub fn write(script: &Script, version: u32) -> Vec<u8> {
    let mut records = Vec::new();
    for (batch, packet) in script.0.iter().flat_map(|batch| batch.packets.iter().map(move |packet| (batch, packet))) {
        let payload =
            if version == 4 { packet.clone() } else { snap::raw::Encoder::new().compress_vec(packet).unwrap() };
        let (length, millis) =
            ((payload.len() as u32).to_le_bytes(), ((EPOCH_MICROS + batch.micros) / 1000).to_le_bytes());
        records.extend([&[0xaa; 4][..], &length, &[batch.from_client.into()], &millis, &payload, &[0xbb; 4]].concat());
    }
    let header = [&b"BTCP"[..], &version.to_le_bytes(), &5_u64.to_le_bytes(), b"packs"].concat();
    if version != 4 {
        return [header, records].concat();
    }
    let mut encoder = DeflateEncoder::new(header, Compression::fast());
    encoder.write_all(&records).and_then(|()| encoder.finish()).unwrap()
}
