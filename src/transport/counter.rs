//! Wrapping wire counters as plain numbers.

/// Where the wire's zero lies, so that numbers just before it need no sign.
pub(crate) const ORIGIN: u64 = 1 << 40;

/// Follows a counter of `BITS` bits.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counter<const BITS: u32> {
    last: Option<u64>,
}

impl<const BITS: u32> Counter<BITS> {
    /// The number nearest to the last one that has these low bits.
    #[inline]
    pub(crate) fn locate(&self, wire: u32) -> u64 {
        let Some(last) = self.last else { return ORIGIN + u64::from(wire) };
        let spare = 64 - BITS;
        let distance = (u64::from(wire).wrapping_sub(last) << spare).cast_signed() >> spare;
        last.saturating_add_signed(distance)
    }

    /// Follows the last value and not the highest, so that one corrupt value leads nowhere.
    #[inline]
    pub(crate) fn advance(&mut self, wire: u32) -> u64 {
        *self.last.insert(self.locate(wire))
    }

    pub(crate) fn has_started(&self) -> bool {
        self.last.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_through_the_wrap_in_both_directions() {
        let mut counter = Counter::<24>::default();
        let last = counter.advance(0xff_ffff);
        assert_eq!(counter.advance(1), last + 2);
        assert_eq!(counter.advance(0xff_fffe), last - 1);
    }
}
