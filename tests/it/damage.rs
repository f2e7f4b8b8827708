//! A damaged capture gives what can still be judged, and never a wrong number.

use crate::sandbox::{Row, Sandbox, fixture, runs};
use crate::support::Datagram;
use crate::support::packets::{self, Meta};
use crate::support::pcap::{self, Frame};
use crate::support::raknet::RakNet;
use crate::support::script::{Script, TARGET, at, feet, swing_at};
use proptest::prelude::*;
use std::ops::Range;
use std::sync::LazyLock;

struct Original {
    frames: Vec<Frame>,
    keys: Vec<u8>,
    rows: Vec<Row>,
}

impl Original {
    fn load(name: &str) -> Original {
        let rows = Sandbox::with(&[name]).rows(&format!("{name}.pcap"));
        Original { frames: pcap::read(&fixture(&format!("{name}.pcap"))), keys: fixture(&format!("{name}.keys")), rows }
    }

    fn sandbox(&self, frames: &[Frame]) -> Sandbox {
        Sandbox::with_capture(&pcap::write(frames), &self.keys)
    }

    /// Analyses a damaged copy of an honest fight, checks its numbers, and returns how many attacks have them.
    #[track_caller]
    fn survivors(&self, frames: &[Frame]) -> usize {
        assert_no_wrong_number(&self.sandbox(frames).analyze("fight.pcap --protocol 2225").0, &self.rows)
    }

    /// The attacks that no damage at these frames is near enough to cost.
    fn out_of_reach(&self, damaged: &[Range<usize>]) -> usize {
        /// Generous for the 20 ticks in which the trackers converge again, and the round trip before them.
        const REACH_MICROS: u64 = 3_000_000;
        let micros = |index: usize| self.frames[index.min(self.frames.len() - 1)].micros;
        let is_safe = |row: &&Row| {
            let time = micros(row.value("frame").unwrap() as usize - 1);
            damaged
                .iter()
                .all(|range| time + REACH_MICROS < micros(range.start) || time > micros(range.end) + REACH_MICROS)
        };
        self.rows.iter().filter(is_safe).count()
    }

    fn ranges(&self, holes: &[(prop::sample::Index, usize)]) -> Vec<Range<usize>> {
        let range = |(start, length): &(prop::sample::Index, usize)| {
            let start = start.index(self.frames.len());
            start..start + length
        };
        holes.iter().map(range).collect()
    }

    fn without(&self, holes: &[Range<usize>]) -> Vec<Frame> {
        let kept = |index: &usize| !holes.iter().any(|hole| hole.contains(index));
        (0..self.frames.len()).filter(kept).map(|index| self.frames[index].clone()).collect()
    }

    /// The damaged copy must neither pass a gate that the whole capture just fails, nor clear its player.
    #[track_caller]
    fn assert_still_suspect(&self, frames: &[Frame]) {
        let limit = self.rows.iter().filter(|row| row.value("interp_foul").is_some()).count() - 1;
        let sandbox = self.sandbox(frames);
        let gate = sandbox.run(&format!("gate fight.pcap --protocol 2225 --model interp --max-fouls {limit}"));
        assert_ne!(gate.code, Some(0), "{}", gate.stdout);
        sandbox.run("analyze fight.pcap --protocol 2225 -o out.json").exits(0);
        let json = sandbox.json("out.json");
        assert_ne!(json["summary"]["answer"]["tone"], "explained");
        assert!(json["players"].as_array().unwrap().iter().all(|player| player["verdict"] != "explained"));
    }
}

static ECHO: LazyLock<Original> = LazyLock::new(|| Original::load("steady-echo"));
static ACKS: LazyLock<Original> = LazyLock::new(|| Original::load("duel-snap"));
static ENLARGED: LazyLock<Original> = LazyLock::new(|| Original::load("part-time"));

