//! Fight files: one fight as JSON Lines. `docs/fight-files.md` describes the format.
//!
//! Users keep these files, so the types here are the format, and change only with `VERSION`.

use super::{
    Attack, Calibration, Change, ClientFit, ClientKind, ClientModel, Event, Fight, Gap, GapKind, Lag, Move, Pose,
    SessionFacts, Shape, Size, Stance, Tick,
};
use crate::bedrock::packets::Aim;
use crate::model::{Carrier, FrameId, Moment, RuntimeId, Span, Timestamp, printable};
use crate::transport::Ack;
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};
use std::io::{self, Write};

const FORMAT: &str = "hitaudit-fight";
const VERSION: u32 = 2;

#[derive(Debug, thiserror::Error)]
pub enum FightFileError {
    #[error(
        "it is a fight file of format version {0}, and this hitaudit reads up to version {VERSION}; update hitaudit"
    )]
    Version(u32),
    #[error("line {line} of this fight file is damaged ({reason}); extract it again")]
    Line { line: usize, reason: String },
    #[error("this fight file has {found} of its {expected} records; extract it again")]
    Count { found: usize, expected: usize },
    #[error("this fight file {0}; extract it again")]
    Inconsistent(&'static str),
}

/// Everything in a fight file but the fight.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Provenance {
    pub facts: SessionFacts,
    /// `None` if the client has to be fitted again.
    pub calibration: Option<Calibration>,
    pub session_start: Timestamp,
    pub pseudonymous: bool,
}

/// What every extract of a session agrees on, unlike its number, its names and what depends on the settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SessionIdentity {
    start: Timestamp,
    protocol: u32,
    legs: [Span; 2],
}

