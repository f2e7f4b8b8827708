//! Joins the stages by plain calls, with one shard for all sessions.

use super::auditor::NoExtraTrackers;
use super::collator::Collator;
use super::command::{Broadcast, SessionCommand, SessionId, Shards};
use super::shard::Shard;
use super::store::MemoryStore;
use super::{Event, FileReport, Options};
use crate::model::{Moment, Side};
use std::collections::VecDeque;

const INFALLIBLE: &str = "neither memory nor a built-in tracker fails";

pub(crate) struct InlineShard {
    pub shard: Shard<MemoryStore, NoExtraTrackers>,
    collator: Collator,
    pub events: VecDeque<Event>,
}

impl InlineShard {
    pub(crate) fn new(options: Options) -> InlineShard {
        InlineShard {
            collator: Collator::new(&options, 0),
            shard: Shard::new(options, MemoryStore, NoExtraTrackers),
            events: VecDeque::new(),
        }
    }
}

impl Shards for InlineShard {
    fn traffic(&mut self, session: SessionId, side: Side, at: Moment, bytes: &[u8]) {
        self.shard.handle_traffic(session, [(side, at, bytes)]).expect(INFALLIBLE);
    }

    fn command(&mut self, session: SessionId, command: SessionCommand) {
        self.shard.handle_command(session, command).expect(INFALLIBLE);
    }

    fn broadcast(&mut self, broadcast: Broadcast) {
        self.shard.handle_broadcast(broadcast);
    }

    fn close(&mut self, sessions: &[SessionId]) {
        let mut emit = |output| {
            self.events.extend(self.collator.collate(output));
            Ok(())
        };
        for &session in sessions {
            self.shard.close(session, &mut emit).expect(INFALLIBLE);
        }
    }

    fn report(&mut self, report: FileReport) {
        self.events.push_back(Event::File(report));
    }

    fn is_disconnected(&self) -> bool {
        false
    }
}
