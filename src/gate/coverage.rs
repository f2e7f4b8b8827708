//! How much of the evidence could be judged.

use crate::audit::Tally;
use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Coverage {
    pub judged: u64,
    pub attacks: u64,
}

impl Coverage {
    pub(super) fn add(&mut self, tally: &Tally) {
        self.judged += tally.judged;
        self.attacks += tally.attacks;
    }

    /// Says so if less than `least` percent of `place` is judged. Nothing at all is never enough.
    pub(super) fn shortfall(self, place: &str, least: f64) -> Option<String> {
        let Coverage { judged, attacks } = self;
        let is_thin = judged == 0 || (judged * 100) as f64 / (attacks as f64) < least;
        is_thin.then(|| {
            format!(
                "only {judged} of {attacks} attacks in {place} can be judged ({}%, and --min-judged is {least}); \
                 `hitaudit analyze` says why",
                self.percent()
            )
        })
    }

    /// To a tenth, and rounded down, so that a share that falls short never reads as enough.
    fn percent(self) -> f64 {
        (self.judged * 1000).checked_div(self.attacks).unwrap_or(0) as f64 / 10.0
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} attacks judged ({}%)", self.judged, self.attacks, self.percent())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_share_itself_is_enough_and_none_never_is() {
        let is_thin = |judged, attacks, least| Coverage { judged, attacks }.shortfall("all", least).is_some();
        assert!(!is_thin(19, 20, 95.0) && !is_thin(951, 1000, 95.1) && !is_thin(1, 20, 0.0));
        assert!(is_thin(9499, 10_000, 95.0) && is_thin(0, 20, 0.0));
        assert_eq!(Coverage { judged: 9499, attacks: 10_000 }.to_string(), "9499 of 10000 attacks judged (94.9%)");
    }
}
