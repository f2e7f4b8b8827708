//! The main job, its outputs, and its answers to bad input.

use crate::sandbox::{Run, Sandbox, assert_same, fixture, runs};
use crate::support::packets::{self, ACCOUNT_ID};
use crate::support::pcap;
use crate::support::project;
use crate::support::raknet::RakNet;
use crate::support::script::{Script, TARGET, at, feet, swing_at};
use polars_arrow::datatypes::{ArrowDataType, TimeUnit};
use polars_core::prelude::AnyValue;
use std::fs;

const ALL_OUTPUTS: [&str; 5] = ["out.csv", "out.parquet", "out.json", "out.html", "out.md"];

fn every_output() -> String {
    ALL_OUTPUTS.map(|name| format!("--output {name}")).join(" ")
}

#[test]
fn a_scripted_duel_gives_the_figures_that_its_geometry_implies() {
    for (probes, source, ack_ms) in [(true, "echo", 20.0), (false, "raknet", 25.0)] {
        let mut script = Script::duel(100, probes);
        script.client(at(90) + 40, [packets::from_guest(&packets::input(0, true, None))]);
        let rows = Sandbox::with_script(&script).rows("fight.pcap");
        let row = &rows[19];
        let texts = [
            "attacker",
            "attack",
            "target",
            "ack_source",
            "cps",
            "acked_foul",
            "interp_foul",
            "interp_cause",
            "client_fit",
            "time",
        ];
        let expected =
            ["Alex", "20", "Rival", source, "7", "", "20", "tracker-ahead", "snap", "2027-01-01T00:00:05.980000Z"];
        assert_eq!(texts.map(|column| &row[column]), expected);
        let x = f64::from(feet(99)[0]);
        for (column, value) in [
            ("ack_ms", ack_ms),
            ("acked_dev", 0.0),
            ("interp_dev", 0.4),
            ("interp_dev_h", 0.4),
            ("interp_dev_ticks", 1.6),
        ] {
            row.assert_near(column, value);
        }
        for (column, value) in [("snap_x", x), ("snap_y", 64.0), ("lerp_x", x - 0.5), ("interp_snap_dev", 0.4)] {
            row.assert_near(column, value);
        }
        assert_eq!(&row["interp_lerp_dev"], "", "the ray passes ahead of the lerp box");
    }
}

#[test]
fn missed_swings_count_towards_cps_unless_the_profile_says_otherwise() {
    let mut script = Script::duel(43, true);
    script.client(at(41) + 40, [packets::input(41, true, None)]);
    let sandbox = Sandbox::with_script(&script);
    sandbox.write("p.toml", "cps = 'attacks'");
    assert_eq!(
        [&sandbox.rows("fight.pcap")[0]["cps"], &sandbox.rows("fight.pcap --profile p.toml")[0]["cps"]],
        ["2", "1"]
    );
}

#[test]
fn overlapping_fights_keep_rows_and_foul_numbers_in_attack_order() {
    let rows = Sandbox::with_script(&Script::custom(400, true, |n| {
        let (mut said, attack) = Script::usual_tick(n);
        said.extend((n == 0).then(|| packets::add_player(8, "Other", [0.0, 64.0, 50.0], &[])));
        (
            said,
            if n == 50 {
                Some(packets::attack(8, [3.0, 65.0, 50.0], [1.0, 65.0, 50.0]))
            } else {
                attack.filter(|_| !(60..270).contains(&n))
            },
        )
    }))
    .rows("fight.pcap");
    assert_eq!(runs(&rows, "fight"), ["1", "2", "1", "3"]);
    assert!(rows.iter().zip(1..).all(|(row, n)| row["attack"] == n.to_string() && row["interp_foul"] == n.to_string()));
}

