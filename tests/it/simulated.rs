//! A quick sample of what `benches/accuracy` measures in full.

use crate::simulator::{self, summary};

#[test]
fn no_honest_hit_is_unexplained_and_no_enlarged_box_or_long_reach_is_explained() {
    let sample = simulator::run(0..24, 6);
    for never in [
        summary::HONEST_HITS_UNEXPLAINED,
        summary::UNEXPLAINED_WITH_GAPS,
        summary::UNEXPLAINED_IF_SHORT,
        summary::ENLARGED_EXPLAINED,
        summary::UNEXPLAINED_AT_LIMIT,
        summary::LONG_REACH_EXPLAINED,
        summary::WRONGLY_TOO_FAR,
    ] {
        let share = sample.total(never);
        assert!(share.whole > 0 && share.part == 0, "{sample}");
    }
    // An audit that judged nothing would pass the above.
    assert!(sample.total(summary::JUDGED).percent() >= 90.0, "{sample}");
    for some in [summary::AT_LIMIT, summary::EXPLAINED_AT_LIMIT, summary::LONG_REACH_UNEXPLAINED] {
        assert!(sample.total(some).part > 0, "{sample}");
    }
}

#[test]
fn a_handshake_over_a_long_link_is_no_step_of_the_clock() {
    let judged = simulator::run(100_357..100_358, 0).total(summary::JUDGED);
    assert_eq!(judged.part, judged.whole);
}

#[test]
fn losses_in_a_row_behind_a_distant_proxy_prove_nothing() {
    assert_eq!(simulator::run(202_425..202_426, 0).total(summary::HONEST_HITS_UNEXPLAINED).part, 0);
}

#[test]
fn clicks_on_one_stale_box_are_no_larger_box() {
    assert_eq!(simulator::run(300_675..300_676, 1).total(summary::UNEXPLAINED_IF_SHORT).part, 0);
}

#[test]
fn a_lag_that_varies_by_a_tick_clears_no_drawn_client() {
    assert_eq!(simulator::run(300_467..300_468, 1).total(summary::ENLARGED_EXPLAINED).part, 0);
}

#[test]
#[ignore = "runs the benchmark in this build: SIMULATE='200 0' cargo test simulate_as_asked -- --ignored --nocapture"]
fn simulate_as_asked() {
    let words = std::env::var("SIMULATE").unwrap_or_else(|_| "100".to_owned());
    simulator::command::obey(&words.split_whitespace().collect::<Vec<_>>());
}
