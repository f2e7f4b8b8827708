//! The order in which inputs are read, whatever order they were given in.
//!
//! Rotated captures follow each other. Fight files come last, so that a capture counts in place of its own fights,
//! and each session's files come together.

use super::Input;
use super::preview::{self, FirstSeconds, SortKey};
use crate::engine::{FlowKey, IDLE_TIMEOUT};
use crate::model::{Span, Timestamp};
use std::collections::{BTreeMap, HashSet, VecDeque};

/// How far a rotated file may start before the one that it follows has ended.
const OVERLAP: Span = Span::millis(100);

struct QueuedCapture {
    input: Input,
    /// Kept once it has been read in full, as many files may ask whether this one follows them.
    first_seconds: Option<FirstSeconds>,
}

impl QueuedCapture {
    fn continues(&mut self, is_open: &impl Fn(&FlowKey) -> bool) -> bool {
        if self.first_seconds.is_none() {
            self.first_seconds = preview::first_seconds(&self.input, is_open).continue_value();
        }
        self.first_seconds.as_ref().is_none_or(|first_seconds| first_seconds.resumed.iter().any(is_open))
    }

    fn ends_by(&self, time: Timestamp) -> bool {
        self.first_seconds.as_ref().and_then(|first_seconds| first_seconds.end).is_some_and(|end| end <= time)
    }
}

pub(crate) struct InputOrder {
    /// By their first timestamp, and then in the order of their names.
    captures: BTreeMap<(Timestamp, usize), QueuedCapture>,
    others: VecDeque<Input>,
}

/// A name without its digits, which is what the files of one rotation usually share.
fn stem(name: &str) -> String {
    name.replace(|c: char| c.is_ascii_digit(), "")
}

/// Drops copies. One of a later file of a rotation would start in mid-fight, and so pass for another fight.
fn drop_copies(captures: &mut Vec<(Timestamp, Input)>) {
    let mut seen = HashSet::new();
    let mut is_copy = Vec::new();
    for peers in captures.chunk_by(|a, b| a.0 == b.0) {
        for (_, input) in peers {
            is_copy.push(peers.len() > 1 && preview::digest(input).is_some_and(|digest| !seen.insert(digest)));
        }
    }
    let mut is_copy = is_copy.into_iter();
    captures.retain(|_| is_copy.next() != Some(true));
}

impl InputOrder {
    pub(crate) fn new(inputs: Vec<Input>) -> InputOrder {
        let (mut captures, mut others, mut fights) = (Vec::new(), VecDeque::new(), Vec::new());
        let several = inputs.len() > 1;
        for input in inputs {
            match several.then(|| preview::sort_key(&input)).flatten() {
                Some(SortKey::Capture(time)) => captures.push((time, input)),
                Some(SortKey::FightFile(session)) => fights.push((session, input)),
                None => others.push_back(input),
            }
        }
        captures.sort_by(|a, b| (a.0, &a.1.name.path).cmp(&(b.0, &b.1.name.path)));
        drop_copies(&mut captures);
        fights.sort_by_key(|(session, _)| *session);
        others.extend(fights.into_iter().map(|(_, input)| input));
        let captures = (0..)
            .zip(captures)
            .map(|(rank, (start, input))| ((start, rank), QueuedCapture { input, first_seconds: None }))
            .collect();
        InputOrder { captures, others }
    }

    /// The capture that carries on the connections which were open when the one called `name` ended.
    pub(crate) fn continuation(
        &mut self,
        name: &str,
        end: Timestamp,
        is_open: impl Fn(&FlowKey) -> bool,
    ) -> Option<Input> {
        let from = (end - OVERLAP, 0);
        let earliest = self
            .captures
            .range_mut(from..(end + IDLE_TIMEOUT, 0))
            .find_map(|(key, capture)| capture.continues(&is_open).then_some(*key))?;
        // Names settle only what content leaves open: the same connections recorded at two places, and a file so
        // short that all of them are silent in it.
        let own_stem = stem(name);
        let relative = self
            .captures
            .range_mut(from..=(earliest.0 + OVERLAP, usize::MAX))
            .filter(|(_, capture)| stem(&capture.input.name.path) == own_stem)
            .find_map(|(key, capture)| (capture.continues(&is_open) || capture.ends_by(earliest.0)).then_some(*key));
        self.captures.remove(&relative.unwrap_or(earliest)).map(|capture| capture.input)
    }

    pub(crate) fn next_input(&mut self) -> Option<Input> {
        self.captures.pop_first().map(|(_, capture)| capture.input).or_else(|| self.others.pop_front())
    }
}
