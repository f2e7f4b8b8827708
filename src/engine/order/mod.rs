//! Puts frames in time order within a window, on a clock that neither steps nor follows a stray frame.
//!
//! A capture that is in order pays one copy of each payload. Only a jump in its times has anything looked into.

mod jump;
mod payloads;

pub(crate) use jump::BUSY;

use crate::capture::{Endpoint, UdpDatagram};
use crate::model::{FrameId, Moment, Span, Timestamp};
use jump::{Jump, Marks, STRAYS, Seen};
use payloads::{Payloads, Place};
use std::collections::VecDeque;

/// How late a frame may be written and still find its place. Capture tools flush each interface at least once a second.
pub(crate) const WINDOW: Span = Span::millis(2500);
/// The most bytes that the window takes. In a busy capture that makes it shorter.
const ROOM: usize = 4 << 20;
/// Frames leave this much at a time, so that a disordered capture is sorted only now and then.
const STRIDE: Span = Span::millis(250);
/// Processors stamp and queue frames side by side, which swaps them by less than this.
pub(crate) const SLIP: Span = Span::millis(2);
/// The shortest silence that could be a step of the clock.
const SILENCE: Span = Span::millis(400);
/// The most frames that are awaited to explain a jump.
const LOOK_AHEAD: usize = 256;
/// Frames without a datagram only show that time passes, for which one in this long will do.
const PULSE: Span = Span::millis(10);

/// What comes out of the window.
pub(crate) enum Ordered<'a> {
    Frame {
        at: Moment,
        datagram: Option<UdpDatagram<'a>>,
        /// Its own time was wrong, so it has that of the frame before it.
        is_stray: bool,
    },
    /// The clock stepped before this frame. From here on, times lie `offset` after the capture's own.
    Step {
        at: Moment,
        offset: Span,
    },
    NewRecording,
}

#[derive(Clone, Copy)]
struct HeldDatagram {
    source: Endpoint,
    destination: Endpoint,
    payload: Place,
    cut_at: Option<u32>,
}

#[derive(Clone, Copy)]
struct HeldFrame {
    number: FrameId,
    time: Timestamp,
    datagram: Option<HeldDatagram>,
    is_stray: bool,
}

#[derive(Default)]
pub(crate) struct TimeOrder {
    payloads: Payloads,
    /// Their times are on the steady clock.
    held: VecDeque<HeldFrame>,
    is_disordered: bool,
    /// A frame that jumps and those after it, with the capture's own times.
    unexplained: VecDeque<HeldFrame>,
    marks: Marks,
    /// How many of the last held frames `marks` lacks.
    unmarked: usize,
    /// What turns the capture's times into steady ones.
    offset: Span,
    /// The time of the last frame that was taken in, and the latest of all.
    times: Option<(Timestamp, Timestamp)>,
}

impl TimeOrder {
    /// The latest time, by the capture's own clock.
    pub(crate) fn now(&self) -> Timestamp {
        self.times.map_or(Timestamp::EPOCH, |(_, newest)| newest - self.offset)
    }

    pub(crate) fn steady(&self, time: Timestamp) -> Timestamp {
        time + self.offset
    }

