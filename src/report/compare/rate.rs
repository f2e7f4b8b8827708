//! A count of fouls as a rate, with what chance leaves open.

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_964;

#[derive(Clone, Copy, Debug)]
pub(super) struct Rate {
    pub count: u64,
    pub of: u64,
}

impl Rate {
    pub(super) fn value(self) -> Option<f64> {
        (self.of > 0).then(|| self.count as f64 / self.of as f64)
    }

    /// Wilson's score interval, which holds up at a count of zero.
    pub(super) fn interval(self) -> [f64; 2] {
        let Some(rate) = self.value() else { return [0.0, 1.0] };
        let (count, of) = (self.count as f64, self.of as f64);
        let (middle, half) = (count + Z * Z / 2.0, Z * (count * (1.0 - rate) + Z * Z / 4.0).sqrt());
        let end = |edge: f64| edge / (of + Z * Z);
        [
            if self.count == 0 { 0.0 } else { end(middle - half) },
            if self.count == self.of { 1.0 } else { end(middle + half) },
        ]
    }

    /// The intervals must not even touch. That is stricter than a 5% test, as it should be where fouls come in runs.
    pub(super) fn is_clearly_below(self, other: Rate) -> bool {
        self.interval()[1] < other.interval()[0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_solve_the_score_equation() {
        for (count, of) in [(34, 135), (1, 176), (0, 20), (29, 29)] {
            let rate = Rate { count, of };
            for end in rate.interval().into_iter().filter(|&end| end > 0.0 && end < 1.0) {
                let score = (rate.value().unwrap() - end).abs() / (end * (1.0 - end) / of as f64).sqrt();
                assert!((score - Z).abs() < 1e-9, "{rate:?}");
            }
        }
        assert_eq!(Rate { count: 0, of: 0 }.interval(), [0.0, 1.0]);
    }
}
