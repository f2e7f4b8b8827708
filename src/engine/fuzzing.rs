//! Ways into the engine that only a fuzzer needs.

use super::command::{SessionCommand, Shards};
use super::{Depth, Engine, Options, TRAFFIC_NAME, named};
use crate::capture::{Direction, ProxyPacket};
use crate::model::{Carrier, Timestamp};
use crate::settings::Settings;

impl Engine {
    /// An engine that assumes `protocol` where no login gives one, and hands on each fight's timeline.
    pub fn for_fuzzing(settings: Settings, protocol: u32) -> Engine {
        Engine::with_options(Options { settings, protocol: Some(protocol), depth: Depth::Trace, ..Options::default() })
    }

    /// Takes an SCTP packet as if DTLS had decrypted it, which no fuzzer could bring about.
    pub fn handle_plain_sctp(&mut self, time: Timestamp, direction: Direction, bytes: &[u8]) {
        let input = self.traffic.get_or_insert_with(|| self.demux.begin_input(&named(TRAFFIC_NAME)));
        let session = *self.proxy_session.get_or_insert_with(|| {
            let session = self.demux.open_session(input, Carrier::Nethernet);
            self.demux.shards.command(session, SessionCommand::SkipDtls);
            session
        });
        self.demux.handle_logged_packet(input, session, ProxyPacket { time, direction, bytes });
    }
}
