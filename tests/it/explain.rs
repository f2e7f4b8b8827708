//! `explain`

use crate::sandbox::Sandbox;
use serde_json::Value;

fn record(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(&sandbox.run(&format!("explain {arguments} --json")).exits(0).stdout).unwrap()
}

#[test]
fn a_foul_is_found_by_its_number_under_the_model() {
    let sandbox = Sandbox::with(&["duel-lerp"]);
    let run = sandbox.run("explain duel-lerp.pcap --foul 1").exits(0).prints("Attack 89 ");
    // Every move was confirmed before the client held it, so no ACK was late.
    run.prints("foul 1, tracker-behind").prints("confirmed, held a tick or more later");
    assert_eq!(record(&sandbox, "duel-lerp.pcap --foul 2 --model acked")["attack"]["acked_foul"], 2);
    sandbox.run("explain duel-lerp.pcap --foul 2").exits(2).complains("no foul 2 under interp");
    sandbox.run("explain duel-lerp.pcap --foul 1 --attack 1").exits(2);
}

#[test]
fn the_cause_of_every_foul_in_the_fixtures_agrees_with_the_moves_shown() {
    let mut checked = 0;
    for name in ["duel-lerp", "duel-snap", "nethernet-chacha", "odd-names", "part-time", "steady-echo", "proxy-v4"] {
        let sandbox = Sandbox::new();
        let extension = if name == "proxy-v4" { "pcap2" } else { "pcap" };
        let capture = crate::support::project(&format!("fixtures/{name}.{extension}"));
        // Fight files keep their session's calibration, which makes each run quick.
        crate::sandbox::Run::of(sandbox.command("extract -o fights").arg(capture)).exits(0);
        for row in sandbox.analyze("fights").0 {
            let fouled = ["interp", "acked"].into_iter().filter(|model| !row[&format!("{model}_cause")].is_empty());
            let fouled: Vec<_> = fouled.collect();
            if fouled.is_empty() {
                continue;
            }
            let record = record(&sandbox, &format!("{} --attack {}", &row["capture"], &row["attack"]));
            let moves = record["moves"].as_array().unwrap();
            let shows = |states: [&str; 2]| moves.iter().any(|step| states.iter().any(|state| step["state"] == *state));
            let (led, trailed) = (shows(["held-only", "held-first"]), shows(["confirmed-only", "confirmed-first"]));
            for model in fouled {
                let agrees =
                    match (record["attack"][format!("{model}_cause")].as_str().unwrap(), model, &row["client_fit"]) {
                        ("late-ack", ..) | ("tracker-ahead", "acked", _) | ("tracker-ahead", _, "lerp") => led,
                        ("tracker-behind", "interp", "lerp") | ("tracker-behind", "acked", "snap") => trailed,
                        _ => true,
                    };
                assert!(agrees, "{name}, {model}: {record:#}");
                checked += 1;
            }
        }
    }
    assert!(checked > 100, "{checked}");
}
