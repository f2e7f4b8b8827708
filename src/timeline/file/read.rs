//! Reads every version of the format, and refuses what no capture could have given.

use super::stored::{At, Origin, StoredChange, StoredHeader, StoredInput, StoredRecord, StoredSession, VERSION};
use super::{FightFileError, Provenance};
use crate::bedrock::packets::Aim;
use crate::model::{FrameId, Moment, RuntimeId, Span, Timestamp, printable};
use crate::timeline::shape::has_y_offset;
use crate::timeline::{
    Arm, Attack, Calibration, Change, ClientModel, Event, Fight, Gap, GapKind, Input, Lag, MouseOver, Move, Notice,
    SessionFacts, Shape, Size, Stance, Tick,
};
use crate::transport::Ack;
use glam::DVec3;
use serde::Deserialize;

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl StoredSession {
    fn calibration(&self) -> Option<Calibration> {
        let (kind, padding) = self.surface?;
        let lag = match self.lag_spread_ns {
            Some(spread) => Lag { usual: Span(self.lag_ns), spread: Span(spread).max(Span::millis(1)) },
            // Of what version 1 found, only the fit of an honest client can be relied on.
            None => self.client_fit.kind().map(|_| Lag::around(Span(self.lag_ns)))?,
        };
        Some(Calibration {
            fit: self.client_fit,
            model: ClientModel { kind, lag, larger_padding: (padding > self.fit_client_padding).then_some(padding) },
            client_padding: self.fit_client_padding,
            place_when_unloaded: self.fit_place_when_unloaded,
        })
    }
}

impl Origin {
    fn load_time(&self, nanos: i64) -> Timestamp {
        self.time + Span(nanos)
    }

    fn load(&self, (frame, step, nanos): At) -> Moment {
        Moment::new(FrameId(frame), self.load_time(nanos)).with_step(step)
    }

    fn load_input(&self, input: StoredInput) -> Input {
        let StoredInput { position, rotation, aim, pose, sneak_held, touch, first_attack, echo } = input;
        let angles = |(pitch, yaw)| Aim { pitch, yaw };
        let (rotation, aim, echo) = (angles(rotation), aim.map(angles), echo.map(|at| self.load(at)));
        Input { position, rotation, aim, pose, sneak_held, touch, first_attack, echo }
    }

    /// Returns the watch that the record starts, if it does.
    fn load_record(&self, record: StoredRecord, fight: &mut Fight) -> Option<Fight> {
        match record {
            StoredRecord::Watch { target, target_id, target_is_player } => {
                return Some(empty_fight(target, target_id, target_is_player, 0));
            }
            StoredRecord::MouseOver { at, seen, point } => {
                fight.detail.as_mut()?.mouse_overs.push(MouseOver {
                    at: self.load(at),
                    seen: self.load_time(seen),
                    point,
                });
            }
            StoredRecord::Notice { kind, sent, echo } => {
                let notice = Notice { kind, sent: self.load(sent), echo: echo.map(|at| self.load(at)) };
                fight.detail.as_mut()?.notices.push(notice);
            }
            StoredRecord::Event { sent, ack, echo, held, probed, change } => fight.events.push(Event {
                sent: self.load(sent),
                ack: ack.map(|(at, passed)| Ack { at: self.load(at), passed: self.load_time(passed) }),
                echo: echo.map(|at| self.load(at)),
                held: held.map(|at| self.load(at)),
                probed,
                change: match change {
                    StoredChange::Spawn { feet } => Change::Spawn { feet },
                    StoredChange::Move { feet, ticks, teleport, forced, unloaded, stale, form } => {
                        Change::Move(Move { feet, ticks, teleport, forced, unloaded, stale, form })
                    }
                    StoredChange::Shape { size, assumed, mounted, custom_boxes, unknown_base } => {
                        Change::Shape(Shape {
                            size: size.map(|(width, height)| Size { width, height }),
                            assumed,
                            mounted,
                            custom_boxes,
                            // Older files lack it.
                            unknown_base: unknown_base || (!fight.target_is_player && has_y_offset(&fight.target)),
                        })
                    }
                    StoredChange::Remove => Change::Remove,
                },
            }),
            StoredRecord::Tick { at, seen, number, input } => {
                fight.ticks.push(Tick { at: self.load(at), seen: self.load_time(seen), number });
                fight.detail.as_mut()?.inputs.push(input.map(|input| self.load_input(input)));
            }
            StoredRecord::Attack { number, at, seen, eye, click, aim, stance, arm, swings, hits } => {
                let aim = aim.map(|(pitch, yaw)| Aim { pitch, yaw });
                fight.attacks.push(Attack {
                    number,
                    at: self.load(at),
                    seen: self.load_time(seen),
                    eye,
                    click,
                    aim,
                    stance: stance.map(|(previous, current, pose)| Stance { previous, current, pose }),
                    arm: arm.map(|(range, earlier, is_easing)| Arm { range, earlier, is_easing }),
                    swings,
                    hits,
                });
            }
            StoredRecord::Gap { kind, since, until } => {
                fight.gaps.push(Gap { kind, since: self.load_time(since), until: self.load(until) })
            }
        }
        None
    }
}

