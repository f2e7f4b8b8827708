//! `--since`, `--until` and `--redact`.

use crate::parquet;
use crate::sandbox::{Run, Sandbox, assert_same, fixture, runs};
use crate::support::script::{Script, TARGET, at, feet};
use crate::support::{packets, pcap, raknet::RakNet};

fn in_zone(sandbox: &Sandbox, zone: &str, arguments: &str) -> Run {
    Run::of(sandbox.command(&format!("analyze {arguments}")).env("TZ", zone))
}

#[test]
fn a_window_keeps_exactly_its_attacks_and_changes_none() {
    let sandbox = Sandbox::with(&["part-time"]);
    let mut expected = sandbox.rows("part-time.pcap");
    expected.retain(|row| ("21:50:40".."21:51:00").contains(&&row["time"][11..19]));
    for (zone, window) in [
        ("UTC", "--since 21:50:40 --until 21:50"),
        ("Europe/Berlin", "--since '10:50:40 pm' --until '10:50 PM'"),
        ("Asia/Tokyo", "--since '2027-01-05 06:50:40' --until 6:50:59"),
        ("Asia/Tokyo", "--since 2027-01-04T16:50:40-05:00 --until 16:50"),
    ] {
        let run = in_zone(&sandbox, zone, &format!("part-time.pcap {window} -o part.csv")).exits(0);
        run.prints("from 2027-01-04 21:50:40 UTC through 2027-01-04 21:50:59 UTC");
        assert_same(&sandbox.csv("part.csv"), &expected, &[]);
    }
    in_zone(&sandbox, "Europe/Berlin", "part-time.pcap --until 22:50").prints("22:50:59 +01:00 in Europe/Berlin");
}

#[test]
fn every_report_says_what_the_verdict_covers_beyond_the_window() {
    let sandbox = Sandbox::with(&["part-time"]);
    let run = in_zone(&sandbox, "UTC", "part-time.pcap --since 21:51 -o a.csv -o a.md -o a.html -o a.json").exits(0);
    let (shown, (all, whole)) = (sandbox.csv("a.csv"), sandbox.analyze("part-time.pcap"));
    let [proven, all_proven] = [&shown, &all].map(|rows| rows.iter().filter(|row| !row["proof"].is_empty()).count());
    for text in [run.stdout, sandbox.read("a.md"), sandbox.read("a.html"), sandbox.read("a.json")] {
        assert!(text.contains(&format!("whole sessions: {} attacks, {all_proven} proven", all.len())), "{text}");
        assert!(text.contains(&format!("The filters show {} of them, {proven} proven", shown.len())));
    }
    assert!(!whole.stdout.contains("whole sessions"));
}

#[test]
fn an_empty_or_ambiguous_window_is_an_error_that_gives_the_span() {
    let sandbox = Sandbox::with(&["duel-snap"]);
    let run = in_zone(&sandbox, "UTC", "duel-snap.pcap --since 19:00 --json").exits(2);
    assert_eq!(run.complains("run from 2027-01-04 18:47:22 UTC to 2027-01-04 18:47:51 UTC").stdout, "");
    let mut frames = pcap::read(&fixture("duel-snap.pcap"));
    frames.iter_mut().for_each(|frame| frame.micros += 86_400_000_000);
    sandbox.write("next.pcap", pcap::write(&frames));
    in_zone(&sandbox, "UTC", ". --since 18:47:30").exits(2).complains("both on 2027-01-04 and on 2027-01-05");
    in_zone(&sandbox, "UTC", "- --since 18:47:30").exits(2).complains("give the date too");
}

#[test]
fn no_redacted_output_holds_another_name_or_a_path() {
    let sandbox = Sandbox::new();
    for (name, port) in [("Alex", 50_001), ("Bystander", 50_002)] {
        let mut script = Script::login(2225, 0, name);
        script.ticks(120 + u64::from(port % 10) * 9, true, Script::usual_tick);
        script.client(at(119) + 40, [packets::from_guest(&packets::attack(TARGET, feet(0), feet(1)))]);
        let capture = pcap::of(&RakNet { key: None, port, ..RakNet::default() }.carry(&script));
        sandbox.write(&format!("secret/secret-{port}.pcap"), &capture[..capture.len() - 3]);
    }
    sandbox.write("secret/secret-50001.keys", "nothing").write("secret/secret-locked.pcap", fixture("duel-snap.pcap"));
    sandbox.write("secret.csv", "Bystander's log\nReport,Deviation H,ack,CPS\nfoul 1,0.816,0 ms,8\n");
    let outputs = |options: &str| {
        let files = ["a.csv", "a.json", "a.md", "a.html", "a.parquet"];
        let run =
            sandbox.run(&format!("analyze secret {options} --reports secret.csv -o {}", files.join(" -o "))).exits(0);
        let (_, columns) = parquet::read(&std::fs::read(sandbox.path("a.parquet")).unwrap());
        let cells = columns.values().filter_map(|column| column.str().ok()).flat_map(|texts| texts.iter().flatten());
        [run.stdout, run.stderr, cells.collect()]
            .into_iter()
            .chain(files.map(|file| sandbox.read(file)))
            .collect::<String>()
    };
    let private = ["secret", "Rival", "Bystander", "SnapClient"];
    let plain = outputs("");
    assert!(private.iter().all(|word| plain.contains(word)));
    for options in ["", "--attacker alex", "--attacker alex --per fight", "--attacker alex --per player --json"] {
        let redacted = outputs(&format!("--redact {options}"));
        private.iter().for_each(|word| assert!(!redacted.contains(word), "{word} with {options}"));
        assert_eq!(redacted.contains("Alex (guest 1)"), !options.is_empty());
        assert!(redacted.contains("(input 1): it is cut off") && redacted.contains("a key file: it holds no key"));
    }
}

#[test]
fn redaction_changes_no_number() {
    let sandbox = Sandbox::with(&["duel-snap"]);
    let redacted = sandbox.rows("duel-snap.pcap --redact");
    assert_same(&redacted, &sandbox.rows("duel-snap.pcap"), &["capture", "attacker", "target"]);
    assert_eq!(runs(&redacted, "target"), ["(player 2)", "(player 3)"]);
    sandbox.write("table.csv", "Report,Deviation H,ack,CPS\nfoul 1,0.816,0 ms,8\nfoul 5,0.354,21 ms,7\n");
    let run = sandbox.run("analyze duel-snap.pcap --redact --reports table.csv -o a.json");
    assert!(!run.prints("in 2 fights of 1 session").stdout.contains("SnapClient"));
    assert_eq!(sandbox.json("a.json")["reports"]["attacker"], "(player 1)");
}
