//! Takes the encryption and compression off batches, and finds its way back after losing either.
//!
//! The connection is in one of four states:
//!
//! ```text
//!          play begins                   the server's handshake
//!   Clear <------------- Undecided -----------------------------> Announced
//!     |                      |                                        |
//!     '----------------------+----------------------------------------'
//!                            | a search finds the key
//!                            v
//!                          Keyed
//! ```
//!
//! It starts as `Undecided`, or as `Clear` on a transport with no Bedrock encryption. Each side has a state of its own
//! within those. In `Announced` both are searching, from position zero.
//!
//! ```text
//!   Undecided,               a gap or an unreadable batch, while Undecided
//!   Clear        Reading  -------------------------------------------------->  Doubting
//!                         <--------------------------------------------------
//!                                    batches prove to be in the clear
//!
//!   Keyed                        a gap, or two bad checksums in a row
//!             Decrypting  -------------------------------------------------->  Searching
//!                         <--------------------------------------------------
//!                                         a checksum verifies
//! ```
//!
//! For example, with the sniffer missing the server's third batch:
//!
//! | Event | `open` gives | State afterwards | The server's side |
//! |---|---|---|---|
//! | `NetworkSettings` | `Packets` | `Undecided` | `Reading` |
//! | The handshake | `Packets` | `Announced` | |
//! | Batch 1 | `Found`, then `Packets` | `Keyed` | `Decrypting` |
//! | Batch 2 | `Packets` | `Keyed` | `Decrypting` |
//! | The gap | | `Keyed` | `Searching` |
//! | Batch 4 | `Found` after a gap, then `Packets` | `Keyed` | `Decrypting` |
//!
//! After a longer gap, a few batches are `Pending` and come back with `Found`: `resync` shows why.

mod compression;
mod sides;
#[cfg(test)]
mod tests;

use super::batch::{BatchError, DEFLATE, Framing, Packets, Unpacker};
use super::cipher::{Decryptor, Position};
use super::resync::{Budget, Search};
use crate::keys::{KeyExchange, Keyring, SessionKey};
use crate::model::limits::Limit;
use crate::model::{PerSide, Refusal, Side};
use crate::transport::{Message, Missing};
use compression::Compression;
use sides::{Boundary, ClearSide, Cleartext, Clue, KeyedSide};
use std::mem;

/// Searches that may fail before the keys are blamed, and not the batches.
const KEY_ATTEMPTS: u32 = 12;
/// Random bytes split into packets about once in a hundred tries, so this many in a row are no accident.
const PLAIN_PROOF: usize = 4;
/// A DEFLATE stream of whole packets that is longer than this is proof by itself.
const DEFLATE_PROOF: usize = 32;
/// How far to look around when batches stop verifying and no gap explains it.
const UNEXPLAINED: Missing = Missing { messages: 2, bytes: 4096 };

/// What all the sessions of a thread share.
#[derive(Default)]
pub(crate) struct Buffers {
    unpacker: Unpacker,
    plain: Vec<u8>,
}

/// What came of a batch.
pub(crate) enum Opened<'a> {
    Packets(Packets<'a>),
    Corrupt,
    /// The position in the keystream is not known yet.
    Pending,
    /// It is known now: open these batches, the given one last.
    Found {
        batches: Vec<Message<'static>>,
        after_gap: bool,
    },
}

pub(crate) struct Envelope {
    state: State,
    compression: Compression,
    budget: Budget,
}

enum State {
    /// Nothing is known to be encrypted, but a cipher may yet start, even unseen.
    Undecided(Cleartext),
    /// No cipher will start. A side that was already in doubt may still show that one had.
    Clear(Cleartext),
    /// The handshake was seen, and no key has verified a batch yet.
    Announced {
        searches: PerSide<Search>,
        exchange_keys: Vec<SessionKey>,
        failed_searches: u32,
    },
    Keyed {
        key: SessionKey,
        sides: PerSide<KeyedSide>,
    },
}

/// How sure it is that bytes are a whole batch with no cipher on it, and so that an unknown method is one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trust {
    /// Its checksum says so.
    Verified,
    Clear,
    MaybeTail,
    MaybeEncrypted,
}

impl Envelope {
    pub(crate) fn new(may_encrypt: bool) -> Envelope {
        let state = if may_encrypt { State::Undecided } else { State::Clear };
        Envelope { state: state(Cleartext::default()), compression: Compression::default(), budget: Budget::default() }
    }

    pub(crate) fn start_compression(&mut self, threshold: u16, algorithm: u16) {
        self.compression = Compression::negotiated(threshold, algorithm);
    }

    pub(crate) fn start_encryption(&mut self, exchange: &KeyExchange, keyring: &Keyring) {
        if let State::Undecided(clear) = &self.state {
            self.state = State::Announced {
                searches: PerSide(Side::BOTH.map(|_| Search::at_start())),
                exchange_keys: keyring.keys_for(exchange),
                failed_searches: clear.failed_searches,
            };
        }
    }

