//! Finds the key, keystream offset and checksum count when any of them is unknown.
//!
//! Every batch starts with one of three method bytes, so each batch of a run rules out 253 in 256 offsets at the
//! cost of a comparison. The checksum then confirms what is left.
//!
//! For example, batches are 11 bytes long and the sniffer misses a hundred. The transport knows only that the gap held
//! at most 100 messages and 150,000 bytes.
//!
//! ```text
//!   count    0         1 to 100         101    102    103
//!          [read][ . . . missed . . . ][held][held][held]
//!   offset 0     11                    1111                    150,011
//!                ^ lowest              ^ to be found           ^ highest
//! ```
//!
//! | Batches held | Wrong offsets expected to pass | Work to try each with 101 counts | So |
//! |---|---|---|---|
//! | 1 | 1,758 | 47 MB | Wait |
//! | 2 | 21 | 556 kB | Wait |
//! | 3 | 0.24 | 7 kB | Search, and find offset 1111 with count 101 |

use super::batch::METHODS;
use super::cipher::{Keystream, Position, verify};
use crate::keys::SessionKey;
use crate::model::limits::{Limit, RESYNC_WORK};
use crate::transport::{Message, Missing};
use std::borrow::Cow;

/// Five batches leave one wrong offset in four thousand million.
const LONGEST_RUN: usize = 5;
/// Hashing that is cheap enough to do now, where waiting for another batch would avoid it.
const CHEAP_HASHING: f64 = 65_536.0;
/// What a hash or a key schedule costs beyond its input, in bytes of work.
const SETUP_COST: usize = 256;
/// How many offsets are tried with one key before the next key has its turn.
const WINDOW: u64 = 1 << 14;

/// The work that a session may still spend on searches. Readable traffic earns it back.
#[derive(Debug, Default)]
pub(crate) struct Budget {
    spent: usize,
}

impl Budget {
    #[inline]
    pub(crate) fn earn(&mut self) {
        self.spent = self.spent.saturating_sub(CHEAP_HASHING as usize);
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Limit> {
        self.spent += bytes + SETUP_COST;
        RESYNC_WORK.check(self.spent)
    }
}

/// Consecutive batches, of which the first lies between two positions.
#[derive(Debug)]
pub(crate) struct Search {
    lowest: Position,
    highest: Position,
    pub run: Vec<Message<'static>>,
}

impl Search {
    pub(crate) fn between(lowest: Position, highest: Position) -> Search {
        Search { lowest, highest, run: Vec::new() }
    }

    /// For the first batch of a stream.
    pub(crate) fn at_start() -> Search {
        Search::between(Position::START, Position::START)
    }

    pub(crate) fn hold(&mut self, batch: &Message<'_>) {
        self.run.push(Message { bytes: Cow::Owned(batch.bytes.to_vec()), ..*batch });
    }

    /// Gives up on the run, and looks for what follows it.
    pub(crate) fn skip_run(&mut self) {
        for batch in self.run.drain(..) {
            self.lowest = self.lowest.after(1, batch.bytes.len() as u64);
            self.highest = self.highest.after(1, batch.bytes.len() as u64);
        }
    }

    pub(crate) fn widen(&mut self, missing: Missing) {
        self.skip_run();
        self.highest = self.highest.after(missing.messages, missing.bytes);
    }

    /// Allows for the batches so far having been in the clear.
    pub(crate) fn allow_start(&mut self) {
        self.lowest = Position::START;
    }

    /// Whether the run is long enough to try. Without method bytes a longer run would not help.
    pub(crate) fn is_ripe(&self, has_method: bool) -> bool {
        let offsets = (self.highest.offset - self.lowest.offset) as f64;
        let counts = (self.highest.count - self.lowest.count) as f64 + 1.0;
        let surviving = (METHODS.len() as f64 / 256.0).powi(self.run.len() as i32);
        let hashing = offsets * surviving * counts * (self.shortest().1.len() + SETUP_COST) as f64;
        !has_method || self.run.len() >= LONGEST_RUN || hashing <= CHEAP_HASHING
    }

    fn shortest(&self) -> (usize, &[u8]) {
        let batches = self.run.iter().map(|batch| &batch.bytes[..]).enumerate();
        batches.min_by_key(|(_, bytes)| bytes.len()).unwrap_or_default()
    }

    /// The key and the position of the run's first batch.
    pub(crate) fn find(
        &self,
        keys: &[SessionKey],
        has_method: bool,
        budget: &mut Budget,
    ) -> Result<Option<(SessionKey, Position)>, Limit> {
        let Some(&first_byte) = self.run.first().and_then(|batch| batch.bytes.first()) else { return Ok(None) };
        if keys.is_empty() {
            return Ok(None);
        }
        let mut window = Vec::new();
        // Near offsets come first for all keys, because the upper bound is usually far too high.
        for start in (self.lowest.offset..=self.highest.offset).step_by(WINDOW as usize) {
            let size = (self.highest.offset - start).min(WINDOW - 1) as usize + 1;
            for key in keys {
                budget.spend(size)?;
                let mut stream = Keystream::new(key);
                window.clear();
                window.resize(size, first_byte);
                stream.apply_at(start, &mut window);
                for (offset, _) in (start..).zip(&window).filter(|(_, byte)| !has_method || is_method(**byte)) {
                    if (!has_method || self.rest_have_methods(&mut stream, offset))
                        && let Some(count) = self.find_count(key, &mut stream, offset, budget)?
                    {
                        return Ok(Some((*key, Position { offset, count })));
                    }
                }
            }
        }
        Ok(None)
    }

