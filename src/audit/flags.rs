//! Puts the trials of a session's fights and watches in one order, and has the check raise its flags.

use crate::check::{Effect, Effects, Raised, Trial};
use crate::model::{Moment, RuntimeId, Timestamp};
use crate::settings::Settings;
use crate::timeline::{Fight, GapKind};
use std::sync::Arc;

/// The fight or the watch that a trial is from.
#[derive(Debug, Default)]
pub(crate) struct Source {
    /// The place, among the session's fights, of the one that it is or that it was stored with.
    pub fight: Option<usize>,
    pub is_watch: bool,
    pub target: String,
    pub target_id: RuntimeId,
    pub target_is_player: bool,
}

pub(crate) struct RaisedTrial {
    pub trial: Trial,
    pub source: Arc<Source>,
    pub raised: Raised,
}

#[derive(Default)]
pub(super) struct Docket {
    trials: Vec<(Trial, Arc<Source>)>,
    /// The number and the moment of every attack that the check could follow.
    attacks: Vec<(u32, Moment)>,
    /// Moments up to which the input may lack some of the client's packets.
    hidden: Vec<Moment>,
}

impl Docket {
    pub(super) fn add(&mut self, fight: &Fight, place: Option<usize>, trials: Vec<Trial>) {
        let source = Arc::new(Source {
            fight: place,
            is_watch: fight.attacks.is_empty(),
            target: fight.target.clone(),
            target_id: fight.target_id,
            target_is_player: fight.target_is_player,
        });
        self.trials.extend(trials.into_iter().map(|trial| (trial, Arc::clone(&source))));
        self.attacks.extend(fight.attacks.iter().map(|attack| (attack.number, attack.at)));
        self.hidden.extend(fight.gaps.iter().filter(|gap| gap.kind == GapKind::ClientData).map(|gap| gap.until));
    }

    /// The trials that fail, or may, in capture order.
    pub(super) fn raise(mut self, session_start: Timestamp, settings: &Settings) -> Vec<RaisedTrial> {
        // Some of a session's fight files may have been left out.
        self.attacks.sort_unstable();
        let mut before = (0, Moment::default());
        for &(number, at) in &self.attacks {
            if number - before.0 > 1 {
                self.hidden.extend([before.1, at]);
            }
            before = (number, at);
        }
        let nowhere = Arc::default();
        for &at in &self.hidden {
            let hidden = settings.rules().iter().map(|rule| Trial::unmeasured(rule, at, Effects::HIDDEN));
            self.trials.extend(hidden.map(|trial| (trial, Arc::clone(&nowhere))));
        }
        self.trials.sort_by_key(|(trial, _)| (trial.at, trial.effects != Effects::HIDDEN));
        let (trials, sources): (Vec<_>, Vec<_>) = self.trials.into_iter().unzip();
        let answers = settings.check().raise(&trials, session_start).into_iter().zip(trials).zip(sources);
        let all = answers.map(|((raised, trial), source)| RaisedTrial { trial, source, raised });
        all.filter(|it| it.raised != Raised::No || it.trial.effects.heaviest == Effect::Failure).collect()
    }
}
