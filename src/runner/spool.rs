//! Holds finished fights until their session ends: in memory while there are few, and then in a temporary file.

use crate::engine::FightStore;
use crate::timeline::Fight;
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

pub(crate) enum Spooled {
    Memory(Box<Fight>),
    Disk { offset: u64, length: usize },
}

pub(crate) struct Spool {
    /// Bytes of memory left for fights.
    room: isize,
    /// Has no name, so it is gone however the program ends.
    file: Option<File>,
    end: u64,
    on_disk: usize,
    buffer: Vec<u8>,
}

fn footprint(fight: &Fight) -> isize {
    let detail = fight.detail.as_ref().map_or(0, |it| size_of_val(&it.inputs[..]) + size_of_val(&it.mouse_overs[..]));
    (size_of::<Fight>()
        + detail
        + size_of_val(&fight.events[..])
        + size_of_val(&fight.ticks[..])
        + size_of_val(&fight.attacks[..]))
    .cast_signed()
}

impl Spool {
    pub(crate) fn new(room: usize) -> Spool {
        Spool { room: room.cast_signed(), file: None, end: 0, on_disk: 0, buffer: Vec::new() }
    }
}

impl FightStore for Spool {
    type Handle = Spooled;

    fn put_briefly(&mut self, fight: Fight) -> Spooled {
        self.room -= footprint(&fight);
        Spooled::Memory(Box::new(fight))
    }

    fn put(&mut self, fight: Fight) -> io::Result<Spooled> {
        if footprint(&fight) <= self.room {
            return Ok(self.put_briefly(fight));
        }
        self.buffer.clear();
        postcard::to_extend(&fight, &mut self.buffer).map_err(io::Error::other)?;
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        file.seek(SeekFrom::Start(self.end))?;
        file.write_all(&self.buffer)?;
        let place = Spooled::Disk { offset: self.end, length: self.buffer.len() };
        self.end += self.buffer.len() as u64;
        self.on_disk += 1;
        Ok(place)
    }

    fn read<'a>(&mut self, spooled: &'a Spooled) -> io::Result<Cow<'a, Fight>> {
        match (spooled, &mut self.file) {
            (Spooled::Memory(fight), _) => Ok(Cow::Borrowed(fight)),
            (&Spooled::Disk { offset, length }, Some(file)) => {
                self.buffer.resize(length, 0);
                file.seek(SeekFrom::Start(offset))?;
                file.read_exact(&mut self.buffer)?;
                postcard::from_bytes(&self.buffer).map(Cow::Owned).map_err(io::Error::other)
            }
            (Spooled::Disk { .. }, None) => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn take(&mut self, spooled: Spooled) -> io::Result<Fight> {
        if let Spooled::Memory(fight) = spooled {
            self.room += footprint(&fight);
            return Ok(*fight);
        }
        let fight = self.read(&spooled)?.into_owned();
        self.on_disk -= 1;
        if self.on_disk == 0 {
            self.end = 0;
        }
        Ok(fight)
    }
}
