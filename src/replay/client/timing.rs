//! How likely it is that an event had reached the client by a slot.

use super::{Bound, Slot};
use crate::model::{Span, Timestamp};
use crate::timeline::{Event, Lag};

/// The chance that a copy which was sent again had arrived after all: it was only overtaken, or its ACK was lost.
const RESENT_IN_VAIN: f64 = 0.08;
/// The chance that a copy arrived when nothing speaks against it, on a link that is losing packets.
const NOT_LOST: f64 = 0.9;

/// The chance that a batch is held up where the capture cannot see it, as by a loss behind a proxy.
const HELD_UP: f64 = 0.01;
/// Half of those take this much longer: the next batch shows the loss, and a resend takes a round trip.
const HOLD_UP: Span = Span::millis(150);

/// When an event passed the capture point.
#[derive(Clone, Copy, Debug)]
struct Passage {
    /// The copy that got through, as far as the ACKs and NACKs tell.
    delivered: Timestamp,
    spread: Span,
    first: Timestamp,
    first_arrived: f64,
    /// The index after the last event of its batch, which arrives as a whole.
    batch_end: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Timing {
    passages: Vec<Passage>,
}

/// The chance that an error exceeds `excess`, by Student's t with two degrees of freedom.
///
/// Its tails are heavy, as a network's are. It takes only a square root, which every processor rounds alike.
#[inline]
fn exceeds(excess: Span, spreads: &[Span]) -> f64 {
    let excess = excess.0 as f64;
    let variance: f64 = spreads.iter().map(|spread| (spread.0 as f64).powi(2)).sum();
    0.5 - 0.5 * excess / (variance + excess * excess).sqrt()
}

/// The chance that a batch takes longer than its usual lag by `excess`, be it by jitter or by being held up.
#[inline]
pub(crate) fn is_later(excess: Span, spreads: &[Span]) -> f64 {
    let still_held_up = HOLD_UP.0 as f64 / (HOLD_UP + excess.max(Span::ZERO)).0 as f64;
    (1.0 - HELD_UP) * exceeds(excess, spreads) + HELD_UP * still_held_up
}

impl Timing {
    pub(crate) fn new(events: &[Event]) -> Timing {
        let round_trip = |event: &Event| event.ack.map(|ack| ack.at.time - ack.passed);
        let usual = Span::median(events.iter().filter_map(round_trip));
        let jitter = Span::median(events.iter().filter_map(round_trip).map(|trip| (trip - usual).abs()));
        let mut passages: Vec<Passage> = Vec::with_capacity(events.len());
        for batch in events.chunk_by(|one, other| one.sent == other.sent) {
            let event = &batch[0];
            let delivered = event.ack.map_or(event.sent.time, |ack| ack.passed);
            // An overdue ACK was lost, or held, or its datagram was delayed.
            let overdue = round_trip(event).map_or(Span::ZERO, |trip| trip - usual - jitter - jitter);
            let only_waited = passages.last().is_some_and(|before| before.delivered == delivered);
            let passage = Passage {
                delivered,
                spread: overdue.max(Span::ZERO) / 4,
                first: event.sent.time,
                first_arrived: if only_waited { NOT_LOST } else { RESENT_IN_VAIN },
                batch_end: passages.len() + batch.len(),
            };
            passages.resize(passage.batch_end, passage);
        }
        Timing { passages }
    }

    #[inline]
    pub(crate) fn batch_end(&self, event: usize) -> usize {
        self.passages[event].batch_end
    }

    /// From the event's passing to the slot. The client holds it if this exceeds its lag.
    #[inline]
    pub(crate) fn age(&self, event: usize, slot: &Slot) -> Span {
        slot.made.likely - self.passages[event].delivered
    }

    /// The chance that the event had not arrived by the slot.
    #[inline]
    pub(crate) fn still_to_come(&self, event: usize, slot: &Slot, lag: Lag) -> f64 {
        let passage = &self.passages[event];
        let spreads = [lag.spread, slot.made.spread, passage.spread];
        let chance = |passed: Timestamp| is_later(slot.made.likely - passed - lag.usual, &spreads);
        if passage.first == passage.delivered {
            return chance(passage.delivered);
        }
        passage.first_arrived * chance(passage.first) + (1.0 - passage.first_arrived) * chance(passage.delivered)
    }
}

/// How many events the client held at each slot, taking it to hold those that the bounds allow and `has_come` accepts.
#[inline]
pub(crate) fn history_where(slots: &[Slot], bounds: &[Bound], has_come: impl Fn(usize, &Slot) -> bool) -> Vec<usize> {
    let mut held = 0;
    let count = |(slot, bound): (&Slot, &Bound)| {
        held = held.max(bound.least);
        while held < bound.most && has_come(held, slot) {
            held += 1;
        }
        held
    };
    slots.iter().zip(bounds).map(count).collect()
}
