//! Each player's verdict over all their sessions.

use super::numbers::counted;
use super::reason::{UNREAD, reason};
use super::text::text;
use super::{Context, Document, Role, Text};
use crate::audit::verdict::{Findings, Verdict};
use crate::engine::FightReport;
use crate::model::Timestamp;
use crate::settings::Settings;
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet};
use strum::VariantArray;

const MOST_LISTED: usize = 10;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Identity {
    Named(String),
    /// A session without its login could be anybody's, so it is added to no other.
    Nameless {
        capture: String,
        session: u32,
    },
}

/// Whose evidence may be in the input that could not be read to its end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unread {
    pub players: BTreeSet<String>,
    /// The rest of a file, or a session without a name.
    pub is_anybodys: bool,
}

/// Keeps a few counts for each session, and nothing of its fights.
#[derive(Debug, Default)]
pub(crate) struct Players {
    /// With the time at which each session started.
    sessions: BTreeMap<Identity, SmallVec<(Timestamp, Findings), 1>>,
    unread: Unread,
}

pub(crate) struct Player<'a> {
    pub identity: &'a Identity,
    pub sessions: usize,
    pub findings: Findings,
    pub is_read_whole: bool,
}

impl Players {
    /// Takes any one fight of the session.
    pub(super) fn add_session(&mut self, fight: &FightReport) {
        let facts = &fight.session.facts;
        let identity = match facts.attacker.as_str() {
            "" => Identity::Nameless { capture: fight.files.first().1.path.clone(), session: facts.number },
            name => Identity::Named(name.to_owned()),
        };
        let (sessions, findings) = (self.sessions.entry(identity).or_default(), fight.session.findings);
        // Two inputs can hold one session, and a proven hit must not count twice.
        match sessions.iter_mut().find(|(start, _)| *start == fight.session_start) {
            Some((_, known)) => *known = std::cmp::max_by_key(*known, findings, |own| (own.proven, own.attacks)),
            None => sessions.push((fight.session_start, findings)),
        }
    }

    pub(crate) fn set_unread(&mut self, unread: Unread) {
        for name in &unread.players {
            self.sessions.entry(Identity::Named(name.clone())).or_default();
        }
        self.unread = unread;
    }

    pub(super) fn has_unread_input(&self) -> bool {
        self.unread.is_anybodys || !self.unread.players.is_empty()
    }

    pub(super) fn len(&self) -> usize {
        self.sessions.len()
    }

    pub(super) fn with_verdict(&self, verdict: Verdict) -> impl Iterator<Item = Player<'_>> {
        let all = self.sessions.iter().map(|(identity, sessions)| {
            let mut findings = Findings::default();
            sessions.iter().for_each(|(_, own)| findings.merge(own));
            let is_cut_short = matches!(identity, Identity::Named(name) if self.unread.players.contains(name));
            let is_read_whole = !(is_cut_short || self.unread.is_anybodys);
            Player { identity, sessions: sessions.len(), findings, is_read_whole }
        });
        all.filter(move |player| player.verdict() == verdict)
    }

    /// The unexplained first and the explained last, and otherwise by name.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Player<'_>> {
        Verdict::VARIANTS.iter().rev().flat_map(|&verdict| self.with_verdict(verdict))
    }
}

impl Player<'_> {
    /// Whether what is missing is all that stands in the way of a verdict, as far as can be told.
    fn awaits_the_rest(&self) -> bool {
        !self.is_read_whole && (self.sessions == 0 || self.findings.verdict() == Verdict::Explained)
    }

    pub(super) fn verdict(&self) -> Verdict {
        if self.awaits_the_rest() { Verdict::Inconclusive } else { self.findings.verdict() }
    }

    pub(super) fn reason(&self, settings: &Settings) -> String {
        if self.awaits_the_rest() { UNREAD.to_owned() } else { reason(&self.findings, settings) }
    }

    fn line(&self, settings: &Settings) -> Text {
        let name = match self.identity {
            Identity::Named(name) => Text::foreign(name),
            Identity::Nameless { capture, session } => {
                text!["(unknown player in ", Text::foreign(capture), format!(", session {session})")]
            }
        };
        text![name, ": ", verdict_line(self.verdict(), &self.reason(settings))]
    }
}

pub(super) fn verdict_line(verdict: Verdict, reason: &str) -> Text {
    let role = if verdict == Verdict::Unexplained { Role::Alert } else { Role::Strong };
    text![Text::new(role, verdict.into_str()), ". ", reason]
}

/// A line for each of the players who most need a look.
pub(super) fn verdicts(players: &Players, context: &Context) -> Document {
    let shown = if context.all_rows { players.len() } else { players.len().min(MOST_LISTED) };
    let mut document = Document::default();
    if shown > 0 {
        document.heading(format!("Verdicts   {}", counted(players.len() as u64, "player")));
        document.lines(players.iter().take(shown).map(|player| player.line(&context.settings)));
        document.rows_left_out(players.len() - shown);
    }
    document
}
