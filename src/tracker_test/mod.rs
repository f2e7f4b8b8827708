//! Tests a tracker against the lerp without a capture, and names the first rule that it breaks.

mod cases;
mod random;
mod shrink;

use crate::replay::{Cue, Lerp, LerpRule, LerpRules, LerpTracker, RuleWatch, Tracker};
use crate::runner::external::{ExternalTracker, ProcessFault, Stderr, TrackerSpec};
use glam::DVec3;
use strum::VariantArray;

pub(crate) const RANDOM_SCRIPTS: usize = 500;
/// Each try at a shorter input starts the program again.
const MOST_TRIES: usize = 300;

#[derive(Debug)]
pub(crate) enum Symptom {
    Answer { given: DVec3, expected: DVec3 },
    Fault(ProcessFault),
}

#[derive(Debug)]
pub(crate) struct Breach {
    pub rule: LerpRule,
    /// It ends with the query that shows the symptom.
    pub script: Vec<Cue>,
    pub symptom: Symptom,
    /// Whether a new copy of the program went wrong too.
    pub is_repeatable: bool,
}

pub(crate) struct TrackerTest<'a> {
    pub spec: &'a TrackerSpec,
    pub place_when_unloaded: bool,
}

/// The latest rule that a script calls on. If the earlier ones hold, a failure is this one's.
fn last_rule(script: &[Cue]) -> LerpRule {
    let (mut watch, mut rules) = (RuleWatch::default(), LerpRules::default());
    script.iter().for_each(|cue| rules.extend(watch.follow(cue)));
    rules.last().unwrap_or(LerpRule::Position)
}

impl TrackerTest<'_> {
    /// The error is for a program that does not speak the protocol at all.
    pub(crate) fn run(&self) -> Result<Option<Breach>, ProcessFault> {
        let random = random::scripts().filter(|script| self.is_fair(script)).take(RANDOM_SCRIPTS);
        let scripts: Vec<_> = LerpRule::VARIANTS.iter().copied().flat_map(cases::scripts).chain(random).collect();
        let greeting = [Cue::Spawn(DVec3::ZERO), Cue::Query];
        let mut tracker = ExternalTracker::launch(self.spec, Stderr::PassedOn)?;
        tracker.send(&greeting);
        tracker.answer()?;
        for (index, script) in scripts.iter().enumerate() {
            if let Some(breach) = self.check(&mut tracker, script) {
                drop(tracker);
                return self.diagnose(breach, &greeting, &scripts[..=index]).map(Some);
            }
        }
        tracker.close().map(|()| None)
    }

    /// Works with new copies of the program, so that the input that is printed fails by itself.
    fn diagnose(&self, seen: Breach, greeting: &[Cue], sent: &[Vec<Cue>]) -> Result<Breach, ProcessFault> {
        // Every further try would take the whole wait.
        if seen.is_stall() {
            return Ok(seen);
        }
        // What an earlier script left behind may be the cause, and then the rules that come first must still be tried.
        let alone = || self.check_anew(sent.last()?);
        let scripted =
            || LerpRule::VARIANTS.iter().copied().flat_map(cases::scripts).find_map(|case| self.check_anew(&case));
        let together = || self.check_anew(&[greeting, &sent.concat()].concat());
        let Some(mut breach) = alone().or_else(scripted).or_else(together) else {
            return Ok(Breach { is_repeatable: false, ..seen });
        };
        let mut tries = if breach.is_stall() { MOST_TRIES } else { 0 };
        shrink::shrink(breach.script.clone(), |script| {
            if tries == MOST_TRIES || last_rule(script) > breach.rule || !self.is_fair(script) {
                return None;
            }
            tries += 1;
            let next = self.check_anew(script)?;
            if next.is_stall() {
                tries = MOST_TRIES;
            }
            breach = next;
            Some(breach.script.clone())
        });
        if let Symptom::Answer { .. } = breach.symptom {
            self.require_one_answer_each(&breach.script)?;
        }
        Ok(breach)
    }

    /// An answer that nobody asked for is taken for the next query's, and would be blamed on a rule.
    fn require_one_answer_each(&self, script: &[Cue]) -> Result<(), ProcessFault> {
        let mut tracker = ExternalTracker::launch(self.spec, Stderr::Dropped)?;
        let queries = tracker.send(script);
        if (0..queries).all(|_| tracker.answer().is_ok()) { tracker.close() } else { Ok(()) }
    }

    fn check_anew(&self, script: &[Cue]) -> Option<Breach> {
        self.check(&mut ExternalTracker::launch(self.spec, Stderr::Dropped).ok()?, script)
    }

    fn check(&self, tracker: &mut ExternalTracker, script: &[Cue]) -> Option<Breach> {
        tracker.send(script);
        let queries = (0..script.len()).filter(|&index| script[index] == Cue::Query);
        queries.zip(self.expected(script)).find_map(|(index, expected)| {
            let symptom = match tracker.answer() {
                Ok(given) => Lerp::departure(expected, given).map(|_| Symptom::Answer { given, expected })?,
                Err(fault) => Symptom::Fault(fault),
            };
            let script = script[..=index].to_vec();
            Some(Breach { rule: last_rule(&script), script, symptom, is_repeatable: true })
        })
    }

    fn expected(&self, script: &[Cue]) -> Vec<DVec3> {
        LerpTracker { place_when_unloaded: self.place_when_unloaded }.follow(script).unwrap_or_default()
    }

    /// Whether rounding cannot decide if a teleport is long enough to jump.
    fn is_fair(&self, script: &[Cue]) -> bool {
        let is_exact = |feet: DVec3| feet.as_vec3().as_dvec3() == feet;
        let (mut lerp, mut has_moved) = (Lerp::default(), false);
        script.iter().all(|cue| {
            match cue {
                Cue::Spawn(feet) => (lerp, has_moved) = (Lerp::spawned(*feet), false),
                Cue::Move(step) => {
                    let margin = (step.feet.distance(lerp.current) - Lerp::SHORTEST_JUMP).abs();
                    let is_exact = margin == 0.0 && !has_moved && is_exact(lerp.current) && is_exact(step.feet);
                    if step.teleport && margin < 0.005 && !is_exact {
                        return false;
                    }
                    lerp.receive(step, self.place_when_unloaded);
                }
                Cue::Tick => has_moved |= lerp.tick().is_some(),
                Cue::Query => {}
            }
            true
        })
    }
}

impl Breach {
    fn is_stall(&self) -> bool {
        matches!(self.symptom, Symptom::Fault(ProcessFault::Stalled))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_case_is_fair_and_needs_its_rule_and_no_later_one() {
        let spec = TrackerSpec::default();
        for &rule in LerpRule::VARIANTS {
            for (index, script) in cases::scripts(rule).iter().enumerate() {
                assert_eq!(last_rule(script), rule, "case {index}");
                assert!(TrackerTest { spec: &spec, place_when_unloaded: false }.is_fair(script), "{rule} {index}");
            }
        }
    }

    #[test]
    fn the_random_scripts_call_on_every_rule() {
        let mut rules = LerpRules::default();
        random::scripts()
            .take(RANDOM_SCRIPTS)
            .for_each(|script| rules.extend(LerpRules::in_sight(&script, usize::MAX)));
        assert!(LerpRule::VARIANTS.iter().all(|&rule| rules.contains(rule)));
    }
}
