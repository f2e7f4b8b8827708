//! Replays what the server knew at each attack. This side is exact, or says that it cannot be.

use super::convergence::Convergence;
use super::schedule::{Step, steps};
use super::{AckChoice, AckSource, Model, Settings, Status};
use crate::model::{Moment, Span, Timestamp};
use crate::timeline::{Attack, Change, Event, Fight, Gap, GapKind, PROMPT_PROBE, Size};
use crate::tracker::View;
use glam::DVec3;
use std::iter::Peekable;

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

/// The two positions of a model, the older first.
#[inline]
pub fn positions(view: &View, model: Model) -> [DVec3; 2] {
    match model {
        Model::Acked => [view.before_newest, view.newest],
        Model::Interp => [view.lerp.previous, view.lerp.current],
    }
}

/// One entry per attack.
pub fn replay(fight: &Fight, source: AckSource, settings: &Settings) -> Vec<Result<Confirmed, Status>> {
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
        newest: Default::default(),
    };
    let mut results = Vec::with_capacity(fight.attacks.len());
    for (at, step) in steps(fight) {
        server.advance(at);
        match step {
            Step::Tick(_) => server.convergence.tick(server.view.lerp.tick()),
            Step::Attack(_) if fight.guest != 0 => results.push(Err(Status::SplitScreen)),
            Step::Attack(index) => results.push(server.judge(&fight.attacks[index])),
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
    /// When the newest confirmed position was sent and confirmed.
    newest: (Timestamp, Timestamp),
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
            Change::Shape(_) | Change::Remove => {}
        }
        if matches!(event.change, Change::Spawn { .. } | Change::Move(_)) {
            self.newest = (event.sent.time, at.time);
        }
        self.view.apply(&event.change, self.settings.place_when_unloaded);
    }

    fn judge(&self, attack: &Attack) -> Result<Confirmed, Status> {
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
        if view.shape.custom_boxes {
            return Err(Status::CustomHitbox);
        }
        if !self.convergence.is_converged() {
            return Err(self.doubt);
        }
        let (sent, confirmed) = self.newest;
        Ok(Confirmed {
            view: *view,
            size: view.shape.size.ok_or(Status::UnknownSize)?,
            events: self.confirmed,
            since_confirmation: now - confirmed,
            round_trip: confirmed - sent,
        })
    }
}
