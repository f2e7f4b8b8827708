//! Joins the parts of split messages.

use super::wire::{Order, Split};
use crate::model::Timestamp;
use crate::model::limits::{Limit, SPLIT_PARTS};
use crate::transport::channel::Units;
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Debug, Default)]
struct Partial {
    /// The parts in the order that they came, which is nearly always the right one.
    bytes: Vec<u8>,
    parts: Vec<(u32, Range<usize>)>,
    units: Units,
    touched: Timestamp,
}

#[derive(Debug, Default)]
pub(crate) struct Splits {
    /// Split ids get reused, so the order index and the part count belong to the key.
    open: FxHashMap<(u16, u32, Option<Order>), Partial>,
    pub parts: usize,
    pub bytes: usize,
}

impl Splits {
    /// Takes a part that is not a duplicate, and returns the message if that was its last.
    pub(crate) fn add(
        &mut self,
        split: Split,
        order: Option<Order>,
        unit: Option<u64>,
        body: &[u8],
        now: Timestamp,
    ) -> Result<Option<(Vec<u8>, Units)>, Limit> {
        /// Room for a usual message at once, yet little for a part count that lies.
        const PARTS_RESERVED: usize = 8;
        let count = split.count as usize;
        SPLIT_PARTS.check(count)?;
        let key = (split.id, split.count, order);
        let partial = self.open.entry(key).or_insert_with(|| Partial {
            bytes: Vec::with_capacity(body.len() * count.min(PARTS_RESERVED)),
            ..Partial::default()
        });
        partial.parts.push((split.index, partial.bytes.len()..partial.bytes.len() + body.len()));
        partial.bytes.extend_from_slice(body);
        partial.units.extend(unit);
        partial.touched = now;
        self.parts += 1;
        self.bytes += body.len();
        if partial.parts.len() < count {
            return Ok(None);
        }
        Ok(self.open.remove(&key).and_then(|whole| {
            self.parts -= whole.parts.len();
            self.bytes -= whole.bytes.len();
            whole.join()
        }))
    }

    /// Drops the messages that a missed part has left open.
    pub(crate) fn forget_before(&mut self, time: Timestamp) {
        for (_, stale) in self.open.extract_if(|_, partial| partial.touched < time) {
            self.parts -= stale.parts.len();
            self.bytes -= stale.bytes.len();
        }
    }
}

impl Partial {
    /// `None` if a part index came twice under different reliable indices, which only corruption causes.
    fn join(mut self) -> Option<(Vec<u8>, Units)> {
        if !self.parts.is_sorted_by_key(|(index, _)| *index) {
            self.parts.sort_by_key(|(index, _)| *index);
            let pieces: Vec<&[u8]> = self.parts.iter().map(|(_, range)| &self.bytes[range.clone()]).collect();
            self.bytes = pieces.concat();
        }
        self.units.sort_unstable();
        self.parts.iter().zip(0..).all(|((index, _), place)| *index == place).then_some((self.bytes, self.units))
    }
}
