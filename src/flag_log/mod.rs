//! Ties the flags in Oomph's log to the packets that raised them.

mod clock;
mod fields;
mod group;
mod parse;
mod stamp;

pub(crate) use clock::nearest_zone;
pub(crate) use parse::{FlagLog, LoggedFlag};

use crate::engine::{Event, Flag};
use crate::model::{Span, Timestamp};
use group::{Group, SLACK, distances_agree};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// One that fails a rule, or that could not be measured.
#[derive(Clone, Debug)]
pub(crate) struct Packet {
    pub flag: Flag,
    pub session: u32,
    /// Whether the replay raises a flag at it.
    pub is_raised: bool,
}

impl Packet {
    fn time(&self) -> Timestamp {
        self.flag.at.time
    }

    /// A failure's is never zero.
    pub(crate) fn distance(&self) -> Option<f64> {
        Some(self.flag.value).filter(|&blocks| blocks > 0.0)
    }
}

/// How a logged flag compares with the replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub(crate) enum Fit {
    Reproduced,
    OtherDistance,
    NotRaised,
    NotMeasured,
    NoPacket,
}

#[derive(Debug)]
pub(crate) struct Tie {
    pub line: LoggedFlag,
    /// The line's, by the capture's clock.
    pub time: Timestamp,
    pub packet: Option<Packet>,
}

impl Tie {
    pub(crate) fn fit(&self) -> Fit {
        match &self.packet {
            None => Fit::NoPacket,
            Some(packet) if packet.distance().is_none() => Fit::NotMeasured,
            Some(packet) if !distances_agree(&self.line, packet) => Fit::OtherDistance,
            Some(packet) if packet.is_raised => Fit::Reproduced,
            Some(_) => Fit::NotRaised,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct LogOutcome {
    /// The lines that fall within a session of their player, in the log's order.
    pub ties: Vec<Tie>,
    /// How far the log's clock is ahead of the capture's.
    pub offset: Span,
    pub has_dates: bool,
    /// Lines about players who have no session in the report, and those from outside their player's sessions.
    pub other_players: u64,
    pub other_times: u64,
    pub other_detections: u64,
    pub incomplete: u64,
    /// Replayed flags that no line has, between the log's first line and its last.
    pub unlogged: u64,
}

/// What the input holds of one player.
#[derive(Default)]
struct Presence {
    sessions: Vec<RangeInclusive<Timestamp>>,
    packets: Vec<Packet>,
}

/// Keeps the sessions and packets of a run for a log to be held against.
#[derive(Default)]
pub(crate) struct Record(BTreeMap<String, Presence>);

impl Record {
    pub(crate) fn add(&mut self, event: &Event) {
        match event {
            Event::Session(session) => {
                let Some(player) = &session.player else { return };
                let span = session.start - SLACK..=session.start + session.duration + SLACK;
                self.0.entry(player.clone()).or_default().sessions.push(span);
            }
            Event::Flags(report) => {
                let own = &mut self.0.entry(report.attacker.clone()).or_default().packets;
                for (flags, is_raised) in [(&report.flags, true), (&report.unraised, false)] {
                    own.extend(flags.iter().map(|flag| Packet {
                        flag: flag.clone(),
                        session: report.session,
                        is_raised,
                    }));
                }
            }
            Event::File(_) | Event::Fight(_) => {}
        }
    }

    /// `is_shown` is whether the report covers a time.
    pub(crate) fn tie(&self, log: FlagLog, is_shown: impl Fn(Timestamp) -> bool) -> LogOutcome {
        let mut outcome = LogOutcome {
            has_dates: log.flags.iter().all(|line| line.stamp.has_date),
            other_detections: log.others,
            incomplete: log.incomplete,
            ..LogOutcome::default()
        };
        let times = || log.flags.iter().map(|line| line.stamp.time);
        let (Some(first), Some(last)) = (times().min(), times().max()) else { return outcome };
        let (lines, strangers): (Vec<_>, Vec<_>) =
            log.flags.into_iter().partition(|line| self.0.contains_key(&line.player));
        outcome.other_players = strangers.len() as u64;
        let groups = self.groups(lines);
        let offset = clock::offset(&groups, outcome.has_dates);
        for group in &groups {
            for (line, place) in group.lines.iter().zip(group.ties(offset)) {
                let (time, packet) = (line.stamp.time - offset, place.map(|place| group.packets[place].clone()));
                let is_covered =
                    is_shown(time) && self.0[&line.player].sessions.iter().any(|span| span.contains(&time));
                if packet.is_some() || is_covered {
                    outcome.ties.push(Tie { line: line.clone(), time, packet });
                } else {
                    outcome.other_times += 1;
                }
            }
        }
        outcome.ties.sort_by_key(|tie| tie.line.line);
        let is_due = |packet: &&Packet| packet.is_raised && (first - offset..=last - offset).contains(&packet.time());
        let due = self.0.values().flat_map(|player| &player.packets).filter(is_due).count();
        let logged = outcome.ties.iter().filter_map(|tie| tie.packet.as_ref()).filter(is_due).count();
        LogOutcome { offset, unlogged: (due - logged) as u64, ..outcome }
    }

    fn groups(&self, lines: Vec<LoggedFlag>) -> Vec<Group> {
        let mut groups: BTreeMap<(String, &str), Group> = BTreeMap::new();
        for line in lines {
            let group = groups.entry((line.player.clone(), line.rule.name)).or_default();
            group.resolution = group.resolution.max(line.stamp.resolution);
            group.lines.push(line);
        }
        for ((player, rule), group) in &mut groups {
            group.packets.extend(self.0[player].packets.iter().filter(|it| it.flag.rule.name == *rule).cloned());
            group.packets.sort_by_key(|packet| packet.flag.at);
            group.lines.sort_by_key(|line| line.stamp.time);
        }
        groups.into_values().collect()
    }
}
