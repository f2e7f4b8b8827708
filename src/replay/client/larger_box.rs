//! Proves that clicks lie on a larger box than the game's.
//!
//! A search can bend the timing to put a stray click on any box, but it cannot do so for most of them. A client that
//! merely leads or trails in some unknown way cannot either, since how far its clicks stand out goes with the target's
//! speed.

use super::Client;
use super::calibrate::Trial;
use super::fit::{Fit, NEAR};
use super::search::Effort;
use crate::replay::{ClickKind, Hitbox};
use crate::settings::Settings;
use crate::timeline::{ClientKind, ClientModel};
use glam::DVec3;

/// The least enlargement that is looked for, in blocks.
const LEAST_GROWTH: f64 = 2.0 * NEAR;
/// The share of an honest client's strays that a search is taken to bend exactly onto some larger box. In the
/// simulator it is about a tenth, and at worst this.
const BENT: f64 = 1.0 / 3.0;
const MOST_BY_CHANCE: f64 = 1e-5;
/// The fewest exact fits that are so unlikely.
pub(crate) const LEAST_WITNESSES: usize = 11;
/// Each round moves the padding to where the last one's strays were likeliest.
const ROUNDS: usize = 4;
/// The strays whose own paddings are tried in a round.
const MOST_CANDIDATES: usize = 24;

/// A click that is off the game's box.
struct Stray {
    fit: Fit,
    /// How fast the face that it is on moves outwards, in blocks over the last few ticks.
    advance: f64,
}

/// The trial of `model` with a larger padding, if the clicks prove one.
pub(crate) fn prove(clients: &[Client<'_>], mut model: ClientModel) -> Option<Trial> {
    let honest = clients.first()?.settings.client_padding;
    let (mut found, mut growth) = (plain_strays(clients, &model), 0.0);
    for _ in 0..ROUNDS {
        let last = std::mem::replace(&mut growth, likeliest_growth(&found)?);
        if (growth - last).abs() < NEAR / 100.0 {
            break;
        }
        model.larger_padding = Some(honest + growth);
        found = strays(clients, &Trial::run(clients, model, Effort::Glance).histories, &model);
    }
    // Half as many by a glance are worth the cost of a thorough search.
    if witnesses(&found, growth).count() < LEAST_WITNESSES / 2 {
        return None;
    }
    let trial = Trial::run(clients, model, Effort::Thorough);
    are_proof(&strays(clients, &trial.histories, &model), growth, model.kind).then_some(trial)
}

/// The evidence for `model` if every click were on the larger box that its strays suggest. It proves nothing.
pub(crate) fn evidence_if_always(clients: &[Client<'_>], model: ClientModel) -> Option<f64> {
    let settings = clients.first()?.settings;
    let growth = likeliest_growth(&plain_strays(clients, &model))?;
    let larger = Settings { client_padding: settings.client_padding + growth, ..*settings };
    let clients: Vec<_> = clients.iter().map(|client| Client::new(client.fight, client.clicks, &larger)).collect();
    Some(Trial::run(&clients, model, Effort::Glance).evidence)
}

fn plain_strays(clients: &[Client<'_>], model: &ClientModel) -> Vec<Stray> {
    let histories: Vec<_> = clients.iter().map(|client| client.plain_history(model.lag.usual)).collect();
    strays(clients, &histories, model)
}

fn strays(clients: &[Client<'_>], histories: &[Vec<usize>], model: &ClientModel) -> Vec<Stray> {
    let mut strays = Vec::new();
    for (client, history) in clients.iter().zip(histories) {
        // For each face, how far out its last stray was.
        let mut planes: Vec<(DVec3, f64)> = Vec::new();
        client.replay(history, |click, holding| {
            let view = &holding.view;
            let fit = Fit::of(click, view, model.kind, client.settings.client_padding);
            let is_stray = click.kind == ClickKind::World && view.placed && !view.shape.assumed && !fit.is_near();
            if let Some(size) = view.shape.size.filter(|_| is_stray) {
                let outward = Hitbox::new(view.aimed_between(model.kind).1, size, 0.0).nearest_face(click.point);
                // A client whose moves are held up clicks one stale box again and again, which is one piece of evidence.
                let plane = outward.dot(click.point);
                let last = planes.extract_if(.., |(face, _)| *face == outward).next();
                planes.push((outward, plane));
                if last.is_some_and(|(_, last)| (last - plane).abs() <= NEAR) {
                    return;
                }
                strays.push(Stray { fit, advance: outward.dot(view.newest - view.lerp.previous) });
            }
        });
    }
    strays
}

fn likeliest_growth(strays: &[Stray]) -> Option<f64> {
    let mut outside: Vec<Fit> = strays.iter().map(|stray| stray.fit).filter(|fit| fit.least >= LEAST_GROWTH).collect();
    if outside.len() < LEAST_WITNESSES {
        return None;
    }
    // The narrowest say most. Rounding the bands keeps those that are alike in their order.
    outside.sort_by_key(|fit| (fit.band() / NEAR) as u64);
    let score = |growth: f64| outside.iter().map(|fit| libm::log(fit.grown(growth).likelihood())).sum::<f64>();
    let candidates = outside.iter().take(MOST_CANDIDATES).map(|fit| fit.least.midpoint(fit.most));
    let (best, _) = candidates.map(|growth| (growth, score(growth))).max_by(|a, b| a.1.total_cmp(&b.1))?;
    let fitting = outside.iter().filter(|fit| fit.grown(best).is_exact());
    let (least, most) = fitting.fold((0.0, f64::MAX), |(least, most), fit| (fit.least.max(least), fit.most.min(most)));
    Some(least.midpoint(most))
}

/// The strays that can tell this growth from an error of timing. On a drawn box, that takes a face that moves slowly.
fn sharp(strays: &[Stray], growth: f64) -> impl Iterator<Item = &Stray> + Clone {
    strays.iter().filter(move |stray| stray.fit.band() <= growth / 2.0)
}

fn witnesses(strays: &[Stray], growth: f64) -> impl Iterator<Item = &Stray> + Clone {
    sharp(strays, growth).filter(move |stray| stray.fit.grown(growth).is_exact())
}

fn are_proof(strays: &[Stray], growth: f64, kind: ClientKind) -> bool {
    let mut advances: Vec<f64> = witnesses(strays, growth).map(|stray| stray.advance).collect();
    advances.sort_by(f64::total_cmp);
    let (count, of) = (advances.len(), sharp(strays, growth).count());
    // The second from each end, so that no single click decides.
    let [_, low, .., high, _] = advances[..] else { return false };
    let are_at_many_speeds = high - low + NEAR >= low.abs().max(high.abs()) / 2.0;
    // A band is easier to hit than a surface.
    let are_most = if kind == ClientKind::Drawn { count * 4 >= of * 3 } else { count * 2 >= of };
    are_most && are_at_many_speeds && by_chance(count, of) <= MOST_BY_CHANCE
}

/// Chernoff's bound on the chance that a search bends `count` or more of `of` strays onto a box.
fn by_chance(count: usize, of: usize) -> f64 {
    let part = |n: usize, chance: f64| if n == 0 { 0.0 } else { n as f64 * libm::log(chance * of as f64 / n as f64) };
    libm::exp(part(count, BENT) + part(of - count, 1.0 - BENT))
}
