//! What an input holds, session by session.

use super::columns::rounded;
use super::fight_page::game_version;
use super::page::{Grid, Page, Style, counted};
use crate::runner::{Encryption, FileReport, SessionReport};
use serde_json::json;
use std::io::{self, BufWriter, Write};

/// Rows that are aligned together. A long listing is several tables, so that it need not be held.
const ROWS_AT_ONCE: usize = 200;

pub struct Inspection<W: Write> {
    page: Page<BufWriter<W>>,
    as_json: bool,
    grid: Grid,
    notes: Vec<String>,
    frames: u64,
    udp_datagrams: u64,
    sessions: u64,
}

fn empty_grid() -> Grid {
    Grid::new()
        .right(["Session"])
        .left(["Client", "Server", "Over", "Game", "Player"])
        .right(["Duration", "Loss", "Round trip", "Attacks"])
        .left(["Encryption"])
}

impl<W: Write> Inspection<W> {
    pub fn new(out: W, style: Style, as_json: bool) -> Inspection<W> {
        let page = Page::new(BufWriter::with_capacity(1 << 16, out), style);
        Inspection { page, as_json, grid: empty_grid(), notes: Vec::new(), frames: 0, udp_datagrams: 0, sessions: 0 }
    }

    pub fn file(&mut self, file: &FileReport) {
        self.frames += file.frames;
        self.udp_datagrams += file.udp_datagrams;
    }

    pub fn session(&mut self, session: &SessionReport) -> io::Result<()> {
        self.sessions += 1;
        if self.as_json {
            self.page.out.write_all(if self.sessions == 1 { b"{\"sessions\":[\n" } else { b",\n" })?;
            return Ok(serde_json::to_writer(&mut self.page.out, &as_json(session))?);
        }
        let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".to_owned());
        let game = match (session.protocol, &session.refusal) {
            (Some(protocol), _) => format!("{} ({protocol})", game_version(protocol)),
            (None, Some(_)) => "unknown".to_owned(),
            (None, None) => "no Bedrock seen".to_owned(),
        };
        let encryption = match session.encryption {
            Encryption::None => "none",
            Encryption::KeyFits => "encrypted, key fits",
            Encryption::NoKey => "encrypted, no key",
            Encryption::WrongKey => "encrypted, no key fits",
            Encryption::Untested => "encrypted",
        };
        self.grid.row([
            session.number.to_string(),
            or_dash(session.endpoints.map(|[client, _]| client.to_string())),
            or_dash(session.endpoints.map(|[_, server]| server.to_string())),
            format!("{}{}", session.carrier.label(), if session.from_fight_files { ", saved" } else { "" }),
            game,
            or_dash(session.player.as_ref().map(|name| self.page.style.quote(name))),
            format!("{:.1} s", session.duration.as_millis() / 1e3),
            or_dash(session.loss.map(|loss| format!("{:.1}%", loss * 100.0))),
            or_dash(session.round_trip.map(|span| format!("{:.0} ms", span.as_millis()))),
            or_dash((session.refusal.is_none() || session.attacks > 0).then(|| session.attacks.to_string())),
            encryption.to_owned(),
        ]);
        let damage =
            session.damage.iter().map(|damage| format!("{} ({})", damage.describe(), counted(damage.count, "time")));
        let problems = session.refusal.iter().map(ToString::to_string).chain(damage);
        self.notes.extend(problems.map(|problem| format!("Session {}: {problem}.", session.number)));
        if self.grid.row_count() >= ROWS_AT_ONCE { self.write_rows() } else { Ok(()) }
    }

    fn write_rows(&mut self) -> io::Result<()> {
        if self.grid.row_count() > 0 {
            self.page.grid(&std::mem::replace(&mut self.grid, empty_grid()))?;
        }
        self.page.lines(self.notes.drain(..))
    }

    pub fn finish(&mut self) -> io::Result<()> {
        if self.as_json {
            let start = if self.sessions == 0 { "{\"sessions\":[" } else { "" };
            writeln!(
                self.page.out,
                "{start}],\n\"frames\":{},\"udp_datagrams\":{}}}",
                self.frames, self.udp_datagrams
            )?;
        } else {
            self.write_rows()?;
            let totals = [(self.frames, "frame"), (self.udp_datagrams, "UDP datagram"), (self.sessions, "session")];
            self.page.lines([totals.map(|(count, noun)| counted(count, noun)).join(", ")])?;
        }
        self.page.out.flush()
    }
}

fn as_json(session: &SessionReport) -> serde_json::Value {
    let damage = session.damage.iter().map(|damage| {
        json!({ "what": damage.kind.describe(), "count": damage.count, "first_frame": session.files.locate(damage.first_frame).1 })
    });
    json!({
        "session": session.number,
        "capture": session.files.first().1.path,
        "transport": session.carrier,
        "client": session.endpoints.map(|[client, _]| client),
        "server": session.endpoints.map(|[_, server]| server),
        "protocol": session.protocol,
        "game": session.protocol.map(game_version),
        "player": session.player,
        "start": session.start.to_string(),
        "duration_s": rounded(session.duration.as_millis() / 1e3),
        "loss": session.loss.map(rounded),
        "rtt_ms": session.round_trip.map(|span| rounded(span.as_millis())),
        "encrypted": session.encryption != Encryption::None,
        "key": session.encryption,
        "attacks": session.attacks,
        "problem": session.refusal.as_ref().map(ToString::to_string),
        "damage": damage.collect::<Vec<_>>(),
    })
}
