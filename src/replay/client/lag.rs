//! Finds a client's lag from its clicks: roughly by trying lags in turn, and then closely from a searched history.

use super::Client;
use super::fit::{Fit, NEAR, padding_at};
use super::timing::is_later;
use crate::model::Span;
use crate::replay::Step;
use crate::timeline::{ClientKind, ClientModel, Lag};
use strum::VariantArray;

/// What a client needs beyond the shortest round trip: half of RakNet's 10 ms send timer, and a few ms to process.
pub(crate) const PROCESSING: Span = Span::millis(8);
/// The most lag that is looked for beyond the round trip that the ACKs show.
pub(crate) const MOST_HIDDEN: Span = Span::seconds(2);
/// Lags are tried a quarter of a tick apart, so that one falls well within each tick.
const STRIDE: Span = Span(Span::TICK.0 / 4);
const SPREADS: [Span; 6] =
    [Span::millis(2), Span::millis(4), Span::millis(7), Span::millis(12), Span::millis(20), Span::millis(35)];
/// Where the clicks cannot choose between lags, each step of this size from the plain one is e times less likely.
const PLAIN_SCALE: Span = Span::millis(4);
/// Enough to fix a lag to about a millisecond.
const MOST_OBSERVATIONS: usize = 400;

/// How well one lag suits one kind of client.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rough {
    pub kind: ClientKind,
    pub lag: Span,
    /// Small when the clicks lie on one box, of whatever size.
    pub scatter: f64,
    fits_most: bool,
}

