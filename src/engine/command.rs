//! What the demultiplexer tells the shards.

use super::{FileReport, InputName};
use crate::model::{Carrier, DamageKind, FrameId, Moment, PerSide, Side, Span};
use crate::timeline::file::Provenance;
use std::net::SocketAddr;
use std::sync::Arc;

/// Names a session between the demultiplexer and its shard. Unlike a session's number, it is never read from a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SessionId(pub u32);

/// Hands out session ids, from 1.
#[derive(Default)]
pub(crate) struct SessionIds {
    issued: u32,
}

impl SessionIds {
    pub(crate) fn issue(&mut self) -> SessionId {
        self.issued = self.issued.wrapping_add(1);
        SessionId(self.issued)
    }

    /// Takes back the id of a discarded session if it was the last, so that the numbers have no hole.
    pub(crate) fn take_back(&mut self, id: SessionId) {
        if id.0 == self.issued {
            self.issued = self.issued.wrapping_sub(1);
        }
    }
}

/// Where an input lies among the frames of a run.
#[derive(Clone, Debug)]
pub(crate) struct InputStart {
    /// The frame before its first.
    pub frame_zero: FrameId,
    pub name: Arc<InputName>,
}

/// What is known of a session at its first datagram.
#[derive(Clone)]
pub(crate) struct NewSession {
    pub carrier: Carrier,
    /// By [`Side`]. A proxy log has none.
    pub endpoints: Option<PerSide<SocketAddr>>,
    pub input: InputStart,
    /// ICE has checked this pair of addresses.
    pub follows_ice: bool,
}

/// A fight file of which only the header has been parsed.
pub(crate) struct FightFileText {
    pub name: Arc<InputName>,
    pub provenance: Provenance,
    pub text: String,
}

/// For one session.
pub(crate) enum SessionCommand {
    Open(Box<NewSession>),
    /// The snapshot length cut one of its frames to this many bytes.
    Truncated(usize),
    /// It has been silent for this long.
    Idle(Span),
    /// The capture's times are wrong at this moment.
    ClockFault(DamageKind, Moment),
    /// It has turned out to be a copy of another, and is forgotten.
    Discard,
    FightFile(Box<FightFileText>),
    /// Its traffic is plain SCTP, which a fuzzer could never reach through DTLS.
    #[cfg(feature = "fuzzing")]
    SkipDtls,
}

/// For every shard.
#[derive(Clone)]
pub(crate) enum Broadcast {
    /// The sessions that are open go on in this input.
    NextInput(InputStart),
    /// A key log that was embedded in a capture, or the lines that one has gained.
    Secrets(Arc<str>),
}

/// The way from the demultiplexer to the shards: a call in an `Engine`, and queues between threads in the runner.
///
/// Calls take effect in order for each session, and events come out in the order of `close` and `report`.
pub(crate) trait Shards {
    /// A datagram or a logged packet.
    fn traffic(&mut self, session: SessionId, side: Side, at: Moment, bytes: &[u8]);
    fn command(&mut self, session: SessionId, command: SessionCommand);
    fn broadcast(&mut self, broadcast: Broadcast);
    /// Ends the sessions, which has them audited.
    fn close(&mut self, sessions: &[SessionId]);
    fn report(&mut self, report: FileReport);
    /// Whether nobody takes the results any more, so that reading may stop.
    fn is_disconnected(&self) -> bool;
}
