//! A client's way of following another actor, as something that a fight can be replayed through.

use super::Lerp;
use crate::settings::Settings;
use crate::timeline::{Builtin, Move};
use glam::DVec3;
use strum::VariantArray;

/// One thing that happens to a tracker.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cue {
    /// Forget everything, and start a new actor here.
    Spawn(DVec3),
    Move(Move),
    Tick,
    /// Say where the actor is.
    Query,
}

#[derive(Debug, thiserror::Error)]
#[error("tracker `{name}` {problem}")]
pub(crate) struct TrackerError {
    pub name: String,
    pub problem: String,
}

/// Takes a whole script at once, so that a tracker in another process need not be waited for at each query.
pub(crate) trait Tracker {
    /// The actor's feet at each [`Cue::Query`]. The script starts with a spawn.
    fn follow(&mut self, script: &[Cue]) -> Result<Vec<DVec3>, TrackerError>;

    /// Follows the last script, for a fault that shows only then.
    fn finish(&mut self) -> Result<(), TrackerError> {
        Ok(())
    }
}

/// The trackers that every audit replays, in the order of [`Builtin`].
pub(crate) fn builtin_trackers(settings: &Settings) -> Vec<Box<dyn Tracker>> {
    let tracker = |builtin: &Builtin| -> Box<dyn Tracker> {
        match builtin {
            Builtin::Snap => Box::new(SnapTracker),
            Builtin::Lerp => Box::new(LerpTracker { place_when_unloaded: settings.place_when_unloaded }),
        }
    };
    Builtin::VARIANTS.iter().map(tracker).collect()
}

/// Has the actor at its newest position.
struct SnapTracker;

impl Tracker for SnapTracker {
    fn follow(&mut self, script: &[Cue]) -> Result<Vec<DVec3>, TrackerError> {
        let (mut newest, mut answers) = (DVec3::ZERO, Vec::new());
        for cue in script {
            match *cue {
                Cue::Spawn(feet) | Cue::Move(Move { feet, .. }) => newest = feet,
                Cue::Tick => {}
                Cue::Query => answers.push(newest),
            }
        }
        Ok(answers)
    }
}

pub(crate) struct LerpTracker {
    pub place_when_unloaded: bool,
}

impl Tracker for LerpTracker {
    fn follow(&mut self, script: &[Cue]) -> Result<Vec<DVec3>, TrackerError> {
        let (mut lerp, mut answers) = (Lerp::default(), Vec::new());
        for cue in script {
            match cue {
                Cue::Spawn(feet) => lerp = Lerp::spawned(*feet),
                Cue::Move(step) => lerp.receive(step, self.place_when_unloaded),
                Cue::Tick => _ = lerp.tick(),
                Cue::Query => answers.push(lerp.current),
            }
        }
        Ok(answers)
    }
}
