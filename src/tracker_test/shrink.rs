//! Makes a failing script short and plain.

use crate::replay::Cue;
use crate::timeline::Move;
use glam::DVec3;

/// `still_fails` gives a script back, cut after its first wrong answer, if it shows the fault. The last one that it
/// gives back is the result.
pub(super) fn shrink(mut script: Vec<Cue>, mut still_fails: impl FnMut(&[Cue]) -> Option<Vec<Cue>>) {
    loop {
        let simpler = shorter(&script).chain(plainer(&script)).find_map(|next| still_fails(&next));
        let Some(simpler) = simpler else { return };
        script = simpler;
    }
}

/// The first spawn and the last query always stay.
fn shorter(script: &[Cue]) -> impl Iterator<Item = Vec<Cue>> {
    let last = script.len() - 1;
    let unasked: Vec<Cue> = script.iter().copied().filter(|cue| *cue != Cue::Query).chain([Cue::Query]).collect();
    let from_last_spawn = script.iter().rposition(|cue| matches!(cue, Cue::Spawn(_))).map(|at| script[at..].to_vec());
    let halves = std::iter::successors(Some(last / 2), |length| Some(length / 2)).take_while(|&length| length > 2);
    let cuts = halves.chain([2, 1]).flat_map(move |length| {
        let starts = (1..last).step_by(if length > 2 { length } else { 1 });
        starts.map(move |start| [&script[..start], &script[(start + length).min(last)..]].concat())
    });
    from_last_spawn.into_iter().chain([unasked]).chain(cuts).filter(|next| next.len() < script.len())
}

fn plainer(script: &[Cue]) -> impl Iterator<Item = Vec<Cue>> {
    let places: [fn(DVec3) -> DVec3; 4] =
        [|feet| feet.with_z(0.0), |feet| feet.with_y(0.0), |feet| feet.with_x(0.0), DVec3::round];
    let moved = places.into_iter().map(|change| {
        let moved = script.iter().map(|&cue| match cue {
            Cue::Spawn(feet) => Cue::Spawn(change(feet)),
            Cue::Move(step) => Cue::Move(Move { feet: change(step.feet), ..step }),
            other => other,
        });
        moved.collect::<Vec<_>>()
    });
    let fields: [fn(Move) -> Move; 4] = [
        |step| Move { unloaded: false, ..step },
        |step| Move { forced: false, ..step },
        |step| Move { teleport: false, ..step },
        |step| Move { ticks: 0, ..step },
    ];
    let cleared = (0..script.len()).flat_map(move |index| {
        fields.into_iter().filter_map(move |clear| {
            let Cue::Move(step) = script[index] else { return None };
            Some([&script[..index], &[Cue::Move(clear(step))], &script[index + 1..]].concat())
        })
    });
    cleared.chain(moved).filter(move |next| next != script)
}
