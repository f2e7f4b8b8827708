//! Runs the engine's stages on threads, with what the engine leaves out: files, a spool on disk and outside trackers.
//!
//! ```text
//! reader (Demux) ── chunks of work ──> workers (a Shard each) ── outputs ──> caller (Collator)
//!    └──────────────────────── whose output comes next ─────────────────────────┘
//! ```
//!
//! The reader alone decides when a session ends, and tells the caller which worker to listen to next. So events come
//! in the same order with any number of workers.

mod dispatch;
pub(crate) mod external;
mod input_order;
mod pipe;
mod preview;
mod reader;
mod spool;
mod worker;

pub(crate) use pipe::Watch;

use crate::capture::Stream;
use crate::engine::{Collator, Event, InputName, Options, Shard, ShardOutput};
use crate::replay::TrackerError;
use crossbeam_channel::{Receiver, bounded, unbounded};
use dispatch::{Dispatcher, NextOutput};
use external::TrackerSpec;
use spool::Spool;
use std::io;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use worker::WorkerOutput;

/// For the same memory, few large chunks are faster than many small ones.
const CHUNKS_AHEAD: usize = 1;
/// Over all workers, and enough for them to go on while a row group is written.
const BUNDLES_AHEAD: usize = 8;
/// Bytes of memory for finished fights, over all workers.
const SPOOL_ROOM: usize = 4 << 20;

pub(crate) type Opener = Box<dyn Fn() -> io::Result<Stream> + Send>;

pub(crate) struct Input {
    pub name: Arc<InputName>,
    pub open: Opener,
    /// Opens it for a look at its start, unless it can be read only once.
    pub preview: Option<Opener>,
    /// For a pipe, which may hold a running capture.
    pub watch: Option<Watch>,
    /// Found in a folder, under a name that does not promise a recording.
    pub incidental: bool,
}

/// The worker threads.
pub(crate) struct Workers {
    pub count: NonZeroUsize,
    /// Each worker starts a process of its own for each.
    pub trackers: Vec<TrackerSpec>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum RunError {
    #[error(transparent)]
    Tracker(#[from] TrackerError),
    #[error("cannot keep fights in the temporary folder ({0}); free some space, or set TMPDIR to another folder")]
    Spool(io::Error),
    #[error("cannot start a thread ({0}); try a lower --jobs")]
    Thread(io::Error),
    #[error("a thread stopped unexpectedly, which is a bug in hitaudit")]
    Bug,
}

/// Hands each event to `consume`, and stops at its first error. Threads that are left end at their next send.
pub(crate) fn run<E: From<RunError>>(
    inputs: Vec<Input>,
    options: &Options,
    workers: &Workers,
    mut consume: impl FnMut(Event) -> Result<(), E>,
) -> Result<(), E> {
    let (mut threads, mut chunk_senders, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
    let (recycle, recycled) = unbounded();
    for _ in 0..workers.count.get() {
        let (chunk_sender, chunks) = bounded(CHUNKS_AHEAD);
        let (output_sender, output) = bounded(BUNDLES_AHEAD.div_ceil(workers.count.get()));
        let (options, trackers, recycle) = (options.clone(), workers.trackers.clone(), recycle.clone());
        let spool = Spool::new(SPOOL_ROOM / workers.count);
        let work = move || worker::run(Shard::new(options, spool, trackers), &chunks, &recycle, &output_sender);
        threads.push(spawn("worker", work)?);
        chunk_senders.push(chunk_sender);
        outputs.push(Outputs { bundles: output, unread: Default::default() });
    }
    let (order_sender, order) = unbounded();
    let dispatcher = Dispatcher::new(chunk_senders, recycled, order_sender);
    threads.push(spawn("reader", move || reader::read_all(inputs, dispatcher))?);

    let mut collator = Collator::new(options, workers.trackers.len());
    for next in order {
        match next {
            NextOutput::File(report) => consume(Event::File(report))?,
            NextOutput::Session { worker } => relay_session(&mut outputs[worker], &mut collator, &mut consume)?,
        }
    }
    drain(outputs.into_iter().map(|outputs| outputs.bundles))?;
    threads.into_iter().try_for_each(|thread| thread.join().map_err(|_| RunError::Bug.into()))
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>, RunError> {
    thread::Builder::new().name(name.into()).spawn(work).map_err(RunError::Thread)
}

/// What one worker has sent.
struct Outputs {
    bundles: Receiver<WorkerOutput>,
    unread: std::vec::IntoIter<ShardOutput>,
}

impl Outputs {
    fn next(&mut self) -> Result<ShardOutput, RunError> {
        loop {
            match self.unread.next() {
                Some(output) => return Ok(output),
                None => self.unread = self.bundles.recv().map_err(|_| RunError::Bug)??.into_iter(),
            }
        }
    }
}

/// Passes on the events of the next session that this worker closes.
fn relay_session<E: From<RunError>>(
    outputs: &mut Outputs,
    collator: &mut Collator,
    consume: &mut impl FnMut(Event) -> Result<(), E>,
) -> Result<(), E> {
    loop {
        let output = outputs.next()?;
        let is_last = matches!(output, ShardOutput::Closed { .. });
        if let Some(event) = collator.collate(output) {
            consume(event)?;
        }
        if is_last {
            return Ok(());
        }
    }
}

/// A failure stops the reader before it announces its sessions, so it can lie behind any worker's unclaimed outputs.
fn drain(outputs: impl IntoIterator<Item = Receiver<WorkerOutput>>) -> Result<(), RunError> {
    outputs.into_iter().flatten().try_for_each(|output| output.map(drop))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_is_found_behind_other_leftovers() {
        let end = || Ok(vec![ShardOutput::Closed { fights: 1 }]);
        let outputs = [[end(), end()], [end(), Err(RunError::Bug)]].map(|leftovers| {
            let (sender, output) = unbounded();
            leftovers.into_iter().for_each(|leftover| assert!(sender.send(leftover).is_ok()));
            output
        });
        assert!(matches!(drain(outputs), Err(RunError::Bug)));
    }
}