#[test]
fn parquet_and_json_hold_the_same_values_as_csv() {
    let sandbox = Sandbox::with(&["duel-snap"]);
    let rows = sandbox.rows("duel-snap.pcap -o out.parquet -o out.json");
    let (schema, frame) = crate::parquet::read(&fs::read(sandbox.path("out.parquet")).unwrap());
    let json = sandbox.json("out.json");
    let attacks: Vec<_> =
        json["fights"].as_array().unwrap().iter().flat_map(|fight| fight["attacks"].as_array().unwrap()).collect();
    assert_eq!([frame["time"].len(), attacks.len()], [rows.len(); 2]);
    assert_eq!(schema.get("time").unwrap().dtype, ArrowDataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into())));
    for (index, row) in rows.iter().enumerate() {
        for column in row.columns() {
            let (stored, in_json) = (frame[column].get(index).unwrap(), &attacks[index][column]);
            match stored {
                AnyValue::Null => assert!(row[column].is_empty() && in_json.is_null()),
                AnyValue::String(text) => assert!(row[column] == *text && in_json == text),
                AnyValue::Boolean(flag) => assert!(row[column] == flag.to_string() && in_json == flag),
                AnyValue::Int64(micros) if column == "time" => {
                    assert!(
                        row[column].parse::<jiff::Timestamp>().unwrap().as_microsecond() == micros
                            && in_json == &row[column]
                    );
                }
                number => assert_eq!([number.extract::<f64>(), in_json.as_f64()], [row.value(column); 2], "{column}"),
            }
        }
    }
}

#[test]
fn parquet_keeps_every_row_in_order_across_row_groups() {
    const ATTACKS: u64 = 17_000;
    let script = Script::custom(ATTACKS, true, |n| (Script::usual_tick(n).0, Some(swing_at(feet(n)))));
    let sandbox = Sandbox::with_datagrams(&RakNet::default().carry(&script));
    sandbox.run("analyze fight.pcap -o out.parquet").exits(0);
    let (_, frame) = crate::parquet::read(&fs::read(sandbox.path("out.parquet")).unwrap());
    assert_eq!(frame["attack"].n_chunks(), 2);
    let numbers: Vec<_> = (0..frame["attack"].len()).map(|row| frame["attack"].get(row).unwrap().extract()).collect();
    assert_eq!(numbers, (1..=ATTACKS).map(Some).collect::<Vec<_>>());
}

#[test]
fn the_output_is_the_same_with_any_number_of_threads() {
    let sandbox = Sandbox::with(&["in/duel-snap", "in/duel-lerp", "in/steady-echo", "in/odd-names"]);
    let outputs = [1, 3].map(|jobs| {
        let run = sandbox.run(&format!("analyze in --jobs {jobs} {}", every_output())).exits(0);
        (run.stdout, ALL_OUTPUTS.map(|name| fs::read(sandbox.path(name)).unwrap()))
    });
    assert!(outputs[0] == outputs[1]);
}

#[test]
fn filters_pick_fights_and_keep_their_numbers() {
    let sandbox = Sandbox::with(&["duel-snap"]);
    let second = &sandbox.rows("duel-snap.pcap")[73..];
    for filter in ["--fight 2", "--target rival2", "--target 431 --attacker snapclient --session 1"] {
        assert_same(&sandbox.rows(&format!("duel-snap.pcap {filter}")), second, &[]);
    }
    sandbox.run("analyze duel-snap.pcap --attacker nobody").exits(2).complains("the attackers are SnapClient");
    sandbox.run("analyze duel-snap.pcap --target nobody").exits(2).complains("filters match none");
}

#[test]
fn long_tables_are_shortened_unless_all_rows_are_asked_for() {
    let sandbox = Sandbox::with(&["duel-snap"]);
    let fouls = |flags| {
        sandbox
            .run(&format!("analyze duel-snap.pcap {flags}"))
            .stdout
            .lines()
            .filter(|line| line.starts_with("foul "))
            .count()
    };
    assert_eq!([fouls(""), fouls("--all"), fouls("--all --model acked")], [16, 34, 0]);
}

