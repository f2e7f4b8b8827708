//! `--check oomph` in every report and command, and `--reports` with Oomph's log.

use crate::sandbox::Sandbox;
use crate::support::packets::{self, Input, Point};
use crate::support::pcap;
use crate::support::raknet::RakNet;
use crate::support::script::{Script, TARGET, at};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

const ATTACKS: u64 = 90;
/// Hitbox A flags from the sixth failure in a row.
const HITBOX_FLAGS: u64 = ATTACKS - 5;

/// A duel with a target that stands still, whose padded box is `range` blocks from the attacker's eye.
#[derive(Clone, Copy)]
struct Duel {
    range: f32,
    /// Whether each click, and its mouse-over, falls short of that box.
    is_wide: bool,
    has_mouse_overs: bool,
    /// Mouse-overs off the box after the last attack.
    stares: u64,
    /// As StartGame numbers it.
    game_mode: u8,
}

const HONEST: Duel = Duel { range: 2.0, is_wide: false, has_mouse_overs: true, stares: 0, game_mode: 0 };
const WIDE: Duel = Duel { is_wide: true, ..HONEST };
/// Within the game's reach, and beyond Reach B's.
const FAR: Duel = Duel { range: 2.95, ..HONEST };

fn mouse_over(point: Point) -> packets::Packet {
    packets::packet(33, &[&[4], &packets::varint(TARGET), &[1], &point.map(f32::to_le_bytes).concat()])
}

impl Duel {
    fn capture(self) -> Vec<u8> {
        let (feet, eye) = ([8.0, 64.0, 8.0], [8.0, 65.62, 7.6 - self.range]);
        let short_by = |blocks: f32| [8.0, 65.62, 7.6 - blocks];
        let mut script = Script::login(2225, 0, "Big Alex");
        script.server(900, [packets::start_game(1, self.game_mode, 0)]);
        let end = 40 + ATTACKS * 4;
        for tick in 0..end + 30 {
            let said = match tick {
                0 => packets::add_player(TARGET, "Rival", feet, &[]),
                _ => packets::move_player(TARGET, feet, false),
            };
            let input = Input { tick, view: [0.0; 2], position: eye, is_sneaking: false, missed_swing: false };
            script.server(at(tick), [said, packets::probe(tick + 1)]);
            script.client(at(tick) + 10, [packets::echo(tick + 1)]).client(at(tick) + 20, [input.packet()]);
            if (40..end).contains(&tick) && tick.is_multiple_of(4) {
                let click = short_by(if self.is_wide { 0.2 + tick as f32 * 0.002 } else { 0.0 });
                let aimed = self.has_mouse_overs.then(|| mouse_over(click));
                script.client(
                    at(tick) + 30,
                    Vec::from_iter(aimed.into_iter().chain([packets::attack(TARGET, eye, click)])),
                );
            } else if (end..end + self.stares).contains(&tick) {
                script.client(at(tick) + 30, [mouse_over(short_by(0.5))]);
            }
        }
        pcap::of(&RakNet::default().carry(&script))
    }

    /// As `fight.pcap`.
    fn sandbox(self) -> Sandbox {
        Sandbox::with_capture(&self.capture(), RakNet::default().key_log())
    }
}

