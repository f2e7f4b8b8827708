//! The foul table: the server's own columns, and beside them what each tracker would have done.

use super::counts::cause_label;
use super::numbers::{UNKNOWN, blocks, brief_blocks};
use super::{Context, Role, Table, Text};
use crate::audit::{AttackRecord, Measured, Shot};
use crate::check::{Rule, Subject};
use crate::replay::Status;
use crate::settings::AckReading;

/// Completes "ack is ...".
pub(crate) fn ack_meaning(reading: AckReading) -> &'static str {
    match reading {
        AckReading::SinceConfirmation => "the time since the newest position was confirmed",
        AckReading::RoundTrip => "the round trip",
    }
}

/// Whether the server prints a table of fouls, whose columns ours then has. One that logs flags does not.
pub(super) fn has_servers_columns(context: &Context) -> bool {
    !context.settings.check().raises_flags()
}

/// The table with no rows yet.
pub(crate) fn foul_table(context: &Context) -> Table {
    let mut table = Table::default().left(["Report"]);
    table = if has_servers_columns(context) {
        table
            .hinted("Deviation H", "The horizontal part of the recorded deviation, in blocks")
            .hinted("ack", ack_meaning(context.settings.ack))
            .hinted("CPS", "Clicks in the second that ends with this attack")
    } else {
        table.hinted("Deviation", "How far beyond what the rule allows, in blocks")
    };
    for tracker in &context.trackers {
        table = table.hinted(tracker, "This tracker’s deviation, in blocks");
    }
    table.hinted("ticks", "The recorded deviation in ticks of target movement").right(["attack"]).left(["Cause"])
}

/// An attack's row. Where a tracker's fouls are listed, the recorded click need not be a foul.
pub(crate) fn foul_row(attack: &AttackRecord, measured: &Measured, rule: Rule, context: &Context) -> Vec<Text> {
    let (foul, recorded) = (measured.fouls[rule], measured.rulings[rule].recorded);
    let report = match (foul, recorded) {
        (Some(foul), _) => format!("foul {}{}", foul.number, if foul.is_flagged { ", flagged" } else { "" }),
        (None, Some(_)) => "passed".to_owned(),
        (None, None) if rule.subject == Subject::Click => "no click".to_owned(),
        (None, None) => "not measured".to_owned(),
    };
    let mut cells: Vec<Text> = vec![report.into()];
    if has_servers_columns(context) {
        cells.extend([
            recorded.map_or_else(|| UNKNOWN.into(), |deviation| format!("{:.3}", deviation.horizontal).into()),
            format!("{:.0} ms", measured.ack(&context.settings).as_millis()).into(),
            attack.cps.to_string().into(),
        ]);
    } else {
        cells.push(recorded.map_or_else(|| UNKNOWN.into(), |deviation| brief_blocks(deviation.total).into()));
    }
    for (tracker, replay) in measured.replays.iter().enumerate() {
        let deviation = match measured.shot_under(rule, tracker) {
            Shot::Hit { deviations, .. } => blocks(deviations[rule]),
            Shot::Miss => "miss".to_owned(),
            Shot::NoRay => UNKNOWN.to_owned(),
        };
        cells.push(Text::new(if replay.fouls[rule].likely { Role::Plain } else { Role::Faint }, deviation));
    }
    let ticks = recorded.and_then(|deviation| measured.in_ticks(deviation));
    let cause = foul.map_or_else(|| UNKNOWN.into(), |foul| cause_label(foul.cause, Role::Plain));
    cells.extend([
        ticks.map_or_else(|| UNKNOWN.into(), |ticks| format!("{ticks:.1}").into()),
        attack.number.to_string().into(),
        if attack.status == Status::SizeAssumed { cause.and(" (size-assumed)") } else { cause },
    ]);
    cells
}

/// The row of an attack of which nothing could be measured.
pub(crate) fn unmeasured_row(attack: &AttackRecord, context: &Context) -> Vec<Text> {
    let mut cells: Vec<Text> = vec!["not judged".into(), UNKNOWN.into()];
    if has_servers_columns(context) {
        cells.extend([UNKNOWN.into(), attack.cps.to_string().into()]);
    }
    cells.extend(context.trackers.iter().map(|_| UNKNOWN.into()));
    cells.extend([UNKNOWN.into(), attack.number.to_string().into(), attack.status.to_string().into()]);
    cells
}
