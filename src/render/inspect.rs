//! The listing of an input's sessions, as tables or as JSON.

use super::json_stream::JsonObject;
use super::{Page, Style};
use crate::engine::{FileReport, SessionReport};
use crate::report::inspect::{InputTotals, SessionList, session_record};
use std::io::{self, BufWriter, Write};

/// Rows that are aligned together. A long listing is several tables, so that it need not be held.
const ROWS_AT_ONCE: usize = 200;

pub(crate) struct Inspection<W: Write> {
    page: Page<BufWriter<W>>,
    listing: Listing,
    totals: InputTotals,
}

enum Listing {
    Tables(SessionList),
    Json(JsonObject),
}

impl<W: Write> Inspection<W> {
    pub(crate) fn new(out: W, style: Style, as_json: bool) -> Inspection<W> {
        Inspection {
            page: Page::new(BufWriter::with_capacity(1 << 16, out), style),
            listing: if as_json {
                Listing::Json(JsonObject::default())
            } else {
                Listing::Tables(SessionList::default())
            },
            totals: InputTotals::default(),
        }
    }

    pub(crate) fn file(&mut self, file: &FileReport) {
        self.totals.add_file(file);
    }

    pub(crate) fn session(&mut self, session: &SessionReport) -> io::Result<()> {
        self.totals.add_session();
        match &mut self.listing {
            Listing::Tables(list) => {
                list.add(session);
                if list.session_count() >= ROWS_AT_ONCE {
                    self.page.write(&std::mem::take(list).into_document())?;
                }
            }
            Listing::Json(root) => {
                root.next_item(&mut self.page.out, "sessions")?;
                serde_json::to_writer(&mut self.page.out, &session_record(session))?;
            }
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        match self.listing {
            Listing::Tables(list) => {
                self.page.write(&list.into_document())?;
                self.page.write(&self.totals.document())?;
            }
            Listing::Json(mut root) => {
                let out = &mut self.page.out;
                root.end_list(out, "sessions")?;
                root.members(out, &self.totals.record())?;
                root.end(out)?;
                writeln!(out)?;
            }
        }
        self.page.out.flush()
    }
}
