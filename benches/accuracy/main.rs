//! Measures the verdicts against simulated fights.
//!
//! - `cargo bench --bench accuracy -- [SESSIONS] [FIRST_SEED] [VARIANTS]` plays 10,000 honest sessions. The first
//!   `VARIANTS` seeds, a tenth by default, are also played with each enlarged box, and with frames missed.
//! - `cargo bench --bench accuracy -- show SEED [honest|larger|part-time|gaps]` prints one session attack by attack, and
//!   writes its capture to the temporary folder.

#[path = "../../tests/simulator/mod.rs"]
mod simulator;
#[allow(dead_code, reason = "the tests use more of it")]
#[path = "../../tests/it/support/mod.rs"]
mod support;

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    simulator::command::obey(&words.iter().map(String::as_str).collect::<Vec<_>>());
}
