//! `extract`, and fight files as input.

use crate::sandbox::{PLACE, Sandbox, assert_same, fixture, runs};
use crate::support::raknet::RakNet;
use crate::support::script::{Script, at};
use crate::support::{pcap, project};

#[test]
fn saved_fights_give_the_same_rows_as_their_capture() {
    for name in ["duel-snap", "duel-lerp", "steady-echo", "part-time", "odd-names"] {
        let sandbox = Sandbox::with(&[name]);
        sandbox.run(&format!("extract {name}.pcap --keep-names -o saved")).exits(0);
        assert_same(&sandbox.rows("saved"), &sandbox.rows(&format!("{name}.pcap")), &["capture"]);
    }
}

#[test]
fn gaps_are_saved_too() {
    let mut datagrams = RakNet::default().carry(&Script::duel(150, true));
    datagrams.retain(|datagram| datagram.micros != at(60) * 1000);
    let sandbox = Sandbox::with_datagrams(&datagrams);
    sandbox.run("extract fight.pcap --keep-names -o saved").exits(0);
    assert_same(&sandbox.rows("saved"), &sandbox.analyze("fight.pcap").0, &["capture"]);
}

#[test]
fn names_become_pseudonyms_that_hold_for_one_run() {
    let sandbox = Sandbox::with(&["duel-snap", "steady-echo"]);
    sandbox.run("extract . -o saved").exits(0);
    sandbox.run("extract saved -o again").exits(0);
    for (saved, again) in sandbox.list("saved").iter().zip(sandbox.list("again")) {
        let text = sandbox.read(saved);
        assert!(
            ["SnapClient", "Rival", "127.0.0.1", "duel"]
                .iter()
                .all(|private| !text.contains(private) && !saved.contains(private))
        );
        assert_eq!(saved.strip_prefix("saved"), again.strip_prefix("again"));
    }
    let rows = sandbox.rows("saved");
    assert!(matches!(runs(&rows, "attacker")[..], [name] if name.starts_with("player-")));
    assert_ne!(rows[0]["attacker"], rows[0]["target"]);
    sandbox.run("extract duel-snap.pcap steady-echo.pcap -o anew").exits(0);
    for other in ["again", "anew"].map(|folder| sandbox.rows(folder)) {
        assert_same(&other, &rows, &["capture", "attacker", "target"]);
        assert!(["attacker", "target"].iter().all(|&column| other[0][column] != rows[0][column]));
    }
    sandbox.run("extract saved -o saved").exits(2).complains("one of the inputs");
}

#[test]
fn fights_count_once_however_often_they_are_extracted_or_copied() {
    let sandbox = Sandbox::with(&["duel-snap", "part-time"]);
    sandbox.run("extract duel-snap.pcap part-time.pcap -o saved").exits(0);
    let names = sandbox.list("saved");
    for capture in ["part-time.pcap", "duel-snap.pcap"] {
        sandbox.run(&format!("extract {capture} -o saved")).exits(0);
    }
    assert_eq!(sandbox.list("saved"), names);
    sandbox.write("saved/copy.jsonl", sandbox.read(&names[0]));
    let attacks = sandbox.rows("duel-snap.pcap part-time.pcap").len();
    assert_eq!(sandbox.rows("saved").len(), attacks);
    let rows = sandbox.rows("saved duel-snap.pcap");
    assert_eq!(rows.len(), attacks);
    assert_same(&rows[..sandbox.rows("duel-snap.pcap").len()], &sandbox.rows("duel-snap.pcap"), &[]);
}

#[test]
fn a_session_is_regrouped_from_several_extracts_under_any_names() {
    let sandbox = Sandbox::with(&["duel-snap", "part-time"]);
    sandbox.run("extract duel-snap.pcap -o one").exits(0);
    sandbox.run("extract duel-snap.pcap -o two").exits(0);
    sandbox.run("extract part-time.pcap -o other").exits(0);
    let (one, two) = (sandbox.list("one"), sandbox.list("two"));
    sandbox
        .write("mixed/z.jsonl", sandbox.read(&one[0]))
        .write("mixed/m.jsonl", sandbox.read(&sandbox.list("other")[0]));
    assert!(two.len() > 1);
    for (index, name) in two.iter().enumerate().skip(1) {
        sandbox.write(&format!("mixed/a{index}.jsonl"), sandbox.read(name));
    }
    let mut rows = sandbox.rows("mixed");
    rows.retain(|row| &row["capture"] != "mixed/m.jsonl");
    assert_eq!(runs(&rows, "attacker").len(), 1);
    assert_same(&rows, &sandbox.rows("one"), &["capture", "fight", "attacker", "target"]);
}

