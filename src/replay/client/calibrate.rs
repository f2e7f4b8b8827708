//! Finds a session's kind of client and its lag from a sample of its clicks.

use super::fit::{Fit, is_telling};
use super::lag::Scan;
use super::search::{Effort, search};
use super::{Client, lag, larger_box};
use crate::model::Span;
use crate::settings::Settings;
use crate::timeline::{Calibration, ClientFit, ClientKind, ClientModel, Lag, SessionFacts};

/// A click lands on a wrong box about once in a hundred, so this many telling fits are no accident.
const LEAST_FITS: usize = 4;
/// Fewer telling clicks than this cannot show that no known client fits.
const LEAST_MISFITS: usize = 12;

/// In any one direction, from the lag that the scan found.
const MOST_STEPS: usize = 2;
/// A step that makes the clicks less than e times likelier is near the top, and no further one is tried.
const LEAST_GAIN: f64 = 1.0;

const MOST_REFINEMENTS: usize = 3;
const SETTLED: Span = Span::millis(2);

/// One model, searched over the sample.
pub(crate) struct Trial {
    pub model: ClientModel,
    pub histories: Vec<Vec<usize>>,
    pub evidence: f64,
    /// The clicks that can tell the kinds apart, and how many of those lie on the game's box.
    telling: usize,
    fits: usize,
    /// How many are exactly on that box or on the model's larger one.
    exact: usize,
}

