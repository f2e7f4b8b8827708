//! A few scripts for each rule, which need no later rule. Every number in them is exact in 32 bits or far from an edge.

use crate::replay::{Cue, LerpRule};
use crate::timeline::Move;
use glam::{DVec3, dvec3};

fn at(x: f64, y: f64, z: f64) -> Move {
    Move { feet: dvec3(x, y, z), ..Move::default() }
}

fn to(x: f64) -> Move {
    at(x, 0.0, 0.0)
}

fn slow(x: f64, ticks: u16) -> Move {
    Move { ticks, ..to(x) }
}

fn forced(step: Move) -> Move {
    Move { forced: true, ..step }
}

fn teleport(step: Move) -> Move {
    Move { teleport: true, ..step }
}

/// Asks for the position after every line.
#[derive(Default)]
struct Case(Vec<Cue>);

impl Case {
    fn then(mut self, cue: Cue) -> Case {
        self.0.extend([cue, Cue::Query]);
        self
    }

    fn spawn(self, feet: DVec3) -> Case {
        self.then(Cue::Spawn(feet))
    }

    fn send(self, step: Move) -> Case {
        self.then(Cue::Move(step))
    }

    fn ticks(self, count: usize) -> Case {
        (0..count).fold(self, |case, _| case.then(Cue::Tick))
    }

    /// Asks only after the last.
    fn unwatched_ticks(mut self, count: usize) -> Case {
        self.0.extend(vec![Cue::Tick; count - 1]);
        self.ticks(1)
    }
}

pub(super) fn scripts(rule: LerpRule) -> Vec<Vec<Cue>> {
    let spawned = |feet| Case::default().spawn(feet);
    let ready = || spawned(DVec3::ZERO).ticks(1);
    let sent = |step| ready().send(step);
    let held_up = || sent(forced(to(3.0)));
    let cases = match rule {
        LerpRule::Position => vec![ready().ticks(3), spawned(dvec3(-112.375, 64.0625, 7.8125)).ticks(3)],
        LerpRule::FirstTick => vec![spawned(DVec3::ZERO).send(to(5.0)).send(at(5.25, 0.125, 0.0)).ticks(4)],
        LerpRule::Steps => vec![
            sent(to(3.0)).ticks(6),
            sent(at(-3.0, 6.0, 1.5)).ticks(3).send(at(0.0, -3.0, -1.5)).ticks(4),
            sent(to(0.015625)).ticks(4),
            sent(at(300.0, -150.0, 600.0)).ticks(4),
            ready().unwatched_ticks(100).send(to(3.0)).ticks(4),
        ],
        LerpRule::NewTarget => vec![
            sent(to(3.0)).ticks(1).send(to(7.0)).ticks(4),
            sent(to(3.0)).send(to(-6.0)).ticks(4),
            sent(to(9.0)).ticks(1).send(to(9.0)).ticks(4),
            sent(to(3.0)).send(to(0.0)).ticks(4),
        ],
        LerpRule::Ticks => {
            let mut cases = Vec::from([4, 5, 10].map(|ticks| sent(slow(20.0, ticks)).ticks(11)));
            cases.push(sent(slow(8.0, 8)).ticks(1).send(to(4.0)).ticks(4));
            cases
        }
        LerpRule::LeastTicks => [1, 2, 3].map(|ticks| sent(slow(6.0, ticks)).ticks(4)).into(),
        LerpRule::MostTicks => {
            let mut cases = Vec::from([1000, 1001, 5000, u16::MAX].map(|ticks| sent(slow(900.0, ticks)).ticks(10)));
            cases.push(sent(slow(8.0, 1000)).unwatched_ticks(500).unwatched_ticks(499).ticks(2));
            cases
        }
        LerpRule::Teleport => {
            let places = [to(10.0), to(0.5), at(0.0, 0.5, 0.0), at(0.0, 0.0, -0.5), at(0.3125, 0.3125, 0.3125)];
            let mut cases = Vec::from(places.map(|step| sent(teleport(step)).ticks(4)));
            cases.push(sent(teleport(slow(10.0, 5))).send(to(13.0)).ticks(4));
            cases
        }
        LerpRule::ShortTeleport => {
            [to(0.25), to(0.49), at(0.25, 0.25, 0.25), slow(0.25, 5)].map(|step| sent(teleport(step)).ticks(6)).into()
        }
        LerpRule::TeleportClears => vec![sent(to(3.0)).ticks(1).send(teleport(to(20.0))).ticks(4)],
        LerpRule::JumpDistance => {
            [9.25, 3.25, 0.25].map(|x| sent(to(9.0)).ticks(1).send(teleport(to(x))).ticks(4)).into()
        }
        LerpRule::Forced => vec![
            held_up().ticks(4).send(to(9.0)).ticks(1).send(to(2.0)).ticks(4),
            sent(to(9.0)).ticks(1).send(forced(slow(8.0, 5))).ticks(6),
            sent(forced(teleport(to(5.0)))).send(to(8.0)).ticks(4),
        ],
        LerpRule::ForcedQueue => vec![
            held_up().send(to(9.0)).ticks(3).unwatched_ticks(3),
            held_up().ticks(2).send(forced(to(9.0))).ticks(1).unwatched_ticks(3),
        ],
        LerpRule::QueuedSteps => vec![
            held_up().send(to(9.0)).ticks(7),
            held_up().send(slow(9.0, 6)).ticks(8),
            sent(forced(slow(6.0, 6))).send(to(9.0)).ticks(9),
        ],
        LerpRule::QueueNewest => vec![
            held_up().send(to(5.0)).send(to(9.0)).ticks(7),
            held_up().send(to(5.0)).ticks(2).send(slow(9.0, 4)).ticks(6),
        ],
        LerpRule::QueueTakesOver => vec![held_up().send(to(9.0)).ticks(3).send(to(-6.0)).ticks(6)],
        LerpRule::QueueUnforced => vec![held_up().send(forced(slow(9.0, 6))).ticks(4).send(to(2.0)).ticks(6)],
        LerpRule::TeleportClearsQueue => vec![
            held_up().send(teleport(to(20.0))).send(to(23.0)).ticks(5),
            held_up().send(to(9.0)).send(teleport(to(20.0))).ticks(5),
            held_up().send(to(9.0)).ticks(3).send(teleport(to(20.0))).ticks(3),
        ],
        LerpRule::Unloaded => vec![sent(Move { unloaded: true, ..to(3.0) }).ticks(4)],
        LerpRule::Respawn => vec![
            ready().spawn(DVec3::X).send(to(5.0)).ticks(2),
            sent(to(9.0)).ticks(1).spawn(DVec3::X).ticks(4),
            held_up().send(to(9.0)).spawn(DVec3::X).ticks(5).send(to(4.0)).ticks(4),
        ],
    };
    cases.into_iter().map(|Case(script)| script).collect()
}
