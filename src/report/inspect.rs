//! What an input holds, session by session.

use super::numbers::{UNKNOWN, counted, game_version, rounded};
use super::{Document, Table, Text};
use crate::engine::{Encryption, FileReport, SessionReport};
use serde_json::{Value, json};
use std::net::SocketAddr;

/// What the input holds in all.
#[derive(Default)]
pub(crate) struct InputTotals {
    frames: u64,
    udp_datagrams: u64,
    sessions: u64,
}

impl InputTotals {
    pub(crate) fn add_file(&mut self, file: &FileReport) {
        self.frames += file.frames;
        self.udp_datagrams += file.udp_datagrams;
    }

    pub(crate) fn add_session(&mut self) {
        self.sessions += 1;
    }

    pub(crate) fn document(&self) -> Document {
        let totals = [(self.frames, "frame"), (self.udp_datagrams, "UDP datagram"), (self.sessions, "session")];
        let mut document = Document::default();
        document.lines([totals.map(|(count, noun)| counted(count, noun)).join(", ")]);
        document
    }

    pub(crate) fn record(&self) -> Value {
        json!({ "frames": self.frames, "udp_datagrams": self.udp_datagrams })
    }
}

/// Some sessions, and what is wrong with them.
#[derive(Default)]
pub(crate) struct SessionList {
    rows: Vec<Vec<Text>>,
    notes: Vec<String>,
}

impl SessionList {
    pub(crate) fn session_count(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn into_document(self) -> Document {
        let mut document = Document::default();
        if !self.rows.is_empty() {
            let header = Table::default()
                .right(["Session"])
                .left(["Client", "Server", "Over", "Game", "Player"])
                .right(["Duration", "Loss", "Round trip", "Attacks"])
                .left(["Encryption"]);
            document.table(Table { rows: self.rows, ..header });
        }
        document.lines(self.notes);
        document
    }

    pub(crate) fn add(&mut self, session: &SessionReport) {
        let or_dash = |text: Option<String>| text.map_or_else(|| UNKNOWN.into(), Text::from);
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
        self.rows.push(vec![
            session.number.to_string().into(),
            or_dash(roles(session).map(|[client, _]| client.to_string())),
            or_dash(roles(session).map(|[_, server]| server.to_string())),
            format!("{}{}", session.carrier.label(), if session.from_fight_files { ", saved" } else { "" }).into(),
            game.into(),
            session.player.as_deref().map_or_else(|| UNKNOWN.into(), Text::foreign),
            format!("{:.1} s", session.duration.as_millis() / 1e3).into(),
            or_dash(session.loss.map(|loss| format!("{:.1}%", loss * 100.0))),
            or_dash(session.round_trip.map(|span| format!("{:.0} ms", span.as_millis()))),
            or_dash((session.refusal.is_none() || session.attacks > 0).then(|| session.attacks.to_string())),
            encryption.into(),
        ]);
        let damage =
            session.damage.iter().map(|damage| format!("{} ({})", damage.describe(), counted(damage.count, "time")));
        let ends = session.endpoints.filter(|_| !session.client_is_known);
        let ends = ends.map(|[one, other]| format!("it is between {one} and {other}, and either may be the client"));
        let problems = ends.into_iter().chain(session.refusal.iter().map(ToString::to_string)).chain(damage);
        self.notes.extend(problems.map(|problem| format!("Session {}: {problem}.", session.number)));
    }
}

/// The client and the server.
fn roles(session: &SessionReport) -> Option<[SocketAddr; 2]> {
    session.endpoints.filter(|_| session.client_is_known)
}

/// A session as data for programs.
pub(crate) fn session_record(session: &SessionReport) -> Value {
    let damage = session.damage.iter().map(|damage| {
        json!({ "what": damage.kind.describe(), "count": damage.count, "first_frame": session.files.locate(damage.first_frame).1 })
    });
    json!({
        "session": session.number,
        "capture": session.files.first().1.path,
        "transport": session.carrier,
        "endpoints": session.endpoints,
        "client": roles(session).map(|[client, _]| client),
        "server": roles(session).map(|[_, server]| server),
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
