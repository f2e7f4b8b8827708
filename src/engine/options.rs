//! What a run is asked to do.

use crate::keys::Keyring;
use crate::model::RuntimeId;
use crate::settings::Settings;
use crate::timeline::{Fight, SessionFacts};
use std::sync::Arc;

#[derive(Clone, Default)]
pub(crate) struct Options {
    pub keyring: Arc<Keyring>,
    /// Whether a session's key may come after the session has started.
    pub awaits_keys: bool,
    /// For sessions whose start was not captured.
    pub protocol: Option<u32>,
    pub settings: Settings,
    pub selection: Selection,
    pub depth: Depth,
}

impl Options {
    pub(super) fn keeps_detail(&self) -> bool {
        self.depth == Depth::Trace || (self.depth == Depth::Audit && self.settings.check().needs_detail())
    }
}

/// Narrows the audit. Names are compared without regard to case.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    pub attacker: Option<String>,
    /// A name or a runtime id.
    pub target: Option<String>,
    pub session: Option<u32>,
    pub fight: Option<u64>,
    pub attack: Option<u32>,
}

impl Selection {
    pub(super) fn wants_session(&self, facts: &SessionFacts) -> bool {
        self.session.is_none_or(|number| number == facts.number)
            && self.attacker.as_ref().is_none_or(|name| name.to_lowercase() == facts.attacker.to_lowercase())
    }

    pub(super) fn wants_target(&self, target: &str, id: RuntimeId) -> bool {
        self.target.as_ref().is_none_or(|name| name.to_lowercase() == target.to_lowercase() || name.parse() == Ok(id.0))
    }

    pub(super) fn wants_fight(&self, fight: &Fight) -> bool {
        self.wants_target(&fight.target, fight.target_id)
            && self.attack.is_none_or(|number| fight.attacks.iter().any(|attack| attack.number == number))
    }
}

/// How far each session is taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Depth {
    /// Sessions only.
    Inspect,
    #[default]
    Audit,
    /// Also hands on each fight's timeline.
    Trace,
}
