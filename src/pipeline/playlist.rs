//! The order in which inputs are read, so that rotated files join up whatever order they were given in.

use super::Input;
use super::router::SILENCE;
use crate::capture::{self, Format, PcapReader, Record};
use crate::model::{Span, Timestamp};
use std::collections::{BTreeMap, VecDeque};

/// How far a rotated file may start before the one that it follows has ended.
const OVERLAP: Span = Span::millis(100);

pub struct Playlist {
    /// Captures by their first timestamp and their name.
    captures: BTreeMap<(Timestamp, String), Input>,
    others: VecDeque<Input>,
}

/// A name without its digits, which is what the files of one rotation share.
fn family(name: &str) -> String {
    name.replace(|c: char| c.is_ascii_digit(), "")
}

fn first_timestamp(input: &Input) -> Option<Timestamp> {
    let (Format::Capture, stream) = capture::open(input.peek.as_ref()?().ok()?).ok()? else { return None };
    let mut reader = PcapReader::new(stream).ok()?;
    loop {
        if let Record::Frame(frame) = reader.next_record().ok()?? {
            return frame.time;
        }
    }
}

impl Playlist {
    pub fn new(inputs: Vec<Input>) -> Playlist {
        let mut playlist = Playlist { captures: BTreeMap::new(), others: VecDeque::new() };
        let several = inputs.len() > 1;
        for input in inputs {
            match several.then(|| first_timestamp(&input)).flatten() {
                Some(start) => drop(playlist.captures.insert((start, input.name.path.clone()), input)),
                None => playlist.others.push_back(input),
            }
        }
        playlist
    }

    /// The capture that carries on from one that ended at `end`, if there is one.
    pub fn sequel(&mut self, name: &str, end: Timestamp) -> Option<Input> {
        let following =
            self.captures.range((end - OVERLAP, String::new())..(end + SILENCE, String::new())).map(|(key, _)| key);
        let own_family = family(name);
        let key =
            following.clone().find(|(_, other)| family(other) == own_family).or(following.clone().next())?.clone();
        self.captures.remove(&key)
    }

    pub fn next_input(&mut self) -> Option<Input> {
        self.captures.pop_first().map(|(_, input)| input).or_else(|| self.others.pop_front())
    }
}
