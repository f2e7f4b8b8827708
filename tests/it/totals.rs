//! `--per` and `--json`.

use crate::parquet;
use crate::sandbox::{Row, Sandbox, runs};

#[test]
fn counts_for_fights_and_players_add_up_to_the_attacks() {
    let sandbox = Sandbox::with(&["duel-snap", "part-time"]);
    let inputs = "duel-snap.pcap part-time.pcap";
    let attacks = sandbox.rows(inputs);
    let count = |is_counted: fn(&Row) -> bool| attacks.iter().filter(|row| is_counted(row)).count();
    let expected = [
        ("attacks", attacks.len()),
        ("judged", count(|row| &row["status"] == "judged")),
        ("proven", count(|row| !row["proof"].is_empty())),
        ("interp_fouls", count(|row| !row["interp_foul"].is_empty())),
        ("acked_tracker_behind", count(|row| &row["acked_cause"] == "tracker-behind")),
    ];
    for (per, verdicts, length) in
        [("fight", ["explained", "unexplained"], 3), ("player", ["unexplained", "explained"], 2)]
    {
        let rows = sandbox.rows(&format!("{inputs} --per {per} -o rows.parquet"));
        assert_eq!((rows.len(), runs(&rows, "verdict")), (length, verdicts.to_vec()));
        let (_, columns) = parquet::read(&std::fs::read(sandbox.path("rows.parquet")).unwrap());
        for (column, total) in expected {
            assert_eq!(rows.iter().map(|row| row[column].parse::<usize>().unwrap()).sum::<usize>(), total, "{column}");
            assert_eq!(columns[column].i64().unwrap().iter().flatten().sum::<i64>(), total as i64, "{column}");
        }
    }
    sandbox.run("analyze duel-snap.pcap --per fight").exits(2).complains("add --output");
}

#[test]
fn json_on_standard_output_is_the_file_and_nothing_else() {
    let sandbox = Sandbox::with(&["duel-snap"]);
    let run = sandbox.run("analyze duel-snap.pcap --json -o out.json").exits(0);
    assert_eq!(run.stdout, sandbox.read("out.json"));
    assert_eq!(sandbox.json("out.json")["summary"]["counts"]["attacks"], 135);
}
