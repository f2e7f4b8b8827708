//! Puts the server's side and the client's side of a fight together, attack by attack.

use super::cause::Evidence;
use super::click::Click;
use super::confirmed::{Confirmed, positions};
use super::received::{Arrival, Client};
use super::schedule::{Schedule, Step};
use super::session::{SessionAudit, clicks, confirm};
use super::{
    AttackRecord, ClickKind, CpsRule, Deviation, Hitbox, Measured, ModelResult, Outcome, PerModel, Replay, Settings,
    Shot, Status,
};
use crate::model::Span;
use crate::timeline::{Attack, Calibration, Change, Fight, Size};
use crate::tracker::Builtin;
use crate::tracker::external::{self, ExternalTracker, TrackerError};
use glam::DVec3;
use std::cell::LazyCell;

/// The odds, as a log, beyond which an arrival time is no longer taken as plausible: about 1 in 50.
const PLAUSIBLE: f64 = 4.0;
/// A foul is unexplained only if it stays so out to these odds, about 1 in 8,000.
const CONCEIVABLE: f64 = 9.0;
/// How much later than the plain estimate a client may be when its clicks have not shown its lag: a slow frame.
const UNFITTED_DOUBT: Span = Span::millis(17);

/// The least difference in position that a table shows.
const VISIBLE: f64 = 5e-4;

/// Returns a record for each attack, and when the client had each event.
pub fn audit_fight(
    fight: &Fight,
    session: &SessionAudit,
    settings: &Settings,
    externals: &mut [ExternalTracker],
) -> Result<(Vec<AttackRecord>, Vec<Arrival>), TrackerError> {
    let confirmed = confirm(fight, &session.facts, settings);
    let clicks = clicks(fight, &confirmed, settings);
    let schedule = Schedule::new(fight, session.facts.carrier);
    let client = Client { fight, schedule: &schedule, clicks: &clicks, settings };
    let timings = timings(&client, session);
    // With exact arrivals there is one timing, which then stands for all three.
    let timing = |which: usize| which.min(timings.len() - 1);
    let states: Vec<_> = timings.iter().map(|counts| client.states(counts)).collect();
    let extremes = LazyCell::new(|| bounds(&client, session, CONCEIVABLE).map(|counts| client.states(&counts)));
    let attacks = fight.attacks.len();
    let answers = externals.iter_mut().map(|tracker| tracker.run(script(&client, &timings), attacks * timings.len()));
    let answers: Vec<Vec<DVec3>> = answers.collect::<Result<_, _>>()?;

    let records = fight.attacks.iter().zip(&confirmed).enumerate().map(|(index, (attack, server))| {
        let server = match server {
            Ok(server) if attack.click.is_some() => server,
            _ => {
                let status = server.err().unwrap_or(Status::InvalidClick);
                return record(attack, &Click::of(attack, None, settings.client_padding), status, None, settings);
            }
        };
        let click = &clicks[index];
        let client = [0, 1, 2].map(|which| &states[timing(which)][index]);
        let extremes = &|| extremes.each_ref().map(|states| states[index]);
        let evidence =
            Evidence { click, server, client, extremes, events: &fight.events, fit: session.calibration.fit, settings };
        let outside = answers.iter().map(|feet| [0, 1, 2].map(|which| feet[timing(which) * attacks + index]));
        let status = match click.kind {
            _ if server.view.shape.assumed => Status::SizeAssumed,
            ClickKind::Zero => Status::NoClick,
            _ => Status::Judged,
        };
        record(attack, click, status, Some(measure(attack, &evidence, outside, session)), settings)
    });
    Ok((records.collect(), client.arrivals(&timings[0])))
}

/// The events held at each slot under the best estimate and, if that is not exact, the earliest and latest.
fn timings(client: &Client<'_>, session: &SessionAudit) -> Vec<Vec<usize>> {
    let mut timings = vec![client.held_counts(session.calibration.lag, session.calibration.surface)];
    if !client.schedule.is_exact() {
        timings.extend(bounds(client, session, PLAUSIBLE));
    }
    timings
}

/// The earliest and the latest timing that are less unlikely than `odds`.
fn bounds(client: &Client<'_>, session: &SessionAudit, odds: f64) -> [Vec<usize>; 2] {
    let Calibration { lag, surface, .. } = session.calibration;
    let doubt = if surface.is_some() { Span::ZERO } else { UNFITTED_DOUBT };
    [(lag, -odds), (lag + doubt, odds)].map(|(lag, bar)| client.schedule.held_counts(lag, bar).collect())
}

fn record(
    attack: &Attack,
    click: &Click,
    status: Status,
    measured: Option<Measured>,
    settings: &Settings,
) -> AttackRecord {
    AttackRecord {
        number: attack.number,
        at: attack.at,
        eye: attack.eye,
        click: attack.click,
        click_kind: click.kind,
        cps: if settings.cps == CpsRule::Swings { attack.swings } else { attack.hits },
        status,
        measured,
    }
}

