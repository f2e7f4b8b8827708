//! Keeps both directions in capture order while one waits at a hole.
//!
//! If the hole is a network loss, the messages behind it take effect with the resend. If the sniffer missed it,
//! they took effect when they were seen. Until that is known, everything later has to wait.

use super::{Delivery, Message, Receiver};
use crate::model::{Moment, Side};
use std::borrow::Cow;
use std::collections::BTreeMap;

#[derive(Debug, Default)]
pub(crate) struct Sequencer {
    waiting: BTreeMap<(Moment, u64), (Side, Delivery<'static>)>,
    arrivals: u64,
    pub bytes: usize,
    /// The earliest frame at which a held message could still take effect.
    pub stall: Option<Moment>,
}

impl Sequencer {
    #[inline]
    pub(crate) fn push(&mut self, frame: Moment, side: Side, delivery: Delivery<'_>, out: &mut impl Receiver) {
        if self.stall.is_none() {
            out.receive(side, delivery);
        } else {
            self.hold(frame, side, delivery);
        }
    }

    fn hold(&mut self, frame: Moment, side: Side, delivery: Delivery<'_>) {
        let owned = match delivery {
            Delivery::Message(message) => {
                self.bytes += message.bytes.len();
                Delivery::Message(Message { bytes: Cow::Owned(message.bytes.into_owned()), ..message })
            }
            Delivery::Acked(number, ack) => Delivery::Acked(number, ack),
            Delivery::Gap(interval, missing) => Delivery::Gap(interval, missing),
            Delivery::MissedStart(until, missing) => Delivery::MissedStart(until, missing),
            Delivery::MissedAck(interval) => Delivery::MissedAck(interval),
        };
        self.arrivals += 1;
        self.waiting.insert((frame, self.arrivals), (side, owned));
    }

    /// Moves the stall, and passes on everything before it.
    pub(crate) fn release(&mut self, stall: Option<Moment>, out: &mut impl Receiver) {
        self.stall = stall;
        while let Some(first) = self.waiting.first_entry().filter(|first| stall.is_none_or(|at| first.key().0 < at)) {
            let (side, delivery) = first.remove();
            if let Delivery::Message(message) = &delivery {
                self.bytes -= message.bytes.len();
            }
            out.receive(side, delivery);
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.waiting.len()
    }
}
