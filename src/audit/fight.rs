//! Puts the server's side and the client's side of a fight together, attack by attack.

use super::{AgainstLerp, AttackRecord, Examined, Foul, Likelihood, Measured, Replay, SessionAudit, Shot};
use crate::check::{Evidence, Judgement, PerRule, Ruling};
use crate::replay::client::{Arrival, ClientSide, Standing, Timings};
use crate::replay::{Click, ClickKind, Hitbox, Lerp, LerpRules, Reach, Sides, Status, Tracker, TrackerError};
use crate::settings::{CpsRule, Settings};
use crate::timeline::{Attack, Builtin, ClientKind, Fight, Size};
use glam::DVec3;
use strum::VariantArray;

pub(crate) struct FightAudit {
    pub attacks: Vec<AttackRecord>,
    /// When the client had each event.
    pub arrivals: Vec<Arrival>,
    pub lerp_rules: LerpRules,
}

/// `trackers` are the built-in ones, and then the user's own.
pub(crate) fn audit_fight(
    fight: &Fight,
    mut examined: Examined,
    session: &SessionAudit,
    settings: &Settings,
    trackers: &mut [Box<dyn Tracker>],
) -> Result<FightAudit, TrackerError> {
    let readings = std::mem::take(&mut examined.judgement.readings);
    let Examined { sides, judgement: Judgement { rulings, .. }, absence } = &examined;
    let Sides { server, clicks, client, reaches } = sides;
    let answers = trackers.iter_mut().map(|tracker| tracker.follow(&client.script));
    let answers: Vec<Vec<DVec3>> = answers.collect::<Result<_, _>>()?;

    let mut attacks = Vec::with_capacity(fight.attacks.len());
    for (index, attack) in fight.attacks.iter().enumerate() {
        let status = absence.unwrap_or_else(|| sides.status(index));
        let (Ok(confirmed), Some(_), None) = (&server[index], attack.click, absence) else {
            let click = Click::of(attack, None, settings.client_padding);
            attacks.push(record(attack, &click, status, reaches[index], None, settings));
            continue;
        };
        let evidence = Evidence { click: &clicks[index], server: confirmed, client: &client.attacks[index] };
        let feet = answers.iter().map(|answers| client.answers(answers, index));
        let measured = measure(attack, &evidence, rulings[index], feet, session, settings);
        attacks.push(record(attack, evidence.click, status, reaches[index], Some(measured), settings));
    }
    attacks.iter_mut().zip(readings).for_each(|(attack, readings)| attack.readings = readings);
    let script = if trackers.len() > Builtin::VARIANTS.len() { &client.script[..] } else { &[] };
    let lerp_rules = LerpRules::in_sight(script, attacks.len());
    Ok(FightAudit { attacks, arrivals: examined.sides.client.arrivals, lerp_rules })
}

fn record(
    attack: &Attack,
    click: &Click,
    status: Status,
    reach: Option<Reach>,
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
        reach,
        measured,
        readings: Box::default(),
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
            cause: rulings[rule]
                .cause
                .unwrap_or_else(|| settings.check().cause(rule, &rulings[rule], evidence, settings)),
            is_flagged: session.is_flagged(rule, attack.number),
        })
    });
    let size = client.holding.view.shape.size.unwrap_or(server.size);
    let ray = click.ray(attack, client.camera);
    let shooter = Shooter { camera: client.camera, ray, size, rulings: &rulings, settings };
    let replays = tracked.enumerate().map(|(place, feet)| match (Builtin::VARIANTS.get(place), client.standing) {
        // An estimate can leave the client without a target that the server has confirmed, and that it did attack.
        (Some(&tracker), _) if !client.holding.view.placed => shooter.replay(Timings::alike(server.view.feet(tracker))),
        // The click shows where the client's own tracker was and where its ray met that, whatever the timing.
        (Some(Builtin::Snap), Standing::OnBoxOf(ClientKind::Snap))
        | (Some(Builtin::Lerp), Standing::OnBoxOf(ClientKind::Lerp)) => {
            shooter.outcome(feet.likely, Timings::alike(shooter.hit(click.point)))
        }
        (None, _) if client.holding.view.placed => {
            let replay = shooter.replay(feet);
            Replay { against_lerp: Some(against_lerp(&replay, evidence, &rulings, settings)), ..replay }
        }
        _ => shooter.replay(feet),
    });
    Measured {
        since_confirmation: server.since_confirmation,
        round_trip: server.round_trip + session.facts.server_leg,
        received_size: size,
        speed: server.view.lerp.current.distance(server.view.lerp.previous),
        camera: client.camera,
        ray,
        standing: client.standing,
        estimated: client.is_estimated,
        replays: replays.collect(),
        rulings,
        fouls,
    }
}

fn against_lerp(
    replay: &Replay,
    evidence: &Evidence<'_>,
    rulings: &PerRule<Ruling>,
    settings: &Settings,
) -> AgainstLerp {
    if let Some(blocks) = Lerp::departure(evidence.client.holding.view.lerp.current, replay.feet) {
        return AgainstLerp::Departs(blocks);
    }
    AgainstLerp::Agrees(PerRule::from_fn(settings.rules(), |rule| match replay.shot {
        Shot::Hit { click: point, .. } if replay.fouls[rule].likely => {
            let click = &Click { point, kind: ClickKind::World, ..*evidence.click };
            let client = &ClientSide { standing: Standing::OnBoxOf(ClientKind::Lerp), ..*evidence.client };
            let recorded = Some(settings.check().remeasure(rule, &rulings[rule], point, settings));
            let ruling = Ruling { recorded, is_foul: true, ..rulings[rule] };
            Some(settings.check().cause(rule, &ruling, &Evidence { click, client, ..*evidence }, settings))
        }
        _ => None,
    }))
}

/// Sends an attack's ray at other boxes.
struct Shooter<'a> {
    camera: DVec3,
    ray: Option<DVec3>,
    size: Size,
    rulings: &'a PerRule<Ruling>,
    settings: &'a Settings,
}

impl Shooter<'_> {
    fn replay(&self, feet: Timings<DVec3>) -> Replay {
        let shot = self.shoot(feet.likely);
        self.outcome(feet.likely, feet.map(|&other| if other == feet.likely { shot } else { self.shoot(other) }))
    }

    fn outcome(&self, feet: DVec3, shots: Timings<Shot>) -> Replay {
        let fouls = PerRule::from_fn(self.settings.rules(), |rule| {
            let threshold = self.settings.check().threshold(rule, self.settings);
            let is_foul =
                |shot: &Shot| rule.is_replayed() && shot.deviations().is_some_and(|all| all[rule] > threshold);
            Likelihood::of(shots.map(is_foul))
        });
        Replay {
            feet,
            shot: shots.likely,
            miss: Likelihood::of(shots.map(|shot| *shot == Shot::Miss)),
            fouls,
            against_lerp: None,
        }
    }

    fn shoot(&self, feet: DVec3) -> Shot {
        let Some(ray) = self.ray else { return Shot::NoRay };
        let hitbox = Hitbox::new(feet, self.size, self.settings.client_padding);
        hitbox.meet(self.camera, ray, self.settings.reach).map_or(Shot::Miss, |click| self.hit(click))
    }

    fn hit(&self, click: DVec3) -> Shot {
        let settings = self.settings;
        let deviation = |rule| settings.check().remeasure(rule, &self.rulings[rule], click, settings).total;
        Shot::Hit { click, deviations: PerRule::from_fn(settings.rules(), deviation) }
    }
}
