//! The regression gate.

use crate::sandbox::{Run, Sandbox, fixture};
use crate::support::pcap;
use std::fs;

/// The two fights of `duel-snap` in `fights/`, and their baseline.
fn accepted() -> Sandbox {
    let sandbox = Sandbox::with(&["duel-snap"]);
    sandbox.run("extract duel-snap.pcap -o fights").exits(0);
    sandbox.run("gate fights --baseline base.toml --update").exits(0);
    sandbox
}

const GATE: &str = "gate fights --baseline base.toml";

#[test]
fn a_baseline_passes_from_any_folder_and_only_update_writes_it() {
    let sandbox = accepted();
    let baseline = sandbox.read("base.toml");
    assert!(baseline.contains("version = 1") && baseline.contains("padding = 0.1") && !baseline.contains("fights/"));
    fs::rename(sandbox.path("fights"), sandbox.path("moved")).unwrap();
    sandbox.write("base.toml", baseline.replace("interp_fouls = 19", "interp_fouls = 20").replace('\n', "\r\n"));
    sandbox.run("gate moved --baseline base.toml").exits(0).prints("Better than the baseline: 1 fight");
    assert!(sandbox.read("base.toml").contains("interp_fouls = 20"));
    sandbox.run("gate moved --baseline absent.toml").exits(2).complains("--update");
}

#[test]
fn each_kind_of_regression_fails_with_both_figures_and_a_command_that_works() {
    let sandbox = accepted();
    let baseline = sandbox.read("base.toml");
    for (now, then, message) in [
        ("interp_fouls = 19", "interp_fouls = 18", "interp_fouls was 18, and is now 19"),
        ("judged = 73", "judged = 74", "judged was 74, and is now 73"),
        ("interp_max_dev = 0.8", "interp_max_dev = 0.7", "interp_max_dev was 0.7"),
        ("lerp_misses = 0\n", "", "lerp_misses was absent"),
    ] {
        let run = sandbox
            .write("base.toml", baseline.replacen(now, then, 1))
            .run(GATE)
            .exits(1)
            .prints(message)
            .prints(".jsonl frame");
        let command = run.stdout.lines().find_map(|line| line.trim().strip_prefix("hitaudit ")).unwrap();
        sandbox.run(command).exits(0).prints("The target's last moves");
    }
}

#[test]
fn a_baseline_from_an_earlier_estimate_fails_only_on_what_is_worse_at_every_timing() {
    let sandbox = accepted();
    sandbox.run("analyze fights -o out.json").exits(0);
    let count = &sandbox.json("out.json")["fights"][0]["counts"]["trackers"]["lerp"]["fouls"]["acked"];
    let [least, likely] = ["least", "likely"].map(|key| count[key].as_u64().unwrap());
    assert!(least < likely);
    let line = |count| format!("acked_lerp_fouls = {count}\n");
    let baseline = sandbox.read("base.toml").replacen(&line(likely), &line(least), 1);
    let gate = |baseline: &str| sandbox.write("base.toml", baseline).run(GATE);
    gate(&baseline).exits(1);
    let earlier = baseline.replace("longest_lag_ms = 700\n", "");
    gate(&earlier).exits(0).prints("`--update` makes the comparison exact again");
    gate(&earlier.replacen(&line(least), &line(least - 1), 1)).exits(1).prints("acked_lerp_fouls was");
    gate(&earlier.replace("interp_fouls = 19", "interp_fouls = 18")).exits(1).prints("interp_fouls was 18");
}

#[test]
fn a_failure_names_its_limit_and_the_attack_to_look_at() {
    let run = Sandbox::with(&["duel-snap"]).run("gate duel-snap.pcap --max-fouls 0").exits(1);
    insta::assert_snapshot!("failed_gate", run.stdout);
}

