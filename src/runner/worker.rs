//! A worker thread: makes the calls that the reader queued for its shard.

use super::RunError;
use super::dispatch::{Traffic, Work, WorkChunk};
use super::external::TrackerSpec;
use super::spool::Spool;
use crate::engine::{Shard, ShardError, ShardOutput};
use crossbeam_channel::{Receiver, Sender};

/// An error is the last that a worker sends.
pub(crate) type WorkerOutput = Result<ShardOutput, RunError>;

type WorkerShard = Shard<Spool, Vec<TrackerSpec>>;

pub(crate) fn run(
    shard: WorkerShard,
    chunks: &Receiver<WorkChunk>,
    recycle: &Sender<WorkChunk>,
    out: &Sender<WorkerOutput>,
) {
    let error = match serve(shard, chunks, recycle, out) {
        Ok(()) | Err(ShardError::Disconnected) => return,
        Err(ShardError::Store(error)) => RunError::Spool(error),
        Err(ShardError::Tracker(error)) => RunError::Tracker(error),
    };
    out.send(Err(error)).ok();
}

fn serve(
    mut shard: WorkerShard,
    chunks: &Receiver<WorkChunk>,
    recycle: &Sender<WorkChunk>,
    out: &Sender<WorkerOutput>,
) -> Result<(), ShardError> {
    let mut emit = |output| out.send(Ok(output)).map_err(|_| ShardError::Disconnected);
    for mut chunk in chunks {
        let mut traffic = chunk.traffic.as_slice();
        for work in chunk.work.drain(..) {
            match work {
                Work::Traffic(count) => {
                    deliver(&mut shard, traffic.split_off(..count).unwrap_or_default(), &chunk.bytes)?
                }
                Work::Command(session, command) => shard.handle_command(session, command)?,
                Work::Broadcast(broadcast) => shard.handle_broadcast(broadcast),
                Work::Close(session) => shard.close(session, &mut emit)?,
            }
        }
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
    let (mut pieces, mut gathered) = (Vec::new(), Vec::new());
    for one_session in keys.chunk_by(|a, b| a >> 32 == b >> 32) {
        // Another core wrote these bytes. A tight loop fetches many at once, where the session would wait for each.
        gathered.clear();
        for piece in one_session.iter().map(piece_of) {
            let start = gathered.len();
            gathered.extend_from_slice(&bytes[piece.bytes.start as usize..piece.bytes.end as usize]);
            pieces.push((piece.side, piece.at, start..gathered.len()));
        }
        let session = piece_of(&one_session[0]).session;
        shard.handle_traffic(session, pieces.drain(..).map(|(side, at, range)| (side, at, &gathered[range])))?;
    }
    Ok(())
}
