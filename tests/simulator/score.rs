//! Audits a recording, and holds the audit against what the client really did.

use super::client::Hit;
use super::scenario::{Kind, Scenario};
use super::sight::{Cuboid, PADDING};
use super::world::Recording;
use crate::support::Datagram;
use crate::support::pcap::EPOCH_MICROS;
use glam::Vec3;
use hitaudit::{AttackRecord, Engine, Event, FightReport, Settings, Timestamp};
use std::net::SocketAddr;

/// A position is right within this, in blocks. An f32 has steps of a quarter of it in the furthest arena.
const TOLERANCE: f32 = 0.001;
/// What the recorded bots' truth tables are held to, for snap and for lerp, which keeps a trace of every wrong step.
const CLOSE: [f32; 2] = [0.005, 0.05];

/// So many out of so many.
#[derive(Clone, Copy, Debug, Default)]
pub struct Share {
    pub part: u64,
    pub whole: u64,
}

impl Share {
    pub fn of(outcomes: impl IntoIterator<Item = bool>) -> Share {
        outcomes.into_iter().map(|outcome| Share { part: outcome.into(), whole: 1 }).sum()
    }

    pub fn percent(self) -> f64 {
        100.0 * self.part as f64 / self.whole as f64
    }
}

impl std::iter::Sum for Share {
    fn sum<I: Iterator<Item = Share>>(shares: I) -> Share {
        shares.fold(Share::default(), |a, b| Share { part: a.part + b.part, whole: a.whole + b.whole })
    }
}

/// How the audit of one session did.
pub struct Score {
    pub scenario: Scenario,
    /// Both are empty if no fight was found.
    pub verdict: String,
    pub ground: String,
    /// The verdict's counts and the calibration, for a reader.
    pub details: String,
    /// Of the hits that the client made.
    pub judged: Share,
    pub unexplained: Share,
    /// Those within 0.05 block of the game's reach.
    pub at_limit: Share,
    /// The rest is empty if the capture misses frames, since attacks can then not be paired with hits.
    pub own_position_right: Share,
    pub own_position_close: Share,
    pub estimated: Share,
    /// Of the rows that are not estimated, those in which both trackers are right.
    pub certain_and_right: Share,
    /// Of the hits within the game's reach, those that are proven to be beyond it.
    pub wrongly_too_far: Share,
    /// Of each fight's replayed counts, those whose range holds the true count.
    pub ranges_covering: Share,
}

pub fn audit(capture: &[Datagram]) -> Vec<FightReport> {
    let mut engine = Engine::new(Settings::default());
    for datagram in capture {
        let mut ends = [([127, 0, 0, 2], datagram.port), ([127, 0, 0, 1], 19_132)].map(SocketAddr::from);
        ends.rotate_left((!datagram.from_client).into());
        let time = Timestamp((EPOCH_MICROS + datagram.micros).cast_signed() * 1000);
        engine.handle_datagram(time, ends[0], ends[1], &datagram.payload);
    }
    engine.handle_end();
    let fights = std::iter::from_fn(|| engine.poll_event()).filter_map(|event| match event {
        Event::Fight(fight) => Some(*fight),
        Event::File(_) | Event::Session(_) | Event::Flags(_) => None,
    });
    fights.collect()
}

