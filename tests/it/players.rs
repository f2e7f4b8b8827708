//! Each player's verdict, over all their sessions.

use crate::sandbox::{Sandbox, fixture, runs};
use crate::support::script::{Script, TARGET, feet};
use crate::support::{packets, pcap, raknet::RakNet};
use serde_json::Value;

fn players(sandbox: &Sandbox, inputs: &str) -> Vec<Value> {
    sandbox.run(&format!("analyze {inputs} -o out.json")).exits(0);
    sandbox.json("out.json")["players"].as_array().unwrap().clone()
}

fn verdicts(players: &[Value]) -> Vec<String> {
    let word = |value: &Value| value.as_str().unwrap_or("?").to_owned();
    players.iter().map(|player| format!("{} {}", word(&player["name"]), word(&player["verdict"]))).collect()
}

/// Writes `FILE.pcap`: a session that starts at `hour`, in which the attacks at the `wide` ticks are a block too wide.
fn record(sandbox: &Sandbox, file: &str, name: &str, hour: u64, ticks: u64, wide: &[u64]) {
    let mut script = Script::login(2225, 0, name);
    script.ticks(ticks, true, |n| {
        let ((said, attack), [x, y, z]) = (Script::usual_tick(n), feet(n));
        let far = packets::attack(TARGET, [x, y + 1.0, z - 2.5], [x, y + 1.0, z - 1.4]);
        (said, if wide.contains(&n) { Some(far) } else { attack })
    });
    let mut frames = pcap::frames(&RakNet { key: None, ..RakNet::default() }.carry(&script));
    frames.iter_mut().for_each(|frame| frame.micros += hour * 3_600_000_000);
    sandbox.write(&format!("{file}.pcap"), pcap::write(&frames));
}

#[test]
fn fights_on_dragonfly_get_their_true_verdicts() {
    for (name, fit, verdict, padding) in [
        ("snap", "snap", "explained", 0.1),
        ("lerp", "lerp", "explained", 0.1),
        ("drawn", "drawn", "explained", 0.1),
        ("behind-proxy", "lerp", "explained", 0.1),
        ("enlarged", "neither", "unexplained", 0.35),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("fight.jsonl", fixture(&format!("stacks/{name}.jsonl")));
        // Under another setting than the stored fit's, the client is fitted afresh.
        sandbox.write("afresh.toml", "client_padding = 0.100001");
        for inputs in ["fight.jsonl", "fight.jsonl --profile afresh.toml"] {
            let rows = sandbox.rows(inputs);
            assert_eq!([runs(&rows, "client_fit"), runs(&rows, "verdict")], [[fit], [verdict]], "{name}: {inputs}");
            assert!((rows[0].value("fitted_padding").unwrap() - padding).abs() < 0.005, "{name}: {inputs}");
            assert_eq!(rows.iter().any(|row| !row["proof"].is_empty()), verdict == "unexplained");
        }
    }
}

#[test]
fn every_format_gives_the_verdict_and_explain_names_the_proof() {
    let sandbox = Sandbox::new();
    sandbox.write("big.jsonl", fixture("stacks/enlarged.jsonl")).write("drawn.jsonl", fixture("stacks/drawn.jsonl"));
    let run = sandbox.run("analyze big.jsonl drawn.jsonl -o out.md -o out.html -o out.json").exits(0);
    let run = run.prints("BigBot: unexplained. ").prints("FrameBot: explained. ").prints("hits of 1 of 2 players");
    for text in [run.stdout, sandbox.read("out.md"), sandbox.read("out.html"), sandbox.read("out.json")] {
        assert!(text.contains("a box 0.25 larger than the game"));
    }
    let proven = sandbox.rows("big.jsonl").into_iter().find(|row| !row["proof"].is_empty()).unwrap();
    let run = sandbox.run(&format!("explain big.jsonl --attack {}", &proven["attack"])).exits(0);
    run.prints(&format!("proof   {}: ", &proven["proof"])).prints("camera  (");
    sandbox.run("explain drawn.jsonl --attack 20").exits(0).prints("client  drawn: ");
}

#[test]
fn a_players_sessions_add_up_and_each_counts_once() {
    let sandbox = Sandbox::new();
    record(&sandbox, "a", "Alex", 0, 150, &[60, 63]);
    record(&sandbox, "a-longer", "Alex", 0, 200, &[60, 63]);
    record(&sandbox, "b", "Alex", 1, 150, &[60]);
    record(&sandbox, "c", "Abe", 2, 150, &[]);
    assert_eq!(verdicts(&players(&sandbox, "a.pcap a-longer.pcap")), ["Alex inconclusive"]);
    let all = players(&sandbox, "a.pcap b.pcap c.pcap");
    assert_eq!(verdicts(&all), ["Alex unexplained", "Abe explained"]);
    assert_eq!([&all[0]["sessions"], &all[0]["findings"]["proven"]], [2, 3]);
}

