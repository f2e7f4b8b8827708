//! The recent gaps of a session.

use super::{Gap, GapKind};
use crate::model::{Moment, Timestamp};
use crate::transport::Stretch;
use std::collections::VecDeque;
use strum::VariantArray;

/// For each kind, stretches that are in order and do not touch.
#[derive(Debug, Default)]
pub struct Gaps([VecDeque<Stretch>; GapKind::VARIANTS.len()]);

/// How many lie wholly before `time`, not counting the last of those: a target that has not moved since is still in doubt.
fn obsolete(stretches: &VecDeque<Stretch>, time: Timestamp) -> usize {
    stretches.partition_point(|stretch| stretch.until.time < time).saturating_sub(1)
}

impl Gaps {
    pub fn add(&mut self, kind: GapKind, mut stretch: Stretch) {
        let stretches = &mut self.0[kind as usize];
        while let Some(last) = stretches.pop_back_if(|last| last.until.time >= stretch.since) {
            stretch = Stretch { since: stretch.since.min(last.since), until: stretch.until.max(last.until) };
        }
        stretches.push_back(stretch);
    }

    pub fn forget_before(&mut self, time: Timestamp) {
        for stretches in &mut self.0 {
            stretches.drain(..obsolete(stretches, time));
        }
    }

    /// The gaps that bear on this part of the session, in the order that they start.
    pub fn around(&self, start: Timestamp, end: Moment) -> Vec<Gap> {
        let of_kind = |&kind: &GapKind| {
            let stretches = &self.0[kind as usize];
            let relevant =
                stretches.range(obsolete(stretches, start)..).take_while(|stretch| stretch.since <= end.time);
            relevant.map(move |&Stretch { since, until }| Gap { kind, since, until })
        };
        let mut gaps: Vec<Gap> = GapKind::VARIANTS.iter().flat_map(of_kind).collect();
        gaps.sort_by_key(|gap| gap.since);
        gaps
    }
}