    fn rest_have_methods(&self, stream: &mut Keystream, mut offset: u64) -> bool {
        self.run.windows(2).all(|pair| {
            offset += pair[0].bytes.len() as u64;
            let mut byte = [pair[1].bytes.first().copied().unwrap_or(0)];
            stream.apply_at(offset, &mut byte);
            is_method(byte[0])
        })
    }

    fn find_count(
        &self,
        key: &SessionKey,
        stream: &mut Keystream,
        offset: u64,
        budget: &mut Budget,
    ) -> Result<Option<u64>, Limit> {
        let (index, sealed) = self.shortest();
        let mut plain = sealed.to_vec();
        stream
            .apply_at(offset + self.run[..index].iter().map(|batch| batch.bytes.len() as u64).sum::<u64>(), &mut plain);
        // Downwards, because nearly every missing message is a batch.
        for count in (self.lowest.count..=self.highest.count).rev() {
            budget.spend(plain.len())?;
            if verify(key, count.wrapping_add(index as u64), &plain).is_some() {
                return Ok(Some(count));
            }
        }
        Ok(None)
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.lowest == self.highest
    }
}

#[inline]
fn is_method(byte: u8) -> bool {
    METHODS.contains(&byte)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bedrock::cipher::testing::{KEY, message, sealed_batches};

    /// The module's example: batch 0 was read, and the next hundred were missed.
    fn after_a_long_gap() -> Search {
        let expected = Position { offset: 11, count: 1 };
        Search::between(expected, expected.after(100, 150_000))
    }

    fn position(search: &Search, keys: &[SessionKey], has_method: bool) -> Option<Position> {
        search.find(keys, has_method, &mut Budget::default()).unwrap().map(|(_, position)| position)
    }

    #[test]
    fn the_worked_example_is_ripe_at_its_third_batch() {
        let (mut search, sealed) = (after_a_long_gap(), sealed_batches(104));
        for (batch, ripe) in sealed[101..].iter().zip([false, false, true]) {
            search.hold(&message(batch));
            assert_eq!(search.is_ripe(true), ripe);
            assert!(search.is_ripe(false), "without method bytes there is nothing to wait for");
        }
        let found = search.find(&[SessionKey([1; 32]), KEY], true, &mut Budget::default()).unwrap();
        assert!(found == Some((KEY, Position { offset: 1111, count: 101 })));
        assert_eq!(position(&search, &[SessionKey([1; 32])], true), None);
    }

    #[test]
    fn both_bounds_are_inclusive_and_nothing_beyond_them_is_found() {
        let truth = Position { offset: 22, count: 2 };
        for (lowest, highest, found) in [
            (truth, truth, true),
            (Position::START, truth, true),
            (truth, truth.after(1, 30), true),
            (Position::START, Position { offset: 21, ..truth }, false),
            (Position::START, Position { count: 1, ..truth }, false),
            (truth.after(0, 1), truth.after(1, 30), false),
        ] {
            let mut search = Search::between(lowest, highest);
            search.hold(&message(&sealed_batches(3)[2]));
            for has_method in [false, true] {
                assert_eq!(position(&search, &[KEY], has_method), found.then_some(truth), "{lowest:?} {highest:?}");
            }
        }
    }

    #[test]
    fn a_second_gap_drops_the_run_and_moves_both_bounds_past_it() {
        let (mut search, sealed) = (Search::at_start(), sealed_batches(3));
        search.hold(&message(&sealed[0]));
        search.widen(Missing { messages: 1, bytes: 100 });
        assert_eq!(search.lowest, Position { offset: 11, count: 1 });
        assert_eq!(search.highest, Position { offset: 111, count: 2 });
        search.hold(&message(&sealed[2]));
        assert_eq!(position(&search, &[KEY], true), Some(Position { offset: 22, count: 2 }));
    }

    #[test]
    fn a_search_without_end_stops_where_its_budget_does() {
        const BATCH_SIZE: usize = 100;
        let mut search = Search::between(Position::START, Position::START.after(1 << 20, 1 << 40));
        search.hold(&message(&[0; BATCH_SIZE]));
        for has_method in [false, true] {
            let mut budget = Budget { spent: RESYNC_WORK.most - 4 * WINDOW as usize };
            assert_eq!(search.find(&[KEY], has_method, &mut budget).err(), Some(RESYNC_WORK));
            assert!(budget.spent <= RESYNC_WORK.most + BATCH_SIZE + SETUP_COST);
        }
    }
}
