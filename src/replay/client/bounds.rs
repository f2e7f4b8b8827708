//! What the client must have held, and what it cannot have. Nothing here is an estimate.
//!
//! ```text
//! server ---move+probe---------------------------------->
//!              \                      ^ echo
//! client -------\------(has it)------/------------------>
//!    cannot hold it | may hold it          | holds it
//! ```
//!
//! An ACK bounds nothing by itself, since a proxy or a network thread may have sent it.

use super::Slot;
use crate::model::{Carrier, Moment, Span};
use crate::timeline::{Event, SessionFacts};

/// How many of the fight's events the client held at one slot. Events arrive in order, so a count says which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bound {
    pub least: usize,
    pub most: usize,
}

impl Bound {
    pub(crate) fn is_tight(self) -> bool {
        self.least == self.most
    }
}

/// One bound per slot, from the order of the capture and from the echoes.
pub(crate) fn by_order(events: &[Event], slots: &[Slot]) -> Vec<Bound> {
    // Proof of one event is proof of those before it.
    let mut held_by: Vec<Option<Moment>> = events.iter().map(|event| event.held.or(event.echo)).collect();
    for index in (1..held_by.len()).rev() {
        held_by[index - 1] = held_by[index - 1].into_iter().chain(held_by[index]).min();
    }
    let (mut least, mut most) = (0, 0);
    let bound = |slot: &Slot| {
        while held_by.get(least).is_some_and(|moment| moment.is_some_and(|moment| moment < slot.at)) {
            least += 1;
        }
        most = most.max(least);
        while most < events.len() && not_before(events, most) < slot.at {
            most += 1;
        }
        Bound { least, most }
    };
    slots.iter().map(bound).collect()
}

/// Nothing that the client sent before this can show the event.
fn not_before(events: &[Event], index: usize) -> Moment {
    let event = &events[index];
    // An echo that confirms the event before this one, and not this one, is of a probe between the two.
    let earlier_probe = events[..index].last().and_then(|before| before.echo).filter(|&echo| event.echo != Some(echo));
    event.held.or(earlier_probe).map_or(event.sent, |echo| echo.max(event.sent))
}

/// Narrows the bounds by one assumption: that no event took more than `longest_lag` beyond the path that is seen.
pub(crate) fn within(
    bounds: &[Bound],
    events: &[Event],
    slots: &[Slot],
    facts: &SessionFacts,
    longest_lag: Span,
) -> Vec<Bound> {
    let due = |event: &Event| match event.ack {
        Some(ack) => Some(ack.at.time.max(event.sent.time + facts.client_leg) + longest_lag),
        None if facts.carrier == Carrier::ProxyLog => Some(event.sent.time + longest_lag),
        None => None,
    };
    let mut overdue = 0;
    let narrow = |(bound, slot): (&Bound, &Slot)| {
        while overdue < bound.most && due(&events[overdue]).is_some_and(|due| due < slot.made.earliest) {
            overdue += 1;
        }
        Bound { least: bound.least.max(overdue), most: bound.most }
    };
    bounds.iter().zip(slots).map(narrow).collect()
}
