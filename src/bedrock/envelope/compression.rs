//! Whether batches start with a method byte, as `NetworkSettings` or the batches themselves have shown.

use super::Trust;
use crate::bedrock::batch::Framing;

const NO_COMPRESSION: u16 = 0xffff;

#[derive(Default)]
pub(super) struct Compression {
    framing: Framing,
    /// `None` until the negotiation is seen.
    algorithm: Option<u16>,
}

impl Compression {
    pub(super) fn negotiated(threshold: u16, algorithm: u16) -> Compression {
        let framing = if algorithm == NO_COMPRESSION || threshold == 0 { Framing::Either } else { Framing::Method };
        Compression { framing, algorithm: Some(algorithm) }
    }

    #[inline]
    pub(super) fn framing(&self) -> Framing {
        self.framing
    }

    /// A gap may have held the negotiation.
    pub(super) fn may_have_missed_negotiation(&mut self) {
        if self.framing == Framing::Bare {
            self.reconsider();
        }
    }

    /// Drops a framing that rests on no negotiation.
    pub(super) fn reconsider(&mut self) {
        if self.algorithm.is_none() {
            self.framing = Framing::Either;
        }
    }

    /// Takes the framing that a batch proved to have.
    #[inline]
    pub(super) fn learn(&mut self, framing: Framing, trust: Trust) {
        // Before the negotiation batches are bare, which says nothing of those after it.
        if trust == Trust::Verified || framing == Framing::Method || self.algorithm.is_some() {
            self.framing = framing;
        }
    }

    /// Whether a batch's unknown first byte is really its compression method.
    pub(super) fn is_in_use(&self, method: u8, trust: Trust) -> bool {
        self.framing == Framing::Method
            && (matches!(trust, Trust::Verified | Trust::Clear) || self.algorithm == Some(method.into()))
    }

    /// Whether a search may count on each batch starting with a method byte.
    pub(super) fn expects_method(&self) -> bool {
        match self.framing {
            Framing::Bare => false,
            Framing::Method => true,
            // A negotiation that was missed is taken to have chosen compression.
            Framing::Either => self.algorithm.is_none(),
        }
    }
}
