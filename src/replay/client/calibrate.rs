//! Finds a session's tracker and lag from its clicks.

use super::schedule::Schedule;
use super::search::Client;
use crate::model::Span;
use crate::replay::{Click, ClickKind, View};
use crate::settings::Settings;
use crate::timeline::{Builtin, Calibration, ClientFit, Fight, SessionFacts, Surface};
use strum::VariantArray;

/// What a client needs beyond the shortest round trip: half of RakNet's 10 ms send timer, and a few ms to process.
const PLAIN_PROCESSING: Span = Span::millis(8);
/// Milliseconds from the plain lag that are tried, nearest first, out to a tick and a slow frame.
const COARSE_LAGS: [i64; 9] = [0, 8, -8, 16, 24, 32, 40, 48, 56];
const FINE_LAGS: [i64; 6] = [-6, -4, -2, 2, 4, 6];
/// How far from the plain lag a client is likely to be. It decides where the clicks cannot.
const LAG_SCALE_MS: f64 = 4.0;
/// A wrong step stays in a lerp for a second. This much slack counts a click as soon as most of it has gone.
const SCAN_SLACK: f64 = 0.005;
/// A click lands on a wrong box about once in a thousand, so this many on one tracker's alone are no accident.
const LEAST_FITS: u32 = 4;
/// Fewer clicks than this cannot show that neither tracker fits.
const LEAST_MISFITS: u32 = 12;

/// A fight that has been kept as evidence.
pub(crate) struct Sample {
    pub fight: Fight,
    pub schedule: Schedule,
    /// Unverifiable attacks have invalid clicks here.
    pub clicks: Vec<Click>,
}

/// How many surface clicks fit each tracker alone, both, and neither.
#[derive(Clone, Copy, Debug, Default)]
struct Fits {
    only_snap: u32,
    only_lerp: u32,
    both: u32,
    neither: u32,
}

impl Fits {
    /// The clicks that can tell the trackers apart.
    fn telling(&self) -> u32 {
        self.only_snap + self.only_lerp + self.neither
    }

    fn leader(&self) -> Builtin {
        if self.only_snap >= self.only_lerp { Builtin::Snap } else { Builtin::Lerp }
    }

    fn only(&self, tracker: Builtin) -> u32 {
        match tracker {
            Builtin::Snap => self.only_snap,
            Builtin::Lerp => self.only_lerp,
        }
    }

    fn lead(&self) -> u32 {
        self.only(self.leader())
    }

    /// Whether more than `percent` of the telling clicks fit the leader.
    fn lead_exceeds(&self, percent: u32) -> bool {
        self.lead() >= LEAST_FITS && self.lead() * 100 > self.telling() * percent
    }
}

struct Calibrator<'a> {
    samples: &'a [Sample],
    settings: &'a Settings,
    plain_lag: Span,
}

pub(crate) fn calibrate(samples: &[Sample], facts: &SessionFacts, settings: &Settings) -> Calibration {
    let Settings { client_padding, place_when_unloaded, .. } = *settings;
    let calibrator = Calibrator { samples, settings, plain_lag: facts.client_leg + PLAIN_PROCESSING };
    let (fit, found) = match calibrator.fit(client_padding) {
        Ok(found @ (Surface { tracker: Builtin::Snap, .. }, _)) => (ClientFit::Snap, Some(found)),
        Ok(found) => (ClientFit::Lerp, Some(found)),
        // The clicks may yet lie on a box of another size, which shows the timing just as well.
        Err(telling) if telling >= LEAST_MISFITS => {
            (ClientFit::Neither, calibrator.commonest_padding().and_then(|padding| calibrator.fit(padding).ok()))
        }
        Err(_) => (ClientFit::Unknown, None),
    };
    let (surface, lag) = found.unzip();
    Calibration { fit, lag: lag.unwrap_or(calibrator.plain_lag), surface, client_padding, place_when_unloaded }
}

