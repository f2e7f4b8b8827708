//! Takes the encryption and compression off batches, and finds its way back after losing either.

use super::batch::{BatchError, Framing, Packets, Unpacker};
use super::cipher::{Decryptor, Position};
use super::resync::{Budget, Search};
use crate::keys::{KeyExchange, Keyring, SessionKey};
use crate::model::{PerSide, Refusal, Side};
use crate::transport::{Message, Missing};
use std::borrow::Cow;

/// Searches that may fail before the keys are blamed, and not the batches.
const KEY_ATTEMPTS: u32 = 12;
/// Random bytes split into packets about once in a hundred tries, so this many in a row are no accident.
const PLAIN_PROOF: u32 = 4;
/// How far to look around when batches stop verifying and no gap explains it.
const UNEXPLAINED: Missing = Missing { messages: 2, bytes: 4096 };
const NO_COMPRESSION: u16 = 0xffff;

/// What all the sessions of a thread share.
#[derive(Default)]
pub struct Buffers {
    unpacker: Unpacker,
    plain: Vec<u8>,
}

enum State {
    Plain,
    Encrypted {
        decryptor: Box<Decryptor>,
        /// Where the previous batch lay, if it failed its checksum.
        failed: Option<Position>,
    },
    Lost {
        search: Search,
        plain_streak: u32,
    },
}

/// What came of a batch.
pub enum Opened<'a> {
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

pub struct Envelope {
    states: PerSide<State>,
    framing: Framing,
    algorithm: Option<u16>,
    /// Whether a cipher may have started unseen. It cannot once play is under way in the clear, or its start was seen.
    unsure: bool,
    exchange_keys: Vec<SessionKey>,
    key: Option<SessionKey>,
    encrypted: bool,
    failed_searches: u32,
    budget: Budget,
    had_gap: bool,
    /// A gap can leave the tail of a batch, whose first byte is no method.
    follows_gap: PerSide<bool>,
    odd_method: Option<u8>,
}

impl State {
    fn lost(lowest: Position, highest: Position) -> State {
        State::Lost { search: Search::between(lowest, highest), plain_streak: 0 }
    }
}

impl Envelope {
    pub fn new(may_encrypt: bool) -> Envelope {
        Envelope {
            states: PerSide([State::Plain, State::Plain]),
            framing: Framing::Bare,
            algorithm: None,
            unsure: may_encrypt,
            exchange_keys: Vec::new(),
            key: None,
            encrypted: false,
            failed_searches: 0,
            budget: Budget::default(),
            had_gap: false,
            follows_gap: PerSide::default(),
            odd_method: None,
        }
    }

    pub fn start_compression(&mut self, threshold: u16, algorithm: u16) {
        self.algorithm = Some(algorithm);
        self.framing = if algorithm == NO_COMPRESSION || threshold == 0 { Framing::Either } else { Framing::Method };
    }

    pub fn start_encryption(&mut self, exchange: &KeyExchange, keyring: &Keyring) {
        if std::mem::take(&mut self.unsure) {
            self.encrypted = true;
            self.exchange_keys = keyring.keys_for(exchange);
            self.states = PerSide(Side::BOTH.map(|_| State::lost(Position::default(), Position::default())));
        }
    }

    /// Notes that play is under way, so no cipher will start.
    pub fn settle(&mut self) {
        self.unsure = false;
    }

    pub fn gap(&mut self, side: Side, missing: Missing) {
        self.had_gap = true;
        self.follows_gap[side] = true;
        if self.algorithm.is_none() && self.framing == Framing::Bare && !self.encrypted {
            self.framing = Framing::Either;
        }
        match &mut self.states[side] {
            _ if missing.messages == 0 => {}
            State::Lost { search, .. } => search.widen(missing),
            State::Plain if self.unsure => {
                self.states[side] =
                    State::lost(Position::default(), Position::default().after(missing.messages, missing.bytes));
            }
            State::Plain => {}
            State::Encrypted { decryptor, failed } => {
                let next = decryptor.position;
                self.states[side] = State::lost(failed.unwrap_or(next), next.after(missing.messages, missing.bytes));
            }
        }
    }

