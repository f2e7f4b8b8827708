//! NetherNet's own splitting: each message starts with the number of pieces still to come.
//!
//! Sources: go-nethernet and Mojang's NetherNet onboarding guide.

use crate::model::limits::{BATCH_SIZE, Limit};
use crate::model::{PerSide, Side};
use crate::transport::{Delivery, Interval, Message, Missing, Receiver};
use std::borrow::Cow;

#[derive(Debug)]
struct Open {
    channel: u16,
    to_come: u8,
    bytes: Vec<u8>,
}

/// Only the reliable channel splits, so each side has at most one open batch.
#[derive(Debug, Default)]
pub(crate) struct Pieces {
    open: PerSide<Option<Open>>,
    pub exceeded: Option<Limit>,
}

pub(crate) struct Join<'a, R>(pub &'a mut Pieces, pub &'a mut R);

impl<R: Receiver> Receiver for Join<'_, R> {
    fn receive(&mut self, sender: Side, delivery: Delivery<'_>) {
        let Join(pieces, out) = self;
        let Delivery::Message(message) = &delivery else { return out.receive(sender, delivery) };
        let Some((&to_come, piece)) = message.bytes.split_first() else { return };
        let mut earlier = pieces.open[sender].take_if(|open| open.channel == message.channel || to_come > 0);
        if earlier.take_if(|open| open.to_come - 1 != to_come).is_some() {
            out.receive(sender, Delivery::Gap(Interval { since: message.seen, until: message.at }, Missing::default()));
        }
        let bytes = match earlier {
            None => Cow::Borrowed(piece),
            Some(Open { mut bytes, .. }) => {
                bytes.extend_from_slice(piece);
                Cow::Owned(bytes)
            }
        };
        if let Err(limit) = BATCH_SIZE.check(bytes.len()) {
            pieces.exceeded = Some(limit);
        } else if to_come > 0 {
            pieces.open[sender] = Some(Open { channel: message.channel, to_come, bytes: bytes.into_owned() });
        } else {
            out.receive(sender, Delivery::Message(Message { bytes, ..*message }));
        }
    }
}
