//! Where finished fights wait for the end of their session.
//!
//! The ACK source, the client's tracker and its lag are facts about a whole session, so no fight can be audited sooner.

use crate::timeline::Fight;
use std::borrow::Cow;
use std::io;

/// Holds fights, each of which can be read any number of times until it is taken out.
pub(crate) trait FightStore {
    type Handle;

    fn put(&mut self, fight: Fight) -> io::Result<Self::Handle>;
    /// For a fight that is about to be read again, and so is not worth moving out of memory.
    fn put_briefly(&mut self, fight: Fight) -> Self::Handle;
    fn read<'a>(&mut self, handle: &'a mut Self::Handle) -> io::Result<Cow<'a, Fight>>;
    fn take(&mut self, handle: Self::Handle) -> io::Result<Fight>;

    fn discard(&mut self, handles: impl IntoIterator<Item = Self::Handle>) -> io::Result<()> {
        handles.into_iter().try_for_each(|handle| self.take(handle).map(drop))
    }
}

/// Never fails: the handle is the fight itself.
pub(crate) struct MemoryStore;

impl FightStore for MemoryStore {
    type Handle = Fight;

    fn put(&mut self, fight: Fight) -> io::Result<Fight> {
        Ok(fight)
    }

    fn put_briefly(&mut self, fight: Fight) -> Fight {
        fight
    }

    fn read<'a>(&mut self, handle: &'a mut Fight) -> io::Result<Cow<'a, Fight>> {
        Ok(Cow::Borrowed(handle))
    }

    fn take(&mut self, handle: Fight) -> io::Result<Fight> {
        Ok(handle)
    }
}

/// A fight in a store, with what it takes to sort it.
pub(crate) struct Stored<H> {
    /// The number of its first attack within the session.
    pub first_attack: u32,
    pub handle: H,
}
