//! Replays what the server knew at each attack. This side is exact, or says that it cannot be.

use super::convergence::Convergence;
use super::{Click, ClickKind, Status, Step, View, steps};
use crate::model::{Carrier, Moment, Span, Timestamp};
use crate::settings::{AckChoice, Settings};
use crate::timeline::{Attack, Change, Event, Fight, Gap, GapKind, PROMPT_PROBE, SessionFacts, Size};
use std::iter::Peekable;

/// What confirms an event.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum AckSource {
    Raknet,
    Sctp,
    Echo,
}

impl AckSource {
    pub fn choose(facts: &SessionFacts, choice: AckChoice) -> AckSource {
        match (facts.carrier, choice) {
            (Carrier::ProxyLog, _) | (_, AckChoice::Echo) => AckSource::Echo,
            (_, AckChoice::Auto) if facts.dense_probes => AckSource::Echo,
            (Carrier::Nethernet, _) => AckSource::Sctp,
            _ => AckSource::Raknet,
        }
    }

    #[inline]
    pub fn confirmation(self, event: &Event) -> Option<Moment> {
        if self == AckSource::Echo { event.echo } else { event.ack.map(|ack| ack.at) }
    }

    pub fn label(self) -> &'static str {
        match self {
            AckSource::Raknet => "RakNet ACKs",
            AckSource::Sctp => "SCTP SACKs",
            AckSource::Echo => "probe echoes",
        }
    }
}

/// The server's knowledge of the target at one attack.
#[derive(Clone, Copy, Debug)]
pub struct Confirmed {
    pub view: View,
    pub size: Size,
    /// How many of the fight's events it covers.
    pub events: usize,
    pub since_confirmation: Span,
    pub round_trip: Span,
}

/// The server's view at each attack, or why there is none.
pub(crate) fn confirm(fight: &Fight, facts: &SessionFacts, settings: &Settings) -> Vec<Result<Confirmed, Status>> {
    let unconfirmable = match (facts.carrier, settings.ack_source) {
        (Carrier::ProxyLog, AckChoice::Transport) => Status::NoAcks,
        (Carrier::ProxyLog, AckChoice::Auto) if !facts.dense_probes => Status::SparseProbes,
        _ => return replay(fight, AckSource::choose(facts, settings.ack_source), settings),
    };
    vec![Err(unconfirmable); fight.attacks.len()]
}

/// The clicks as evidence of what the client held. Those of unverifiable attacks are none.
pub(crate) fn clicks(fight: &Fight, confirmed: &[Result<Confirmed, Status>], settings: &Settings) -> Vec<Click> {
    let clicks = fight.attacks.iter().zip(confirmed).map(|(attack, server)| match server {
        Ok(server) => Click::of(attack, Some(server.size), settings.client_padding),
        Err(_) => Click { kind: ClickKind::Invalid, ..Click::of(attack, None, settings.client_padding) },
    });
    clicks.collect()
}

/// One entry per attack.
fn replay(fight: &Fight, source: AckSource, settings: &Settings) -> Vec<Result<Confirmed, Status>> {
    let ignored = if source == AckSource::Echo { GapKind::Ack } else { GapKind::Probe };
    let mut server = Server {
        events: &fight.events,
        source,
        settings,
        gaps: fight.gaps.iter().filter(|gap| gap.kind != ignored).peekable(),
        gap_end: None,
        server_gap_end: None,
        view: View::default(),
        convergence: Convergence::default(),
        doubt: Status::WarmingUp,
        confirmed: 0,
        newest_sent: Timestamp::default(),
        newest_confirmed: Timestamp::default(),
    };
    let mut results = Vec::with_capacity(fight.attacks.len());
    for (at, step) in steps(fight) {
        server.advance(at);
        match step {
            Step::Tick(_) => server.convergence.tick(server.view.lerp.tick()),
            Step::Attack(_) if fight.guest != 0 => results.push(Err(Status::SplitScreen)),
            Step::Attack(index) => results.push(server.knowledge(&fight.attacks[index])),
        }
    }
    results
}

