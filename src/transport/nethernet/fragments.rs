//! Joins the fragments of SCTP messages.

use super::chunk::{Data, Numbering};
use crate::model::Timestamp;
use crate::transport::channel::Units;
use std::collections::{BTreeMap, VecDeque};

/// The fragments that are numbered together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Series {
    /// All of DATA, by TSN.
    Plain,
    /// One message of I-DATA. Each stream counts its ordered and its unordered messages apart.
    Interleaved { stream: u16, is_ordered: bool, message: u32 },
}

/// Neighbouring fragments of one message.
#[derive(Debug)]
struct Run {
    /// Each with its TSN.
    pieces: VecDeque<(u64, Vec<u8>)>,
    is_binary: bool,
    begins: bool,
    ends: bool,
    touched: Timestamp,
}

#[derive(Debug, Default)]
pub(crate) struct Fragments {
    /// By the number of the first fragment.
    runs: BTreeMap<(Series, u64), Run>,
    pub parts: usize,
    pub bytes: usize,
}

impl Fragments {
    /// Takes a fragment with a new TSN. If that was its message's last, returns the bytes, if binary, and the TSNs.
    pub(crate) fn add(&mut self, tsn: u64, data: &Data<'_>, now: Timestamp) -> Option<(Option<Vec<u8>>, Units)> {
        let &Data { stream, is_ordered, is_binary, begins, ends, .. } = data;
        let (series, number) = match data.numbering {
            Numbering::Plain { .. } => (Series::Plain, tsn),
            Numbering::Interleaved { message, fragment } => {
                (Series::Interleaved { stream, is_ordered, message }, fragment.into())
            }
        };
        let mut run = Run { pieces: [(tsn, data.bytes.to_vec())].into(), is_binary, begins, ends, touched: now };
        let mut first = number;
        if let Some((&(_, start), left)) = self.runs.range((series, 0)..=(series, number)).next_back() {
            let next = start + left.pieces.len() as u64;
            // A faulty sender has used the number twice.
            if next > number {
                return None;
            }
            if next == number && left.joins(&run) {
                run = self.runs.remove(&(series, start))?.join(run, now);
                first = start;
            }
        }
        self.parts += 1;
        self.bytes += data.bytes.len();
        if self.runs.get(&(series, number + 1)).is_some_and(|right| run.joins(right)) {
            run = run.join(self.runs.remove(&(series, number + 1))?, now);
        }
        if !(run.begins && run.ends) {
            self.runs.insert((series, first), run);
            return None;
        }
        let (units, pieces): (Units, Vec<_>) = run.pieces.into_iter().unzip();
        let message = pieces.concat();
        self.parts -= pieces.len();
        self.bytes -= message.len();
        Some((run.is_binary.then_some(message), units))
    }

    /// Drops the messages that a missed or abandoned fragment has left open.
    pub(crate) fn forget_before(&mut self, time: Timestamp) {
        for (_, stale) in self.runs.extract_if(.., |_, run| run.touched < time) {
            self.parts -= stale.pieces.len();
            self.bytes -= stale.pieces.iter().map(|(_, piece)| piece.len()).sum::<usize>();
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