fn measure(
    attack: &Attack,
    evidence: &Evidence<'_>,
    outside: impl Iterator<Item = [DVec3; 3]>,
    session: &SessionAudit,
) -> Measured {
    let Evidence { click, server, client, settings, .. } = *evidence;
    let models = PerModel::from_fn(|model| {
        let positions = positions(&server.view, model);
        let recorded = click.is_recorded().then(|| Deviation::measure(click.point, positions, server.size, settings));
        let foul = recorded.filter(|deviation| deviation.is_foul(settings));
        let foul = foul.map(|deviation| (session.foul_number(model, attack.number), evidence.cause(model, deviation)));
        ModelResult { positions, recorded, foul }
    });
    let sizes = client.map(|state| state.view.shape.size.unwrap_or(server.size));
    let shooter = Shooter { eye: attack.eye, ray: click.ray(attack), server, settings };
    let own = evidence.own_tracker();
    let builtin = Builtin::ALL.iter().map(|&tracker| {
        // The click proves where the client's own tracker was, whatever the timing.
        let timings = if own == Some(tracker) { [0; 3] } else { [0, 1, 2] };
        // An estimate can leave the client without a target that the server has confirmed, and that it did attack.
        let view = |which: usize| if client[which].view.placed { &client[which].view } else { &server.view };
        shooter.replay(timings.map(|which| view(which).feet(tracker)), timings.map(|which| sizes[which]))
    });
    Measured {
        since_confirmation: server.since_confirmation,
        round_trip: server.round_trip + session.facts.server_leg,
        confirmed_size: server.size,
        received_size: sizes[0],
        speed: server.view.lerp.current.distance(server.view.lerp.previous),
        ray: shooter.ray,
        estimated: Builtin::ALL
            .iter()
            .any(|&tracker| client[1].view.feet(tracker).distance(client[2].view.feet(tracker)) > VISIBLE),
        models,
        replays: builtin.chain(outside.map(|feet| shooter.replay(feet, sizes))).collect(),
    }
}

/// Sends an attack's ray at other boxes.
struct Shooter<'a> {
    eye: DVec3,
    ray: Option<DVec3>,
    server: &'a Confirmed,
    settings: &'a Settings,
}

impl Shooter<'_> {
    fn replay(&self, feet: [DVec3; 3], sizes: [Size; 3]) -> Replay {
        let best = self.shoot(feet[0], sizes[0]);
        let shots = [0, 1, 2].map(|which| match (feet[which], sizes[which]) {
            same if same == (feet[0], sizes[0]) => best,
            (feet, size) => self.shoot(feet, size),
        });
        let is_foul = |shot: Shot, model| shot.deviations().is_some_and(|all| all[model] > self.settings.threshold);
        Replay {
            feet: feet[0],
            shot: best,
            miss: Outcome::of(shots.map(|shot| shot == Shot::Miss)),
            fouls: PerModel::from_fn(|model| Outcome::of(shots.map(|shot| is_foul(shot, model)))),
        }
    }

    fn shoot(&self, feet: DVec3, size: Size) -> Shot {
        let Some(ray) = self.ray else { return Shot::NoRay };
        let Some(click) =
            Hitbox::new(feet, size, self.settings.client_padding).meet(self.eye, ray, self.settings.reach)
        else {
            return Shot::Miss;
        };
        let deviation =
            |model| Deviation::measure(click, positions(&self.server.view, model), self.server.size, self.settings);
        Shot::Hit { click, deviations: PerModel::from_fn(|model| deviation(model).total) }
    }
}

/// The fight in an outside tracker's line protocol, once for each timing.
fn script(client: &Client<'_>, timings: &[Vec<usize>]) -> Vec<u8> {
    let (mut lines, mut ends, mut placed) = (Vec::new(), vec![0], false);
    for event in &client.fight.events {
        external::write_change(&mut lines, &event.change, placed);
        placed =
            matches!((event.change, placed), (Change::Spawn { .. } | Change::Move(_), _) | (Change::Shape(_), true));
        ends.push(lines.len());
    }
    let mut script = Vec::with_capacity(lines.len() * 2 * timings.len());
    for counts in timings {
        // Attacks on a target that is not there yet still get a query, so the tracker must not answer from the last fight.
        external::write_change(&mut script, &Change::Spawn { feet: DVec3::ZERO }, false);
        let mut written = 0;
        for (slot, &held) in client.schedule.slots.iter().zip(counts) {
            script.extend(&lines[written..ends[held].max(written)]);
            written = ends[held].max(written);
            script.extend(if let Step::Tick(_) = slot.step { external::TICK } else { external::QUERY });
        }
    }
    script
}
