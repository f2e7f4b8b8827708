//! The data of the interactive page. Its script scales, sorts and pages this, and works nothing out.

mod attack;
mod fight;
mod players;
mod scene;
mod selection;
mod summary;
mod wording;
mod worst;

pub(crate) use players::players;
pub(crate) use selection::Selection;
pub(crate) use summary::summary;

use super::counts::{Series, cause_label, status_line};
use super::players::players_table;
use super::text::text;
use super::{Context, Role};
use crate::audit::verdict::Verdict;
use crate::replay::Status;
use crate::replay::client::Proof;
use crate::settings::BoxRule;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use strum::VariantArray;

/// What holds for the whole page. Lists by rule and by series elsewhere are in the order that they have here.
pub(crate) fn head(context: &Context) -> Value {
    let settings = &context.settings;
    let has_flags = settings.check().raises_flags();
    let with_flags = |entries: &'static [_]| if has_flags { entries } else { &[] };
    let glossary = wording::GLOSSARY
        .iter()
        .filter(|(term, _)| with_flags(wording::FLAG_GLOSSARY).iter().all(|(own, _)| own != term));
    let rules = settings.shown_rules().iter().map(|&rule| {
        let threshold = settings.check().threshold(rule, settings);
        json!({ "name": rule.name, "title": rule.title, "meaning": rule.meaning, "threshold": threshold, "wording": BTreeMap::from_iter(wording::of_subject(rule.subject).iter().copied()) })
    });
    let causes = settings.causes().map(|cause| {
        let (heading, plain) = wording::cause(cause);
        // Not every foul is then a flag.
        let heading = if has_flags { heading.replace("Flagged", "A foul") } else { heading.to_owned() };
        let term = text![cause_label(cause, Role::Strong), format!(": {}.", cause.meaning())];
        (cause, json!({ "heading": heading, "plain": plain, "term": term }))
    });
    let proofs =
        [Proof::OutOfBounds, Proof::LargerBox, Proof::LongReach].map(|proof| (proof.into_str(), wording::proof(proof)));
    let verdicts = Verdict::VARIANTS.iter().map(|&verdict| (verdict, wording::verdict(verdict)));
    let statuses = Status::VARIANTS.iter().map(|&status| (status, status_line(status)));
    json!({
        "wording": BTreeMap::from_iter(wording::WORDING.iter().chain(with_flags(wording::FLAG_WORDING)).copied()),
        "glossary": with_flags(wording::FLAG_GLOSSARY).iter().chain(glossary).collect::<Vec<_>>(),
        "rules": rules.collect::<Vec<_>>(),
        "series": Series::all(context).map(|series| series.name(context)).collect::<Vec<_>>(),
        "causes": causes.collect::<BTreeMap<_, _>>(),
        "proofs": BTreeMap::from(proofs),
        "verdicts": verdicts.collect::<BTreeMap<_, _>>(),
        "statuses": statuses.collect::<BTreeMap<_, _>>(),
        "player_columns": players_table(context).columns,
        "fight_columns": fight::fights_table(context).columns,
        "attack_columns": attack::attack_table(context).columns,
        "is_swept": settings.boxes == BoxRule::Swept,
        "settings": settings.describe().split(' ').collect::<Vec<_>>(),
        "version": env!("CARGO_PKG_VERSION"),
    })
}
