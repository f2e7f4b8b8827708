//! Capture time, and the order of things within a run.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::{Add, Div, Sub};

/// Nanoseconds since the Unix epoch. Arithmetic saturates, because files can hold any value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Timestamp(pub i64);

/// A signed length of time in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span(pub i64);

impl Span {
    pub const ZERO: Span = Span(0);
    /// One game tick.
    pub const TICK: Span = Span::millis(50);

    pub const fn millis(millis: i64) -> Span {
        Span(millis.saturating_mul(1_000_000))
    }

    pub const fn seconds(seconds: i64) -> Span {
        Span::millis(seconds.saturating_mul(1000))
    }

    pub fn as_millis(self) -> f64 {
        self.0 as f64 / 1e6
    }

    #[must_use]
    pub fn abs(self) -> Span {
        Span(self.0.saturating_abs())
    }

    /// Zero, of none.
    pub fn median(spans: impl Iterator<Item = Span>) -> Span {
        let mut spans: Vec<Span> = spans.collect();
        let middle = spans.len() / 2;
        if spans.is_empty() { Span::ZERO } else { *spans.select_nth_unstable(middle).1 }
    }
}

impl Timestamp {
    /// The start of 1970, before any capture.
    pub const EPOCH: Timestamp = Timestamp(0);

    /// The calendar form. Every `i64` of nanoseconds lies within its range.
    pub fn civil(self) -> jiff::Timestamp {
        jiff::Timestamp::from_nanosecond(self.0.into()).unwrap_or_default()
    }
}

impl fmt::Display for Timestamp {
    /// RFC 3339 in UTC, to the microsecond.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.6}", self.civil())
    }
}

impl Add<Span> for Timestamp {
    type Output = Timestamp;

    fn add(self, span: Span) -> Timestamp {
        Timestamp(self.0.saturating_add(span.0))
    }
}

impl Sub<Span> for Timestamp {
    type Output = Timestamp;

    fn sub(self, span: Span) -> Timestamp {
        Timestamp(self.0.saturating_sub(span.0))
    }
}

impl Sub for Timestamp {
    type Output = Span;

    fn sub(self, earlier: Timestamp) -> Span {
        Span(self.0.saturating_sub(earlier.0))
    }
}

impl Add for Span {
    type Output = Span;

    fn add(self, other: Span) -> Span {
        Span(self.0.saturating_add(other.0))
    }
}

impl Sub for Span {
    type Output = Span;

    fn sub(self, other: Span) -> Span {
        Span(self.0.saturating_sub(other.0))
    }
}

impl Div<i64> for Span {
    type Output = Span;

    fn div(self, parts: i64) -> Span {
        Span(self.0 / parts)
    }
}

/// A frame's place in the run, counted on from one file to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FrameId(pub u64);

/// When something took effect. Moments sort by time, and then in capture order, since clocks are coarse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Moment {
    pub time: Timestamp,
    /// The frame in the high bits and the step within it in the low ones: timelines hold many moments.
    order: u64,
}

impl Moment {
    const STEP_BITS: u32 = 24;
    const LAST_STEP: u64 = (1 << Self::STEP_BITS) - 1;

    pub fn new(frame: FrameId, time: Timestamp) -> Moment {
        Moment { order: frame.0 << Self::STEP_BITS, time }
    }

    pub fn frame(self) -> FrameId {
        FrameId(self.order >> Self::STEP_BITS)
    }

    /// The first moment of its frame, by which frames compare. Their numbers do not, as files may be out of order.
    #[must_use]
    pub(crate) fn frame_start(self) -> Moment {
        self.with_step(0)
    }

    /// The place among the things that took effect with the same frame.
    pub fn step(self) -> u64 {
        self.order & Self::LAST_STEP
    }

    #[must_use]
    pub fn with_step(self, step: u64) -> Moment {
        Moment { order: self.order & !Self::LAST_STEP | step.min(Self::LAST_STEP), ..self }
    }
}
