//! What the fuzz targets share: a framing for traffic, and every stage from a transport to the audit.

use hitaudit::audit::{Settings, Survey, audit_fight};
use hitaudit::bedrock::{Connection, Buffers};
use hitaudit::keys::Keyring;
use hitaudit::model::{Carrier, FrameId, Moment, Reader, Side, Span, Timestamp};
use hitaudit::timeline::file::{self, Provenance};
use hitaudit::timeline::{Fight, SessionFacts, Timeline};
use hitaudit::transport::{Delivery, Receiver};

/// Splits the input into records: a byte whose low bit is the side and whose rest is a delay, then a varint length.
pub fn traffic(data: &[u8]) -> impl Iterator<Item = (Side, Moment, &[u8])> {
    let (mut reader, mut time) = (Reader::new(data), Timestamp(0) + Span::seconds(1_000_000));
    (1..).map_while(move |frame| {
        let (head, bytes) = (reader.u8().ok()?, reader.prefixed().ok()?);
        time = time + Span::millis(i64::from(head >> 1).pow(2));
        Some((Side::BOTH[usize::from(head & 1)], Moment::new(FrameId(frame), time), bytes))
    })
}

pub struct Game {
    pub connection: Connection,
    pub timeline: Timeline,
    pub keyring: Keyring,
    buffers: Buffers,
    refused: bool,
}

impl Default for Game {
    fn default() -> Game {
        let mut keyring = Keyring::default();
        keyring.add(&format!("{0}\nCLIENT_RANDOM {0} {1}", "00".repeat(32), "00".repeat(48))).unwrap();
        let connection = Connection::new(true, Some(2225));
        Game { connection, timeline: Timeline::default(), keyring, buffers: Buffers::default(), refused: false }
    }
}

impl Receiver for Game {
    fn receive(&mut self, sender: Side, delivery: Delivery<'_>) {
        self.refused = self.refused
            || self.connection.receive(sender, delivery, &self.keyring, &mut self.buffers, &mut self.timeline).is_err();
    }
}

impl Game {
    /// Audits every fight, and checks that each survives a fight file unchanged.
    pub fn finish(mut self, carrier: Carrier) {
        self.timeline.finish();
        let facts = SessionFacts {
            number: 1,
            attacker: String::new(),
            protocol: 2225,
            carrier,
            dense_probes: self.timeline.has_dense_probes(),
            client_leg: Span::ZERO,
            server_leg: Span::ZERO,
        };
        while let Some(fight) = self.timeline.take_fight() {
            let (provenance, mut text) = (audit(&fight, facts.clone(), None), Vec::new());
            file::write(&mut text, &fight, &provenance, FrameId(0)).unwrap();
            assert_eq!(file::read(str::from_utf8(&text).unwrap()).unwrap(), fight);
        }
    }
}

/// Audits a fight, and checks that every deviation is a number.
pub fn audit(fight: &Fight, facts: SessionFacts, stored: Option<&Provenance>) -> Provenance {
    let settings = Settings::default();
    let mut survey = Survey::new(facts.clone(), stored.map(|stored| stored.calibration), &settings);
    survey.add(fight);
    let session = survey.finish();
    let (records, _) = audit_fight(fight, &session, &settings, &mut []).unwrap();
    assert_eq!(records.len(), fight.attacks.len());
    for measured in records.iter().filter_map(|record| record.measured.as_ref()) {
        assert!(
            [measured.models.acked, measured.models.interp]
                .iter()
                .filter_map(|model| model.recorded)
                .all(|deviation| deviation.total.is_finite())
        );
    }
    Provenance { facts, calibration: session.calibration, session_start: Timestamp(0), pseudonymous: false }
}
