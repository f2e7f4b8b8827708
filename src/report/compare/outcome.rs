//! What two sets of fights prove, and what stands in the way.

use super::Comparison;
use super::rate::Rate;
use super::side::{Side, is_clients_own};
use crate::audit::verdict::LEAST_JUDGED_PERCENT;
use crate::check::{Cause, Rule};
use crate::report::numbers::{counted, percent, share};
use serde::Serialize;

/// Fouls come in runs while a target strafes, so a few seconds of fighting say little.
const LEAST_JUDGED: u64 = 30;
/// Fouls have ended only if the interval rules out more than one in twenty, which takes 73 clean hits.
const MOST_HIDDEN_RATE: f64 = 0.05;
/// Conditions differ if one side has this many times the other's.
const MOST_RATIO: f64 = 2.0;
/// Below these gaps a ratio means nothing: a crawl, in blocks a tick, and half a tick.
const LEAST_SPEED_GAP: f64 = 0.02;
const LEAST_ROUND_TRIP_GAP_MS: f64 = 25.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Outcome {
    Fixed,
    Fewer,
    NoClearChange,
    Worse,
    NoFouls,
    NotComparable,
    TooLittleEvidence,
}

pub(super) struct Finding {
    pub outcome: Outcome,
    pub sentence: String,
    /// Why nothing follows, if nothing does.
    pub doubts: Vec<String>,
}

fn differ_widely(one: f64, other: f64, least_gap: f64) -> bool {
    (one - other).abs() >= least_gap && one.max(other) > one.min(other) * MOST_RATIO
}

fn thinness(name: &str, side: &Side, rule: Rule) -> Option<String> {
    let (judged, attacks) = (side.tally.judged, side.tally.attacks);
    if !side.is_read_whole {
        Some(format!("part of the input {name} could not be read"))
    } else if judged * 100 < attacks * LEAST_JUDGED_PERCENT {
        Some(format!(
            "{judged} of {} {name} could be judged, and {LEAST_JUDGED_PERCENT}% must",
            counted(attacks, "attack")
        ))
    } else if judged < LEAST_JUDGED {
        Some(format!("the fights {name} have {}, and need {LEAST_JUDGED}", counted(judged, "judged attack")))
    } else if let measured @ ..LEAST_JUDGED = side.fouls(rule).of {
        Some(format!("{} measured {} {name}, and needs {LEAST_JUDGED}", rule.title, counted(measured, "attack")))
    } else {
        None
    }
}

impl Comparison {
    /// What the old client's tracker would have done in the new fights, which shows whether they test the fix.
    pub(super) fn control(&self, rule: Rule) -> Option<Rate> {
        self.before.tracker().map(|tracker| self.after.spoiled_by(tracker, rule)).filter(|rate| rate.of > 0)
    }

    /// What could change the fouls with no change in the client.
    fn differences(&self, rule: Rule) -> Vec<String> {
        let Comparison { before, after, .. } = self;
        let mut found = Vec::new();
        if let Some((old, new)) = before.target_speed().zip(after.target_speed())
            && differ_widely(old, new, LEAST_SPEED_GAP)
        {
            found.push(format!("the target moved {old:.2} block a tick before and {new:.2} after"));
        }
        if let Some((old, new)) = before.round_trip_ms().zip(after.round_trip_ms())
            && differ_widely(old.into(), new.into(), LEAST_ROUND_TRIP_GAP_MS)
        {
            found.push(format!("the round trip was {old} ms before and {new} ms after"));
        }
        let covers = |one: &Side, other: &Side| other.ack_sources.iter().all(|source| one.ack_sources.contains(source));
        if before.fights > 0 && after.fights > 0 && !(covers(before, after) && covers(after, before)) {
            found.push("moves were confirmed by different means (see `--ack-source`)".to_owned());
        }
        for (name, _) in self.sides().into_iter().filter(|(_, side)| side.known_fits().len() > 1) {
            found.push(format!("the fights {name} are of several kinds of client (see `--attacker`)"));
        }
        let old = before.fouls(rule);
        if let Some(control) = self.control(rule)
            && control.is_clearly_below(old)
            && control.value().map(|rate| rate * MOST_RATIO) < old.value()
        {
            let fouls = share(control.count, control.of);
            found
                .push(format!("the new fights are easier, as even the old tracker would foul or miss on only {fouls}"));
        }
        found
    }

