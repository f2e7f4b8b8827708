//! The run, its fights and its summary as data for programs. `docs/columns.md` describes them.

use super::answer::answer;
use super::narrowing::notes;
use super::numbers::{game_version, rounded};
use super::players::{Identity, Player};
use super::server_table::server_table_record;
use super::threshold::check_quality_record;
use super::{Context, Summary, flag_log};
use crate::audit::Tally;
use crate::check::{Rule, by_rule};
use crate::engine::FightReport;
use serde_json::{Map, Value, json};

/// What a reader should meet first.
pub(crate) fn lead(summary: &Summary) -> Value {
    json!({ "answer": answer(summary) })
}

/// What is known before the first fight.
pub(crate) fn head(context: &Context) -> Value {
    json!({ "hitaudit": env!("CARGO_PKG_VERSION"), "settings": context.settings, "trackers": context.trackers })
}

/// A fight without its attacks.
pub(crate) fn fight_head(fight: &FightReport, context: &Context) -> Value {
    let session = &fight.session;
    json!({
        "fight": fight.number,
        "capture": fight.origin().0.path,
        "session": session.facts.number,
        "attacker": fight.attacker,
        "target": fight.target,
        "target_id": fight.target_id.0,
        "start": fight.first().at.time.to_string(),
        "end": fight.last().at.time.to_string(),
        "protocol": session.facts.protocol,
        "game": game_version(session.facts.protocol),
        "ack_source": session.source,
        "client_fit": session.calibration.fit,
        "counts": counts(&fight.tally, context),
    })
}

/// One at a time, since there can be very many.
pub(crate) fn players(summary: &Summary, context: &Context) -> impl Iterator<Item = Value> {
    summary.players.iter().map(|player| {
        let Player { identity, sessions, findings, is_read_whole, .. } = &player;
        let (name, place) = match identity {
            Identity::Named(name) => (Some(name), None),
            Identity::Nameless { capture, session } => (None, Some(json!({ "capture": capture, "session": session }))),
        };
        json!({
            "attacker": name,
            "name": name,
            "place": place,
            "verdict": player.verdict(),
            "reason": player.reason(&context.settings),
            "sessions": sessions,
            "read_whole": is_read_whole,
            "findings": findings,
        })
    })
}

/// One at a time, since there can be very many.
pub(crate) fn flags(summary: &Summary) -> impl Iterator<Item = Value> {
    let all = summary.flags.iter();
    all.flat_map(|report| report.flags.iter().map(|flag| super::flags::record(flag, &report.attacker, report.session)))
}

/// What is known after the last fight.
pub(crate) fn tail(summary: &Summary, context: &Context) -> Value {
    json!({
        "summary": {
            "answer": answer(summary),
            "sessions": summary.sessions,
            "fights": summary.fights,
            "client_fits": summary.client_fits,
            "notable_sessions": summary.notable,
            "counts": counts(&summary.tally, context),
        },
        "check_quality": check_quality_record(summary, context),
        "reports": summary.reports.as_ref().map(server_table_record).or_else(|| Some(flag_log::record(summary.log.as_ref()?, context))),
        "window": context.window.as_ref().map(|window| {
            let [since, until] = [window.since, window.until].map(|end| end.map(|time| time.to_string()));
            json!({ "since": since, "until": until })
        }),
        "notes": notes(summary, context),
        "warnings": summary.warnings,
    })
}

fn counts(tally: &Tally, context: &Context) -> Value {
    let recorded = by_rule(context.settings.rules(), |rule| {
        let recorded = &tally.recorded[rule];
        json!({
            "fouls": recorded.fouls,
            "max_deviation": rounded(recorded.max_deviation),
            "causes": recorded.causes,
            "size_assumed_fouls": recorded.size_assumed_fouls,
        })
    });
    let replayed: Vec<_> = context.settings.rules().iter().copied().filter(Rule::is_replayed).collect();
    let trackers = context.trackers.iter().zip(&tally.trackers).map(|(name, tracker)| {
        let max_deviation = by_rule(&replayed, |rule| rounded(tracker.max_deviation[rule]));
        let fouls = by_rule(&replayed, |rule| tracker.fouls[rule]);
        (name.clone(), json!({ "fouls": fouls, "max_deviation": max_deviation, "misses": tracker.misses }))
    });
    json!({
        "attacks": tally.attacks,
        "judged": tally.judged,
        "size_assumed": tally.size_assumed,
        "unverifiable": tally.unverifiable,
        "replayed": tally.replayed,
        "recorded": recorded,
        "trackers": trackers.collect::<Map<_, _>>(),
    })
}