fn report(sandbox: &Sandbox, options: &str) -> Value {
    serde_json::from_str(&sandbox.run(&format!("analyze fight.pcap --check oomph --json {options}")).exits(0).stdout)
        .unwrap()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// What Oomph would log of these flags, with the time as `stamp` writes it.
fn log(flags: &[Value], stamp: impl Fn(Timestamp) -> String) -> String {
    let line = |flag: &Value| {
        let (kind, letter) = flag["check"].as_str().unwrap().split_once(' ').unwrap();
        let amount = (kind == "Hitbox").then(|| format!("amt={:.3} ", 0.6 + 2.0 * flag["value"].as_f64().unwrap()));
        format!(
            "time={} level=WARN msg=\"failed detection\" ign=\"Big Alex\" dtc={kind} subDtc={letter} vl=1 data=\"[{}latency=9ms]\"\n",
            stamp(flag["time"].as_str().unwrap().parse().unwrap()),
            amount.unwrap_or_default()
        )
    };
    flags.iter().map(line).collect()
}

fn shifted(millis: i64) -> impl Fn(Timestamp) -> String {
    move |time| format!("{:.3}", time + SignedDuration::from_millis(millis))
}

fn tied(sandbox: &Sandbox, log: &str, options: &str) -> Value {
    report(sandbox.write("oomph.log", log), &format!("--reports oomph.log {options}"))["reports"].take()
}

#[test]
fn every_report_has_each_players_flags_and_nothing_of_the_other_check() {
    let sandbox = Duel { stares: 4, ..WIDE }.sandbox();
    let run = sandbox.run("analyze fight.pcap --check oomph -o out.md -o out.html").exits(0);
    let row = format!("Big Alex Hitbox A {} 4 ", HITBOX_FLAGS + 4);
    for text in [run.stdout.clone(), sandbox.read("out.md").replace('|', " ")] {
        assert!(text.split_whitespace().collect::<Vec<_>>().join(" ").contains(&row), "{text}");
    }
    for text in [run.stdout, sandbox.read("out.md"), sandbox.read("out.html")] {
        assert!(text.contains(&format!("Oomph raises {} flags", HITBOX_FLAGS + 4)) && text.contains("foul 6, flagged"));
        for foreign in
            ["hitbox.b", "acked positions", "interpolated positions", "0.0085", "boxes=", "Deviation H", "is private"]
        {
            assert!(!text.contains(foreign), "{foreign}");
        }
    }
}

#[test]
fn a_long_reach_is_unexplained_unless_creative_mode_exempts_it() {
    let flags = |game_mode| report(&Duel { range: 4.0, game_mode, ..HONEST }.sandbox(), "")["flags"].clone();
    let survival = flags(0);
    assert!(!items(&survival).is_empty() && items(&survival).iter().all(|flag| flag["cause"] == "unexplained"));
    assert!(items(&flags(1)).is_empty());
}

#[test]
fn without_the_option_no_output_speaks_of_oomph() {
    let sandbox = WIDE.sandbox();
    let files = ["out.md", "out.html", "out.json", "out.csv"];
    let mut texts = vec![sandbox.run(&format!("analyze fight.pcap -o {}", files.join(" -o "))).exits(0).stdout];
    texts.extend(files.map(|name| sandbox.read(name)));
    let commands = ["explain fight.pcap --attack 9", "compare fight.pcap fight.pcap", "gate fight.pcap --max-fouls 0"];
    texts.extend(commands.map(|command| sandbox.run(command).stdout));
    for text in texts.iter().map(|text| text.to_lowercase()) {
        assert!(
            !text.is_empty() && ["oomph", "hitbox a", "reach_b", "mouse-over"].iter().all(|word| !text.contains(word))
        );
    }
}

#[test]
fn a_capture_without_probes_is_told_that_oomph_was_not_in_it() {
    let run = Sandbox::with(&["duel-snap"]).run("analyze duel-snap.pcap --check oomph").exits(0);
    assert!(!run.prints("Oomph was not in this capture").stdout.contains("0 flags"));
}

#[test]
fn options_apply_or_are_refused() {
    let sandbox = WIDE.sandbox();
    sandbox.write("swept.toml", "boxes = 'swept'").write("table.csv", "foul 5,0.354,21 ms,7");
    sandbox.write("oomph.log", log(items(&report(&sandbox, "")["flags"]), shifted(0)));
    for (options, complaint) in [
        ("--check oomph --model interp", "leave it out"),
        ("--check oomph --profile swept.toml", "`boxes=swept` does not apply to Oomph"),
        ("--check oomph --reports oomph.log --save-profile found.toml", "--save-profile"),
        ("--check oomph --reports table.csv", "failed detection"),
        ("--reports oomph.log", "add `--check oomph`"),
    ] {
        sandbox.run(&format!("analyze fight.pcap {options}")).exits(2).complains(complaint);
    }
    for options in ["--threshold 1.5", "--padding 1.5"] {
        assert_eq!(report(&sandbox, options)["flags"], json!([]), "{options}");
    }
}

#[test]
fn a_log_is_tied_to_its_packets_whatever_its_clock() {
    let sandbox = Duel { stares: 2, ..WIDE }.sandbox();
    let flags = report(&sandbox, "")["flags"].take();
    let check = |log: String, offset: f64, slack: f64| {
        let reports = tied(&sandbox, &log, "");
        assert!(items(&reports["rows"]).iter().all(|row| row["replay"] == "reproduced"), "{reports}");
        assert!(items(&reports["rows"]).iter().map(|row| &row["packet"]).eq(items(&flags)), "{log}");
        assert!(
            (reports["clock_offset_ms"].as_f64().unwrap() - offset).abs() <= slack,
            "{}",
            reports["clock_offset_ms"]
        );
    };
    for (millis, slack) in [(0, 0.0), (-7_200_000, 0.0), (200, 1.0), (-93_417, 1.0), (86_400_000 * 9, 1.0)] {
        check(log(items(&flags), shifted(millis)), millis as f64, slack);
    }
    let local =
        |form: &'static str| move |time: Timestamp| (time + SignedDuration::from_mins(330)).strftime(form).to_string();
    check(log(items(&flags), local("\"%Y/%m/%d %T\"")), 19_800_000.0, 0.0);
    let whole_seconds = |time: Timestamp| (time + SignedDuration::from_millis(12_400)).strftime("%FT%TZ").to_string();
    check(log(items(&flags), whole_seconds), 12_400.0, 200.0);
    check(log(items(&flags), local("%T%.3f")), 19_800_000.0, 0.0);
}

#[test]
fn evenly_spaced_reach_flags_do_not_prove_another_clock() {
    let sandbox = FAR.sandbox();
    let flags = report(&sandbox, "")["flags"].take();
    let some = &items(&flags)[10..20];
    assert_eq!(tied(&sandbox, &log(some, shifted(3_600_000)), "")["rows"][0]["packet"], some[0]);
    let reports = tied(&sandbox, &log(some, shifted(600_123)), "");
    assert!(reports["rows"] == json!([]) && reports["left_out"]["other_times"] == 10, "{reports}");
}

#[test]
fn lines_that_the_replay_does_not_bear_out_are_told_apart() {
    let sandbox = WIDE.sandbox();
    let mut flags = items(&report(&sandbox, "")["flags"])[..12].to_vec();
    let moved = |flag: &Value, millis| json!(shifted(millis)(flag["time"].as_str().unwrap().parse().unwrap()));
    let mut fifth_foul = flags[0].clone();
    (fifth_foul["time"], fifth_foul["value"]) =
        (moved(&flags[0], -200), json!(flags[0]["value"].as_f64().unwrap() - 0.008));
    flags[1]["value"] = json!(3.0);
    flags[2]["time"] = moved(&flags[2], 100);
    flags.insert(0, fifth_foul);
    let text = log(&flags, shifted(0));
    let last = text.lines().last().unwrap();
    let text = format!("{text}{}\n{}\n", last.replace("Big Alex", "Sam"), last.replace("Hitbox", "Timer"));
    let reports = tied(&sandbox, &text, "");
    let fits: Vec<_> = items(&reports["rows"])[..4].iter().map(|row| &row["replay"]).collect();
    assert_eq!(fits, ["not-raised", "reproduced", "other-distance", "no-packet"]);
    assert_eq!((&reports["rows"][0]["packet"]["attack"], &reports["unlogged"]), (&json!(5), &json!(1)));
    assert_eq!(
        reports["left_out"],
        json!({ "other_detections": 1, "other_players": 1, "other_times": 0, "incomplete": 0 })
    );
    sandbox
        .run("analyze fight.pcap --check oomph --reports oomph.log")
        .prints("13 flags")
        .prints("12 tied to a packet, 10 reproduced");
}

#[test]
fn redaction_covers_flags_and_the_log() {
    let sandbox = WIDE.sandbox();
    sandbox.write("oomph.log", log(items(&report(&sandbox, "")["flags"]), shifted(0)));
    let run =
        sandbox.run("analyze fight.pcap --check oomph --reports oomph.log --redact -o out.html -o out.json").exits(0);
    for text in [run.stdout, sandbox.read("out.html"), sandbox.read("out.json")] {
        assert!(text.contains(&format!("{HITBOX_FLAGS} reproduced")));
        assert!(["Alex", "Rival", "fight.pcap", "oomph.log"].iter().all(|name| !text.contains(name)));
    }
}

#[test]
fn rows_of_totals_count_flags() {
    let sandbox = Duel { stares: 4, ..WIDE }.sandbox();
    // A fight ends with its last attack, so the later mouse-overs are only the player's.
    for (per, flags) in [("fight", HITBOX_FLAGS), ("player", HITBOX_FLAGS + 4)] {
        let row = &sandbox.rows(&format!("fight.pcap --check oomph --per {per}"))[0];
        let counts = ["hitbox_a_fouls", "hitbox_a_flags", "reach_b_flags"].map(|column| row[column].parse().ok());
        assert_eq!(counts, [ATTACKS, flags, 0].map(Some), "{per}");
        assert!(!row.columns().any(|column| column == "reach_b_snap_fouls"));
    }
}

#[test]
fn explain_shows_each_rules_arithmetic() {
    let explain = |duel: Duel, which| duel.sandbox().run(&format!("explain fight.pcap --check oomph {which}")).exits(0);
    explain(WIDE, "--foul 5").prints("0.3120 > 0.004").prints("do not add up to a flag");
    explain(WIDE, "--foul 6").prints("Oomph raises a flag here");
    let run = explain(Duel { has_mouse_overs: false, ..FAR }, "--attack 9");
    run.prints("Not measured: no mouse-over").prints("within 2.9500 blocks").prints("Foul 9, strict-reach");
}

#[test]
fn the_checks_quality_offers_no_threshold_for_reach() {
    let sandbox = FAR.sandbox();
    let quality = report(&sandbox, "")["check_quality"].take();
    assert!(quality["hitbox_a"]["threshold"] == 0.004 && quality["hitbox_a"]["explained_flagged"] == 0, "{quality}");
    assert!(quality["reach_b"]["explained_flagged"] == ATTACKS && quality["reach_b"]["sparing_threshold"].is_null());
    sandbox.run("analyze fight.pcap --check oomph").prints("Oomph's flags reach 1 of 1 explained player.");
}

#[test]
fn compare_calls_nothing_fixed_that_was_not_measured_or_is_still_flagged() {
    for (before, after, rule, outcome) in [
        (WIDE, HONEST, "hitbox_a", "fixed"),
        (WIDE, Duel { has_mouse_overs: false, ..WIDE }, "hitbox_a", "too-little-evidence"),
        (WIDE, Duel { stares: 9, ..HONEST }, "hitbox_a", "fewer"),
        (WIDE, FAR, "reach_b", "worse"),
    ] {
        let sandbox = before.sandbox();
        let run = sandbox
            .write("after.pcap", after.capture())
            .run("compare fight.pcap after.pcap -k fight.keys --check oomph --json");
        let record: Value = serde_json::from_str(&run.exits(0).stdout).unwrap();
        assert!(record["model"] == rule && record["outcome"] == outcome, "{record}");
        assert_eq!(record["before"]["flags"]["hitbox_a"], HITBOX_FLAGS);
    }
}

#[test]
fn the_limit_counts_fouls_once_and_flags_without_an_attack() {
    let gate =
        |duel: Duel, options: &str| duel.sandbox().run(&format!("gate fight.pcap --check oomph --max-fouls {options}"));
    gate(HONEST, "0").exits(0);
    gate(WIDE, &ATTACKS.to_string()).exits(0);
    gate(WIDE, "0").exits(1).prints("90 under Hitbox A").prints("--check oomph");
    gate(Duel { stares: 8, ..HONEST }, "0").exits(1).prints("3 of them are flags without a judged attack");
    gate(FAR, "0").exits(1).prints("under Reach B");
    gate(FAR, "0 --allow strict-reach").exits(0);
}

#[test]
fn a_baseline_holds_flags_and_measurements() {
    let sandbox = HONEST.sandbox();
    let gate = |options| sandbox.run(&format!("gate fight.pcap --baseline base.toml {options}"));
    gate("--check oomph --update").exits(0);
    gate("--check oomph").exits(0);
    gate("").exits(2).complains("made with check=oomph");
    sandbox.write("fight.pcap", Duel { has_mouse_overs: false, ..HONEST }.capture());
    gate("--check oomph").exits(1).prints("hitbox_a_measured was 90, and is now 0");
    sandbox.write("fight.pcap", Duel { stares: 8, ..HONEST }.capture());
    gate("--check oomph").exits(1).prints("fight.pcap hitbox_a was 0, and is now 3");
    gate("--check oomph --update").exits(0);
    gate("--check oomph").exits(0);
}
