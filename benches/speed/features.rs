//! Every feature against the plain audit of the same fights, on one session and on 500.

use crate::grow::Seed;
use crate::support::nethernet::NetherNet;
use crate::support::raknet::RakNet;
use crate::support::script::{Script, feet, swing_at};
use crate::support::{pcap, project, proxy_log};
use crate::timing::{run, shown, side_by_side};
use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::io::{self, Write};

/// The copies of a session, and the rounds to time. 500 copies of `duel-lerp` are 1,000 fights in 215 MB.
const SIZES: [(usize, usize); 2] = [(1, 11), (500, 3)];
/// Half a minute.
const SCRIPT_TICKS: u64 = 600;
const SHORT_SESSIONS_PER_COPY: usize = 20;

/// Each feature, its arguments, and the input whose plain audit it is compared with.
const CASES: &[(&str, &str, &str)] = &[
    ("Terminal, `--all`", "analyze duel.pcap --all", "duel"),
    ("CSV", "analyze duel.pcap -o out.csv", "duel"),
    ("JSON", "analyze duel.pcap -o out.json", "duel"),
    ("HTML", "analyze duel.pcap -o out.html", "duel"),
    ("Markdown, `--all`", "analyze duel.pcap --all -o out.md", "duel"),
    ("`--per player`", "analyze duel.pcap --per player -o out.parquet", "duel"),
    ("`--check oomph`", "analyze duel.pcap --check oomph -o out.parquet", "duel"),
    ("An appeal", "analyze duel.pcap --attacker LerpClient --since 2027-01-04T00:00Z --redact -o out.html", "duel"),
    ("`compare`, of two such", "compare duel.pcap duel.pcap.zst", "duel"),
    ("`inspect`", "inspect duel.pcap", "duel"),
    ("`explain`", "explain duel.pcap --fight 1 --attack 10", "duel"),
    ("`extract`", "extract duel.pcap -o extracted", "duel"),
    ("Fight files", "analyze fights -o out.parquet", "duel"),
    ("`gate` over fight files", "gate fights --baseline baseline.toml --junit out.xml", "duel"),
    ("`--reports`", "analyze duel.pcap --reports table.tsv -o out.parquet", "duel"),
    ("`--reports` that match nothing", "analyze duel.pcap --reports wrong.tsv -o out.parquet", "duel"),
    ("`--tracker`", "analyze duel.pcap --tracker mine=./tracker -o out.parquet", "duel"),
    ("gzip", "analyze duel.pcap.gz -o out.parquet", "duel"),
    ("zstd", "analyze duel.pcap.zst -o out.parquet", "duel"),
    ("Standard input", "analyze - --keys duel.keys -o out.parquet < duel.pcap", "duel"),
    ("Key log of 10,000 lines", "analyze duel.pcap --keys salted.keys -o out.parquet", "duel"),
    ("The same without salts", "analyze duel.pcap --keys bare.keys -o out.parquet", "duel"),
    ("PEM key", "analyze login.pcap --keys server.pem -o out.parquet", "login"),
    ("1 frame in 100 missed", "analyze holes.pcap --protocol 2225 -o out.parquet", "duel"),
    ("NetherNet", "analyze nethernet.pcap -o out.parquet", "script"),
    ("Proxy logs", "analyze logs -o out.parquet", "script"),
    ("As one long session", "analyze long.pcap -o out.parquet", "script"),
    ("As 20 times as many short ones", "analyze short.pcap -o out.parquet", "script"),
];

pub fn all() {
    fs::copy(project("examples/tracker/tracker.cpp"), "tracker.cpp").unwrap();
    run("c++ -std=c++17 -O2 -o tracker tracker.cpp");
    let results = SIZES.map(|(copies, rounds)| {
        recorded_inputs(copies);
        scripted_inputs(copies);
        let measure = |(_, arguments, plain): &(_, &str, &str)| {
            let lines = [format!("hitaudit {arguments}"), format!("hitaudit analyze {plain}.pcap -o out.parquet")];
            let feature = || {
                fs::remove_dir_all("extracted").ok();
                run(&lines[0])
            };
            let [own, plain] = side_by_side(rounds, [&feature, &|| run(&lines[1])]);
            format!("{} | {:.1}x", shown(own), own / plain)
        };
        CASES.iter().map(measure).collect::<Vec<_>>()
    });
    println!("| Feature | One session | Ratio | 500 sessions | Ratio |\n|---|--:|--:|--:|--:|");
    for (index, (name, ..)) in CASES.iter().enumerate() {
        println!("| {name} | {} | {} |", results[0][index], results[1][index]);
    }
}

