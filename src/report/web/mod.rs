//! The data of the interactive page. Its script scales, sorts and pages this, and works nothing out.

mod attack;
mod fight;
mod scene;
mod summary;
mod wording;

pub(crate) use fight::{fight_detail, fight_entry};
pub(crate) use summary::summary;

use super::counts::{Series, cause_label, status_line, with_total_columns};
use super::fouls::{ack_meaning, foul_table};
use super::text::text;
use super::{Context, Role, Table};
use crate::check::Cause;
use crate::replay::Status;
use crate::settings::BoxRule;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use strum::VariantArray;

/// What holds for the whole page. Lists by rule and by series elsewhere are in the order that they have here.
pub(crate) fn head(context: &Context) -> Value {
    let settings = &context.settings;
    let rules = settings
        .shown_rules()
        .iter()
        .map(|&rule| json!({ "title": rule.title, "threshold": settings.check().threshold(rule, settings) }));
    let causes = Cause::VARIANTS
        .iter()
        .map(|&cause| (cause, text![cause_label(cause, Role::Strong), format!(": {}.", cause.meaning())]));
    let statuses = Status::VARIANTS.iter().map(|&status| (status, status_line(status)));
    let fights = with_total_columns(Table::default().left(["Fight", "Attacker → target", "Fits"]), context);
    json!({
        "wording": BTreeMap::from_iter(wording::WORDING.iter().copied()),
        "rules": rules.collect::<Vec<_>>(),
        "series": Series::all(context).map(|series| series.name(context)).collect::<Vec<_>>(),
        "causes": causes.collect::<BTreeMap<_, _>>(),
        "statuses": statuses.collect::<BTreeMap<_, _>>(),
        "fight_columns": fights.columns,
        "foul_columns": foul_table(context).columns,
        "ack": ack_meaning(settings.ack),
        "is_swept": settings.boxes == BoxRule::Swept,
        "settings": settings.describe().split(' ').collect::<Vec<_>>(),
        "version": env!("CARGO_PKG_VERSION"),
    })
}
