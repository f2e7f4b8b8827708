//! bedrocktool's proxy logs.

use crate::damage::assert_no_wrong_number;
use crate::sandbox::{Sandbox, assert_same, runs};
use crate::support::proxy_log;
use crate::support::script::{Script, at};
use proptest::prelude::*;

fn sandbox(log: &[u8]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("log.pcap2", log);
    sandbox
}

#[test]
fn both_versions_give_what_a_capture_gives() {
    let script = Script::duel(80, true);
    for version in [4, 5] {
        let rows = sandbox(&proxy_log::write(&script, version)).rows("log.pcap2");
        assert_same(&rows, &Sandbox::with_script(&script).rows("fight.pcap"), &["capture", "frame", "rtt_ms"]);
    }
    sandbox(&proxy_log::write(&script, 6)).run("analyze log.pcap2").exits(2).complains("version 6");
}

#[test]
fn without_probes_nothing_is_judged_and_the_report_says_why() {
    let sandbox = sandbox(&proxy_log::write(&Script::duel(80, false), 5));
    let (rows, run) = sandbox.analyze("log.pcap2");
    run.prints("too few latency probes").prints("no evidence either way");
    assert_eq!([runs(&rows, "status"), runs(&rows, "interp_dev")], [["sparse-probes"], [""]]);
    assert_eq!(runs(&sandbox.rows("log.pcap2 --ack-source raknet"), "status"), ["no-acks"]);
    sandbox.run("gate log.pcap2 --max-fouls 0").exits(1).prints("only 0 of 13 attacks");
}

#[test]
fn the_echo_of_an_unlogged_probe_is_a_gap() {
    let mut script = Script::duel(120, true);
    script.0.retain(|batch| batch.micros != at(60) * 1000);
    let (rows, run) = sandbox(&proxy_log::write(&script, 5)).analyze("log.pcap2");
    run.complains("latency probe that is not in the capture");
    assert_eq!(runs(&rows, "status"), ["judged", "gap", "judged"]);
}

#[test]
fn a_jump_in_the_tick_numbers_is_a_gap_where_records_are_missing() {
    let whole = Script::duel(150, true);
    let expected = sandbox(&proxy_log::write(&whole, 5)).rows("log.pcap2");
    for (since, until, loses_server) in
        [(at(60), at(66), true), (at(61), at(62), true), (at(61) + 15, at(62) + 15, true), (at(60), at(66), false)]
    {
        let mut script = whole.clone();
        script
            .0
            .retain(|batch| !(since..until).contains(&(batch.micros / 1000)) || !(batch.from_client || loses_server));
        let (rows, run) = sandbox(&proxy_log::write(&script, 5)).analyze("log.pcap2");
        run.complains("tick numbers jump");
        assert_eq!(runs(&rows, "status")[..2], ["judged", "gap"]);
        assert!(runs(&rows, "interp_cause").iter().all(|&cause| cause != "unexplained"));
        assert_eq!(rows.last().unwrap()["interp_dev"], expected.last().unwrap()["interp_dev"]);
    }
}

#[test]
fn a_client_that_skips_ticks_while_the_log_goes_on_leaves_no_gap() {
    for skipped in [61..62, 61..68] {
        let mut script = Script::duel(150, true);
        script.0.retain(|batch| !skipped.clone().any(|tick| batch.micros == (at(tick) + 20) * 1000));
        assert_eq!(runs(&sandbox(&proxy_log::write(&script, 5)).rows("log.pcap2"), "status"), ["judged"]);
    }
}

proptest! {
    #![proptest_config(crate::seeded(12))]
    #[test]
    fn a_log_cut_anywhere_keeps_what_came_before(version in 4..=5u32, share in 0.6..1.0) {
        let whole = proxy_log::write(&Script::duel(300, true), version);
        let (rows, _) = sandbox(&whole[..(whole.len() as f64 * share) as usize]).analyze("log.pcap2");
        prop_assert!(rows.len() > 20);
        prop_assert_eq!(assert_no_wrong_number(&rows, &sandbox(&whole).rows("log.pcap2")), rows.len());
    }
}
