//! A set of numbers that mostly arrive in order.

use std::ops::Range;

/// Past this many runs the oldest hole is closed: whatever belonged there is far too late to matter.
const MOST_RUNS: usize = 4096;

#[derive(Clone, Debug, Default)]
pub(crate) struct RangeSet {
    /// Sorted, and never touching.
    runs: Vec<Range<u64>>,
    closed: u64,
}

impl RangeSet {
    /// Returns whether the number is new.
    #[inline]
    pub(crate) fn insert(&mut self, number: u64) -> bool {
        if let Some(last) = self.runs.last_mut().filter(|last| last.end == number) {
            last.end += 1;
            return true;
        }
        let is_new = self.first_absent(number..number + 1).is_some();
        if is_new {
            self.fill(number..number + 1);
        }
        is_new
    }

    pub(crate) fn fill(&mut self, range: Range<u64>) {
        if let Some(last) = self.runs.last_mut().filter(|last| last.end == range.start) {
            last.end = last.end.max(range.end);
            return;
        }
        let first = self.runs.partition_point(|run| run.end < range.start);
        let last = self.runs.partition_point(|run| run.start <= range.end).max(first);
        let merged =
            self.runs[first..last].iter().fold(range, |all, run| all.start.min(run.start)..all.end.max(run.end));
        self.runs.splice(first..last, [merged]);
        if self.runs.len() > MOST_RUNS {
            let oldest = self.runs.remove(0);
            self.closed += self.runs[0].start - oldest.end;
            self.runs[0].start = oldest.start;
        }
    }

    #[inline]
    pub(crate) fn first_absent(&self, range: Range<u64>) -> Option<u64> {
        let covering = self.runs.get(self.runs.partition_point(|run| run.end <= range.start));
        let absent = covering.filter(|run| run.start <= range.start).map_or(range.start, |run| run.end);
        (absent < range.end).then_some(absent)
    }

    /// One past the highest number.
    pub(crate) fn end(&self) -> Option<u64> {
        self.runs.last().map(|run| run.end)
    }

    /// How many numbers between the lowest and the highest never came.
    pub(crate) fn skipped(&self) -> u64 {
        self.closed + self.runs.windows(2).map(|pair| pair[1].start - pair[0].end).sum::<u64>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use std::collections::BTreeSet;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
        #[test]
        fn agrees_with_a_plain_set(steps in prop::collection::vec((0..60u64, 1..4u64), 0..60)) {
            let (mut set, mut plain) = (RangeSet::default(), BTreeSet::new());
            for (start, length) in steps {
                let range = start..start + length;
                prop_assert_eq!(set.first_absent(range.clone()), range.clone().find(|n| !plain.contains(n)));
                if length == 1 {
                    prop_assert_eq!(set.insert(start), plain.insert(start));
                } else {
                    set.fill(range.clone());
                    plain.extend(range);
                }
            }
        }
    }
}
