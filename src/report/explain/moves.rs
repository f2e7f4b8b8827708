//! The target's last moves before an attack, and which side had each first.

use crate::audit::AttackRecord;
use crate::check::Cause;
use crate::check::hitbox_b::rule_of;
use crate::engine::FightReport;
use crate::model::Moment;
use crate::replay::client::{Arrival, Standing};
use crate::settings::{Model, Settings};
use crate::timeline::{ClientKind, Event};

const SETTLED_EVENTS: usize = 5;
const MOST_EVENTS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum State {
    OnItsWay,
    HeldOnly,
    ConfirmedOnly,
    /// Both have it, but a tick ran when only the client did.
    HeldFirst,
    ConfirmedFirst,
    Settled,
}

impl State {
    pub(super) fn label(self) -> &'static str {
        match self {
            State::OnItsWay => "on its way",
            State::HeldOnly => "held, not confirmed",
            State::ConfirmedOnly => "confirmed, not held",
            State::HeldFirst => "held, confirmed a tick or more later",
            State::ConfirmedFirst => "confirmed, held a tick or more later",
            State::Settled => "held, confirmed",
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct MoveRow<'a> {
    pub event: &'a Event,
    pub arrival: Option<Arrival>,
    pub confirmed: Option<Moment>,
    pub state: State,
}

/// They reach back as far as the move that a foul's cause rests on.
pub(super) fn last_moves<'a>(fight: &'a FightReport, attack: &AttackRecord, settings: &Settings) -> Vec<MoveRow<'a>> {
    let Some((timeline, arrivals)) = &fight.trace else { return Vec::new() };
    let (now, source) = (attack.at, fight.session.source);
    let sent = &timeline.events[..timeline.events.partition_point(|event| event.sent < now)];
    let ticks_before = |at: Moment| timeline.ticks.partition_point(|tick| tick.at < at);
    // A move counts for the server only once every earlier one does.
    let mut counts_from = sent.first().map(|event| event.sent);
    let rows = sent.iter().enumerate().map(|(index, event)| {
        let (arrival, confirmed) = (arrivals.get(index).copied(), source.confirmation(event));
        counts_from = counts_from.zip(confirmed).map(|(earlier, own)| earlier.max(own)).filter(|&at| at < now);
        let state = match (arrival.map(|arrival| arrival.by).filter(|&by| by <= now), counts_from) {
            (None, None) => State::OnItsWay,
            (Some(_), None) => State::HeldOnly,
            (None, Some(_)) => State::ConfirmedOnly,
            (Some(held), Some(confirmed)) => match ticks_before(held).cmp(&ticks_before(confirmed)) {
                std::cmp::Ordering::Less => State::HeldFirst,
                std::cmp::Ordering::Equal => State::Settled,
                std::cmp::Ordering::Greater => State::ConfirmedFirst,
            },
        };
        MoveRow { event, arrival, confirmed, state }
    });
    let mut rows: Vec<_> = rows.collect();
    rows.drain(..rows.len().saturating_sub(MOST_EVENTS));

    let confirmed = rows.iter().take_while(|row| !matches!(row.state, State::OnItsWay | State::HeldOnly)).count();
    let grounds = settings.shown_rules().iter().filter_map(|&rule| {
        let measured = attack.measured.as_ref()?;
        // A client that follows the target another way than the server does is ahead or behind at any timing.
        let is_alike = match measured.standing {
            Standing::OnBoxOf(ClientKind::Snap) => rule == *rule_of(Model::Acked),
            _ => rule != *rule_of(Model::Acked),
        };
        let states = match measured.fouls[rule]?.cause {
            Cause::TrackerAhead | Cause::TrackerBehind if !is_alike => return None,
            Cause::LateAck | Cause::TrackerAhead => [State::HeldOnly, State::HeldFirst],
            Cause::TrackerBehind => [State::ConfirmedOnly, State::ConfirmedFirst],
            _ => return None,
        };
        rows.iter().rposition(|row| states.contains(&row.state))
    });
    let first = grounds.fold(confirmed.saturating_sub(SETTLED_EVENTS), usize::min);
    rows.split_off(first)
}