impl Score {
    pub fn of(scenario: &Scenario, recording: &Recording) -> Score {
        let fights = audit(&recording.capture);
        let session = fights.first().map(|fight| &fight.session);
        let attacks = || fights.iter().flat_map(|fight| &fight.attacks);
        let of_hits = |part| Share { part, whole: recording.hits.len() as u64 };
        let paired = if scenario.misses_frames { &[] } else { &fights[..] };
        let rows: Vec<Row> = paired.iter().flat_map(|fight| Row::all(fight, recording)).collect();
        let own = usize::from(scenario.client.kind != Kind::Snap);
        let own_right = Share::of(rows.iter().map(|row| row.is_right(own))).part;
        let own_close = Share::of(rows.iter().map(|row| row.is_close(own))).part;
        let certain = rows.iter().filter(|row| row.is_estimated() == Some(false));
        let length = |hit: &Hit| hit.click.distance(hit.ray.camera);
        let within_reach = rows.iter().filter(|row| length(row.hit) <= 3.0);
        Score {
            scenario: *scenario,
            verdict: session.map(|session| session.findings.verdict().to_string()).unwrap_or_default(),
            ground: session.map(|session| format!("{:?}", session.findings.ground())).unwrap_or_default(),
            details: session.map(|it| format!("{:?} {:?}", it.findings, it.calibration)).unwrap_or_default(),
            judged: of_hits(fights.iter().map(|fight| fight.tally.judged).sum()),
            unexplained: of_hits(attacks().filter(|attack| is_unexplained(attack)).count() as u64),
            at_limit: Share::of(recording.hits.iter().map(|hit| (2.95..=3.0).contains(&length(hit)))),
            wrongly_too_far: Share::of(within_reach.map(|row| row.attack.reach.and_then(|it| it.proven()).is_some())),
            own_position_right: if scenario.misses_frames { Share::default() } else { of_hits(own_right) },
            own_position_close: if scenario.misses_frames { Share::default() } else { of_hits(own_close) },
            estimated: Share::of(rows.iter().filter_map(Row::is_estimated)),
            certain_and_right: Share::of(certain.map(|row| row.is_right(0) && row.is_right(1))),
            ranges_covering: paired.iter().map(|fight| ranges_covering(fight, recording)).sum(),
        }
    }
}

fn is_unexplained(attack: &AttackRecord) -> bool {
    attack.measured.as_ref().is_some_and(|measured| {
        let mut fouls = Settings::default().rules().iter().filter_map(|&rule| measured.fouls[rule]);
        attack.proof().is_some() || fouls.any(|foul| foul.cause.to_string() == "unexplained")
    })
}

/// An attack as audited, and as it happened. Tracker 0 is snap, and 1 is lerp.
pub struct Row<'a> {
    pub attack: &'a AttackRecord,
    pub hit: &'a Hit,
}

impl<'a> Row<'a> {
    pub fn all(fight: &'a FightReport, recording: &'a Recording) -> impl Iterator<Item = Row<'a>> {
        fight.attacks.iter().map(|attack| Row { attack, hit: &recording.hits[attack.number as usize - 1] })
    }

    /// How far the audit has a tracker from where it was.
    pub fn error(&self, tracker: usize) -> Option<f32> {
        Some(self.attack.measured.as_ref()?.replays[tracker].feet.as_vec3().distance(self.true_feet(tracker)))
    }

    fn is_close(&self, tracker: usize) -> bool {
        self.error(tracker).is_some_and(|error| error <= CLOSE[tracker])
    }

    fn is_right(&self, tracker: usize) -> bool {
        self.error(tracker).is_some_and(|error| error <= TOLERANCE)
    }

    fn is_estimated(&self) -> Option<bool> {
        self.attack.measured.as_ref().map(|measured| measured.estimated)
    }

    fn true_feet(&self, tracker: usize) -> Vec3 {
        [self.hit.sight.newest, self.hit.sight.current][tracker]
    }

    fn true_replay(&self, tracker: usize, settings: &Settings) -> Option<Vec3> {
        let cuboid = Cuboid::of_player(self.true_feet(tracker), self.hit.sight.height, PADDING);
        self.hit.ray.strike(cuboid, settings.reach as f32)
    }
}

/// Each tracker's misses, and its fouls under each rule. The server's boxes are the audit's, which estimates none.
fn ranges_covering(fight: &FightReport, recording: &Recording) -> Share {
    let settings = Settings::default();
    let judged = || Row::all(fight, recording).filter(|row| row.attack.status.to_string() == "judged");
    let mut counts = Vec::new();
    for (tracker, tally) in fight.tally.trackers.iter().enumerate() {
        counts.push((tally.misses, judged().filter(|row| row.true_replay(tracker, &settings).is_none()).count()));
        for &rule in settings.rules() {
            let is_foul = |row: &Row| {
                let Some((measured, click)) = row.attack.measured.as_ref().zip(row.true_replay(tracker, &settings))
                else {
                    return false;
                };
                let ruling = measured.rulings[rule];
                [ruling.positions.older, ruling.positions.newer].iter().all(|feet| {
                    let allowed = Cuboid::of_player(feet.as_vec3(), ruling.size.height as f32, settings.padding as f32);
                    f64::from(allowed.distance(click)) > settings.threshold
                })
            };
            counts.push((tally.fouls[rule], judged().filter(is_foul).count()));
        }
    }
    Share::of(counts.iter().map(|(count, truth)| (count.least..=count.most).contains(&(*truth as u64))))
}
