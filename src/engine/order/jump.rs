//! Tells why the timestamps jump, from what the datagrams on either side of the jump carry.

use super::WINDOW;
use crate::capture::{Endpoint, UdpDatagram};
use crate::engine::numbering::{self, NEAR};
use crate::model::{Span, Timestamp};
use rustc_hash::{FxHashMap, FxHashSet};

/// A connection in play speaks every tick, so it never leaves this long between datagrams.
pub(crate) const BUSY: Span = Span::millis(250);
/// A connection that has been busy this long is in play. While it logs in, each end waits in silence for the other.
const IN_PLAY: Span = Span::seconds(1);
/// No connection outlives a silence this long.
const FATAL_SILENCE: Span = Span::seconds(10);
/// With no connection running through it, a longer step back is another recording appended to this one.
const LONGEST_LATENESS: Span = Span::seconds(5);
/// The most frames in a row that count as strays.
pub(super) const STRAYS: usize = 4;

pub(super) enum Jump {
    /// The times are true: nothing was sent for a while, or the frame was written late.
    True,
    /// The frame's time is wrong, and those of the frames after it are right.
    Stray,
    Step,
    NewRecording,
}

/// A frame's time, and its datagram if it has one.
pub(super) type Seen<'a> = (Timestamp, Option<UdpDatagram<'a>>);
type Direction = (Endpoint, Endpoint);

/// The last numbered datagram in one direction.
#[derive(Clone, Copy)]
struct Mark {
    time: Timestamp,
    number: u64,
    /// Since when the direction has had no pause longer than [`BUSY`].
    busy_since: Timestamp,
    /// When its last ping passed, and its sender's clock in that.
    ping: Option<(Timestamp, i64)>,
}

/// Where each direction stood before a jump.
#[derive(Default)]
pub(super) struct Marks {
    marks: FxHashMap<Direction, Mark>,
    /// How many were left when the old ones were last dropped.
    kept: usize,
}

impl Marks {
    pub(super) fn note(&mut self, time: Timestamp, datagram: &UdpDatagram<'_>) {
        let Some(number) = numbering::number(datagram.payload) else { return };
        let mark = self.marks.entry((datagram.source, datagram.destination));
        let mark = mark.or_insert(Mark { time, number, busy_since: time, ping: None });
        if time >= mark.time {
            let ping = numbering::ping_clock(datagram.payload).map(|clock| (time, clock));
            let busy_since = if time - mark.time > BUSY { time } else { mark.busy_since };
            *mark = Mark { time, number, busy_since, ping: ping.or(mark.ping) };
        }
        if self.marks.len() > 2 * self.kept + 1024 {
            self.marks.retain(|_, mark| time - mark.time <= LONGEST_LATENESS);
            self.kept = self.marks.len();
        }
    }

    /// `after` starts with the frame that jumps, to `time`. `newest` is the latest time before it.
    pub(super) fn explain<'a>(
        &self,
        newest: Timestamp,
        time: Timestamp,
        after: impl Iterator<Item = Seen<'a>> + Clone,
    ) -> Jump {
        let distance = (time - newest).abs();
        let returns = |(next, _): Seen<'_>| (next - newest).abs() < distance / 2 && (next - time).abs() > WINDOW;
        if distance > WINDOW && after.clone().skip(1).take(STRAYS).any(returns) {
            return Jump::Stray;
        }
        let datagrams = after.filter_map(|(time, datagram)| Some((time, datagram?)));
        if time < newest {
            self.explain_fall(newest, distance, datagrams)
        } else if self.steps_forward(newest, time, datagrams) {
            Jump::Step
        } else {
            Jump::True
        }
    }

    /// A frame that was written late fits into its sender's numbers. After a step, a higher number has an earlier time.
    fn explain_fall<'a>(
        &self,
        newest: Timestamp,
        distance: Span,
        after: impl Iterator<Item = (Timestamp, UdpDatagram<'a>)>,
    ) -> Jump {
        let mut previous = Timestamp(i64::MIN);
        // What follows another fall is explained with that.
        let run = after
            .take_while(|&(time, _)| time < newest && std::mem::replace(&mut previous, time) - time <= super::SLIP);
        let (mut compared, mut is_late) = (FxHashSet::default(), false);
        for (time, datagram) in run {
            let direction = (datagram.source, datagram.destination);
            let Some((mark, next)) = self.marks.get(&direction).zip(numbering::number(datagram.payload)) else {
                continue;
            };
            if compared.insert(direction) && next > mark.number && next - mark.number <= NEAR {
                if mark.time - time > super::SLIP {
                    return Jump::Step;
                }
                is_late = true;
            }
        }
        if distance > LONGEST_LATENESS && !is_late { Jump::NewRecording } else { Jump::True }
    }

    /// Whether some connection goes on as if no time had passed, in a way that a silence would not allow.
    fn steps_forward<'a>(
        &self,
        newest: Timestamp,
        resumed: Timestamp,
        after: impl Iterator<Item = (Timestamp, UdpDatagram<'a>)>,
    ) -> bool {
        let silence = resumed - newest;
        let (mut unbroken, mut waited) = (FxHashSet::default(), FxHashSet::default());
        let mut is_suspect = false;
        for (time, UdpDatagram { source, destination, payload, .. }) in after {
            if time < newest + silence / 2 {
                // Another interface has frames from within the silence.
                return false;
            }
            let (forth, back) = ((source, destination), (destination, source));
            let is_prompt = |mark: &&Mark| {
                mark.time - mark.busy_since >= IN_PLAY && newest - mark.time <= BUSY && time - resumed <= BUSY
            };
            // In a true silence, the answer or a resend would have come long ago.
            is_suspect |= self
                .marks
                .get(&back)
                .filter(is_prompt)
                .is_some_and(|mark| numbering::acknowledges(payload, mark.number));
            let Some(mark) = self.marks.get(&forth) else { continue };
            if let (Some((then, before)), Some(clock)) = (mark.ping, numbering::ping_clock(payload)) {
                let unfelt = (time - then) - Span::millis(clock.saturating_sub(before));
                if (unfelt - silence).abs() < silence / 2 {
                    return true;
                }
                waited.insert(forth);
            }
            if numbering::number(payload) == mark.number.checked_add(1) && (is_prompt(&mark) || silence > FATAL_SILENCE)
            {
                unbroken.insert(forth);
                // DTLS hides its acknowledgements, but two busy ends do not fall silent and resume as one.
                is_suspect |= silence > FATAL_SILENCE || (numbering::is_dtls(payload) && unbroken.contains(&back));
            }
        }
        // One end may share the capture's clock, so it takes both to vouch for the silence.
        let is_vouched = waited.iter().any(|&(source, destination)| waited.contains(&(destination, source)));
        is_suspect && !unbroken.is_empty() && !is_vouched
    }
}
