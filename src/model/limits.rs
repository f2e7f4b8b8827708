//! Bounds on what a file can make the program hold or do. `docs/limits.md` lists them for users.

/// A bound, with the words by which a refusal names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("past the limit of {most} {what}")]
pub struct Limit {
    pub most: usize,
    what: &'static str,
}

impl Limit {
    #[inline]
    pub fn check(self, amount: usize) -> Result<(), Limit> {
        if amount <= self.most { Ok(()) } else { Err(self) }
    }
}

const MIB: usize = 1 << 20;

pub(crate) const RECORD_SIZE: Limit = Limit { most: 16 * MIB, what: "bytes in one record" };
pub(crate) const BATCH_SIZE: Limit = Limit { most: 32 * MIB, what: "bytes in one inflated batch" };
pub(crate) const SPLIT_PARTS: Limit = Limit { most: 16_384, what: "parts in one split message" };
pub(crate) const WAITING_MESSAGES: Limit =
    Limit { most: 65_536, what: "messages or parts in a session's reorder queue" };
pub(crate) const WAITING_BYTES: Limit = Limit { most: 32 * MIB, what: "bytes in a session's reorder queue" };
pub(crate) const UNACKNOWLEDGED: Limit = Limit { most: 262_144, what: "frames awaiting an acknowledgement" };
pub(crate) const DATA_CHANNELS: Limit = Limit { most: 64, what: "data channels" };
pub(crate) const NBT_DEPTH: Limit = Limit { most: 512, what: "levels of NBT depth" };
pub(crate) const ACTORS: Limit = Limit { most: 65_536, what: "actors in view of one client" };
pub(crate) const HISTORY: Limit = Limit { most: 4_000_000, what: "events held for one session's open fights" };
pub(crate) const OPEN_FIGHTS: Limit = Limit { most: 1024, what: "fights open at once in one session" };
pub(crate) const LIVE_SESSIONS: Limit = Limit { most: 20_000, what: "live sessions" };
pub(crate) const RESYNC_WORK: Limit = Limit { most: 512 * MIB, what: "bytes of resynchronisation work" };
pub(crate) const FIGHT_FILE_SIZE: Limit = Limit { most: 256 * MIB, what: "bytes in one fight file" };
pub(crate) const TEXT_FILE_SIZE: Limit =
    Limit { most: 64 * MIB, what: "bytes in a key log, profile, baseline or foul table" };
pub(crate) const FOUL_TABLE_ROWS: Limit = Limit { most: 10_000, what: "rows in a foul table" };
