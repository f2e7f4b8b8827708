//! The columns of an attack's row, defined once for CSV, Parquet and JSON. `docs/columns.md` describes them.

use super::Context;
use super::numbers::rounded;
use crate::audit::{AttackRecord, Measured};
use crate::engine::FightReport;
use crate::model::Timestamp;

#[derive(Clone, Copy)]
pub(crate) struct AttackRow<'a> {
    pub fight: &'a FightReport,
    pub attack: &'a AttackRecord,
}

type Getter<T> = Box<dyn Fn(AttackRow<'_>) -> Option<T>>;
type TextGetter = Box<dyn for<'a> Fn(AttackRow<'a>) -> Option<&'a str>>;

pub(crate) enum Values {
    Text(TextGetter),
    Count(Getter<i64>),
    /// Runtime ids use all 64 bits.
    Id(Getter<u64>),
    Real(Getter<f64>),
    Time(Getter<Timestamp>),
    Flag(Getter<bool>),
}

pub(crate) struct Column {
    pub name: String,
    pub values: Values,
}

/// Whether a tracker of this name would give a column that exists already.
pub(crate) fn is_reserved_name(name: &str) -> bool {
    ["snap", "lerp", "click", "recorded"].contains(&name.to_lowercase().as_str())
}

#[derive(Default)]
struct Columns(Vec<Column>);

impl Columns {
    fn push(&mut self, name: impl Into<String>, values: Values) {
        self.0.push(Column { name: name.into(), values });
    }

    fn text(&mut self, name: impl Into<String>, get: impl for<'a> Fn(AttackRow<'a>) -> Option<&'a str> + 'static) {
        self.push(name, Values::Text(Box::new(move |row| get(row).filter(|text| !text.is_empty()))));
    }

    fn count<T: TryInto<i64>>(&mut self, name: impl Into<String>, get: impl Fn(AttackRow<'_>) -> Option<T> + 'static) {
        self.push(name, Values::Count(Box::new(move |row| get(row)?.try_into().ok())));
    }

    fn real(&mut self, name: impl Into<String>, get: impl Fn(AttackRow<'_>) -> Option<f64> + 'static) {
        self.push(name, Values::Real(Box::new(move |row| get(row).map(rounded))));
    }

    fn measured(&mut self, name: impl Into<String>, get: impl Fn(&Measured) -> Option<f64> + 'static) {
        self.real(name, move |row| get(row.attack.measured.as_ref()?));
    }
}

pub(crate) fn columns(context: &Context) -> Vec<Column> {
    let axes = || ["x", "y", "z"].into_iter().enumerate();
    let mut all = Columns::default();
    all.text("capture", |row| Some(&row.fight.files.locate(row.attack.at.frame()).0.path));
    all.count("session", |row| Some(row.fight.session.facts.number));
    all.count("fight", |row| Some(row.fight.number));
    all.count("frame", |row| Some(row.fight.files.locate(row.attack.at.frame()).1));
    all.push("time", Values::Time(Box::new(|row| Some(row.attack.at.time))));
    all.text("attacker", |row| Some(&row.fight.attacker));
    all.count("attack", |row| Some(row.attack.number));
    all.text("target", |row| Some(&row.fight.target));
    all.push("target_id", Values::Id(Box::new(|row| Some(row.fight.target_id.0))));
    all.count("protocol", |row| Some(row.fight.session.facts.protocol));
    all.text("ack_source", |row| Some(row.fight.session.source.into_str()));
    for (axis, name) in axes() {
        all.real(format!("click_{name}"), move |row| Some(row.attack.click?[axis]));
    }
    all.measured("ack_ms", |measured| Some(measured.since_confirmation.as_millis()));
    all.measured("rtt_ms", |measured| Some(measured.round_trip.as_millis()));
    all.count("cps", |row| Some(row.attack.cps));
    for &rule in context.settings.rules() {
        all.measured(format!("{rule}_dev"), move |measured| Some(measured.rulings[rule].recorded?.total));
        all.measured(format!("{rule}_dev_h"), move |measured| Some(measured.rulings[rule].recorded?.horizontal));
        all.measured(format!("{rule}_dev_ticks"), move |measured| measured.in_ticks(measured.rulings[rule].recorded?));
        all.count(format!("{rule}_foul"), move |row| Some(row.attack.measured.as_ref()?.fouls[rule]?.number));
        all.text(format!("{rule}_cause"), move |row| Some(row.attack.measured.as_ref()?.fouls[rule]?.cause.into_str()));
        if context.settings.check().raises_flags() {
            let is_flagged = move |row: AttackRow<'_>| Some(row.attack.measured.as_ref()?.fouls[rule]?.is_flagged);
            all.push(format!("{rule}_flag"), Values::Flag(Box::new(is_flagged)));
        }
        for (index, tracker) in context.trackers.iter().enumerate().filter(|_| rule.is_replayed()) {
            all.measured(format!("{rule}_{tracker}_dev"), move |measured| {
                Some(measured.shot_under(rule, index).deviations()?[rule])
            });
        }
    }
    for (index, tracker) in context.trackers.iter().enumerate() {
        for (axis, name) in axes() {
            all.measured(format!("{tracker}_{name}"), move |measured| Some(measured.replays[index].feet[axis]));
        }
    }
    for (index, &name) in context.settings.check().readings().iter().enumerate() {
        all.real(name, move |row| *row.attack.readings.get(index)?);
    }
    all.push("estimated", Values::Flag(Box::new(|row| Some(row.attack.measured.as_ref()?.estimated))));
    all.text("client_fit", |row| Some(row.fight.session.calibration.fit.into_str()));
    all.text("status", |row| Some(row.attack.status.into_str()));
    all.text("proof", |row| Some(row.attack.proof()?.into_str()));
    all.real("fitted_padding", |row| row.fight.session.fitted_padding());
    all.text("verdict", |row| Some(row.fight.session.findings.verdict().into_str()));
    all.real("reach", |row| row.attack.reach?.distance);
    all.0
}
