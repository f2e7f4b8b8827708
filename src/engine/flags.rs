//! The flags that a check raises over a session.

use super::Files;
use super::options::Selection;
use crate::audit::RaisedTrial;
use crate::check::{Cause, PerRule, Raised, Rule};
use crate::model::{Moment, RuntimeId};
use crate::timeline::SessionFacts;
use std::collections::BTreeMap;

/// What a check that has flags made of one session.
#[derive(Clone, Debug)]
pub struct FlagReport {
    /// The session's number.
    pub session: u32,
    /// The player's name, or empty.
    pub attacker: String,
    /// Whether the session shows that the check did not run in it.
    pub is_check_absent: bool,
    /// In capture order.
    pub flags: Vec<Flag>,
    /// The packets that fail a rule, or may, and raise no flag. The value is 0 where none could be measured.
    pub unraised: Vec<Flag>,
    /// How many more there can have been at packets that the input holds, had what it lacks gone against the player.
    pub possible: PerRule<u64>,
}

/// A report that the anti-cheat makes of a player.
#[derive(Clone, Debug)]
pub struct Flag {
    /// The rule that raised it.
    pub rule: Rule,
    /// The packet at which it was raised.
    pub at: Moment,
    /// The inputs that hold that packet.
    pub files: Files,
    /// The fight's number, or `None` for a mouse-over outside any fight.
    pub fight: Option<u64>,
    /// The attack that was measured, or that came next after the mouse-over that was.
    pub attack: Option<u32>,
    /// The target's name, or empty.
    pub target: String,
    /// The target's id.
    pub target_id: RuntimeId,
    /// Whether `target` is a player's name.
    pub target_is_player: bool,
    /// The distance that the rule measured, in blocks.
    pub value: f64,
    /// Why that measurement failed.
    pub cause: Cause,
    /// False where it depends on something that the input does not show.
    pub is_sure: bool,
}

impl FlagReport {
    /// The count of flags under each rule, by fight number.
    pub(crate) fn by_fight(&self) -> BTreeMap<u64, PerRule<u64>> {
        let mut counts: BTreeMap<u64, PerRule<u64>> = BTreeMap::new();
        for flag in &self.flags {
            flag.fight.into_iter().for_each(|fight| counts.entry(fight).or_default()[flag.rule] += 1);
        }
        counts
    }

    /// `locate` gives the files and the number of the fight at a place, or the session's own files for `None`.
    pub(super) fn new(
        facts: &SessionFacts,
        is_check_absent: bool,
        raised: Vec<RaisedTrial>,
        selection: &Selection,
        locate: impl Fn(Option<usize>) -> (Files, Option<u64>),
    ) -> FlagReport {
        let (mut flags, mut unraised, mut possible) = (Vec::new(), Vec::new(), PerRule::default());
        for RaisedTrial { trial, source, raised } in raised {
            if !selection.wants_target(&source.target, source.target_id) {
                continue;
            }
            possible[*trial.rule] += u64::from(raised == Raised::Possibly);
            let list = if matches!(raised, Raised::No | Raised::Possibly) { &mut unraised } else { &mut flags };
            let (files, fight) = locate(source.fight);
            list.push(Flag {
                rule: *trial.rule,
                at: trial.at,
                files,
                fight: fight.filter(|_| !source.is_watch),
                attack: trial.attack,
                target: source.target.clone(),
                target_id: source.target_id,
                target_is_player: source.target_is_player,
                value: trial.value,
                cause: trial.cause,
                is_sure: raised == Raised::Surely,
            });
        }
        FlagReport {
            session: facts.number,
            attacker: facts.attacker.clone(),
            is_check_absent,
            flags,
            unraised,
            possible,
        }
    }
}
