//! What the pipeline hands to its caller.

use super::InputName;
use crate::audit::{AttackRecord, SessionAudit, Tally};
use crate::capture::CaptureError;
use crate::model::{Carrier, Damage, FrameId, Refusal, RuntimeId, Span, Timestamp};
use crate::replay::client::Arrival;
use crate::timeline::Fight;
use crate::timeline::file::FightFileError;
use std::net::SocketAddr;
use std::sync::Arc;

pub enum Report {
    File(FileReport),
    /// Comes before its fights, which come in the order of their first attacks.
    Session(Box<SessionReport>),
    Fight(Box<FightReport>),
}

#[derive(Debug, thiserror::Error)]
pub enum FileProblem {
    #[error(transparent)]
    Capture(#[from] CaptureError),
    #[error(transparent)]
    FightFile(#[from] FightFileError),
}

#[derive(Debug)]
pub struct FileReport {
    pub name: Arc<InputName>,
    pub frames: u64,
    pub udp_datagrams: u64,
    /// What stopped the reading. All frames before it have been used.
    pub problem: Option<FileProblem>,
    /// The shortest frame whose UDP payload the snapshot length cut.
    pub cut_at: Option<usize>,
    pub unsupported_link: Option<String>,
    /// Datagrams passed over for want of a timestamp.
    pub untimed: u64,
    /// Datagrams passed over at the limit of live sessions.
    pub turned_away: u64,
    /// Whether it holds DTLS with neither a handshake nor ICE, which was taken for other traffic.
    pub stray_dtls: bool,
}

impl FileReport {
    pub(super) fn new(name: &Arc<InputName>) -> FileReport {
        FileReport {
            name: Arc::clone(name),
            frames: 0,
            udp_datagrams: 0,
            problem: None,
            cut_at: None,
            unsupported_link: None,
            untimed: 0,
            turned_away: 0,
            stray_dtls: false,
        }
    }
}

/// The files that a session runs through, each with the frame before its first. Never empty.
#[derive(Clone, Debug)]
pub struct Files(pub(super) Arc<[(FrameId, Arc<InputName>)]>);

impl Files {
    /// The file, and Wireshark's number for the frame in it.
    pub fn locate(&self, frame: FrameId) -> (&InputName, u64) {
        let (zero, name) = &self.0[self.0.partition_point(|(zero, _)| *zero < frame).saturating_sub(1)];
        (name, frame.0.saturating_sub(zero.0))
    }

    pub fn first(&self) -> (FrameId, &InputName) {
        (self.0[0].0, &self.0[0].1)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Encryption {
    None,
    KeyFits,
    NoKey,
    WrongKey,
    /// Encrypted, but something other than the key stands in the way.
    Untested,
}

#[derive(Debug)]
pub struct SessionReport {
    pub number: u32,
    pub files: Files,
    pub carrier: Carrier,
    pub from_fight_files: bool,
    /// The client first, if it is known which that is.
    pub endpoints: Option<[SocketAddr; 2]>,
    /// `None` unless the session is known to be Bedrock.
    pub protocol: Option<u32>,
    pub player: Option<String>,
    pub start: Timestamp,
    pub duration: Span,
    pub loss: Option<f64>,
    pub round_trip: Option<Span>,
    pub encryption: Encryption,
    pub attacks: u64,
    /// What stopped the reading. Fights before it are reported, unless it casts doubt on them.
    pub refusal: Option<Refusal>,
    pub damage: Vec<Damage>,
    pub cut_at: Option<usize>,
}

#[derive(Debug)]
pub struct FightReport {
    /// From 1 within the run, whatever is selected.
    pub number: u64,
    pub session: Arc<SessionAudit>,
    pub session_start: Timestamp,
    pub files: Files,
    /// `Some` for a fight file: whether its names are pseudonyms.
    pub pseudonymous: Option<bool>,
    pub attacker: String,
    pub target: String,
    pub target_id: RuntimeId,
    /// Never empty.
    pub attacks: Vec<AttackRecord>,
    pub tally: Tally,
    /// The fight's events and when the client had each, at `Depth::Trace`.
    pub trace: Option<(Fight, Vec<Arrival>)>,
}

impl FightReport {
    pub fn first(&self) -> &AttackRecord {
        &self.attacks[0]
    }

    pub fn last(&self) -> &AttackRecord {
        &self.attacks[self.attacks.len() - 1]
    }

    /// The file in which the fight starts, and the frame of its first attack.
    pub fn origin(&self) -> (&InputName, u64) {
        self.files.locate(self.first().at.frame())
    }

    /// Never empty, as the names themselves can be.
    pub fn names(&self) -> (&str, String) {
        let attacker = if self.attacker.is_empty() { "(unknown player)" } else { &self.attacker };
        (attacker, if self.target.is_empty() { format!("actor {}", self.target_id.0) } else { self.target.clone() })
    }
}
