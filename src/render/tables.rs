//! The report for reading: the first fights in full, and the summary.

use super::{Page, Sink, Style};
use crate::engine::FightReport;
use crate::report::{Context, Summary, fight_document, fights_left_out, is_fight_shown, overview, warnings};
use std::io::{self, BufWriter, Seek, Write};
use std::sync::Arc;
use tempfile::SpooledTempFile;

/// For a terminal, where the end is what stays in view: the summary comes last.
pub(crate) struct Tables<W: Write> {
    page: Page<BufWriter<W>>,
    context: Context,
    fights: u64,
}

impl<W: Write> Tables<W> {
    pub(crate) fn new(out: W, style: Style, context: &Context) -> Tables<W> {
        Tables { page: Page::new(BufWriter::with_capacity(1 << 16, out), style), context: context.clone(), fights: 0 }
    }

    fn end_fights(&mut self) -> io::Result<()> {
        self.page.write(&fights_left_out(self.fights, &self.context))
    }
}

impl<W: Write> Sink for Tables<W> {
    fn fight(&mut self, fight: &Arc<FightReport>) -> io::Result<()> {
        self.fights += 1;
        if is_fight_shown(self.fights, &self.context) {
            self.page.write(&fight_document(fight, &self.context))
        } else {
            Ok(())
        }
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        self.end_fights()?;
        self.page.write(&overview(summary, &self.context))?;
        self.page.out.flush()
    }
}

/// For a pull request, where the start is what gets read: the fights wait aside until the summary is written.
pub(crate) struct Markdown<W: Write> {
    page: Page<BufWriter<W>>,
    fights: Tables<SpooledTempFile>,
}

impl<W: Write> Markdown<W> {
    pub(crate) fn new(out: W, context: &Context) -> Markdown<W> {
        let aside = tempfile::spooled_tempfile(1 << 20);
        Markdown {
            page: Page::new(BufWriter::new(out), Style::Markdown),
            fights: Tables::new(aside, Style::Markdown, context),
        }
    }
}

impl<W: Write> Sink for Markdown<W> {
    fn fight(&mut self, fight: &Arc<FightReport>) -> io::Result<()> {
        self.fights.fight(fight)
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        self.page.write(&overview(summary, &self.fights.context))?;
        self.page.write(&warnings(summary))?;
        self.fights.end_fights()?;
        self.fights.page.out.flush()?;
        let aside = self.fights.page.out.get_mut();
        if aside.stream_position()? > 0 {
            aside.rewind()?;
            writeln!(self.page.out)?;
            io::copy(aside, &mut self.page.out)?;
        }
        self.page.out.flush()
    }
}
