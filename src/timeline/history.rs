//! An actor's recent events, whose confirmations are filled in as they come.

use super::packed::Packed;
use super::probes::Probe;
use super::{Change, Event, Move};
use crate::model::{Moment, Span, Timestamp};
use crate::transport::Ack;
use smallvec::SmallVec;
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::rc::Rc;

/// A probe later than this after an event shows that the server does not confirm that event by echo.
pub(crate) const PROMPT_PROBE: Span = Span::seconds(1);

/// The events of a batch that no probe divides. They share all their moments.
#[derive(Debug)]
pub(crate) struct Group {
    pub sent: Moment,
    pub ack: OnceCell<Ack>,
    pub next_probe: Rc<Probe>,
    pub batch_probe: OnceCell<Rc<Probe>>,
}

#[derive(Clone, Debug)]
struct Entry {
    change: Packed,
    group: Rc<Group>,
}

#[derive(Debug, Default)]
pub(crate) struct History(VecDeque<Entry>);

/// Grows a queue by a quarter. Hundreds of sessions each have several, and a queue goes round all of its room.
#[inline]
pub(super) fn push_frugally<T>(queue: &mut VecDeque<T>, item: T) {
    if queue.len() == queue.capacity() {
        queue.reserve_exact(queue.len() / 4 + 16);
    }
    queue.push_back(item);
}

impl History {
    #[inline]
    pub(crate) fn push(&mut self, change: Change, group: &Rc<Group>) {
        push_frugally(&mut self.0, Entry { change: Packed::new(change), group: Rc::clone(group) });
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    fn count_before(&self, time: Timestamp) -> usize {
        self.0.partition_point(|entry| entry.group.sent.time < time)
    }

    /// What must be kept of the first `count` entries: the shape, and the last two positions.
    fn essence(&self, count: usize) -> SmallVec<Entry, 3> {
        let mut kept = SmallVec::new();
        let (mut needs_shape, mut positions) = (true, 0);
        for entry in self.0.range(..count).rev() {
            match entry.change.unpack() {
                Change::Remove => break,
                Change::Shape(_) if std::mem::take(&mut needs_shape) => kept.push(entry.clone()),
                Change::Move(_) if positions < 2 => {
                    positions += 1;
                    kept.push(entry.clone());
                }
                Change::Spawn { feet } => {
                    match positions {
                        0 => kept.push(entry.clone()),
                        // The ticks between the spawn and an old move are gone, so a replay must not take it as exact.
                        1 => {
                            let change = Packed::new(Change::Move(Move { feet, ..Move::default() }));
                            kept.push(Entry { change, group: Rc::clone(&entry.group) });
                        }
                        _ => {}
                    }
                    break;
                }
                _ => {}
            }
        }
        kept.reverse();
        kept
    }

    pub(crate) fn forget_before(&mut self, time: Timestamp) {
        // From the front, since the old entries are about to be read anyway and the rest are not in the cache.
        let old = self.0.iter().take_while(|entry| entry.group.sent.time < time).count();
        let kept = self.essence(old);
        self.0.drain(..old);
        kept.into_iter().rev().for_each(|entry| self.0.push_front(entry));
    }

    pub(crate) fn shrink(&mut self) {
        // Shrinking in place would leave a hole just too small for the next session's queue.
        if self.0.len() <= self.0.capacity() / 2 {
            self.0 = self.0.iter().cloned().collect();
        }
    }

    /// The events that a fight needs, as they stand now.
    pub(crate) fn between(&self, start: Timestamp, end: Moment) -> Vec<Event> {
        let first = self.count_before(start);
        let last = self.0.partition_point(|entry| entry.group.sent <= end).max(first);
        let mut events: Vec<Event> =
            self.essence(first).iter().chain(self.0.range(first..last)).map(Entry::event).collect();
        // Whatever confirms an event confirms those before it, even where their own confirmation was not followed.
        for index in (1..events.len()).rev() {
            let later = events[index];
            let earlier = &mut events[index - 1];
            earlier.ack = earlier.ack.or(later.ack);
            earlier.echo = earlier.echo.or(later.echo);
        }
        events
    }
}

impl Entry {
    fn event(&self) -> Event {
        let group = &*self.group;
        Event {
            change: self.change.unpack(),
            sent: group.sent,
            ack: group.ack.get().copied(),
            echo: group.next_probe.answered.get().copied(),
            held: group.batch_probe.get().and_then(|probe| probe.echoed.get()).copied(),
            probed: group.next_probe.sent.get().is_some_and(|&sent| sent - group.sent.time <= PROMPT_PROBE),
        }
    }
}
