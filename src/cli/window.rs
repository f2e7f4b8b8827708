//! From `--since` and `--until` to two instants.

use super::typed_time::TypedTime;
use crate::model::Timestamp;
use crate::report::{Window, local_time};
use anyhow::{Context, Result, bail, ensure};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use std::ops::Range;

/// The first and the last of some times.
pub(super) type Extent = (Timestamp, Timestamp);

pub(super) fn widen(extent: &mut Option<Extent>, (first, last): Extent) {
    *extent = Some(extent.map_or((first, last), |known| (known.0.min(first), known.1.max(last))));
}

pub(super) struct TypedWindow {
    pub since: Option<TypedTime>,
    pub until: Option<TypedTime>,
}

impl TypedWindow {
    /// Whether only the input can tell which day is meant.
    pub(super) fn lacks_date(&self) -> bool {
        self.ends().all(|end| end.date.is_none())
    }

    fn ends(&self) -> impl Iterator<Item = &TypedTime> {
        self.since.iter().chain(&self.until)
    }

    /// `input` is the time that the sessions take up, and is needed if the window lacks a date.
    pub(super) fn resolve(&self, local: TimeZone, input: Option<Extent>) -> Result<Window> {
        let zone = self.ends().find_map(|end| end.zone.clone()).unwrap_or(local);
        let day = match self.ends().find_map(|end| end.date) {
            Some(day) => day,
            None => self.only_day(&zone, input.unwrap_or_default())?,
        };
        let [since, until] = self.days(day, &zone)?;
        for (end, day) in [(&self.since, since), (&self.until, until)] {
            if let Some(end) = end.as_ref().filter(|end| end.length.is_some()) {
                let time = day.to_datetime(end.time);
                ensure!(
                    !end.zone.as_ref().unwrap_or(&zone).to_ambiguous_timestamp(time).is_ambiguous(),
                    "the clocks changed around {day} {}, so it came twice or never; add its offset, such as +01:00",
                    end.time
                );
            }
        }
        let window = self.on(day, &zone)?;
        ensure!(window.since.zip(window.until).is_none_or(|(since, until)| since < until), "--until is before --since");
        Ok(window)
    }

    fn on(&self, day: Date, zone: &TimeZone) -> Result<Window> {
        let [since, until] = self.days(day, zone)?;
        Ok(Window {
            since: self.since.as_ref().map(|end| stretch(end, since, zone)).transpose()?.map(|all| all.start),
            until: self.until.as_ref().map(|end| stretch(end, until, zone)).transpose()?.map(|all| all.end),
            zone: zone.clone(),
        })
    }

    /// The days of both ends. One without a date is on `day`, unless the window crosses midnight.
    fn days(&self, day: Date, zone: &TimeZone) -> Result<[Date; 2]> {
        let (Some(since), Some(until)) = (&self.since, &self.until) else { return Ok([day; 2]) };
        let crosses = || anyhow::Ok(stretch(until, day, zone)?.end <= stretch(since, day, zone)?.start);
        Ok(match (since.date, until.date) {
            (Some(since), Some(until)) => [since, until],
            (None, Some(_)) if crosses()? => [day.yesterday()?, day],
            (_, None) if crosses()? => [day, day.tomorrow()?],
            _ => [day; 2],
        })
    }

    /// The day on which the times fall within the input, or else come closest to it.
    fn only_day(&self, zone: &TimeZone, (first, last): Extent) -> Result<Date> {
        let date = |time: Timestamp| zone.to_datetime(time.civil()).date();
        let (mut day, end) = (date(first).yesterday()?, date(last).tomorrow()?);
        let mut days = Vec::new();
        while day <= end {
            let Window { since, until, .. } = self.on(day, zone)?;
            let (from, to) = since.or(until).zip(until.or(since)).context("a window has an end")?;
            days.push(((first - to).max(from - last).0.max(0), day));
            day = day.tomorrow()?;
        }
        days.sort_unstable();
        if let [(0, one), (0, other), ..] = days[..] {
            bail!(
                "that time comes both on {one} and on {other} in the input, which runs from {} to {}; give the date too, \
                 as in \"{one} {}\"",
                local_time(first, zone),
                local_time(last, zone),
                self.ends().next().context("a window has an end")?.time,
            );
        }
        Ok(days.first().context("the input takes up no time")?.1)
    }
}

/// All the time that a typed one stands for.
fn stretch(typed: &TypedTime, day: Date, zone: &TimeZone) -> Result<Range<Timestamp>> {
    let zone = typed.zone.as_ref().unwrap_or(zone);
    let start = zone.to_timestamp(day.to_datetime(typed.time))?;
    let end = match typed.length {
        Some(length) => start.checked_add(length)?,
        None => zone.to_timestamp(day.tomorrow()?.into())?,
    };
    let own = |time: jiff::Timestamp| time.as_nanosecond().try_into().map(Timestamp);
    own(start).and_then(|start| Ok(start..own(end)?)).ok().with_context(|| format!("no capture can hold {day}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(text: &str) -> Timestamp {
        Timestamp(format!("2027-{text}Z").parse::<jiff::Timestamp>().unwrap().as_nanosecond() as i64)
    }

    /// In Central European Time, over an input that runs from 23:00 to 01:00 there, `days` later.
    fn resolve(since: &str, until: &str, days: u8) -> Result<[Option<Timestamp>; 2]> {
        let input = (at("01-04T22:00"), at(&format!("01-0{}T00:00", 5 + days)));
        let typed = TypedWindow { since: since.parse().ok(), until: until.parse().ok() };
        let window = typed.resolve(TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3")?, Some(input))?;
        Ok([window.since, window.until])
    }

    #[test]
    fn each_end_finds_its_day_and_includes_all_that_was_typed() {
        for (since, until, expected) in [
            ("23:30", "0:10", ["01-04T22:30", "01-04T23:11"]),
            ("0:30", "", ["01-04T23:30", ""]),
            ("22:00", "", ["01-04T21:00", ""]),
            ("", "2:00:05", ["", "01-05T01:00:06"]),
            ("23:30", "2027-01-05 0:10", ["01-04T22:30", "01-04T23:11"]),
            ("22:30", "22:30 UTC", ["01-04T22:30", "01-04T22:31"]),
            ("2027-03-28", "2027-03-28", ["03-27T23:00", "03-28T22:00"]),
        ] {
            let expected = expected.map(|time| (!time.is_empty()).then(|| at(time)));
            assert_eq!(resolve(since, until, 0).unwrap(), expected, "{since} to {until}");
        }
    }

    #[test]
    fn what_is_ambiguous_or_backwards_is_named() {
        for (since, until, days, cause) in [
            ("23:30", "", 1, "both on 2027-01-04 and on 2027-01-05"),
            ("2027-10-31 2:30", "", 0, "the clocks changed"),
            ("2027-01-05", "2027-01-04", 0, "--until is before --since"),
            ("9000-01-01", "", 0, "no capture can hold"),
        ] {
            assert!(resolve(since, until, days).unwrap_err().to_string().contains(cause), "{cause}");
        }
    }
}
