//! `--tracker`, with the C++ example. It needs a C++ compiler.
#![cfg(unix)]

use crate::sandbox::{Run, Sandbox};
use crate::support::packets;
use crate::support::project;
use crate::support::script::{Script, TARGET, feet};

fn build(sandbox: &Sandbox, change: impl Fn(String) -> String) {
    sandbox.write("tracker.cpp", change(std::fs::read_to_string(project("examples/tracker/tracker.cpp")).unwrap()));
    Run::of(sandbox.program("c++").args(["-std=c++17", "-o", "tracker", "tracker.cpp"])).exits(0);
}

#[test]
fn the_example_is_the_lerp_tracker_and_the_gate_catches_its_change_to_snap() {
    let sandbox = Sandbox::with_script(&Script::custom(150, true, |n| {
        let ([x, y, z], (spawn, attack)) = (feet(n), Script::usual_tick(n));
        let step = packets::delta(TARGET, [x, y + 1.62001, z].map(Some), n % 11 == 0, (n % 7) as u8);
        (
            if n == 0 {
                spawn
            } else {
                vec![if n % 29 == 0 { packets::move_player(TARGET, feet(n), true) } else { step }]
            },
            attack,
        )
    }));
    build(&sandbox, |source| source);
    for name in ["duel-lerp.pcap", "duel-lerp.keys"] {
        sandbox.write(name, crate::sandbox::fixture(name));
    }
    sandbox.run("test-tracker ./tracker").exits(0);
    for row in sandbox.rows("fight.pcap duel-lerp.pcap --tracker mine=./tracker") {
        ["x", "y", "z"]
            .iter()
            .for_each(|axis| row.assert_near(&format!("mine_{axis}"), row.value(&format!("lerp_{axis}")).unwrap()));
    }
    let gate = "gate duel-lerp.pcap --baseline base.toml --model interp --tracker mine=./tracker";
    sandbox.run(&format!("{gate} --update")).exits(0);
    sandbox.run(gate).exits(0);
    assert!(!sandbox.read("base.toml").contains("./tracker"));
    build(&sandbox, |source| source.replace("kInterpolate = true", "kInterpolate = false"));
    sandbox.run(gate).exits(1).prints("interp_mine_fouls was").prints("--tracker 'mine=./tracker'");
}

#[test]
fn a_tracker_that_dies_or_prints_nonsense_gives_a_clear_error() {
    let sandbox = Sandbox::with(&["odd-names"]);
    for (command, message) in [
        ("./absent", "could not be started"),
        ("sh -c \"exit 3\"", "ended before it had answered"),
        ("cat", "answered `query` with \"spawn"),
        ("yes nan 0 0", "not with three finite numbers"),
        ("yes 1 2 3", "more answers than it got queries"),
        ("cat /dev/zero", "not with three finite numbers"),
    ] {
        sandbox
            .run(&format!("analyze odd-names.pcap --tracker 'mine={command}' -o out.csv"))
            .exits(2)
            .complains(message);
        assert!(!sandbox.path("out.csv").exists());
    }
    sandbox.run("analyze odd-names.pcap --tracker lerp=cat").exits(2).complains("taken");
}

fn with_flawed_tracker(fixtures: &[&str]) -> Sandbox {
    let sandbox = Sandbox::with(fixtures);
    let source = project("tests/data/flawed-tracker.cpp");
    Run::of(sandbox.program("c++").args(["-std=c++17", "-o", "tracker"]).arg(source)).exits(0);
    sandbox
}

