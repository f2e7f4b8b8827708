//! `--reports`: from a server's table back to its reading of the check.

use crate::sandbox::{Row, Sandbox, assert_same};
use serde_json::Value;

/// Every fifth foul, as a server would print it, and the attacks that those are.
fn table(rows: &[Row], model: &str, ack: &str) -> (String, Vec<u64>) {
    let fifths =
        rows.iter().filter(|row| row.value(&format!("{model}_foul")).is_some_and(|number| number % 5.0 == 0.0));
    let line = |row: &Row| {
        let [foul, deviation, ack] =
            [&format!("{model}_foul"), &format!("{model}_dev_h"), ack].map(|column| row.value(column).unwrap());
        (
            format!("foul {foul}\t{}\t{ack:.0} ms\t{}\n", (deviation * 1e3).round() / 1e3, &row["cps"]),
            row["attack"].parse::<u64>().unwrap(),
        )
    };
    let (lines, attacks): (String, _) = fifths.map(line).unzip();
    (format!("Report\tDeviation H (blocks)\tack\tCPS\n{lines}"), attacks)
}

fn matched(sandbox: &Sandbox, input: &str, table: &str) -> Value {
    let run = sandbox
        .write("table.tsv", table)
        .run(&format!("analyze {input} --reports table.tsv -o out.json --save-profile found.toml"));
    let reports = sandbox.json("out.json")["reports"].take();
    // A profile that was asked for and not written is an error.
    run.exits(if reports["model"].is_null() { 2 } else { 0 });
    reports
}

fn attacks(reports: &Value) -> Vec<u64> {
    reports["rows"].as_array().unwrap().iter().map(|row| row["attack"].as_u64().unwrap()).collect()
}

#[test]
fn a_table_is_matched_to_its_attacks_and_its_reading() {
    let sandbox = Sandbox::with(&["duel-snap", "duel-lerp"]);
    for (capture, model, profile, ack, reading) in [
        ("duel-snap.pcap", "interp", "padding = 0.1\nboxes = \"nearest\"", "ack_ms", "since-confirmation"),
        ("duel-lerp.pcap", "acked", "padding = 0.1\nboxes = \"nearest\"", "ack_ms", "since-confirmation"),
        ("duel-snap.pcap", "interp", "padding = 0.05\nboxes = \"nearest\"", "ack_ms", "since-confirmation"),
        ("duel-lerp.pcap", "acked", "padding = 0.05\nboxes = \"nearest\"", "rtt_ms", "round-trip"),
    ] {
        let (table, expected) =
            table(&sandbox.write("server.toml", profile).rows(&format!("{capture} --profile server.toml")), model, ack);
        let reports = matched(&sandbox, "duel-snap.pcap duel-lerp.pcap", &table);
        assert!(
            reports["model"] == model && reports["ack"] == reading && reports["numbers_agree"] == true,
            "{reports}"
        );
        assert_eq!(attacks(&reports), expected);
        assert!(sandbox.read("found.toml").contains(profile));
        sandbox.run(&format!("analyze {capture} --profile found.toml")).exits(0).prints(&format!("model={model}"));
    }
}

#[test]
fn a_match_is_shown_beside_what_was_measured() {
    let table = "Report,Deviation H,ack,CPS\nfoul 1,0.816,0 ms,8\nfoul 5,0.354,21 ms,7\nfoul 6,0.435,33 ms,7\n";
    let sandbox = Sandbox::with(&["duel-snap"]);
    let run = sandbox.write("table.csv", table).run("analyze duel-snap.pcap --reports table.csv").exits(0);
    insta::assert_snapshot!("matched_table", run.stdout[..run.stdout.find("Summary").unwrap()]);
}

#[test]
fn a_table_from_another_capture_matches_nothing() {
    let sandbox = Sandbox::with(&["duel-snap", "steady-echo"]);
    let (table, _) = table(&sandbox.rows("steady-echo.pcap"), "interp", "ack_ms");
    assert_eq!(matched(&sandbox, "duel-snap.pcap", &table)["model"], Value::Null);
    assert!(!sandbox.path("found.toml").exists());
}

#[test]
fn saved_fights_match_too_and_a_count_that_began_earlier_is_noted() {
    let sandbox = Sandbox::with(&["duel-snap"]);
    let (table, expected) = table(&sandbox.rows("duel-snap.pcap"), "interp", "ack_ms");
    sandbox.run("extract duel-snap.pcap -o saved").exits(0);
    let reports = matched(&sandbox, "saved", &table.replace("foul ", "foul 10"));
    assert!(
        reports["model"] == "interp" && reports["numbers_agree"] == false && attacks(&reports) == expected,
        "{reports}"
    );
}

/// A sandbox whose `table.tsv` is of a server that pads by 0.05, with that server's rows and the table's attacks.
fn with_thin_padding() -> (Sandbox, Vec<Row>, Vec<u64>) {
    let sandbox = Sandbox::with(&["duel-snap"]);
    let rows = sandbox.rows("duel-snap.pcap --padding 0.05");
    let (table, attacks) = table(&rows, "interp", "ack_ms");
    sandbox.write("table.tsv", table);
    (sandbox, rows, attacks)
}

#[test]
fn the_rest_of_the_report_uses_the_matched_padding() {
    let (sandbox, expected, _) = with_thin_padding();
    let (rows, run) = sandbox.analyze("duel-snap.pcap --reports table.tsv");
    assert_same(&rows, &expected, &[]);
    run.prints("The rest of this report uses a padding of 0.05").prints("padding=0.05");
}

#[test]
#[cfg(unix)]
fn standard_input_keeps_the_given_padding_and_says_so() {
    let (sandbox, ..) = with_thin_padding();
    let run = sandbox.shell("cat duel-snap.pcap | \"$HITAUDIT\" analyze - --keys duel-snap.keys --reports table.tsv");
    run.exits(0).prints("cannot be read twice").prints("`--padding 0.05`").prints(" padding=0.1 ");
}

#[test]
fn deviations_alone_match_unless_chance_could_do_as_well() {
    let (sandbox, _, expected) = with_thin_padding();
    let table = sandbox.read("table.tsv");
    let deviations: Vec<_> = table.lines().skip(1).map(|line| line.split('\t').nth(1).unwrap()).collect();
    let reports = matched(&sandbox, "duel-snap.pcap", &deviations.join("\n"));
    assert!(reports["model"] == "interp" && reports["padding"] == 0.05 && attacks(&reports) == expected, "{reports}");
    for few in ["0.041", "0.123\n0.234", "0.311\n0.052\n0.178"] {
        assert_eq!(matched(&sandbox, "duel-snap.pcap", few)["model"], Value::Null, "{few}");
    }
}

#[test]
fn without_a_match_the_closest_reading_shows_the_rows_that_differ() {
    let (sandbox, _, expected) = with_thin_padding();
    let mistyped = sandbox.read("table.tsv").replace("foul 10\t0.4", "foul 10\t0.7");
    let reports = matched(&sandbox, "duel-snap.pcap", &mistyped);
    let closest = &reports["closest"];
    assert!(reports["model"].is_null() && closest["model"] == "interp" && closest["padding"] == 0.05, "{reports}");
    let [row] = &closest["differing_rows"].as_array().unwrap()[..] else { panic!("{closest}") };
    assert!(row["foul"] == 10 && row["attack"] == expected[1] && row["differs_in"][0] == "deviation", "{row}");
}
