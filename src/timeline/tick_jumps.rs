//! Tells a hole in a proxy log from a client that skips ticks. Both make the client's tick numbers jump.
//!
//! A log numbers nothing itself. A jump is the client's own doing only if the log shows that it went on recording: the
//! server's packets kept coming, and no probe lost its echo.

use crate::bedrock::Lost;
use crate::model::{Moment, Span, Timestamp};
use crate::transport::Interval;

/// Of something that comes every tick, a wait this long has room for one that is missing.
const OVERDUE: Span = Span(Span::TICK.0 * 3 / 2);
/// Records this close belong to one tick, or were held up and came together.
const TOGETHER: Span = Span(Span::TICK.0 / 2);

#[derive(Debug, Default)]
pub(super) struct TickJumps {
    last_input: Option<(u64, Timestamp)>,
    /// `None` unless the session is a proxy log.
    last_server_record: Option<Timestamp>,
    since_input: Witnessed,
    /// The start of a jump that the next echo has yet to clear.
    awaiting_echo: Option<Timestamp>,
}

#[derive(Debug, Default)]
struct Witnessed {
    server_ticks: u32,
    longest_silence: Span,
    lost_echo: bool,
}

/// What may be missing, and when.
pub(super) type Hole = (&'static [Lost], Interval);

const BOTH_SIDES: &[Lost] = &[Lost::ServerData, Lost::ClientData];
const CLIENT_SIDE: &[Lost] = &[Lost::ClientData];

impl TickJumps {
    pub(super) fn server_record(&mut self, time: Timestamp) {
        let silence = self.last_server_record.replace(time).map_or(Span::ZERO, |last| time - last);
        self.since_input.server_ticks = self.since_input.server_ticks.saturating_add((silence > TOGETHER).into());
        self.since_input.longest_silence = self.since_input.longest_silence.max(silence);
    }

    #[inline]
    pub(super) fn input(&mut self, tick: u64, at: Moment) -> Option<Hole> {
        let last_server_record = self.last_server_record?;
        let witnessed = std::mem::take(&mut self.since_input);
        let (_, since) = self.last_input.replace((tick, at.time)).filter(|(last, _)| tick.saturating_sub(*last) > 1)?;
        let (wait, interval) = (at.time - since, Interval { since, until: at });
        let server_fell_silent = witnessed.longest_silence.max(at.time - last_server_record) > OVERDUE
            || (wait > OVERDUE && witnessed.server_ticks < 2);
        // Among inputs that came together, time shows nothing.
        if server_fell_silent || wait < TOGETHER {
            return Some((BOTH_SIDES, interval));
        }
        if witnessed.lost_echo {
            return Some((CLIENT_SIDE, interval));
        }
        self.awaiting_echo.get_or_insert(since);
        None
    }

    /// `skips` is whether an earlier probe was still without its echo.
    #[inline]
    pub(super) fn echo(&mut self, skips: bool, at: Moment) -> Option<Hole> {
        self.since_input.lost_echo |= skips;
        self.awaiting_echo.take().filter(|_| skips).map(|since| (CLIENT_SIDE, Interval { since, until: at }))
    }
}
