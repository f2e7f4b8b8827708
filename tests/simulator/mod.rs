//! Plays seeded fights on virtual time, audits their captures, and holds each audit against what really happened.
//!
//! ```text
//! seed ──> Scenario ──> server <─link─> [proxy <─link─>] client ──> Recording ──> Score ──> Summary
//! ```
//!
//! It shares no code with the program, so that the two can disagree. In all its files, times are in microseconds.

mod client;
pub mod command;
mod link;
mod message;
mod opponent;
mod player;
mod random;
mod scenario;
mod score;
mod server;
mod sight;
pub mod summary;
mod trace;
mod world;

use scenario::{Hitbox, Scenario};
use score::Score;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use summary::Summary;

type Micros = u64;

const MILLISECOND: Micros = 1000;
const TICK: Micros = 50 * MILLISECOND;
const SECOND: Micros = 1000 * MILLISECOND;

/// Plays each seed honestly, on all cores. The first `variants` of them are also played with each enlarged box, at
/// the limit of reach and beyond it, and with a capture that misses frames.
pub fn run(seeds: Range<u64>, variants: usize) -> Summary {
    let honest = seeds.clone().map(|seed| Scenario::draw(seed, Hitbox::Honest));
    let varied = seeds.take(variants).flat_map(|seed| {
        let gappy = Scenario { misses_frames: true, ..Scenario::draw(seed, Hitbox::Honest) };
        // Chance goes furthest with few clicks.
        let short = Scenario { hits: gappy.hits / 8, ..Scenario::draw(seed, Hitbox::Honest) };
        let others = [Hitbox::Larger, Hitbox::PartTime, Hitbox::AtLimit, Hitbox::LongReach, Hitbox::LongerReach];
        others.map(|hitbox| Scenario::draw(seed, hitbox)).into_iter().chain([gappy, short])
    });
    let scenarios: Vec<Scenario> = honest.chain(varied).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        let taken = std::iter::from_fn(|| scenarios.get(next.fetch_add(1, Ordering::Relaxed)));
        taken.map(|scenario| Score::of(scenario, &world::play(scenario))).collect::<Vec<_>>()
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut scores: Vec<Score> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    scores.sort_by_key(|score| (score.scenario.seed, score.scenario.hitbox, score.scenario.misses_frames));
    Summary(scores)
}
