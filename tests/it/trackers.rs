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