#[test]
fn captures_that_start_at_the_same_moment_keep_their_own_fights() {
    let sandbox = Sandbox::with(&["duel-snap", "part-time"]);
    for name in ["duel-snap.pcap", "part-time.pcap"] {
        let mut frames = pcap::read(&fixture(name));
        // The session starts with its first numbered datagram.
        let start = frames.iter().find(|frame| frame.bytes[42] & 0x80 != 0).unwrap().micros;
        frames.iter_mut().for_each(|frame| frame.micros = frame.micros + pcap::EPOCH_MICROS - start);
        sandbox.write(name, pcap::write(&frames)).run(&format!("extract {name} -o saved")).exits(0);
    }
    assert!(sandbox.list("saved").iter().all(|name| name.starts_with("saved/20270101T000000.000-")));
    assert_eq!(sandbox.rows("saved").len(), sandbox.rows("duel-snap.pcap part-time.pcap").len());
}

#[test]
fn a_recording_that_ends_in_mid_fight_adds_nothing_to_a_longer_one() {
    let sandbox = Sandbox::with(&["odd-names"]);
    let whole = sandbox.rows("odd-names.pcap");
    let head = pcap::write(&pcap::read(&fixture("odd-names.pcap"))[..whole[7].value("frame").unwrap() as usize - 1]);
    sandbox.write("a.pcap", &head).write("z.pcap", &head);
    assert_same(&sandbox.analyze("odd-names.pcap z.pcap").0, &whole, PLACE);
    assert_eq!(runs(&sandbox.analyze("a.pcap odd-names.pcap").0, "attack"), runs(&whole, "attack"));
    sandbox.run("explain a.pcap odd-names.pcap --attack 9").exits(0);
}

#[test]
fn a_file_that_an_editor_has_saved_reads_the_same_and_a_damaged_one_is_refused() {
    let sandbox = Sandbox::with_script(&Script::duel(60, true));
    sandbox.run("extract fight.pcap -o saved").exits(0);
    let text = sandbox.read(&sandbox.list("saved")[0]);
    let edited = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    assert_same(&sandbox.write("edited.txt", edited).rows("edited.txt"), &sandbox.rows("saved"), &["capture"]);
    let mut lines: Vec<&str> = text.lines().collect();
    lines.swap(1, 2);
    for (damaged, cause) in [
        (text.replace("\"version\":2,", "\"version\":3,\"novelty\":1,"), "format version 3"),
        (text[..text.len() - 10].to_owned(), "is damaged"),
        (text.lines().take(20).collect::<Vec<_>>().join("\n"), "has 19 of its"),
        (lines.join("\n"), "out of order"),
    ] {
        sandbox.write("damaged.jsonl", damaged).run("analyze damaged.jsonl").exits(2).complains(cause);
    }
}

/// These files stand for what users have stored. They are never written again: a new format version adds a folder.
#[test]
fn version_1_of_every_stored_format_still_opens() {
    let sandbox = Sandbox::new();
    for name in ["fight.jsonl", "baseline.toml", "profile.toml"] {
        sandbox.write(name, std::fs::read(project("tests/data/format-1").join(name)).unwrap());
    }
    sandbox.run("gate fight.jsonl --baseline baseline.toml --profile profile.toml").exits(0);
    let rows = sandbox.rows("fight.jsonl");
    assert_eq!(runs(&rows, "status"), ["judged"]);
    rows[3].assert_near("interp_dev", 0.08851);
}

#[test]
fn version_2_of_a_fight_file_still_opens_whole() {
    let (sandbox, kept) =
        (Sandbox::new(), std::fs::read_to_string(project("tests/data/format-2/fight.jsonl")).unwrap());
    let rows = sandbox.write("fight.jsonl", &kept).rows("fight.jsonl");
    assert_eq!([runs(&rows, "status"), runs(&rows, "client_fit")], [["judged"], ["snap"]]);
    rows[3].assert_near("interp_dev", 0.08851);
    sandbox.run("extract fight.jsonl --keep-names -o again").exits(0);
    assert_eq!(sandbox.read(&sandbox.list("again")[0]), kept);
}
