//! The program as users run it. One test binary, because each links polars.

mod actors;
mod analyze;
mod appeals;
mod clocks;
mod compare;
mod damage;
mod engine;
mod explain;
mod fight_files;
mod flags;
mod forms;
mod foul_tables;
mod gate;
mod inspect;
mod limits;
mod malformed;
mod mirrors;
mod nethernet;
mod oomph;
mod other_traffic;
mod parquet;
mod peers;
mod players;
mod proxy_logs;
mod reach;
mod running;
mod samples;
mod sandbox;
mod simulated;
#[path = "../simulator/mod.rs"]
mod simulator;
mod support;
mod threshold;
mod totals;
mod trackers;
mod verdicts;
mod walkthroughs;
mod wrappers;

/// Seeded, so that a failure repeats, and few enough cases to stay quick.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Default::default()
    }
}
