//! Puts the server's side and the client's side of a fight together, attack by attack.

use super::{AttackRecord, Foul, Likelihood, Measured, Replay, SessionAudit, Shot};
use crate::check::{Evidence, PerRule, Ruling};
use crate::replay::client::{Arrival, Holding, Standing, Timings, reconstruct};
use crate::replay::{Click, ClickKind, Hitbox, Status, Tracker, TrackerError, server};
use crate::settings::{CpsRule, Settings};
use crate::timeline::{Attack, Builtin, Fight, Size};
use glam::DVec3;
use strum::VariantArray;

/// The least difference in position that a table shows.
const VISIBLE: f64 = 5e-4;

pub(crate) struct FightAudit {
    pub attacks: Vec<AttackRecord>,
    /// When the client had each event.
    pub arrivals: Vec<Arrival>,
}

/// `trackers` are the built-in ones, and then the user's own.
pub(crate) fn audit_fight(
    fight: &Fight,
    session: &SessionAudit,
    settings: &Settings,
    trackers: &mut [Box<dyn Tracker>],
) -> Result<FightAudit, TrackerError> {
    let server = server::confirm(fight, &session.facts, settings);
    let clicks = server::clicks(fight, &server, settings);
    let rulings = settings.check().judge(fight, &server, &clicks, settings);
    let client = reconstruct(fight, &server, &clicks, session.facts.carrier, &session.calibration, settings);
    let answers = trackers.iter_mut().map(|tracker| tracker.follow(&client.script));
    let answers: Vec<Vec<DVec3>> = answers.collect::<Result<_, _>>()?;

    let mut attacks = Vec::with_capacity(fight.attacks.len());
    for (index, attack) in fight.attacks.iter().enumerate() {
        let confirmed = match &server[index] {
            Ok(confirmed) if attack.click.is_some() => confirmed,
            unknown => {
                let click = Click::of(attack, None, settings.client_padding);
                attacks.push(record(attack, &click, unknown.err().unwrap_or(Status::InvalidClick), None, settings));
                continue;
            }
        };
        let evidence = Evidence { click: &clicks[index], server: confirmed, client: &client.attacks[index] };
        let feet = answers.iter().map(|answers| client.answers(answers, index));
        let measured = measure(attack, &evidence, rulings[index], feet, session, settings);
        let status = match evidence.click.kind {
            _ if confirmed.view.shape.assumed => Status::SizeAssumed,
            ClickKind::Zero => Status::NoClick,
            _ => Status::Judged,
        };
        attacks.push(record(attack, evidence.click, status, Some(measured), settings));
    }
    Ok(FightAudit { attacks, arrivals: client.arrivals })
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

/// `tracked` has the target's feet in each tracker.
fn measure(
    attack: &Attack,
    evidence: &Evidence<'_>,
    rulings: PerRule<Ruling>,
    tracked: impl Iterator<Item = Timings<DVec3>>,
    session: &SessionAudit,
    settings: &Settings,
) -> Measured {
    let Evidence { click, server, client } = *evidence;
    let fouls = PerRule::from_fn(settings.rules(), |rule| {
        rulings[rule].is_foul.then(|| Foul {
            number: session.foul_number(rule, attack.number),
            cause: settings.check().cause(rule, &rulings[rule], evidence, settings),
        })
    });
    let size_of = |holding: &Holding| holding.view.shape.size.unwrap_or(server.size);
    let shooter = Shooter { eye: attack.eye, ray: click.ray(attack), rulings: &rulings, settings };
    let replays = tracked.enumerate().map(|(place, feet)| {
        let builtin = Builtin::VARIANTS.get(place).copied();
        let target = |feet, holding: &Holding| match builtin {
            // An estimate can leave the client without a target that the server has confirmed, and that it did attack.
            Some(tracker) if !holding.view.placed => Target { feet: server.view.feet(tracker), size: size_of(holding) },
            _ => Target { feet, size: size_of(holding) },
        };
        let likely = target(feet.likely, &client.holding.likely);
        // The click proves where the client's own tracker was, whatever the timing.
        if builtin.is_some_and(|tracker| client.standing == Standing::OnBoxOf(tracker)) {
            return shooter.replay(Timings::alike(likely));
        }
        let earliest = target(feet.earliest, &client.holding.earliest);
        shooter.replay(Timings { likely, earliest, latest: target(feet.latest, &client.holding.latest) })
    });
    let is_open = |&tracker: &Builtin| {
        client.holding.earliest.view.feet(tracker).distance(client.holding.latest.view.feet(tracker)) > VISIBLE
    };
    Measured {
        since_confirmation: server.since_confirmation,
        round_trip: server.round_trip + session.facts.server_leg,
        received_size: size_of(&client.holding.likely),
        speed: server.view.lerp.current.distance(server.view.lerp.previous),
        ray: shooter.ray,
        estimated: Builtin::VARIANTS.iter().any(is_open),
        replays: replays.collect(),
        rulings,
        fouls,
    }
}

/// The target as one tracker has it.
#[derive(Clone, Copy, PartialEq)]
struct Target {
    feet: DVec3,
    size: Size,
}

/// Sends an attack's ray at other boxes.
struct Shooter<'a> {
    eye: DVec3,
    ray: Option<DVec3>,
    rulings: &'a PerRule<Ruling>,
    settings: &'a Settings,
}

impl Shooter<'_> {
    fn replay(&self, targets: Timings<Target>) -> Replay {
        let shot = self.shoot(targets.likely);
        let shots = targets.map(|&target| if target == targets.likely { shot } else { self.shoot(target) });
        let fouls = PerRule::from_fn(self.settings.rules(), |rule| {
            let threshold = self.settings.check().threshold(rule, self.settings);
            Likelihood::of(shots.map(|shot| shot.deviations().is_some_and(|all| all[rule] > threshold)))
        });
        Replay { feet: targets.likely.feet, shot, miss: Likelihood::of(shots.map(|shot| *shot == Shot::Miss)), fouls }
    }

    fn shoot(&self, Target { feet, size }: Target) -> Shot {
        let settings = self.settings;
        let Some(ray) = self.ray else { return Shot::NoRay };
        let Some(click) = Hitbox::new(feet, size, settings.client_padding).meet(self.eye, ray, settings.reach) else {
            return Shot::Miss;
        };
        let deviation = |rule| settings.check().remeasure(rule, &self.rulings[rule], click, settings).total;
        Shot::Hit { click, deviations: PerRule::from_fn(settings.rules(), deviation) }
    }
}
