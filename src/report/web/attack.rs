//! An attack on the page. These are nearly all of the file, so sentences about them are in `wording`.

use super::scene::{DeviationLine, Rectangle, Scene, confirmed_boxes};
use crate::audit::{AttackRecord, Measured, Shot};
use crate::check::{Cause, Rule, Subject};
use crate::engine::FightReport;
use crate::replay::client::Proof;
use crate::replay::{ClickKind, Status};
use crate::report::counts::Series;
use crate::report::fouls::{foul_row, foul_table, has_servers_columns, unmeasured_row};
use crate::report::numbers::{UNKNOWN, brief_blocks, drawn};
use crate::report::{Context, Table, Text};
use glam::DVec3;
use serde::{Serialize, Serializer};
use std::ops::Not;

#[derive(Serialize)]
pub(crate) struct AttackView {
    number: u32,
    frame: u64,
    /// The time of day, in UTC.
    time: String,
    /// Seconds from the fight's first attack.
    t: f64,
    /// Left out if it is judged.
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
    #[serde(skip_serializing_if = "Not::not")]
    unverifiable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof: Option<Proof>,
    /// How far it reached, if that is proven to be too far.
    #[serde(skip_serializing_if = "Option::is_none")]
    reach: Option<String>,
    /// By rule, its row in [`attack_table`].
    cells: Vec<Vec<Text>>,
    /// By rule, and then by series. Empty if nothing was measured.
    marks: Vec<Vec<Mark>>,
    /// Left out if nothing was measured.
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
    #[serde(skip_serializing_if = "Not::not")]
    estimated: bool,
    #[serde(flatten)]
    scene: Scene,
    rules: Vec<RuleDetail>,
}

#[derive(Serialize)]
struct RuleDetail {
    /// The older box and the newer, if it is known where the rule had them.
    confirmed: Option<[Rectangle; 2]>,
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
    #[serde(skip_serializing_if = "Not::not")]
    flagged: bool,
    /// Only where it is the click that was measured.
    #[serde(flatten)]
    line: Option<DeviationLine>,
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
        Series::Replayed(tracker) => match measured.shot_under(rule, tracker) {
            Shot::Hit { deviations, .. } => Mark::Deviation(deviations[rule]),
            Shot::Miss => Mark::Miss,
            Shot::NoRay => Mark::Unmeasured,
        },
    }
}

fn click(attack: &AttackRecord, measured: &Measured, series: Series) -> Option<DVec3> {
    match series {
        Series::Recorded => attack.click.filter(|_| !matches!(attack.click_kind, ClickKind::Zero | ClickKind::Invalid)),
        Series::Replayed(tracker) => match measured.replays[tracker].shot {
            Shot::Hit { click, .. } => Some(click),
            Shot::Miss | Shot::NoRay => None,
        },
    }
}

/// The foul table's columns, with the whole deviation after the first, since that is what makes a foul.
pub(super) fn attack_table(context: &Context) -> Table {
    let mut table = foul_table(context);
    if !has_servers_columns(context) {
        return table;
    }
    let whole = Table::default().hinted("Deviation", "How far outside the server’s box the hit landed, in blocks");
    table.columns.splice(1..1, whole.columns);
    table
}

fn attack_row(attack: &AttackRecord, rule: Rule, context: &Context) -> Vec<Text> {
    let (mut cells, recorded) = match &attack.measured {
        Some(measured) => (foul_row(attack, measured, rule, context), measured.rulings[rule].recorded),
        None => (unmeasured_row(attack, context), None),
    };
    if has_servers_columns(context) {
        cells.insert(1, recorded.map_or_else(|| UNKNOWN.into(), |deviation| brief_blocks(deviation.total).into()));
    }
    cells
}

impl AttackView {
    pub(crate) fn new(fight: &FightReport, attack: &AttackRecord, context: &Context) -> AttackView {
        let (rules, measured) = (context.settings.shown_rules(), attack.measured.as_ref());
        let marks = |measured| {
            let under = |&rule| Series::all(context).map(|series| mark(measured, rule, series)).collect();
            rules.iter().map(under).collect()
        };
        let detail = |measured: &Measured| {
            let clicks = Series::all(context).map(|series| click(attack, measured, series));
            AttackDetail {
                estimated: measured.estimated,
                scene: Scene::new(measured, clicks, &context.settings),
                rules: rules.iter().map(|&rule| RuleDetail::new(attack, measured, rule, context)).collect(),
            }
        };
        AttackView {
            number: attack.number,
            frame: fight.files.locate(attack.at.frame()).1,
            time: attack.at.time.civil().strftime("%T").to_string(),
            t: drawn((attack.at.time - fight.first().at.time).as_millis() / 1e3),
            status: (attack.status != Status::Judged).then_some(attack.status),
            unverifiable: attack.status.is_unverifiable(),
            proof: attack.proof().filter(|_| attack.is_proven()),
            reach: attack.reach.filter(|reach| reach.proven().is_some()).map(crate::report::reason::reach_sentence),
            cells: rules.iter().map(|&rule| attack_row(attack, rule, context)).collect(),
            marks: measured.map(marks).unwrap_or_default(),
            detail: measured.map(detail),
        }
    }
}

impl RuleDetail {
    fn new(attack: &AttackRecord, measured: &Measured, rule: Rule, context: &Context) -> RuleDetail {
        let (ruling, settings) = (&measured.rulings[rule], &context.settings);
        let foul = |series| {
            let (true, Mark::Deviation(blocks)) = (is_foul(measured, rule, series), mark(measured, rule, series))
            else {
                return None;
            };
            let click = click(attack, measured, series).filter(|&click| match rule.subject {
                Subject::Click => true,
                Subject::MouseOver => settings.check().remeasure(rule, ruling, click, settings).total == blocks,
                Subject::Reach => false,
            });
            let recorded = measured.fouls[rule].filter(|_| series == Series::Recorded);
            Some(FoulView {
                amount: brief_blocks(blocks),
                number: recorded.map(|foul| foul.number),
                cause: recorded.map(|foul| foul.cause),
                flagged: recorded.is_some_and(|foul| foul.is_flagged),
                line: click.map(|click| DeviationLine::new(measured.camera, click, rule, ruling, settings)),
            })
        };
        RuleDetail {
            confirmed: ruling.has_target().then(|| confirmed_boxes(ruling, settings)),
            fouls: Series::all(context).map(foul).collect(),
        }
    }
}
