//! `--check oomph`, on a bot with an enlarged box that played through Oomph.

use crate::sandbox::{Sandbox, runs};
use crate::support::project;
use serde_json::Value;

/// As many as Oomph itself raised in the fight.
const HITBOX_FLAGS: usize = 62;

fn fight() -> String {
    std::fs::read_to_string(project("tests/data/format-2/oomph.jsonl")).unwrap()
}

fn hitbox_flags(text: &str) -> Vec<Value> {
    let sandbox = Sandbox::new();
    sandbox.write("fight.jsonl", text).run("analyze fight.jsonl --check oomph -o out.json").exits(0);
    sandbox.json("out.json")["flags"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["check"] == "Hitbox A")
        .cloned()
        .collect()
}

#[test]
fn the_distances_and_flags_are_those_that_oomph_logged() {
    let sandbox = Sandbox::new();
    let rows = sandbox.write("fight.jsonl", fight()).rows("fight.jsonl --check oomph");
    for (column, logged) in
        [("hitbox_dist", 0.262126), ("ray_min", 1.3924838), ("ray_max", 1.951362), ("raw_min", 1.3411472)]
    {
        assert!((rows[2].value(&format!("oomph_{column}")).unwrap() - logged).abs() < 1e-4, "{column}");
    }
    let flags = hitbox_flags(&fight());
    assert_eq!(flags.len(), HITBOX_FLAGS);
    assert!(flags.iter().all(|flag| flag["cause"] == "unexplained" && flag["sure"] == true));
    sandbox.run("extract fight.jsonl --keep-names -o again").exits(0);
    assert_eq!(sandbox.read(&sandbox.list("again")[0]), fight());
}

#[test]
fn mouse_overs_on_a_target_that_is_never_attacked_are_flagged() {
    let text = fight();
    let without = |kind: &'static str| text.lines().skip(1).filter(move |line| !line.starts_with(kind));
    let watch = r#"{"watch":{"target":"Other","target_id":9,"target_is_player":true}}"#;
    let records: Vec<_> = without(r#"{"mouse-over""#).chain([watch]).chain(without(r#"{"attack""#)).collect();
    let mut header: Value = serde_json::from_str(text.lines().next().unwrap()).unwrap();
    let counts = [header["records"].take().to_string(), records.len().to_string()].map(|n| format!(r#""records":{n}"#));
    let flags =
        hitbox_flags(&(text.lines().next().unwrap().replace(&counts[0], &counts[1]) + "\n" + &records.join("\n")));
    assert_eq!(flags.len(), HITBOX_FLAGS);
    assert!(flags.iter().all(|it| it["target"] == "Other" && it["fight"].is_null() && it["cause"] == "unexplained"));
}

#[test]
fn what_an_input_lacks_is_not_measured() {
    let sandbox = Sandbox::with(&["duel-snap"]);
    let (rows, run) = sandbox.analyze("duel-snap.pcap --check oomph");
    run.complains("Oomph was not in session 1");
    assert_eq!(runs(&rows, "status"), ["check-absent"]);
    let rows = sandbox.write("old.jsonl", fight().replace(r#""detailed":true,"#, "")).rows("old.jsonl --check oomph");
    assert_eq!(runs(&rows, "status"), ["not-recorded"]);
}