impl Trial {
    pub(crate) fn run(clients: &[Client<'_>], model: ClientModel, effort: Effort) -> Trial {
        let mut trial = Trial { model, histories: Vec::new(), evidence: 0.0, telling: 0, fits: 0, exact: 0 };
        for client in clients {
            let found = search(client, &model, effort);
            client.replay(&found.history, |click, holding| {
                if is_telling(click, &holding.view) {
                    let fit = Fit::of(click, &holding.view, model.kind, client.settings.client_padding);
                    trial.telling += 1;
                    trial.fits += usize::from(fit.is_near());
                    let growth = model.larger_padding.map(|larger| larger - client.settings.client_padding);
                    trial.exact += usize::from(fit.is_exact() || growth.is_some_and(|by| fit.grown(by).is_exact()));
                }
            });
            trial.evidence += found.evidence;
            trial.histories.push(found.history);
        }
        trial
    }

    fn fits_over(&self, percent: usize) -> bool {
        self.fits >= LEAST_FITS && self.fits * 100 > self.telling * percent
    }

    /// Whether its evidence can be believed. A search that bends the timing at every click can earn as much for a wrong
    /// tracker as a drawn box does for the right one, but it puts few clicks exactly on the box.
    fn is_credible(&self) -> bool {
        self.model.kind == ClientKind::Drawn || self.model.larger_padding.is_some() || self.exact * 4 > self.telling
    }

    /// Nothing else could fit better. A wide search can bring any click near a box, but few exactly onto it.
    fn is_conclusive(&self) -> bool {
        let is_whole = self.fits_over(95) || self.model.larger_padding.is_some();
        self.model.kind != ClientKind::Drawn && is_whole && self.exact * 4 > self.telling * 3
    }

    fn fit(&self) -> ClientFit {
        // With a lag that varies by more than this, a drawn box can be put under nearly any click.
        let is_steady = self.model.lag.spread <= Span::TICK / 2;
        match self.model.kind {
            ClientKind::Snap if self.fits_over(50) => ClientFit::Snap,
            ClientKind::Lerp if self.fits_over(50) => ClientFit::Lerp,
            // A whole tick's travel fits it, and so do over half the clicks on a larger box.
            ClientKind::Drawn if self.fits_over(80) && self.telling >= LEAST_MISFITS && is_steady => ClientFit::Drawn,
            _ if self.telling >= LEAST_MISFITS => ClientFit::Neither,
            _ => ClientFit::Unknown,
        }
    }
}

pub(crate) fn calibrate(clients: &[Client<'_>], facts: &SessionFacts, settings: &Settings) -> Calibration {
    let plain = facts.client_leg + lag::PROCESSING;
    let mut scan = Scan::new(clients, plain);
    let mut best = likeliest(clients, &mut scan);
    // While the target only flees, a drawn box that is larger looks much like one that lags more.
    let is_doubtful = best.fit() == ClientFit::Drawn
        && best.model.larger_padding.is_none()
        && scan.candidates().into_iter().any(|model| {
            model.kind == ClientKind::Drawn && larger_box::evidence_if_always(clients, model) > Some(best.evidence)
        });

    if best.model.kind != ClientKind::Drawn && !best.is_conclusive() && best.fits_over(50) {
        // The scan can be a tick out, which a search half makes up for.
        let climbed = climb(clients, Trial::run(clients, best.model, Effort::Glance)).model;
        best = likelier(best, Trial::run(clients, climbed, Effort::Thorough));
    }
    let mut model = best.model;
    if model.kind != ClientKind::Drawn {
        // Where the clicks cannot tell, a history follows the lag that it was searched with. So search until that holds.
        for _ in 0..MOST_REFINEMENTS {
            model.lag = lag::refine(clients, &best.histories, &best.model, plain);
            if (model.lag.usual - best.model.lag.usual).abs() <= SETTLED {
                break;
            }
            let effort = if best.is_conclusive() { Effort::Glance } else { Effort::Thorough };
            let lag = Lag { spread: model.lag.spread.max(best.model.lag.spread), ..model.lag };
            best = Trial::run(clients, ClientModel { lag, ..model }, effort);
        }
    }
    if !best.is_conclusive() {
        // Clicks that stay off the box show that the lag varies more than the history admits.
        model.lag.spread = model.lag.spread.max(best.model.lag.spread);
    }
    let Settings { client_padding, place_when_unloaded, .. } = *settings;
    let fit = if is_doubtful { ClientFit::Neither } else { best.fit() };
    Calibration { fit, model, client_padding, place_when_unloaded }
}

/// Tries the candidates on the game's box and on a larger one, cheapest first, and stops once nothing could be likelier.
fn likeliest(clients: &[Client<'_>], scan: &mut Scan<'_>) -> Trial {
    let nearest = scan.nearest();
    let mut first = (nearest.kind != ClientKind::Drawn).then(|| Trial::run(clients, nearest, Effort::Glance));
    if let Some(glance) = first.take_if(|glance| glance.is_conclusive()) {
        return glance;
    }
    if let Some(glance) = first.as_ref().filter(|glance| glance.exact * 2 > glance.telling) {
        // So many exact fits are no accident, and the rest mostly lack only a better lag or a wider search.
        let usual = lag::refine(clients, &glance.histories, &nearest, scan.plain).usual;
        let closer = Trial::run(clients, ClientModel { lag: Lag::around(usual), ..nearest }, Effort::Thorough);
        if closer.is_conclusive() {
            return closer;
        }
    }

    let candidates = scan.candidates();
    let (favourite, mut glances) = (candidates[0], Vec::new());
    for &model in &candidates {
        let known = first.take_if(|glance| glance.model == model);
        let glance = known.unwrap_or_else(|| Trial::run(clients, model, Effort::Glance));
        if glance.is_conclusive() {
            return glance;
        }
        glances.push(glance);
        // A plainly larger box is the scan's favourite too.
        if model == favourite
            && model.kind != ClientKind::Drawn
            && let Some(larger) = larger_box::prove(clients, model)
        {
            if larger.is_conclusive() {
                return larger;
            }
            glances.push(larger);
        }
    }
    // The drawn box first, since what it leaves unexplained decides whether the others are worth a closer look.
    glances.sort_by_key(|glance| glance.model.kind != ClientKind::Drawn);
    let mut best = look_closer(clients, glances.remove(0));
    let explains_all = best.fits_over(95);
    for glance in glances {
        // Even when every tick is a coin toss, a glance puts more of a tracker's own clicks exactly on its box.
        let is_hopeless = explains_all && glance.exact * 25 < glance.telling;
        best = likelier(best, if is_hopeless { glance } else { look_closer(clients, glance) });
    }
    for model in candidates {
        // A snap tracker's timing is easy to see, so if the scan did not favour it, it does not fit.
        let is_untried = model.kind == ClientKind::Drawn || (model != favourite && model.kind == ClientKind::Lerp);
        if is_untried && !best.is_conclusive() && !best.fits_over(97) {
            best = larger_box::prove(clients, model).into_iter().fold(best, likelier);
        }
    }
    best
}

fn look_closer(clients: &[Client<'_>], mut glance: Trial) -> Trial {
    // A wrong kind misses nearly every click, and a closer look would take long to show nothing.
    if !glance.fits_over(20) || glance.model.larger_padding.is_some() {
        return glance;
    }
    if glance.model.kind == ClientKind::Drawn {
        glance = climb(clients, glance);
    }
    if glance.fits == glance.telling { glance } else { Trial::run(clients, glance.model, Effort::Thorough) }
}

/// Moves the lag for as long as the evidence grows. Clicks on a drawn box correct a history too little for
/// [`lag::refine`], which would find in it whatever lag it was searched with.
fn climb(clients: &[Client<'_>], mut best: Trial) -> Trial {
    type Move = fn(Lag) -> Lag;
    let shifts: [Move; 2] =
        [|lag| Lag { usual: lag.usual + lag.spread, ..lag }, |lag| Lag { usual: lag.usual - lag.spread, ..lag }];
    let scalings: [Move; 2] =
        [|lag| Lag { spread: lag.spread / 2, ..lag }, |lag| Lag { spread: lag.spread + lag.spread, ..lag }];
    let mut tried = vec![best.model.lag];
    for opposites in [shifts, scalings, shifts].iter().filter(|_| clients.iter().any(|client| client.is_in_doubt)) {
        let start = best.model.lag;
        for step in opposites {
            for _ in 0..MOST_STEPS {
                let (lag, before) = (step(best.model.lag), best.evidence);
                if tried.contains(&lag) {
                    break;
                }
                tried.push(lag);
                let next = Trial::run(clients, ClientModel { lag, ..best.model }, Effort::Glance);
                if next.evidence > before {
                    best = next;
                }
                if best.evidence < before + LEAST_GAIN {
                    break;
                }
            }
            if best.model.lag != start {
                break;
            }
        }
    }
    best
}

fn likelier(one: Trial, other: Trial) -> Trial {
    if (other.is_credible(), other.evidence) > (one.is_credible(), one.evidence) { other } else { one }
}