#[test]
fn either_sides_private_key_opens_the_capture() {
    let sandbox = Sandbox::new();
    sandbox.write("fight.pcap", fs::read(project("tests/data/private-key.pcap")).unwrap());
    sandbox.write("logged.keys", fs::read(project("tests/data/private-key.keys")).unwrap());
    for side in ["client", "server"] {
        let pem = fs::read_to_string(project(&format!("tests/data/private-key.{side}.pem"))).unwrap();
        sandbox.write("key.pem", format!("a note\r\n{}", pem.replace('\n', " \r\n")));
        assert_same(&sandbox.rows("fight.pcap --keys key.pem"), &sandbox.rows("fight.pcap --keys logged.keys"), &[]);
    }
}

#[test]
fn keys_come_from_the_environment_when_none_lie_beside_the_capture() {
    let sandbox = Sandbox::with(&["odd-names"]);
    sandbox.write("moved.pcap", fixture("odd-names.pcap"));
    Run::of(sandbox.command("analyze moved.pcap").env("BEDROCK_KEYLOGFILE", "odd-names.keys"))
        .exits(0)
        .prints("15 attacks");
}

#[test]
fn unusable_input_exits_2_with_its_cause_and_writes_nothing() {
    let sandbox = Sandbox::with(&["odd-names", "duel-snap"]);
    sandbox
        .write("locked.pcap", fixture("odd-names.pcap"))
        .write("notes.pcap", "hello")
        .write("none.pcap", pcap::header(1));
    sandbox
        .write("other.pcap", pcap::of(&RakNet::default().carry(&Script(Vec::new()))[..3]))
        .write("p.toml", "pading = 1");
    let before = sandbox.list(".");
    for (arguments, cause) in [
        ("locked.pcap", "encrypted and no key was given"),
        ("locked.pcap --keys duel-snap.keys", "none of the given keys fits"),
        ("locked.pcap --keys notes.pcap", "holds no key"),
        ("notes.pcap", "not a pcap"),
        ("none.pcap", "no packets"),
        ("other.pcap", "no Bedrock session"),
        ("absent.pcap", "cannot read absent.pcap"),
        ("odd-names.pcap --profile p.toml", "`pading`"),
        ("odd-names.pcap -o out.xlsx", "cannot tell the format"),
        ("odd-names.pcap -o absent/out.csv", "cannot write absent/out.csv: there is no folder absent"),
        ("odd-names.pcap --protocol 1.26.60", "such as 2225"),
    ] {
        sandbox.run(&format!("analyze {arguments} -o out.csv")).exits(2).complains(cause);
    }
    assert_eq!(sandbox.list("."), before);
}

#[test]
fn one_unreadable_session_among_readable_ones_is_a_warning() {
    let sandbox = Sandbox::with(&["odd-names", "duel-snap"]);
    let (rows, run) = sandbox.analyze("odd-names.pcap duel-snap.pcap --keys odd-names.keys");
    run.complains("warning: duel-snap.pcap, session");
    assert_eq!(rows.len(), 15);
}

#[test]
fn a_capture_with_no_attack_says_so_and_exports_a_header() {
    let sandbox = Sandbox::with_script(&Script::duel(10, true));
    sandbox.run(&format!("analyze fight.pcap {}", every_output())).exits(0).prints("No attacks were found");
    assert!(sandbox.read("out.csv").starts_with("capture,session,") && sandbox.csv("out.csv").is_empty());
    assert_eq!(sandbox.json("out.json")["summary"]["fights"], 0);
}

