//! Finds a client's lag from its clicks: roughly by trying lags in turn, and then closely from a searched history.

use super::Client;
use super::fit::{Fit, NEAR, is_telling};
use super::timing::is_later;
use crate::model::Span;
use crate::replay::{Click, ClickKind, Step, View};
use crate::timeline::{ClientKind, ClientModel, Lag};
use std::collections::BTreeMap;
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
/// What one observation counts for. A click settles only the last few ticks together, and they repeat one another.
const OBSERVATION_WEIGHT: f64 = 0.25;
/// Enough to fix a lag to about a millisecond.
const MOST_OBSERVATIONS: usize = 400;

/// How well one lag suits one kind of client.
#[derive(Clone, Copy, Debug)]
struct Rough {
    kind: ClientKind,
    lag: Span,
    /// Small when the clicks lie on one box, of whatever size.
    scatter: f64,
    /// The share of the telling clicks that lie on it with no search.
    share: f64,
}

/// Tries lags outwards from the plain one, and none of them twice.
pub(crate) struct Scan<'a> {
    clients: &'a [Client<'a>],
    pub plain: Span,
    tried: BTreeMap<Span, Vec<Rough>>,
}

impl<'a> Scan<'a> {
    pub(crate) fn new(clients: &'a [Client<'a>], plain: Span) -> Scan<'a> {
        Scan { clients, plain, tried: BTreeMap::new() }
    }

    /// The best kind near the first lag at which more clicks fit than chance could explain.
    pub(crate) fn nearest(&mut self) -> ClientModel {
        self.until(1.0 / 4.0)[0].model()
    }

    /// Each kind at its best lag, the least scattered first.
    pub(crate) fn candidates(&mut self) -> Vec<ClientModel> {
        self.until(2.0 / 3.0).iter().map(Rough::model).collect()
    }

    /// Goes no further in a direction once it has passed a lag at which more than `share` of the clicks fit.
    fn until(&mut self, share: f64) -> Vec<Rough> {
        let Scan { clients, plain, .. } = *self;
        let mut best = self.at(plain).to_vec();
        let has_evidence = best.iter().any(|rough| rough.scatter.is_finite());
        let is_in_doubt = clients.iter().any(|client| client.is_in_doubt);
        let strides = if has_evidence && is_in_doubt { MOST_HIDDEN.0 / STRIDE.0 } else { 0 };
        // The ACKs' own timer can make the round trip look up to two ticks longer than it is.
        let sooner = (1..=strides.min(8)).map(|n| Span(plain.0 - n * STRIDE.0)).filter(|&lag| lag >= Span::ZERO);
        // Half a tick apart will do where the lag is so long that its spread is too.
        let later = (1..=strides).filter(|n| *n <= 24 || n % 2 == 0).map(|n| plain + Span(n * STRIDE.0));
        for lags in [later.collect::<Vec<_>>(), sooner.collect()] {
            for lag in lags {
                let leader = best.iter().min_by(|a, b| a.scatter.total_cmp(&b.scatter));
                if leader.is_some_and(|leader| leader.share > share && (lag - leader.lag).abs() > leader.margin()) {
                    break;
                }
                for (best, tried) in best.iter_mut().zip(self.at(lag)) {
                    if tried.scatter < best.scatter {
                        *best = *tried;
                    }
                }
            }
        }
        best.sort_by(|a, b| a.scatter.total_cmp(&b.scatter));
        best
    }

    fn at(&mut self, lag: Span) -> &[Rough] {
        self.tried.entry(lag).or_insert_with(|| try_lag(self.clients, lag))
    }
}

impl Rough {
    /// The model to start from. Its spread is wide, or the search would only confirm this lag.
    fn model(&self) -> ClientModel {
        ClientModel { kind: self.kind, lag: Lag::around(self.lag), larger_padding: None }
    }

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
    let mut landings: Vec<Landings> = ClientKind::VARIANTS.iter().map(|&kind| Landings::new(kind)).collect();
    for client in clients {
        client.replay(&client.plain_history(lag), |click, holding| {
            let is_telling = is_telling(click, &holding.view);
            landings.iter_mut().for_each(|kind| kind.add(click, &holding.view, is_telling));
        });
    }
    let honest = clients.first().map_or(0.0, |client| client.settings.client_padding);
    landings.into_iter().map(|kind| kind.rough(lag, honest)).collect()
}

/// Where the clicks fall against one kind's box, without its padding.
struct Landings {
    kind: ClientKind,
    paddings: Vec<f64>,
    telling: Vec<Fit>,
}

