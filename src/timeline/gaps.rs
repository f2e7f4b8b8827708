//! The recent gaps of a session.

use super::{Gap, GapKind};
use crate::model::{Moment, Timestamp};
use crate::transport::Interval;
use std::collections::VecDeque;
use strum::VariantArray;

/// For each kind, intervals that are in order and do not touch.
#[derive(Debug, Default)]
pub(crate) struct Gaps([VecDeque<Interval>; GapKind::VARIANTS.len()]);

/// How many lie wholly before `time`, not counting the last of those: a target that has not moved since is still in doubt.
fn obsolete(intervals: &VecDeque<Interval>, time: Timestamp) -> usize {
    intervals.partition_point(|interval| interval.until.time < time).saturating_sub(1)
}

impl Gaps {
    pub(crate) fn add(&mut self, kind: GapKind, mut interval: Interval) {
        let intervals = &mut self.0[kind as usize];
        while let Some(last) = intervals.pop_back_if(|last| last.until.time >= interval.since) {
            interval = Interval { since: interval.since.min(last.since), until: interval.until.max(last.until) };
        }
        intervals.push_back(interval);
    }

    pub(crate) fn forget_before(&mut self, time: Timestamp) {
        for intervals in &mut self.0 {
            intervals.drain(..obsolete(intervals, time));
        }
    }

    /// The gaps that bear on this part of the session, in the order that they start.
    pub(crate) fn around(&self, start: Timestamp, end: Moment) -> Vec<Gap> {
        let of_kind = |&kind: &GapKind| {
            let intervals = &self.0[kind as usize];
            let relevant =
                intervals.range(obsolete(intervals, start)..).take_while(|interval| interval.since <= end.time);
            relevant.map(move |&Interval { since, until }| Gap { kind, since, until })
        };
        let mut gaps: Vec<Gap> = GapKind::VARIANTS.iter().flat_map(of_kind).collect();
        gaps.sort_by_key(|gap| gap.since);
        gaps
    }
}
