//! Reach A and Reach B: how far the target's box is along the attacker's view, and at its nearest.

use super::sweep::{Distances, Swing};
use super::tracker::{Sight, Track};
use super::{Applies, REACH_A, REACH_B, Reading, exemption};
use crate::check::{Case, Cause, Deviation, Effects, Evidence, Judgement, Rule, Ruling, Trial};
use crate::replay::client::Standing;
use crate::replay::{Lerp, Positions, Reach, View, camera};
use crate::settings::Settings;
use crate::timeline::{Attack, ClientKind, Detail, Doubt, Input, Range};

const LIMIT: f64 = 2.9;
/// Reach A fails only if some ray is longer than this, too.
const LONGEST_RAY: f64 = 3.0;

/// The distance that a rule goes by, and how much nearer the target had to be to pass. `None` if no ray hit.
fn assess(rule: Rule, distances: Distances) -> Option<(f64, f64)> {
    if rule == REACH_B {
        return Some((distances.nearest, distances.nearest - LIMIT));
    }
    distances.rays.map(|(shortest, longest)| (shortest, (shortest - LIMIT).min(longest - LONGEST_RAY)))
}

pub(super) fn judge(case: &Case<'_>, detail: &Detail, track: &Track, judgement: &mut Judgement) {
    let Case { fight, settings, .. } = *case;
    let exemptions = exemption::by_tick(fight, detail);
    for (index, attack) in fight.attacks.iter().enumerate() {
        let next = fight.ticks.partition_point(|tick| tick.at < attack.at);
        // Oomph measures at the next input, so without one it never does.
        let (Some(tick), Some(&applies)) = (fight.ticks.get(next), exemptions.get(next)) else { continue };
        let sight = track.at(attack.at);
        if let Sight::Known(target) = sight {
            let unmeasured = Ruling { positions: target.positions, size: target.size, ..Ruling::default() };
            [REACH_A, REACH_B].into_iter().for_each(|rule| judgement.rulings[index][rule] = unmeasured);
        }
        let is_later_in_tick =
            detail.inputs[next].is_some_and(|it| it.first_attack.is_some_and(|first| first != attack.number));
        let Some(applies) = applies.filter(|_| !is_later_in_tick && !matches!(sight, Sight::Removed)) else { continue };
        let range = attack.arm.map(|arm| arm.range);
        if range == Some(Range::Creative) {
            continue;
        }
        let (Sight::Known(target), Sight::Known(moved), Some(inputs)) =
            (sight, track.at(tick.at), around(detail, next))
        else {
            let unknown = [&REACH_A, &REACH_B].map(|rule| Trial::unmeasured(rule, tick.at, Effects::UNKNOWN));
            judgement.trials.extend(unknown.into_iter().filter(|_| applies != Applies::No));
            continue;
        };
        let (swing, is_touch) = (Swing::new(inputs), inputs[2].touch);
        let distances = swing.measure([target.positions, moved.positions], target.size, settings.padding);
        let readings = &mut judgement.readings[index];
        (readings[Reading::RayMin as usize], readings[Reading::RayMax as usize]) = distances.rays.unzip();
        readings[Reading::RawMin as usize] = Some(distances.nearest);

        for rule in [&REACH_A, &REACH_B].into_iter().filter(|&&rule| rule == REACH_B || !is_touch) {
            let Some((value, excess)) = assess(*rule, distances) else { continue };
            let fails_at = |positions| {
                let distances = swing.measure([positions; 2], target.size, settings.padding);
                assess(*rule, distances).is_some_and(|(_, excess)| excess > 0.0)
            };
            let evidence = case.evidence(index).filter(|_| excess > 0.0);
            let cause = match evidence {
                None => Cause::Uncertain,
                Some(_) if case.sides.reaches[index].and_then(Reach::proven).is_some() => Cause::Unexplained,
                Some(evidence) => cause(attack, target.positions, &evidence, fails_at, settings),
            };
            let mut effects = applies.effects(excess > 0.0);
            let may_be_creative = range == Some(Range::Unknown(Doubt::Mode));
            if (!target.is_size_sure || may_be_creative) && applies != Applies::No {
                effects = effects.doubted();
            }
            judgement.trials.push(Trial { rule, at: tick.at, attack: Some(attack.number), effects, value, cause });
            if applies >= Applies::Likely {
                let (ruling, total) = (&mut judgement.rulings[index][*rule], excess.max(0.0));
                ruling.recorded = Some(Deviation { total, horizontal: total });
                (ruling.is_foul, ruling.cause) = (excess > 0.0, Some(cause));
            }
        }
    }
}

/// The two inputs before an attack, and the one after.
fn around(detail: &Detail, next: usize) -> Option<[Input; 3]> {
    Some([detail.inputs[next.checked_sub(2)?]?, detail.inputs[next - 1]?, detail.inputs[next]?])
}

/// `fails_at` is whether the rule would have failed, had Oomph had the target elsewhere.
fn cause(
    attack: &Attack,
    oomph: Positions,
    evidence: &Evidence<'_>,
    fails_at: impl Fn(Positions) -> bool,
    settings: &Settings,
) -> Cause {
    let Evidence { click, client, .. } = *evidence;
    let kind = match client.standing {
        Standing::Outside(_) => return Cause::Unexplained,
        Standing::OnBoxOf(kind) if camera::distance(attack, click.point) <= settings.reach + click.tolerance() => kind,
        Standing::OnBoxOf(_) | Standing::Unsure => return Cause::Uncertain,
    };
    let differs = |view: &View| Lerp::departure(oomph.newer, view.lerp.current).is_some();
    let (older, newer) = client.holding.view.aimed_between(kind);
    let is_same_box = kind != ClientKind::Snap && !differs(&client.holding.view);
    if is_same_box || fails_at(Positions { older, newer }) {
        return Cause::StrictReach;
    }
    let prompt = client.if_confirmed.lerp;
    if Lerp::departure(evidence.server.view.lerp.current, prompt.current).is_some()
        && !fails_at(Positions { older: prompt.previous, newer: prompt.current })
    {
        return Cause::LateAck;
    }
    let newest = client.holding.view.newest;
    if newer.distance(newest) < oomph.newer.distance(newest) { Cause::TrackerAhead } else { Cause::TrackerBehind }
}

pub(super) fn workings(rule: Rule, readings: &[Option<f64>]) -> Option<String> {
    let read = |reading: Reading| *readings.get(reading as usize)?;
    match rule {
        REACH_A => Some(format!(
            "The rays that hit are from {:.4} to {:.4} blocks long. It fails if the shortest is over {LIMIT} and the \
             longest over {LONGEST_RAY}.",
            read(Reading::RayMin)?,
            read(Reading::RayMax)?
        )),
        REACH_B => Some(format!(
            "The eye comes within {:.4} blocks of the box. It fails over {LIMIT}.",
            read(Reading::RawMin)?
        )),
        _ => None,
    }
}
