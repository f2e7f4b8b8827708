//! Writes a fight in the newest version of the format.

use super::Provenance;
use super::stored::{
    At, FORMAT, Origin, StoredChange, StoredHeader, StoredInput, StoredRecord, StoredSession, VERSION,
};
use crate::model::{FrameId, Moment, Timestamp};
use crate::timeline::{Attack, Change, ClientFit, Detail, Event, Fight, Input, MouseOver, Move, Notice, Shape};
use std::io::{self, Write};

impl Origin {
    fn store_time(&self, time: Timestamp) -> i64 {
        (time - self.time).0
    }

    fn store(&self, moment: Moment) -> At {
        (moment.frame().0.saturating_sub(self.frame.0), moment.step(), self.store_time(moment.time))
    }

    fn store_input(&self, input: Input) -> StoredInput {
        let Input { position, rotation, aim, pose, sneak_held, touch, first_attack, echo } = input;
        let (rotation, aim) = ((rotation.pitch, rotation.yaw), aim.map(|aim| (aim.pitch, aim.yaw)));
        let echo = echo.map(|at| self.store(at));
        StoredInput { position, rotation, aim, pose, sneak_held, touch, first_attack, echo }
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
                Change::Move(Move { feet, ticks, teleport, forced, unloaded, stale, form }) => {
                    StoredChange::Move { feet, ticks, teleport, forced, unloaded, stale, form }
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
    let mut records = Vec::new();
    store_fight(&Origin { frame: frame_zero, time: *session_start }, fight, &mut records);
    let header = StoredHeader {
        format: FORMAT.to_owned(),
        version: VERSION,
        records: records.len(),
        pseudonymous: *pseudonymous,
        attacker: facts.attacker.clone(),
        guest: fight.guest,
        target: fight.target.clone(),
        target_id: fight.target_id.0,
        target_is_player: fight.target_is_player,
        detailed: fight.detail.is_some(),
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
    serde_json::to_writer(&mut *out, &header)?;
    for record in records {
        out.write_all(b"\n")?;
        serde_json::to_writer(&mut *out, &record)?;
    }
    out.write_all(b"\n")
}

fn store_fight(origin: &Origin, fight: &Fight, records: &mut Vec<StoredRecord>) {
    let none = Detail::default();
    let detail = fight.detail.as_deref().unwrap_or(&none);
    let events = fight.events.iter().chain(&detail.later_events).map(|event| origin.store_event(event));
    let ticks = fight.ticks.iter().enumerate().map(|(index, tick)| StoredRecord::Tick {
        at: origin.store(tick.at),
        seen: origin.store_time(tick.seen),
        number: tick.number,
        input: detail.inputs.get(index).copied().flatten().map(|input| origin.store_input(input)),
    });
    let mouse_overs = detail.mouse_overs.iter().map(|&MouseOver { at, seen, point }| StoredRecord::MouseOver {
        at: origin.store(at),
        seen: origin.store_time(seen),
        point,
    });
    let notices = detail.notices.iter().map(|&Notice { kind, sent, echo }| StoredRecord::Notice {
        kind,
        sent: origin.store(sent),
        echo: echo.map(|at| origin.store(at)),
    });
    let attacks =
        fight.attacks.iter().map(|&Attack { number, at, seen, eye, click, aim, stance, arm, swings, hits }| {
            let aim = aim.map(|aim| (aim.pitch, aim.yaw));
            StoredRecord::Attack {
                number,
                at: origin.store(at),
                seen: origin.store_time(seen),
                eye,
                click,
                aim,
                stance: stance.map(|stance| (stance.previous, stance.current, stance.pose)),
                arm: arm.map(|arm| (arm.range, arm.earlier, arm.is_easing)),
                swings,
                hits,
            }
        });
    let gaps = fight.gaps.iter().map(|gap| StoredRecord::Gap {
        kind: gap.kind,
        since: origin.store_time(gap.since),
        until: origin.store(gap.until),
    });
    records.extend(attacks.chain(gaps).chain(mouse_overs).chain(notices).chain(events).chain(ticks));
    for watch in &detail.watches {
        records.push(StoredRecord::Watch {
            target: watch.target.clone(),
            target_id: watch.target_id.0,
            target_is_player: watch.target_is_player,
        });
        store_fight(origin, watch, records);
    }
}
