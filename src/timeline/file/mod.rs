//! Fight files: one fight as JSON Lines. `docs/fight-files.md` describes the format.

mod read;
mod stored;
mod write;

pub(crate) use read::{read, read_provenance};
pub(crate) use write::write;

use super::{Calibration, SessionFacts};
use crate::model::{Span, Timestamp};
use stored::VERSION;

#[derive(Debug, thiserror::Error)]
pub enum FightFileError {
    #[error(
        "it is a fight file of format version {0}, and this hitaudit reads up to version {VERSION}; update hitaudit"
    )]
    Version(u32),
    #[error("line {line} of this fight file is damaged ({reason}); extract it again")]
    Line { line: usize, reason: String },
    #[error("this fight file has {found} of its {expected} records; extract it again")]
    Count { found: usize, expected: usize },
    #[error("this fight file {0}; extract it again")]
    Inconsistent(&'static str),
}

/// Everything in a fight file but the fight.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Provenance {
    pub facts: SessionFacts,
    /// `None` if the client has to be fitted again.
    pub calibration: Option<Calibration>,
    pub session_start: Timestamp,
    pub pseudonymous: bool,
}

/// What every extract of a session agrees on, unlike its number, its names and what depends on the settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SessionIdentity {
    start: Timestamp,
    protocol: u32,
    legs: [Span; 2],
}

impl Provenance {
    pub(crate) fn session_identity(&self) -> SessionIdentity {
        let SessionFacts { protocol, client_leg, server_leg, .. } = self.facts;
        SessionIdentity { start: self.session_start, protocol, legs: [client_leg, server_leg] }
    }
}