fn empty_fight(target: String, target_id: u64, target_is_player: bool, guest: u8) -> Fight {
    Fight {
        target_id: RuntimeId(target_id),
        target,
        target_is_player,
        guest,
        events: Vec::new(),
        ticks: Vec::new(),
        attacks: Vec::new(),
        gaps: Vec::new(),
        detail: Some(Box::default()),
    }
}

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim_start().is_empty())
}

fn parse<'a, T: Deserialize<'a>>((line, text): (usize, &'a str)) -> Result<T, FightFileError> {
    serde_json::from_str(text).map_err(|error| {
        let reason = error.to_string().replace(" at line 1 column", " at column");
        FightFileError::Line { line, reason: printable(&reason).chars().take(200).collect() }
    })
}

fn read_header(text: &str) -> Result<(StoredHeader, Provenance), FightFileError> {
    let first = lines(text).next().unwrap_or((1, ""));
    match parse::<Versioned>(first)?.version {
        1..=VERSION => {}
        other => return Err(FightFileError::Version(other)),
    }
    let header: StoredHeader = parse(first)?;
    let session = &header.session;
    let start =
        session.start.parse::<jiff::Timestamp>().ok().and_then(|start| i64::try_from(start.as_nanosecond()).ok());
    let provenance = Provenance {
        facts: SessionFacts {
            number: session.number,
            attacker: header.attacker.clone(),
            protocol: session.protocol,
            carrier: session.carrier,
            dense_probes: session.dense_probes,
            client_leg: Span(session.client_leg_ns),
            server_leg: Span(session.server_leg_ns),
        },
        calibration: session.calibration(),
        session_start: Timestamp(start.ok_or(FightFileError::Inconsistent("has no valid start time"))?),
        pseudonymous: header.pseudonymous,
    };
    Ok((header, provenance))
}

/// Reads only the first line.
pub(crate) fn read_provenance(text: &str) -> Result<Provenance, FightFileError> {
    read_header(text).map(|(_, provenance)| provenance)
}

pub(crate) fn read(text: &str) -> Result<Fight, FightFileError> {
    let (header, provenance) = read_header(text)?;
    let origin = Origin { frame: FrameId(0), time: provenance.session_start };
    let mut fight = empty_fight(header.target, header.target_id, header.target_is_player, header.guest);
    let (mut watches, mut found) = (Vec::new(), 0);
    for line in lines(text).skip(1) {
        let started = origin.load_record(parse(line)?, watches.last_mut().unwrap_or(&mut fight));
        watches.extend(started);
        found += 1;
    }
    if found != header.records {
        return Err(FightFileError::Count { found, expected: header.records });
    }
    std::iter::once(&fight).chain(&watches).try_for_each(check).map_err(FightFileError::Inconsistent)?;
    if fight.attacks.is_empty() {
        return Err(FightFileError::Inconsistent("holds no attack"));
    }
    if watches.iter().any(|watch| !watch.attacks.is_empty() || watch.mouse_overs().is_empty()) {
        return Err(FightFileError::Inconsistent("has a watch with an attack, or with no mouse-over"));
    }
    let end = fight.last_attack().at;
    fight.detail.take_if(|_| !header.detailed);
    if let Some(detail) = &mut fight.detail {
        detail.later_events = fight.events.split_off(fight.events.partition_point(|event| event.sent <= end));
        detail.watches = watches;
    }
    if header.version == 1 {
        forget_borrowed_echoes(&mut fight);
    }
    Ok(fight)
}

/// Where the capture missed a probe's echo, version 1 has a later probe's as `held`, which is then too late.
fn forget_borrowed_echoes(fight: &mut Fight) {
    let mut gaps = fight.gaps.iter().filter(|gap| gap.kind == GapKind::ClientData).peekable();
    for event in &mut fight.events {
        while gaps.next_if(|gap| gap.until < event.sent).is_some() {}
        event.held = event.held.filter(|held| gaps.peek().is_none_or(|gap| gap.since > held.time));
    }
}

/// What a timeline guarantees, and the audit relies on.
fn check(fight: &Fight) -> Result<(), &'static str> {
    // The wire carries f32, and a size is the product of two.
    let limit = f64::from(f32::MAX) * 2.0;
    let sound = |point: DVec3| point.abs().max_element() <= limit;
    let events_sound = fight.events.iter().all(|event| match event.change {
        Change::Spawn { feet } | Change::Move(Move { feet, .. }) => sound(feet),
        Change::Shape(shape) => {
            shape.size.is_none_or(|size| [size.width, size.height].iter().all(|n| (0.0..=limit * limit).contains(n)))
        }
        Change::Remove => true,
    });
    let attacks_sound = fight.attacks.iter().all(|attack| {
        let is_stance_sound =
            attack.stance.is_none_or(|stance| stance.previous.is_finite() && stance.current.is_finite());
        let is_arm_sound = attack.arm.and_then(|arm| arm.earlier).is_none_or(|earlier| earlier.is_finite());
        let is_aim_sound = attack.aim.is_none_or(|aim| aim.direction().is_finite());
        sound(attack.eye) && attack.click.is_none_or(sound) && is_aim_sound && is_stance_sound && is_arm_sound
    });
    let detail_sound = fight.detail.iter().all(|detail| {
        let is_sound = |input: &Input| {
            input.position.is_finite()
                && input.aim.iter().chain([&input.rotation]).all(|aim| aim.direction().is_finite())
        };
        let mut points = detail.mouse_overs.iter().filter_map(|mouse_over| mouse_over.point);
        detail.inputs.iter().flatten().all(is_sound) && points.all(|point| point.is_finite())
    });
    let in_order = fight.mouse_overs().is_sorted_by_key(|mouse_over| mouse_over.at)
        && fight.detail.iter().all(|detail| detail.notices.is_sorted_by_key(|notice| notice.sent))
        && fight.events.is_sorted_by_key(|event| event.sent)
        && fight.ticks.is_sorted_by_key(|tick| tick.at)
        && fight.attacks.is_sorted_by_key(|attack| attack.at)
        && fight.attacks.is_sorted_by(|earlier, later| earlier.number < later.number)
        && fight.gaps.is_sorted_by_key(|gap| gap.since);
    match () {
        () if !in_order => Err("has records out of order"),
        () if !(events_sound && attacks_sound && detail_sound) => Err("has a position or size that no packet can hold"),
        () => Ok(()),
    }
}