fn noise(number: usize) -> [u8; 32] {
    Sha256::digest(number.to_le_bytes()).into()
}

fn recorded_inputs(copies: usize) {
    let mut seed = Seed::load("fixtures/duel-lerp");
    seed.grow(copies, "duel");
    run("hitaudit extract duel.pcap -o fights");
    run("hitaudit gate fights --baseline baseline.toml --update");
    foul_table();

    let capture = || File::open("duel.pcap").unwrap();
    let mut gzip = flate2::write::GzEncoder::new(File::create("duel.pcap.gz").unwrap(), flate2::Compression::default());
    io::copy(&mut capture(), &mut gzip).and_then(|_| gzip.finish()).unwrap();
    zstd::stream::copy_encode(capture(), File::create("duel.pcap.zst").unwrap(), 0).unwrap();

    // The right key comes last.
    let others =
        (1..10_000).map(|line| hex::encode(noise(line))).map(|key| format!("BEDROCK_KEY {} {key}", &key[..32]));
    let lines: Vec<String> = others.chain([seed.keys.trim().to_owned()]).collect();
    fs::write("salted.keys", lines.join("\n")).unwrap();
    fs::write("bare.keys", lines.iter().map(|line| &line[line.len() - 64..]).collect::<Vec<_>>().join("\n")).unwrap();

    let mut draws = (0..).map(|frame| u16::from_le_bytes([noise(frame)[0], noise(frame)[1]]));
    seed.frames.retain(|_| draws.next().is_some_and(|draw| draw % 100 != 0));
    seed.grow(copies, "holes");

    Seed::load("tests/data/private-key").grow(copies, "login");
    fs::copy(project("tests/data/private-key.server.pem"), "server.pem").unwrap();
}

/// Every fifth foul of the first session, as a server would print it, and again with deviations that fit no padding.
fn foul_table() {
    run("hitaudit analyze duel.pcap --session 1 -o first.json");
    let report: serde_json::Value = serde_json::from_slice(&fs::read("first.json").unwrap()).unwrap();
    let attacks = report["fights"].as_array().unwrap().iter().flat_map(|fight| fight["attacks"].as_array().unwrap());
    let [mut table, mut wrong] = ["table.tsv", "wrong.tsv"].map(|name| File::create(name).unwrap());
    for attack in attacks.filter(|attack| attack["acked_foul"].as_u64().is_some_and(|foul| foul % 5 == 0)) {
        let [foul, deviation, ack, cps] =
            ["acked_foul", "acked_dev_h", "ack_ms", "cps"].map(|column| attack[column].as_f64().unwrap());
        writeln!(table, "foul {foul}\t{deviation:.3}\t{ack:.0} ms\t{cps}").unwrap();
        writeln!(wrong, "foul {foul}\t{:.3}\t{ack:.0} ms\t{cps}", deviation * 0.7).unwrap();
    }
}

fn scripted_inputs(copies: usize) {
    let duel = |ticks| {
        Script::custom(ticks, true, |n| {
            // Attacks start at once, so that short sessions have their share.
            let (said, _) = Script::usual_tick(n);
            (said, (n % 3 == 2).then(|| swing_at(feet(n))))
        })
    };
    let over_raknet = |script: &Script| {
        let wire = RakNet::default();
        Seed { frames: pcap::frames(&wire.carry(script)), keys: wire.key_log() }
    };
    let script = duel(SCRIPT_TICKS);
    over_raknet(&script).grow(copies, "script");
    over_raknet(&duel(SCRIPT_TICKS * copies as u64)).grow(1, "long");
    over_raknet(&duel(SCRIPT_TICKS / SHORT_SESSIONS_PER_COPY as u64)).grow(copies * SHORT_SESSIONS_PER_COPY, "short");
    Seed { frames: pcap::frames(&NetherNet::default().carry(&script)), keys: NetherNet::key_log() }
        .grow(copies, "nethernet");

    let log = proxy_log::write(&script, 5);
    fs::create_dir_all("logs").unwrap();
    (0..copies).for_each(|copy| fs::write(format!("logs/{copy}.pcap2"), &log).unwrap());
}
