//! Carries work from the reader to the workers, in chunks large enough to make the hand-over cheap.

use crate::engine::{Broadcast, FileReport, SessionCommand, SessionId, Shards};
use crate::model::{Moment, Side};
use crossbeam_channel::{Receiver, Sender};
use std::ops::Range;

/// Shared among the workers. A large chunk holds many datagrams of each session, which its worker then takes together.
const ALL_CHUNKS_SIZE: usize = 2 << 20;
const SMALLEST_CHUNK: usize = 256 << 10;

/// A call to a shard, put off until its worker has the chunk.
pub(crate) enum Work {
    /// The chunk's next so many pieces of traffic, which no other work comes between.
    Traffic(usize),
    Command(SessionId, SessionCommand),
    Broadcast(Broadcast),
    Close(SessionId),
}

/// A datagram or a logged packet.
pub(crate) struct Traffic {
    pub session: SessionId,
    pub side: Side,
    pub at: Moment,
    /// Its place in the chunk's bytes.
    pub bytes: Range<u32>,
}

/// One worker's share of a stretch of input.
#[derive(Default)]
pub(crate) struct WorkChunk {
    pub work: Vec<Work>,
    pub traffic: Vec<Traffic>,
    pub bytes: Vec<u8>,
    /// Bytes of memory that all of it takes.
    size: usize,
}

impl WorkChunk {
    pub(crate) fn clear(&mut self) {
        self.work.clear();
        self.traffic.clear();
        self.bytes.clear();
        self.size = 0;
    }
}

/// Tells the caller where its next events come from.
pub(crate) enum NextOutput {
    File(FileReport),
    Session { worker: usize },
}

struct WorkerQueue {
    filling: WorkChunk,
    sender: Sender<WorkChunk>,
}

pub(crate) struct Dispatcher {
    queues: Vec<WorkerQueue>,
    chunk_size: usize,
    /// Chunks come back, so that their memory is not mapped anew each time.
    recycled: Receiver<WorkChunk>,
    order: Sender<NextOutput>,
    /// A worker or the caller has gone. Nothing is sent after that.
    disconnected: bool,
}

impl Dispatcher {
    pub(crate) fn new(
        workers: Vec<Sender<WorkChunk>>,
        recycled: Receiver<WorkChunk>,
        order: Sender<NextOutput>,
    ) -> Dispatcher {
        Dispatcher {
            chunk_size: (ALL_CHUNKS_SIZE / workers.len()).max(SMALLEST_CHUNK),
            queues: workers.into_iter().map(|sender| WorkerQueue { filling: WorkChunk::default(), sender }).collect(),
            recycled,
            order,
            disconnected: false,
        }
    }

    #[inline]
    fn worker_of(&self, session: SessionId) -> usize {
        (session.0 % self.queues.len() as u32) as usize
    }

    fn push(&mut self, worker: usize, work: Work) {
        let text = match &work {
            Work::Command(_, SessionCommand::FightFile(file)) => file.text.len(),
            Work::Broadcast(Broadcast::Secrets(text)) => text.len(),
            _ => 0,
        };
        self.queues[worker].filling.work.push(work);
        self.grow(worker, text + size_of::<Work>());
    }

    #[inline]
    fn grow(&mut self, worker: usize, added: usize) {
        let chunk = &mut self.queues[worker].filling;
        chunk.size += added;
        if chunk.size >= self.chunk_size {
            self.flush(worker);
        }
    }

    fn flush(&mut self, worker: usize) {
        let WorkerQueue { filling, sender } = &mut self.queues[worker];
        if !filling.work.is_empty() {
            let full = std::mem::replace(filling, self.recycled.try_recv().unwrap_or_default());
            self.disconnected = self.disconnected || sender.send(full).is_err();
        }
    }

    fn announce(&mut self, next: NextOutput) {
        self.disconnected = self.disconnected || self.order.send(next).is_err();
    }
}

impl Shards for Dispatcher {
    #[inline]
    fn traffic(&mut self, session: SessionId, side: Side, at: Moment, bytes: &[u8]) {
        let worker = self.worker_of(session);
        let chunk = &mut self.queues[worker].filling;
        let start = chunk.bytes.len() as u32;
        chunk.bytes.extend_from_slice(bytes);
        chunk.traffic.push(Traffic { session, side, at, bytes: start..chunk.bytes.len() as u32 });
        match chunk.work.last_mut() {
            Some(Work::Traffic(count)) => *count += 1,
            _ => chunk.work.push(Work::Traffic(1)),
        }
        self.grow(worker, bytes.len() + size_of::<Traffic>());
    }

    fn command(&mut self, session: SessionId, command: SessionCommand) {
        self.push(self.worker_of(session), Work::Command(session, command));
    }

    fn broadcast(&mut self, broadcast: Broadcast) {
        for worker in 0..self.queues.len() {
            self.push(worker, Work::Broadcast(broadcast.clone()));
        }
    }

    /// The caller is told only once the work has gone out, or it could wait for a worker that waits for the reader.
    fn close(&mut self, sessions: &[SessionId]) {
        if sessions.is_empty() {
            return;
        }
        for &session in sessions {
            let worker = self.worker_of(session);
            self.queues[worker].filling.work.push(Work::Close(session));
        }
        for worker in 0..self.queues.len() {
            self.flush(worker);
        }
        for &session in sessions {
            self.announce(NextOutput::Session { worker: self.worker_of(session) });
        }
    }

    fn report(&mut self, report: FileReport) {
        self.announce(NextOutput::File(report));
    }

    #[inline]
    fn is_disconnected(&self) -> bool {
        self.disconnected
    }
}