    /// Notes that play is under way, so no cipher will start.
    #[inline]
    pub(crate) fn settle(&mut self) {
        if let State::Undecided(clear) = &mut self.state {
            self.state = State::Clear(mem::take(clear));
        }
    }

    pub(crate) fn gap(&mut self, side: Side, missing: Missing) {
        if !self.is_encrypted() {
            self.compression.may_have_missed_negotiation();
        }
        match &mut self.state {
            State::Undecided(clear) => {
                if missing.messages > 0 {
                    clear.sides[side].doubt();
                }
                clear.gap(side, missing);
            }
            State::Clear(clear) => clear.gap(side, missing),
            State::Announced { .. } | State::Keyed { .. } if missing.messages == 0 => {}
            State::Announced { searches, .. } => searches[side].widen(missing),
            State::Keyed { sides, .. } => sides[side].lose(missing),
        }
    }

    #[inline]
    pub(crate) fn open<'a>(
        &mut self,
        side: Side,
        batch: &'a Message<'_>,
        keyring: &Keyring,
        buffers: &'a mut Buffers,
    ) -> Result<Opened<'a>, Refusal> {
        let ready = match &mut self.state {
            State::Undecided(clear) => clear.sides[side].advance().map(|_| (&batch.bytes[..], Trust::MaybeEncrypted)),
            State::Clear(clear) => clear.sides[side].advance().map(|boundary| match boundary {
                Boundary::Batch => (&batch.bytes[..], Trust::Clear),
                Boundary::Gap => (&batch.bytes[..], Trust::MaybeTail),
            }),
            State::Announced { .. } => None,
            State::Keyed { sides, .. } => match &mut sides[side] {
                KeyedSide::Searching(_) => None,
                KeyedSide::Decrypting { decryptor, failed } => {
                    let position = decryptor.position;
                    let Some(plain) = decryptor.open(&batch.bytes, &mut buffers.plain) else {
                        match failed {
                            None => *failed = Some(position),
                            Some(_) => sides[side].lose(UNEXPLAINED),
                        }
                        return Ok(Opened::Corrupt);
                    };
                    *failed = None;
                    self.budget.earn();
                    Some((plain, Trust::Verified))
                }
            },
        };
        let Some((plain, trust)) = ready else { return self.search(side, batch, keyring, &mut buffers.unpacker) };
        match buffers.unpacker.unpack(plain, self.compression.framing()) {
            Ok((packets, framing)) => {
                if !plain.is_empty() {
                    self.compression.learn(framing, trust);
                }
                Ok(Opened::Packets(packets))
            }
            Err(error) => self.unpack_failed(side, batch, keyring, error, trust),
        }
    }

    #[cold]
    fn unpack_failed(
        &mut self,
        side: Side,
        batch: &Message<'_>,
        keyring: &Keyring,
        error: BatchError,
        trust: Trust,
    ) -> Result<Opened<'static>, Refusal> {
        match (error, &mut self.state) {
            (BatchError::Limit(limit), _) => Err(limit.into()),
            (BatchError::UnknownMethod(method), _) if self.compression.is_in_use(method, trust) => {
                Err(Refusal::UnsupportedCompression(method))
            }
            // The handshake may have been missed, in which case this is the first encrypted batch.
            (_, State::Undecided(clear)) => {
                if let (BatchError::UnknownMethod(method), Clue::None) = (error, clear.clue) {
                    clear.clue = Clue::UnknownMethod(method);
                }
                clear.sides[side].doubt();
                self.compression.reconsider();
                self.search(side, batch, keyring, &mut Unpacker::default())
            }
            _ => Ok(Opened::Corrupt),
        }
    }

    /// Takes a batch of a side that has lost its way.
    #[cold]
    fn search(
        &mut self,
        side: Side,
        batch: &Message<'_>,
        keyring: &Keyring,
        unpacker: &mut Unpacker,
    ) -> Result<Opened<'static>, Refusal> {
        let Envelope { state, compression, budget } = self;
        let mut attempt = |search: &mut Search, keys: &[&[SessionKey]]| attempt(search, keys, compression, budget);
        let outcome = match state {
            State::Undecided(clear) | State::Clear(clear) => {
                let ClearSide::Doubting { search, plain_streak, boundary } = &mut clear.sides[side] else {
                    return Ok(Opened::Pending);
                };
                search.hold(batch);
                let unpacked = unpacker.unpack(&batch.bytes, compression.framing()).map(|(_, framing)| framing);
                *plain_streak = if unpacked.is_ok() { *plain_streak + 1 } else { 0 };
                let inflated = unpacked == Ok(Framing::Method) && batch.bytes.first() == Some(&DEFLATE);
                if *plain_streak >= PLAIN_PROOF || (inflated && batch.bytes.len() > DEFLATE_PROOF) {
                    let batches = search.run.split_off(search.run.len().saturating_sub(*plain_streak));
                    clear.sides[side] = ClearSide::Reading(*boundary);
                    return Ok(Opened::Found { batches, after_gap: true });
                }
                let outcome = attempt(search, &[keyring.session_keys()])?;
                if let Attempt::Failed = outcome {
                    search.allow_start();
                }
                outcome
            }
            State::Announced { searches, exchange_keys, .. } => {
                searches[side].hold(batch);
                attempt(&mut searches[side], &[exchange_keys, keyring.session_keys()])?
            }
            State::Keyed { key, sides } => {
                let KeyedSide::Searching(search) = &mut sides[side] else { return Ok(Opened::Pending) };
                search.hold(batch);
                attempt(search, &[&[*key]])?
            }
        };
        match outcome {
            Attempt::Postponed => Ok(Opened::Pending),
            Attempt::Failed => self.count_failure(keyring).map(|()| Opened::Pending),
            Attempt::Found { key, position, batches } => {
                self.start_decrypting(side, key, position);
                Ok(Opened::Found { batches, after_gap: position != Position::START })
            }
        }
    }

    fn count_failure(&mut self, keyring: &Keyring) -> Result<(), Refusal> {
        let failed_searches = match &mut self.state {
            State::Undecided(clear) | State::Clear(clear) => &mut clear.failed_searches,
            State::Announced { failed_searches, .. } => failed_searches,
            State::Keyed { .. } => return Ok(()),
        };
        *failed_searches += 1;
        if *failed_searches < KEY_ATTEMPTS { Ok(()) } else { Err(self.unreadable(keyring)) }
    }

    /// Both sides use one key, so the other side has only its position left to find.
    fn start_decrypting(&mut self, side: Side, key: SessionKey, position: Position) {
        let mut sides = match mem::replace(&mut self.state, State::Clear(Cleartext::default())) {
            State::Undecided(clear) | State::Clear(clear) => PerSide(clear.sides.0.map(|side| match side {
                ClearSide::Reading(_) => KeyedSide::Searching(Search::at_start()),
                ClearSide::Doubting { search, .. } => KeyedSide::Searching(search),
            })),
            State::Announced { searches, .. } => PerSide(searches.0.map(KeyedSide::Searching)),
            State::Keyed { sides, .. } => sides,
        };
        sides[side] = KeyedSide::Decrypting { decryptor: Box::new(Decryptor::new(key, position)), failed: None };
        self.state = State::Keyed { key, sides };
    }

    fn unreadable(&self, keyring: &Keyring) -> Refusal {
        if let State::Undecided(clear) | State::Clear(clear) = &self.state
            && let Clue::UnknownMethod(method) = clear.clue
        {
            return Refusal::UnsupportedCompression(method);
        }
        if keyring.has_bedrock_keys() { Refusal::WrongKey } else { Refusal::NoKey }
    }

    /// Fails if the session ends with batches that nothing has opened.
    pub(crate) fn finish(&self, keyring: &Keyring) -> Result<(), Refusal> {
        let is_stuck = |search: &Search, failed_searches: u32| failed_searches > 0 || !search.run.is_empty();
        let stuck = match &self.state {
            State::Undecided(clear) | State::Clear(clear) => {
                clear.searches().any(|search| is_stuck(search, clear.failed_searches))
            }
            State::Announced { searches, failed_searches, .. } => {
                searches.0.iter().any(|search| is_stuck(search, *failed_searches))
            }
            State::Keyed { .. } => false,
        };
        if stuck { Err(self.unreadable(keyring)) } else { Ok(()) }
    }

    /// Whether batches may be waiting for their place in the keystream.
    pub(crate) fn holds_back(&self) -> bool {
        match &self.state {
            State::Undecided(clear) | State::Clear(clear) => clear.searches().next().is_some(),
            State::Announced { .. } => true,
            State::Keyed { sides, .. } => sides.0.iter().any(|side| matches!(side, KeyedSide::Searching(_))),
        }
    }

    pub(crate) fn is_encrypted(&self) -> bool {
        matches!(self.state, State::Announced { .. } | State::Keyed { .. })
    }

    pub(crate) fn is_decrypted(&self) -> bool {
        matches!(self.state, State::Keyed { .. })
    }
}

enum Attempt {
    /// Another batch will make the search much cheaper.
    Postponed,
    /// The batches held so far have been given up.
    Failed,
    Found {
        key: SessionKey,
        position: Position,
        batches: Vec<Message<'static>>,
    },
}

/// Searches with each set of keys in turn, the likeliest first.
fn attempt(
    search: &mut Search,
    key_sets: &[&[SessionKey]],
    compression: &Compression,
    budget: &mut Budget,
) -> Result<Attempt, Limit> {
    // An exact position needs no filter, which would hide an unknown method behind a wrong key.
    let has_method = compression.expects_method() && !search.is_exact();
    if !search.is_ripe(has_method) {
        return Ok(Attempt::Postponed);
    }
    for keys in key_sets {
        if let Some((key, position)) = search.find(keys, has_method, budget)? {
            return Ok(Attempt::Found { key, position, batches: mem::take(&mut search.run) });
        }
    }
    search.skip_run();
    Ok(Attempt::Failed)
}
