//! Proves that clicks lie on a larger box than the game's.
//!
//! A search can bend the timing to put a stray click on any box: given all its paths, about one time in seven. It
//! cannot do so for most of them. A client that merely leads or trails in some unknown way cannot either, since its
//! clicks stand out on one side of a moving target and sink in on the other.

use super::Client;
use super::calibrate::Trial;
use super::fit::{Fit, NEAR, padding_at};
use super::search::Effort;
use crate::replay::{Click, Hitbox, View};
use crate::timeline::ClientModel;

/// The least enlargement that is looked for, in blocks.
const LEAST_GROWTH: f64 = 2.0 * NEAR;
/// Exact fits that it takes, and they must be at least half of the clicks that are off the game's box.
pub(crate) const LEAST_WITNESSES: usize = 8;
/// Of those, how many must be on a face that is not advancing, and how many on one that is not retreating.
const LEAST_ON_EACH_SIDE: usize = 2;
/// Each round moves the padding to where the last one's clicks were densest.
const ROUNDS: usize = 4;

/// The trial of `model` with a larger padding, if the clicks prove one.
pub(crate) fn prove(clients: &[Client<'_>], mut model: ClientModel) -> Option<Trial> {
    let mut histories: Vec<_> = clients.iter().map(|client| client.plain_history(model.lag.usual)).collect();
    for _ in 0..ROUNDS {
        let padding = densest(larger_paddings(clients, &histories, &model))?;
        if model.larger_padding.replace(padding).is_some_and(|last| (last - padding).abs() < 1e-5) {
            break;
        }
        histories = Trial::run(clients, model, Effort::Glance).histories;
    }
    // Half as many by a glance are worth the cost of a thorough search.
    if Witnesses::count(clients, &histories, &model).exact < LEAST_WITNESSES / 2 {
        return None;
    }
    let trial = Trial::run(clients, model, Effort::Thorough);
    Witnesses::count(clients, &trial.histories, &model).are_proof().then_some(trial)
}

/// Calls `visit` with each click that is not on the game's box, and the padding that it is on, if it shows one.
fn each_stray(
    clients: &[Client<'_>],
    histories: &[Vec<usize>],
    model: &ClientModel,
    mut visit: impl FnMut(&Click, &View, f64),
) {
    for (client, history) in clients.iter().zip(histories) {
        client.replay(history, |click, holding| {
            let view = &holding.view;
            let honest = Fit::of(click, view, model.kind, client.settings.client_padding);
            if let Some(padding) = padding_at(click, view, view.aimed_between(model.kind).1)
                && !view.shape.assumed
                && honest.shows_size()
                && !honest.is_near()
            {
                visit(click, view, padding);
            }
        });
    }
}

fn larger_paddings(clients: &[Client<'_>], histories: &[Vec<usize>], model: &ClientModel) -> Vec<f64> {
    let honest = clients.first().map_or(0.0, |client| client.settings.client_padding);
    let mut paddings = Vec::new();
    each_stray(clients, histories, model, |click, _, padding| {
        paddings.extend((padding >= honest + LEAST_GROWTH + 4.0 * click.rounding).then_some(padding));
    });
    paddings
}

/// The half-sample mode: the narrowest run of half the values, then of half of those, and so on.
fn densest(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let mut run = Some(&values[..]).filter(|all| all.len() >= LEAST_WITNESSES)?;
    while run.len() > 3 {
        let width = |run: &&[f64]| run[run.len() - 1] - run[0];
        run = run.windows(run.len().div_ceil(2)).min_by(|a, b| width(a).total_cmp(&width(b)))?;
    }
    Some(run[run.len() / 2])
}

#[derive(Debug, Default)]
struct Witnesses {
    strays: usize,
    exact: usize,
    not_advancing: usize,
    not_retreating: usize,
}

impl Witnesses {
    fn count(clients: &[Client<'_>], histories: &[Vec<usize>], model: &ClientModel) -> Witnesses {
        let mut witnesses = Witnesses::default();
        each_stray(clients, histories, model, |click, view, _| {
            witnesses.strays += 1;
            let (Some(padding), Some(size)) = (model.larger_padding, view.shape.size) else { return };
            if Fit::of(click, view, model.kind, padding).is_exact() {
                let outward = Hitbox::new(view.aimed_between(model.kind).1, size, padding).nearest_face(click.point);
                let advance = outward.dot(view.newest - view.lerp.previous);
                witnesses.exact += 1;
                witnesses.not_advancing += usize::from(advance <= NEAR);
                witnesses.not_retreating += usize::from(advance >= -NEAR);
            }
        });
        witnesses
    }

    fn are_proof(&self) -> bool {
        self.exact >= LEAST_WITNESSES
            && self.exact * 2 >= self.strays
            && self.not_advancing.min(self.not_retreating) >= LEAST_ON_EACH_SIDE
    }
}