    #[inline]
    pub(crate) fn push(&mut self, at: Moment, datagram: Option<&UdpDatagram<'_>>, out: &mut impl FnMut(Ordered<'_>)) {
        if datagram.is_none() {
            let last = self.unexplained.back().map_or_else(|| self.now(), |last| last.time);
            if (at.time - last).abs() < PULSE {
                return;
            }
        }
        let datagram = datagram.map(|datagram| HeldDatagram {
            source: datagram.source,
            destination: datagram.destination,
            payload: self.payloads.put(datagram.payload),
            cut_at: datagram.cut_at.map(|captured| captured as u32),
        });
        let frame = HeldFrame { number: at.frame(), time: at.time, datagram, is_stray: false };
        if self.unexplained.is_empty() && !self.jumps(frame.time) {
            self.hold(frame, out);
        } else {
            self.unexplained.push_back(frame);
            self.explain(false, out);
        }
    }

    /// Passes on every frame, as no more will come for now.
    pub(crate) fn flush(&mut self, out: &mut impl FnMut(Ordered<'_>)) {
        self.explain(true, out);
        // A jump may lie between this input and the next.
        self.mark();
        self.release(|_, _| true, out);
    }

    #[inline]
    fn jumps(&self, time: Timestamp) -> bool {
        let time = self.steady(time);
        self.times.is_some_and(|(last, newest)| last - time > SLIP || time - newest >= SILENCE)
    }

    #[inline]
    fn size(&self) -> usize {
        self.payloads.size() + self.held.len() * size_of::<HeldFrame>()
    }

    #[inline]
    fn hold(&mut self, mut frame: HeldFrame, out: &mut impl FnMut(Ordered<'_>)) {
        frame.time = self.steady(frame.time);
        let newest = self.times.map_or(frame.time, |(_, newest)| newest.max(frame.time));
        self.times = Some((frame.time, newest));
        self.is_disordered |= frame.time < newest;
        self.held.push_back(frame);
        self.unmarked += 1;
        if self.size() > ROOM {
            self.release(|order, _| order.size() > ROOM - ROOM / 8, out);
        } else if newest - self.held[0].time > WINDOW + STRIDE {
            self.release(|_, time| newest - time > WINDOW, out);
        }
    }

    fn release(&mut self, is_due: impl Fn(&TimeOrder, Timestamp) -> bool, out: &mut impl FnMut(Ordered<'_>)) {
        self.sort();
        while let Some(frame) = self.held.front().filter(|frame| is_due(self, frame.time)) {
            let (at, datagram) = (Moment::new(frame.number, frame.time), frame.datagram(&self.payloads));
            out(Ordered::Frame { at, datagram, is_stray: frame.is_stray });
            if let Some(datagram) = &frame.datagram {
                self.payloads.free(datagram.payload);
            }
            self.held.pop_front();
        }
    }

    fn sort(&mut self) {
        if std::mem::take(&mut self.is_disordered) {
            self.mark();
            self.held.make_contiguous().sort_by_key(|frame| frame.time);
        }
    }

    fn mark(&mut self) {
        let first = self.held.len().saturating_sub(std::mem::take(&mut self.unmarked));
        for frame in self.held.range(first..) {
            if let Some(datagram) = frame.datagram(&self.payloads) {
                self.marks.note(frame.time, &datagram);
            }
        }
    }

    /// Takes in the frames that wait, as far as enough has followed each jump among them.
    #[cold]
    fn explain(&mut self, is_last_chance: bool, out: &mut impl FnMut(Ordered<'_>)) {
        while let Some(mut frame) = self.unexplained.front().copied() {
            if self.jumps(frame.time) {
                let (count, last) = (self.unexplained.len(), self.unexplained[self.unexplained.len() - 1].time);
                let has_enough = count >= LOOK_AHEAD || (count > STRAYS && last - frame.time > WINDOW);
                if !has_enough && !is_last_chance {
                    return;
                }
                self.cross(&mut frame, out);
            }
            self.unexplained.pop_front();
            self.hold(frame, out);
        }
    }

    /// Deals with the jump at the first frame that waits.
    fn cross(&mut self, frame: &mut HeldFrame, out: &mut impl FnMut(Ordered<'_>)) {
        self.mark();
        let newest = self.steady(self.now());
        let seen = |frame: &HeldFrame| -> Seen<'_> { (self.steady(frame.time), frame.datagram(&self.payloads)) };
        match self.marks.explain(newest, self.steady(frame.time), self.unexplained.iter().map(seen)) {
            Jump::True => {}
            Jump::Stray => (frame.time, frame.is_stray) = (self.now(), true),
            Jump::Step => {
                self.release(|_, _| true, out);
                // The time that really passed is unknown. Too much of it shortens no round trip.
                self.offset = (newest + BUSY) - frame.time;
                out(Ordered::Step { at: Moment::new(frame.number, newest + BUSY), offset: self.offset });
            }
            Jump::NewRecording => {
                self.release(|_, _| true, out);
                (self.offset, self.times, self.marks) = Default::default();
                out(Ordered::NewRecording);
            }
        }
    }
}

impl HeldFrame {
    #[inline]
    fn datagram<'a>(&self, payloads: &'a Payloads) -> Option<UdpDatagram<'a>> {
        self.datagram.as_ref().map(|held| UdpDatagram {
            source: held.source,
            destination: held.destination,
            payload: payloads.get(held.payload),
            cut_at: held.cut_at.map(|captured| captured as usize),
        })
    }
}
