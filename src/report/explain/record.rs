//! One attack as data for programs. `docs/columns.md` describes it.

use super::describe;
use super::moves::last_moves;
use crate::audit::{AttackRecord, Measured, Shot};
use crate::check::by_rule;
use crate::engine::FightReport;
use crate::model::Moment;
use crate::replay::Hitbox;
use crate::report::Context;
use crate::report::columns::{AttackRow, Values, columns};
use crate::report::numbers::rounded;
use crate::report::records::head;
use crate::timeline::{Change, Move};
use glam::DVec3;
use serde_json::{Map, Value, json};

fn point(point: DVec3) -> [f64; 3] {
    point.to_array().map(rounded)
}

pub(crate) fn explain_record(fight: &FightReport, attack: &AttackRecord, context: &Context) -> Value {
    let row = AttackRow { fight, attack };
    let cells = columns(context).into_iter().map(|column| {
        let value = match &column.values {
            Values::Text(get) => json!(get(row)),
            Values::Count(get) => json!(get(row)),
            Values::Id(get) => json!(get(row)),
            Values::Real(get) => json!(get(row)),
            Values::Flag(get) => json!(get(row)),
            Values::Time(get) => json!(get(row).map(|time| time.to_string())),
        };
        (column.name, value)
    });
    let moment = |at: Moment| json!({ "frame": fight.files.locate(at.frame()).1, "ms": rounded((at.time - attack.at.time).as_millis()) });
    let moves = last_moves(fight, attack, &context.settings).into_iter().map(|row| {
        let feet = match row.event.change {
            Change::Spawn { feet } | Change::Move(Move { feet, .. }) => Some(point(feet)),
            Change::Shape(_) | Change::Remove => None,
        };
        json!({
            "event": describe(row.event)[0],
            "feet": feet,
            "sent": moment(row.event.sent),
            "received_by": row.arrival.map(|arrival| moment(arrival.by)),
            "estimated": row.arrival.map(|arrival| !arrival.exact),
            "confirmed": row.confirmed.map(moment),
            "state": row.state,
        })
    });
    let mut record = head(context);
    record["attack"] = cells.collect::<Map<_, _>>().into();
    record["moves"] = moves.collect();
    record["client"] = json!(attack.measured.as_ref().map(|measured| client(attack, measured, context)));
    record["server"] = json!(attack.measured.as_ref().map(|measured| server(measured, context)));
    record
}

fn client(attack: &AttackRecord, measured: &Measured, context: &Context) -> Value {
    let trackers = context.trackers.iter().zip(&measured.replays).map(|(name, replay)| {
        let click = if let Shot::Hit { click, .. } = replay.shot { Some(point(click)) } else { None };
        let departure = replay.departure().map(rounded);
        (name.clone(), json!({ "feet": point(replay.feet), "click": click, "departure": departure }))
    });
    json!({
        "eye": point(attack.eye),
        "camera": point(measured.camera),
        "ray": measured.ray.map(point),
        "trackers": trackers.collect::<Map<_, _>>(),
    })
}

fn server(measured: &Measured, context: &Context) -> Value {
    json!(by_rule(context.settings.shown_rules(), |rule| {
        let ruling = &measured.rulings[rule];
        if !ruling.has_target() {
            return Value::Null;
        }
        let [older, newer] = [ruling.positions.older, ruling.positions.newer].map(|feet| {
            let hitbox = Hitbox::new(feet, ruling.size, context.settings.padding);
            json!({ "feet": point(feet), "min": point(hitbox.min), "max": point(hitbox.max) })
        });
        json!({ "older": older, "newer": newer })
    }))
}