#[track_caller]
pub fn assert_no_wrong_number(rows: &[Row], clean: &[Row]) -> usize {
    let measured = rows.iter().filter(|row| row.value("interp_dev").is_some());
    for row in measured.clone() {
        let same_click =
            |other: &&Row| ["click_x", "click_y", "click_z"].iter().all(|column| other[*column] == row[*column]);
        let whole = clean.iter().find(same_click).expect("an attack that never happened");
        for column in ["acked_dev", "interp_dev", "acked_dev_h", "interp_dev_h", "cps"] {
            let (got, expected) = (row.value(column).unwrap(), whole.value(column).unwrap());
            assert!(
                (got - expected).abs() <= 0.002,
                "{column} of attack {} is {got}, and really {expected}",
                &whole["attack"]
            );
        }
        assert!(
            row["interp_cause"] != *"unexplained" && row["acked_cause"] != *"unexplained",
            "damage made attack {} unexplained",
            &whole["attack"]
        );
    }
    measured.count()
}

pub fn holes() -> impl Strategy<Value = Vec<(prop::sample::Index, usize)>> {
    prop::collection::vec(
        (any::<prop::sample::Index>(), prop_oneof![8 => Just(1), 3 => 2..12usize, 1 => 12..700usize]),
        1..5,
    )
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn deleting_any_frames_changes_no_deviation_confirmed_by_echo(holes in holes()) {
        let holes = ECHO.ranges(&holes);
        prop_assert!(ECHO.survivors(&ECHO.without(&holes)) >= ECHO.out_of_reach(&holes));
    }

    #[test]
    fn deleting_any_frames_changes_no_deviation_confirmed_by_acks(holes in holes()) {
        let holes = ACKS.ranges(&holes);
        prop_assert!(ACKS.survivors(&ACKS.without(&holes)) >= ACKS.out_of_reach(&holes));
    }

    #[test]
    fn deleting_any_frames_clears_no_enlarged_hitbox(holes in holes()) {
        ENLARGED.assert_still_suspect(&ENLARGED.without(&ENLARGED.ranges(&holes)));
    }

    #[test]
    fn flipping_any_payload_bits_changes_no_deviation(flips in prop::collection::vec((any::<prop::sample::Index>(), any::<prop::sample::Index>()), 1..5)) {
        let (mut frames, mut damaged) = (ECHO.frames.clone(), Vec::new());
        for (frame, bit) in flips {
            damaged.extend(ECHO.ranges(&[(frame, 1)]));
            let payload = &mut frame.get_mut(&mut frames).bytes[42..];
            let bit = bit.index(payload.len() * 8);
            payload[bit / 8] ^= 1 << (bit % 8);
        }
        prop_assert!(ECHO.survivors(&frames) >= ECHO.out_of_reach(&damaged));
    }
}

/// By Wireshark's number.
fn without_frame(original: &Original, number: usize) -> Vec<Frame> {
    [&original.frames[..number - 1], &original.frames[number..]].concat()
}

#[test]
fn one_lost_frame_does_not_clear_an_enlarged_hitbox() {
    for number in [161, 1724] {
        ENLARGED.assert_still_suspect(&without_frame(&ENLARGED, number));
    }
}

#[test]
fn the_echo_after_a_lost_one_does_not_say_when_the_client_had_a_move() {
    assert!(ACKS.survivors(&without_frame(&ACKS, 1101)) > 120);
}

#[test]
fn a_cut_off_file_keeps_everything_before_the_cut() {
    let whole = pcap::write(&ECHO.frames[..2000]);
    let (rows, run) = Sandbox::with_capture(&whole[..whole.len() - 5], &ECHO.keys).analyze("fight.pcap");
    run.complains("cut off inside a record; the 1999 frames before that were read");
    assert_eq!(
        assert_no_wrong_number(&rows, &ECHO.rows),
        ECHO.rows.iter().filter(|row| row.value("frame") < Some(2000.0)).count()
    );
}

#[test]
fn a_late_start_needs_the_protocol_and_then_judges_most_of_the_rest() {
    let sandbox = Sandbox::with_capture(&pcap::write(&ECHO.frames[1000..]), &ECHO.keys);
    sandbox.run("analyze fight.pcap").exits(2).complains("--protocol N");
    sandbox.run("analyze fight.pcap --protocol 2168").exits(2).complains("do not fit");
    let (rows, run) = sandbox.analyze("fight.pcap --protocol 2225");
    run.complains("starts in mid-session");
    assert_eq!([runs(&rows, "attacker"), runs(&rows, "status")], [vec![""], vec!["gap", "judged"]]);
    assert!(assert_no_wrong_number(&rows, &ECHO.rows) > rows.len() - 10);
}

