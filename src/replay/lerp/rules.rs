//! The lerp's rules by name, and which of them a script calls on.

use super::{DEFAULT_STEPS, Lerp, MOST_STEPS};
use crate::replay::Cue;
use crate::timeline::Move;
use glam::DVec3;
use strum::VariantArray;

/// In an order in which each can be shown with earlier ones alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum LerpRule {
    Position,
    FirstTick,
    Steps,
    NewTarget,
    Ticks,
    LeastTicks,
    MostTicks,
    Teleport,
    ShortTeleport,
    TeleportClears,
    JumpDistance,
    Forced,
    ForcedQueue,
    QueuedSteps,
    QueueNewest,
    QueueTakesOver,
    QueueUnforced,
    TeleportClearsQueue,
    Unloaded,
    Respawn,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LerpRules(u32);

impl LerpRules {
    /// An error shrinks by a third at each tick of a moving target, so little of it is left after this many.
    pub(crate) const TICKS_IN_SIGHT: u64 = 10;

    /// Those that a script calls on shortly before one of its first `queries` queries.
    pub(crate) fn in_sight(script: &[Cue], queries: usize) -> LerpRules {
        let (mut watch, mut seen, mut asked) = (RuleWatch::default(), LerpRules::default(), 0);
        let mut recent = [LerpRules::default(); Self::TICKS_IN_SIGHT as usize + 1];
        for cue in script {
            match cue {
                Cue::Query if asked == queries => break,
                Cue::Spawn(_) => recent.fill(LerpRules::default()),
                Cue::Tick => {
                    recent.rotate_right(1);
                    recent[0] = LerpRules::default();
                }
                _ => {}
            }
            recent[0].extend(watch.follow(cue));
            if *cue == Cue::Query {
                asked += 1;
                recent.iter().for_each(|&rules| seen.extend(rules));
            }
        }
        seen
    }

    fn note(&mut self, rule: LerpRule, applies: bool) {
        self.0 |= u32::from(applies) << rule as u32;
    }

    pub(crate) fn extend(&mut self, other: LerpRules) {
        self.0 |= other.0;
    }

    pub(crate) fn contains(self, rule: LerpRule) -> bool {
        self.0 >> rule as u32 & 1 == 1
    }

    pub(crate) fn last(self) -> Option<LerpRule> {
        LerpRule::VARIANTS.iter().copied().rfind(|&rule| self.contains(rule))
    }
}

/// Follows a script as the lerp does, and tells which rules decide each cue.
#[derive(Default)]
pub(crate) struct RuleWatch {
    lerp: Lerp,
    is_spawned: bool,
    /// The steps that the queued target came with.
    queued_steps: u16,
    /// The ticks for which a target from the queue would still run, had it lost no steps there.
    unworn_steps: u16,
    /// Whether the running target was forced until it left the queue.
    was_forced: bool,
}

impl RuleWatch {
    pub(crate) fn feet(&self) -> DVec3 {
        self.lerp.current
    }

    pub(crate) fn follow(&mut self, cue: &Cue) -> LerpRules {
        let mut rules = LerpRules::default();
        match cue {
            Cue::Spawn(feet) => {
                rules.note(LerpRule::Position, true);
                rules.note(LerpRule::Respawn, self.is_spawned);
                *self = RuleWatch { lerp: Lerp::spawned(*feet), is_spawned: true, ..RuleWatch::default() };
            }
            Cue::Move(step) => self.receive(step, &mut rules),
            Cue::Tick => {
                if let Some(queued) = self.lerp.queued.filter(|_| !self.lerp.is_forced()) {
                    (self.unworn_steps, self.was_forced) = (self.queued_steps, queued.forced);
                }
                self.unworn_steps = self.unworn_steps.saturating_sub(1);
                self.lerp.tick();
                self.was_forced &= self.lerp.running.is_some();
            }
            Cue::Query => rules.note(LerpRule::QueuedSteps, self.unworn_steps > 0),
        }
        rules
    }

    fn receive(&mut self, step: &Move, rules: &mut LerpRules) {
        let Lerp { previous, current, running, queued, has_ticked } = self.lerp;
        let is_forced = self.lerp.is_forced();
        self.lerp.receive(step, false);
        rules.note(LerpRule::Unloaded, step.unloaded);
        rules.note(LerpRule::Forced, step.forced);
        if !has_ticked {
            return rules.note(LerpRule::FirstTick, true);
        }
        let is_far = |from: DVec3| step.feet.distance_squared(from) >= Lerp::SHORTEST_JUMP.powi(2);
        if step.teleport {
            let mut mistaken_origins = running.iter().chain(&queued).map(|target| target.feet).chain([previous]);
            rules.note(LerpRule::JumpDistance, mistaken_origins.any(|from| is_far(from) != is_far(current)));
            if is_far(current) {
                rules.note(LerpRule::Teleport, true);
                rules.note(LerpRule::TeleportClears, running.is_some());
                rules.note(LerpRule::TeleportClearsQueue, is_forced || queued.is_some());
                (self.unworn_steps, self.was_forced) = (0, false);
                return;
            }
            rules.note(LerpRule::ShortTeleport, true);
        }
        rules.note(LerpRule::Steps, true);
        rules.note(LerpRule::Ticks, step.ticks > DEFAULT_STEPS);
        rules.note(LerpRule::LeastTicks, (1..=DEFAULT_STEPS).contains(&step.ticks));
        rules.note(LerpRule::MostTicks, step.ticks >= MOST_STEPS);
        rules.note(LerpRule::QueuedSteps, self.unworn_steps > 0);
        if is_forced {
            rules.note(LerpRule::ForcedQueue, true);
            rules.note(LerpRule::QueueNewest, queued.is_some());
            self.queued_steps = Lerp::steps_for(step);
        } else {
            rules.note(LerpRule::NewTarget, running.is_some());
            rules.note(LerpRule::QueueTakesOver, queued.is_some());
            rules.note(LerpRule::QueueUnforced, self.was_forced);
            (self.unworn_steps, self.was_forced) = (0, false);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_in_sight_only_shortly_before_a_query() {
        let sees_teleport = |ticks, queries| {
            let jump = Cue::Move(Move { feet: DVec3::X, teleport: true, ..Move::default() });
            let start = vec![Cue::Spawn(DVec3::ZERO), Cue::Tick, Cue::Query, jump];
            let script = [start, vec![Cue::Tick; ticks], vec![Cue::Query]].concat();
            LerpRules::in_sight(&script, queries).contains(LerpRule::Teleport)
        };
        assert!(sees_teleport(0, 2) && sees_teleport(10, 2));
        assert!(!sees_teleport(11, 2) && !sees_teleport(0, 1));
    }
}
