//! hitbox.b: a click must lie in the target's padded box at one of its last two confirmed positions.
//!
//! Those words have two readings, and each is a rule.

mod cause;
mod measure;

pub(crate) use cause::cause;
pub(crate) use measure::{is_foul, measure, offset};

use super::{Case, Cause, Check, Deviation, Evidence, Judgement, PerRule, Rule, Ruling};
use crate::replay::server::Confirmed;
use crate::replay::{Click, Status};
use crate::settings::{Model, Settings};
use glam::DVec3;
use strum::VariantArray;

const ACKED: Rule =
    Rule::new::<0>("acked", "acked positions", "the last two confirmed moves, as they stood in the packets");
const INTERP: Rule =
    Rule::new::<1>("interp", "interpolated positions", "the last two ticks of the server’s own interpolation");

pub(crate) fn rule_of(model: Model) -> &'static Rule {
    match model {
        Model::Acked => &ACKED,
        Model::Interp => &INTERP,
    }
}

fn model_of(rule: Rule) -> Option<Model> {
    Model::VARIANTS.iter().copied().find(|&model| *rule_of(model) == rule)
}

pub(crate) struct HitboxB;

impl Check for HitboxB {
    fn name(&self) -> &'static str {
        "hitbox.b"
    }

    fn rules(&self) -> &'static [Rule] {
        &[ACKED, INTERP]
    }

    fn shown_rules(&self, settings: &Settings) -> &'static [Rule] {
        // The one public check interpolates, so that reading leads.
        settings.model.map_or(&[INTERP, ACKED], |model| std::slice::from_ref(rule_of(model)))
    }

    fn can_give(&self, cause: Cause) -> bool {
        cause != Cause::StrictReach
    }

    fn judge(&self, &Case { sides, settings, .. }: &Case<'_>) -> Judgement {
        let judge = |(server, click): (&Result<Confirmed, Status>, &Click)| {
            let mut rulings = PerRule::default();
            let Ok(server) = server else { return rulings };
            for &model in Model::VARIANTS {
                let (positions, size) = (server.view.positions(model), server.size);
                let recorded = click.is_recorded().then(|| measure(click.point, positions, size, settings));
                let is_foul = recorded.is_some_and(|deviation| is_foul(deviation, settings));
                rulings[*rule_of(model)] = Ruling { positions, size, recorded, is_foul, cause: None };
            }
            rulings
        };
        Judgement { rulings: sides.server.iter().zip(&sides.clicks).map(judge).collect(), ..Judgement::default() }
    }

    fn remeasure(&self, _: Rule, ruling: &Ruling, click: DVec3, settings: &Settings) -> Deviation {
        measure(click, ruling.positions, ruling.size, settings)
    }

    fn offset(&self, _: Rule, ruling: &Ruling, click: DVec3, settings: &Settings) -> DVec3 {
        measure::offset(click, ruling.positions, ruling.size, settings)
    }

    fn threshold(&self, _: Rule, settings: &Settings) -> f64 {
        settings.threshold
    }

    fn cause(&self, rule: Rule, ruling: &Ruling, evidence: &Evidence<'_>, settings: &Settings) -> Cause {
        model_of(rule).map_or(Cause::Uncertain, |model| cause::cause(model, ruling, evidence, settings))
    }
}
