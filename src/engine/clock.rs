//! One session's view of the capture's clock.

use crate::model::{Side, Timestamp};

/// Even a clock that ticks every 16 ms does not see the two ends take this many turns within one tick.
const MOST_TURNS: u32 = 256;

pub(crate) struct SessionClock {
    pub first: Timestamp,
    pub last: Timestamp,
    speaker: Side,
    /// How often the speaker has changed since the time did.
    turns: u32,
}

impl SessionClock {
    pub(crate) fn new(speaker: Side, time: Timestamp) -> SessionClock {
        SessionClock { first: time, last: time, speaker, turns: 0 }
    }

    /// Returns the time to use, since later stages rely on time never running backwards.
    #[inline]
    pub(crate) fn advance(&mut self, speaker: Side, time: Timestamp) -> Timestamp {
        if time > self.last {
            (self.last, self.turns) = (time, 0);
        } else if time == self.last && speaker != self.speaker {
            self.turns = self.turns.saturating_add(1);
        }
        self.speaker = speaker;
        self.last
    }

    #[inline]
    pub(crate) fn is_frozen(&self) -> bool {
        self.turns > MOST_TURNS
    }
}