#[test]
fn any_one_frame_of_the_login_can_be_missed() {
    for wire in [RakNet::default(), RakNet { key: None, ..RakNet::default() }] {
        let whole = wire.carry(&Script::duel(80, true));
        let rows = Sandbox::with_datagrams(&whole).rows("fight.pcap");
        let original = Original { frames: pcap::frames(&whole), keys: wire.key_log().into(), rows };
        for missed in 0..16 {
            let frames = [&original.frames[..missed], &original.frames[missed + 1..]].concat();
            assert_eq!(original.survivors(&frames), original.rows.len(), "without frame {missed}");
        }
    }
}

#[test]
fn a_short_snapshot_length_is_named_with_its_cure() {
    let cut: Vec<Frame> = ECHO
        .frames
        .iter()
        .map(|frame| Frame { bytes: frame.bytes[..frame.bytes.len().min(96)].to_vec(), ..*frame })
        .collect();
    Sandbox::with_capture(&pcap::write(&cut), &ECHO.keys)
        .run("analyze fight.pcap")
        .exits(2)
        .complains("cut to 96 bytes")
        .complains("-s 0");
}

#[test]
fn a_capture_of_one_direction_is_named() {
    let mut datagrams = RakNet::default().carry(&Script::duel(80, true));
    datagrams.retain(|datagram| datagram.from_client);
    Sandbox::with_datagrams(&datagrams).run("analyze fight.pcap").exits(2).complains("only one direction");
}

/// The script's rows when the sniffer misses these datagrams, and the warnings.
fn missing(script: &Script, missed: impl Fn(&Datagram) -> bool) -> (Vec<Row>, String) {
    let mut datagrams = RakNet::default().carry(script);
    datagrams.retain(|datagram| !missed(datagram));
    let (rows, run) = Sandbox::with_datagrams(&datagrams).analyze("fight.pcap");
    (rows, run.stderr)
}

#[test]
fn a_missed_ack_is_a_gap_that_does_not_stall_confirmation() {
    let (rows, warnings) = missing(&Script::duel(250, false), |datagram| datagram.micros == at(60) * 1000 + 5000);
    assert_eq!(runs(&rows, "status"), ["judged", "gap", "judged"]);
    assert!(warnings.contains("missed an acknowledgement"));
    rows.iter().filter(|row| row["status"] == *"judged").for_each(|row| row.assert_near("ack_ms", 25.0));
}

#[test]
fn after_a_missed_batch_the_size_is_assumed_until_all_of_it_is_seen_again() {
    // From inside the box the click is the camera itself, which shows no size.
    let mut script = Script::custom(200, true, |n| {
        let ((said, attack), [x, y, z]) = (Script::usual_tick(n), feet(n));
        (said, attack.map(|_| packets::attack(TARGET, [x + 0.3, y + 1.0, z], [x + 0.3, y + 1.0, z])))
    });
    script.server(at(120) - 1, [packets::set_data(TARGET, &[Meta::Height(1.8)])]);
    script.server(at(150) - 1, [packets::set_data(TARGET, &[Meta::Width(0.6), Meta::Scale(1.0)])]);
    let (rows, _) = missing(&script, |datagram| datagram.micros == at(60) * 1000);
    assert_eq!(runs(&rows, "status"), ["judged", "gap", "size-assumed", "judged"]);
    assert_eq!(rows.iter().rposition(|row| row["status"] == *"size-assumed"), Some((147 - 42) / 3));
}

#[test]
fn clicks_on_the_last_known_box_show_its_size_again() {
    let script = Script::duel(200, true);
    let (rows, _) = missing(&script, |datagram| datagram.micros == at(60) * 1000);
    assert_eq!(runs(&rows, "status"), ["judged", "gap", "judged"]);
    assert_no_wrong_number(&rows, &missing(&script, |_| false).0);
}

