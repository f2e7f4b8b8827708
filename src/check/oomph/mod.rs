//! Oomph's Hitbox A, Reach A and Reach B, as of its commit f1e049f. `docs/oomph.md` has the rules.

mod buffer;
mod exemption;
mod hitbox;
mod reach;
mod sweep;
#[cfg(test)]
mod tests;
mod tracker;

use super::{
    Case, Cause, Check, Deviation, Effect, Effects, Evidence, Judgement, PerRule, Raised, Rule, Ruling, Subject, Trial,
};
use crate::model::Timestamp;
use crate::settings::Settings;
use crate::timeline::SessionFacts;
use glam::DVec3;

const HITBOX_A: Rule =
    Rule::new::<0>("hitbox_a", "Hitbox A", "a mouse-over against the target’s last two boxes").of(Subject::MouseOver);
const REACH_A: Rule =
    Rule::new::<1>("reach_a", "Reach A", "rays along the attacker’s view at the target’s box").of(Subject::Reach);
const REACH_B: Rule =
    Rule::new::<2>("reach_b", "Reach B", "the least distance from the attacker’s eye to that box").of(Subject::Reach);

#[derive(Clone, Copy, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case", prefix = "oomph_")]
enum Reading {
    HitboxDist,
    RayMin,
    RayMax,
    RawMin,
}

/// Whether Oomph measured a packet at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Applies {
    No,
    Unlikely,
    Likely,
    Yes,
}

impl Applies {
    fn effects(self, fails: bool) -> Effects {
        let measured = if fails { Effect::Failure } else { Effect::Pass };
        match self {
            Applies::No => Effects::between(Effect::Nothing, Effect::Nothing),
            Applies::Unlikely => Effects::between(Effect::Nothing, measured),
            Applies::Likely => Effects::between(measured, Effect::Nothing),
            Applies::Yes => Effects::between(measured, measured),
        }
    }
}

pub(super) struct Oomph;

impl Check for Oomph {
    fn name(&self) -> &'static str {
        "Oomph"
    }

    fn defaults(&self) -> Settings {
        Settings { threshold: 0.004, ..Settings::default() }
    }

    fn needs_detail(&self) -> bool {
        true
    }

    fn is_absent(&self, facts: &SessionFacts) -> bool {
        !facts.dense_probes
    }

    fn readings(&self) -> &'static [&'static str] {
        <Reading as strum::VariantNames>::VARIANTS
    }

    fn raises_flags(&self) -> bool {
        true
    }

    fn raise(&self, trials: &[Trial], session_start: Timestamp) -> Vec<Raised> {
        buffer::raise(trials, session_start)
    }

    fn rules(&self) -> &'static [Rule] {
        &[HITBOX_A, REACH_A, REACH_B]
    }

    fn judge(&self, case: &Case<'_>) -> Judgement {
        let Case { fight, .. } = case;
        let mut judgement = Judgement {
            rulings: vec![PerRule::default(); fight.attacks.len()],
            readings: vec![vec![None; self.readings().len()].into(); fight.attacks.len()],
            trials: Vec::new(),
        };
        // An actor that the capture never showed may have been a player.
        let may_be_player = fight.target_is_player || fight.target.is_empty();
        if let Some(detail) = fight.detail.as_deref().filter(|_| may_be_player && fight.guest == 0) {
            let track = tracker::Track::of(fight, detail);
            hitbox::judge(case, detail, &track, &mut judgement);
            reach::judge(case, detail, &track, &mut judgement);
        }
        judgement
    }

    fn remeasure(&self, rule: Rule, ruling: &Ruling, click: DVec3, settings: &Settings) -> Deviation {
        match ruling.recorded {
            Some(_) if rule == HITBOX_A => hitbox::measure(click, ruling, settings),
            // The reach rules read no click.
            recorded => recorded.unwrap_or_default(),
        }
    }

    fn offset(&self, rule: Rule, ruling: &Ruling, click: DVec3, settings: &Settings) -> DVec3 {
        if rule == HITBOX_A && ruling.recorded.is_some() {
            hitbox::offset(click, ruling, settings)
        } else {
            DVec3::ZERO
        }
    }

    fn threshold(&self, rule: Rule, settings: &Settings) -> f64 {
        if rule == HITBOX_A { settings.threshold } else { 0.0 }
    }

    fn unused_settings(&self) -> &'static [&'static str] {
        &["boxes", "distance"]
    }

    fn workings(&self, rule: Rule, readings: &[Option<f64>]) -> Option<String> {
        reach::workings(rule, readings)
    }

    fn cause(&self, rule: Rule, ruling: &Ruling, evidence: &Evidence<'_>, settings: &Settings) -> Cause {
        if rule == HITBOX_A {
            hitbox::cause(ruling, evidence, settings)
        } else {
            ruling.cause.unwrap_or(Cause::Uncertain)
        }
    }
}
