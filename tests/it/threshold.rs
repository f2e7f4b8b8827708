//! "How good is the check?", `--threshold` and `--padding`.

use crate::sandbox::{Row, Sandbox, assert_same};
use serde_json::Value;

fn quality(sandbox: &Sandbox, arguments: &str) -> (Vec<Row>, Value) {
    let rows = sandbox.rows(&format!("{arguments} -o out.json"));
    (rows, sandbox.json("out.json")["check_quality"].take())
}

#[test]
fn the_figures_are_those_of_the_rows_and_the_sparing_threshold_is_the_smallest() {
    let sandbox = Sandbox::with(&["duel-snap", "duel-lerp", "part-time"]);
    for (inputs, model) in [("duel-lerp.pcap part-time.pcap", "interp"), ("duel-snap.pcap part-time.pcap", "acked")] {
        let (rows, all) = quality(&sandbox, inputs);
        let (figures, foul) = (&all[model], format!("{model}_foul"));
        let count = |test: &dyn Fn(&Row) -> bool| rows.iter().filter(|row| test(row)).count();
        assert_eq!(figures["explained_hits"], count(&|row| &row["verdict"] == "explained"));
        assert_eq!(
            figures["explained_flagged"],
            count(&|row| &row["verdict"] == "explained" && !row[&foul].is_empty())
        );
        assert_eq!(figures["unexplained_hits"], count(&|row| !row["proof"].is_empty()));
        assert_eq!(figures["unexplained_caught"], count(&|row| !row["proof"].is_empty() && !row[&foul].is_empty()));

        let sparing = figures["sparing_threshold"].as_f64().unwrap();
        let at = |threshold: f64| quality(&sandbox, &format!("{inputs} --threshold {threshold}")).1[model].take();
        let spared = at(sparing);
        assert!(spared["explained_flagged"] == 0 && spared["unexplained_caught"] == figures["still_caught"]);
        assert!(sparing == 0.0 || at(sparing - 1e-4)["explained_flagged"] != 0);
    }
}

#[test]
fn hits_of_one_kind_alone_say_nothing_of_separation() {
    let sandbox = Sandbox::with(&["duel-snap", "part-time"]);
    for (input, words) in
        [("duel-snap.pcap", "No hit is unexplained"), ("part-time.pcap", "No judged hit is an explained")]
    {
        assert_eq!(quality(&sandbox, &format!("{input} -o out.md")).1["interp"]["separates"], Value::Null);
        assert!(sandbox.read("out.md").contains(words));
    }
}

#[test]
fn the_options_override_a_profile_and_have_its_range() {
    let sandbox = Sandbox::with(&["duel-snap"]);
    sandbox.write("same.toml", "threshold = 0.2\npadding = 0.05").write("other.toml", "threshold = 1\npadding = 1");
    let typed = sandbox.rows("duel-snap.pcap --profile other.toml --threshold 0.2 --padding 0,05");
    assert_same(&typed, &sandbox.rows("duel-snap.pcap --profile same.toml"), &[]);
    for bad in ["--threshold -1", "--threshold nan", "--padding 65", "--padding inf", "--padding wide"] {
        sandbox.run(&format!("analyze duel-snap.pcap {bad}")).exits(2).complains("from 0 to 64 blocks");
    }
    sandbox.run("gate duel-snap.pcap --model interp --max-fouls 0 --threshold 0.9").exits(0);
    sandbox.run("gate duel-snap.pcap --model interp --max-fouls 0 --padding 0.2").exits(1).prints("--padding 0.2");
}
