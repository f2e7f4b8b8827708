//! Turns what the pipeline reports of files and sessions into warnings, or into the error of a run that found nothing.

use super::holdings::{Holdings, RECORD};
use crate::bedrock::Protocol;
use crate::engine::{FileReport, SessionReport};
use crate::model::limits::LIVE_SESSIONS;
use crate::model::{DamageKind, Refusal};
use crate::report::Unread;
use anyhow::{Result, bail};
use std::collections::BTreeSet;

/// Of each list. An evening with a bad sniffer would otherwise give thousands.
const MOST_KEPT: usize = 20;

#[derive(Default)]
struct Messages {
    kept: Vec<String>,
    dropped: u64,
}

impl Messages {
    fn push(&mut self, message: String) {
        if self.kept.len() < MOST_KEPT { self.kept.push(message) } else { self.dropped += 1 }
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        let more = (self.dropped > 0)
            .then(|| format!("and {} more like these; `hitaudit inspect` lists every session", self.dropped));
        self.kept.iter().cloned().chain(more)
    }
}

#[derive(Default)]
pub(crate) struct Diagnostics {
    /// Inputs and sessions that were not read to their end.
    unread: Messages,
    pub whose_unread: Unread,
    latest_refusal: Option<String>,
    survived: Messages,
    /// Cut frames outside any session are worth telling of only if nothing is found.
    snapshot_hint: Option<String>,
    /// So is DTLS that may be anybody's.
    dtls_hint: Option<String>,
    new_protocols: BTreeSet<u32>,
    pub files_only: bool,
    readable_files: u64,
    readable_sessions: u64,
    frames: u64,
    holdings: Holdings,
}

impl Diagnostics {
    pub(crate) fn warn(&mut self, message: String) {
        self.survived.push(message);
    }

    pub(crate) fn file(&mut self, file: &FileReport) {
        let path = &file.name.path;
        self.frames += file.frames;
        self.readable_files += u64::from(file.problem.is_none() || file.frames > 0);
        match (&file.problem, file.frames) {
            (Some(problem), 0) => self.unread_file(format!("{path}: {problem}")),
            (Some(problem), frames) => {
                self.unread_file(format!("{path}: {problem}; the {frames} frames before that were read"))
            }
            (None, _) => {}
        }
        if file.turned_away > 0 {
            self.unread_file(format!(
                "{path}: {} datagrams were not read, being {LIVE_SESSIONS}; split the capture by address",
                file.turned_away
            ));
        }
        if file.untimed > 0 {
            self.unread_file(format!(
                "{path}: {} datagrams have no timestamp and were not read; capture with another tool",
                file.untimed
            ));
        }
        if let Some(link) = &file.unsupported_link {
            self.unread_file(format!(
                "{path}: frames of link type {link} are unsupported and were not read; record with `{RECORD}`"
            ));
        }
        self.contents(file);
        if file.stray_dtls {
            let refusal = Refusal::UnknownDtls(Box::new(Refusal::NoDtlsHandshake));
            self.dtls_hint.get_or_insert_with(|| format!("{path}, a flow: {refusal}"));
        }
        if let Some(captured) = file.cut_at {
            self.snapshot_hint = Some(format!("{path}: {}", Refusal::SnapshotLength(captured)));
        }
    }

    fn contents(&mut self, file: &FileReport) {
        let (path, contents) = (&file.name.path, &file.contents);
        self.holdings.add(file);
        // Beside readable traffic, they are the neighbours'.
        if contents.encrypted_wifi > 0 && file.udp_datagrams == 0 {
            self.unread_file(format!(
                "{path}: {} frames are encrypted Wi-Fi and were not read; on the server or the client, and not in \
                 monitor mode, record with `{RECORD}`",
                contents.encrypted_wifi
            ));
        }
        if contents.too_deep > 0 {
            self.unread_file(format!(
                "{path}: {} frames have too many wrappers and were not read; at the tunnel's end, record with `{RECORD}`",
                contents.too_deep
            ));
        }
        if contents.lacks_later_fragments() {
            self.survived.push(format!(
                "{path}: {} datagrams have only their first IP fragment, as a filter by port drops the others; \
                 record with `{RECORD}`",
                contents.first_fragments
            ));
        }
        if contents.joined > 0 {
            self.survived.push(format!(
                "{path}: {} frames each hold several datagrams, joined by offload, which cannot be read; run \
                 `ethtool -K eth0 gro off tx-udp-segmentation off` on the recorded interface, and record again",
                contents.joined
            ));
        }
    }

