//! Hitbox A: a mouse-over must lie in the target's padded box, at its previous or its current position.

use super::tracker::{Sight, Track};
use super::{Applies, HITBOX_A, Reading};
use crate::check::{Case, Cause, Deviation, Effects, Evidence, Judgement, Ruling, Trial, hitbox_b};
use crate::replay::Sides;
use crate::replay::client::Standing;
use crate::settings::{BoxRule, DistanceRule, Model, Settings};
use crate::timeline::{Attack, Detail, Fight, MouseOver, Stance};
use glam::DVec3;

/// The settings under which hitbox.b's interpolated reading measures as Hitbox A does.
fn as_hitbox_b(settings: &Settings) -> Settings {
    Settings { boxes: BoxRule::Nearest, distance: DistanceRule::Spatial, ..*settings }
}

pub(super) fn measure(point: DVec3, ruling: &Ruling, settings: &Settings) -> Deviation {
    hitbox_b::measure(point, ruling.positions, ruling.size, &as_hitbox_b(settings))
}

pub(super) fn offset(point: DVec3, ruling: &Ruling, settings: &Settings) -> DVec3 {
    hitbox_b::offset(point, ruling.positions, ruling.size, &as_hitbox_b(settings))
}

pub(super) fn cause(ruling: &Ruling, evidence: &Evidence<'_>, settings: &Settings) -> Cause {
    let by_the_games_rules = Ruling { positions: evidence.server.view.positions(Model::Interp), ..*ruling };
    let would_pass = measure(evidence.click.point, &by_the_games_rules, settings).total <= settings.threshold;
    match evidence.client.standing {
        // The moves were confirmed in time, and Oomph ignored one or followed it more slowly than the game.
        Standing::OnBoxOf(_) if would_pass => Cause::TrackerBehind,
        _ => hitbox_b::cause(Model::Interp, ruling, evidence, &as_hitbox_b(settings)),
    }
}

/// What Hitbox A makes of one mouse-over. `None` if the capture does not show it.
fn rule_on(mouse_over: &MouseOver, track: &Track, settings: &Settings) -> Option<(Ruling, Applies)> {
    let target = match track.at(mouse_over.at) {
        Sight::Known(target) => target,
        Sight::Removed => return Some((Ruling::default(), Applies::No)),
        Sight::Unknown => return None,
    };
    let mut ruling = Ruling { positions: target.positions, size: target.size, ..Ruling::default() };
    if target.is_settled >= Applies::Likely {
        let deviation = measure(mouse_over.point?.into(), &ruling, settings);
        (ruling.recorded, ruling.is_foul) = (Some(deviation), deviation.total > settings.threshold);
    }
    Some((ruling, target.is_settled))
}

pub(super) fn judge(case: &Case<'_>, detail: &Detail, track: &Track, judgement: &mut Judgement) {
    let Case { fight, settings, .. } = *case;
    let mouse_overs = &detail.mouse_overs;
    let mut results: Vec<_> = mouse_overs.iter().map(|mouse_over| rule_on(mouse_over, track, settings)).collect();

    // Each attack answers for the last mouse-over since the attack before.
    let (mut attack_of, mut taken) = (vec![None; mouse_overs.len()], 0);
    for (index, attack) in fight.attacks.iter().enumerate() {
        let before = mouse_overs.partition_point(|mouse_over| mouse_over.at < attack.at);
        let last = results[..before].last().copied().flatten();
        judgement.readings[index][Reading::HitboxDist as usize] = last.and_then(|it| Some(it.0.recorded?.total));
        if std::mem::replace(&mut taken, before) < before {
            attack_of[before - 1] = Some(index);
        }
        if let Sight::Known(target) = track.at(attack.at) {
            judgement.rulings[index][HITBOX_A] =
                Ruling { positions: target.positions, size: target.size, ..Ruling::default() };
        }
    }

    for ((result, mouse_over), &attack) in results.iter_mut().zip(mouse_overs).zip(&attack_of) {
        if let Some((ruling, _)) = result.as_mut().filter(|(ruling, _)| ruling.is_foul)
            && let Some(attack) = attack.filter(|&attack| is_the_click(mouse_over, &fight.attacks[attack], fight))
        {
            ruling.cause = Some(case.evidence(attack).map_or(Cause::Uncertain, |it| cause(ruling, &it, settings)));
        }
    }
    explain_the_rest(case, detail, &mut results);

    for ((result, mouse_over), attack) in results.into_iter().zip(mouse_overs).zip(attack_of) {
        let mut trial = Trial::unmeasured(&HITBOX_A, mouse_over.at, Effects::UNKNOWN);
        if let Some((ruling, applies)) = result {
            let likely = applies.effects(ruling.is_foul);
            let is_size_sure = !matches!(track.at(mouse_over.at), Sight::Known(target) if !target.is_size_sure);
            trial = Trial {
                attack: attack.map(|index| fight.attacks[index].number),
                effects: if is_size_sure { likely } else { likely.doubted() },
                value: ruling.recorded.unwrap_or_default().total,
                cause: ruling.cause.unwrap_or(Cause::Uncertain),
                ..trial
            };
            attack.into_iter().for_each(|index| judgement.rulings[index][HITBOX_A] = ruling);
        }
        judgement.trials.push(trial);
    }
}

/// Whether the attack repeats the mouse-over's point within the same tick, so that what shows one honest shows both.
fn is_the_click(mouse_over: &MouseOver, attack: &Attack, fight: &Fight) -> bool {
    let ticks_before = |moment| fight.ticks.partition_point(|tick| tick.at < moment);
    mouse_over.point.map(DVec3::from) == attack.click && ticks_before(mouse_over.at) == ticks_before(attack.at)
}

/// Gives the remaining fouls their causes, by replaying the client as if each mouse-over were an attack's click.
fn explain_the_rest(case: &Case<'_>, detail: &Detail, results: &mut [Option<(Ruling, Applies)>]) {
    let Case { fight, facts, calibration, settings, .. } = *case;
    let lacks_cause = |ruling: &Ruling| ruling.is_foul && ruling.cause.is_none();
    if !results.iter().flatten().any(|(ruling, _)| lacks_cause(ruling)) {
        return;
    }
    let as_attack = |(number, mouse_over): (u32, &MouseOver)| {
        let ticks = fight.ticks.partition_point(|tick| tick.at < mouse_over.at);
        let input = |back: usize| detail.inputs[ticks.checked_sub(back)?];
        let stance = input(1).map(|it| Stance {
            previous: input(2).unwrap_or(it).position,
            current: it.position,
            pose: it.pose,
        });
        Attack {
            click: stance.and(mouse_over.point).map(DVec3::from),
            aim: input(1).and_then(|input| input.aim),
            ..Attack::bare(number, mouse_over.at, mouse_over.seen, stance)
        }
    };
    let aimed = Fight {
        target: String::new(),
        events: fight.events.clone(),
        ticks: fight.ticks.clone(),
        attacks: (1..).zip(&detail.mouse_overs).map(as_attack).collect(),
        gaps: fight.gaps.clone(),
        detail: None,
        ..*fight
    };
    let aimed = Case { fight: &aimed, sides: &Sides::of(&aimed, facts, calibration, settings), ..*case };
    for (index, result) in results.iter_mut().enumerate() {
        if let Some((ruling, _)) = result.as_mut().filter(|(ruling, _)| lacks_cause(ruling)) {
            let evidence = aimed.evidence(index).filter(|evidence| evidence.click.is_recorded());
            ruling.cause = Some(evidence.map_or(Cause::Uncertain, |evidence| cause(ruling, &evidence, settings)));
        }
    }
}
