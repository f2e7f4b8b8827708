//! What a report must say when it shows only a part: the window, the evidence that it hides, and the redaction.

use super::numbers::counted;
use super::{Context, Document, Summary};
use crate::audit::AttackRecord;
use crate::model::{Span, Timestamp};
use jiff::tz::TimeZone;
use std::fmt;

/// The time whose attacks are shown.
#[derive(Clone, Debug)]
pub(crate) struct Window {
    pub since: Option<Timestamp>,
    /// The first instant outside.
    pub until: Option<Timestamp>,
    /// The one that the user's times were read in.
    pub zone: TimeZone,
}

impl Window {
    pub(crate) fn contains(&self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| since <= time) && self.until.is_none_or(|until| time < until)
    }

    fn ends(&self, zone: &TimeZone) -> String {
        let since = self.since.map(|since| format!("from {}", local_time(since, zone)));
        let until = self.until.map(|until| format!("through {}", local_time(until - Span(1), zone)));
        since.into_iter().chain(until).collect::<Vec<_>>().join(" ")
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (own, utc) = (self.ends(&self.zone), self.ends(&TimeZone::UTC));
        f.write_str(&own)?;
        if let Some(name) = self.zone.iana_name().filter(|_| own != utc) {
            write!(f, " in {name}")?;
        }
        // Every other time in a report is in UTC.
        if own == utc { Ok(()) } else { write!(f, ", which is {utc}") }
    }
}

/// To the second, in a form that `--since` takes.
pub(crate) fn local_time(time: Timestamp, zone: &TimeZone) -> String {
    let time = time.civil().to_zoned_datetime(zone.clone());
    time.strftime(if time.offset().is_zero() { "%F %T UTC" } else { "%F %T %:z" }).to_string()
}

/// How many of the attacks count as proven towards a verdict.
pub(super) fn proven(attacks: &[AttackRecord]) -> u64 {
    attacks.iter().filter(|attack| attack.is_proven()).count() as u64
}

/// Sentences that belong beside the verdicts.
pub(super) fn narrowing(summary: &Summary, context: &Context) -> Document {
    let mut document = Document::default();
    document.lines(notes(summary, context));
    document
}

pub(super) fn notes(summary: &Summary, context: &Context) -> Vec<String> {
    let mut lines = Vec::from_iter(context.window.as_ref().map(|window| format!("Shown: attacks {window}.")));
    let (attacks, proven) = summary
        .players
        .iter()
        .fold((0, 0), |(attacks, proven), player| (attacks + player.findings.attacks, proven + player.findings.proven));
    if attacks > summary.tally.attacks {
        lines.push(format!(
            "Verdicts cover whole sessions: {}, {proven} proven. The filters show {} of \
             them, {} proven; a report without the filters shows the rest.",
            counted(attacks, "attack"),
            summary.tally.attacks,
            summary.proven,
        ));
    }
    if context.is_redacted {
        lines.push("Redacted: numbers stand for other players and for files.".to_owned());
    }
    lines
}