    fn unread_file(&mut self, message: String) {
        self.whose_unread.is_anybodys = true;
        self.unread.push(message);
    }

    /// Notes a session that the filters leave out. Its troubles are not this run's, and would name its player.
    pub(crate) fn unselected_session(&mut self, session: &SessionReport) {
        self.readable_sessions += u64::from(session.protocol.is_some());
    }

    pub(crate) fn session(&mut self, session: &SessionReport) {
        if self.files_only {
            return;
        }
        let player = session.player.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
        let place = format!("{}, session {}{player}", session.files.first().1.path, session.number);
        if let Some(refusal @ Refusal::UnknownDtls(_)) = &session.refusal {
            self.dtls_hint = Some(format!("{place}: {refusal}"));
            return;
        }
        let has_fights = session.attacks > 0 && !session.refusal.as_ref().is_some_and(Refusal::voids_the_session);
        if let Some(refusal) = &session.refusal {
            match session.player.as_ref().filter(|name| !name.is_empty()) {
                Some(name) => self.whose_unread.players.extend([name.clone()]),
                None => self.whose_unread.is_anybodys = true,
            }
            let rest = if has_fights { "; the attacks before that were read" } else { "" };
            self.unread.push(self.latest_refusal.insert(format!("{place}: {refusal}{rest}")).clone());
        }
        let Some(protocol) = session.protocol.filter(|_| has_fights || session.refusal.is_none()) else { return };
        self.readable_sessions += 1;
        if let Ok(Protocol { game: None, read_as, .. }) = Protocol::new(protocol)
            && self.new_protocols.insert(protocol)
        {
            self.survived.push(format!("{place}: protocol {protocol} is not in hitaudit's table; it was read with the layout of {read_as}, which fits"));
        }
        if let Some(captured) = session.cut_at {
            self.survived.push(format!("{place}: {}", Refusal::SnapshotLength(captured)));
        }
        for damage in &session.damage {
            let (file, frame) = session.files.locate(damage.first_frame);
            let file = if session.files.count() > 1 { format!(" of {}", file.path) } else { String::new() };
            let when = match (damage.kind, damage.count) {
                (DamageKind::LateStart, _) => String::new(),
                (_, 1) => format!(" at frame {frame}{file}"),
                (_, count) => format!(" ({count} times, first at frame {frame}{file})"),
            };
            self.survived.push(format!(
                "{place}: {}{when}; attacks that depend on what was lost are unverifiable",
                damage.describe()
            ));
        }
    }

    /// Why the last session was not read to its end.
    pub(crate) fn take_latest_refusal(&mut self) -> Option<String> {
        self.latest_refusal.take()
    }

    pub(crate) fn unread(&self) -> Vec<String> {
        self.unread.lines().collect()
    }

    pub(crate) fn survived(&self) -> Vec<String> {
        self.survived.lines().collect()
    }

    /// Fails if no file could be read. The first cause becomes the error, and the others stay warnings.
    pub(crate) fn require_a_file(&mut self) -> Result<()> {
        if self.readable_files > 0 {
            return Ok(());
        }
        self.fail_with_first_cause()?;
        bail!("no captures, proxy logs or fight files were found, so there are no fights to read")
    }

    pub(crate) fn require_a_session(&mut self) -> Result<()> {
        if self.readable_sessions > 0 {
            return Ok(());
        }
        self.fail_with_first_cause()?;
        self.require_a_file()?;
        if self.frames == 0 {
            bail!("there are no packets in the input; check the capture's interface and filter");
        }
        for hint in [self.snapshot_hint.take(), self.dtls_hint.take()].into_iter().flatten() {
            self.survived.push(hint);
        }
        bail!("no Bedrock session was found in {} frames: {}", self.frames, self.holdings.advice())
    }

    pub(crate) fn fail_with_first_cause(&mut self) -> Result<()> {
        if self.unread.kept.is_empty() { Ok(()) } else { bail!(self.unread.kept.remove(0)) }
    }
}
