//! `compare`: a fix is called proven only when it is.

use crate::sandbox::{Sandbox, fixture};
use crate::support::raknet::RakNet;
use crate::support::script::{FIRST_ATTACK, Script, TARGET, feet, swing_at};
use crate::support::{packets, pcap};
use serde_json::{Value, json};

fn compared(sandbox: &Sandbox, arguments: &str) -> Value {
    let run = sandbox.run(&format!("compare {arguments} --json -o out.md -o out.json")).exits(0);
    assert_eq!(run.stdout, sandbox.read("out.json"));
    assert!(sandbox.read("out.md").lines().count() <= 20);
    sandbox.json("out.json")
}

#[track_caller]
fn assert_answer(result: &Value, outcome: &str, words: &str) {
    assert!(result["outcome"] == outcome && result["answer"].as_str().unwrap().contains(words), "{result:#}");
}

#[test]
fn a_change_from_snap_to_lerp_is_a_fix_under_one_reading() {
    let sandbox = Sandbox::with(&["duel-snap", "duel-lerp"]);
    let result = compared(&sandbox, "duel-snap.pcap duel-lerp.pcap");
    assert_eq!(result["outcomes"], json!({ "interp": "fixed", "acked": "worse" }));
    for (side, judged, fouls) in [("before", 135, 34), ("after", 176, 1)] {
        assert!(result[side]["judged"] == judged && result[side]["fouls"]["interp"] == fouls, "{result:#}");
    }
    assert_answer(&compared(&sandbox, "duel-snap.pcap duel-lerp.pcap --model acked"), "worse", "0% to 78%");
    assert_answer(&compared(&sandbox, "duel-snap.pcap duel-snap.pcap"), "no-clear-change", "chance");
    assert_answer(&compared(&sandbox, "duel-snap.pcap duel-lerp.pcap --threshold 1"), "no-fouls", "no foul to end");
}

#[test]
fn thin_or_unread_evidence_proves_nothing() {
    let sandbox = Sandbox::with(&["duel-snap", "after/duel-lerp", "nethernet-chacha", "after/steady-echo"]);
    let result = compared(&sandbox, "duel-snap.pcap nethernet-chacha.pcap");
    assert_answer(&result, "too-little-evidence", "19 judged attacks");

    std::fs::remove_file(sandbox.path("after/steady-echo.keys")).unwrap();
    let result = compared(&sandbox, "duel-snap.pcap after");
    assert_answer(&result, "too-little-evidence", "could not be read");
    assert!(result["warnings"][0].as_str().unwrap().starts_with("after: "));
}

#[test]
fn another_link_or_another_client_proves_nothing() {
    let sandbox = Sandbox::with(&["duel-snap", "duel-lerp", "steady-echo", "mixed/duel-snap", "mixed/duel-lerp"]);
    sandbox.write("far.jsonl", fixture("stacks/snap.jsonl"));
    for (before, words) in
        [("far.jsonl", "round trip"), ("steady-echo.pcap", "confirmed"), ("mixed", "kinds of client")]
    {
        assert_answer(&compared(&sandbox, &format!("{before} duel-lerp.pcap")), "not-comparable", words);
    }
}

#[test]
fn scripted_fights_need_a_moving_target_and_enough_judged_hits() {
    let sandbox = Sandbox::new();
    let save = |name: &str, script: &Script| {
        let link = RakNet::default();
        sandbox.write(&format!("{name}.pcap"), pcap::of(&link.carry(script)));
        sandbox.write(&format!("{name}.keys"), link.key_log());
    };
    // Clicks `back` ticks behind the usual place, and `out` blocks from the target's middle.
    let aiming = |back: u64, out: f32| {
        move |n: u64| {
            let (said, attack) = Script::usual_tick(n);
            let [x, y, z] = feet(n.saturating_sub(back));
            (said, attack.map(|_| packets::attack(TARGET, [x + 0.3, y + 1.0, z - 2.0], [x + 0.3, y + 1.0, z - out])))
        }
    };
    let lerp = aiming(4, 0.4);
    let still = |n: u64| {
        (Script::usual_tick(n.min(1)).0, (n >= FIRST_ATTACK && n.is_multiple_of(3)).then(|| swing_at(feet(1))))
    };
    let half_unknown = |n: u64| {
        let stranger = || packets::attack(99, feet(n), feet(n));
        let (said, attack) = lerp(n);
        (said, attack.or_else(|| (n >= FIRST_ATTACK && n % 3 == 1).then(stranger)))
    };
    save("snap", &Script::duel(400, true));
    save("lerp", &Script::custom(400, true, lerp));
    save("brief", &Script::custom(160, true, lerp));
    save("trailing", &Script::custom(400, true, aiming(2, 0.4)));
    save("enlarged", &Script::custom(400, true, aiming(4, 0.7)));
    save("still", &Script::custom(400, true, still));
    save("half", &Script::custom(400, true, half_unknown));
    // With this padding the check still flags the snap client, and misses the enlarged box.
    for (after, outcome, words) in [
        ("lerp", "fixed", "to 0%"),
        ("brief", "fewer", "too few to show"),
        // Still a snap client, whose player aims at the edge that passes.
        ("trailing", "not-comparable", "easier"),
        ("enlarged", "fewer", "outside any honest box"),
        ("still", "not-comparable", "target moved"),
        ("half", "too-little-evidence", "could be judged"),
    ] {
        let result = compared(&sandbox, &format!("snap.pcap {after}.pcap --padding 0.41"));
        assert_eq!(result["after"]["fouls"]["interp"], 0);
        assert_answer(&result, outcome, words);
    }
}

#[test]
fn unusable_arguments_are_named() {
    let sandbox = Sandbox::with(&["duel-snap"]);
    sandbox.write("fight.json", fixture("stacks/snap.jsonl")).write("empty.pcap", "");
    for (arguments, words) in [
        ("- -", "only one of"),
        ("duel-snap.pcap duel-snap.pcap -o out.csv", ".md or .json"),
        ("duel-snap.pcap fight.json -o fight.json", "one of the inputs"),
        ("duel-snap.pcap empty.pcap", "after: "),
    ] {
        sandbox.run(&format!("compare {arguments}")).exits(2).complains(words);
    }
}
