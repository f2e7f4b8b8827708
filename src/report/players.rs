//! Each player's verdict over all their sessions.

use super::counts::{Totals, with_total_columns};
use super::numbers::counted;
use super::reason::{UNREAD, reason};
use super::text::text;
use super::{Context, Document, Role, Table, Text};
use crate::audit::SessionAudit;
use crate::audit::verdict::{Findings, Verdict};
use crate::engine::{FightReport, Files};
use crate::model::Timestamp;
use crate::settings::Settings;
use crate::timeline::ClientFit;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

const MOST_LISTED: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Identity {
    Named(String),
    /// A session without its login could be anybody's, so it is added to no other.
    Nameless {
        capture: String,
        session: u32,
    },
}

impl Identity {
    pub(crate) fn of(fight: &FightReport) -> Identity {
        Identity::new(&fight.session.facts.attacker, &fight.files, fight.session.facts.number)
    }

    pub(super) fn new(name: &str, files: &Files, session: u32) -> Identity {
        match name {
            "" => Identity::Nameless { capture: files.first().1.path.clone(), session },
            name => Identity::Named(name.to_owned()),
        }
    }

    pub(super) fn name(&self) -> Text {
        match self {
            Identity::Named(name) => Text::foreign(name),
            Identity::Nameless { capture, session } => {
                text!["(unknown player in ", Text::foreign(capture), format!(", session {session})")]
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Session {
    pub start: Timestamp,
    pub findings: Findings,
    pub fit: ClientFit,
    /// Over the fights that were selected.
    pub totals: Totals,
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
    sessions: BTreeMap<Identity, SmallVec<Session, 1>>,
    unread: Unread,
}

pub(crate) struct Player<'a> {
    pub identity: &'a Identity,
    pub sessions: usize,
    pub findings: Findings,
    pub is_read_whole: bool,
    own: &'a [Session],
}

impl Players {
    pub(super) fn add_session(&mut self, identity: Identity, session: Session) {
        let sessions = self.sessions.entry(identity).or_default();
        // Two inputs can hold one session, and a proven hit must not count twice.
        match sessions.iter_mut().find(|known| known.start == session.start) {
            Some(known) => {
                *known = std::cmp::max_by_key(*known, session, |own| (own.findings.proven, own.findings.attacks));
            }
            None => sessions.push(session),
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

    fn player<'a>(&self, identity: &'a Identity, own: &'a [Session]) -> Player<'a> {
        let mut findings = Findings::default();
        own.iter().for_each(|session| findings.merge(&session.findings));
        let is_cut_short = matches!(identity, Identity::Named(name) if self.unread.players.contains(name));
        let is_read_whole = !(is_cut_short || self.unread.is_anybodys);
        Player { identity, sessions: own.len(), findings, is_read_whole, own }
    }

    pub(super) fn with_verdict(&self, verdict: Verdict) -> impl Iterator<Item = Player<'_>> {
        let all = self.sessions.iter().map(|(identity, own)| self.player(identity, own));
        all.filter(move |player| player.verdict() == verdict)
    }

    /// Worst first: by verdict, then by proven hits, and then by name.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Player<'_>> {
        let mut ranked: Vec<_> = self.sessions.iter().collect();
        ranked.sort_by_cached_key(|(identity, own)| {
            let player = self.player(identity, own);
            Reverse((player.verdict(), player.findings.proven))
        });
        ranked.into_iter().map(|(identity, own)| self.player(identity, own))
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

    /// How much evidence the verdict rests on.
    pub(super) fn coverage(&self) -> String {
        let sessions = if self.sessions > 1 { format!(" in {} sessions", self.sessions) } else { String::new() };
        match self.findings.attacks {
            0 => "No attack was read".to_owned(),
            attacks => format!("Judged {} of {}{sessions}", self.findings.judged, counted(attacks, "attack")),
        }
    }

    pub(super) fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        self.own.iter().for_each(|session| totals.merge(&session.totals));
        totals
    }

    fn fits(&self) -> String {
        let fits: BTreeSet<ClientFit> = self.own.iter().map(|session| session.fit).collect();
        fits.into_iter().map(|fit| fit.into_str()).collect::<Vec<_>>().join(", ")
    }

    /// Under [`players_table`].
    pub(super) fn cells(&self, context: &Context) -> Vec<Text> {
        let who = [self.identity.name(), self.fits().into(), self.sessions.to_string().into()];
        who.into_iter().chain(self.totals().cells(context)).collect()
    }

    fn line(&self, settings: &Settings) -> Text {
        let grounds = format!("{}. {}", self.coverage(), self.reason(settings));
        text![self.identity.name(), ": ", verdict_line(self.verdict(), &grounds)]
    }
}

pub(super) fn verdict_line(verdict: Verdict, reason: &str) -> Text {
    let role = if verdict == Verdict::Unexplained { Role::Alert } else { Role::Strong };
    text![Text::new(role, verdict.into_str()), ". ", reason]
}

fn listed(players: &Players, context: &Context) -> usize {
    if context.all_rows { players.len() } else { players.len().min(MOST_LISTED) }
}

/// A line for each of the players who most need a look.
pub(super) fn verdicts(players: &Players, context: &Context) -> Document {
    let shown = listed(players, context);
    let mut document = Document::default();
    document.lines(players.iter().take(shown).map(|player| player.line(&context.settings)));
    document.rows_left_out(players.len() - shown);
    document
}

/// The same players' fouls.
pub(super) fn fouls_by_player(players: &Players, context: &Context) -> Table {
    let mut table = players_table(context);
    table.rows.extend(players.iter().take(listed(players, context)).map(|player| player.cells(context)));
    table
}

/// The table with no rows yet.
pub(super) fn players_table(context: &Context) -> Table {
    with_total_columns(Table::default().left(["Player", "Fits"]).right(["sessions"]), context)
}

/// Heads a session's fights in a running capture, where the players' verdicts may be hours away.
pub(crate) fn session_verdict(fight: &FightReport, context: &Context) -> Document {
    let SessionAudit { facts, findings, .. } = &*fight.session;
    let judged = format!("Judged {} of {}", findings.judged, counted(findings.attacks, "attack"));
    let mut document = Document::default();
    document.heading(text![format!("Session {} ended   ", facts.number), Identity::of(fight).name()]);
    let grounds = format!("{judged}. {}", reason(findings, &context.settings));
    document.lines([text!["This session, as far as it was read: ", verdict_line(findings.verdict(), &grounds)]]);
    document
}