#[test]
fn a_missing_or_new_fight_fails() {
    let sandbox = accepted();
    fs::rename(sandbox.path(&sandbox.list("fights")[0]), sandbox.path("fights/renamed.jsonl")).unwrap();
    sandbox.run(GATE).exits(1).prints("is not in the baseline").prints("is in the baseline, but was not found");
}

#[test]
fn other_settings_or_a_newer_baseline_are_refused_and_no_other_file_is_replaced() {
    let sandbox = accepted();
    sandbox
        .write("p.toml", "padding = 0.3")
        .run(&format!("{GATE} --profile p.toml"))
        .exits(2)
        .complains("padding=0.1, and this run has padding=0.3");
    sandbox.run("gate fights --baseline p.toml --update").exits(2).complains("not a hitaudit baseline");
    sandbox.run(&format!("{GATE} --junit base.toml")).exits(2).complains("one of the inputs");
    sandbox.write("base.toml", sandbox.read("base.toml").replace("version = 1", "version = 2\nnovelty = 1"));
    for flags in ["", "--update"] {
        sandbox.run(&format!("{GATE} {flags}")).exits(2).complains("format version 2");
    }
}

#[test]
fn max_fouls_takes_the_worse_model_unless_one_is_chosen() {
    let sandbox = Sandbox::with(&["duel-snap"]);
    for (flags, code) in [("34", 0), ("33", 1), ("0 --model acked", 0), ("33 --model interp", 1)] {
        sandbox.run(&format!("gate duel-snap.pcap --max-fouls {flags}")).exits(code);
    }
    let run =
        sandbox.run("gate duel-snap.pcap --max-fouls 0").prints("34 under interpolated positions, and the limit is 0");
    run.prints("hitaudit explain duel-snap.pcap --session 1 --attack 10");
    sandbox.run("gate duel-snap.pcap").exits(2).complains("--baseline");
}

#[test]
fn missing_evidence_never_passes_and_is_never_accepted() {
    let sandbox = accepted();
    fs::create_dir(sandbox.path("empty")).unwrap();
    sandbox.run("gate empty --max-fouls 9").exits(1).prints("no fights were found");
    sandbox.run("gate fights --max-fouls 99 --attacker nobody").exits(2).complains("the filters match none");
    let baseline = sandbox.read("base.toml");
    for (name, content) in
        [("broken.jsonl", b"{".to_vec()), ("empty.pcap", Vec::new()), ("locked.pcap", fixture("odd-names.pcap"))]
    {
        sandbox.write(&format!("fights/{name}"), content);
        sandbox.run("gate fights --max-fouls 99").exits(2).complains(name);
        sandbox.run(&format!("{GATE} --update --model acked")).exits(2).complains("the baseline was not written");
        fs::remove_file(sandbox.path(&format!("fights/{name}"))).unwrap();
    }
    assert_eq!(sandbox.read("base.toml"), baseline);
}

#[test]
fn junit_and_the_job_summary_carry_the_failure_with_names_as_text() {
    let sandbox = Sandbox::with(&["odd-names"]);
    sandbox.write("summary.md", "earlier step\n");
    Run::of(
        sandbox.command("gate odd-names.pcap --max-fouls 0 --junit gate.xml").env("GITHUB_STEP_SUMMARY", "summary.md"),
    )
    .exits(1);
    let (xml, summary) = (sandbox.read("gate.xml"), sandbox.read("summary.md"));
    assert!(xml.contains("tests=\"2\"") && xml.contains("failures=\"1\"") && xml.contains("hitaudit explain"), "{xml}");
    assert!(summary.starts_with("earlier step\n") && summary.contains("### Gate failed"));
    assert!([xml, summary].iter().all(|text| !text.contains("<img") && !text.contains("<script")));
}

/// A fixture as `fight.pcap`, without the frame that Wireshark gives this number.
fn without_frame(name: &str, frame: usize) -> Sandbox {
    let mut frames = pcap::read(&fixture(&format!("{name}.pcap")));
    frames.remove(frame - 1);
    Sandbox::with_capture(&pcap::write(&frames), fixture(&format!("{name}.keys")))
}

