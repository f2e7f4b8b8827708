//! One JSON object, with a line for each attack.

use super::columns::{Column, Row, Values, columns, rounded};
use super::{Context, Sink, Summary};
use crate::audit::Tally;
use crate::check::by_rule;
use crate::foul_table::Verdict;
use crate::runner::FightReport;
use serde_json::{Map, Value, json, to_writer};
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

pub struct Json<W: Write> {
    out: BufWriter<W>,
    context: Context,
    /// Each with the text that goes before its value.
    columns: Vec<(String, Column)>,
    separator: &'static str,
}

/// Writes an object's members without its braces, so that more can follow.
pub fn write_members(out: &mut impl Write, object: &Value) -> io::Result<()> {
    let text = object.to_string();
    out.write_all(&text.as_bytes()[1..text.len() - 1])
}

impl<W: Write> Json<W> {
    pub fn new(out: W, context: &Context) -> io::Result<Json<W>> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        out.write_all(b"{")?;
        write_members(&mut out, &head(context))?;
        out.write_all(b",\"fights\":[")?;
        let keyed = |(index, column): (usize, Column)| {
            (format!("{}{}:", if index == 0 { '{' } else { ',' }, json!(column.name)), column)
        };
        Ok(Json {
            out,
            context: context.clone(),
            columns: columns(context).into_iter().enumerate().map(keyed).collect(),
            separator: "",
        })
    }
}

impl<W: Write> Sink for Json<W> {
    fn fight(&mut self, fight: &Arc<FightReport>) -> io::Result<()> {
        let out = &mut self.out;
        write!(out, "{}\n{{", std::mem::replace(&mut self.separator, ","))?;
        write_members(out, &fight_head(fight, &self.context))?;
        out.write_all(b",\"attacks\":[")?;
        for (index, attack) in fight.attacks.iter().enumerate() {
            out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
            let row = Row { fight, attack };
            for (key, column) in &self.columns {
                out.write_all(key.as_bytes())?;
                match &column.values {
                    Values::Text(get) => to_writer(&mut *out, &get(row)),
                    Values::Count(get) => to_writer(&mut *out, &get(row)),
                    Values::Id(get) => to_writer(&mut *out, &get(row)),
                    Values::Real(get) => to_writer(&mut *out, &get(row)),
                    Values::Flag(get) => to_writer(&mut *out, &get(row)),
                    Values::Time(get) => to_writer(&mut *out, &get(row).map(|time| time.to_string())),
                }?;
            }
            out.write_all(b"}")?;
        }
        out.write_all(b"]}")
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        self.out.write_all(b"],\n")?;
        write_members(&mut self.out, &tail(summary, &self.context))?;
        self.out.write_all(b"}\n")?;
        self.out.flush()
    }
}

pub fn head(context: &Context) -> Value {
    json!({ "hitaudit": env!("CARGO_PKG_VERSION"), "settings": context.settings, "trackers": context.trackers })
}

pub fn fight_head(fight: &FightReport, context: &Context) -> Value {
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
        "game": super::fight_page::game_version(session.facts.protocol),
        "ack_source": session.source,
        "client_fit": session.calibration.fit,
        "counts": counts(&fight.tally, context),
    })
}

pub fn tail(summary: &Summary, context: &Context) -> Value {
    json!({
        "summary": {
            "answer": super::answer::answer(summary, &context.settings),
            "sessions": summary.sessions,
            "fights": summary.fights,
            "client_fits": summary.client_fits,
            "notable_sessions": summary.notable,
            "counts": counts(&summary.tally, context),
        },
        "reports": summary.reports.as_ref().map(reports),
        "warnings": summary.warnings,
    })
}

fn counts(tally: &Tally, context: &Context) -> Value {
    let recorded = by_rule(context.settings.rules(), |model| {
        let recorded = &tally.recorded[model];
        json!({
            "fouls": recorded.fouls,
            "max_deviation": rounded(recorded.max_deviation),
            "causes": recorded.causes,
            "size_assumed_fouls": recorded.size_assumed_fouls,
        })
    });
    let trackers = context.trackers.iter().zip(&tally.trackers).map(|(name, tracker)| {
        let max_deviation = by_rule(context.settings.rules(), |model| rounded(tracker.max_deviation[model]));
        (name.clone(), json!({ "fouls": by_rule(context.settings.rules(), |model| tracker.fouls[model]), "max_deviation": max_deviation, "misses": tracker.misses }))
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

fn reports(verdict: &Verdict) -> Value {
    let best = verdict.best.as_ref();
    let rows = best.iter().flat_map(|best| &best.rows).map(|matched| {
        json!({
            "foul": matched.row.foul,
            "fight": matched.fight,
            "attack": matched.attack,
            "frame": matched.frame,
            "reported": { "deviation_h": matched.row.deviation_h, "ack_ms": matched.row.ack_ms, "cps": matched.row.cps },
            "measured": { "deviation_h": rounded(matched.deviation_h), "ack_ms": rounded(matched.ack_ms), "cps": matched.cps },
        })
    });
    json!({
        "model": verdict.model(),
        "either_model": verdict.either_model,
        "padding": best.map(|best| best.settings.padding),
        "boxes": best.map(|best| best.settings.boxes),
        "ack": best.and_then(|best| best.ack),
        "cps_agrees": best.map(|best| best.cps_agrees),
        "numbers_agree": best.map(|best| best.numbers_agree),
        "session": best.map(|best| best.session),
        "attacker": best.map(|best| &best.attacker),
        "profile": best.filter(|_| !verdict.either_model).map(|best| best.settings.to_profile()),
        "rows": rows.collect::<Vec<_>>(),
    })
}
