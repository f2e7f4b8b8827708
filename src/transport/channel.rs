//! Puts the messages of one ordering channel in order.

use super::counter::ORIGIN;
use crate::model::{Moment, Timestamp};
use smallvec::SmallVec;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// The numbers by which a message's parts are acknowledged: reliable indices, or TSNs.
pub(crate) type Units = SmallVec<u64, 2>;

/// A message with all its parts.
#[derive(Debug)]
pub(crate) struct Assembled<'a> {
    pub units: Units,
    /// The datagram that completed it.
    pub packet: u64,
    pub seen: Moment,
    /// `None` for the transport's own messages, which only take up a place in the order.
    pub bytes: Option<Cow<'a, [u8]>>,
}

impl Assembled<'_> {
    pub(crate) fn size(&self) -> usize {
        self.bytes.as_ref().map_or(0, |bytes| bytes.len())
    }

    pub(crate) fn first_unit(&self) -> u64 {
        self.units.first().copied().unwrap_or(0)
    }
}

#[derive(Debug)]
pub(crate) struct Channel {
    pub id: u16,
    next: u64,
    held: BTreeMap<u64, Assembled<'static>>,
    pub held_bytes: usize,
    /// When the last message took effect, and the highest unit that it had.
    last: Option<(Moment, u64)>,
}

/// Messages that will never come.
pub(crate) struct Hole {
    pub since: Option<Timestamp>,
    pub until: Moment,
    pub messages: u64,
    pub units: u64,
}

impl Channel {
    pub(crate) fn new(id: u16) -> Channel {
        Channel { id, next: ORIGIN, held: BTreeMap::new(), held_bytes: 0, last: None }
    }

    /// Returns the message if it is next. Otherwise it is held, or dropped as old.
    #[inline]
    pub(crate) fn offer<'a>(&mut self, index: u64, message: Assembled<'a>) -> Option<(Moment, Assembled<'a>)> {
        if index == self.next {
            return Some((self.pass(&message), message));
        }
        if index > self.next && !self.held.contains_key(&index) {
            self.held_bytes += message.size();
            let bytes = message.bytes.map(|bytes| Cow::Owned(bytes.into_owned()));
            self.held.insert(index, Assembled { bytes, ..message });
        }
        None
    }

    /// The next held message, if nothing is missing before it.
    #[inline]
    pub(crate) fn release(&mut self) -> Option<(Moment, Assembled<'static>)> {
        let message = self.held.first_entry().filter(|first| *first.key() == self.next)?.remove();
        self.held_bytes -= message.size();
        Some((self.pass(&message), message))
    }

    #[inline]
    fn pass(&mut self, message: &Assembled<'_>) -> Moment {
        let at = self.last.map_or(message.seen, |(last, _)| last.max(message.seen));
        self.last = Some((at, message.units.iter().copied().max().unwrap_or(0)));
        self.next += 1;
        at
    }

    /// When the message behind the first hole was seen.
    #[inline]
    pub(crate) fn stalled_since(&self) -> Option<Moment> {
        self.held.first_key_value().map(|(_, message)| message.seen)
    }

    pub(crate) fn held_count(&self) -> usize {
        self.held.len()
    }

    /// Stops waiting for the first hole. `None` if what waited behind it proves to be no part of the order.
    pub(crate) fn give_up(&mut self) -> Option<Hole> {
        let first = self.held.first_entry()?;
        let (index, unit, seen) = (*first.key(), first.get().first_unit(), first.get().seen);
        let last_unit = self.last.map_or(ORIGIN, |(_, unit)| unit);
        // Messages sent after it have been delivered, so its index is corrupt. Jumping there would drop all that follows.
        if self.last.is_some_and(|(at, _)| unit < last_unit && at > seen) {
            self.held_bytes -= first.remove().size();
            return None;
        }
        let messages = index - std::mem::replace(&mut self.next, index);
        Some(Hole {
            since: self.last.map(|(at, _)| at.time.min(seen.time)),
            until: self.last.map_or(seen, |(at, _)| at.max(seen)),
            messages,
            units: unit.saturating_sub(last_unit).max(messages),
        })
    }
}