#[test]
fn thin_evidence_fails_unless_less_is_asked_for() {
    let sandbox = without_frame("part-time", 1724);
    for rule in ["--max-fouls 999", "--baseline base.toml --update"] {
        sandbox
            .run(&format!("gate fight.pcap {rule}"))
            .exits(1)
            .prints("--min-judged is 95")
            .prints("attacks judged (");
        assert!(!sandbox.path("base.toml").exists());
        sandbox.run(&format!("gate fight.pcap {rule} --min-judged 10")).exits(0).prints("attacks judged (");
    }
    for share in ["101", "nan", "most"] {
        sandbox.run(&format!("gate fight.pcap --max-fouls 0 --min-judged {share}")).exits(2).complains("0 to 100");
    }
    accepted().run(GATE).exits(0).prints("Gate passed: 2 fights, 135 of 135 attacks judged (100%)");
}

#[test]
fn size_assumed_fouls_count_against_a_limit_and_a_baseline() {
    let sandbox = without_frame("part-time", 1724);
    let gate = |rule: &str| sandbox.run(&format!("gate fight.pcap --model interp --min-judged 0 {rule}"));
    gate("--max-fouls 45").exits(1).prints("may hide, and the limit is 45");
    gate("--baseline base.toml --update").exits(0);
    gate("--baseline base.toml").exits(0);
    sandbox.write("base.toml", sandbox.read("base.toml").replace("size_assumed_interp_fouls", "# none"));
    gate("--baseline base.toml").exits(1).prints("size_assumed_interp_fouls was 0, and is now");
}

#[test]
fn a_lost_frame_does_not_bring_fouls_under_the_limit_or_fail_a_client_without_any() {
    let (rows, _) = Sandbox::with(&["duel-snap"]).analyze("duel-snap.pcap");
    let fouls: Vec<_> = rows.iter().filter(|row| !row["interp_foul"].is_empty()).collect();
    assert_eq!(fouls.len(), 34);
    let mut honest_passes = 0;
    for foul in fouls.iter().step_by(8) {
        let frame = foul.value("frame").unwrap() as usize;
        for lost in [frame - 1, frame] {
            let sandbox = without_frame("duel-snap", lost);
            sandbox.run("gate fight.pcap --max-fouls 33 --model interp --min-judged 0").exits(1);
            honest_passes += usize::from(sandbox.run("gate fight.pcap --max-fouls 0 --model acked").code == Some(0));
        }
    }
    assert!(honest_passes >= 5, "{honest_passes} of 10");
}

#[cfg(unix)]
#[test]
fn each_own_tracker_must_meet_the_limit() {
    let sandbox = Sandbox::with(&["duel-lerp"]);
    sandbox.write("snap.sh", "while read -r word x y z rest; do\n[ -n \"$z\" ] && at=\"$x $y $z\"\n[ \"$word\" = query ] && echo \"$at\"\ndone\nexit 0\n");
    let gate = "gate duel-lerp.pcap --model interp --max-fouls";
    sandbox.run(&format!("{gate} 5")).exits(0);
    let trackers = "--tracker 'one=sh snap.sh' --tracker 'two=sh snap.sh'";
    sandbox.run(&format!("{gate} 5 {trackers}")).exits(1).prints("fouls of tracker one").prints("2 of 4 checks");
    sandbox.run(&format!("{gate} 50 {trackers}")).exits(0);
}

