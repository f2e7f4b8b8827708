//! A worker thread: makes the calls that the reader queued for its shard.

use super::RunError;
use super::dispatch::{Traffic, Work, WorkChunk};
use super::external::TrackerSpec;
use super::spool::Spool;
use crate::engine::{Shard, ShardError, ShardOutput};
use crossbeam_channel::{Receiver, Sender};
use std::hint::black_box;

/// An error is the last that a worker sends.
pub(crate) type WorkerOutput = Result<Vec<ShardOutput>, RunError>;

/// Outputs go in bundles of about this many attacks, so a worker can run ahead by a fixed amount of memory.
const BUNDLE: usize = 512;

type WorkerShard = Shard<Spool, Vec<TrackerSpec>>;

pub(crate) fn run(
    shard: WorkerShard,
    chunks: &Receiver<WorkChunk>,
    recycle: &Sender<WorkChunk>,
    out: &Sender<WorkerOutput>,
) {
    let mut outbox = Outbox { out, bundle: Vec::new(), weight: 0 };
    let error = match serve(shard, chunks, recycle, &mut outbox) {
        Ok(()) | Err(ShardError::Disconnected) => return,
        Err(ShardError::Store(error)) => RunError::Spool(error),
        Err(ShardError::Tracker(error)) => RunError::Tracker(error),
    };
    outbox.flush().ok();
    out.send(Err(error)).ok();
}

struct Outbox<'a> {
    out: &'a Sender<WorkerOutput>,
    bundle: Vec<ShardOutput>,
    weight: usize,
}

impl Outbox<'_> {
    fn add(&mut self, output: ShardOutput) -> Result<(), ShardError> {
        self.weight += if let ShardOutput::Fight(fight, _) = &output { 1 + fight.attacks.len() } else { 1 };
        self.bundle.push(output);
        if self.weight >= BUNDLE { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<(), ShardError> {
        if std::mem::take(&mut self.weight) == 0 {
            return Ok(());
        }
        self.out.send(Ok(std::mem::take(&mut self.bundle))).map_err(|_| ShardError::Disconnected)
    }
}

fn serve(
    mut shard: WorkerShard,
    chunks: &Receiver<WorkChunk>,
    recycle: &Sender<WorkChunk>,
    outbox: &mut Outbox<'_>,
) -> Result<(), ShardError> {
    for mut chunk in chunks {
        let mut traffic = chunk.traffic.as_slice();
        for work in chunk.work.drain(..) {
            match work {
                Work::Traffic(count) => {
                    deliver(&mut shard, traffic.split_off(..count).unwrap_or_default(), &chunk.bytes)?
                }
                Work::Command(session, command) => shard.handle_command(session, command)?,
                Work::Broadcast(broadcast) => shard.handle_broadcast(broadcast),
                Work::Close(session) => shard.close(session, &mut |output| outbox.add(output))?,
            }
        }
        outbox.flush()?;
        chunk.clear();
        recycle.send(chunk).ok();
    }
    shard.finish()
}

/// Takes each session's traffic in one go. Hundreds of sessions in turn would find none of their state in the cache.
fn deliver(shard: &mut WorkerShard, traffic: &[Traffic], bytes: &[u8]) -> Result<(), ShardError> {
    // The session in the high half and the index in the low one, as plain integers sort fastest.
    let mut keys: Vec<u64> =
        (0..).zip(traffic).map(|(index, piece)| u64::from(piece.session.0) << 32 | index).collect();
    keys.sort_unstable();
    let piece_of = |&key: &u64| &traffic[key as u32 as usize];
    let mut pieces = Vec::new();
    for one_session in keys.chunk_by(|a, b| a >> 32 == b >> 32) {
        let with_bytes =
            |piece: &Traffic| (piece.side, piece.at, &bytes[piece.bytes.start as usize..piece.bytes.end as usize]);
        pieces.extend(one_session.iter().map(piece_of).map(with_bytes));
        // Another core wrote these bytes. A tight loop fetches many at once, where the session would wait for each.
        for (_, _, bytes) in &pieces {
            black_box((bytes.first().copied(), bytes.last().copied()));
        }
        shard.handle_traffic(piece_of(&one_session[0]).session, pieces.drain(..))?;
    }
    Ok(())
}
