//! Finds a session's tracker and lag from its clicks.

use super::Settings;
use super::click::{Click, ClickKind};
use super::received::Client;
use super::schedule::Schedule;
use crate::model::Span;
use crate::timeline::{Calibration, ClientFit, Fight, SessionFacts};
use crate::tracker::Builtin;

/// Lags are tried from a little under the shortest round trip, which jitter can beat, to a tick past a slow frame.
const LAGS: std::ops::RangeInclusive<i64> = -10..=70;
const COARSE_STEP: usize = 8;
/// What a client needs beyond the shortest round trip when its clicks do not say: to process, and to send.
const PLAIN_PROCESSING: Span = Span::millis(5);
/// A wrong step stays in a lerp for a second. This much slack counts a click as soon as most of it has gone.
const SCAN_SLACK: f64 = 0.005;
/// A click lands on a wrong box about once in a thousand, so this many on one tracker's alone are no accident.
const LEAST_FITS: u32 = 4;
/// Fewer clicks than this cannot show that neither tracker fits.
const LEAST_MISFITS: u32 = 12;

/// A fight that has been kept as evidence.
pub struct Sample {
    pub fight: Fight,
    pub schedule: Schedule,
    /// Unverifiable attacks have invalid clicks here.
    pub clicks: Vec<Click>,
}

impl Sample {
    fn client<'a>(&'a self, settings: &'a Settings) -> Client<'a> {
        Client { fight: &self.fight, schedule: &self.schedule, clicks: &self.clicks, settings }
    }
}

/// How many surface clicks fit each tracker alone, both, and neither.
#[derive(Clone, Copy, Debug, Default)]
struct Fits {
    only: [u32; 2],
    both: u32,
    neither: u32,
}

impl Fits {
    fn count(&mut self, client: &Client<'_>, counts: impl IntoIterator<Item = usize>, slack: f64) {
        client.replay(counts, |index, state| {
            let click = &client.clicks[index];
            if click.kind == ClickKind::World {
                match [Builtin::Snap, Builtin::Lerp]
                    .map(|tracker| click.fits(&state.view, tracker, client.settings.padding, slack))
                {
                    [true, true] => self.both += 1,
                    [true, false] => self.only[0] += 1,
                    [false, true] => self.only[1] += 1,
                    [false, false] => self.neither += 1,
                }
            }
        });
    }

    /// Of the clicks that tell the trackers apart, whether more than `percent` fit this one.
    fn favours(&self, tracker: Builtin, percent: u32) -> bool {
        let fitting = self.only[tracker as usize];
        fitting >= LEAST_FITS && fitting * 100 > (self.only[0] + self.only[1] + self.neither) * percent
    }
}

pub fn calibrate(samples: &[Sample], facts: &SessionFacts, settings: &Settings) -> Calibration {
    let scan = |lag: Span, slack: f64| {
        let mut fits = Fits::default();
        samples
            .iter()
            .for_each(|sample| fits.count(&sample.client(settings), sample.schedule.held_counts(lag, 0.0), slack));
        fits
    };
    let plain_lag = facts.client_leg + PLAIN_PROCESSING;
    let is_exact = samples.iter().all(|sample| sample.schedule.is_exact());
    let (tracker, lag) = if is_exact {
        let fits = scan(plain_lag, 0.0);
        (if fits.only[0] >= fits.only[1] { Builtin::Snap } else { Builtin::Lerp }, plain_lag)
    } else {
        let (tracker, extra) = best_lag(|extra| scan(facts.client_leg + Span::millis(extra), SCAN_SLACK));
        (tracker, facts.client_leg + extra)
    };
    let mut fits = scan(lag, 0.0);
    // On a bad link the plain estimate is often a step off, which only the search can put right.
    if !is_exact && !fits.favours(tracker, 50) && fits.favours(tracker, 5) {
        fits = Fits::default();
        for client in samples.iter().map(|sample| sample.client(settings)) {
            fits.count(&client, client.held_counts(lag, Some(tracker)), 0.0);
        }
    }
    let (fit, lag) = match tracker {
        Builtin::Snap if fits.favours(tracker, 50) => (ClientFit::Snap, lag),
        Builtin::Lerp if fits.favours(tracker, 50) => (ClientFit::Lerp, lag),
        _ if fits.only[0] + fits.only[1] + fits.neither >= LEAST_MISFITS => (ClientFit::Neither, plain_lag),
        _ => (ClientFit::Unknown, plain_lag),
    };
    Calibration { fit, lag, padding: settings.padding, place_when_unloaded: settings.place_when_unloaded }
}

/// The tracker that fits most clicks at any lag, and the middle of the lags at which it does.
fn best_lag(scan: impl Fn(i64) -> Fits) -> (Builtin, Span) {
    let coarse: Vec<(i64, Fits)> = LAGS.step_by(COARSE_STEP).map(|lag| (lag, scan(lag))).collect();
    let most = |tracker: Builtin| coarse.iter().map(|(_, fits)| fits.only[tracker as usize]).max();
    let tracker = if most(Builtin::Snap) >= most(Builtin::Lerp) { Builtin::Snap } else { Builtin::Lerp };
    let score = |fits: &Fits| f64::from(fits.only[tracker as usize] + fits.both);
    let all: Vec<(i64, f64)> = LAGS.map(|lag| (lag, score(&scan(lag)))).collect();
    let top = all.iter().map(|(_, score)| *score).fold(0.0, f64::max);
    let weights = all.iter().map(|&(lag, score)| (lag as f64, (score - top).exp()));
    let (sum, total) = weights.fold((0.0, 0.0), |(sum, total), (lag, weight)| (sum + lag * weight, total + weight));
    (tracker, Span((sum / total * 1e6) as i64))
}