    #[inline]
    pub fn open<'a>(
        &mut self,
        side: Side,
        batch: &'a Message<'_>,
        keyring: &Keyring,
        buffers: &'a mut Buffers,
    ) -> Result<Opened<'a>, Refusal> {
        let (plain, verified) = match &mut self.states[side] {
            State::Plain => (&batch.bytes[..], false),
            State::Lost { .. } => return self.search(side, batch, keyring, &mut buffers.unpacker),
            State::Encrypted { decryptor, failed } => {
                let position = decryptor.position;
                if let Some(plain) = decryptor.open(&batch.bytes, &mut buffers.plain) {
                    *failed = None;
                    self.budget.earn();
                    (plain, true)
                } else {
                    if let Some(first) = failed.replace(position) {
                        self.states[side] =
                            State::lost(first, decryptor.position.after(UNEXPLAINED.messages, UNEXPLAINED.bytes));
                    }
                    return Ok(Opened::Corrupt);
                }
            }
        };
        let follows_gap = std::mem::take(&mut self.follows_gap[side]);
        match buffers.unpacker.unpack(plain, self.framing) {
            Ok((packets, framing)) => {
                // Before the negotiation batches are bare, which says nothing of those after it.
                if !plain.is_empty() && (verified || framing == Framing::Method || self.algorithm.is_some()) {
                    self.framing = framing;
                }
                Ok(Opened::Packets(packets))
            }
            Err(BatchError::Limit(limit)) => Err(limit.into()),
            Err(BatchError::UnknownMethod(method))
                if self.framing == Framing::Method
                    && (verified || self.algorithm == Some(method.into()) || !(self.unsure || follows_gap)) =>
            {
                Err(Refusal::UnsupportedCompression(method))
            }
            Err(error) if self.unsure && !verified => {
                // The handshake may have been missed, in which case this is the first encrypted batch.
                if let BatchError::UnknownMethod(method) = error {
                    self.odd_method.get_or_insert(method);
                }
                if self.algorithm.is_none() {
                    self.framing = Framing::Either;
                }
                self.states[side] = State::lost(Position::default(), Position::default());
                self.search(side, batch, keyring, &mut Unpacker::default())
            }
            Err(_) => Ok(Opened::Corrupt),
        }
    }

    #[cold]
    fn search(
        &mut self,
        side: Side,
        batch: &Message<'_>,
        keyring: &Keyring,
        unpacker: &mut Unpacker,
    ) -> Result<Opened<'static>, Refusal> {
        let State::Lost { search, plain_streak } = &mut self.states[side] else { return Ok(Opened::Pending) };
        search.run.push(Message { bytes: Cow::Owned(batch.bytes.to_vec()), ..*batch });
        if !self.encrypted {
            let unpacked = unpacker.unpack(&batch.bytes, self.framing).map(|(_, framing)| framing);
            *plain_streak = if unpacked.is_ok() { *plain_streak + 1 } else { 0 };
            // A whole DEFLATE stream of whole packets is proof by itself.
            let inflates = unpacked == Ok(Framing::Method) && batch.bytes.first() == Some(&0) && batch.bytes.len() > 32;
            if inflates || *plain_streak >= PLAIN_PROOF {
                let batches = search.run.split_off(search.run.len().saturating_sub(*plain_streak as usize));
                self.states[side] = State::Plain;
                return Ok(Opened::Found { batches, after_gap: true });
            }
        }
        // An exact position needs no filter, which would hide an unknown method behind a wrong key.
        let bare = self.framing == Framing::Bare || self.framing == Framing::Either && self.algorithm.is_some();
        let has_method = !bare && !search.is_exact();
        if !search.is_ripe(has_method) {
            return Ok(Opened::Pending);
        }
        let mut found = None;
        let candidates = match &self.key {
            Some(key) => [std::slice::from_ref(key), &[]],
            None => [&self.exchange_keys[..], keyring.session_keys()],
        };
        for keys in candidates {
            if found.is_none() {
                found = search.find(keys, has_method, &mut self.budget)?;
            }
        }
        let Some((key, position)) = found else {
            search.skip_run();
            if !self.encrypted {
                search.allow_start();
            }
            self.failed_searches += 1;
            return match self.key {
                None if self.failed_searches >= KEY_ATTEMPTS => Err(self.unreadable(keyring)),
                _ => Ok(Opened::Pending),
            };
        };
        let batches = std::mem::take(&mut search.run);
        (self.key, self.encrypted, self.unsure) = (Some(key), true, false);
        self.states[side] = State::Encrypted { decryptor: Box::new(Decryptor::new(key, position)), failed: None };
        if let State::Plain = self.states[side.other()] {
            self.states[side.other()] = State::lost(Position::default(), Position::default());
        }
        Ok(Opened::Found { batches, after_gap: position != Position::default() })
    }

    fn unreadable(&self, keyring: &Keyring) -> Refusal {
        match self.odd_method {
            Some(method) if !self.had_gap && !self.encrypted => Refusal::UnsupportedCompression(method),
            _ if keyring.has_bedrock_keys() => Refusal::WrongKey,
            _ => Refusal::NoKey,
        }
    }

    /// Fails if the session ends with batches that nothing has opened.
    pub fn finish(&self, keyring: &Keyring) -> Result<(), Refusal> {
        let stuck = self.states.0.iter().any(
            |state| matches!(state, State::Lost { search, .. } if self.failed_searches > 0 || !search.run.is_empty()),
        );
        if stuck && self.key.is_none() { Err(self.unreadable(keyring)) } else { Ok(()) }
    }

    /// Whether batches may be waiting for their place in the keystream.
    pub fn holds_back(&self) -> bool {
        self.states.0.iter().any(|state| matches!(state, State::Lost { .. }))
    }

    pub fn is_encrypted(&self) -> bool {
        self.encrypted
    }

    pub fn is_decrypted(&self) -> bool {
        self.key.is_some()
    }
}
