//! The whole audit against tshark and the floor, and against itself at ten times the size.

use crate::floor::Floor;
use crate::grow::Seed;
use crate::support::raknet::RakNet;
use crate::support::script::{Script, feet, swing_at};
use crate::support::{pcap, project};
use crate::timing::{peak_memory, run, shown, side_by_side};
use std::fs;

fn audit(name: &str) -> String {
    format!("hitaudit analyze {name}.pcap --keys {name}.keys --output {name}.parquet")
}

pub fn peer() {
    println!("| Input | hitaudit | tshark | Ratio | Floor, one core | hitaudit's memory | tshark's |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let inputs = [
        ("benches/seeds/busy", 300.0, 5),
        ("benches/seeds/duels", 300.0, 5),
        // A real server's traffic, which the repository does not hold.
        ("../shared/bench/dragonfly", 300.0, 5),
        ("fixtures/duel-snap", 0.0, 41),
    ];
    for (stem, megabytes, rounds) in
        inputs.into_iter().filter(|(stem, ..)| project(stem).with_extension("pcap").exists())
    {
        let seed = Seed::load(stem);
        let (copies, floor) = (seed.copies_in(megabytes), Floor::new(&seed));
        seed.grow(copies, "input");
        let (ours, tshark) = (audit("input"), "tshark -n -q -z io,phs -r input.pcap");
        let memory = [&ours, tshark].map(peak_memory);
        let [ours, tshark, floor] = side_by_side(rounds, [&|| run(&ours), &|| run(tshark), &|| floor.seconds(copies)]);
        println!(
            "| `{}`, {:.1} MB | {} | {} | {:.1}x | {} | {:.0} MB | {:.0} MB |",
            stem.rsplit('/').next().unwrap(),
            fs::metadata("input.pcap").unwrap().len() as f64 / 1e6,
            shown(ours),
            shown(tshark),
            tshark / ours,
            shown(floor),
            memory[0],
            memory[1],
        );
    }
}

pub fn scale() {
    println!("| Input | 300 MB | 3 GB | Ratio | Memory at 300 MB | At 3 GB | Ratio |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for name in ["busy", "duels"] {
        let seed = Seed::load(&format!("benches/seeds/{name}"));
        let [small, large] = [("small", 300.0), ("large", 3000.0)].map(|(size, megabytes)| {
            seed.grow(seed.copies_in(megabytes), size);
            audit(size)
        });
        let [less, more] = [&small, &large].map(|line| peak_memory(line));
        let [short, long] = side_by_side(3, [&|| run(&small), &|| run(&large)]);
        let times = format!("{} | {} | {:.1}x", shown(short), shown(long), long / short);
        println!("| `{name}` | {times} | {less:.0} MB | {more:.0} MB | {:.2}x |", more / less);
    }
}

/// Sessions that hold much at once.
pub fn long() {
    const HOUR: u64 = 72_000;
    let every_tick = || Script::custom(HOUR, true, |n| (Script::usual_tick(n).0, Some(swing_at(feet(n)))));
    let scripts: [(&str, &dyn Fn() -> Script); 2] =
        [("A farm of 60 mobs", &|| Script::farm(HOUR, 60)), ("20 clicks a second", &every_tick)];
    println!("| One hour of | Time | Memory |\n|---|--:|--:|");
    for (name, script) in scripts {
        let wire = RakNet::default();
        Seed { frames: pcap::frames(&wire.carry(&script())), keys: wire.key_log() }.grow(1, "hour");
        let [seconds] = side_by_side(3, [&|| run(&audit("hour"))]);
        println!("| {name} | {} | {:.0} MB |", shown(seconds), peak_memory(&audit("hour")));
    }
}
