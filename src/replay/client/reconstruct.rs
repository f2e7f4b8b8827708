//! Puts the bounds, the search and the proofs together for one fight.

use super::search::{Effort, search};
use super::standing::{self, Proof, Standing};
use super::timing::history_where;
use super::{Bound, Client, Holding, bounds, fit, lag, larger_box, proof, script, size};
use crate::model::{Moment, Span};
use crate::replay::server::{AckSource, Confirmed};
use crate::replay::{Click, ClickKind, Cue, Status, View, camera};
use crate::timeline::{Builtin, Calibration, ClientFit, ClientKind, ClientModel, Lag, SessionFacts};
use glam::DVec3;
use std::cell::LazyCell;
use strum::VariantArray;

/// The earliest and the latest timing each leave out this chance, for each event.
const LEFT_OUT: f64 = 0.02;
/// The least difference in position that a table shows.
const VISIBLE: f64 = 5e-4;

/// A value under the likeliest history, and under the earliest and the latest plausible ones.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Timings<T> {
    pub likely: T,
    pub earliest: T,
    pub latest: T,
}

impl<T> Timings<T> {
    pub fn alike(value: T) -> Timings<T>
    where
        T: Clone,
    {
        Timings { likely: value.clone(), earliest: value.clone(), latest: value }
    }

    pub fn map<'a, U>(&'a self, mut change: impl FnMut(&'a T) -> U) -> Timings<U> {
        Timings { likely: change(&self.likely), earliest: change(&self.earliest), latest: change(&self.latest) }
    }
}

/// The client at one attack.
#[derive(Clone, Copy, Debug)]
pub struct ClientSide {
    /// By the likeliest history.
    pub holding: Holding,
    /// The server's view, had each event been confirmed no later than the client held it.
    pub if_confirmed: View,
    /// Whether the bounds allow the trackers to have been anywhere else.
    pub is_estimated: bool,
    pub standing: Standing,
    pub camera: DVec3,
}

/// When the client had an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrival {
    /// The first tick or attack at which it was held.
    pub by: Moment,
    pub exact: bool,
}

#[derive(Default)]
pub(crate) struct Reconstruction {
    /// One per attack.
    pub attacks: Vec<ClientSide>,
    /// For as many events as were held by the last attack.
    pub arrivals: Vec<Arrival>,
    /// The session's, or one that this fight proves by itself.
    pub larger_padding: Option<f64>,
    /// The fight as a tracker would meet it: once if the arrival times are exact, and otherwise for each timing.
    pub script: Vec<Cue>,
}

impl Reconstruction {
    /// Picks an attack's answers from a tracker's answers to the script.
    pub(crate) fn answers(&self, answers: &[DVec3], attack: usize) -> Timings<DVec3> {
        let likely = answers[attack];
        let of_round = |round: usize| answers.get(round * self.attacks.len() + attack).copied().unwrap_or(likely);
        Timings { likely, earliest: of_round(1), latest: of_round(2) }
    }
}

/// `server` has one entry per attack. Where the clicks show a size that was assumed, it no longer is.
pub(crate) fn reconstruct(
    client: &Client<'_>,
    server: &mut [Result<Confirmed, Status>],
    facts: &SessionFacts,
    calibration: &Calibration,
) -> Reconstruction {
    let mut estimate = Estimate::new(client, calibration);
    let is_stray =
        |(click, standing): &(&Click, &Standing)| click.kind == ClickKind::World && **standing == Standing::Unsure;
    // The session's sample may have ended before the box was enlarged.
    if calibration.model.larger_padding.is_none()
        && client.clicks.iter().zip(&estimate.standings).filter(is_stray).count() >= larger_box::LEAST_WITNESSES
        && let Some(trial) = larger_box::prove(std::slice::from_ref(client), calibration.model)
    {
        estimate = Estimate::new(client, &Calibration { model: trial.model, ..*calibration });
    }
    size::restore(client, &estimate.holdings, calibration.model.kind, server);

    let longest_lag = longest_lag(calibration, facts, client.settings.longest_lag_ms);
    let bounds = bounds::within(&client.bounds, &client.fight.events, &client.slots, facts, longest_lag);
    let is_outside = LazyCell::new(|| proof::outside_every_box(client, &bounds));
    let is_estimated = doubts(client, &bounds, &estimate.holdings);
    let source = AckSource::choose(facts, client.settings.ack_source);
    let if_confirmed = client.holdings(&with_confirmed(client, &estimate.history, source));
    let side = |attack: usize| {
        let (click, holding) = (&client.clicks[attack], estimate.holdings[attack]);
        let is_size_known = server[attack].is_ok_and(|confirmed| !confirmed.view.shape.assumed);
        let standing = match estimate.standings[attack] {
            honest @ Standing::OnBoxOf(_) => honest,
            _ if !is_size_known => Standing::Unsure,
            Standing::Unsure if click.is_in_world() && is_outside[attack] => Standing::Outside(Proof::OutOfBounds),
            standing => standing,
        };
        let camera_at = |share| camera::at(&client.fight.attacks[attack], share);
        let camera = match standing {
            _ if click.kind == ClickKind::Eye => click.point,
            Standing::OnBoxOf(ClientKind::Drawn) => {
                let share = fit::frame_share(click, &holding.view, client.settings.client_padding, camera_at(1.0));
                camera_at(share.unwrap_or(1.0))
            }
            _ => camera_at(1.0),
        };
        ClientSide {
            holding,
            if_confirmed: if_confirmed[attack].view,
            is_estimated: is_estimated[attack],
            standing,
            camera,
        }
    };

    let rounds = if client.is_in_doubt { 3 } else { 1 };
    let mut cues = Vec::with_capacity(rounds * (1 + client.slots.len() + client.changes.len()));
    script::write(client, &estimate.history, &mut cues);
    if client.is_in_doubt {
        let (earliest, latest) = plausible(client, &bounds, &estimate.history, calibration);
        script::write(client, &earliest, &mut cues);
        script::write(client, &latest, &mut cues);
    }
    Reconstruction {
        attacks: (0..server.len()).map(side).collect(),
        arrivals: arrivals(client, &estimate.history),
        larger_padding: estimate.larger_padding,
        script: cues,
    }
}