#[test]
fn nameless_sessions_stay_apart() {
    let sandbox = Sandbox::new();
    record(&sandbox, "a", "", 0, 150, &[60, 63]);
    record(&sandbox, "b", "", 1, 150, &[60, 63]);
    let all = players(&sandbox, "a.pcap b.pcap");
    assert_eq!(verdicts(&all), ["? inconclusive"; 2]);
    assert_eq!(all[1]["place"]["capture"], "b.pcap");
}

#[test]
fn unread_input_clears_nobody_whose_it_may_be_and_hides_no_proof() {
    let sandbox = Sandbox::new();
    record(&sandbox, "alex", "Alex", 1, 150, &[]);
    record(&sandbox, "bo", "Bo", 2, 150, &[]);
    record(&sandbox, "cy", "Cy", 3, 150, &[60, 63, 66]);
    // Another session of Alex's, with no key.
    sandbox.write("locked.pcap", pcap::write(&pcap::frames(&RakNet::default().carry(&Script::duel(80, true)))));
    assert_eq!(verdicts(&players(&sandbox, ".")), ["Cy unexplained", "Alex inconclusive", "Bo explained"]);
    let all = players(sandbox.write("damaged.jsonl", "{"), "bo.pcap cy.pcap damaged.jsonl");
    assert_eq!(verdicts(&all), ["Cy unexplained", "Bo inconclusive"]);
    assert!(all[1]["reason"].as_str().unwrap().contains("could not be read"));
}

#[test]
fn the_answer_comes_first_with_a_line_for_each_player_and_the_worst_at_the_top() {
    let sandbox = Sandbox::new();
    record(&sandbox, "a", "Abe", 0, 150, &[]);
    record(&sandbox, "b", "Bo", 1, 150, &[60, 63, 66]);
    record(&sandbox, "c", "Cy", 2, 150, &[60, 63]);
    record(&sandbox, "d", "Cy", 3, 150, &[60, 63]);
    let terminal = sandbox.run("analyze . -o out.md -o out.json").exits(0).stdout;
    for text in [terminal, sandbox.read("out.md")] {
        let lines: Vec<&str> = text.lines().filter(|line| !line.is_empty()).collect();
        assert!(lines[0].contains("explains the hits of 2 of 3 players"), "{text}");
        for (line, start) in lines[1..].iter().zip(["Cy: unexplained", "Bo: unexplained", "Abe: explained"]) {
            assert!(line.contains(&format!("{start}. Judged ")), "{text}");
        }
        assert!(lines[1].contains(" attacks in 2 sessions. "), "{text}");
    }
    let json = sandbox.read("out.json");
    assert!(json.starts_with("{\"answer\":") && json.lines().nth(1).unwrap().contains("\"attacker\":\"Cy\""));
    assert_eq!(sandbox.json("out.json")["fights"].as_array().unwrap().len(), 4);
}

#[test]
fn a_huge_page_stays_attachable_and_keeps_the_worst_hits_that_come_last() {
    let sandbox = Sandbox::new();
    for hour in 0..8 {
        record(&sandbox, &format!("a{hour}"), &format!("Fair{hour}"), hour, 9000, &[]);
    }
    record(&sandbox, "z", "Wide", 9, 9000, &[8700, 8703, 8706]);
    sandbox.run("analyze . -o out.html").exits(0);
    let page = sandbox.read("out.html");
    let blocks = |class: &str| -> Vec<Value> {
        let tag = format!("<script type=\"application/json\" class=\"{class}\">");
        let data = page.lines().filter_map(|line| line.strip_prefix(&tag)?.strip_suffix("</script>"));
        data.map(|json| serde_json::from_str(json).unwrap()).collect()
    };
    assert!((5_000_000..=10_000_000).contains(&page.len()), "{} bytes", page.len());
    let (players, fights, details) = (blocks("player"), blocks("fight"), blocks("detail"));
    assert_eq!((players.len(), players[0]["verdict"].as_str()), (9, Some("unexplained")));
    let worst = fights.iter().position(|fight| fight["number"] == players[0]["worst"]["fight"]).unwrap();
    let proven = details[worst]["attacks"].as_array().unwrap().iter().filter(|attack| attack["proof"].is_string());
    assert_eq!(proven.count(), 3);
    let shown: usize = details.iter().map(|detail| detail["attacks"].as_array().unwrap().len()).sum();
    assert!(blocks("contents")[0]["left_out"].as_str().unwrap().contains(&format!("shows {shown} of ")));
    assert!(details.iter().any(|detail| detail["excerpt"].is_string()));
}