impl Calibrator<'_> {
    /// Visits each surface click with what the client held, searching with `guide` if one is given.
    fn each_click(&self, lag: Span, guide: Option<Surface>, mut visit: impl FnMut(&Click, &View)) {
        for Sample { fight, schedule, clicks } in self.samples {
            let client = Client { fight, schedule, clicks, settings: self.settings };
            client.replay(&client.held_counts(lag, guide), |index, state| {
                if clicks[index].kind == ClickKind::World {
                    visit(&clicks[index], &state.view);
                }
            });
        }
    }

    fn count(&self, lag: Span, guide: Option<Surface>, padding: f64, slack: f64) -> Fits {
        let mut fits = Fits::default();
        self.each_click(lag, guide, |click, view| {
            match [Builtin::Snap, Builtin::Lerp].map(|tracker| click.fits(view, Surface { tracker, padding }, slack)) {
                [true, true] => fits.both += 1,
                [true, false] => fits.only_snap += 1,
                [false, true] => fits.only_lerp += 1,
                [false, false] => fits.neither += 1,
            }
        });
        fits
    }

    /// The box with this padding on which most telling clicks lie, and the lag. Otherwise, how many are telling.
    fn fit(&self, padding: f64) -> Result<(Surface, Span), u32> {
        let is_exact = self.samples.iter().all(|sample| sample.schedule.is_exact());
        let lag = if is_exact { self.plain_lag } else { self.best_lag(padding) };
        let mut fits = self.count(lag, None, padding, 0.0);
        // On a bad link the plain estimate is often a step off, which only the search can put right.
        if !is_exact && !fits.lead_exceeds(50) && fits.lead_exceeds(5) {
            fits = self.count(lag, Some(Surface { tracker: fits.leader(), padding }), padding, 0.0);
        }
        if fits.lead_exceeds(50) { Ok((Surface { tracker: fits.leader(), padding }, lag)) } else { Err(fits.telling()) }
    }

    /// The middle of the lags that put most clicks on a surface.
    fn best_lag(&self, padding: f64) -> Span {
        let scan = |extra: i64| (extra, self.count(self.plain_lag + Span::millis(extra), None, padding, SCAN_SLACK));
        let mut best = scan(COARSE_LAGS[0]);
        for &extra in &COARSE_LAGS[1..] {
            // A lag at which most clicks fit is within a step of the best one, so the far ones need no look.
            if extra > best.0 + 8 && best.1.lead_exceeds(50) {
                break;
            }
            best = std::cmp::max_by_key(scan(extra), best, |(_, fits)| fits.lead());
        }
        let tracker = best.1.leader();
        // A wrong step spoils one click of a snap client, but the next few of a lerp client.
        let weight_of_click = if tracker == Builtin::Snap { 0.7 } else { 0.3 };
        let score = |(extra, fits): (i64, Fits)| {
            (
                extra as f64,
                f64::from(fits.only(tracker) + fits.both) * weight_of_click - (extra as f64).abs() / LAG_SCALE_MS,
            )
        };
        let scores: Vec<(f64, f64)> =
            FINE_LAGS.iter().map(|step| scan(best.0 + step)).chain([best]).map(score).collect();
        let top = scores.iter().map(|(_, score)| *score).fold(f64::NEG_INFINITY, f64::max);
        let weights = scores.iter().map(|&(extra, score)| (extra, (score - top).exp()));
        let (sum, total) =
            weights.fold((0.0, 0.0), |(sum, total), (extra, weight)| (sum + extra * weight, total + weight));
        // Whole microseconds, so that a last bit which differs between maths libraries changes nothing.
        self.plain_lag + Span((sum / total * 1e3).round() as i64 * 1000)
    }

    /// The padding that would put most clicks on a surface of either tracker's box.
    fn commonest_padding(&self) -> Option<f64> {
        let mut paddings = Vec::new();
        self.each_click(self.plain_lag, None, |click, view| {
            let excess = |&tracker| click.excess(view, Surface { tracker, padding: 0.0 });
            paddings.extend(Builtin::VARIANTS.iter().filter_map(excess).map(|padding| (padding, click.tolerance())));
        });
        paddings.sort_by(|a, b| a.0.total_cmp(&b.0));
        let cluster_from = |start: usize| {
            let (low, tolerance) = paddings[start];
            &paddings[start..paddings.partition_point(|(padding, _)| *padding <= low + tolerance)]
        };
        let densest = (0..paddings.len()).map(cluster_from).max_by_key(|cluster| cluster.len())?;
        densest.get(densest.len() / 2).map(|(padding, _)| *padding)
    }
}
