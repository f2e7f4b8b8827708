//! Checks for the targets in `fuzz/` that need the crate's private parts. Each panics if it fails.

use crate::capture::{LinkDecoder, LinkFrame, Unpacked};
use crate::engine::FightReport;
use crate::foul_table::FoulTable;
use crate::gate::Baseline;
use crate::keys::{KeyExchange, Keyring};
use crate::model::{FrameId, Timestamp, decode_text};
use crate::settings::Settings;
use crate::timeline::file::{self, Provenance};
use pcap_parser::Linktype;

/// A fight that came from traffic survives a fight file unchanged. It must come from `Engine::for_fuzzing`.
pub fn check_round_trip(report: &FightReport) {
    let (fight, _) = report.trace.as_ref().expect("the engine hands on timelines");
    let provenance = Provenance {
        facts: report.session.facts.clone(),
        calibration: Some(report.session.calibration),
        session_start: report.session_start,
        pseudonymous: false,
    };
    let mut text = Vec::new();
    file::write(&mut text, fight, &provenance, FrameId(0)).unwrap();
    assert_eq!(file::read(str::from_utf8(&text).unwrap()).unwrap(), *fight);
}

/// Unpacks frames of one link type. Each is counted as one kind at most, and a cut one states its own length.
pub fn check_frames<'a>(link: u16, frames: impl Iterator<Item = (Timestamp, &'a [u8])>) {
    let mut decoder = LinkDecoder::default();
    for (time, bytes) in frames {
        let frame = LinkFrame { time: Some(time), link: Linktype(link.into()), bytes };
        if let Unpacked::Udp(datagram) = decoder.unpack(&frame, time) {
            assert!(datagram.cut_at.is_none_or(|captured| captured == bytes.len()));
        }
        let held = decoder.take_contents();
        assert!(held.tcp + held.encrypted_wifi + held.encrypted_tunnel + held.pings + held.joined + held.too_deep <= 1);
    }
}

/// Reads the bytes as a key log or PEM file, and derives keys from whatever it holds.
pub fn check_keys(bytes: &[u8]) {
    let mut keyring = Keyring::default();
    if keyring.add(&decode_text(bytes)).is_ok() {
        keyring.keys_for(&KeyExchange { salt: vec![0; 16], server_key: bytes.to_vec(), client_key: Vec::new() });
    }
}

/// Reads the bytes as a foul table, a profile and a baseline.
pub fn check_text_formats(bytes: &[u8]) {
    let text = decode_text(bytes);
    if let Ok(table) = FoulTable::parse(&text) {
        assert!(table.rows.iter().all(|row| row.deviation_h.is_finite() && row.ack_ms.is_none_or(f64::is_finite)));
    }
    if let Ok(settings) = Settings::from_profile(&text) {
        assert_eq!(Settings::from_profile(&settings.to_profile()).unwrap(), settings);
    }
    Baseline::parse(&text).ok();
}
