//! Little-endian pcap files of Ethernet frames.

use super::Datagram;
use etherparse::PacketBuilder;

/// When every script starts: 2027-01-01.
pub const EPOCH_MICROS: u64 = 1_798_761_600_000_000;
const SERVER_PORT: u16 = 19_132;

#[derive(Clone, Debug)]
pub struct Frame {
    pub micros: u64,
    pub bytes: Vec<u8>,
}

pub fn frames(datagrams: &[Datagram]) -> Vec<Frame> {
    let frame = |datagram: &Datagram| {
        let mut ends = [([127, 0, 0, 2], datagram.port), ([127, 0, 0, 1], SERVER_PORT)];
        ends.rotate_left((!datagram.from_client).into());
        let mut bytes = Vec::new();
        let builder = PacketBuilder::ethernet2([0; 6], [0; 6]).ipv4(ends[0].0, ends[1].0, 64).udp(ends[0].1, ends[1].1);
        builder.write(&mut bytes, &datagram.payload).unwrap();
        Frame { micros: EPOCH_MICROS + datagram.micros, bytes }
    };
    datagrams.iter().map(frame).collect()
}

pub fn header(link_type: u32) -> Vec<u8> {
    [0xa1b2_c3d4, 0x0004_0002, 0, 0, 262_144, link_type].map(u32::to_le_bytes).concat()
}

impl Frame {
    pub fn record(&self) -> Vec<u8> {
        let (seconds, micros, length) =
            ((self.micros / 1_000_000) as u32, (self.micros % 1_000_000) as u32, self.bytes.len() as u32);
        [[seconds, micros, length, length].map(u32::to_le_bytes).as_flattened(), &self.bytes].concat()
    }
}

pub fn write<'a>(frames: impl IntoIterator<Item = &'a Frame>) -> Vec<u8> {
    header(1).into_iter().chain(frames.into_iter().flat_map(Frame::record)).collect()
}

pub fn of(datagrams: &[Datagram]) -> Vec<u8> {
    write(&frames(datagrams))
}

pub fn read(file: &[u8]) -> Vec<Frame> {
    let (mut rest, mut frames) = (&file[24..], Vec::new());
    while let Some((head, tail)) = rest.split_first_chunk::<16>() {
        let [seconds, micros, length] = [0, 1, 2].map(|word| u32::from_le_bytes(head.as_chunks().0[word]));
        frames.push(Frame {
            micros: u64::from(seconds) * 1_000_000 + u64::from(micros),
            bytes: tail[..length as usize].to_vec(),
        });
        rest = &tail[length as usize..];
    }
    frames
}
