//! The figures over many sessions, and the seeds that went wrong.

use super::scenario::{End, Hitbox, Kind, Probes, Scenario};
use super::score::{Score, Share};
use std::collections::BTreeMap;
use std::fmt;

/// Of each kind of failure, so many are shown with their parameters.
const SHOWN_IN_FULL: usize = 5;
const SHOWN_AS_SEEDS: usize = 40;

pub struct Summary(pub Vec<Score>);

/// What one session adds to a figure, if it counts towards it.
pub type Measure = fn(&Score) -> Option<Share>;

fn is_plain(score: &Score) -> bool {
    score.scenario.hitbox == Hitbox::Honest && !score.scenario.misses_frames && !is_short(score)
}

fn is_short(score: &Score) -> bool {
    score.scenario.hits < 100
}

fn verdict_is(score: &Score, verdict: &str) -> Share {
    Share::of([score.verdict == verdict])
}

pub const HONEST_HITS_UNEXPLAINED: Measure = |it| is_plain(it).then_some(it.unexplained);
pub const HONEST_EXPLAINED: Measure = |it| is_plain(it).then(|| verdict_is(it, "explained"));
pub const LARGER_UNEXPLAINED: Measure =
    |it| (it.scenario.hitbox == Hitbox::Larger).then(|| verdict_is(it, "unexplained"));
pub const PART_TIME_UNEXPLAINED: Measure =
    |it| (it.scenario.hitbox == Hitbox::PartTime).then(|| verdict_is(it, "unexplained"));
pub const ENLARGED_EXPLAINED: Measure =
    |it| matches!(it.scenario.hitbox, Hitbox::Larger | Hitbox::PartTime).then(|| verdict_is(it, "explained"));
pub const OWN_POSITION: Measure =
    |it| (is_plain(it) && it.scenario.server.probes == Probes::None).then_some(it.own_position_close);
pub const OWN_POSITION_EXACT: Measure = |it| OWN_POSITION(it).map(|_| it.own_position_right);
pub const CERTAIN_AND_RIGHT: Measure = |it| is_plain(it).then_some(it.certain_and_right);
pub const ESTIMATED_DESPITE_PROBES: Measure =
    |it| (is_plain(it) && it.scenario.server.probes == Probes::EveryBatch).then_some(it.estimated);
pub const RANGES_COVERING: Measure = |it| is_plain(it).then_some(it.ranges_covering);
pub const JUDGED: Measure = |it| is_plain(it).then_some(it.judged);
pub const JUDGED_WITH_GAPS: Measure = |it| it.scenario.misses_frames.then_some(it.judged);
pub const UNEXPLAINED_WITH_GAPS: Measure = |it| it.scenario.misses_frames.then_some(it.unexplained);
pub const UNEXPLAINED_IF_SHORT: Measure = |it| is_short(it).then_some(it.unexplained);
pub const AT_LIMIT: Measure = |it| (it.scenario.hitbox == Hitbox::AtLimit).then_some(it.at_limit);
pub const UNEXPLAINED_AT_LIMIT: Measure = |it| AT_LIMIT(it).map(|_| it.unexplained);
pub const EXPLAINED_AT_LIMIT: Measure = |it| AT_LIMIT(it).map(|_| verdict_is(it, "explained"));
pub const LONG_REACH_UNEXPLAINED: Measure =
    |it| (it.scenario.hitbox == Hitbox::LongReach).then(|| verdict_is(it, "unexplained"));
pub const LONGER_REACH_UNEXPLAINED: Measure =
    |it| (it.scenario.hitbox == Hitbox::LongerReach).then(|| verdict_is(it, "unexplained"));
pub const LONG_REACH_EXPLAINED: Measure = |it| (it.scenario.hitbox.reach() > 3.0).then(|| verdict_is(it, "explained"));
pub const WRONGLY_TOO_FAR: Measure = |it| Some(it.wrongly_too_far);

/// The percentage that a figure should have.
#[derive(Clone, Copy)]
enum Target {
    Zero,
    AtLeast(f64),
    Open,
}

const FIGURES: [(&str, Measure, Target); 21] = [
    ("Honest hits that are unexplained", HONEST_HITS_UNEXPLAINED, Target::Zero),
    ("Honest sessions that are explained", HONEST_EXPLAINED, Target::AtLeast(99.0)),
    ("Sessions with a box 0.15 larger that are unexplained", LARGER_UNEXPLAINED, Target::AtLeast(99.0)),
    ("Sessions 0.25 larger on one swing in four that are unexplained", PART_TIME_UNEXPLAINED, Target::AtLeast(99.0)),
    ("Enlarged sessions that are explained", ENLARGED_EXPLAINED, Target::Zero),
    ("The client's own position is right, without probes", OWN_POSITION, Target::AtLeast(95.0)),
    ("The same, to 0.001 block", OWN_POSITION_EXACT, Target::Open),
    ("Rows not estimated whose positions are right", CERTAIN_AND_RIGHT, Target::AtLeast(99.0)),
    ("Rows estimated, with a probe in every batch", ESTIMATED_DESPITE_PROBES, Target::Zero),
    ("Counts whose range covers the truth", RANGES_COVERING, Target::Open),
    ("Attacks judged", JUDGED, Target::Open),
    ("Attacks judged, with 1 frame in 1,000 missed", JUDGED_WITH_GAPS, Target::AtLeast(85.0)),
    ("Honest hits that are unexplained, with 1 frame in 1,000 missed", UNEXPLAINED_WITH_GAPS, Target::Zero),
    ("Honest hits that are unexplained, in sessions of 12 to 31 hits", UNEXPLAINED_IF_SHORT, Target::Zero),
    ("Hits from 2.95 to 3 blocks, in honest sessions at the limit of reach", AT_LIMIT, Target::Open),
    ("Hits that are unexplained, in those sessions", UNEXPLAINED_AT_LIMIT, Target::Zero),
    ("Those sessions that are explained", EXPLAINED_AT_LIMIT, Target::AtLeast(99.0)),
    ("Sessions with a reach of 3.3 that are unexplained", LONG_REACH_UNEXPLAINED, Target::AtLeast(99.0)),
    ("Sessions with a reach of 4 that are unexplained", LONGER_REACH_UNEXPLAINED, Target::AtLeast(99.0)),
    ("Sessions with a long reach that are explained", LONG_REACH_EXPLAINED, Target::Zero),
    ("Hits within reach that are proven to be beyond it, in any session", WRONGLY_TOO_FAR, Target::Zero),
];