/// The best lag for each kind, the least scattered first.
pub(crate) fn scan(clients: &[Client<'_>], plain: Span) -> Vec<Rough> {
    let mut best = try_lag(clients, plain);
    let strides = if clients.iter().any(|client| client.is_in_doubt) { MOST_HIDDEN.0 / STRIDE.0 } else { 0 };
    // The ACKs' own timer can make the round trip look up to two ticks longer than it is.
    let sooner = (1..=strides.min(8)).map(|n| Span(plain.0 - n * STRIDE.0)).filter(|&lag| lag >= Span::ZERO);
    // Half a tick apart will do where the lag is so long that its spread is too.
    let later = (1..=strides).filter(|n| *n <= 24 || n % 2 == 0).map(|n| plain + Span(n * STRIDE.0));
    for lags in [later.collect::<Vec<_>>(), sooner.collect()] {
        for lag in lags {
            let leader = best.iter().min_by(|a, b| a.scatter.total_cmp(&b.scatter));
            if leader.is_some_and(|leader| leader.fits_most && (lag - leader.lag).abs() > leader.margin()) {
                break;
            }
            for (best, tried) in best.iter_mut().zip(try_lag(clients, lag)) {
                if tried.scatter < best.scatter {
                    *best = tried;
                }
            }
        }
    }
    best.sort_by(|a, b| a.scatter.total_cmp(&b.scatter));
    best
}

impl Rough {
    /// How far past this lag a better one can lie, if most clicks fit.
    fn margin(&self) -> Span {
        match self.kind {
            ClientKind::Snap | ClientKind::Lerp => Span::TICK / 2,
            // It resembles a lerp, and a snapping client that lags by two ticks more.
            ClientKind::Drawn => Span::millis(150),
        }
    }
}

fn try_lag(clients: &[Client<'_>], lag: Span) -> Vec<Rough> {
    let mut tallies: Vec<(ClientKind, Vec<f64>, usize)> =
        ClientKind::VARIANTS.iter().map(|&kind| (kind, Vec::new(), 0)).collect();
    let mut telling = 0;
    for client in clients {
        client.replay(&client.plain_history(lag), |click, holding| {
            let is_telling = super::fit::is_telling(click, &holding.view);
            telling += usize::from(is_telling);
            for (kind, paddings, fits) in &mut tallies {
                let (from, to) = holding.view.aimed_between(*kind);
                paddings.extend(padding_at(click, &holding.view, from.midpoint(to)));
                let fit = Fit::of(click, &holding.view, *kind, client.settings.client_padding);
                *fits += usize::from(is_telling && fit.is_near());
            }
        });
    }
    let rough = |(kind, paddings, fits): (ClientKind, Vec<f64>, usize)| Rough {
        kind,
        lag,
        scatter: scatter(paddings),
        fits_most: fits * 3 > telling * 2,
    };
    tallies.into_iter().map(rough).collect()
}

/// The mean root of the distances from the median, which rewards exact agreement and forgives a few wild values.
fn scatter(mut paddings: Vec<f64>) -> f64 {
    let count = paddings.len();
    if count == 0 {
        return f64::INFINITY;
    }
    let median = *paddings.select_nth_unstable_by(count / 2, f64::total_cmp).1;
    paddings.iter().map(|padding| ((padding - median).abs() + NEAR).sqrt()).sum::<f64>() / count as f64
}

/// The lag under which the searched histories are likeliest.
pub(crate) fn refine(clients: &[Client<'_>], histories: &[Vec<usize>], model: &ClientModel, plain: Span) -> Lag {
    let observations = observe(clients, histories, model.kind);
    let score = |lag: Lag| {
        let chance = |seen: &Observation| {
            let later_than = |age| is_later(age - lag.usual, &[lag.spread, seen.spread]);
            (seen.not_held_at.map_or(1.0, later_than) - seen.held_at.map_or(0.0, later_than)).max(1e-4)
        };
        // Beyond half a tick something else has added to the lag, and it may as well have added any amount.
        let from_plain = (lag.usual - plain).abs().min(Span::TICK / 2);
        let chances: f64 = observations.chunks(32).map(|some| some.iter().map(chance).product::<f64>().ln()).sum();
        chances - from_plain.as_millis() / PLAIN_SCALE.as_millis()
    };
    let best = |lags: &mut dyn Iterator<Item = Lag>| {
        lags.map(|lag| (lag, score(lag))).max_by(|a, b| a.1.total_cmp(&b.1)).map_or(model.lag, |(lag, _)| lag)
    };
    if observations.is_empty() {
        return model.lag;
    }
    let mut lag = model.lag;
    for step in [6, 2, 1].map(Span::millis) {
        lag = best(&mut (-4..=4).map(|n| Lag { usual: lag.usual + Span(n * step.0), ..lag }));
        lag = best(&mut SPREADS.iter().map(|&spread| Lag { spread, ..lag }));
    }
    lag
}

/// Two ages of one event, between which it arrived.
struct Observation {
    not_held_at: Option<Span>,
    held_at: Option<Span>,
    spread: Span,
}

/// Only the slots that a kind's clicks depend on show anything: attacks for a snapping client, and otherwise ticks.
fn observe(clients: &[Client<'_>], histories: &[Vec<usize>], kind: ClientKind) -> Vec<Observation> {
    let mut observations = Vec::new();
    for (client, history) in clients.iter().zip(histories).filter(|(client, _)| client.is_in_doubt) {
        // The search knows nothing of the slots long before a click.
        let mut until_click = 0;
        for ((slot, bound), &held) in client.slots.iter().zip(&client.bounds).zip(history).rev() {
            let is_attack = matches!(slot.step, Step::Attack(_));
            until_click = if is_attack { 0 } else { until_click + 1 };
            if is_attack != (kind == ClientKind::Snap) || until_click > 4 || bound.is_tight() {
                continue;
            }
            let (age, spread) = (|event| Some(client.timing.age(event, slot)), slot.made.spread);
            if held > 0 {
                observations.push(Observation { not_held_at: None, held_at: age(held - 1), spread });
            }
            if held < client.fight.events.len() {
                observations.push(Observation { not_held_at: age(held), held_at: None, spread });
            }
        }
    }
    observations.truncate(MOST_OBSERVATIONS);
    observations
}
