//! What became of each flag in the anti-cheat's own log.

use super::flags::{cause_counts, most_listed, place_cells, record as flag_record};
use super::numbers::{UNKNOWN, brief_blocks, counted, rounded};
use super::{Context, Document, Table, Text};
use crate::check::Cause;
use crate::flag_log::{Fit, LogOutcome, Tie, nearest_zone};
use crate::model::Span;
use serde_json::{Value, json};
use std::collections::BTreeMap;

fn meaning(fit: Fit) -> &'static str {
    match fit {
        Fit::Reproduced => "the replay raises the same flag",
        Fit::OtherDistance => "a packet fails the rule at that time, by another distance than the log's",
        Fit::NotRaised => "the packet fails the rule, but in the replay too few before it did to make a flag",
        Fit::NotMeasured => "the input does not show enough to measure the packet",
        Fit::NoPacket => "nothing in this report fails the rule at that time",
    }
}

fn count(outcome: &LogOutcome, is_counted: impl Fn(&Tie) -> bool) -> u64 {
    outcome.ties.iter().filter(|tie| is_counted(tie)).count() as u64
}

/// The one sentence that answers `--reports`.
pub(super) fn finding(outcome: &LogOutcome, context: &Context) -> String {
    let check = context.settings.check().name();
    if outcome.ties.is_empty() {
        return format!("No flag in {check}'s log is of a replayed rule, and of a player and a time in this report.");
    }
    format!(
        "{check}'s log has {} in this report's sessions: {} tied to a packet, {} reproduced by the replay.",
        counted(outcome.ties.len() as u64, "flag"),
        count(outcome, |tie| tie.packet.is_some()),
        count(outcome, |tie| tie.fit() == Fit::Reproduced),
    )
}

/// In a log without dates, whole days mean nothing.
fn shown_offset(outcome: &LogOutcome) -> Span {
    let day = Span::seconds(24 * 3600);
    if outcome.has_dates { outcome.offset } else { Span((outcome.offset + day / 2).0.rem_euclid(day.0)) - day / 2 }
}

fn clock_note(outcome: &LogOutcome) -> Option<String> {
    let offset = shown_offset(outcome);
    let way = if offset > Span::ZERO { "ahead of" } else { "behind" };
    let zone = if nearest_zone(offset) == offset { ", as in another time zone" } else { "" };
    let length = jiff::SignedDuration::from_millis(offset.abs().as_millis().round() as i64);
    (offset != Span::ZERO)
        .then(|| format!("Going by the flags, the log's clock is {length:#} {way} the capture's{zone}."))
}

fn notes(outcome: &LogOutcome) -> Vec<String> {
    let mut fits: BTreeMap<Fit, u64> = BTreeMap::new();
    outcome.ties.iter().for_each(|tie| *fits.entry(tie.fit()).or_default() += 1);
    fits.remove(&Fit::Reproduced);
    let mut notes = Vec::from_iter(clock_note(outcome));
    if outcome.ties.iter().any(|tie| tie.line.stamp.resolution > Span::TICK) {
        notes.push(
            "Its times are too coarse to tell like flags apart, so those close together are tied in their order."
                .into(),
        );
    }
    notes.extend(fits.into_iter().map(|(fit, count)| format!("{count} {}: {}.", fit.into_str(), meaning(fit))));
    if outcome.unlogged > 0 {
        notes.push(format!("The replay also raises {} that the log lacks.", counted(outcome.unlogged, "flag")));
    }
    let left_out = [
        (outcome.other_detections, "of other detections"),
        (outcome.other_players, "of players whom this report does not name"),
        (outcome.other_times, "from other times"),
        (outcome.incomplete, "cut short"),
    ];
    let left_out: Vec<_> =
        left_out.iter().filter(|(count, _)| *count > 0).map(|(count, why)| format!("{count} {why}")).collect();
    if !left_out.is_empty() {
        notes.push(format!("Logged flags left out: {}.", left_out.join(", ")));
    }
    if outcome.other_times > 0 && count(outcome, |tie| tie.packet.is_some()) == 0 {
        notes
            .push("If the two clocks differ by more than a time zone, it takes more lines to tell by how much.".into());
    }
    notes
}

/// What follows the finding.
pub(super) fn details(outcome: &LogOutcome, most_rows: usize) -> Document {
    let mut document = Document::default();
    document.lines(notes(outcome));
    if outcome.ties.is_empty() {
        return document;
    }
    let cause = |tie: &Tie| tie.packet.as_ref().map(|packet| packet.flag.cause);
    if outcome.ties.iter().any(|tie| tie.packet.is_some()) {
        document.lines([Text::from("Causes of the tied flags: ")
            .and(cause_counts(outcome.ties.iter().filter_map(cause)))
            .and(".")]);
    }
    let mut table = Table::default()
        .right(["line"])
        .left(["Time (UTC)", "Player", "Rule", "Replay"])
        .hinted("logged", "The distance that the line gives, in blocks")
        .hinted("distance", "What the rule measures in the replay, in blocks")
        .right(["frame", "attack"])
        .left(["Cause"]);
    let is_notable = |tie: &&Tie| (tie.fit() != Fit::Reproduced, cause(tie) == Some(Cause::Unexplained));
    let shown = most_listed(outcome.ties.iter(), most_rows, is_notable);
    for tie in &shown {
        let mut cells = vec![
            tie.line.line.to_string().into(),
            tie.time.civil().strftime("%T%.3f").to_string().into(),
            Text::foreign(&tie.line.player),
            tie.line.rule.title.into(),
            tie.fit().into_str().into(),
            tie.line.distance.map_or_else(|| UNKNOWN.to_owned(), brief_blocks).into(),
        ];
        match &tie.packet {
            Some(packet) => cells.extend(place_cells(&packet.flag, &mut table)),
            None => cells.resize(table.columns.len(), UNKNOWN.into()),
        }
        table.row(cells);
    }
    document.table(table);
    document.rows_left_out(outcome.ties.len() - shown.len());
    document
}

/// `docs/columns.md` describes it.
pub(super) fn record(outcome: &LogOutcome, context: &Context) -> Value {
    let rows = outcome.ties.iter().map(|tie| {
        let packet = tie.packet.as_ref().map(|packet| {
            let mut record = flag_record(&packet.flag, &tie.line.player, packet.session);
            record["value"] = json!(packet.distance().map(rounded));
            record
        });
        json!({
            "line": tie.line.line,
            "attacker": tie.line.player,
            "check": tie.line.rule.title,
            "logged_value": tie.line.distance.map(rounded),
            "replay": tie.fit().into_str(),
            "packet": packet,
        })
    });
    json!({
        "finding": finding(outcome, context),
        "model": null,
        "clock_offset_ms": rounded(shown_offset(outcome).as_millis()),
        "unlogged": outcome.unlogged,
        "left_out": {
            "other_detections": outcome.other_detections,
            "other_players": outcome.other_players,
            "other_times": outcome.other_times,
            "incomplete": outcome.incomplete,
        },
        "rows": rows.collect::<Vec<_>>(),
    })
}
