//! What the engine hands to its caller.

use super::command::InputStart;
use crate::audit::{AttackRecord, SessionAudit, Tally};
use crate::capture::{CaptureError, Contents, UdpDatagram};
use crate::model::{Carrier, Damage, FrameId, Refusal, RuntimeId, Span, Timestamp};
use crate::replay::client::Arrival;
use crate::settings::Settings;
use crate::timeline::Fight;
use crate::timeline::file::FightFileError;
use std::net::SocketAddr;
use std::sync::Arc;

/// A result. The same input gives the same events in the same order.
#[derive(Debug)]
pub enum Event {
    /// An input has been read. Sessions that were still open at its end come after it.
    File(FileReport),
    /// A session has ended. It comes before its fights, which come in the order of their first attacks.
    Session(Box<SessionReport>),
    /// A session's flags, if the check has any such thing. It comes between the session and its fights.
    Flags(Box<super::FlagReport>),
    /// A fight has been audited.
    Fight(Box<FightReport>),
}

/// How an input is called in reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputName {
    /// As the user gave it.
    pub path: String,
    /// From the folder that the user gave, so that it is the same on every machine.
    pub relative: String,
}

/// Why an input, or the rest of it, could not be read.
#[derive(Debug, thiserror::Error)]
pub enum FileProblem {
    /// In a capture or a proxy log.
    #[error(transparent)]
    Capture(#[from] CaptureError),
    /// In a fight file.
    #[error(transparent)]
    FightFile(#[from] FightFileError),
}

/// What was found in one input.
#[derive(Debug)]
pub struct FileReport {
    /// The input.
    pub name: Arc<InputName>,
    /// Frames of any kind, or logged packets.
    pub frames: u64,
    /// UDP datagrams, whether or not they are the game's.
    pub udp_datagrams: u64,
    /// What stopped the reading. All frames before it have been used.
    pub problem: Option<FileProblem>,
    /// The shortest frame whose UDP payload the snapshot length cut.
    pub cut_at: Option<usize>,
    /// The first link type that could not be decoded.
    pub unsupported_link: Option<String>,
    /// Datagrams passed over for want of a timestamp.
    pub untimed: u64,
    /// Datagrams passed over at the limit of live sessions.
    pub turned_away: u64,
    /// Whether it holds DTLS with neither a handshake nor ICE, which was taken for other traffic.
    pub stray_dtls: bool,
    /// What else its frames held.
    pub contents: Contents,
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
            contents: Contents::default(),
        }
    }

    #[inline]
    pub(super) fn count_datagram(&mut self, datagram: &UdpDatagram<'_>) {
        self.udp_datagrams += 1;
        if let Some(captured) = datagram.cut_at {
            self.cut_at = Some(self.cut_at.map_or(captured, |shortest| shortest.min(captured)));
        }
    }
}

/// The files that a session runs through. Never empty.
#[derive(Clone, Debug)]
pub struct Files(pub(super) Arc<[InputStart]>);

impl Files {
    /// The file, and Wireshark's number for the frame in it.
    pub fn locate(&self, frame: FrameId) -> (&InputName, u64) {
        let file = &self.0[self.0.partition_point(|file| file.frame_zero < frame).saturating_sub(1)];
        (&file.name, frame.0.saturating_sub(file.frame_zero.0))
    }

    /// The file in which the session starts, after the number of the frame before its first.
    pub fn first(&self) -> (FrameId, &InputName) {
        (self.0[0].frame_zero, &self.0[0].name)
    }

    /// The same files under other names.
    pub(crate) fn renamed(&self, mut rename: impl FnMut(&InputName) -> Arc<InputName>) -> Files {
        Files(self.0.iter().map(|file| InputStart { frame_zero: file.frame_zero, name: rename(&file.name) }).collect())
    }

    /// How many files there are.
    pub fn count(&self) -> usize {
        self.0.len()
    }
}

/// Whether a session is encrypted, and whether a key opened it.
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
    /// Plain.
    None,
    /// Decrypted.
    KeyFits,
    /// Encrypted, and no key was given for it.
    NoKey,
    /// Encrypted, and no key that was given fits.
    WrongKey,
    /// Encrypted, but something other than the key stands in the way.
    Untested,
}

