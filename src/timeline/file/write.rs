//! Writes a fight in the newest version of the format.

use super::Provenance;
use super::stored::{At, FORMAT, Origin, StoredChange, StoredHeader, StoredRecord, StoredSession, VERSION};
use crate::model::{FrameId, Moment, Timestamp};
use crate::timeline::{Attack, Change, ClientFit, Event, Fight, Move, Shape};
use std::io::{self, Write};

impl Origin {
    fn store_time(&self, time: Timestamp) -> i64 {
        (time - self.time).0
    }

    fn store(&self, moment: Moment) -> At {
        (moment.frame().0.saturating_sub(self.frame.0), moment.step(), self.store_time(moment.time))
    }

    fn store_event(&self, event: &Event) -> StoredRecord {
        StoredRecord::Event {
            sent: self.store(event.sent),
            ack: event.ack.map(|ack| (self.store(ack.at), self.store_time(ack.passed))),
            echo: event.echo.map(|at| self.store(at)),
            held: event.held.map(|at| self.store(at)),
            probed: event.probed,
            change: match event.change {
                Change::Spawn { feet } => StoredChange::Spawn { feet },
                Change::Move(Move { feet, ticks, teleport, forced, unloaded, stale }) => {
                    StoredChange::Move { feet, ticks, teleport, forced, unloaded, stale }
                }
                Change::Shape(Shape { size, assumed, mounted, custom_boxes, unknown_base }) => StoredChange::Shape {
                    size: size.map(|size| (size.width, size.height)),
                    assumed,
                    mounted,
                    custom_boxes,
                    unknown_base,
                },
                Change::Remove => StoredChange::Remove,
            },
        }
    }
}

/// Frames are written as counted from `frame_zero`.
pub(crate) fn write(
    out: &mut impl Write,
    fight: &Fight,
    provenance: &Provenance,
    frame_zero: FrameId,
) -> io::Result<()> {
    let Provenance { facts, calibration, session_start, pseudonymous } = provenance;
    let model = calibration.map(|calibration| calibration.model);
    let client_padding = calibration.map_or(0.0, |calibration| calibration.client_padding);
    let header = StoredHeader {
        format: FORMAT.to_owned(),
        version: VERSION,
        records: fight.events.len() + fight.ticks.len() + fight.attacks.len() + fight.gaps.len(),
        pseudonymous: *pseudonymous,
        attacker: facts.attacker.clone(),
        guest: fight.guest,
        target: fight.target.clone(),
        target_id: fight.target_id.0,
        target_is_player: fight.target_is_player,
        session: StoredSession {
            number: facts.number,
            start: session_start.civil().to_string(),
            protocol: facts.protocol,
            carrier: facts.carrier,
            dense_probes: facts.dense_probes,
            client_leg_ns: facts.client_leg.0,
            server_leg_ns: facts.server_leg.0,
            client_fit: calibration.map_or(ClientFit::Unknown, |calibration| calibration.fit),
            lag_ns: model.map_or(0, |model| model.lag.usual.0),
            lag_spread_ns: model.map(|model| model.lag.spread.0),
            surface: model.map(|model| (model.kind, model.larger_padding.unwrap_or(client_padding))),
            fit_client_padding: client_padding,
            fit_place_when_unloaded: calibration.is_some_and(|calibration| calibration.place_when_unloaded),
        },
    };
    let origin = Origin { frame: frame_zero, time: *session_start };
    let events = fight.events.iter().map(|event| origin.store_event(event));
    let ticks = fight.ticks.iter().map(|tick| StoredRecord::Tick {
        at: origin.store(tick.at),
        seen: origin.store_time(tick.seen),
        number: tick.number,
    });
    let attacks = fight.attacks.iter().map(|&Attack { number, at, seen, eye, click, aim, stance, swings, hits }| {
        let aim = aim.map(|aim| (aim.pitch, aim.yaw));
        StoredRecord::Attack {
            number,
            at: origin.store(at),
            seen: origin.store_time(seen),
            eye,
            click,
            aim,
            stance: stance.map(|stance| (stance.previous, stance.current, stance.pose)),
            swings,
            hits,
        }
    });
    let gaps = fight.gaps.iter().map(|gap| StoredRecord::Gap {
        kind: gap.kind,
        since: origin.store_time(gap.since),
        until: origin.store(gap.until),
    });
    serde_json::to_writer(&mut *out, &header)?;
    for record in attacks.chain(gaps).chain(events).chain(ticks) {
        out.write_all(b"\n")?;
        serde_json::to_writer(&mut *out, &record)?;
    }
    out.write_all(b"\n")
}
