//! Why a session cannot be read, and what was lost from one that can.

use super::FrameId;
use super::limits::Limit;
use std::fmt;

/// What ends the reading of a session. Each message names the cause and the next step.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error(
        "it is encrypted and no key was given; pass its key log or either side's private key with --keys \
         (docs/capture.md shows how to get one)"
    )]
    NoKey,
    #[error(
        "it is encrypted and none of the given keys fits; every connection has a new key, so use the key log \
         written during this capture, or a private key with a capture that includes the login"
    )]
    WrongKey,
    #[error(
        "it is encrypted with DTLS, as NetherNet is, and needs the key log line `CLIENT_RANDOM {client_random} <secret>`; \
         have either end write an NSS key log (in Pion, SetDTLSKeyLogWriter) and pass it with --keys or $SSLKEYLOGFILE \
         (see docs/capture.md)"
    )]
    NoDtlsKey { client_random: String },
    #[error("the key log's CLIENT_RANDOM secret for it decrypts nothing; use the key log as it was written")]
    WrongDtlsKey,
    #[error(
        "it is encrypted with DTLS and the handshake is not in the capture; start capturing before the client joins"
    )]
    NoDtlsHandshake,
    #[error(
        "it uses {0}, which is unsupported; configure either end for DTLS 1.2 with AES-GCM or ChaCha20-Poly1305, \
         or record a proxy log"
    )]
    UnsupportedDtls(String),
    /// Advice for a run that finds nothing else, and no fault in one that does.
    #[error("nothing shows that it is WebRTC, so it may be other traffic; if it is the game, {0}")]
    UnknownDtls(Box<Refusal>),
    #[error("its start is not in the capture, so its game version is unknown; pass it with --protocol N")]
    UnknownProtocol,
    #[error("protocol {0} is older than 685 (game 1.21.0), the oldest that can be read")]
    OldProtocol(u32),
    #[error(
        "its {packet} packets do not fit the layout used for protocol {protocol} (first at {field}); \
         check --protocol if you gave it, or update hitaudit if the game is newer"
    )]
    Layout { protocol: u32, packet: &'static str, field: Box<PacketField> },
    #[error(
        "it uses compression method {0}, which is unsupported (NetEase's edition uses 2); \
         set the server to DEFLATE, Snappy or none"
    )]
    UnsupportedCompression(u8),
    #[error(
        "its frames were cut to {0} bytes by the capture's snapshot length; capture again with \
         `tcpdump -s 0` or `pktmon start --capture --pkt-size 0`"
    )]
    SnapshotLength(usize),
    #[error(
        "only one direction of it is in the capture; capture again with no `src` or `dst` in the filter, and with `tcpdump -i any` if replies take another interface"
    )]
    OneDirection,
    #[error(
        "the capture's clock stands still, so its frames all have one timestamp; use the capture as it was first \
         written, or capture again with a clock that runs"
    )]
    FrozenClock,
    #[error("it went {0}")]
    Limit(#[from] Limit),
}

impl Refusal {
    /// Whether it also casts doubt on what was read before it.
    pub fn voids_the_session(&self) -> bool {
        matches!(self, Refusal::Layout { .. } | Refusal::OneDirection | Refusal::FrozenClock)
    }
}

/// The field at which a packet stopped fitting its layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PacketField {
    pub name: &'static str,
    /// Where the field starts, in bytes from the start of the packet's header.
    pub offset: usize,
}

impl fmt::Display for PacketField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "field `{}`, offset {}", self.name, self.offset)
    }
}

/// A packet that did not decode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Misfit {
    /// `None` if the header, which tells the kind, is what failed.
    pub packet: Option<&'static str>,
    pub field: PacketField,
    /// `None` before the session has shown its protocol.
    pub protocol: Option<u32>,
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.packet.unwrap_or("unknown packet"), self.field)?;
        self.protocol.map_or(Ok(()), |protocol| write!(f, ", protocol {protocol}"))
    }
}

/// A kind of harm that a session survives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DamageKind {
    LateStart,
    MissingBatches,
    CorruptBatch,
    MalformedPacket,
    MissedAck,
    UnseenProbe,
    MissingInputs,
    ClockStep,
    WrongTimestamp,
}

impl DamageKind {
    pub fn describe(self) -> &'static str {
        match self {
            DamageKind::LateStart => "the capture starts in mid-session",
            DamageKind::MissingBatches => "the capture missed data",
            DamageKind::CorruptBatch => "a batch is corrupt",
            DamageKind::MalformedPacket => "a packet does not fit its layout",
            DamageKind::ClockStep => "the capture's clock steps",
            DamageKind::WrongTimestamp => "a frame's timestamp is far from those around it",
            DamageKind::MissedAck => "the capture missed an acknowledgement",
            DamageKind::MissingInputs => "the client's tick numbers jump where the log may have missed records",
            DamageKind::UnseenProbe => "the client answered a latency probe that is not in the capture",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Damage {
    pub kind: DamageKind,
    pub count: u64,
    pub first_frame: FrameId,
    /// Of malformed packets, the one in `first_frame`.
    pub first_misfit: Option<Misfit>,
}

impl Damage {
    /// The kind, with what is known of its first case.
    pub fn describe(&self) -> String {
        match self.first_misfit {
            Some(misfit) => format!("{} [{misfit}]", self.kind.describe()),
            None => self.kind.describe().to_owned(),
        }
    }
}

/// One entry per kind, so that a capture full of holes gives a few lines and takes no more memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct DamageLog(Vec<Damage>);

impl DamageLog {
    pub(crate) fn record(&mut self, kind: DamageKind, frame: FrameId) {
        self.add(Damage { kind, count: 1, first_frame: frame, first_misfit: None });
    }

    pub(crate) fn record_misfit(&mut self, misfit: Misfit, frame: FrameId) {
        self.add(Damage {
            kind: DamageKind::MalformedPacket,
            count: 1,
            first_frame: frame,
            first_misfit: Some(misfit),
        });
    }

    fn add(&mut self, new: Damage) {
        match self.0.iter_mut().find(|damage| damage.kind == new.kind) {
            Some(damage) => damage.count += new.count,
            None => self.0.push(new),
        }
    }

    pub(crate) fn entries(&self) -> &[Damage] {
        &self.0
    }
}