    /// The client's own fouls after the fix whose cause is one from before it, or could be.
    fn persisting_fouls(&self, rule: Rule) -> u64 {
        let old = &self.before.tally.recorded[rule];
        let persists = |cause| match cause {
            Cause::Uncertain | Cause::Unexplained => true,
            _ => is_clients_own(cause) && old.count(cause) > 0,
        };
        self.after.tally.recorded[rule]
            .causes
            .iter()
            .filter(|&(&cause, _)| persists(cause))
            .map(|(_, count)| count)
            .sum()
    }

    /// Why a clear fall is not the end of the fouls, if it is not.
    fn short_of_fixed(&self, rule: Rule) -> Option<String> {
        let (after, own) = (&self.after, self.after.clients_own_fouls(rule));
        let persisting = self.persisting_fouls(rule);
        let own_flags =
            after.flags[rule].iter().filter(|&(&cause, _)| is_clients_own(cause)).map(|(_, count)| count).sum();
        let size_assumed = after.tally.recorded[rule].size_assumed_fouls;
        Some(if persisting > 0 {
            format!("the same fault may still be the cause of {persisting}")
        } else if own_flags > 0 {
            format!("the new client still draws {}", counted(own_flags, "flag"))
        } else if after.proven > 0 {
            format!("the new client has {} outside any honest box or beyond reach", counted(after.proven, "hit"))
        } else if size_assumed > 0 {
            format!("the new client also has {}", counted(size_assumed, "size-assumed foul"))
        } else if own.interval()[1] > MOST_HIDDEN_RATE {
            format!("{} hits are too few to show that they have ended", own.of)
        } else if after.fouls(rule).value() > Some(MOST_HIDDEN_RATE) {
            "many remain, though the link or the server causes them".to_owned()
        } else if !own.is_clearly_below(self.before.clients_own_fouls(rule)) {
            "too few of the old ones were the client's doing to credit the fix".to_owned()
        } else if self.control(rule).is_some_and(|control| !after.fouls(rule).is_clearly_below(control)) {
            "the old tracker might have done as well in the new fights".to_owned()
        } else {
            return None;
        })
    }

    pub(super) fn finding(&self, rule: Rule) -> Finding {
        let (old, new, title) = (self.before.fouls(rule), self.after.fouls(rule), rule.title);
        let [from, to] = [old, new].map(|rate| percent(rate.value().unwrap_or_default()));
        let change = format!("from {from} to {to} of attacks");
        let mut doubts: Vec<String> =
            self.sides().into_iter().filter_map(|(name, side)| thinness(name, side, rule)).collect();
        let [old_flags, new_flags] = self.sides().map(|(_, side)| side.flag_count(rule));
        let is_thin = !doubts.is_empty();
        doubts.extend(self.differences(rule));

        let (outcome, sentence) = match doubts.first() {
            Some(doubt) if is_thin => {
                (Outcome::TooLittleEvidence, format!("Not proven, on too little evidence: {doubt}."))
            }
            Some(doubt) => (Outcome::NotComparable, format!("Not proven, as the fights are not comparable: {doubt}.")),
            None if old.count + new.count == 0 && old_flags + new_flags > 0 => (
                Outcome::NoClearChange,
                format!(
                    "Not proven: no attack is a foul under {title}, and flags at mouse-overs went from {old_flags} to {new_flags}."
                ),
            ),
            None if old.count + new.count == 0 => (
                Outcome::NoFouls,
                format!("Not proven: under {title} there was no foul to end, and there is none now."),
            ),
            None if old.is_clearly_below(new) => (Outcome::Worse, format!("Worse: fouls under {title} rose {change}.")),
            None if !new.is_clearly_below(old) => (
                Outcome::NoClearChange,
                format!("Not proven: fouls under {title} went {change}, which chance could do."),
            ),
            None => match self.short_of_fixed(rule) {
                Some(reason) => (Outcome::Fewer, format!("Fewer: fouls under {title} fell {change}, but {reason}.")),
                None if new.count == 0 => (Outcome::Fixed, format!("Fixed: fouls under {title} fell {change}.")),
                None => (
                    Outcome::Fixed,
                    format!("Fixed: fouls under {title} fell {change}, and what remains has another cause."),
                ),
            },
        };
        Finding { outcome, sentence, doubts }
    }
}