#[test]
fn a_newer_protocol_is_read_with_a_warning_unless_its_layout_differs() {
    let mut script = Script::login(2300, 0, "Alex");
    script.ticks(60, true, Script::usual_tick);
    let (rows, run) = Sandbox::with_script(&script).analyze("fight.pcap");
    run.complains("protocol 2300 is not in hitaudit's table");
    assert_eq!(runs(&rows, "status"), ["judged"]);
    script.client(at(59) + 40, [[swing_at(feet(59)), vec![0]].concat()]);
    Sandbox::with_script(&script)
        .run("analyze fight.pcap")
        .exits(2)
        .complains("InventoryTransaction packets do not fit");
    let mut mislabelled = Script::login(2193, 0, "Alex");
    Sandbox::with_script(mislabelled.ticks(60, true, Script::usual_tick))
        .run("analyze fight.pcap")
        .exits(2)
        .complains("do not fit");
    Sandbox::with_script(&Script::login(600, 0, "Alex")).run("analyze fight.pcap").exits(2).complains("older than 685");
}

#[test]
fn names_stay_text_everywhere() {
    let mut script = Script::login(2225, 0, "=cmd|\x1b[2J\u{202e}");
    script.ticks(60, true, |n| match Script::usual_tick(n) {
        _ if n == 0 => (vec![packets::add_player(TARGET, "</script><img src=x>|[a](b)\n@all", feet(0), &[])], None),
        usual => usual,
    });
    let sandbox = Sandbox::with_script(&script);
    let mut shown = sandbox.run(&format!("analyze fight.pcap {}", every_output())).exits(0).stdout;
    for command in
        ["inspect fight.pcap", "explain fight.pcap --attack 1", "gate fight.pcap --max-fouls 0 --junit out.xml"]
    {
        shown += &Run::of(sandbox.command(command).env("GITHUB_STEP_SUMMARY", "summary.md")).stdout;
    }
    assert!(shown.contains("=cmd|\\u{1b}[2J") && !shown.contains(['\x1b', '\u{202e}']));
    assert_eq!(&sandbox.csv("out.csv")[0]["attacker"], "'=cmd|\x1b[2J\u{202e}");
    for name in ["out.html", "out.md", "out.xml", "summary.md"] {
        let text = sandbox.read(name);
        assert!(text.contains("img src=x") && !text.contains("<img") && !text.contains('\x1b'), "{name}");
    }
    assert!(sandbox.read("out.md").contains("<code>&lt;/script&gt;&lt;img src=x&gt;&#124;\\[a\\](b)\\\\n@all</code>"));
}

#[test]
fn keys_and_tokens_reach_no_output() {
    let sandbox = Sandbox::with_script(&Script::duel(60, true));
    let commands = [
        &format!("analyze fight.pcap {}", every_output()),
        "inspect --json fight.pcap",
        "extract fight.pcap -o saved --keep-names",
    ];
    let mistakes = [
        "analyze fight.pcap --profile fight.keys",
        "analyze fight.pcap --reports fight.keys",
        "gate fight.pcap --baseline fight.keys",
    ];
    let mut everything: String =
        commands.iter().chain(&mistakes).map(|command| format!("{:?}", sandbox.run(command))).collect();
    everything.extend(
        ALL_OUTPUTS.map(str::to_owned).into_iter().chain(sandbox.list("saved")).map(|name| sandbox.read(&name)),
    );
    assert!(everything.contains("Alex"));
    for secret in ["0909090909090909", ACCOUNT_ID, "c2lnbmF0dXJl"] {
        assert!(!everything.contains(secret), "{secret}");
    }
}

#[test]
fn no_output_replaces_an_input() {
    let sandbox = Sandbox::new();
    sandbox.write("in/fight.csv", fixture("odd-names.pcap")).write("keys.json", fixture("odd-names.keys"));
    for output in ["in/fight.csv", "in/../keys.json"] {
        sandbox.run(&format!("analyze in --keys keys.json -o {output}")).exits(2).complains("one of the inputs");
    }
    for _ in 0..2 {
        sandbox.run("analyze in --keys keys.json -o in/earlier-output.csv").exits(0).prints("15 attacks");
    }
}