#[cfg(unix)]
#[test]
fn a_run_without_a_result_leaves_no_word_of_a_pass() {
    let sandbox = accepted();
    let baseline = sandbox.read("base.toml");
    let passing = format!("{GATE} --junit gate.xml");
    // One block holds the JUnit file of an update, but not the baseline.
    let disk_full = format!("ulimit -f 1; GITHUB_STEP_SUMMARY=summary.md \"$HITAUDIT\" {passing} --update");
    for failing in [disk_full, format!("\"$HITAUDIT\" {passing} absent.pcap")] {
        sandbox.run(&passing).exits(0);
        assert!(sandbox.read("gate.xml").contains("failures=\"0\""));
        assert_eq!(sandbox.shell(&failing).exits(2).stdout, "");
        assert!(!sandbox.path("gate.xml").exists() && !sandbox.path("summary.md").exists());
    }
    assert_eq!(sandbox.read("base.toml"), baseline);
    sandbox.run("gate absent.pcap --max-fouls 0 --junit base.toml").exits(2);
    assert_eq!(sandbox.read("base.toml"), baseline);
}

#[test]
fn a_baseline_with_an_impossible_or_unknown_figure_is_refused() {
    let sandbox = accepted();
    let baseline = sandbox.read("base.toml");
    let counts = ["inf", "nan", "-1", "19.5"].map(|value| ("interp_fouls = 19", value, "a whole number"));
    let distances = ["inf", "nan", "-0.5"].map(|value| ("acked_max_dev = 0.0", value, "a finite distance"));
    for (line, value, message) in counts.into_iter().chain(distances) {
        let (name, _) = line.split_once(" = ").unwrap();
        sandbox.write("base.toml", baseline.replacen(line, &format!("{name} = {value}"), 1));
        sandbox.run(GATE).exits(2).complains(name).complains(message);
    }
    sandbox.write("base.toml", format!("{baseline}interp_fuols = 3\n"));
    sandbox.run(GATE).exits(2).complains("unknown figure `interp_fuols`");
}

#[test]
fn update_replaces_a_damaged_baseline_but_not_a_file_that_mentions_one() {
    let sandbox = accepted();
    let baseline = sandbox.read("base.toml");
    let conflict = format!("<<<<<<< ours\n{baseline}=======\n{baseline}>>>>>>> theirs\n");
    for replaceable in ["", &conflict, &baseline[..50], &baseline[..200]] {
        sandbox.write("base.toml", replaceable).run(&format!("{GATE} --update")).exits(0);
        assert_eq!(sandbox.read("base.toml"), baseline);
    }
    let quoting = format!("# Notes\n\n```toml\n{baseline}```\n");
    for other in ["run: hitaudit gate --baseline hitaudit-baseline.toml\n", "name = \"hitaudit-baseline\"\n", &quoting]
    {
        sandbox
            .write("base.toml", other)
            .run(&format!("{GATE} --update"))
            .exits(2)
            .complains("not a hitaudit baseline");
        assert_eq!(sandbox.read("base.toml"), other);
    }
}

#[cfg(unix)]
#[test]
fn two_outputs_may_not_be_one_file() {
    let sandbox = accepted();
    sandbox.shell("ln -s new.md ahead.md && ln -s . here && ln -s base.toml link.xml").exits(0);
    for arguments in [
        "gate fights --update --baseline new.md --junit new.md",
        "gate fights --update --baseline new.md --junit ahead.md",
        "gate fights --update --baseline base.toml --junit link.xml",
        "analyze fights -o new.md -o ./new.md",
        "analyze fights -o here/new.md --reports table.tsv --save-profile fights/../new.md",
    ] {
        sandbox.run(arguments).exits(2).complains("are the same file");
        assert!(!sandbox.path("new.md").exists());
    }
}

#[test]
fn an_allowance_covers_only_its_cause_and_its_number() {
    let sandbox = Sandbox::with(&["duel-snap"]);
    let gate = |flags: &str| sandbox.run(&format!("gate duel-snap.pcap --max-fouls {flags}"));
    gate("0 --allow tracker-ahead").exits(0).prints("under interpolated positions: 34 tracker-ahead");
    gate("0 --allow tracker-ahead=33").exits(1).prints("by cause: 1 tracker-ahead");
    gate("1 --allow tracker-ahead=33").exits(0);
    gate("33 --allow late-ack").exits(1);
    gate("0 --allow late").exits(2).complains("late-ack");
}
