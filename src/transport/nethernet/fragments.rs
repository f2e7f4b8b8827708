//! Joins the fragments of SCTP messages, which lie on consecutive TSNs.

use super::chunk::Data;
use crate::model::Timestamp;
use crate::transport::channel::Units;
use std::collections::{BTreeMap, VecDeque};

/// Neighbouring fragments of one message.
#[derive(Debug)]
struct Run {
    pieces: VecDeque<Vec<u8>>,
    begins: bool,
    ends: bool,
    touched: Timestamp,
}

#[derive(Debug, Default)]
pub(crate) struct Fragments {
    /// By first TSN.
    runs: BTreeMap<u64, Run>,
    pub parts: usize,
    pub bytes: usize,
}

impl Fragments {
    /// Takes a fragment that is not a duplicate, and returns the message if that was its last.
    pub(crate) fn add(&mut self, tsn: u64, data: &Data<'_>, now: Timestamp) -> Option<(Vec<u8>, Units)> {
        self.parts += 1;
        self.bytes += data.bytes.len();
        let mut run = Run { pieces: [data.bytes.to_vec()].into(), begins: data.begins, ends: data.ends, touched: now };
        let mut first = tsn;
        let before = self.runs.range(..tsn).next_back();
        if let Some((&start, _)) =
            before.filter(|(start, left)| **start + left.pieces.len() as u64 == tsn && left.joins(&run))
        {
            run = self.runs.remove(&start)?.join(run, now);
            first = start;
        }
        if self.runs.get(&(tsn + 1)).is_some_and(|right| run.joins(right)) {
            run = run.join(self.runs.remove(&(tsn + 1))?, now);
        }
        if !(run.begins && run.ends) {
            self.runs.insert(first, run);
            return None;
        }
        let message = run.pieces.make_contiguous().concat();
        self.parts -= run.pieces.len();
        self.bytes -= message.len();
        Some((message, (first..).take(run.pieces.len()).collect()))
    }

    /// Drops the messages that a missed or abandoned fragment has left open.
    pub(crate) fn forget_before(&mut self, time: Timestamp) {
        for (_, stale) in self.runs.extract_if(.., |_, run| run.touched < time) {
            self.parts -= stale.pieces.len();
            self.bytes -= stale.pieces.iter().map(Vec::len).sum::<usize>();
        }
    }
}

impl Run {
    fn joins(&self, right: &Run) -> bool {
        !self.ends && !right.begins
    }

    /// Moves the shorter run, so that no order of arrival takes quadratic time.
    fn join(mut self, mut right: Run, touched: Timestamp) -> Run {
        if self.pieces.len() >= right.pieces.len() {
            self.pieces.append(&mut right.pieces);
        } else {
            self.pieces.drain(..).rev().for_each(|piece| right.pieces.push_front(piece));
            self.pieces = right.pieces;
        }
        Run { ends: right.ends, touched, ..self }
    }
}
