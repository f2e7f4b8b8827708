//! Makes a large capture from a small one, by repeating it under new client addresses.

use crate::support::pcap::{self, Frame};
use crate::support::project;
use std::fs::{self, File};
use std::io::{BufWriter, Write};

/// The seeds have four clients each, so 200 sessions are live.
const COPIES_AT_ONCE: usize = 50;
const STAGGER_MICROS: u64 = 1013;
const PAUSE_MICROS: u64 = 1_000_000;
/// 127.1.0.0
const FIRST_ADDRESS: u32 = 0x7f01_0000;

pub struct Seed {
    pub frames: Vec<Frame>,
    pub keys: String,
}

impl Seed {
    /// From `STEM.pcap` and `STEM.keys` in the project.
    pub fn load(stem: &str) -> Seed {
        let read = |extension: &str| fs::read(project(stem).with_extension(extension)).unwrap();
        Seed { frames: pcap::read(&read("pcap")), keys: String::from_utf8(read("keys")).unwrap() }
    }

    /// A seed starts with a datagram to the server's port.
    fn is_from_client(&self, frame: &Frame) -> bool {
        frame.bytes[36..38] == self.frames[0].bytes[36..38]
    }

    pub fn copies_in(&self, megabytes: f64) -> usize {
        (megabytes * 1e6 / pcap::write(&self.frames).len() as f64).round().max(1.0) as usize
    }

    /// Writes `NAME.pcap` and `NAME.keys`.
    pub fn grow(&self, copies: usize, name: &str) {
        fs::write(format!("{name}.keys"), &self.keys).unwrap();
        let mut out = BufWriter::new(File::create(format!("{name}.pcap")).unwrap());
        out.write_all(&pcap::header(1)).unwrap();
        let wave = self.wave(copies.min(COPIES_AT_ONCE));
        let period = self.frames[self.frames.len() - 1].micros - self.frames[0].micros + PAUSE_MICROS;
        for (turn, first) in (0..).zip((0..copies).step_by(COPIES_AT_ONCE)) {
            for &(micros, copy, index) in wave.iter().filter(|(_, copy, _)| first + copy < copies) {
                let mut frame = Frame { micros: micros + turn * period, bytes: self.frames[index].bytes.clone() };
                let client = if self.is_from_client(&frame) { 26..30 } else { 30..34 };
                frame.bytes[client].copy_from_slice(&(FIRST_ADDRESS + (first + copy) as u32).to_be_bytes());
                out.write_all(&frame.record()).unwrap();
            }
        }
        // Otherwise the system would still be writing it out while commands are timed.
        out.into_inner().unwrap().sync_all().unwrap();
    }

    /// The time, copy and frame of everything that overlapping copies send, in order.
    fn wave(&self, copies: usize) -> Vec<(u64, usize, usize)> {
        let of_copy = |copy: usize| {
            let delay = copy as u64 * STAGGER_MICROS;
            self.frames.iter().enumerate().map(move |(index, frame)| (frame.micros + delay, copy, index))
        };
        let mut wave: Vec<_> = (0..copies).flat_map(of_copy).collect();
        wave.sort_unstable();
        wave
    }
}