#[test]
fn test_tracker_names_each_flaw_and_prints_an_input_that_shows_it() {
    let sandbox = with_flawed_tracker(&[]);
    sandbox.run("test-tracker ./tracker").exits(0).prints("PASS");
    for (rule, flaws) in [
        ("position", "high"),
        ("first-tick", "no-first-tick first-move-only"),
        ("steps", "snap two-steps four-steps far-snaps a-tick-late"),
        ("new-target", "keeps-steps"),
        ("ticks", "no-ticks"),
        ("least-ticks", "no-least"),
        ("most-ticks", "no-most low-most byte-ticks"),
        ("teleport", "no-teleport jump-flat jump-exclusive jump-unsquared"),
        ("short-teleport", "jump-always jump-short"),
        ("teleport-clears", "teleport-keeps-target"),
        ("jump-distance", "jump-from-target jump-from-previous"),
        ("forced", "forced-snaps"),
        ("forced-queue", "no-queue drops-queued"),
        ("queued-steps", "no-wear"),
        ("queue-newest", "oldest-wins"),
        ("queue-takes-over", "move-clears-queue"),
        ("queue-unforced", "stays-forced"),
        ("teleport-clears-queue", "teleport-keeps-queue forced-blocks-teleport"),
        ("unloaded", "places-unloaded"),
        ("respawn", "spawn-keeps-queue spawn-keeps-tick"),
    ] {
        for flaw in flaws.split(' ') {
            let run = sandbox.run(&format!("test-tracker ./tracker {flaw}")).exits(1).prints(&format!("rule `{rule}`"));
            let input = &run.stdout[run.stdout.find("\nspawn ").unwrap() + 1..];
            assert!(input.lines().count() <= 12, "{flaw}: {input}");
            let answer =
                |flaw| sandbox.write("input", input).shell(&format!("./tracker {flaw} <input")).exits(0).stdout;
            assert_ne!(answer(flaw), answer(""), "{flaw}");
        }
    }
    let shortest = "\nspawn 0.0 0.0 0.0\ntick\nmove 20.0 0.0 0.0 4 0 0 0\ntick\nquery\n";
    sandbox.run("test-tracker './tracker no-ticks'").prints("answers 6.6667 0 0, and the lerp 5 0 0").prints(shortest);

    // No scripted case has a short teleport with 7 ticks, so only a random sequence can find this.
    sandbox.run("test-tracker ./tracker rare").exits(1).prints(" 7 1 0 0\ntick\nquery\n");

    sandbox.write("game.toml", "place_when_unloaded = true");
    sandbox.run("test-tracker --profile game.toml ./tracker places-unloaded").exits(0);
    sandbox.run("test-tracker --profile game.toml ./tracker").exits(1).prints("rule `unloaded`");
    sandbox.run("test-tracker ./tracker crash").exits(1).prints("rule `forced`").prints("SIGABRT");
    sandbox.run("test-tracker ./tracker chatty").exits(2).complains("more answers than it got queries");
    for (command, message) in [("./absent", "could not be started"), ("false", "exit status: 1"), ("cat", "\"spawn")] {
        sandbox.run(&format!("test-tracker {command}")).exits(2).complains(message);
    }
}

#[test]
fn the_gate_says_where_a_tracker_departs_and_its_command_ends_on_that_tracker() {
    let sandbox = with_flawed_tracker(&["duel-lerp"]);
    let gate = |flaw: &str, flags: &str| {
        sandbox
            .run(&format!("gate duel-lerp.pcap --model interp --max-fouls 0 --tracker 'mine=./tracker {flaw}' {flags}"))
    };
    gate("", "").exits(1).prints("FAIL   fouls of tracker mine").prints("by cause: 1 tracker-behind");
    let allow = "--allow tracker-behind";
    let run = gate("no-queue", allow).exits(0).prints("mine agrees with the lerp at all 176 attacks");
    let unexercised = run.stdout.lines().find(|line| line.contains("never exercise")).unwrap();
    assert!(unexercised.contains(" forced-queue,") && !unexercised.contains("new-target"), "{unexercised}");
    gate("high", allow).prints("mine departs from the lerp at 176 of 176 attacks").prints("by 0.050 blocks");

    let run = gate("snap", allow).exits(1).prints("where the tracker departs from the lerp");
    let command = run.stdout.lines().find_map(|line| line.trim().strip_prefix("hitaudit explain")).unwrap();
    let explained = sandbox.run(&format!("explain {command}")).exits(0).stdout;
    let end = explained.split_once("Your tracker, mine").unwrap().1;
    assert!(end.contains("blocks from the lerp's") && end.contains(": a foul.") && !end.contains("a pass"), "{end}");
}
