//! Datagrams in, events out, with no threads, clock or I/O.
//!
//! ```text
//! inputs ──> Demux ──> Shard ──> Collator ──> events
//! ```
//!
//! The [`Demux`] finds each datagram's session and alone decides when a session ends. A [`Shard`] takes its sessions
//! from reassembly to the audit. The [`Collator`] numbers the fights. An [`Engine`] calls the three in turn, and the
//! runner spreads the same three over threads.

mod auditor;
mod candidate;
mod clock;
mod collator;
mod command;
mod demux;
mod event;
mod flags;
mod flow;
mod formats;
#[cfg(feature = "fuzzing")]
mod fuzzing;
mod inline;
mod journal;
mod mirror;
mod numbering;
mod options;
mod order;
mod pairs;
mod repeats;
mod router;
mod saved;
mod session;
mod shard;
mod store;

pub(crate) use auditor::ExtraTrackers;
pub(crate) use collator::Collator;
pub(crate) use command::{Broadcast, SessionCommand, SessionId, Shards};
pub(crate) use demux::{Demux, OpenInput};
pub(crate) use event::{Encryption, FileProblem, Files, InputName};
pub use event::{Event, FightReport, FileReport, SessionReport};
pub use flags::{Flag, FlagReport};
pub(crate) use flow::Lifecycle;
pub(crate) use formats::Pause;
pub(crate) use options::{Depth, Options, Selection};
pub(crate) use router::{FlowKey, IDLE_TIMEOUT};
pub(crate) use shard::{Shard, ShardError, ShardOutput};
pub(crate) use store::FightStore;

use crate::capture::{self, Direction, ProxyPacket, UdpDatagram};
use crate::keys::KeyError;
use crate::model::{Carrier, Timestamp};
use crate::settings::Settings;
use inline::InlineShard;
use std::io::Cursor;
use std::net::SocketAddr;
use std::sync::Arc;

/// What reports call the datagrams and packets that were handed in one by one.
const TRAFFIC_NAME: &str = "traffic";

/// Audits the traffic that it is given, on the caller's thread and by the traffic's own timestamps.
///
/// Feed it with the `handle_` methods, and call [`poll_event`](Engine::poll_event) until that returns `None`.
/// A session's fights are kept in memory, and reported when it ends: by its disconnect, by twelve seconds of silence,
/// or by [`handle_end`](Engine::handle_end). Datagrams are put in time order first, which holds each back until
/// one comes that is some three seconds newer, or until a timeout or the end. Bad input is never an error here; the events say what was wrong with it.
pub struct Engine {
    demux: Demux<InlineShard>,
    /// The input that single datagrams and packets count towards.
    traffic: Option<OpenInput>,
    /// The session that logged packets belong to.
    proxy_session: Option<SessionId>,
}

impl Engine {
    /// An engine with no keys.
    pub fn new(settings: Settings) -> Engine {
        Engine::with_options(Options { settings, ..Options::default() })
    }

    fn with_options(options: Options) -> Engine {
        Engine { demux: Demux::new(InlineShard::new(options)), traffic: None, proxy_session: None }
    }

    /// Adds every key in a key log or PEM file. A key must be added before the traffic that it opens.
    pub fn add_keys(&mut self, text: &str) -> Result<(), KeyError> {
        self.demux.shards.shard.add_keys(text)
    }

    /// Takes the payload of a UDP datagram. Traffic that is not the game's is passed over.
    pub fn handle_datagram(&mut self, time: Timestamp, source: SocketAddr, destination: SocketAddr, payload: &[u8]) {
        let input = self.traffic.get_or_insert_with(|| self.demux.begin_input(&named(TRAFFIC_NAME)));
        let datagram = UdpDatagram { source: source.into(), destination: destination.into(), payload, cut_at: None };
        self.demux.handle_datagram(input, time, &datagram);
    }

    /// Takes the header and body of a game packet, as a proxy logs it. All such packets until the next
    /// [`handle_end`](Engine::handle_end) or [`handle_file`](Engine::handle_file) are one session.
    pub fn handle_logged_packet(&mut self, time: Timestamp, direction: Direction, bytes: &[u8]) {
        let input = self.traffic.get_or_insert_with(|| self.demux.begin_input(&named(TRAFFIC_NAME)));
        let session = *self.proxy_session.get_or_insert_with(|| self.demux.open_session(input, Carrier::ProxyLog));
        self.demux.handle_logged_packet(input, session, ProxyPacket { time, direction, bytes });
    }

    /// Takes a whole capture, proxy log or fight file, plain or compressed.
    ///
    /// It is a recording of its own: no connection runs into it or out of it. Fight files of one session that follow
    /// each other are audited together.
    pub fn handle_file(&mut self, name: &str, content: Vec<u8>) {
        self.end_traffic();
        let input = self.demux.begin_input(&named(name));
        self.demux.read(input, capture::open(Box::new(Cursor::new(content))));
        self.demux.end_recording();
    }

    /// Says that no datagram has come until `now`, which may end connections. A time in the past does nothing.
    pub fn handle_timeout(&mut self, now: Timestamp) {
        if let Some(input) = &mut self.traffic {
            self.demux.handle_timeout(input, now);
        }
    }

    /// Says that the input has ended, which ends every session. Whatever is handed in later is a new recording.
    pub fn handle_end(&mut self) {
        self.end_traffic();
        self.demux.end_fight_files();
    }

    /// The next result, or `None` until more input brings one.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.demux.shards.events.pop_front()
    }

    fn end_traffic(&mut self) {
        self.demux.shards.close(self.proxy_session.take().as_slice());
        if let Some(input) = self.traffic.take() {
            self.demux.end_input(input, None);
        }
        self.demux.end_recording();
    }
}

fn named(name: &str) -> Arc<InputName> {
    Arc::new(InputName { path: name.to_owned(), relative: name.to_owned() })
}
