//! `extract`, and fight files as input.

use crate::sandbox::{Sandbox, assert_same, runs};
use crate::support::project;
use crate::support::raknet::RakNet;
use crate::support::script::{Script, at};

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
fn names_become_pseudonyms_that_are_the_same_in_every_capture() {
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
        assert!(text == sandbox.read(&again));
    }
    let rows = sandbox.rows("saved");
    assert!(matches!(runs(&rows, "attacker")[..], [name] if name.starts_with("player-")));
    sandbox.run("extract saved -o saved").exits(2).complains("one of the inputs");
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
        (text.replace("\"version\":1,", "\"version\":2,\"novelty\":1,"), "format version 2"),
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