/// The rows from the gap on and those of the whole capture, where the missed batch resizes the target. From then on
/// `click` gives each tick's click as its height above the feet and its distance before the centre.
fn resized_unseen(change: Meta, click: fn(u64) -> [f32; 2]) -> (Vec<Row>, Vec<Row>) {
    let script = Script::custom(200, true, |n| {
        let ((mut said, attack), [x, y, z]) = (Script::usual_tick(n), feet(n));
        said.extend((n == 60).then(|| packets::set_data(TARGET, &[change])));
        let [up, near] = if n < 60 { [1.0, 0.4] } else { click(n) };
        (said, attack.map(|_| packets::attack(TARGET, [x, y + up, z - 2.0], [x, y + up, z - near])))
    });
    let (rows, _) = missing(&script, |datagram| datagram.micros == at(60) * 1000);
    let rows: Vec<Row> = rows.into_iter().skip_while(|row| row["status"] == *"judged").collect();
    assert!(rows.iter().all(|row| row["proof"].is_empty() && row["verdict"] == *"inconclusive"));
    (rows, missing(&script, |_| false).0)
}

#[test]
fn a_change_of_width_that_a_gap_hides_is_never_judged() {
    let (wider, _) = resized_unseen(Meta::Width(1.2), |_| [1.0, 0.7]);
    let (narrower, _) = resized_unseen(Meta::Width(0.3), |_| [1.0, 0.25]);
    assert_eq!([runs(&wider, "status"), runs(&narrower, "status")], [["gap", "size-assumed"]; 2]);
}

#[test]
fn a_change_of_height_that_a_gap_hides_leaves_the_clicks_that_depend_on_it_unjudged() {
    let (rows, whole) = resized_unseen(Meta::Height(2.6), |n| [if n % 12 == 0 { 2.4 } else { 1.0 }, 0.4]);
    let (high, low): (Vec<Row>, Vec<Row>) = rows.into_iter().partition(|row| row.value("click_y") > Some(66.0));
    assert_eq!([runs(&high, "status"), runs(&low, "status")], [["gap", "size-assumed"], ["gap", "judged"]]);
    assert_no_wrong_number(&low, &whole);
}

#[test]
fn a_coordinate_that_only_a_missed_delta_carried_is_never_guessed() {
    let script = Script::custom(200, true, |n| {
        let [x, _, z] = feet(n);
        let y = if n < 60 { 64.0 } else { 66.0 };
        let step = packets::delta(TARGET, [Some(x), [60, 150].contains(&n).then_some(y + 1.62001), Some(z)], false, 0);
        (
            if n == 0 { Script::usual_tick(0).0 } else { vec![step] },
            Script::usual_tick(n).1.map(|_| swing_at([x, y, z])),
        )
    });
    let (rows, _) = missing(&script, |datagram| datagram.micros == at(60) * 1000);
    assert_eq!(runs(&rows, "status"), ["judged", "gap", "size-assumed", "judged"]);
    assert!(rows.iter().rposition(|row| row["status"] == *"gap") > Some((150 - 42) / 3));
    assert_no_wrong_number(&rows, &missing(&script, |_| false).0);
}

#[test]
fn slow_and_forced_moves_take_longer_to_converge() {
    for (forced, ticks) in [(false, 12), (true, 0)] {
        let script = Script::custom(250, true, |n| {
            let ([x, y, z], (spawn, attack)) = (feet(n), Script::usual_tick(n));
            (
                if n == 0 {
                    spawn
                } else {
                    vec![packets::delta(TARGET, [x, y + 1.62001, z].map(Some), forced && n < 150, ticks)]
                },
                attack,
            )
        });
        let (rows, _) = missing(&script, |datagram| (at(60) * 1000..at(70) * 1000).contains(&datagram.micros));
        assert_eq!(runs(&rows, "status"), ["judged", "gap", "judged"]);
        assert_no_wrong_number(&rows, &missing(&script, |_| false).0);
    }
}

#[test]
fn a_corrupt_order_index_does_not_silence_the_session() {
    let mut datagrams = RakNet::default().carry(&Script::duel(400, true));
    datagrams.iter_mut().find(|datagram| datagram.micros == at(60) * 1000).unwrap().payload[12] ^= 0x10;
    assert_eq!(
        runs(&Sandbox::with_datagrams(&datagrams).analyze("fight.pcap").0, "status"),
        ["judged", "gap", "judged"]
    );
}