struct Server<'a, G: Iterator<Item = &'a Gap>> {
    events: &'a [Event],
    source: AckSource,
    settings: &'a Settings,
    gaps: Peekable<G>,
    /// Where the gaps that have started so far end: all of them, and those in the server's data.
    gap_end: Option<Moment>,
    server_gap_end: Option<Moment>,
    view: View,
    convergence: Convergence,
    /// Why the trackers are not converged, when they are not.
    doubt: Status,
    confirmed: usize,
    /// When the newest confirmed position was sent, and when it was confirmed.
    newest_sent: Timestamp,
    newest_confirmed: Timestamp,
}

impl<'a, G: Iterator<Item = &'a Gap>> Server<'a, G> {
    #[inline]
    fn advance(&mut self, now: Moment) {
        while let Some(event) = self.events.get(self.confirmed)
            && let Some(at) = self.source.confirmation(event).filter(|&at| at < now)
        {
            self.start_gaps(at);
            self.confirm(event, at);
        }
        self.start_gaps(now);
    }

    #[inline]
    fn start_gaps(&mut self, now: Moment) {
        while let Some(gap) = self.gaps.next_if(|gap| gap.since <= now.time) {
            self.lose(Status::Gap);
            self.gap_end = self.gap_end.max(Some(gap.until));
            if matches!(gap.kind, GapKind::ServerData | GapKind::Probe) {
                self.server_gap_end = self.server_gap_end.max(Some(gap.until));
            }
        }
    }

    fn lose(&mut self, doubt: Status) {
        self.convergence.lose();
        self.doubt = doubt;
    }

    #[inline]
    fn confirm(&mut self, event: &Event, at: Moment) {
        self.confirmed += 1;
        match &event.change {
            Change::Spawn { .. } if Some(event.sent) > self.gap_end => self.convergence.respawn(),
            Change::Spawn { .. } => self.lose(Status::Gap),
            Change::Move(step) => {
                if !self.view.placed || self.view.removed {
                    self.lose(if self.gap_end.is_some() { Status::Gap } else { Status::WarmingUp });
                    self.view.lerp.current = step.feet;
                }
                if step.stale {
                    self.doubt = Status::Gap;
                }
                let past_gaps = Some(event.sent) >= self.server_gap_end && Some(at) > self.gap_end;
                self.convergence.observe(step, past_gaps && !step.stale, &self.view.lerp);
            }
            Change::Shape(shape) if self.view.shape.mounted && !shape.mounted => self.lose(Status::Mounted),
            Change::Shape(shape) if self.view.shape.unknown_base && !shape.unknown_base => {
                self.lose(Status::UnknownBase)
            }
            Change::Shape(_) | Change::Remove => {}
        }
        if matches!(event.change, Change::Spawn { .. } | Change::Move(_)) {
            (self.newest_sent, self.newest_confirmed) = (event.sent.time, at.time);
        }
        self.view.apply(&event.change, self.settings.place_when_unloaded);
    }

    fn knowledge(&self, attack: &Attack) -> Result<Confirmed, Status> {
        let (view, now) = (&self.view, attack.at.time);
        // A server that stops probing has stopped confirming by echo, so what it confirmed last is no guide.
        let unprobed =
            self.events.get(self.confirmed).is_some_and(|next| !next.probed && now - next.sent.time > PROMPT_PROBE);
        if self.source == AckSource::Echo && self.settings.ack_source == AckChoice::Auto && unprobed {
            return Err(Status::SparseProbes);
        }
        if Some(attack.at) <= self.gap_end {
            return Err(Status::Gap);
        }
        if !view.placed || view.removed {
            return Err(Status::UnknownTarget);
        }
        if view.shape.mounted {
            return Err(Status::Mounted);
        }
        if view.shape.unknown_base {
            return Err(Status::UnknownBase);
        }
        if view.shape.custom_boxes {
            return Err(Status::CustomHitbox);
        }
        if !self.convergence.is_converged() {
            return Err(self.doubt);
        }
        Ok(Confirmed {
            view: *view,
            size: view.shape.size.ok_or(Status::UnknownSize)?,
            events: self.confirmed,
            since_confirmation: now - self.newest_confirmed,
            round_trip: self.newest_confirmed - self.newest_sent,
        })
    }
}