/// One connection between a client and a server.
#[derive(Debug)]
pub struct SessionReport {
    /// From 1, in the order in which the sessions of its recording began.
    pub number: u32,
    /// The inputs that hold it.
    pub files: Files,
    /// Its transport.
    pub carrier: Carrier,
    /// Whether it was put together from fight files.
    pub from_fight_files: bool,
    /// The client first, if it is known which that is.
    pub endpoints: Option<[SocketAddr; 2]>,
    /// Only the game's packets show which end is the client: either may send first, or start DTLS.
    pub client_is_known: bool,
    /// `None` unless the session is known to be Bedrock.
    pub protocol: Option<u32>,
    /// The name with which the client logged in.
    pub player: Option<String>,
    /// The time of its first traffic.
    pub start: Timestamp,
    /// From its first traffic to its last.
    pub duration: Span,
    /// The share of its datagrams that were lost, from 0 to 1.
    pub loss: Option<f64>,
    /// The shortest between client and server.
    pub round_trip: Option<Span>,
    /// Whether it could be decrypted.
    pub encryption: Encryption,
    /// How many attacks the client sent.
    pub attacks: u64,
    /// What stopped the reading. Fights before it are reported, unless it casts doubt on them.
    pub refusal: Option<Refusal>,
    /// Faults that the reading survived.
    pub damage: Vec<Damage>,
    /// The length to which the snapshot length cut one of its frames.
    pub cut_at: Option<usize>,
}

/// One player's run of attacks on one target.
#[derive(Debug)]
pub struct FightReport {
    /// From 1 within the run, whatever is selected.
    pub number: u64,
    /// What was established over its whole session.
    pub session: Arc<SessionAudit>,
    /// The time of its session's first traffic.
    pub session_start: Timestamp,
    /// The inputs that hold it.
    pub files: Files,
    /// `Some` for a fight file: whether its names are pseudonyms.
    pub pseudonymous: Option<bool>,
    /// The player's name, or empty.
    pub attacker: String,
    /// The target's name, or empty.
    pub target: String,
    /// Whether `target` is a player's name, and not a mob's type.
    pub target_is_player: bool,
    /// The id by which the attacks name the target.
    pub target_id: RuntimeId,
    /// Never empty.
    pub attacks: Vec<AttackRecord>,
    /// Counts over the attacks.
    pub tally: Tally,
    /// How many flags each rule raises in it, at mouse-overs too.
    pub flags: crate::check::PerRule<u64>,
    /// The lerp's rules that its attacks can show, if the run has trackers of the user's.
    pub lerp_rules: crate::replay::LerpRules,
    /// The fight's events and when the client had each, at `Depth::Trace`.
    pub trace: Option<(Fight, Vec<Arrival>)>,
}

impl FightReport {
    /// The first attack.
    pub fn first(&self) -> &AttackRecord {
        &self.attacks[0]
    }

    /// The last attack.
    pub fn last(&self) -> &AttackRecord {
        &self.attacks[self.attacks.len() - 1]
    }

    /// The file in which the fight starts, and the frame of its first attack.
    pub fn origin(&self) -> (&InputName, u64) {
        self.files.locate(self.first().at.frame())
    }

    /// Drops the other attacks, and counts again. At least one must be left.
    pub(crate) fn keep_attacks(&mut self, keep: impl FnMut(&AttackRecord) -> bool, settings: &Settings) {
        self.attacks.retain(keep);
        self.tally = Tally::new(settings.rules(), self.tally.trackers.len());
        self.attacks.iter().for_each(|attack| self.tally.add(attack));
    }

    /// Never empty, as the names themselves can be.
    pub fn names(&self) -> (&str, String) {
        let attacker = if self.attacker.is_empty() { "(unknown player)" } else { &self.attacker };
        (attacker, if self.target.is_empty() { format!("actor {}", self.target_id.0) } else { self.target.clone() })
    }
}
