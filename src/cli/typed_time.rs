//! A time as people type it: `18:49`, `6:49 pm`, `2027-01-04 18:49:33 Europe/Berlin` or RFC 3339.

use jiff::SignedDuration;
use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};
use std::str::FromStr;

const FORMS: &str = "expected a time such as 18:49, \"6:49 pm\", \"2027-01-04 18:49:33\" or \"18:49 +01:00\"";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TypedTime {
    pub date: Option<Date>,
    pub time: Time,
    /// How long it lasts: `18:49` is a minute. `None` is the whole day, whose length depends on the zone.
    pub length: Option<SignedDuration>,
    pub zone: Option<TimeZone>,
}

impl FromStr for TypedTime {
    type Err = String;

    fn from_str(text: &str) -> Result<TypedTime, String> {
        let text = text.trim();
        // As a server's log prints it.
        let text = text.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).unwrap_or(text);
        let (head, tail) = split_while(text, |c| c.is_ascii_digit() || "-/".contains(c));
        let (date, rest) = match head.split(['-', '/']).collect::<Vec<_>>()[..] {
            [year, month, day] => {
                (Some(date(year, month, day)?), tail.strip_prefix(['T', 't', ',']).unwrap_or(tail).trim_start())
            }
            _ => (None, text),
        };
        let (digits, rest) = split_while(rest, |c| c.is_ascii_digit() || ":.,".contains(c));
        if digits.is_empty() {
            return Ok(TypedTime { date: Some(date.ok_or(FORMS)?), time: Time::MIN, length: None, zone: zone(rest)? });
        }
        let (word, after) = split_while(rest.trim_start(), |c| c.is_ascii_alphabetic() || c == '.');
        let (is_pm, rest) = match word.replace('.', "").to_ascii_lowercase().as_str() {
            "am" => (Some(false), after),
            "pm" => (Some(true), after),
            _ => (None, rest),
        };
        let (time, length) = clock(digits, is_pm).ok_or(FORMS)?;
        Ok(TypedTime { date, time, length: Some(length), zone: zone(rest)? })
    }
}

fn split_while(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()))
}

fn date(year: &str, month: &str, day: &str) -> Result<Date, String> {
    if year.len() != 4 {
        return Err("write the date with its year first, as in 2027-01-04".into());
    }
    let date = || Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?).ok();
    date().ok_or_else(|| format!("there is no date {year}-{month}-{day}"))
}

fn clock(digits: &str, is_pm: Option<bool>) -> Option<(Time, SignedDuration)> {
    let two = |digits: &str| digits.parse::<i8>().ok().filter(|_| digits.len() == 2);
    let (hour, minute, second, nanos, length) = match digits.split([':', '.', ',']).collect::<Vec<_>>()[..] {
        // People mean a moment by `7 pm`, as by `19:00`.
        [hour] if is_pm.is_some() => (hour, 0, 0, 0, SignedDuration::from_mins(1)),
        [hour, minute] => (hour, two(minute)?, 0, 0, SignedDuration::from_mins(1)),
        [hour, minute, second] => (hour, two(minute)?, two(second)?, 0, SignedDuration::from_secs(1)),
        [hour, minute, second, fraction] => {
            let unit = 10_i32.pow(9_u32.checked_sub(fraction.len().try_into().ok()?)?);
            let nanos = fraction.parse::<i32>().ok()? * unit;
            (hour, two(minute)?, two(second)?, nanos, SignedDuration::from_nanos(unit.into()))
        }
        _ => return None,
    };
    let hour = match (hour.parse::<i8>().ok()?, is_pm) {
        (hour, None) => hour,
        (hour @ 1..=12, Some(is_pm)) => hour % 12 + if is_pm { 12 } else { 0 },
        _ => return None,
    };
    Some((Time::new(hour, minute, second, nanos).ok()?, length))
}

fn zone(text: &str) -> Result<Option<TimeZone>, String> {
    // In `+01:00[Europe/Berlin]`, the offset alone settles the instant.
    let Some(name) = text.split(['[', ']']).map(str::trim).find(|part| !part.is_empty()) else { return Ok(None) };
    let upper = name.to_ascii_uppercase();
    let zone = match ["UTC", "GMT", "Z"].iter().find_map(|utc| upper.strip_prefix(utc)).unwrap_or(&upper).trim() {
        "" => Some(TimeZone::UTC),
        signed if signed.starts_with(['+', '-']) => offset(signed).map(TimeZone::fixed),
        _ => TimeZone::get(name).ok(),
    };
    zone.map(Some).ok_or_else(|| {
        format!("`{name}` is no known zone; give UTC, an offset such as +01:00, or a name such as Europe/Berlin")
    })
}

fn offset(signed: &str) -> Option<Offset> {
    let (sign, digits) = signed.split_at_checked(1)?;
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() > 2 => digits.split_at_checked(digits.len() - 2)?,
        None => (digits, "0"),
    };
    let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok().filter(|&minutes| minutes < 60)?);
    let seconds = i32::from(hours) * 3600 + i32::from(minutes) * 60;
    Offset::from_seconds(if sign == "-" { -seconds } else { seconds }).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_that_mean_the_same_read_the_same() {
        for forms in [
            &["18:49", "6:49 pm", "6:49PM", " 6.49\u{202f}p.m. ", "[18:49]"][..],
            &["00:00", "12 am", "0:00"],
            &["12:30", "12:30 pm"],
            &["2027-01-04T18:49:33Z", "2027/1/4 6:49:33 pm UTC", "2027-01-04 18:49:33 gmt"],
            &["18:49+01:00", "18:49 +0100", "18:49 UTC+1", "18:49+01:00[Europe/Berlin]"],
            &["6:49 pm -05:30", "18:49-0530"],
        ] {
            let first: TypedTime = forms[0].parse().unwrap();
            forms.iter().for_each(|form| assert_eq!(form.parse().as_ref(), Ok(&first), "{form}"));
        }
    }

    #[test]
    fn what_is_no_time_is_refused() {
        for text in ["", "18", "18:4", "24:01", "13:00 pm", "04/01/2027 18:49", "2027-02-30", "18:49 Mars", "1:00+é1"]
        {
            assert!(text.parse::<TypedTime>().is_err(), "{text}");
        }
    }
}