impl Provenance {
    pub(crate) fn session_identity(&self) -> SessionIdentity {
        let SessionFacts { protocol, client_leg, server_leg, .. } = self.facts;
        SessionIdentity { start: self.session_start, protocol, legs: [client_leg, server_leg] }
    }
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredHeader {
    format: String,
    version: u32,
    records: usize,
    pseudonymous: bool,
    attacker: String,
    guest: u8,
    target: String,
    target_id: u64,
    target_is_player: bool,
    session: StoredSession,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredSession {
    number: u32,
    /// RFC 3339, since JSON readers that use doubles would round the nanoseconds.
    start: String,
    protocol: u32,
    carrier: Carrier,
    dense_probes: bool,
    client_leg_ns: i64,
    server_leg_ns: i64,
    client_fit: ClientFit,
    lag_ns: i64,
    /// From version 2.
    lag_spread_ns: Option<i64>,
    surface: Option<(ClientKind, f64)>,
    fit_client_padding: f64,
    fit_place_when_unloaded: bool,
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

/// Frame, step within the frame, and nanoseconds from the session's start.
type At = (u64, u64, i64);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
enum StoredRecord {
    Event {
        sent: At,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        ack: Option<(At, i64)>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        echo: Option<At>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        held: Option<At>,
        #[serde(default, skip_serializing_if = "is_default")]
        probed: bool,
        change: StoredChange,
    },
    Tick {
        at: At,
        seen: i64,
        number: u64,
    },
    Attack {
        number: u32,
        at: At,
        seen: i64,
        eye: DVec3,
        click: Option<DVec3>,
        aim: Option<(f32, f32)>,
        /// From version 2.
        stance: Option<(Vec3, Vec3, Pose)>,
        swings: u32,
        hits: u32,
    },
    Gap {
        kind: GapKind,
        since: i64,
        until: At,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
enum StoredChange {
    Spawn {
        feet: DVec3,
    },
    Move {
        feet: DVec3,
        #[serde(default, skip_serializing_if = "is_default")]
        ticks: u16,
        #[serde(default, skip_serializing_if = "is_default")]
        teleport: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        forced: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        unloaded: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        stale: bool,
    },
    Shape {
        size: Option<(f64, f64)>,
        assumed: bool,
        mounted: bool,
        custom_boxes: bool,
    },
    Remove,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// What the frames and times in a file count from.
struct Origin {
    frame: FrameId,
    time: Timestamp,
}

impl Origin {
    fn store_time(&self, time: Timestamp) -> i64 {
        (time - self.time).0
    }

    fn store(&self, moment: Moment) -> At {
        (moment.frame().0.saturating_sub(self.frame.0), moment.step(), self.store_time(moment.time))
    }

    fn load_time(&self, nanos: i64) -> Timestamp {
        self.time + Span(nanos)
    }

    fn load(&self, (frame, step, nanos): At) -> Moment {
        Moment::new(FrameId(frame), self.load_time(nanos)).with_step(step)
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
                Change::Shape(Shape { size, assumed, mounted, custom_boxes }) => StoredChange::Shape {
                    size: size.map(|size| (size.width, size.height)),
                    assumed,
                    mounted,
                    custom_boxes,
                },
                Change::Remove => StoredChange::Remove,
            },
        }
    }

    fn load_record(&self, record: StoredRecord, fight: &mut Fight) {
        match record {
            StoredRecord::Event { sent, ack, echo, held, probed, change } => fight.events.push(Event {
                sent: self.load(sent),
                ack: ack.map(|(at, passed)| Ack { at: self.load(at), passed: self.load_time(passed) }),
                echo: echo.map(|at| self.load(at)),
                held: held.map(|at| self.load(at)),
                probed,
                change: match change {
                    StoredChange::Spawn { feet } => Change::Spawn { feet },
                    StoredChange::Move { feet, ticks, teleport, forced, unloaded, stale } => {
                        Change::Move(Move { feet, ticks, teleport, forced, unloaded, stale })
                    }
                    StoredChange::Shape { size, assumed, mounted, custom_boxes } => Change::Shape(Shape {
                        size: size.map(|(width, height)| Size { width, height }),
                        assumed,
                        mounted,
                        custom_boxes,
                    }),
                    StoredChange::Remove => Change::Remove,
                },
            }),
            StoredRecord::Tick { at, seen, number } => {
                fight.ticks.push(Tick { at: self.load(at), seen: self.load_time(seen), number })
            }
            StoredRecord::Attack { number, at, seen, eye, click, aim, stance, swings, hits } => {
                let aim = aim.map(|(pitch, yaw)| Aim { pitch, yaw });
                fight.attacks.push(Attack {
                    number,
                    at: self.load(at),
                    seen: self.load_time(seen),
                    eye,
                    click,
                    aim,
                    stance: stance.map(|(previous, current, pose)| Stance { previous, current, pose }),
                    swings,
                    hits,
                });
            }
            StoredRecord::Gap { kind, since, until } => {
                fight.gaps.push(Gap { kind, since: self.load_time(since), until: self.load(until) })
            }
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
    let mut fight = Fight {
        target_id: RuntimeId(header.target_id),
        target: header.target,
        target_is_player: header.target_is_player,
        guest: header.guest,
        events: Vec::new(),
        ticks: Vec::new(),
        attacks: Vec::new(),
        gaps: Vec::new(),
    };
    let mut found = 0;
    for line in lines(text).skip(1) {
        origin.load_record(parse(line)?, &mut fight);
        found += 1;
    }
    if found != header.records {
        return Err(FightFileError::Count { found, expected: header.records });
    }
    check(&fight).map_err(FightFileError::Inconsistent)?;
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
        let is_aim_sound = attack.aim.is_none_or(|aim| aim.direction().is_finite());
        sound(attack.eye) && attack.click.is_none_or(sound) && is_aim_sound && is_stance_sound
    });
    let in_order = fight.events.is_sorted_by_key(|event| event.sent)
        && fight.ticks.is_sorted_by_key(|tick| tick.at)
        && fight.attacks.is_sorted_by_key(|attack| attack.at)
        && fight.attacks.is_sorted_by(|earlier, later| earlier.number < later.number)
        && fight.gaps.is_sorted_by_key(|gap| gap.since);
    match () {
        () if fight.attacks.is_empty() => Err("holds no attack"),
        () if !in_order => Err("has records out of order"),
        () if !(events_sound && attacks_sound) => Err("has a position or size that no packet can hold"),
        () => Ok(()),
    }
}
