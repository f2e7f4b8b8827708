//! Matches the client's echoes to the server's latency probes.

use crate::model::{Moment, Span, Timestamp};
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::rc::Rc;

/// Echoes confirm promptly enough when the median gap between answered probes is at most this.
const DENSE: Span = Span::millis(100);
/// A client this far behind is not answering.
const MOST_UNANSWERED: usize = 1024;
const MOST_PASSED_OVER: usize = 32;

/// Events refer to the probe that follows them before it is sent, so the fields are filled in later.
#[derive(Debug, Default)]
pub(crate) struct Probe {
    pub sent: OnceCell<Timestamp>,
    /// Its own echo or a later probe's. By then the server knows that the client has had it.
    pub answered: OnceCell<Moment>,
    /// Its own echo, which alone shows when the client had it.
    pub echoed: OnceCell<Moment>,
}

#[derive(Debug, Default)]
pub(crate) struct Probes {
    pub next: Rc<Probe>,
    unanswered: VecDeque<(u64, Rc<Probe>)>,
    /// Stamps that need no answer any more, but whose echo would be no sign of a gap.
    passed_over: VecDeque<u64>,
    last_answered: Option<Timestamp>,
    pub last_echo: Timestamp,
    median: Median,
}

fn answers(echo: u64, stamp: u64) -> bool {
    [1_000_000, 1000, 1].iter().any(|&factor| stamp.wrapping_mul(factor) == echo)
}

impl Probes {
    pub(crate) fn send(&mut self, stamp: u64, time: Timestamp) -> Rc<Probe> {
        let probe = std::mem::take(&mut self.next);
        probe.sent.get_or_init(|| time);
        if self.unanswered.len() == MOST_UNANSWERED {
            self.unanswered.pop_front();
        }
        self.unanswered.push_back((stamp, Rc::clone(&probe)));
        probe
    }

    pub(crate) fn pass_over(&mut self, stamp: u64) {
        self.passed_over.truncate(MOST_PASSED_OVER - 1);
        self.passed_over.push_front(stamp);
    }

    /// Returns whether the echo is of a probe that was seen.
    pub(crate) fn echo(&mut self, echo: u64, at: Moment) -> bool {
        let Some(index) = self.unanswered.iter().position(|(stamp, _)| answers(echo, *stamp)) else {
            return self.passed_over.iter().any(|&stamp| answers(echo, stamp));
        };
        self.unanswered[index].1.echoed.get_or_init(|| at);
        let mut sent = None;
        for _ in 0..=index {
            if let Some((stamp, probe)) = self.unanswered.pop_front() {
                probe.answered.get_or_init(|| at);
                sent = probe.sent.get().copied();
                self.pass_over(stamp);
            }
        }
        if let (Some(earlier), Some(later)) = (std::mem::replace(&mut self.last_answered, sent), sent) {
            self.median.add(later - earlier);
        }
        self.last_echo = at.time;
        true
    }

    pub(crate) fn unanswered(&self) -> usize {
        self.unanswered.len()
    }

    pub(crate) fn are_dense(&self) -> bool {
        self.median.is_dense()
    }
}

/// Enough of the gaps to tell on which side of `DENSE` their median lies.
#[derive(Debug, Default)]
struct Median {
    surplus_short: i64,
    longest_short: Option<Span>,
    shortest_long: Option<Span>,
}

impl Median {
    fn add(&mut self, gap: Span) {
        if gap <= DENSE {
            self.surplus_short += 1;
            self.longest_short = self.longest_short.max(Some(gap));
        } else {
            self.surplus_short -= 1;
            self.shortest_long = Some(self.shortest_long.map_or(gap, |shortest| shortest.min(gap)));
        }
    }

    fn is_dense(&self) -> bool {
        match (self.surplus_short, self.longest_short, self.shortest_long) {
            (0, Some(short), Some(long)) => short + long <= DENSE + DENSE,
            (surplus, ..) => surplus > 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_echo_at_any_scale_answers_its_probe_and_those_before() {
        for factor in [1, 1000, 1_000_000] {
            let mut probes = Probes::default();
            let sent = [7, u64::MAX - 5, 9].map(|stamp| probes.send(stamp, Timestamp(0)));
            assert!(probes.echo((u64::MAX - 5).wrapping_mul(factor), Moment::default()));
            assert_eq!(sent.each_ref().map(|probe| probe.answered.get().is_some()), [true, true, false]);
            assert_eq!(sent.map(|probe| probe.echoed.get().is_some()), [false, true, false]);
            assert!(probes.echo(7 * factor, Moment::default()), "a late answer is no gap");
            assert!(!probes.echo(8, Moment::default()));
        }
    }

    #[test]
    fn density_goes_by_the_median_gap() {
        let dense = |gaps: &[i64]| {
            let mut median = Median::default();
            gaps.iter().for_each(|&gap| median.add(Span::millis(gap)));
            median.is_dense()
        };
        assert!(dense(&[50, 100, 9000]) && dense(&[50, 150]));
        assert!(!dense(&[]) && !dense(&[50, 151]) && !dense(&[1, 101, 101]));
    }
}
