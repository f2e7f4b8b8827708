//! The report for reading, in a terminal or as Markdown: the answer, the summary, and the first fights in full.

use super::aside::Aside;
use super::{Page, Sink, Style};
use crate::audit::SessionAudit;
use crate::engine::FightReport;
use crate::report::{
    Context, Summary, closing_answer, fight_document, fights_left_out, is_fight_shown, overview, session_verdict,
    warnings,
};
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

pub(crate) struct Tables<W: Write> {
    page: Page<BufWriter<W>>,
    /// `None` when fights are written as they come.
    waiting: Option<Page<Aside>>,
    style: Style,
    context: Context,
    fights: u64,
    /// That of the last fight which was written at once.
    session: Option<Arc<SessionAudit>>,
}

impl<W: Write> Tables<W> {
    pub(crate) fn new(out: W, style: Style, context: &Context) -> Tables<W> {
        Tables {
            page: Page::new(BufWriter::with_capacity(1 << 16, out), style),
            waiting: Some(Page::new(Aside::new(), style)),
            style,
            context: context.clone(),
            fights: 0,
            session: None,
        }
    }

    /// For a running capture, whose end may be hours away: each fight is written at once, and the answer comes last.
    pub(crate) fn streaming(self) -> Tables<W> {
        Tables { waiting: None, ..self }
    }
}

impl<W: Write> Sink for Tables<W> {
    fn fight(&mut self, fight: &Arc<FightReport>) -> io::Result<()> {
        self.fights += 1;
        if self.waiting.is_none()
            && self.session.replace(Arc::clone(&fight.session)).is_none_or(|last| !Arc::ptr_eq(&last, &fight.session))
        {
            self.page.write(&session_verdict(fight, &self.context))?;
            self.page.out.flush()?;
        }
        if !is_fight_shown(self.fights, &self.context) {
            return Ok(());
        }
        let document = fight_document(fight, &self.context);
        match &mut self.waiting {
            Some(waiting) => waiting.write(&document),
            None => self.page.write(&document).and_then(|()| self.page.out.flush()),
        }
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        let is_file = self.style == Style::Markdown;
        let left_out = fights_left_out(self.fights, &self.context);
        if self.waiting.is_none() {
            self.page.write(&left_out)?;
        }
        self.page.write(&overview(summary, &self.context))?;
        if is_file {
            self.page.write(&warnings(summary))?;
        }
        if let Some(waiting) = self.waiting.as_mut().filter(|_| self.fights > 0) {
            writeln!(self.page.out)?;
            waiting.out.copy_to(&mut self.page.out)?;
            self.page.write(&left_out)?;
            if !is_file {
                self.page.write(&closing_answer(summary))?;
            }
        }
        self.page.out.flush()
    }
}