/// The likeliest history, and what follows from it at each attack.
struct Estimate {
    history: Vec<usize>,
    holdings: Vec<Holding>,
    standings: Vec<Standing>,
    larger_padding: Option<f64>,
}

impl Estimate {
    fn new(client: &Client<'_>, calibration: &Calibration) -> Estimate {
        let ClientModel { lag, larger_padding, .. } = calibration.model;
        let effort = if calibration.is_established() { Effort::Patient } else { Effort::Thorough };
        // Too few clicks to show a kind of client are too few to overrule the timing.
        let history = if client.is_in_doubt && calibration.fit != ClientFit::Unknown {
            search(client, &calibration.model, effort).history
        } else {
            client.plain_history(lag.usual)
        };
        let holdings = client.holdings(&history);
        let standing = |(click, holding)| standing::by_fit(client, click, holding, calibration);
        let standings = client.clicks.iter().zip(&holdings).map(standing).collect();
        Estimate { history, holdings, standings, larger_padding }
    }
}

/// The history in which each event counts from when it was held or confirmed, whichever came first.
fn with_confirmed(client: &Client<'_>, history: &[usize], source: AckSource) -> Vec<usize> {
    let mut confirmed = 0;
    let slots = client.slots.iter().zip(history).map(|(slot, &held)| {
        let waiting = client.fight.events[confirmed..].iter();
        confirmed += waiting.take_while(|event| source.confirmation(event).is_some_and(|at| at < slot.at)).count();
        held.max(confirmed)
    });
    slots.collect()
}

/// What the bounds allow for beyond the ACKs' round trip.
fn longest_lag(calibration: &Calibration, facts: &SessionFacts, setting_ms: u16) -> Span {
    let hidden = match calibration.fit {
        ClientFit::Unknown => lag::MOST_HIDDEN,
        _ => (calibration.model.lag.usual - facts.client_leg).max(Span::ZERO),
    };
    // Losses on the hidden part of the path are not seen either. Each costs a round trip or more, and three can run.
    Span::millis(setting_ms.into()) + Span(hidden.0.saturating_mul(5))
}

/// For each attack, whether the two ends of the bounds would put a tracker anywhere but where the estimate has it.
fn doubts(client: &Client<'_>, bounds: &[Bound], likely: &[Holding]) -> Vec<bool> {
    let mut is_in_doubt = vec![false; likely.len()];
    let ends: [fn(&Bound) -> usize; 2] = [|bound| bound.least, |bound| bound.most];
    for end in ends.iter().filter(|_| client.is_in_doubt) {
        let mut attacks = is_in_doubt.iter_mut().zip(likely);
        client.replay(&bounds.iter().map(end).collect::<Vec<_>>(), |_, holding| {
            let Some((is_in_doubt, likely)) = attacks.next() else { return };
            let differs = |&tracker: &Builtin| holding.view.feet(tracker).distance(likely.view.feet(tracker)) > VISIBLE;
            *is_in_doubt |= Builtin::VARIANTS.iter().any(differs);
        });
    }
    is_in_doubt
}

/// The earliest and the latest plausible history, with the likeliest between them.
fn plausible(
    client: &Client<'_>,
    bounds: &[Bound],
    likely: &[usize],
    calibration: &Calibration,
) -> (Vec<usize>, Vec<usize>) {
    let lag = calibration.model.lag;
    // Clicks show the lag to within a tick at worst. Without them it can be a whole send timer longer.
    let doubt = if calibration.is_established() { Span::TICK / 4 } else { Span::TICK };
    let history = |usual, bar, outer: fn(usize, usize) -> usize| {
        let has_come = |event, slot: &_| client.timing.still_to_come(event, slot, Lag { usual, ..lag }) < bar;
        let mut history = history_where(&client.slots, bounds, has_come);
        history.iter_mut().zip(likely).for_each(|(held, &likely)| *held = outer(*held, likely));
        history
    };
    (history(lag.usual - Span::TICK / 4, 1.0 - LEFT_OUT, usize::max), history(lag.usual + doubt, LEFT_OUT, usize::min))
}

fn arrivals(client: &Client<'_>, history: &[usize]) -> Vec<Arrival> {
    let (mut arrivals, mut possible_before) = (Vec::with_capacity(client.changes.len()), 0);
    for ((slot, bound), &held) in client.slots.iter().zip(&client.bounds).zip(history) {
        let arrival = |event| Arrival { by: slot.at, exact: (possible_before..bound.least).contains(&event) };
        arrivals.extend((arrivals.len()..held).map(arrival));
        possible_before = bound.most;
    }
    arrivals
}