impl Landings {
    fn new(kind: ClientKind) -> Landings {
        Landings { kind, paddings: Vec::with_capacity(256), telling: Vec::with_capacity(256) }
    }

    #[inline]
    fn add(&mut self, click: &Click, view: &View, is_telling: bool) {
        if click.kind == ClickKind::World && view.placed && view.shape.size.is_some() {
            let fit = Fit::of(click, view, self.kind, 0.0);
            self.paddings.push(fit.least.midpoint(fit.most));
            self.telling.extend(is_telling.then_some(fit));
        }
    }

    fn rough(mut self, lag: Span, honest: f64) -> Rough {
        let (kind, count) = (self.kind, self.paddings.len());
        if count == 0 {
            return Rough { kind, lag, scatter: f64::INFINITY, share: 0.0 };
        }
        let median = *self.paddings.select_nth_unstable_by(count / 2, f64::total_cmp).1;
        // A root rewards exact agreement, and forgives a few wild values.
        let roots = self.paddings.iter().map(|padding| ((padding - median).abs() + NEAR).sqrt());
        // A drawn box that is out by a tick fits as many clicks as one of another size does.
        let padding = if kind == ClientKind::Drawn { honest } else { median };
        let fits = self.telling.iter().filter(|fit| fit.grown(padding).is_near()).count();
        let share = fits as f64 / self.telling.len().max(1) as f64;
        Rough { kind, lag, scatter: roots.sum::<f64>() / count as f64, share }
    }
}

/// The lag under which the searched histories are likeliest.
pub(crate) fn refine(clients: &[Client<'_>], histories: &[Vec<usize>], model: &ClientModel, plain: Span) -> Lag {
    let observations = observe(clients, histories, model);
    let score = |lag: Lag| {
        let chance = |seen: &Observation| {
            let later = is_later(seen.age - lag.usual, &[lag.spread, seen.spread]);
            if seen.was_held { 1.0 - later } else { later }.max(1e-4)
        };
        // Beyond half a tick something else has added to the lag, and it may as well have added any amount.
        let from_plain = (lag.usual - plain).abs().min(Span::TICK / 2);
        let chances: f64 = observations.chunks(32).map(|some| libm::log(some.iter().map(chance).product())).sum();
        chances * OBSERVATION_WEIGHT - from_plain.as_millis() / PLAIN_SCALE.as_millis()
    };
    let best = |lags: &mut dyn Iterator<Item = Lag>| {
        lags.map(|lag| (lag, score(lag))).max_by(|a, b| a.1.total_cmp(&b.1)).map_or(model.lag, |(lag, _)| lag)
    };
    if observations.is_empty() {
        return model.lag;
    }
    let mut lag = model.lag;
    for step in [6, 1].map(Span::millis) {
        lag = best(&mut (-3..=3).map(|n| Lag { usual: lag.usual + Span(n * step.0), ..lag }));
        lag = best(&mut SPREADS.iter().map(|&spread| Lag { spread, ..lag }));
    }
    lag
}

/// Whether the client held an event of some age.
struct Observation {
    age: Span,
    was_held: bool,
    spread: Span,
}

/// Only the slots that a kind's clicks depend on show anything: attacks for a snapping client, and otherwise ticks.
fn observe(clients: &[Client<'_>], histories: &[Vec<usize>], model: &ClientModel) -> Vec<Observation> {
    let mut observations = Vec::new();
    for (client, history) in clients.iter().zip(histories).filter(|(client, _)| client.is_in_doubt) {
        for ((slot, bound), &held) in client.slots.iter().zip(&client.bounds).zip(history) {
            let is_attack = matches!(slot.step, Step::Attack(_));
            // The search knows little of the slots long before a click.
            if is_attack != (model.kind == ClientKind::Snap) || slot.ticks_to_attack > 3 || bound.is_tight() {
                continue;
            }
            let newest_and_next = held.saturating_sub(1)..client.fight.events.len().min(held + 1);
            let seen = newest_and_next.map(|event| Observation {
                age: client.timing.age(event, slot),
                was_held: event < held,
                spread: slot.made.spread,
            });
            // One that is far from the lag, and on the side that it should be, is as likely under any lag that is tried.
            observations.extend(seen.filter(|seen| {
                let (excess, far) = (seen.age - model.lag.usual, Span::millis(30));
                if seen.was_held { excess < far } else { excess + far > Span::ZERO }
            }));
        }
    }
    observations.truncate(MOST_OBSERVATIONS);
    observations
}
