//! What the client held at each attack, and whether its click lies on that.

mod calibrate;
mod schedule;
mod search;

pub(crate) use calibrate::{Sample, calibrate};
pub(crate) use schedule::Schedule;
pub(crate) use search::{Arrival, Holding};

use super::server::Confirmed;
use super::{Click, ClickKind, Cue, Hitbox, Status, Step};
use crate::model::{Carrier, Span};
use crate::settings::Settings;
use crate::timeline::{Builtin, Calibration, Change, ClientFit, Fight, Size, Surface};
use glam::DVec3;
use search::Client;
use std::cell::LazyCell;

/// The odds, as a log, beyond which an arrival time is no longer taken as plausible: about 1 in 50.
const PLAUSIBLE: f64 = 4.0;
/// A foul is unexplained only if it stays so out to these odds, about 1 in 8,000.
const CONCEIVABLE: f64 = 9.0;
/// How much later than the plain estimate a client may be when its clicks have not shown its lag: a slow frame.
const UNFITTED_DOUBT: Span = Span::millis(17);

/// A value under the best estimate of arrival times, and under the earliest and the latest plausible ones.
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

/// Where a click lies against what an honest client can have held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    OnBoxOf(Builtin),
    Unsure,
    OutsideEveryBox,
}

/// The client at one attack.
#[derive(Clone, Copy, Debug)]
pub struct ClientSide {
    pub holding: Timings<Holding>,
    pub standing: Standing,
}

pub(crate) struct Reconstruction {
    /// One per attack.
    pub attacks: Vec<ClientSide>,
    pub arrivals: Vec<Arrival>,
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

pub(crate) fn reconstruct(
    fight: &Fight,
    server: &[Result<Confirmed, Status>],
    clicks: &[Click],
    carrier: Carrier,
    calibration: &Calibration,
    settings: &Settings,
) -> Reconstruction {
    let schedule = Schedule::new(fight, carrier);
    let client = Client { fight, schedule: &schedule, clicks, settings };
    let likely = client.held_counts(calibration.lag, calibration.surface);
    let mut script = Vec::new();
    write_script(&client, &likely, &mut script);
    let arrivals = client.arrivals(&likely);
    let holdings = if schedule.is_exact() {
        Timings::alike(client.states(&likely))
    } else {
        let (earliest, latest) = bounds(&client, calibration, PLAUSIBLE);
        write_script(&client, &earliest, &mut script);
        write_script(&client, &latest, &mut script);
        Timings { likely, earliest, latest }.map(|counts| client.states(counts))
    };
    let extremes = LazyCell::new(|| {
        let (earliest, latest) = bounds(&client, calibration, CONCEIVABLE);
        (client.states(&earliest), client.states(&latest))
    });
    let side = |(index, (click, server)): (usize, (&Click, &Result<Confirmed, Status>))| {
        let holding = holdings.map(|states| states[index]);
        let standing = match (own_tracker(click, &holding.likely, calibration.fit, settings), server) {
            (Some(tracker), _) => Standing::OnBoxOf(tracker),
            (None, Ok(server)) if !server.view.shape.assumed => {
                let (earliest, latest) = (&extremes.0[index], &extremes.1[index]);
                let states = [earliest, &holding.earliest, &holding.likely, &holding.latest, latest];
                let held = could_have_held(&client, click, states, server.size, calibration.fit);
                if held { Standing::Unsure } else { Standing::OutsideEveryBox }
            }
            (None, _) => Standing::Unsure,
        };
        ClientSide { holding, standing }
    };
    Reconstruction { attacks: clicks.iter().zip(server).enumerate().map(side).collect(), arrivals, script }
}

/// The earliest and the latest timing that are less unlikely than `odds`.
fn bounds(client: &Client<'_>, calibration: &Calibration, odds: f64) -> (Vec<usize>, Vec<usize>) {
    let doubt = if calibration.surface.is_some() { Span::ZERO } else { UNFITTED_DOUBT };
    let counts = |lag, bar| client.schedule.held_counts(lag, bar).collect();
    (counts(calibration.lag, -odds), counts(calibration.lag + doubt, odds))
}

fn write_script(client: &Client<'_>, counts: &[usize], script: &mut Vec<Cue>) {
    // An attack on a target that is not there yet still gets a query, which the last fight must not answer.
    script.push(Cue::Spawn(DVec3::ZERO));
    let (mut written, mut is_placed) = (0, false);
    for (slot, &held) in client.schedule.slots.iter().zip(counts) {
        for event in client.fight.events.get(written..held).unwrap_or_default() {
            match event.change {
                Change::Move(step) if is_placed => script.push(Cue::Move(step)),
                Change::Spawn { feet } | Change::Move(crate::timeline::Move { feet, .. }) => {
                    script.push(Cue::Spawn(feet));
                    is_placed = true;
                }
                Change::Remove => is_placed = false,
                Change::Shape(_) => {}
            }
        }
        written = written.max(held);
        script.push(match slot.step {
            Step::Tick(_) => Cue::Tick,
            Step::Attack(_) => Cue::Query,
        });
    }
}

/// The tracker on whose box the click lies.
fn own_tracker(click: &Click, holding: &Holding, fit: ClientFit, settings: &Settings) -> Option<Builtin> {
    // An eye inside a box is weak evidence, which counts only for the tracker that the session has shown.
    let candidates: &[Builtin] = match (click.kind, fit) {
        (ClickKind::World, ClientFit::Lerp) => &[Builtin::Lerp, Builtin::Snap],
        (ClickKind::World, _) => &[Builtin::Snap, Builtin::Lerp],
        (_, ClientFit::Snap) => &[Builtin::Snap],
        (_, ClientFit::Lerp) => &[Builtin::Lerp],
        _ => &[],
    };
    let fits =
        |&tracker: &Builtin| click.fits(&holding.view, Surface { tracker, padding: settings.client_padding }, 0.0);
    candidates.iter().copied().find(fits)
}

/// Whether any box of either tracker holds the click, in these states from the earliest timing to the latest.
fn could_have_held(client: &Client<'_>, click: &Click, states: [&Holding; 5], size: Size, fit: ClientFit) -> bool {
    let [earliest, _, best, _, latest] = states;
    let views = states.map(|state| &state.view);
    let sizes = views.iter().filter_map(|view| view.shape.size);
    let size = sizes.fold(size, |a, b| Size { width: a.width.max(b.width), height: a.height.max(b.height) });
    let allowed = client.settings.threshold + click.rounding;
    let holds = |from: DVec3, to: DVec3| {
        Hitbox::new(from, size, client.settings.client_padding).swept_offset(to - from, click.point).length() <= allowed
    };
    let in_doubt = &client.fight.events[best.held.min(latest.held)..best.held.max(earliest.held)];
    let arrived = in_doubt.iter().filter_map(|event| match event.change {
        Change::Move(step) => Some(step.feet),
        Change::Spawn { feet } => Some(feet),
        _ => None,
    });
    let mut snap = [best.view.newest, latest.view.newest].into_iter().chain(arrived);
    // The game draws, and aims at, positions between two ticks.
    let drawn = views.map(|view| (view.lerp.previous, view.lerp.current));
    let mut lerp = drawn.into_iter().chain(views.windows(2).map(|pair| (pair[0].lerp.current, pair[1].lerp.current)));
    (fit != ClientFit::Lerp && snap.any(|feet| holds(feet, feet)))
        || (fit != ClientFit::Snap && lerp.any(|(from, to)| holds(from, to)))
}
