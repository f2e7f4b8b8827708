//! Tells a peer's malformed packet, which is a gap, from a wrong layout, which voids all that was read with it.

use super::packets::PacketKind;
use crate::model::PacketField;
use strum::VariantArray;

/// A layout that the client named is wrong only if most packets of a kind misfit, and at least this many.
const PATTERN: u64 = 3;
/// A guessed layout can misread packets unnoticed, so each misfit must be outweighed by this many of its kind.
const FITS_PER_MISFIT: u64 = 100;
/// Transactions tell layouts apart best, being read to their last byte. So even a lone misfit needs this many that fit.
const VOUCHING_TRANSACTIONS: u64 = 20;

#[derive(Clone, Copy, Debug, Default)]
struct KindCount {
    fits: u64,
    misfits: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Fit {
    /// The protocol is not in the table, or came from the user and not from the client.
    pub guessed: bool,
    counts: [KindCount; PacketKind::VARIANTS.len()],
    /// Where each kind that has misfit first did.
    first_misfits: Vec<(PacketKind, PacketField)>,
}

impl Fit {
    #[inline]
    pub(crate) fn fits(&mut self, kind: PacketKind) {
        self.counts[kind as usize].fits += 1;
    }

    pub(crate) fn misfits(&mut self, kind: PacketKind, field: PacketField) {
        let count = &mut self.counts[kind as usize];
        if count.misfits == 0 {
            self.first_misfits.push((kind, field));
        }
        count.misfits += 1;
    }

    /// A kind of packet that shows the layout to be wrong, and where it first misfit.
    pub(crate) fn disproof(&self) -> Option<(PacketKind, PacketField)> {
        let is_lone = self.counts.iter().map(|count| count.misfits).sum::<u64>() == 1;
        let disproofs = self.first_misfits.iter().copied().filter(|&(kind, _)| match self.counts[kind as usize] {
            KindCount { fits, misfits } if !self.guessed => misfits >= PATTERN && misfits > fits,
            KindCount { fits, .. } if is_lone => {
                kind == PacketKind::InventoryTransaction && fits < VOUCHING_TRANSACTIONS
            }
            KindCount { fits, misfits } => fits < misfits * FITS_PER_MISFIT,
        });
        disproofs.min_by_key(|&(kind, _)| kind)
    }
}
