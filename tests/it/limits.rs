//! Past a limit the refusal is quick and names it, and other sessions carry on. All of it under a cap on memory.
#![cfg(unix)]

use crate::sandbox::{Run, Sandbox, fixture};
use crate::support::raknet::{RakNet, data, frame};
use crate::support::script::{FIRST_ATTACK, Script, TARGET, at, feet};
use crate::support::{Datagram, packets, pcap};
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

const OTHER_PORT: u16 = 40_000;

fn capped(sandbox: &Sandbox) -> Run {
    sandbox.shell("ulimit -d 400000; exec \"$HITAUDIT\" analyze fight.pcap --jobs 2 --protocol 2225 -o rows.csv")
}

/// The hostile traffic runs beside a sound duel, whose attacks must all be judged.
#[track_caller]
fn assert_refused(hostile: impl IntoIterator<Item = Datagram>, limit: &str) {
    let mut datagrams = RakNet::default().carry(&Script::duel(60, true));
    datagrams.extend(hostile);
    datagrams.sort_by_key(|datagram| datagram.micros);
    let sandbox = Sandbox::with_datagrams(&datagrams);
    capped(&sandbox).exits(0).complains(limit);
    assert_eq!(sandbox.csv("rows.csv").iter().filter(|row| row["status"] == *"judged").count(), 6);
}

fn raw(frames: impl IntoIterator<Item = Vec<u8>>) -> impl Iterator<Item = Datagram> {
    (0..).zip(frames).map(|(number, frames)| Datagram {
        micros: 500_000,
        from_client: true,
        port: OTHER_PORT,
        payload: data(number, &frames),
    })
}

fn saying(packets: Vec<Vec<u8>>, from_client: bool) -> Vec<Datagram> {
    let mut script = Script::duel(5, true);
    if from_client {
        script.client(at(5), packets)
    } else {
        script.server(at(5), packets)
    };
    RakNet { port: OTHER_PORT, method: |_| Some(0), ..RakNet::default() }.carry(&script)
}

#[test]
fn a_mob_farm_is_read_whole_in_fights_of_bounded_size() {
    let rows = Sandbox::with_script(&Script::farm(2400, 60)).rows("fight.pcap");
    assert_eq!(rows.len(), (2400 - FIRST_ATTACK as usize) / 2);
    assert!(rows.iter().all(|row| row["status"] == *"judged" && row["acked_foul"].is_empty()));
    // In two minutes some are divided, and none twice.
    let fights = rows.iter().filter_map(|row| row.value("fight")).fold(0.0, f64::max);
    assert!((61.0..=120.0).contains(&fights), "{fights}");
}

#[test]
fn a_record_that_claims_to_be_huge() {
    let mut capture = fixture("odd-names.pcap");
    capture.extend([0, 0, u32::MAX, u32::MAX].map(u32::to_le_bytes).concat());
    capped(&Sandbox::with_capture(&capture, fixture("odd-names.keys")))
        .exits(0)
        .complains("bytes in one record")
        .prints("15 attacks");
}

#[test]
fn a_batch_that_inflates_without_end() {
    assert_refused(saying(vec![vec![0; 33 << 20]], false), "bytes in one inflated batch");
}

#[test]
fn a_split_of_four_thousand_million_parts() {
    assert_refused(raw([frame(0, 0, 0, Some((u32::MAX, 0, 0)), &[0xfe])]), "parts in one split message");
}

#[test]
fn a_reorder_queue_or_open_splits_that_never_drain() {
    let hundreds =
        |frame: fn(u32) -> Vec<u8>| raw((0..700).map(move |n| (1..=100).flat_map(|k| frame(n * 100 + k)).collect()));
    assert_refused(hundreds(|n| frame(n, n, 0, None, &[0xfe])), "reorder queue");
    assert_refused(hundreds(|n| frame(n, n, 0, Some((2, n as u16, 0)), &[0xfe])), "reorder queue");
}

#[test]
fn nbt_nested_without_end() {
    assert_refused(
        saying(vec![packets::packet(39, &[&[7, 1, 118, 5, 5], &[10, 0].repeat(100_000)])], false),
        "NBT depth",
    );
}

#[test]
fn actors_without_end() {
    assert_refused(
        saying((10..70_000).map(|id| packets::move_player(id, feet(0), false)).collect(), false),
        "actors in view",
    );
}

#[test]
fn fights_without_end() {
    assert_refused(
        saying((10..2000).map(|id| packets::attack(TARGET + id, feet(0), feet(1))).collect(), true),
        "fights open at once",
    );
}

#[test]
fn sessions_without_end() {
    let opening =
        |port| Datagram { micros: 500_000, from_client: true, port, payload: data(0, &frame(0, 0, 0, None, &[0])) };
    assert_refused((20_000..45_000).map(opening), "20000 live sessions");
}

#[test]
fn an_ack_of_sixteen_million_datagrams_costs_nothing() {
    let mut datagrams = RakNet::default().carry(&Script::duel(60, true));
    let everything = Datagram {
        payload: [&[0xc0, 0, 200][..], &[0, 0, 0, 0, 0xff, 0xff, 0xff].repeat(200)].concat(),
        ..datagrams[9].clone()
    };
    datagrams.splice(9..9, vec![everything; 500]);
    capped(&Sandbox::with_datagrams(&datagrams)).exits(0).prints("6 judged");
}

#[test]
fn a_full_disk_leaves_the_old_output_and_no_new_one() {
    let sandbox = Sandbox::with(&["duel-snap"]);
    for output in ["out.csv", "out.parquet", "out.json", "out.html", "out.md"] {
        let before = sandbox.write(output, "old").list(".");
        let run = sandbox.shell(&format!("ulimit -f 2; exec \"$HITAUDIT\" analyze duel-snap.pcap -o {output}"));
        run.exits(2).complains(&format!("cannot write {output}"));
        assert_eq!((sandbox.list("."), sandbox.read(output)), (before, "old".to_owned()));
    }
}

#[test]
fn a_kill_leaves_no_file() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.command("analyze - -o out.csv").stdin(Stdio::piped()).spawn().unwrap();
    // A pipe holds less than this, so once it is written the program is reading, and has its draft open.
    let mut input = child.stdin.take().unwrap();
    input.write_all(&pcap::write(&pcap::read(&fixture("duel-snap.pcap")))).unwrap();
    sandbox.shell(&format!("kill -TERM {}", child.id())).exits(0);
    assert_eq!((child.wait().unwrap().signal(), sandbox.list(".")), (Some(15), Vec::new()));
}

#[test]
fn a_hangup_that_the_user_ignores_stays_ignored() {
    let (sandbox, capture) = (Sandbox::with(&["duel-snap"]), fixture("duel-snap.pcap"));
    let line = "trap '' HUP; exec \"$HITAUDIT\" analyze - -k duel-snap.keys -o out.csv > /dev/null";
    let mut child = sandbox.program("sh").args(["-c", line]).stdin(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(&capture).unwrap();
    sandbox.shell(&format!("kill -HUP {}", child.id())).exits(0);
    drop(input);
    assert!(child.wait().unwrap().success());
    assert_eq!(sandbox.csv("out.csv").len(), 135);
}