type Group = (&'static str, fn(&Scenario) -> bool);

const GROUPS: [Group; 14] = [
    ("snap", |it| it.client.kind == Kind::Snap),
    ("lerp", |it| it.client.kind == Kind::Lerp),
    ("drawn", |it| it.client.kind == Kind::Drawn),
    ("no probes", |it| it.server.probes == Probes::None),
    ("sparse probes", |it| matches!(it.server.probes, Probes::Sparse(_))),
    ("a probe in every batch", |it| it.server.probes == Probes::EveryBatch),
    ("direct", |it| it.proxy.is_none()),
    ("behind a proxy", |it| it.proxy.is_some()),
    ("captured at the server", |it| it.captured_at == End::Server),
    ("captured at the client", |it| it.captured_at == End::Client),
    ("stalls", |it| it.client.stalls_every.is_some()),
    ("loss", |it| it.outer_path().loss > 0.0),
    ("over 100 ms each way", |it| it.outer_path().down > 100 * super::MILLISECOND),
    ("moves at the tick", |it| it.client.ticks_on_arrival),
];

impl Target {
    fn is_missed_by(self, share: Share) -> bool {
        match self {
            Target::Zero => share.part > 0,
            Target::AtLeast(percent) => share.percent() < percent,
            Target::Open => false,
        }
    }
}

impl Summary {
    pub fn total(&self, measure: Measure) -> Share {
        self.0.iter().filter_map(measure).sum()
    }

    fn write_targets(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "| | Measure | Result | Share | Target |\n|---|---|---|---|---|")?;
        for (letter, (name, measure, target)) in ('A'..).zip(FIGURES) {
            let share = self.total(measure);
            let wanted = match target {
                Target::Zero => "0".to_owned(),
                Target::AtLeast(percent) => format!("{percent}%"),
                Target::Open => String::new(),
            };
            let mark = if target.is_missed_by(share) { ", missed" } else { "" };
            let (part, whole, percent) = (share.part, share.whole, share.percent());
            writeln!(f, "| {letter} | {name} | {part} of {whole} | {percent:.2}% | {wanted}{mark} |")?;
        }
        Ok(())
    }

    fn write_groups(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters: String = ('A'..).take(FIGURES.len()).map(|letter| format!(" {letter:>6} |")).collect();
        writeln!(f, "\n| {:22} |{letters}\n|{}", "Sessions", "---|".repeat(FIGURES.len() + 1))?;
        for (name, belongs) in GROUPS {
            write!(f, "| {name:22} |")?;
            for (_, measure, target) in FIGURES {
                let share: Share = self.0.iter().filter(|score| belongs(&score.scenario)).filter_map(measure).sum();
                match target {
                    _ if share.whole == 0 => write!(f, " {:6} |", "")?,
                    Target::Zero => write!(f, " {:6} |", share.part)?,
                    _ => write!(f, " {:5.1}% |", share.percent())?,
                }
            }
            writeln!(f)?;
        }
        Ok(())
    }

    /// The sessions that miss a target by themselves, the worst first.
    fn write_failures(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, measure, target) in FIGURES {
            let shares = self.0.iter().filter_map(|score| Some((score, measure(score)?)));
            let mut failures: Vec<_> = shares.filter(|&(_, share)| target.is_missed_by(share)).collect();
            if failures.is_empty() {
                continue;
            }
            failures.sort_by_key(|(_, Share { part, whole })| {
                std::cmp::Reverse(if matches!(target, Target::Zero) { *part } else { whole - part })
            });
            let mut grounds = BTreeMap::<&str, usize>::new();
            failures.iter().for_each(|(score, _)| *grounds.entry(&score.ground).or_default() += 1);
            let seeds: Vec<u64> = failures.iter().take(SHOWN_AS_SEEDS).map(|(score, _)| score.scenario.seed).collect();
            writeln!(f, "\n## {name}: missed in {} sessions\n{grounds:?}\nSeeds: {seeds:?}", failures.len())?;
            for (score, Share { part, whole }) in failures.iter().take(SHOWN_IN_FULL) {
                writeln!(f, "- {part} of {whole}, {}. {}\n  {}", score.ground, score.scenario, score.details)?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_targets(f)?;
        self.write_groups(f)?;
        self.write_failures(f)
    }
}
