//! Holds finished fights until their session ends: in memory while there are few, and then in a temporary file.

use crate::engine::FightStore;
use crate::timeline::Fight;
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

/// An audit reads each fight up to three times. So one that is read stays in memory, up to this far beyond the room.
const OVERDRAFT: isize = 2 << 20;

pub(crate) enum Spooled {
    Memory(Box<Fight>),
    Disk(Place),
}

#[derive(Clone, Copy)]
pub(crate) struct Place {
    offset: u64,
    length: usize,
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

    fn load(&mut self, Place { offset, length }: Place) -> io::Result<Fight> {
        let file = self.file.as_mut().ok_or(io::ErrorKind::NotFound)?;
        self.buffer.resize(length, 0);
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut self.buffer)?;
        postcard::from_bytes(&self.buffer).map_err(io::Error::other)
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
        let place = Place { offset: self.end, length: self.buffer.len() };
        self.end += self.buffer.len() as u64;
        self.on_disk += 1;
        Ok(Spooled::Disk(place))
    }

    fn read<'a>(&mut self, spooled: &'a mut Spooled) -> io::Result<Cow<'a, Fight>> {
        if let Spooled::Disk(place) = *spooled
            && self.room > -OVERDRAFT
        {
            let fight = self.take(Spooled::Disk(place))?;
            *spooled = self.put_briefly(fight);
        }
        match spooled {
            Spooled::Memory(fight) => Ok(Cow::Borrowed(fight)),
            Spooled::Disk(place) => self.load(*place).map(Cow::Owned),
        }
    }

    fn take(&mut self, spooled: Spooled) -> io::Result<Fight> {
        match spooled {
            Spooled::Memory(fight) => {
                self.room += footprint(&fight);
                Ok(*fight)
            }
            Spooled::Disk(place) => {
                self.on_disk -= 1;
                if self.on_disk == 0 {
                    self.end = 0;
                }
                self.load(place)
            }
        }
    }
}
