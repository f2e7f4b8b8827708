//! Captures whose frames are out of order, or whose clock is wrong.

use crate::sandbox::{PLACE, Row, Sandbox, assert_same, runs};
use crate::support::pcap::{self, EPOCH_MICROS, Frame};
use crate::support::raknet::RakNet;
use crate::support::script::{Script, at};

const SECOND: i64 = 1_000_000;

fn duel() -> Vec<Frame> {
    pcap::frames(&RakNet::default().carry(&Script::duel(300, true)))
}

fn sandbox(frames: &[Frame]) -> Sandbox {
    Sandbox::with_capture(&pcap::write(frames), RakNet::default().key_log())
}

fn rows(frames: &[Frame]) -> Vec<Row> {
    sandbox(frames).rows("fight.pcap")
}

fn is_from_client(frame: &Frame) -> bool {
    frame.bytes[29] == 2
}

/// The first frame after the server's move of this tick, which is then still unacknowledged.
fn after_move(frames: &[Frame], tick: u64) -> usize {
    frames.partition_point(|frame| frame.micros <= EPOCH_MICROS + at(tick) * 1000)
}

fn shift(frames: &mut [Frame], micros: i64) {
    frames.iter_mut().for_each(|frame| frame.micros = frame.micros.strict_add_signed(micros));
}

/// Every attack is there, and each is either a gap or has its true numbers.
fn assert_gaps(frames: &[Frame], warning: &str, gaps: usize) {
    let ((got, run), whole) = (sandbox(frames).analyze("fight.pcap"), rows(&duel()));
    run.complains(warning);
    assert_eq!(got.len(), whole.len());
    assert_eq!(runs(&got, "status"), [["judged", "gap"].repeat(gaps), vec!["judged"]].concat());
    for (got, whole) in got.iter().zip(&whole).filter(|(got, _)| got.value("interp_dev").is_some()) {
        for column in ["interp_dev", "acked_dev", "ack_ms", "cps"] {
            assert_eq!(got.value(column), whole.value(column), "{column}");
        }
    }
}

#[test]
fn directions_written_in_bursts_give_the_same_table_with_the_files_own_frame_numbers() {
    let (ordered, expected) = (duel(), rows(&duel()));
    for (burst, client_first) in [(20_000, true), (250_000, false), (1_000_000, true), (2_000_000, false)] {
        let mut frames = duel();
        frames.sort_by_key(|frame| (frame.micros / burst, is_from_client(frame) != client_first));
        let got = rows(&frames);
        assert_same(&got, &expected, PLACE);
        for (got, expected) in got.iter().zip(&expected) {
            let index = |row: &Row| row.value("frame").unwrap() as usize - 1;
            assert_eq!(frames[index(got)].bytes, ordered[index(expected)].bytes);
        }
    }
}

#[test]
fn a_frame_written_too_late_for_the_window_is_a_gap() {
    let mut frames = duel();
    let (from, to) = (after_move(&frames, 100), after_move(&frames, 170));
    frames[from..to].rotate_left(1);
    sandbox(&frames).analyze("fight.pcap").1.complains("timestamp is far from those around it");
}

#[test]
fn a_session_is_carried_across_steps_of_any_size_and_sign() {
    for steps in
        [[-SECOND / 5, SECOND], [-SECOND, -3600 * SECOND], [20 * SECOND, 3 * SECOND], [86_400 * SECOND, -4 * SECOND]]
    {
        let mut frames = duel();
        let places = [100, 200].map(|tick| after_move(&frames, tick));
        places.iter().zip(steps).for_each(|(&place, step)| shift(&mut frames[place..], step));
        assert_gaps(&frames, "clock steps (2 times", 2);
    }
}

#[test]
fn an_unrelated_frame_with_a_stray_time_changes_nothing() {
    let expected = rows(&duel());
    for (place, error) in [(0, 60), (0, -60), (900, 60), (900, -60), (900, 1), (900, -1)] {
        let mut frames = duel();
        let mut stray = Frame { bytes: vec![0; 60], ..frames[place] };
        shift(std::slice::from_mut(&mut stray), error * SECOND);
        frames.insert(place, stray);
        assert_same(&rows(&frames), &expected, PLACE);
    }
}

#[test]
fn a_stray_time_on_the_games_own_frame_is_a_gap() {
    for error in [60, -60] {
        let mut frames = duel();
        let place = after_move(&frames, 150);
        shift(&mut frames[place..=place], error * SECOND);
        assert_gaps(&frames, "timestamp is far from those around it", 1);
    }
}

#[test]
fn a_frozen_clock_is_refused() {
    for length in [400, 2000] {
        let mut frames = duel();
        frames.truncate(length);
        frames.iter_mut().for_each(|frame| frame.micros = EPOCH_MICROS);
        sandbox(&frames).run("analyze fight.pcap").exits(2).complains("clock stands still");
    }
}

#[test]
fn a_recording_appended_to_a_later_one_is_no_step() {
    let mut earlier = pcap::frames(&RakNet::default().carry(&Script::duel(80, true)));
    shift(&mut earlier, -3600 * SECOND);
    let got = rows(&[duel(), earlier.clone()].concat());
    assert_eq!(got.len(), rows(&duel()).len() + rows(&earlier).len());
    assert_eq!(runs(&got, "status"), ["judged"]);
}