#[test]
fn a_closed_pipe_is_no_error_and_files_are_still_written() {
    let sandbox = Sandbox::with(&["duel-snap"]);
    for arguments in ["analyze duel-snap.pcap --all -o out.csv", "inspect duel-snap.pcap", "completions bash", "man"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(Run::of(sandbox.command(arguments).stdout(writer)).exits(0).stderr, "");
    }
    assert_eq!(sandbox.csv("out.csv").len(), 135);
}

#[test]
fn colour_follows_the_environment() {
    let sandbox = Sandbox::with(&["odd-names"]);
    let coloured = |names: &[&str]| {
        Run::of(sandbox.command("analyze odd-names.pcap").envs(names.iter().map(|name| (name, "1"))))
            .stdout
            .contains('\x1b')
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(coloured), [false, true, false]);
}

#[test]
fn help_completions_and_the_manual_cover_the_commands() {
    let sandbox = Sandbox::new();
    sandbox.run("analyze --help").exits(0).prints("Examples:");
    sandbox.run("completions zsh").exits(0).prints("--max-fouls");
    sandbox.run("man").exits(0).prints(".SH \"HITAUDIT GATE\"").prints("max\\-fouls");
}

#[test]
fn inspect_tells_whether_a_key_fits() {
    let sandbox = Sandbox::with(&["odd-names", "duel-snap"]);
    sandbox.write("locked.pcap", fixture("odd-names.pcap"));
    for (arguments, key) in
        [("odd-names.pcap", "key-fits"), ("locked.pcap", "no-key"), ("locked.pcap -k duel-snap.keys", "wrong-key")]
    {
        let report: serde_json::Value =
            serde_json::from_str(&sandbox.run(&format!("inspect --json {arguments}")).exits(0).stdout).unwrap();
        let session = &report["sessions"][0];
        assert!(session["key"] == key && session["protocol"] == 2225 && session["player"] == "SnapClient", "{report}");
        assert_eq!(report["frames"], pcap::read(&fixture("odd-names.pcap")).len());
    }
}

#[test]
fn explain_asks_which_session_when_several_have_the_attack() {
    let sandbox = Sandbox::with(&["duel-lerp", "duel-snap"]);
    sandbox.run("explain . --attack 10").exits(2).complains("2 sessions have an attack 10");
    sandbox.run("explain . --attack 10 --attacker SnapClient").exits(0).prints("foul 1, tracker-ahead");
    sandbox.run("explain . --attack 999").exits(2).complains("no attack 999");
}

#[test]
fn a_report_on_one_player_names_no_other_in_its_warnings() {
    let sandbox = Sandbox::with(&["duel-snap", "duel-lerp"]);
    sandbox.write("duel-lerp.keys", "0".repeat(64));
    let run = sandbox.run("analyze . --attacker SnapClient -o one.html -o one.json -o one.md").exits(0);
    for text in [sandbox.read("one.html"), sandbox.read("one.json"), sandbox.read("one.md"), run.stderr] {
        assert!(!text.contains("LerpClient"));
    }
}

#[test]
fn a_session_that_cannot_be_read_leaves_no_all_clear() {
    let sandbox = Sandbox::with(&["duel-snap", "duel-lerp"]);
    sandbox.run("analyze .").exits(0).prints("every player's clicks. Judged: 311 of 311 (100%)");
    sandbox
        .write("duel-lerp.keys", "0".repeat(64))
        .run("analyze .")
        .exits(0)
        .prints("part of the input could not be read");
}

#[test]
fn a_file_of_an_unknown_link_type_is_unread() {
    let (sandbox, mut capture) = (Sandbox::with(&["duel-snap"]), crate::sandbox::fixture("part-time.pcap"));
    capture[20] = 147;
    sandbox.write("unknown.pcap", capture).run("gate . --max-fouls 999").exits(2).complains("link type");
}
