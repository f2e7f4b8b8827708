//! An attack on the page. These are nearly all of the file, so one with no foul holds only its marks on the chart.

use super::scene::{DeviationLine, Rectangle, Scene, confirmed_boxes};
use crate::audit::{AttackRecord, Measured, Shot};
use crate::check::{Cause, Rule};
use crate::engine::FightReport;
use crate::replay::Status;
use crate::report::counts::Series;
use crate::report::fouls::foul_row;
use crate::report::numbers::{brief_blocks, drawn};
use crate::report::{Context, Text};
use glam::DVec3;
use serde::{Serialize, Serializer};
use std::ops::Not;

#[derive(Serialize)]
pub(crate) struct AttackView {
    /// Seconds from the fight's first attack.
    t: f64,
    /// Left out if it is judged.
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
    #[serde(skip_serializing_if = "Not::not")]
    unverifiable: bool,
    /// By rule, and then by series. Empty if nothing was measured.
    marks: Vec<Vec<Mark>>,
    /// Only where a recorded or replayed click is a foul.
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<AttackDetail>,
}

/// One click on the chart.
enum Mark {
    Deviation(f64),
    Miss,
    Unmeasured,
}

impl Serialize for Mark {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Mark::Deviation(blocks) => serializer.serialize_f64(drawn(*blocks)),
            Mark::Miss => serializer.serialize_str("miss"),
            Mark::Unmeasured => serializer.serialize_none(),
        }
    }
}

#[derive(Serialize)]
struct AttackDetail {
    number: u32,
    frame: u64,
    seconds: String,
    #[serde(skip_serializing_if = "Not::not")]
    estimated: bool,
    #[serde(flatten)]
    scene: Scene,
    /// `None` for a rule under which no click is a foul.
    rules: Vec<Option<RuleDetail>>,
}

#[derive(Serialize)]
struct RuleDetail {
    cells: Vec<Text>,
    /// The older box, and the newer.
    confirmed: [Rectangle; 2],
    /// By series.
    fouls: Vec<Option<FoulView>>,
}

#[derive(Serialize)]
struct FoulView {
    amount: String,
    /// Only a recorded foul has a number and a cause.
    #[serde(skip_serializing_if = "Option::is_none")]
    number: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<Cause>,
    #[serde(flatten)]
    line: DeviationLine,
}

pub(crate) fn is_foul(measured: &Measured, rule: Rule, series: Series) -> bool {
    match series {
        Series::Recorded => measured.fouls[rule].is_some(),
        Series::Replayed(tracker) => measured.replays[tracker].fouls[rule].likely,
    }
}

fn mark(measured: &Measured, rule: Rule, series: Series) -> Mark {
    match series {
        Series::Recorded => measured.rulings[rule].recorded.map_or(Mark::Unmeasured, |own| Mark::Deviation(own.total)),
        Series::Replayed(tracker) => match measured.replays[tracker].shot {
            Shot::Hit { deviations, .. } => Mark::Deviation(deviations[rule]),
            Shot::Miss => Mark::Miss,
            Shot::NoRay => Mark::Unmeasured,
        },
    }
}

fn click(attack: &AttackRecord, measured: &Measured, series: Series) -> Option<DVec3> {
    match series {
        Series::Recorded => attack.click.filter(|_| measured.has_click()),
        Series::Replayed(tracker) => match measured.replays[tracker].shot {
            Shot::Hit { click, .. } => Some(click),
            Shot::Miss | Shot::NoRay => None,
        },
    }
}

impl AttackView {
    pub(crate) fn new(fight: &FightReport, attack: &AttackRecord, context: &Context) -> AttackView {
        let seconds = (attack.at.time - fight.first().at.time).as_millis() / 1e3;
        let mut view = AttackView {
            t: drawn(seconds),
            status: (attack.status != Status::Judged).then_some(attack.status),
            unverifiable: attack.status.is_unverifiable(),
            marks: Vec::new(),
            detail: None,
        };
        let Some(measured) = &attack.measured else { return view };
        let mut rules = Vec::new();
        for &rule in context.settings.shown_rules() {
            view.marks.push(Series::all(context).map(|series| mark(measured, rule, series)).collect());
            let has_foul = Series::all(context).any(|series| is_foul(measured, rule, series));
            rules.push(has_foul.then(|| RuleDetail::new(attack, measured, rule, context)));
        }
        if rules.iter().any(Option::is_some) {
            let clicks = Series::all(context).map(|series| click(attack, measured, series));
            view.detail = Some(AttackDetail {
                number: attack.number,
                frame: fight.files.locate(attack.at.frame()).1,
                seconds: format!("{seconds:.2}"),
                estimated: measured.estimated,
                scene: Scene::new(measured, clicks, &context.settings),
                rules,
            });
        }
        view
    }
}

impl RuleDetail {
    fn new(attack: &AttackRecord, measured: &Measured, rule: Rule, context: &Context) -> RuleDetail {
        let (ruling, settings) = (&measured.rulings[rule], &context.settings);
        let foul = |series| {
            let click = click(attack, measured, series).filter(|_| is_foul(measured, rule, series))?;
            let Mark::Deviation(blocks) = mark(measured, rule, series) else { return None };
            let recorded = measured.fouls[rule].filter(|_| series == Series::Recorded);
            Some(FoulView {
                amount: brief_blocks(blocks),
                number: recorded.map(|foul| foul.number),
                cause: recorded.map(|foul| foul.cause),
                line: DeviationLine::new(measured.camera, click, rule, ruling, settings),
            })
        };
        RuleDetail {
            cells: foul_row(attack, measured, rule, context),
            confirmed: confirmed_boxes(ruling, settings),
            fouls: Series::all(context).map(foul).collect(),
        }
    }
}
