//! Splits a pasted line into bare, lower-case cells.

use rustc_hash::FxHashMap;
use std::io::{Cursor, SeekFrom};

/// Keeps a CSV reader for each separator, because building one costs as much as reading a hundred lines.
#[derive(Default)]
pub(crate) struct Splitter(FxHashMap<u8, csv::Reader<Cursor<String>>>);

impl Splitter {
    /// Without empty cells at the ends, which Markdown and spreadsheets add. `None` separates by spaces.
    pub(crate) fn cells(&mut self, line: &str, separator: Option<u8>) -> Vec<String> {
        let record = match separator {
            None => line.split_whitespace().filter(|word| word.contains(|c: char| c.is_ascii_digit())).collect(),
            Some(separator) => self.record(line, separator).unwrap_or_default(),
        };
        let bare = |cell: &str| cell.trim_matches(|c: char| c.is_whitespace() || "*`'\"".contains(c)).to_lowercase();
        let mut cells: Vec<String> = record.iter().map(bare).skip_while(String::is_empty).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        cells
    }

    fn record(&mut self, line: &str, separator: u8) -> csv::Result<csv::StringRecord> {
        let reader = self.0.entry(separator).or_insert_with(|| {
            let mut builder = csv::ReaderBuilder::new();
            builder.has_headers(false).flexible(true).delimiter(separator).from_reader(Cursor::default())
        });
        let mark = char::from(separator);
        *reader.get_mut() = Cursor::new(line.replace(&format!("{mark} \""), &format!("{mark}\"")));
        reader.seek_raw(SeekFrom::Start(0), csv::Position::new())?;
        let mut record = csv::StringRecord::new();
        reader.read_record(&mut record)?;
        Ok(record)
    }
}
