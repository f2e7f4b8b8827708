//! The regression gate.

use crate::sandbox::{Run, Sandbox, fixture};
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
            .prints("a00001.jsonl frame");
        let command = run.stdout.lines().find_map(|line| line.trim().strip_prefix("hitaudit ")).unwrap();
        sandbox.run(command).exits(0).prints("The target's last moves");
    }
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
    sandbox.run("gate fights --max-fouls 99 --attacker nobody").exits(1).prints("no fights were found");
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
