//! The time of a log line, with or without its date and zone.

use crate::model::{Span, Timestamp};
use jiff::civil::{Date, Time};
use jiff::tz::Offset;

/// What a line says of its time. What it leaves out is taken as UTC, and as the first day of 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub time: Timestamp,
    /// The worth of its last digit. Loggers cut off the rest, so the true time is up to this much later.
    pub resolution: Span,
    pub has_date: bool,
}

impl Stamp {
    /// The first time of day in the text, and the date before it if that starts with its year.
    pub(super) fn find(text: &str) -> Option<Stamp> {
        let is_clock = |bytes: &[u8]| {
            bytes
                .iter()
                .zip(b"00:00:00")
                .all(|(byte, &form)| if form == b'0' { byte.is_ascii_digit() } else { *byte == form })
        };
        let start = text.as_bytes().windows(8).position(is_clock)?;
        let fraction = text[start + 8..].strip_prefix(['.', ',']).unwrap_or_default();
        let digits = fraction.bytes().take_while(u8::is_ascii_digit).count();
        let end = start + 8 + if digits > 0 { digits + 1 } else { 0 };
        let clock: Time = text[start..end].parse().ok()?;

        let date = start.checked_sub(11).and_then(|from| text.get(from..start - 1));
        let date: Option<Date> = date.and_then(|date| date.replace('/', "-").parse().ok());
        let civil = date.unwrap_or(Date::constant(1970, 1, 1)).to_datetime(clock);
        let time = zone(&text[end..]).unwrap_or(Offset::UTC).to_timestamp(civil).ok()?;
        Some(Stamp {
            time: Timestamp(time.as_nanosecond().try_into().ok()?),
            resolution: Span(10i64.pow(9 - digits.min(9) as u32)),
            has_date: date.is_some(),
        })
    }
}

/// `+02:00` or `-0700`.
fn zone(text: &str) -> Option<Offset> {
    let text = text.trim_start();
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let digits: String = text.strip_prefix(['+', '-'])?.chars().filter(|&c| c != ':').take(4).collect();
    let part = |range: std::ops::Range<usize>| digits.get(range)?.parse::<u8>().ok().map(i32::from);
    Offset::from_seconds(sign * (part(0..2)? * 3600 + part(2..4)? * 60)).ok()
}
