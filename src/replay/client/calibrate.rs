//! Finds a session's kind of client and its lag from a sample of its clicks.

use super::fit::{Fit, is_telling};
use super::search::{Effort, search};
use super::{Client, lag, larger_box};
use crate::settings::Settings;
use crate::timeline::{Calibration, ClientFit, ClientKind, ClientModel, Lag, SessionFacts};

/// A click lands on a wrong box about once in a hundred, so this many telling fits are no accident.
const LEAST_FITS: usize = 4;
/// Fewer telling clicks than this cannot show that no known client fits.
const LEAST_MISFITS: usize = 12;

/// One model, searched over the sample.
pub(crate) struct Trial {
    pub model: ClientModel,
    pub histories: Vec<Vec<usize>>,
    evidence: f64,
    /// The clicks that can tell the kinds apart, and how many of those lie on the game's box.
    telling: usize,
    fits: usize,
}

impl Trial {
    pub(crate) fn run(clients: &[Client<'_>], model: ClientModel, effort: Effort) -> Trial {
        let mut trial = Trial { model, histories: Vec::new(), evidence: 0.0, telling: 0, fits: 0 };
        for client in clients {
            let found = search(client, &model, effort);
            client.replay(&found.history, |click, holding| {
                if is_telling(click, &holding.view) {
                    let fit = Fit::of(click, &holding.view, model.kind, client.settings.client_padding);
                    trial.telling += 1;
                    trial.fits += usize::from(fit.is_near());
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

    /// Nothing else could fit better.
    fn is_conclusive(&self) -> bool {
        self.model.kind != ClientKind::Drawn && self.fits_over(95)
    }

    fn fit(&self) -> ClientFit {
        match self.model.kind {
            ClientKind::Snap if self.fits_over(50) => ClientFit::Snap,
            ClientKind::Lerp if self.fits_over(50) => ClientFit::Lerp,
            // A whole tick's travel fits it, and so do over half the clicks on a larger box.
            ClientKind::Drawn if self.fits_over(80) && self.telling >= LEAST_MISFITS => ClientFit::Drawn,
            _ if self.telling >= LEAST_MISFITS => ClientFit::Neither,
            _ => ClientFit::Unknown,
        }
    }
}

pub(crate) fn calibrate(clients: &[Client<'_>], facts: &SessionFacts, settings: &Settings) -> Calibration {
    let plain = facts.client_leg + lag::PROCESSING;
    let candidates: Vec<ClientModel> = lag::scan(clients, plain)
        .iter()
        .map(|rough| ClientModel { kind: rough.kind, lag: Lag::around(rough.lag), larger_padding: None })
        .collect();

    let mut best = try_honest(clients, candidates[0]);
    for &model in &candidates[1..] {
        if !best.is_conclusive() {
            best = likelier(best, try_honest(clients, model));
        }
    }
    if !best.is_conclusive() {
        best = candidates.iter().filter_map(|&model| larger_box::prove(clients, model)).fold(best, likelier);
    }

    let mut model = ClientModel { lag: lag::refine(clients, &best.histories, &best.model, plain), ..best.model };
    if !best.is_conclusive() {
        // The better timing may bring more clicks onto a box.
        best = Trial::run(clients, model, Effort::Thorough);
        model.lag = lag::refine(clients, &best.histories, &model, plain);
    }
    let Settings { client_padding, place_when_unloaded, .. } = *settings;
    Calibration { fit: best.fit(), model, client_padding, place_when_unloaded }
}

fn try_honest(clients: &[Client<'_>], model: ClientModel) -> Trial {
    let glance = Trial::run(clients, model, Effort::Glance);
    // A wrong kind misses nearly every click, and searching wide after each would take long to show nothing.
    if glance.fits_over(20) && !glance.is_conclusive() { Trial::run(clients, model, Effort::Thorough) } else { glance }
}

fn likelier(one: Trial, other: Trial) -> Trial {
    if other.evidence > one.evidence { other } else { one }
}
