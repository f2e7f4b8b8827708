//! Keeps a fight that several inputs hold from counting more than once.

use crate::timeline::Fingerprint;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(crate) struct Repeats {
    whole: FxHashSet<Fingerprint>,
    /// The most attacks seen in a fight, by its first attack.
    longest: FxHashMap<Fingerprint, usize>,
}

impl Repeats {
    /// Notes a fight, and returns how many of its attacks, from the first on, have been counted already.
    pub(crate) fn note(&mut self, fingerprints: &[Fingerprint]) -> usize {
        let (Some(&first), Some(&last)) = (fingerprints.first(), fingerprints.last()) else { return 0 };
        let longest = self.longest.entry(first).or_default();
        if *longest > fingerprints.len() {
            return fingerprints.len();
        }
        *longest = fingerprints.len();
        let counted = fingerprints.iter().rposition(|print| self.whole.contains(print)).map_or(0, |index| index + 1);
        self.whole.insert(last);
        counted
    }
}
